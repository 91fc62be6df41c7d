package udfkit.shim.runtime.batch;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import udfkit.shim.runtime.CallSpec;
import udfkit.shim.runtime.Host;
import udfkit.shim.runtime.Library;
import udfkit.shim.runtime.Reaper;
import udfkit.shim.runtime.SqlType;
import udfkit.shim.runtime.Wire;

/**
 * Columns in native memory, and the calls that run on them, for one thread at a time. Make the
 * columns and the calls once; then for each batch of rows, clear, write the columns, and run the calls.
 */
public final class Batch implements AutoCloseable {
  /** How a host's timestamps cross. */
  public enum Timestamps {
    /** One long of microseconds since 1970. */
    MICROS,
    /** Seconds since 1970, and nanoseconds. */
    NANOS
  }

  /** What Rust can be asked, in the order of `Request` in `batch/mod.rs`, which describes each. */
  enum Request {
    ADD_INPUT, BLOCK, USE_CODES, CLEAR, ADD_SCALAR, EVALUATE, FAILURE, ADD_TABLE, START_ROWS, START_CLOSE,
    NEXT_ROWS, ADD_GROUPS, ADD_AGGREGATE, ASSIGN, UPDATE, MEASURE, EXPORT, RESET
  }

  final Timestamps timestamps;
  /** About how many bytes of texts, items and results there have been since the last clearing. */
  long bytes;

  private final long handle;
  private final Reaper reaper;
  private final List<InputColumn> inputs = new ArrayList<>();
  /** The last thread to use the batch; null once it is closed. */
  private Thread owner = Thread.currentThread();

  public Batch(Host host, Timestamps timestamps) {
    Library.load();
    this.timestamps = timestamps;
    handle = create();
    reaper = new Reaper(this, destroyer(handle));
    host.afterTask(this::close);
  }

  private static Runnable destroyer(long handle) {
    return () -> destroy(handle);
  }

  public InputColumn input(SqlType type) {
    InputColumn column = new InputColumn(this, type, (int) ask(Request.ADD_INPUT, 0, 0, layout(type).written()));
    inputs.add(column);
    return column;
  }

  public BatchScalar scalar(CallSpec call, SqlType resultType) {
    int slot = (int) ask(Request.ADD_SCALAR, 0, 0, layout(resultType).putRaw(call.toBytes()).written());
    return new BatchScalar(this, new Column(resultType, slot));
  }

  /** With `outer`, an input row that gives no rows gives one of NULLs. */
  public BatchTable table(CallSpec call, SqlType columns, boolean outer) {
    int slot = (int) ask(Request.ADD_TABLE, 0, outer ? 1 : 0, layout(columns).putRaw(call.toBytes()).written());
    return new BatchTable(this, new Column(columns, slot));
  }

  /** `keys` is a column of integers, of texts or of bytes, or null if all rows are one group. */
  public BatchGroups groups(InputColumn keys, List<CallSpec> aggregates) {
    int slot = (int) ask(Request.ADD_GROUPS, 0, keys == null ? -1 : keys.slot, null);
    aggregates.forEach(call -> ask(Request.ADD_AGGREGATE, slot, 0, call.toBytes()));
    return new BatchGroups(this, slot, aggregates.size());
  }

  private Wire layout(SqlType type) {
    Wire wire = new Wire().putBoolean(timestamps == Timestamps.MICROS);
    type.write(wire);
    return wire;
  }

  /** Forgets the rows of every column, and of every result. */
  public void clear() {
    boolean moved = ask(Request.CLEAR, 0, 0, null) != 0;
    for (InputColumn column : inputs) {
      column.clear(moved);
    }
    bytes = 0;
  }

  /** About how much memory the rows take beyond their fixed widths, results included. */
  public long bytes() {
    return bytes;
  }

  /** The address of one of an input's blocks, once it has at least `size` bytes. */
  long block(int slot, int block, long size) {
    return ask(Request.BLOCK, slot, size, details(4).putInt(block).array());
  }

  static ByteBuffer details(int size) {
    return ByteBuffer.allocate(size).order(ByteOrder.LITTLE_ENDIAN);
  }

  /** Names a call's arguments to Rust, after `prefix` bytes that the caller writes. */
  static ByteBuffer arguments(int prefix, Column[] arguments) {
    ByteBuffer details = details(prefix + 4 + 5 * arguments.length);
    details.position(prefix);
    details.putInt(arguments.length);
    for (Column argument : arguments) {
      details.putInt(argument.slot).put((byte) (argument.isRepeating() ? 1 : 0));
    }
    return details;
  }

  long ask(Request request, int slot, long number, byte[] details) {
    if (owner != Thread.currentThread()) {
      adopt();
    }
    return answer(handle, request.ordinal(), slot, number, details);
  }

  private synchronized void adopt() {
    if (owner == null) {
      throw new IllegalStateException("a Rust function was called after its task had ended");
    }
    owner = Thread.currentThread();
  }

  /** Frees the native memory, unless another thread may be using it: then that is left to the reaper. */
  @Override
  public synchronized void close() {
    if (owner == Thread.currentThread()) {
      owner = null;
      reaper.free();
    }
  }

  private static native long create();

  private static native void destroy(long handle);

  /** Not static, so that the batch stays reachable, and so unreaped, while Rust runs. */
  private native long answer(long handle, int request, int slot, long number, byte[] details);
}
