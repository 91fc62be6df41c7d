package udfkit.shim.runtime;

import java.nio.ByteBuffer;

/**
 * One call's function in Rust, for one thread at a time. A row of arguments is written to
 * {@link #wire}, and the reply replaces it there. A failure is a {@link FunctionException}.
 */
public final class Kernel implements AutoCloseable {
  /** Evaluates a lazy argument. */
  public interface LazyArguments {
    void write(int argument, Wire wire) throws Exception;
  }

  /** Takes the rows of a table function that has not yet returned. */
  public interface RowSink {
    void read(Wire wire) throws Exception;
  }

  public final Wire wire = new Wire();
  public LazyArguments lazyArguments;
  public RowSink rowSink;

  private final long handle;
  private final Reaper reaper;
  /** Callbacks have their own buffer, as Rust holds the address of the main one meanwhile. */
  private Wire callbackWire;
  /** The last thread to use the kernel; null once it is closed. */
  private Thread owner = Thread.currentThread();

  Kernel(byte[] call, boolean lazily) {
    long opened = open(call, lazily);
    handle = opened;
    reaper = new Reaper(this, () -> destroy(opened));
  }

  /**
   * Calls a scalar function on the row in the wire, and returns the wire at its result. A table
   * function's result is an array of its rows.
   */
  public Wire evaluate() {
    return reply(evaluate(claim(), wire.address(), wire.capacity()));
  }

  /**
   * Gives a table function the row in the wire. Rows that did not go to {@link #rowSink} meanwhile
   * are in the returned wire, each after a true flag, and then comes a false one.
   */
  public Wire process() {
    return reply(process(claim(), wire.address(), wire.capacity()));
  }

  /** Tells a table function that its input has ended. Its rows come as from {@link #process}. */
  public Wire endInput() {
    return reply(endInput(claim(), wire.address(), wire.capacity()));
  }

  /**
   * Starts a table function on the row in the wire, for a host that asks for its rows with {@link
   * #nextRows}. What is left of the row before is given up.
   */
  public void startRow() {
    startRow(claim(), wire.address(), wire.capacity());
  }

  /** As {@link #startRow}, for the rows that follow the last input. */
  public void startClose() {
    startClose(claim());
  }

  /** The wire at a bounded number of rows, laid out as for {@link #process}, or null if there are no more. */
  public Wire nextRows() {
    int length = nextRows(claim(), wire.address(), wire.capacity());
    return length == 0 ? null : reply(length);
  }

  /** Adds the rows in the wire to an aggregate's states. Each is a slot's number and the arguments. */
  void update() {
    update(claim(), wire.address(), wire.position());
  }

  void merge(int slot, byte[] stored) {
    merge(claim(), slot, stored);
  }

  /** A slot's state as bytes. The slot gets a fresh one. */
  byte[] store(int slot) {
    return store(claim(), slot);
  }

  /** Returns the wire at the slot's result. */
  Wire finish(int slot) {
    return reply(finish(claim(), slot, wire.address(), wire.capacity()));
  }

  void reset(int slot) {
    reset(claim(), slot);
  }

  /** The bytes that all the slots' states take. */
  long size() {
    return size(claim());
  }

  /** Rust keeps a reply that did not fit, until the wire has grown. */
  private Wire reply(int length) {
    if (length > wire.capacity()) {
      wire.rewind().reserve(length);
      copyReply(handle, wire.address(), wire.capacity());
    }
    return wire.rewind();
  }

  /** Makes this thread the owner, and returns the handle. */
  private long claim() {
    if (!isOwned()) {
      adopt();
    }
    return handle;
  }

  boolean isOwned() {
    return owner == Thread.currentThread();
  }

  synchronized boolean isOpen() {
    return owner != null;
  }

  private synchronized void adopt() {
    if (owner == null) {
      throw new IllegalStateException("a Rust function was called after its task had ended");
    }
    owner = Thread.currentThread();
  }

  /** Frees the native half, unless another thread may be using it: then that is left to the reaper. */
  @Override
  public synchronized void close() {
    if (isOwned()) {
      owner = null;
      reaper.free();
    }
  }

  private Wire callbackWire() {
    if (callbackWire == null) {
      callbackWire = new Wire();
    }
    return callbackWire.rewind();
  }

  /** Rust calls this for a lazy argument's value. */
  private byte[] fetch(int argument) throws Exception {
    Wire value = callbackWire();
    lazyArguments.write(argument, value);
    return value.written();
  }

  /** Rust calls this with some of a table function's rows. */
  private void emit(byte[] rows) throws Exception {
    rowSink.read(callbackWire().putRaw(rows).rewind());
  }

  static native long address(ByteBuffer buffer);

  static native byte[] functions();

  static native byte[] plan(byte[] call);

  private static native long open(byte[] call, boolean lazily);

  private static native void destroy(long handle);

  // These are not static, so that the kernel stays reachable, and is not reaped, while Rust runs.

  private native int evaluate(long handle, long address, int capacity);

  private native int process(long handle, long address, int capacity);

  private native int endInput(long handle, long address, int capacity);

  private native void startRow(long handle, long address, int capacity);

  private native void startClose(long handle);

  private native int nextRows(long handle, long address, int capacity);

  private native void copyReply(long handle, long address, int capacity);

  private native void update(long handle, long address, int length);

  private native void merge(long handle, int slot, byte[] stored);

  private native byte[] store(long handle, int slot);

  private native int finish(long handle, int slot, long address, int capacity);

  private native void reset(long handle, int slot);

  private native long size(long handle);
}
