package udfkit.shim.spark.batch;

import org.apache.spark.TaskContext;
import udfkit.shim.runtime.CallSpec;
import udfkit.shim.runtime.SqlType;
import udfkit.shim.runtime.batch.BatchTable;

/** Streams a table function's rows for each slice, and then those of its `close`. */
public final class TableTask extends BatchTask {
  public final BatchTable table;
  private final Operand[] arguments;
  private boolean running;
  private boolean closed;
  /** The row at which an argument failed: the function gets only those before it. */
  private int failedRow = -1;

  TableTask(Spec spec, CallSpec call, SqlType columns, boolean outer, int[] arguments, boolean stateful) {
    super(spec);
    table = batch.table(call, columns, outer);
    this.arguments = Operand.pick(operands, arguments);
    closed = !stateful;
  }

  @Override
  void process() {
    int usable = firstFailure(arguments);
    failedRow = usable < rows ? usable : -1;
    running = usable > 0;
    if (running) {
      table.start(usable, Operand.columns(arguments));
    }
  }

  @Override
  int nextOutput() {
    if (ended && !closed) {
      table.startClose();
      running = closed = true;
    }
    // An endless function's rows may never leave the stage, where Spark would notice a cancellation.
    TaskContext.get().killTaskIfInterrupted();
    int count = running ? table.next() : 0;
    running = count > 0;
    if (!running && failedRow >= 0) {
      check(arguments, failedRow);
    }
    return count;
  }
}
