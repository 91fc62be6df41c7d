package udfkit.shim.hive;

import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.hive.ql.metadata.HiveException;

/**
 * Our part in Hive's vectoriser. For each call, the vectoriser asks the function for its name, picks
 * one of {@link VectorCalls} by its descriptor, vectorises the arguments, and constructs the class
 * that it picked. It never shows that class the function, so the call waits here meanwhile.
 *
 * <p>An exception at any of those steps makes Hive run the whole task row by row.
 */
final class VectorPlanning {
  /** The calls that are being vectorised, by their depth in the expression. */
  private static final ThreadLocal<Map<Integer, VectorSpec>> WAITING = ThreadLocal.withInitial(HashMap::new);

  private VectorPlanning() {}

  /** The first step, which does nothing unless the vectoriser is the caller. */
  static void begin(String function, VectorSpec spec) {
    int depth = depth();
    if (depth == 0) {
      return;
    }
    // The JVM cuts a very deep stack short, and the depth is then wrong.
    if (spec == null || !CallStack.hasClass("Vectorizer")) {
      throw refuse(function, "its place in the query is unknown");
    }
    refuseIf(spec, spec.obstacleToAnyVectors(depth > 1));
    if (spec.hasVectorExpression()) {
      WAITING.get().put(depth, spec);
    } else {
      WAITING.get().remove(depth);
      refuseIf(spec, spec.obstacleToAdaptor(depth > 1));
    }
  }

  /** The call that the vectoriser is at, or null if it has no vector expression. */
  static VectorSpec current() {
    return WAITING.get().get(depth());
  }

  /** The last step, when a vector expression is constructed. */
  static VectorSpec take() {
    VectorSpec spec = WAITING.get().remove(depth());
    if (spec == null) {
      throw new IllegalStateException("no call of a Rust function is being vectorised");
    }
    return spec;
  }

  /** The last step when no descriptor matched: the optimizer has made a constant of a column, say. */
  static void fallBackToAdaptor() {
    // Hive first looks for an expression on 64-bit decimals, and then tries again.
    if (current() != null && !CallStack.hasMethod("getDecimal64VectorExpressionForUdf")) {
      VectorSpec spec = take();
      refuseIf(spec, spec.obstacleToAdaptor(depth() > 1));
    }
  }

  /** 1 for a whole expression, 2 for its arguments, and so on; 0 outside the vectoriser. */
  private static int depth() {
    int depth = 0;
    boolean wasEntry = false;
    for (StackTraceElement frame : CallStack.frames().toArray(StackTraceElement[]::new)) {
      boolean isEntry =
          frame.getMethodName().equals("getVectorExpression") && CallStack.isIn(frame, "VectorizationContext");
      // One overload of the method calls the other.
      depth += isEntry && !wasEntry ? 1 : 0;
      wasEntry = isEntry;
    }
    return depth;
  }

  private static void refuseIf(VectorSpec spec, String obstacle) {
    if (obstacle != null) {
      throw refuse(spec.call.name, obstacle);
    }
  }

  /** EXPLAIN VECTORIZATION shows a HiveException's message, and any other exception's whole stack. */
  private static RuntimeException refuse(String function, String obstacle) {
    return undeclared(new HiveException(function + " runs row by row, as in vectors " + obstacle));
  }

  @SuppressWarnings("unchecked")
  private static <E extends Exception> E undeclared(Exception checked) throws E {
    throw (E) checked;
  }
}
