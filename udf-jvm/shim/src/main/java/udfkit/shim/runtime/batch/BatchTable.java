package udfkit.shim.runtime.batch;

import udfkit.shim.runtime.batch.Batch.Request;

/** A call of a table function. Its rows are pulled in bounded batches, and need not all be pulled. */
public final class BatchTable {
  private final Batch batch;
  private final Column columns;
  private long parents;

  BatchTable(Batch batch, Column columns) {
    this.batch = batch;
    this.columns = columns;
  }

  /** Gives the function its input rows: the arguments that are not constants. */
  public void start(int rows, Column... arguments) {
    batch.ask(Request.START_ROWS, columns.slot, rows, Batch.arguments(0, arguments).array());
  }

  /** Tells the function that its input has ended. The rows that it then gives have no parents. */
  public void startClose() {
    batch.ask(Request.START_CLOSE, columns.slot, 0, null);
  }

  /** Returns how many more rows are now in {@link #columns}, or 0. A failure is thrown after the rows before it. */
  public int next() {
    long reply = batch.ask(Request.NEXT_ROWS, columns.slot, 0, null);
    int rows = (int) Memory.getLong(reply);
    if (rows > 0) {
      parents = Memory.getLong(reply + 8);
      long next = reply + 16;
      for (Column column : columns.children) {
        next = column.attach(next);
      }
    }
    return rows;
  }

  /** A struct of the function's columns. */
  public Column columns() {
    return columns;
  }

  /** The input row that a row came from. */
  public int parent(int row) {
    return Memory.getInt(parents + 4L * row);
  }
}
