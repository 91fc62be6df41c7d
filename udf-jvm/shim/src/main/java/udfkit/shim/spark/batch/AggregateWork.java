package udfkit.shim.spark.batch;

import static udfkit.shim.spark.Scala.list;
import static udfkit.shim.spark.Scala.seq;
import static udfkit.shim.spark.Scala.seqOf;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.Partial$;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import udfkit.shim.runtime.SqlType.Kind;
import udfkit.shim.runtime.batch.Column;
import udfkit.shim.spark.Binding;
import udfkit.shim.spark.RustAggregate;

/** Takes the place of the partial step of an aggregation. Its rows are keys, and then each aggregate's buffer. */
final class AggregateWork extends Work {
  private static final long serialVersionUID = 1;

  private static final List<Kind> KEYS_THAT_RUST_HASHES =
      Arrays.asList(
          Kind.TINYINT, Kind.SMALLINT, Kind.INT, Kind.BIGINT, Kind.DATE, Kind.TIMESTAMP, Kind.INSTANT, Kind.STRING, Kind.BINARY);

  private final transient SparkPlan original;
  private final ArrayList<DataType> keyTypes = new ArrayList<>();
  private final boolean packsKeys;
  private final AggregateTask.Aggregates ours = new AggregateTask.Aggregates();
  private final SparkAggregates sparks = new SparkAggregates();
  /** For each aggregate, its binding; or null if it is Spark's own. */
  private final ArrayList<Binding> bindings = new ArrayList<>();

  static boolean fits(BaseAggregateExec aggregation) {
    List<AggregateExpression> aggregates = list(aggregation.aggregateExpressions());
    return aggregation.requiredChildDistributionExpressions().isEmpty()
        && aggregates.stream().anyMatch(AggregateWork::isOurs)
        && aggregates.stream().allMatch(AggregateWork::fits)
        && keys(aggregation).stream().allMatch(key -> Reach.canBeStep(key) && Layouts.of(key.dataType()) != null);
  }

  private static boolean fits(AggregateExpression aggregate) {
    return aggregate.mode() == Partial$.MODULE$
        && (isOurs(aggregate) || SparkAggregates.fits(aggregate.aggregateFunction()))
        && list(aggregate.aggregateFunction().children()).stream().allMatch(Reach::canBeStep)
        && (aggregate.filter().isEmpty() || Reach.canBeStep(aggregate.filter().get()));
  }

  private static boolean isOurs(AggregateExpression aggregate) {
    return aggregate.aggregateFunction() instanceof RustAggregate;
  }

  private static List<Expression> keys(BaseAggregateExec aggregation) {
    return list(aggregation.groupingExpressions()).stream()
        .map(key -> key instanceof Alias ? ((Alias) key).child() : (Expression) key)
        .collect(Collectors.toList());
  }

  private static Binding firstBinding(BaseAggregateExec aggregation) {
    AggregateExpression first = list(aggregation.aggregateExpressions()).stream().filter(AggregateWork::isOurs).findFirst().get();
    return ((RustAggregate) first.aggregateFunction()).binding();
  }

  AggregateWork(Steps steps, BaseAggregateExec original, long memoryLimit) {
    super(
        steps,
        firstBinding(original).call().host,
        "keys=" + list(original.groupingExpressions()) + ", functions=" + list(original.aggregateExpressions()));
    this.original = (SparkPlan) original;
    List<Expression> keys = keys(original);
    keys.forEach(key -> keyTypes.add(key.dataType()));
    packsKeys = keys.size() > 1 || keys.size() == 1 && !KEYS_THAT_RUST_HASHES.contains(Layouts.of(keyTypes.get(0)).kind);
    if (!keys.isEmpty()) {
      ours.key = steps.written(packsKeys ? new PackedKeys(seq(keys)) : keys.get(0));
    }
    for (AggregateExpression aggregate : list(original.aggregateExpressions())) {
      Expression filter = aggregate.filter().isDefined() ? aggregate.filter().get() : null;
      if (isOurs(aggregate)) {
        add(steps, (RustAggregate) aggregate.aggregateFunction(), filter);
      } else {
        sparks.add(steps, aggregate, filter);
        bindings.add(null);
      }
    }
    ours.buffer = sparks.buffer();
    ours.memoryLimit = memoryLimit;
  }

  private void add(Steps steps, RustAggregate call, Expression filter) {
    bindings.add(call.binding());
    ours.calls.add(call.binding().call());
    ours.filters.add(filter == null ? -1 : steps.settled(filter));
    ours.arguments.add(call.rowArguments().stream().mapToInt(argument -> steps.settled(onlyIf(filter, argument))).toArray());
  }

  /** An argument must not fail on a row that FILTER leaves out. */
  private static Expression onlyIf(Expression filter, Expression argument) {
    boolean isSafe = filter == null || argument instanceof Attribute;
    return isSafe ? argument : new If(filter, argument, new Literal(null, argument.dataType()));
  }

  @Override
  String name() {
    return "RustBatchAggregate";
  }

  @Override
  SparkPlan byRow(BatchExec operator) {
    return original.withNewChildren(seqOf(operator.child()));
  }

  @Override
  BatchTask.Factory factory() {
    return ours;
  }

  @Override
  Class<AggregateTask> taskClass() {
    return AggregateTask.class;
  }

  @Override
  List<Object> identity() {
    return Arrays.asList(bindings, ours.key, ours.filters, Arrays.deepToString(ours.arguments.toArray()), sparks.identity());
  }

  @Override
  String afterSlice(StageCode stage) {
    return sparks.update(stage);
  }

  @Override
  String hasOutput(StageCode stage) {
    return stage.task + ".isFull()";
  }

  @Override
  List<ExprCode> output(StageCode stage, String row, StringBuilder prelude) {
    List<ExprCode> output = keys(stage, row, prelude);
    String buffer = stage.context.freshName("buffer");
    if (bindings.contains(null)) {
      prelude.append(InternalRow.class.getName() + " " + buffer + " = " + stage.task + ".bufferOfOutput(" + row + ");\n");
    }
    int ourCount = 0;
    for (int i = 0; i < bindings.size(); i++) {
      if (bindings.get(i) == null) {
        output.addAll(sparks.read(stage, i - ourCount, buffer));
      } else {
        String states = stage.field(Column.class, stage.task + ".groups.states(" + ourCount++ + ")");
        output.add(stage.read(DataTypes.BinaryType, states, row));
      }
    }
    return output;
  }

  private List<ExprCode> keys(StageCode stage, String row, StringBuilder prelude) {
    List<ExprCode> keys = new ArrayList<>();
    String column = stage.field(Column.class, stage.task + ".groups.keys()");
    if (!packsKeys) {
      keyTypes.forEach(type -> keys.add(stage.read(type, column, row)));
      return keys;
    }
    String packed = stage.field(UnsafeRow.class, "new " + UnsafeRow.class.getName() + "(" + keyTypes.size() + ")");
    prelude.append(
        packed + ".pointTo(null, " + column + ".bytesAddress() + " + column + ".start(" + row + "), "
            + column + ".length(" + row + "));\n");
    for (int i = 0; i < keyTypes.size(); i++) {
      keys.add(stage.readField(keyTypes.get(i), packed, i));
    }
    return keys;
  }
}
