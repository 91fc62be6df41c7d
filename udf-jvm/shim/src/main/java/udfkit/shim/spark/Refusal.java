package udfkit.shim.spark;

import org.apache.spark.QueryContext;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.unsafe.Platform;
import scala.Option;
import scala.collection.immutable.Map;

/** Refuses a call as Spark refuses its own, with an AnalysisException, but in our words alone. */
final class Refusal {
  /** Spark's clients need a condition that they know, with the parameters of its text. */
  private static final String CONDITION = "DATATYPE_MISMATCH.TYPE_CHECK_FAILURE_WITH_HINT";

  private Refusal() {}

  /** Never returns. Java takes the exception for a checked one, so it cannot simply be thrown. */
  static Error raise(String function, String message) {
    Map<String, String> parameters = new Map.Map3<>("sqlExpr", '"' + function + '"', "msg", message, "hint", "");
    Platform.throwException(
        new AnalysisException(
            message, Option.empty(), Option.empty(), Option.empty(), Option.apply(CONDITION), parameters,
            new QueryContext[0]));
    return new AssertionError();
  }
}
