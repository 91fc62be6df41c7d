package udfkit.shim.spark.batch;

import static udfkit.shim.spark.Scala.list;
import static udfkit.shim.spark.Scala.seq;
import static udfkit.shim.spark.Scala.seqOf;

import java.util.List;
import org.apache.spark.sql.ExperimentalMethods;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.ReturnAnswer;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkStrategy;
import org.apache.spark.sql.internal.SQLConf;
import scala.collection.immutable.Seq;
import udfkit.shim.spark.RustCall;

/**
 * Puts batches into a query's physical plan. A running session takes no new physical rules, only
 * strategies, so this strategy has Spark plan the whole query and then rewrites that plan.
 */
public final class Batching extends SparkStrategy {
  private static final ThreadLocal<Boolean> IS_PLANNING = ThreadLocal.withInitial(() -> false);

  private Batching() {}

  /** Does nothing if the session has the strategy already, as the clone of such a session has. */
  public static void install(SparkSession session) {
    ExperimentalMethods experimental = session.experimental();
    List<SparkStrategy> strategies = list(experimental.extraStrategies());
    if (strategies.stream().noneMatch(Batching.class::isInstance)) {
      strategies.add(new Batching());
      experimental.extraStrategies_$eq(seq(strategies));
    }
  }

  /** A streaming query has a planner of its own, which a strategy cannot reach. */
  @Override
  public Seq<SparkPlan> apply(LogicalPlan plan) {
    if (!(plan instanceof ReturnAnswer) || IS_PLANNING.get() || plan.isStreaming() || !hasCalls(plan)) {
      return seqOf();
    }
    SQLConf conf = SQLConf.get();
    if (!Settings.enabled(conf)) {
      return seqOf();
    }
    IS_PLANNING.set(true);
    try {
      SparkPlan planned = SparkSession.active().sessionState().planner().plan(plan).next();
      return seqOf(new PlanRewriter(planned, conf).rewrite());
    } finally {
      IS_PLANNING.remove();
    }
  }

  private static boolean hasCalls(LogicalPlan plan) {
    return list(plan.expressions()).stream().anyMatch(expression -> Reach.any(expression, RustCall.class::isInstance))
        || list(plan.children()).stream().anyMatch(Batching::hasCalls);
  }
}
