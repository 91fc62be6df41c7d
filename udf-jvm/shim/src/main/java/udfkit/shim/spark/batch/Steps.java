package udfkit.shim.spark.batch;

import static udfkit.shim.spark.Scala.everywhere;
import static udfkit.shim.spark.Scala.list;
import static udfkit.shim.spark.Scala.seq;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.execution.SparkPlan;
import udfkit.shim.spark.RustScalar;
import udfkit.shim.spark.batch.Step.Source;

/** Breaks expressions into the steps of one {@link BatchExec}. Equal expressions share a step. */
final class Steps {
  final SparkPlan child;
  final ArrayList<Step> all = new ArrayList<>();
  /** The child's columns that the `INPUT` steps read, in their order. */
  final List<Attribute> inputs = new ArrayList<>();
  /** The batched calls, as the query has them. */
  final List<Expression> calls = new ArrayList<>();

  private final Map<ExprId, Attribute> childColumns = new HashMap<>();
  private final Map<ExprId, Integer> inputSteps = new HashMap<>();
  private final Map<Expression, Integer> sharedSteps = new HashMap<>();

  Steps(SparkPlan child) {
    this.child = child;
    list(child.output()).forEach(column -> childColumns.putIfAbsent(column.exprId(), column));
  }

  private int add(Step step) {
    all.add(step);
    return all.size() - 1;
  }

  /** The step that carries one of the child's columns. */
  int input(Attribute reference) {
    return inputSteps.computeIfAbsent(reference.exprId(), id -> {
      Attribute column = childColumns.get(id);
      inputs.add(column);
      return add(new Step(Source.INPUT, new BoundReference(all.size(), column.dataType(), column.nullable()), null));
    });
  }

  /** Adds a step for each call in `expression` that every row reaches. */
  void prefetch(Expression expression) {
    Reach.calls(expression).forEach(this::argument);
  }

  /** A step whose values a scalar call can take. Where it fails, so does the call. */
  private int argument(Expression expression) {
    if (!Reach.isBatchable(expression)) {
      return written(expression);
    }
    Integer step = sharedSteps.get(expression.canonicalized());
    if (step == null) {
      RustScalar call = (RustScalar) expression;
      int[] arguments = call.rowArguments().stream().mapToInt(this::argument).toArray();
      step = add(new Step(Source.RUST, bind(call), call.binding().call(), arguments));
      sharedSteps.put(call.canonicalized(), step);
      calls.add(call);
    }
    return step;
  }

  /** A step whose column Java writes. */
  int written(Expression expression) {
    if (expression instanceof Attribute) {
      int step = input((Attribute) expression);
      all.get(step).isOperand = true;
      return step;
    }
    boolean shares = expression.deterministic() && !Reach.isBatchable(expression);
    Integer step = shares ? sharedSteps.get(expression.canonicalized()) : null;
    if (step == null) {
      prefetch(expression);
      step = add(new Step(Source.SPARK, bind(expression), null));
      if (shares) {
        sharedSteps.put(expression.canonicalized(), step);
      }
    }
    return step;
  }

  /** A step that has, for each row, either a value or the exception that running row by row would throw. */
  int settled(Expression expression) {
    if (!Reach.isBatchable(expression)) {
      return written(expression);
    }
    int call = argument(expression);
    return add(new Step(Source.RUST_OR_SPARK, bind(expression), null, call));
  }

  /** Makes each call that has a step read that step's results. */
  Expression usePrefetched(Expression expression) {
    if (expression instanceof Prefetched || expression.children().isEmpty()) {
      return expression;
    }
    List<Expression> children = list(expression.children());
    children.replaceAll(this::usePrefetched);
    Expression rebuilt = expression.withNewChildren(seq(children));
    Integer step = Reach.isBatchable(expression) ? sharedSteps.get(expression.canonicalized()) : null;
    return step == null ? rebuilt : new Prefetched(rebuilt, step);
  }

  /** The expression in terms of the steps. */
  Expression bind(Expression expression) {
    return usePrefetched(expression).transformUp(everywhere(
        (Expression part) -> part instanceof Attribute ? all.get(input((Attribute) part)).expression : part));
  }

  boolean fitColumns() {
    return all.stream().allMatch(step -> Layouts.of(step.expression.dataType()) != null);
  }

  /** Roughly the nanoseconds a row that gathering spends on columns that only pass through. */
  int carryingCost() {
    return all.stream().filter(step -> !step.isOperand).mapToInt(step -> Layouts.gatheringCost(step.expression.dataType())).sum();
  }
}
