import java.util.Collections;
import java.util.concurrent.FutureTask;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.exec.SerializationUtilities;
import org.apache.hadoop.hive.ql.plan.ExprNodeColumnDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeGenericFuncDesc;
import org.apache.hadoop.hive.ql.session.SessionState;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDF;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.PrimitiveObjectInspectorFactory;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoFactory;

/**
 * Plans calls on a bigint in a session, and prints what they give for 0 on a thread that has only the
 * plan, as a map join's local task does. The arguments are key=value for a setting, or else a class.
 */
public final class WithoutSession {
  private WithoutSession() {}

  public static void main(String[] arguments) throws Exception {
    HiveConf conf = new HiveConf();
    SessionState.setCurrentSessionState(new SessionState(conf));
    for (String argument : arguments) {
      if (argument.contains("=")) {
        conf.set(argument.split("=")[0], argument.split("=")[1]);
        continue;
      }
      GenericUDF function = (GenericUDF) Class.forName(argument).newInstance();
      ExprNodeColumnDesc column = new ExprNodeColumnDesc(TypeInfoFactory.longTypeInfo, "n", "t", false);
      String plan =
          SerializationUtilities.serializeExpression(
              ExprNodeGenericFuncDesc.newInstance(function, Collections.singletonList(column)));
      FutureTask<Object> task = new FutureTask<>(() -> evaluate(plan));
      new Thread(task).start();
      System.out.println(task.get());
    }
  }

  private static Object evaluate(String plan) throws Exception {
    GenericUDF function = SerializationUtilities.deserializeExpression(plan).getGenericUDF();
    function.initialize(new ObjectInspector[] {PrimitiveObjectInspectorFactory.javaLongObjectInspector});
    return function.evaluate(new GenericUDF.DeferredObject[] {new GenericUDF.DeferredJavaObject(0L)});
  }
}
