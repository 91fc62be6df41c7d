package udfkit.shim.spark;

import java.io.Serializable;
import java.util.function.Supplier;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.unsafe.types.UTF8String;
import udfkit.shim.runtime.Kernel;
import udfkit.shim.runtime.Wire;

/**
 * One thread's kernel of a scalar function, as generated code sees it. That code cannot name a class
 * of ours, as Spark may compile it on a thread whose class loader lacks the JAR. So it sees a row:
 * it sets the arguments in order, makes the call by asking `isNullAt(0)`, and then gets field 0.
 */
final class ScalarCaller extends GenericInternalRow {
  private static final long serialVersionUID = 1;

  /** Gives generated code a caller that is ready for a row's arguments. */
  static final class Source implements Supplier<InternalRow>, Serializable {
    private static final long serialVersionUID = 1;

    private final Binding binding;
    private transient ScalarCaller caller;

    Source(Binding binding) {
      this.binding = binding;
    }

    @Override
    public InternalRow get() {
      ScalarCaller last = caller;
      ScalarCaller usable = forThisThread(last, binding);
      if (usable != last) {
        caller = usable;
      }
      usable.wire.rewind();
      return usable;
    }
  }

  final transient Kernel kernel;
  private final transient Wire wire;
  private final Binding binding;

  private ScalarCaller(Binding binding) {
    super(0);
    this.binding = binding;
    kernel = binding.call().open(true);
    wire = kernel.wire;
  }

  /** The last caller, if there is one and this thread may go on with it, or else a new one. */
  static ScalarCaller forThisThread(ScalarCaller last, Binding binding) {
    return last != null && binding.call().mayUse(last.kernel) ? last : new ScalarCaller(binding);
  }

  @Override
  public void setNullAt(int argument) {
    wire.putBoolean(false);
  }

  @Override
  public void setBoolean(int argument, boolean value) {
    wire.putBoolean(true).putBoolean(value);
  }

  @Override
  public void setInt(int argument, int value) {
    wire.putPresent(value);
  }

  @Override
  public void setLong(int argument, long value) {
    wire.putPresent(value);
  }

  @Override
  public void setFloat(int argument, float value) {
    wire.putPresent(value);
  }

  @Override
  public void setDouble(int argument, double value) {
    wire.putPresent(value);
  }

  @Override
  public void update(int argument, Object value) {
    if (value instanceof UTF8String) {
      SparkStrings.write(wire, (UTF8String) value);
    } else {
      binding.write(wire, argument, value);
    }
  }

  @Override
  public boolean isNullAt(int field) {
    return !kernel.evaluate().getBoolean();
  }

  @Override
  public boolean getBoolean(int field) {
    return wire.getBoolean();
  }

  @Override
  public int getInt(int field) {
    return wire.getInt();
  }

  @Override
  public long getLong(int field) {
    return wire.getLong();
  }

  @Override
  public float getFloat(int field) {
    return wire.getFloat();
  }

  @Override
  public double getDouble(int field) {
    return wire.getDouble();
  }

  @Override
  public UTF8String getUTF8String(int field) {
    return SparkStrings.read(wire);
  }

  @Override
  public Object get(int field, DataType type) {
    return binding.read(wire.rewind());
  }
}
