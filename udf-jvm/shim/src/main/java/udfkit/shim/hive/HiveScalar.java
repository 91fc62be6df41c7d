package udfkit.shim.hive;

import org.apache.hadoop.hive.ql.exec.UDFArgumentException;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDF;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import udfkit.shim.runtime.CallSpec;
import udfkit.shim.runtime.Host;
import udfkit.shim.runtime.Kernel;
import udfkit.shim.runtime.Plan;
import udfkit.shim.runtime.SqlType;
import udfkit.shim.runtime.Wire;

/** The base of each scalar function's class. Hosts copy it with Kryo, then initialise the copy. */
public abstract class HiveScalar extends GenericUDF {
  private final String name;
  private Host host;
  private transient CallSpec call;
  private transient Plan plan;
  private transient HiveArguments arguments;
  private transient DeferredObject[] row;
  private transient Kernel kernel;

  protected HiveScalar(String name) {
    this.name = name;
    host = HiveHost.current(name);
  }

  @Override
  public ObjectInspector initialize(ObjectInspector[] inspectors) throws UDFArgumentException {
    close();
    call = HiveArguments.call(name, host, inspectors, false);
    plan = HiveArguments.plan(call);
    arguments = new HiveArguments(inspectors, HiveArguments.constants(inspectors), host);
    return HiveTypes.inspector(plan.resultType);
  }

  @Override
  public Object evaluate(DeferredObject[] values) throws HiveException {
    Kernel open = kernel;
    if (!call.mayUse(open)) {
      open = call.open(true);
      open.lazyArguments = (argument, wire) -> arguments.write(wire, argument, row[argument].get());
      kernel = open;
    }
    if (row != values) {
      row = values;
    }
    Wire wire = open.wire.rewind();
    for (int i = 0; i < plan.lazy.length; i++) {
      if (!arguments.isConstant(i) && !plan.lazy[i]) {
        arguments.write(wire, i, values[i].get());
      }
    }
    return HiveValues.read(open.evaluate(), plan.resultType, host);
  }

  /** Spark rounds a decimal that it folds to decimal(38,18). Any answer but null stops the folding. */
  @Override
  public String[] getRequiredFiles() {
    boolean isDecimal = plan != null && plan.resultType.kind == SqlType.Kind.DECIMAL;
    return isDecimal && !(host instanceof HiveHost) ? new String[0] : null;
  }

  @Override
  public String getDisplayString(String[] texts) {
    boolean hasOwnText = plan != null && plan.display != null;
    return hasOwnText ? call.plan(texts).display : getStandardDisplayString(name, texts);
  }

  @Override
  protected String getFuncName() {
    return name;
  }

  @Override
  public void copyToNewInstance(Object copy) throws UDFArgumentException {
    super.copyToNewInstance(copy);
    ((HiveScalar) copy).host = host;
  }

  @Override
  public void close() {
    if (kernel != null) {
      kernel.close();
      kernel = null;
    }
  }
}
