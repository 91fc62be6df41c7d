package udfkit.shim.spark;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import org.apache.spark.sql.ExperimentalMethods;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.QueryPlanningTracker;
import org.apache.spark.sql.catalyst.analysis.Analyzer;
import org.apache.spark.sql.catalyst.catalog.FunctionExpressionBuilder;
import org.apache.spark.sql.catalyst.catalog.SessionCatalog;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import scala.Option;
import scala.Product;
import scala.collection.immutable.Seq;
import udfkit.shim.runtime.FunctionInfo;
import udfkit.shim.runtime.Library;

/** Puts the native expressions into a session, so that they are in place while a query is analysed. */
final class Installer {
  private static final String BATCHING = "batch.Batching";
  private static final boolean CAN_BATCH = canBatch();

  /** The extensions that install us in new sessions, and whether they also offer every function by name. */
  private static final Map<SparkSessionExtensions, Boolean> EXTENDED = Collections.synchronizedMap(new WeakHashMap<>());
  /** The analyses that were already running when {@link Adoption} came, and go on without it. */
  private static final Set<QueryPlanningTracker> MISSED =
      Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

  private Installer() {}

  private static boolean canBatch() {
    String problem = Linkage.problem(BATCHING);
    if (problem != null) {
      Sessions.LOG.warn("{} runs row by row, as its batches do not fit this Spark: {}", Library.CRATE, problem);
    }
    return problem == null;
  }

  /** Spark asks for the rule as it builds a session's analyser, which is before the session's first query. */
  static void extend(SparkSessionExtensions extensions, boolean offersNames) {
    if (EXTENDED.putIfAbsent(extensions, offersNames) == null) {
      extensions.injectResolutionRule(
          session -> {
            Sessions.install(session, () -> installHooks(session, offersNames));
            return new Adoption(true);
          });
    }
  }

  static void installInRunning(SparkSession session) throws ReflectiveOperationException {
    addRule(session.sessionState().analyzer());
    SparkSessionExtensions extensions =
        (SparkSessionExtensions) session.getClass().getMethod("extensions").invoke(session);
    installHooks(session, EXTENDED.getOrDefault(extensions, false));
    if (isSharedByAllSessions(session)) {
      extend(extensions, false);
    }
  }

  /** A Connect session's artifacts have a class loader of their own, which other sessions must not meet. */
  private static boolean isSharedByAllSessions(SparkSession session) {
    try {
      return Class.forName(Installer.class.getName(), false, session.sharedState().jarClassLoader()) == Installer.class;
    } catch (ClassNotFoundException isPrivate) {
      return false;
    }
  }

  /** Whether the analysis that this thread is running applies {@link Adoption}. */
  static boolean adoptsInThisAnalysis() {
    Option<QueryPlanningTracker> analysis = QueryPlanningTracker.get();
    return analysis.isDefined() && !MISSED.contains(analysis.get());
  }

  /**
   * A catalog is loaded in the middle of its first query's analysis, which has its list of rules
   * already. In Spark 4.0 that list ends in the analyser's own, so a rule linked to its end joins in.
   */
  private static void addRule(Analyzer analyzer) throws ReflectiveOperationException {
    Seq<Rule<LogicalPlan>> rules = analyzer.extendedResolutionRules();
    List<Rule<LogicalPlan>> all = Scala.list(rules);
    if (all.stream().anyMatch(Adoption.class::isInstance)) {
      return;
    }
    Seq<?> earlierBatches = analyzer.batches();
    Adoption adoption = new Adoption(true);
    if (rules instanceof scala.collection.immutable.List && !Twin.IS_SCALA_2_12) {
      PrivateField next = new PrivateField(rules, "next");
      for (int i = 1; i < all.size(); i++) {
        next = new PrivateField(next.get(), "next");
      }
      next.set(Scala.seqOf(adoption));
    } else {
      all.add(adoption);
      new PrivateField(analyzer, "extendedResolutionRules").set(Scala.seq(all));
    }
    if (Scala.list(earlierBatches).stream().noneMatch(batch -> rulesOf((Product) batch).contains(adoption))) {
      QueryPlanningTracker.get().foreach(MISSED::add);
    }
  }

  private static List<?> rulesOf(Product batch) {
    return Scala.list((Seq<?>) batch.productElement(batch.productArity() - 1));
  }

  private static void installHooks(SparkSession session, boolean offersNames) throws ReflectiveOperationException {
    SessionCatalog catalog = session.sessionState().catalog();
    PrivateField builder = new PrivateField(catalog, "functionExpressionBuilder");
    if (offersNames) {
      Registries.offerNames(catalog);
    }
    Registries.offerRelations(catalog);

    // A cloned session starts with its parent's optimisations.
    ExperimentalMethods experimental = session.experimental();
    List<Rule<LogicalPlan>> optimisations = Scala.list(experimental.extraOptimizations());
    if (optimisations.stream().noneMatch(Adoption.class::isInstance)) {
      optimisations.add(new Adoption(false));
      experimental.extraOptimizations_$eq(Scala.seq(optimisations));
    }
    if (CAN_BATCH) {
      Linkage.load(BATCHING).getMethod("install", SparkSession.class).invoke(null, session);
    }

    FunctionExpressionBuilder sparks = (FunctionExpressionBuilder) builder.get();
    FunctionExpressionBuilder ours =
        (name, type, arguments) -> {
          FunctionInfo function = Functions.ofClass(type);
          return function != null ? Calls.make(name, function, arguments) : sparks.makeExpression(name, type, arguments);
        };
    builder.set(ours);
  }
}
