package udfkit.shim.spark;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.function.Consumer;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import udfkit.shim.runtime.Kernel;
import udfkit.shim.runtime.Wire;

/** One thread's kernel of a table function. Each call ends the rows of the one before. */
final class TableCaller {
  private final Binding binding;
  private final Kernel kernel;

  private TableCaller(Binding binding) {
    this.binding = binding;
    kernel = binding.call().open(false);
  }

  /** The last caller, if there is one and this thread may go on with it, or else a new one. */
  static TableCaller forThisThread(TableCaller last, Binding binding) {
    return last != null && binding.call().mayUse(last.kernel) ? last : new TableCaller(binding);
  }

  Iterator<InternalRow> process(Consumer<Wire> arguments) {
    arguments.accept(kernel.wire.rewind());
    kernel.startRow();
    return new PulledRows();
  }

  Iterator<InternalRow> close() {
    kernel.startClose();
    return new PulledRows();
  }

  /** All the rows of one input row. An array has no place for those of `close`. */
  ArrayData collect(Consumer<Wire> arguments) {
    if (!binding.plan().pure) {
      throw new IllegalStateException(
          binding.name() + " is volatile or keeps state, so it cannot be an array: call it directly inside inline()");
    }
    List<InternalRow> all = new ArrayList<>();
    process(arguments).forEachRemaining(all::add);
    return new GenericArrayData(all.toArray());
  }

  /** Asks Rust for more rows only when those in the wire have been read. */
  private final class PulledRows implements Iterator<InternalRow> {
    private Wire rows = kernel.nextRows();
    private boolean isAtRow;

    @Override
    public boolean hasNext() {
      while (!isAtRow && rows != null) {
        isAtRow = rows.getBoolean();
        if (!isAtRow) {
          rows = kernel.nextRows();
        }
      }
      return isAtRow;
    }

    @Override
    public InternalRow next() {
      if (!hasNext()) {
        throw new NoSuchElementException();
      }
      isAtRow = false;
      return SparkValues.readStruct(rows, binding.plan().resultType);
    }
  }
}
