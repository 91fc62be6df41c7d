package udfkit.shim.spark.batch;

import static udfkit.shim.spark.Scala.list;
import static udfkit.shim.spark.Scala.seq;
import static udfkit.shim.spark.Scala.seqOf;

import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.InputFileBlockLength;
import org.apache.spark.sql.catalyst.expressions.InputFileBlockStart;
import org.apache.spark.sql.catalyst.expressions.InputFileName;
import org.apache.spark.sql.catalyst.expressions.aggregate.Partial$;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.GenerateExec;
import org.apache.spark.sql.execution.LimitExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.WholeStageCodegenExec;
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec;
import org.apache.spark.sql.execution.aggregate.HashAggregateExec;
import org.apache.spark.sql.execution.exchange.Exchange;
import org.apache.spark.sql.internal.SQLConf;
import udfkit.shim.spark.RustGenerator;

/** Decides where a physical plan gets a {@link BatchExec}. */
final class PlanRewriter {
  /** Roughly the nanoseconds a row that batching one scalar call saves. */
  private static final int SAVING_PER_CALL = 40;

  private final SparkPlan root;
  private final SQLConf conf;
  /** `input_file_name()` tells where the scan is, and a gathered row is behind the scan. */
  private final boolean watchesScan;

  PlanRewriter(SparkPlan root, SQLConf conf) {
    this.root = root;
    this.conf = conf;
    watchesScan = watchesScan(root);
  }

  private static boolean watchesScan(SparkPlan plan) {
    return list(plan.expressions()).stream().anyMatch(expression -> Reach.any(expression, PlanRewriter::watchesScan))
        || list(plan.children()).stream().anyMatch(PlanRewriter::watchesScan);
  }

  private static boolean watchesScan(Expression part) {
    return part instanceof InputFileName || part instanceof InputFileBlockStart || part instanceof InputFileBlockLength;
  }

  SparkPlan rewrite() {
    return rewrite(root, false);
  }

  /** Beneath a LIMIT we gather no rows: the next few thousand may take far longer to find than those that it needs. */
  private SparkPlan rewrite(SparkPlan plan, boolean limited) {
    boolean readsAll = plan instanceof BaseAggregateExec || plan instanceof SortExec || plan instanceof Exchange;
    boolean limitsChildren = plan instanceof LimitExec || limited && !readsAll;
    List<SparkPlan> children = list(plan.children());
    children.replaceAll(child -> rewrite(child, limitsChildren));
    return batch(children.isEmpty() ? plan : plan.withNewChildren(seq(children)), !limitsChildren && !watchesScan);
  }

  private SparkPlan batch(SparkPlan plan, boolean mayGather) {
    if (plan instanceof FilterExec) {
      return batchFilter((FilterExec) plan, mayGather);
    } else if (plan instanceof BaseAggregateExec && AggregateWork.fits((BaseAggregateExec) plan)) {
      Steps steps = new Steps(source(plan));
      return replace(plan, steps, new AggregateWork(steps, (BaseAggregateExec) plan, Settings.aggregateBytes(conf)), mayGather);
    } else if (plan instanceof GenerateExec && TableWork.fits((GenerateExec) plan)) {
      Steps steps = new Steps(source(plan));
      GenerateExec generate = (GenerateExec) plan;
      return replace(plan, steps, new TableWork(steps, generate, (RustGenerator) generate.generator()), mayGather);
    } else if (plan instanceof ProjectExec || plan instanceof GenerateExec || isPartialHashAggregate(plan)) {
      return prefetch(plan, list(plan.expressions()), mayGather);
    }
    return plan;
  }

  private static SparkPlan onlyChild(SparkPlan plan) {
    return list(plan.children()).get(0);
  }

  /** A batch picks its own columns, so a projection that only picks them from a scan can go. */
  private static SparkPlan source(SparkPlan plan) {
    SparkPlan child = onlyChild(plan);
    boolean onlyPicks =
        child instanceof ProjectExec && list(((ProjectExec) child).projectList()).stream().allMatch(Attribute.class::isInstance);
    return onlyPicks && isColumnarScan(onlyChild(child)) ? onlyChild(child) : child;
  }

  /** Only the partial step evaluates the aggregates' arguments. */
  private static boolean isPartialHashAggregate(SparkPlan plan) {
    return plan instanceof HashAggregateExec
        && ((HashAggregateExec) plan).requiredChildDistributionExpressions().isEmpty()
        && list(((HashAggregateExec) plan).aggregateExpressions()).stream().allMatch(each -> each.mode() == Partial$.MODULE$);
  }

  private SparkPlan replace(SparkPlan plan, Steps steps, Work work, boolean mayGather) {
    return canRun(plan, steps, mayGather) ? standIn(new BatchExec(work, seq(steps.inputs), plan.output(), steps.child), plan) : plan;
  }

  /** Puts a batch beneath `plan` for the calls that `expressions` reach. */
  private SparkPlan prefetch(SparkPlan plan, List<Expression> expressions, boolean mayGather) {
    if (expressions.stream().allMatch(expression -> Reach.calls(expression).isEmpty())
        || !list(plan.expressions()).stream().allMatch(Reach::hasCode)) {
      return plan;
    }
    Steps steps = new Steps(source(plan));
    expressions.forEach(steps::prefetch);
    List<Attribute> carried = list(onlyChild(plan).output());
    if (!(plan instanceof FilterExec)) {
      carried.removeIf(column -> !plan.references().contains(column));
    }
    Work work = new ScalarWork(steps, carried);
    if (!canRun(plan, steps, mayGather)
        || !isColumnarScan(steps.child) && steps.carryingCost() > SAVING_PER_CALL * steps.calls.size()) {
      return plan;
    }
    SparkPlan batch = standIn(new BatchExec(work, seq(steps.inputs), seq(carried), steps.child), plan);
    return standIn(plan.mapExpressions(steps::usePrefetched).withNewChildren(seqOf(batch)), plan);
  }

  /** The conditions before a call go into a filter of their own, so that it sees only the rows that pass them. */
  private SparkPlan batchFilter(FilterExec filter, boolean mayGather) {
    FilterSplit split = FilterSplit.of(filter);
    if (split == null) {
      return filter;
    }
    if (split.before == null) {
      return prefetch(filter, split.batched(), mayGather);
    }
    SparkPlan earlier = batchFilter((FilterExec) standIn(new FilterExec(split.before, filter.child()), filter), mayGather);
    SparkPlan later = standIn(new FilterExec(split.rest, earlier), filter);
    SparkPlan batched = prefetch(later, split.batched(), mayGather);
    return batched == later && onlyChild(earlier) == filter.child() ? filter : batched;
  }

  private boolean canRun(SparkPlan plan, Steps steps, boolean mayGather) {
    return steps.fitColumns()
        && (mayGather || isColumnarScan(steps.child))
        && !WholeStageCodegenExec.isTooManyFields(conf, plan.schema())
        && !WholeStageCodegenExec.isTooManyFields(conf, steps.child.schema());
  }

  private static boolean isColumnarScan(SparkPlan plan) {
    return plan.supportsColumnar() && !plan.supportsRowBased();
  }

  /** Adaptive execution needs each operator's link to the logical plan, which is a tag. */
  private static SparkPlan standIn(SparkPlan added, SparkPlan original) {
    added.copyTagsFrom(original);
    return added;
  }
}
