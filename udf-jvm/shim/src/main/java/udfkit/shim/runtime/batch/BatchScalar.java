package udfkit.shim.runtime.batch;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.BitSet;
import udfkit.shim.runtime.batch.Batch.Request;

/** A call of a scalar function on a batch's columns. */
public final class BatchScalar {
  private final Batch batch;
  private final Column result;
  private final BitSet failures = new BitSet();

  BatchScalar(Batch batch, Column result) {
    this.batch = batch;
    this.result = result;
  }

  /**
   * Runs the function on the arguments that are not constants: inputs, or other calls' results. A
   * row that fails is NULL. A failure that belongs to no row is thrown.
   */
  public Column evaluate(int rows, Column... arguments) {
    failures.clear();
    long reply = batch.ask(Request.EVALUATE, result.slot, rows, Batch.arguments(0, arguments).array());
    long size = result.attach(reply);
    batch.bytes += Memory.getLong(size);
    long failed = size + 8;
    for (long left = Memory.getLong(failed); left > 0; left--) {
      failures.set((int) Memory.getLong(failed + 8 * left));
    }
    return result;
  }

  /** The column that {@link #evaluate} returns. */
  public Column result() {
    return result;
  }

  /** The rows that failed in the last {@link #evaluate}. */
  public BitSet failures() {
    return failures;
  }

  /** Why one of the {@link #failures} failed. */
  public IllegalStateException failure(int row) {
    long reply = batch.ask(Request.FAILURE, result.slot, row, null);
    byte[] message = new byte[(int) Memory.getLong(reply)];
    Memory.copy(null, Memory.getLong(reply + 8), message, Memory.BYTES, message.length);
    return new IllegalStateException(new String(message, UTF_8));
  }
}
