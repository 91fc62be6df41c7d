package udfkit.shim;

/**
 * A failure of a Rust function or of its library. It is unchecked because Hive 2's vectoriser turns
 * a HiveException into NULL.
 */
public final class FunctionException extends RuntimeException {
  private static final long serialVersionUID = 1;

  FunctionException(String message) {
    super(message);
  }

  FunctionException(String message, Throwable cause) {
    super(message, cause);
  }
}
