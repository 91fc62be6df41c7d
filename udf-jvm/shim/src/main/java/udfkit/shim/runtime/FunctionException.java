package udfkit.shim.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;

/** An error from Rust. It is no HiveException, because Hive 2's vectoriser would turn that into NULL. */
public final class FunctionException extends IllegalStateException {
  private static final long serialVersionUID = 1;

  public final ErrorKind kind;

  public FunctionException(ErrorKind kind, String message) {
    super(message);
    this.kind = kind;
  }

  /** Rust calls this, and returns with the exception pending. */
  private static void raise(byte[] kind, byte[] message) {
    throw new FunctionException(Tree.constant(ErrorKind.class, new String(kind, UTF_8)), new String(message, UTF_8));
  }

  /** Spark's driver reads an executor's exception without the session's JARs, and so without this class. */
  private Object writeReplace() {
    IllegalStateException plain = new IllegalStateException(getMessage());
    plain.setStackTrace(getStackTrace());
    return plain;
  }
}
