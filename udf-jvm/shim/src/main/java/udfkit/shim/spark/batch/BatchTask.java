package udfkit.shim.spark.batch;

import java.io.Serializable;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import udfkit.shim.runtime.Host;
import udfkit.shim.runtime.batch.Batch;

/**
 * One task's state behind a {@link BatchExec}'s generated code. Rows go to Rust a slice at a time: a
 * part of a scan's batch, or rows that were gathered. Here each row gives one output row.
 */
public class BatchTask {
  /** The first slice is small, since nothing is yet known of how large its results are. */
  private static final int FIRST_ROWS = 16;
  /** A slice of about this size stays in the processor's cache. */
  private static final int SLICE_BYTES = 256 << 10;

  /** What the driver sends to every task. */
  public static final class Spec implements Serializable {
    private static final long serialVersionUID = 1;

    Host host;
    /** Null for an input that stays in the scan's vector. */
    Operand.Spec[] operands;
    int maxRows;
    SQLMetric batches;
    SQLMetric failedRows;
    SQLMetric outputRows;
  }

  /** Makes the task of one kind of {@link Work}. */
  public interface Factory extends Serializable {
    BatchTask open(Spec spec);
  }

  final Batch batch;
  public final Operand[] operands;
  /** The number of rows in the slice. */
  public int rows;
  /** The scan's batch, and the row of it at which the slice starts. */
  public ColumnarBatch scanned;
  public int firstRow;
  public boolean ended;

  private final Spec spec;
  private int rowLimit;
  private int unreadRows;
  private boolean finished;

  BatchTask(Spec spec) {
    this.spec = spec;
    batch = new Batch(spec.host, Batch.Timestamps.MICROS);
    operands = new Operand[spec.operands.length];
    for (int step = 0; step < operands.length; step++) {
      operands[step] = spec.operands[step] == null ? null : new Operand(spec.operands[step], batch, operands);
    }
    rowLimit = Math.min(FIRST_ROWS, spec.maxRows);
  }

  /** Empties the slice, and sizes the next one by the bytes that this one took. */
  public final void startSlice() {
    if (rows > 0) {
      long fitting = (long) rows * SLICE_BYTES / (batch.bytes() + 1);
      rowLimit = (int) Math.max(1, Math.min(fitting, Math.min(4L * rowLimit, spec.maxRows)));
    }
    rows = 0;
    batch.clear();
    for (Operand operand : operands) {
      if (operand != null) {
        operand.startSlice(rowLimit);
      }
    }
  }

  /** Counts a gathered row, and returns whether the slice is full. It takes more, since a join cannot pause at once. */
  public final boolean addRow() {
    if (++rows < rowLimit && batch.bytes() < SLICE_BYTES) {
      return false;
    }
    for (Operand operand : operands) {
      operand.reserve(rows + 1);
    }
    return true;
  }

  public final void scan(ColumnarBatch next) {
    scanned = next;
    firstRow = -rows;
  }

  /** Moves to the next slice of the scan's batch, if it has one. */
  public final boolean sliceScan() {
    if (scanned == null || firstRow + rows == scanned.numRows()) {
      return false;
    }
    firstRow += rows;
    startSlice();
    int left = scanned.numRows() - firstRow;
    // Equal parts, so that no slice is left with a few rows.
    rows = left / ((left - 1) / rowLimit + 1);
    return true;
  }

  /** Called once the slice's operands have their values. */
  public final void run() {
    spec.batches.add(1L);
    for (Operand operand : operands) {
      if (operand != null && operand.input == null && operand.failures() > 0) {
        spec.failedRows.add((long) operand.failures());
      }
    }
    process();
  }

  void process() {
    unreadRows = rows;
  }

  /** Readies the next output rows that the slices so far give, and returns their number, or 0. */
  public final int takeOutput() {
    int count = finished ? 0 : nextOutput();
    spec.outputRows.add((long) count);
    if (count == 0 && ended) {
      // After `coalesce`, one task runs many partitions before it ends.
      finished = true;
      batch.close();
    }
    return count;
  }

  int nextOutput() {
    int count = unreadRows;
    unreadRows = 0;
    return count;
  }

  /** The first row for which Java failed to compute one of `needed`, or else the number of rows. */
  final int firstFailure(Operand[] needed) {
    int first = rows;
    for (Operand operand : needed) {
      first = operand.firstFailure(first);
    }
    return first;
  }

  static void check(Operand[] needed, int row) {
    for (Operand operand : needed) {
      operand.check(row);
    }
  }
}
