package udfkit.shim.hive;

import org.apache.hadoop.hive.ql.exec.UDFArgumentException;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDTF;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.StructObjectInspector;
import udfkit.shim.runtime.CallSpec;
import udfkit.shim.runtime.Host;
import udfkit.shim.runtime.HostProvider;
import udfkit.shim.runtime.Kernel;
import udfkit.shim.runtime.SqlType;
import udfkit.shim.runtime.Wire;

/** The base of each table function's class. */
public abstract class HiveTable extends GenericUDTF {
  static {
    // Spark initialises the class at CREATE FUNCTION, and this installs its native expressions.
    HostProvider.find(null);
  }

  private final String name;
  private Host host;
  private transient CallSpec call;
  private transient SqlType columns;
  private transient HiveArguments arguments;
  private transient Kernel kernel;

  protected HiveTable(String name) {
    this.name = name;
    host = HiveHost.current(name);
  }

  /** The form that takes a struct calls this one, and older hosts call it directly. */
  @Override
  @SuppressWarnings("deprecation")
  public StructObjectInspector initialize(ObjectInspector[] inspectors) throws UDFArgumentException {
    kernel = null;
    host = HiveHost.renew(host);
    call = HiveArguments.call(name, host, inspectors, false);
    columns = HiveArguments.plan(call).resultType;
    arguments = new HiveArguments(inspectors, HiveArguments.constants(inspectors), host);
    return (StructObjectInspector) HiveTypes.inspector(columns);
  }

  @Override
  public void process(Object[] values) throws HiveException {
    arguments.writeRow(request(), values);
    forwardAll(kernel.process());
  }

  @Override
  public void close() throws HiveException {
    if (call == null) {
      return;
    }
    request();
    try (Kernel ending = kernel) {
      kernel = null;
      forwardAll(ending.endInput());
    }
  }

  private Wire request() {
    if (!call.mayUse(kernel)) {
      kernel = call.open(false);
      kernel.rowSink = this::forwardAll;
    }
    return kernel.wire.rewind();
  }

  private void forwardAll(Wire rows) throws HiveException {
    while (rows.getBoolean()) {
      forward(HiveValues.readFields(rows, columns));
    }
  }

  @Override
  public String toString() {
    return name;
  }
}
