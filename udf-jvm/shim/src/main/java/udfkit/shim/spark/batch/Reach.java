package udfkit.shim.spark.batch;

import static udfkit.shim.spark.Scala.list;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Predicate;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.ConditionalExpression;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.HigherOrderFunction;
import org.apache.spark.sql.catalyst.expressions.In;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.catalyst.expressions.PlanExpression;
import org.apache.spark.sql.catalyst.expressions.TryEval;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenFallback;
import udfkit.shim.runtime.SqlType;
import udfkit.shim.spark.RustScalar;

/** Which expressions a batch can hold, and which scalar calls every row reaches. */
final class Reach {
  private Reach() {}

  /** Whether this is a call of a pure function that takes all its arguments at once. */
  static boolean isBatchable(Expression expression) {
    return expression instanceof RustScalar
        && !(expression instanceof ConditionalExpression)
        && expression.deterministic()
        && !((RustScalar) expression).rowArguments().isEmpty()
        && canBeStep(expression)
        && fitsColumn(((RustScalar) expression).binding().plan().resultType);
  }

  /** A char is padded as it is read row by row, which a column does not do. */
  static boolean fitsColumn(SqlType result) {
    return result.kind != SqlType.Kind.CHAR && result.children.stream().allMatch(Reach::fitsColumn);
  }

  /** Spark plans only the subqueries that it sees in an operator, and it does not see steps. */
  static boolean canBeStep(Expression expression) {
    return hasCode(expression) && !any(expression, part -> part instanceof PlanExpression);
  }

  /** Whether Spark can evaluate the expression inside a generated stage. */
  static boolean hasCode(Expression expression) {
    return !any(expression, part -> part instanceof CodegenFallback && !part.children().isEmpty());
  }

  static boolean any(Expression expression, Predicate<Expression> test) {
    return test.test(expression) || list(expression.children()).stream().anyMatch(child -> any(child, test));
  }

  /** The outermost batchable calls that no condition guards: a guard may be there to avoid a call's cost. */
  static List<Expression> calls(Expression expression) {
    if (isBatchable(expression)) {
      return Collections.singletonList(expression);
    }
    List<Expression> calls = new ArrayList<>();
    unguardedChildren(expression).forEach(child -> calls.addAll(calls(child)));
    return calls;
  }

  private static List<Expression> unguardedChildren(Expression expression) {
    if (expression instanceof ConditionalExpression) {
      return list(((ConditionalExpression) expression).alwaysEvaluatedInputs());
    } else if (expression instanceof And || expression instanceof Or || expression instanceof In) {
      return list(expression.children()).subList(0, 1);
    } else if (expression instanceof TryEval || expression instanceof HigherOrderFunction || expression instanceof Prefetched) {
      return Collections.emptyList();
    } else if (expression instanceof AggregateExpression && ((AggregateExpression) expression).filter().isDefined()) {
      return Collections.singletonList(((AggregateExpression) expression).filter().get());
    }
    return list(expression.children());
  }
}
