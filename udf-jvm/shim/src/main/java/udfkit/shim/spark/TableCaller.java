package udfkit.shim.spark;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import udfkit.shim.runtime.Kernel;
import udfkit.shim.runtime.Wire;

/** One thread's kernel of a table function. */
final class TableCaller {
  private final Binding binding;
  private final Kernel kernel;
  private List<InternalRow> rows;

  private TableCaller(Binding binding) {
    this.binding = binding;
    kernel = binding.call().open(false);
    kernel.rowSink = this::read;
  }

  /** The last caller, if there is one and this thread may go on with it, or else a new one. */
  static TableCaller forThisThread(TableCaller last, Binding binding) {
    return last != null && binding.call().mayUse(last.kernel) ? last : new TableCaller(binding);
  }

  Iterator<InternalRow> process(Consumer<Wire> arguments) {
    rows = new ArrayList<>();
    arguments.accept(kernel.wire.rewind());
    read(kernel.process());
    return rows.iterator();
  }

  Iterator<InternalRow> close() {
    rows = new ArrayList<>();
    kernel.wire.rewind();
    read(kernel.endInput());
    return rows.iterator();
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

  private void read(Wire wire) {
    while (wire.getBoolean()) {
      rows.add(SparkValues.readStruct(wire, binding.plan().resultType));
    }
  }
}
