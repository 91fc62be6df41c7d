package udfkit.shim;

import org.apache.hadoop.hive.ql.exec.UDFArgumentException;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDTF;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.StructObjectInspector;

/** The base of each table function's class. */
public abstract class HiveTable extends GenericUDTF {
  private final String name;
  private final Host host = Host.current();
  private transient Call call;
  private transient SqlType columns;
  private transient HiveArguments arguments;
  private transient Site site;

  protected HiveTable(String name) {
    this.name = name;
  }

  /** The form that takes a struct calls this one, and older hosts call it directly. */
  @Override
  @SuppressWarnings("deprecation")
  public StructObjectInspector initialize(ObjectInspector[] inspectors) throws UDFArgumentException {
    site = null;
    call = HiveArguments.call(name, host, inspectors, false);
    columns = HiveArguments.plan(call).resultType;
    arguments = new HiveArguments(inspectors, HiveArguments.constants(inspectors), host);
    return (StructObjectInspector) HiveTypes.inspector(columns);
  }

  @Override
  public void process(Object[] values) throws HiveException {
    arguments.writeRow(request(), values);
    forwardAll(site.send(Site.PROCESS));
  }

  @Override
  public void close() throws HiveException {
    if (call == null) {
      return;
    }
    request();
    try (Site ending = site) {
      site = null;
      forwardAll(ending.send(Site.END_INPUT));
    }
  }

  private Wire request() {
    if (!call.mayUse(site)) {
      site = call.open(false);
      site.rows = this::forwardAll;
    }
    return site.wire.rewind();
  }

  private void forwardAll(Wire rows) throws HiveException {
    while (rows.getBoolean()) {
      forward(HiveValues.readFields(rows, columns, host));
    }
  }

  @Override
  public String toString() {
    return name;
  }
}
