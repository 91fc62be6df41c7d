package udfkit.shim.hive;

import org.apache.hadoop.hive.ql.exec.UDFArgumentException;
import org.apache.hadoop.hive.serde2.objectinspector.ConstantObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import udfkit.shim.runtime.CallSpec;
import udfkit.shim.runtime.Host;
import udfkit.shim.runtime.Plan;
import udfkit.shim.runtime.Wire;

/** A call's arguments as Hive gives them. Constants cross once, with the call; rows hold the rest. */
final class HiveArguments {
  /** Null for a constant. */
  private final HiveValues.Writer[] writers;

  HiveArguments(ObjectInspector[] inspectors, boolean[] constant, Host host) {
    writers = new HiveValues.Writer[constant.length];
    for (int i = 0; i < writers.length; i++) {
      writers[i] = constant[i] ? null : HiveValues.writer(inspectors[i], host);
    }
  }

  static boolean[] constants(ObjectInspector[] inspectors) {
    boolean[] constant = new boolean[inspectors.length];
    for (int i = 0; i < constant.length; i++) {
      constant[i] = inspectors[i] instanceof ConstantObjectInspector;
    }
    return constant;
  }

  static CallSpec call(String name, Host host, ObjectInspector[] inspectors, boolean distinct)
      throws UDFArgumentException {
    try {
      Wire wire = new Wire().putInt(inspectors.length);
      for (ObjectInspector inspector : inspectors) {
        HiveTypes.of(inspector, host).write(wire);
        wire.putBoolean(inspector instanceof ConstantObjectInspector);
        if (inspector instanceof ConstantObjectInspector) {
          Object value = ((ConstantObjectInspector) inspector).getWritableConstantValue();
          HiveValues.writer(inspector, host).write(wire, value);
        }
      }
      return new CallSpec(name, host, wire.written(), distinct);
    } catch (IllegalStateException failure) {
      throw new UDFArgumentException(name + ": " + failure.getMessage());
    }
  }

  static Plan plan(CallSpec call) throws UDFArgumentException {
    try {
      Plan plan = call.plan();
      if (call.host instanceof HiveHost) {
        ((HiveHost) call.host).keepSettings(plan);
      }
      return plan;
    } catch (IllegalStateException failure) {
      throw new UDFArgumentException(failure.getMessage());
    }
  }

  boolean isConstant(int argument) {
    return writers[argument] == null;
  }

  void write(Wire wire, int argument, Object value) {
    writers[argument].write(wire, value);
  }

  void writeRow(Wire wire, Object[] values) {
    for (int i = 0; i < writers.length; i++) {
      if (!isConstant(i)) {
        write(wire, i, values[i]);
      }
    }
  }
}
