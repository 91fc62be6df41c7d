package udfkit.shim.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One call kernel's native half, and all that JNI sees. A request is written to {@link #wire}, and
 * the reply replaces it there. One thread uses a kernel at a time.
 *
 * <p>Every failure is an IllegalStateException. Hive 2's vectoriser would turn a HiveException into
 * NULL, and Spark's driver could not read a class of our own from an executor.
 */
public final class Kernel implements AutoCloseable {
  // The requests, which `site.rs` describes.
  static final int EVALUATE = 0;
  static final int PROCESS = 1;
  static final int END_INPUT = 2;
  static final int UPDATE = 3;
  static final int MERGE = 4;
  static final int TAKE_STATE = 5;
  static final int FINISH = 6;
  static final int RESET = 7;
  static final int SIZE = 8;
  static final int FUNCTIONS = 9;
  static final int PLAN = 10;
  static final int OPEN = 11;
  private static final int REPEAT_REPLY = 12;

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

  private final long handle = create();
  private final Reaper reaper = new Reaper(this, destroyer(handle));
  /** Callbacks have their own buffer, as Rust holds the address of the main one meanwhile. */
  private Wire callbackWire;
  /** The last thread to use the kernel; null once it is closed. */
  private Thread owner = Thread.currentThread();

  Kernel() {}

  private static Runnable destroyer(long handle) {
    return () -> destroy(handle);
  }

  /** Calls a scalar function on the row in the wire, and returns the wire at its result. */
  public Wire evaluate() {
    return send(EVALUATE);
  }

  /**
   * Gives a table function the row in the wire. Rows that did not go to {@link #rowSink} meanwhile
   * are in the returned wire, each after a true flag, and then comes a false one.
   */
  public Wire process() {
    return send(PROCESS);
  }

  /** Tells a table function that its input has ended. Its rows come as from {@link #process}. */
  public Wire endInput() {
    return send(END_INPUT);
  }

  /** Sends what was written, and returns the wire at the start of the reply. */
  Wire send(int request) {
    if (!isOwned()) {
      adopt();
    }
    int length = wire.position();
    wire.rewind();
    int reply = run(handle, request, wire.address(), length, wire.capacity());
    if (reply < 0 || reply > wire.capacity()) {
      finishReply(reply);
    }
    return wire;
  }

  /** A reply that did not fit is asked for again. A negative length is an error's, complemented. */
  private void finishReply(int reply) {
    int length = reply < 0 ? ~reply : reply;
    if (length > wire.capacity()) {
      wire.reserve(length);
      run(handle, REPEAT_REPLY, wire.rewind().address(), 0, wire.capacity());
    }
    if (reply < 0) {
      throw new IllegalStateException(wire.getString());
    }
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

  // Rust calls the next three.

  private byte[] fetch(int argument) throws Exception {
    Wire value = callbackWire();
    lazyArguments.write(argument, value);
    return value.written();
  }

  private void emit(byte[] encoded) throws Exception {
    rowSink.read(callbackWire().putRaw(encoded).rewind());
  }

  private static void log(int level, byte[] target, byte[] text) {
    Logger logger = LoggerFactory.getLogger(new String(target, UTF_8).replace("::", "."));
    String message = new String(text, UTF_8);
    switch (level) {
      case 1: logger.error(message); break;
      case 2: logger.warn(message); break;
      case 3: logger.info(message); break;
      case 4: logger.debug(message); break;
      default: logger.trace(message);
    }
  }

  /** The most detailed level that the host logs for the crate, as the `log` crate numbers them. */
  static byte logLevel() {
    Logger logger = LoggerFactory.getLogger(Library.CRATE);
    return (byte) (logger.isTraceEnabled() ? 5 : logger.isDebugEnabled() ? 4 : logger.isInfoEnabled() ? 3 : 2);
  }

  static native int protocol();

  static native long address(ByteBuffer buffer);

  private static native long create();

  static native void destroy(long handle);

  /** Not static, so that the kernel stays reachable, and so unreaped, while Rust runs. */
  private native int run(long handle, int request, long address, int length, int capacity);
}
