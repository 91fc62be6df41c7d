import static org.apache.hadoop.hive.serde2.objectinspector.primitive.PrimitiveObjectInspectorFactory.javaLongObjectInspector;
import static org.apache.hadoop.hive.serde2.objectinspector.primitive.PrimitiveObjectInspectorFactory.writableStringObjectInspector;

import java.lang.reflect.Proxy;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Collections;
import org.apache.hadoop.hive.ql.exec.SerializationUtilities;
import org.apache.hadoop.hive.ql.exec.UDFArgumentException;
import org.apache.hadoop.hive.ql.plan.ExprNodeGenericFuncDesc;
import org.apache.hadoop.hive.ql.udf.generic.AbstractGenericUDAFResolver;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFEvaluator;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFEvaluator.AbstractAggregationBuffer;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFParameterInfo;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDF;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoFactory;
import org.apache.hadoop.io.Text;

/** Calls the classes of a JAR as Hive does, and prints what they give. Arguments: JAR CHECK [FILE]. */
public final class ShimChecks {
  private static final ObjectInspector[] STRING = {writableStringObjectInspector};
  private static final ObjectInspector[] BIGINT = {javaLongObjectInspector};

  private static URL jar;

  private ShimChecks() {}

  public static void main(String[] arguments) throws Exception {
    jar = Paths.get(arguments[0]).toUri().toURL();
    ClassLoader loader = loader();
    Thread.currentThread().setContextClassLoader(loader);
    switch (arguments[1]) {
      case "loaders":
        GenericUDF first = same(loader);
        GenericUDF second = same(loader());
        System.out.println(evaluate(first, new Text("first")));
        System.out.println(evaluate(second, new Text("second")));
        break;
      case "writables":
        reuseWritable(same(loader));
        break;
      case "save":
        save(same(loader), arguments[2]);
        break;
      case "restore":
        String saved = Files.readAllLines(Paths.get(arguments[2])).get(0);
        Object call = SerializationUtilities.deserializeExpression(saved);
        GenericUDF copy = ((ExprNodeGenericFuncDesc) call).getGenericUDF();
        copy.initialize(STRING);
        System.out.println(evaluate(copy, new Text("after")));
        break;
      case "estimate":
        estimate(countValues(loader, GenericUDAFEvaluator.Mode.PARTIAL1));
        break;
      case "resume":
        resumeFinishedStates(countValues(loader, GenericUDAFEvaluator.Mode.COMPLETE));
        break;
      case "stack":
        GenericUDF deep = (GenericUDF) loader.loadClass("engine_functions.RsUseStack").getConstructor().newInstance();
        deep.initialize(BIGINT);
        Thread task = new Thread(() -> printResult(deep, Long.valueOf(arguments[2])));
        task.start();
        task.join();
        break;
      default:
        for (int attempt = 0; attempt < 2; attempt++) {
          try {
            same(loader);
          } catch (UDFArgumentException failure) {
            System.out.println(failure.getMessage());
          }
        }
    }
  }

  private static void reuseWritable(GenericUDF function) throws Exception {
    Text reused = new Text("a long value");
    Object kept = evaluate(function, reused);
    reused.set(new byte[] {'z'});
    Object next = evaluate(function, reused);
    System.out.println(kept);
    System.out.println(next);
  }

  private static void save(GenericUDF function, String file) throws Exception {
    System.out.println(evaluate(function, new Text("before")));
    ExprNodeGenericFuncDesc call = new ExprNodeGenericFuncDesc(TypeInfoFactory.stringTypeInfo, function, null);
    String oneLine = SerializationUtilities.serializeExpression(call).replaceAll("\\s", "");
    Files.write(Paths.get(file), Collections.singleton(oneLine));
  }

  private static GenericUDAFEvaluator countValues(ClassLoader loader, GenericUDAFEvaluator.Mode mode) throws Exception {
    // The constructor of Hive's own implementation differs between versions.
    GenericUDAFParameterInfo info =
        (GenericUDAFParameterInfo)
            Proxy.newProxyInstance(
                loader,
                new Class<?>[] {GenericUDAFParameterInfo.class},
                (proxy, method, none) -> method.getReturnType() == boolean.class ? (Object) false : BIGINT);
    Object resolver = loader.loadClass("checks.CountValues").getConstructor().newInstance();
    GenericUDAFEvaluator evaluator = ((AbstractGenericUDAFResolver) resolver).getEvaluator(info);
    evaluator.init(mode, BIGINT);
    return evaluator;
  }

  /** Takes turns between more finished states than stay in native memory. */
  private static void resumeFinishedStates(GenericUDAFEvaluator evaluator) throws Exception {
    AbstractAggregationBuffer[] buffers = new AbstractAggregationBuffer[10];
    for (int turn = 0; turn < 3 * buffers.length; turn++) {
      int group = turn % buffers.length;
      if (buffers[group] == null) {
        buffers[group] = (AbstractAggregationBuffer) evaluator.getNewAggregationBuffer();
      }
      evaluator.iterate(buffers[group], new Object[] {(long) turn});
      System.out.println(evaluator.terminate(buffers[group]));
    }
  }

  private static void estimate(GenericUDAFEvaluator evaluator) throws Exception {
    AbstractAggregationBuffer buffer = (AbstractAggregationBuffer) evaluator.getNewAggregationBuffer();
    System.out.println(GenericUDAFEvaluator.isEstimable(buffer));
    for (long value = 1; value <= 10_000; value++) {
      evaluator.iterate(buffer, new Object[] {value});
      if (value == 1 || value == 10_000) {
        System.out.println(buffer.estimate());
      }
    }
  }

  private static ClassLoader loader() {
    return new URLClassLoader(new URL[] {jar}, ShimChecks.class.getClassLoader());
  }

  private static GenericUDF same(ClassLoader loader) throws Exception {
    GenericUDF function = (GenericUDF) loader.loadClass("checks.Same").getConstructor().newInstance();
    function.initialize(STRING);
    return function;
  }

  private static void printResult(GenericUDF function, Object argument) {
    try {
      System.out.println(evaluate(function, argument));
    } catch (Exception failure) {
      throw new AssertionError(failure);
    }
  }

  private static Object evaluate(GenericUDF function, Object argument) throws Exception {
    return function.evaluate(new GenericUDF.DeferredObject[] {new GenericUDF.DeferredJavaObject(argument)});
  }
}
