package udfkit.shim.spark.diff;

import java.util.concurrent.Callable;
import org.apache.spark.TaskContext;
import udfkit.shim.runtime.FunctionException;

/** What one side gave: a value, or a failure. */
public final class Outcome {
  private static final int MOST_CAUSES = 20;

  final Object value;
  /** Null if there was none. */
  final String failure;

  Outcome(Object value, String failure) {
    this.value = value;
    this.failure = failure;
  }

  /** A class that is missing or a heap that is full is no answer of the function's, and ends the run. */
  static Outcome of(Callable<Object> call) {
    try {
      return new Outcome(call.call(), null);
    } catch (Exception | StackOverflowError | AssertionError failure) {
      Throwable cause = rootOf(failure);
      if (cause instanceof LinkageError || cause instanceof ClassNotFoundException || cause instanceof OutOfMemoryError) {
        throw new IllegalStateException(cause);
      }
      if (TaskContext.get() != null) {
        TaskContext.get().killTaskIfInterrupted();
      }
      return new Outcome(null, describe(failure));
    }
  }

  /** The first cause, without the layers that Spark and Hive put around it. */
  public static String describe(Throwable failure) {
    Throwable cause = rootOf(failure);
    return cause instanceof FunctionException ? cause.getMessage() : cause.toString();
  }

  private static Throwable rootOf(Throwable failure) {
    Throwable cause = failure;
    for (int depth = 0; depth < MOST_CAUSES && cause.getCause() != null; depth++) {
      cause = cause.getCause();
    }
    return cause;
  }

  @Override
  public String toString() {
    return failure != null ? "error: " + failure : Spelling.EXACT.of(value);
  }
}
