package udfkit.shim.hetu;

import java.util.HashMap;
import java.util.Map;
import udfkit.shim.runtime.Library;
import udfkit.shim.runtime.Logs;

/**
 * The base of each function's class, whose `evaluate` methods all end in {@link #call}. HetuEngine's
 * loader makes an instance for each row, so what must last belongs to the thread.
 */
public abstract class HetuScalar {
  private static final ThreadLocal<Map<String, Overload>> OVERLOADS = ThreadLocal.withInitial(HashMap::new);
  private static final ThreadLocal<String> FAILURE = new ThreadLocal<>();

  protected HetuScalar() {}

  /** Calls an overload, such as `shipping int double`. Arguments past its last are null. */
  protected static Object call(String overload, Object a, Object b, Object c, Object d, Object e) {
    try {
      return OVERLOADS.get().computeIfAbsent(overload, Overload::new).call(a, b, c, d, e);
    } catch (IllegalStateException failure) {
      // The loader drops the exception's message.
      Logs.error(failure.getMessage());
      FAILURE.set(failure.getMessage());
      throw failure;
    }
  }

  /** After a failure the loader prints an instance in its own message, which so gets the cause after all. */
  @Override
  public String toString() {
    String failure = FAILURE.get();
    FAILURE.remove();
    return getClass().getName() + (failure == null ? " of " + Library.CRATE : " (" + failure + ")");
  }
}
