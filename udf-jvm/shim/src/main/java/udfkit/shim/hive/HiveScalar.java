package udfkit.shim.hive;

import org.apache.hadoop.hive.ql.exec.UDFArgumentException;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDF;
import org.apache.hadoop.hive.serde2.objectinspector.ConstantObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import udfkit.shim.runtime.CallSpec;
import udfkit.shim.runtime.Host;
import udfkit.shim.runtime.HostProvider;
import udfkit.shim.runtime.Kernel;
import udfkit.shim.runtime.Plan;
import udfkit.shim.runtime.SqlType;
import udfkit.shim.runtime.Wire;

/** The base of each scalar function's class. Hosts copy it with Kryo, then initialise the copy. */
public abstract class HiveScalar extends GenericUDF {
  static {
    // Spark initialises the class at CREATE FUNCTION, and this installs its native expressions.
    HostProvider.find(null);
  }

  private final String name;
  private Host host;
  /** Kept by copies, which Hive's vectoriser takes without initialising them. */
  private VectorSpec vectorSpec;
  private transient boolean isFolded;
  private transient boolean isInAdaptor;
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
    isFolded = false;
    host = HiveHost.renew(host);
    call = HiveArguments.call(name, host, inspectors, false);
    plan = HiveArguments.plan(call);
    arguments = new HiveArguments(inspectors, HiveArguments.constants(inspectors), host);
    if (host instanceof HiveHost) {
      vectorSpec = new VectorSpec(call, plan, inspectors);
      isInAdaptor = CallStack.hasClass("VectorUDFAdaptor");
      if (isInAdaptor && !plan.pure) {
        // The vectoriser does not look into a macro, so it never gave us the chance to refuse.
        throw new UDFArgumentException(name + " must be called for each row, which here needs " + Guards.SETTING);
      }
    }
    return HiveTypes.inspector(plan.resultType);
  }

  /** A call that fails on its constants stays in the query, where a condition may skip it. */
  @Override
  public ObjectInspector initializeAndFoldConstants(ObjectInspector[] inspectors) throws UDFArgumentException {
    ObjectInspector result;
    try {
      result = super.initializeAndFoldConstants(inspectors);
    } catch (IllegalStateException | UDFArgumentException failure) {
      // This fails again if the arguments were at fault.
      return initialize(inspectors);
    }
    isFolded = result instanceof ConstantObjectInspector;
    return result;
  }

  @Override
  public Object evaluate(DeferredObject[] values) throws HiveException {
    try {
      return evaluateRow(values);
    } catch (IllegalStateException failure) {
      if (isInAdaptor) {
        // Hive 2's adaptor would turn a HiveException into NULL.
        throw Guards.withAdvice(failure);
      } else if (host instanceof HiveHost) {
        // HiveServer2 shows its client the message of a HiveException, and of no other cause.
        throw new HiveException(failure.getMessage(), failure);
      }
      throw failure;
    }
  }

  private Object evaluateRow(DeferredObject[] values) throws HiveException {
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
    return HiveValues.read(open.evaluate(), plan.resultType);
  }

  /** Any answer but null stops a host from folding the call. */
  @Override
  public String[] getRequiredFiles() {
    boolean mustNotFold;
    if (host instanceof HiveHost) {
      // Hive's optimizer fails the query if a call that it folds fails.
      mustNotFold = !isFolded && CallStack.isCalledBy("ConstantPropagateProcFactory");
    } else {
      // Spark rounds a decimal that it folds to decimal(38,18).
      mustNotFold = plan != null && plan.resultType.kind == SqlType.Kind.DECIMAL;
    }
    return mustNotFold ? new String[0] : null;
  }

  /** Hive's vectoriser asks this before it does anything else with a call. */
  @Override
  public String getUdfName() {
    VectorPlanning.begin(name, vectorSpec);
    return super.getUdfName();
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
    ((HiveScalar) copy).vectorSpec = vectorSpec;
  }

  @Override
  public void close() {
    if (kernel != null) {
      kernel.close();
      kernel = null;
    }
  }
}
