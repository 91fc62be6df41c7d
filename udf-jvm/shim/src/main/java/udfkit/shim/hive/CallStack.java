package udfkit.shim.hive;

import java.util.Arrays;
import java.util.stream.Stream;
import udfkit.shim.runtime.Library;

/** Who in Hive is calling. Hive tells a function little about where it stands in a query. */
final class CallStack {
  private CallStack() {}

  /** The current thread's frames, innermost first. */
  static Stream<StackTraceElement> frames() {
    return Arrays.stream(new Throwable().getStackTrace());
  }

  static boolean isIn(StackTraceElement frame, String simpleClassName) {
    return frame.getClassName().endsWith("." + simpleClassName);
  }

  static boolean hasClass(String simpleName) {
    return frames().anyMatch(frame -> isIn(frame, simpleName));
  }

  /** Whether the nearest caller outside the shim is this class. */
  static boolean isCalledBy(String simpleName) {
    return frames()
        .filter(frame -> !frame.getClassName().startsWith(Library.PACKAGE + "."))
        .limit(1)
        .anyMatch(frame -> isIn(frame, simpleName));
  }

  static boolean hasMethod(String name) {
    return frames().anyMatch(frame -> frame.getMethodName().equals(name));
  }
}
