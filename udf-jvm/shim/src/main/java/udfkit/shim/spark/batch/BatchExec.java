package udfkit.shim.spark.batch;

import static udfkit.shim.spark.Scala.list;
import static udfkit.shim.spark.Scala.seqOf;

import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.AttributeSet$;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.execution.CodegenSupport;
import org.apache.spark.sql.execution.ColumnarToRowExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.metric.SQLMetrics;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Map;
import scala.collection.immutable.Seq;
import udfkit.shim.spark.Scala;

/** The operator that sends rows to Rust in batches, inside a generated stage. Outside one, it works row by row. */
public final class BatchExec extends SparkPlan implements CodegenSupport {
  private static final long serialVersionUID = 1;

  final Work work;
  /** The child's column for each input step. */
  final Seq<Attribute> inputs;
  private final Seq<Attribute> output;
  private final SparkPlan child;

  private transient Map<String, SQLMetric> metrics;
  private transient CodegenSupport parent;
  private transient RowGathering gathering;

  public BatchExec(Work work, Seq<Attribute> inputs, Seq<Attribute> output, SparkPlan child) {
    this.work = work;
    this.inputs = inputs;
    this.output = output;
    this.child = child;
  }

  SparkPlan child() {
    return child;
  }

  @Override
  public String nodeName() {
    return work.name();
  }

  @Override
  public String argString(int maxFields) {
    return work.description;
  }

  @Override
  public Seq<Attribute> output() {
    return output;
  }

  @Override
  public AttributeSet producedAttributes() {
    return outputSet();
  }

  @Override
  public Partitioning outputPartitioning() {
    return (work.keepsRows() ? child : work.byRow(this)).outputPartitioning();
  }

  @Override
  public Seq<SortOrder> outputOrdering() {
    return work.keepsRows() ? child.outputOrdering() : seqOf();
  }

  @Override
  public synchronized Map<String, SQLMetric> metrics() {
    if (metrics == null) {
      metrics =
          new Map.Map3<>(
              "numOutputRows", SQLMetrics.createMetric(sparkContext(), "number of output rows"),
              "numBatches", SQLMetrics.createMetric(sparkContext(), "number of batches"),
              "numFailedRows", SQLMetrics.createMetric(sparkContext(), "number of rows left to run one by one"));
    }
    return metrics;
  }

  @Override
  public RDD<InternalRow> doExecute() {
    return work.byRow(this).execute();
  }

  @Override
  public Seq<RDD<InternalRow>> inputRDDs() {
    return ((CodegenSupport) child).inputRDDs();
  }

  @Override
  public String doProduce(CodegenContext context) {
    showAddedJars();
    if (child instanceof ColumnarToRowExec) {
      return new ScanReading(this, context).produce();
    }
    gathering = new RowGathering(this, context);
    return gathering.produce();
  }

  /**
   * The generated code names our classes, and this thread's class loader compiles it. ADD JAR gives
   * the loader of added JARs only to the thread that runs it, so we do the same for any other.
   */
  private static void showAddedJars() {
    ClassLoader added = SparkSession.active().sharedState().jarClassLoader();
    Thread thread = Thread.currentThread();
    for (ClassLoader above = added.getParent(); above != null; above = above.getParent()) {
      if (above == thread.getContextClassLoader()) {
        thread.setContextClassLoader(added);
      }
    }
  }

  @Override
  public String doConsume(CodegenContext context, Seq<ExprCode> input, ExprCode row) {
    return gathering.consume(list(input));
  }

  /** None is computed for us, so that {@link RowGathering} can catch a column's failure. */
  @Override
  public AttributeSet usedInputs() {
    return AttributeSet$.MODULE$.empty();
  }

  /** The stage can stop after any row that we give, however many rows the child gave at once. */
  @Override
  public boolean needCopyResult() {
    return false;
  }

  @Override
  public boolean needStopCheck() {
    return parent.needStopCheck();
  }

  @Override
  public Seq<String> limitNotReachedChecks() {
    return seqOf();
  }

  @Override
  public boolean canCheckLimitNotReached() {
    return true;
  }

  @Override
  public CodegenSupport parent() {
    return parent;
  }

  @Override
  public void parent_$eq(CodegenSupport parent) {
    this.parent = parent;
  }

  @Override
  public Seq<SparkPlan> children() {
    return seqOf(child);
  }

  @Override
  public SparkPlan withNewChildrenInternal(IndexedSeq<SparkPlan> children) {
    return new BatchExec(work, inputs, output, list(children).get(0));
  }

  @Override
  public int productArity() {
    return 4;
  }

  @Override
  public Object productElement(int index) {
    return new Object[] {work, inputs, output, child}[index];
  }

  @Override
  public boolean canEqual(Object other) {
    return other instanceof BatchExec;
  }

  @Override
  public boolean equals(Object other) {
    return Scala.sameFields(this, other);
  }

  @Override
  public int hashCode() {
    return super.hashCode();
  }
}
