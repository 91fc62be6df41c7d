package udfkit.shim.spark;

import org.apache.spark.QueryContext;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.unsafe.Platform;
import scala.Option;
import scala.collection.immutable.Map$;

/** Refuses a call as Spark refuses its own: with an AnalysisException, to which it adds the position. */
final class Refusal {
  private Refusal() {}

  /** Never returns. Java takes the exception for a checked one, so it cannot simply be thrown. */
  static Error raise(String message) {
    Platform.throwException(
        new AnalysisException(
            message, Option.empty(), Option.empty(), Option.empty(), Option.empty(), Map$.MODULE$.empty(),
            new QueryContext[0]));
    return new AssertionError();
  }
}
