package udfkit.shim.spark.batch;

import static udfkit.shim.spark.Scala.list;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.execution.FilterExec;

/**
 * A filter's conditions, cut before the last one that makes a new batchable call.
 *
 * <p>Spark tests its conditions in order, except that it tests a column for NULL just before the
 * first condition that reads it. The two parts keep that order, so the same rows reach each condition.
 */
final class FilterSplit {
  /** Null if nothing but tests for NULL comes first. */
  final Expression before;
  final Expression rest;
  private final Expression condition;

  private FilterSplit(Expression before, Expression rest, Expression condition) {
    this.before = before;
    this.rest = rest;
    this.condition = condition;
  }

  /** Null if no condition makes such a call. */
  static FilterSplit of(FilterExec filter) {
    List<Expression> nullTests = new ArrayList<>();
    List<Expression> others = new ArrayList<>();
    for (Expression condition : list(filter.splitConjunctivePredicates(filter.condition()))) {
      boolean isNullTest = condition instanceof IsNotNull && filter.isNullIntolerant(((IsNotNull) condition).child());
      (isNullTest ? nullTests : others).add(condition);
    }
    int cut = lastNewCall(others);
    if (cut <= 0) {
      return cut < 0 ? null : new FilterSplit(null, filter.condition(), others.get(0));
    }
    List<Expression> before = new ArrayList<>(others.subList(0, cut));
    for (Attribute column : list(filter.child().output())) {
      if (reads(nullTests, column) && reads(others.subList(0, cut + 1), column)) {
        before.add(0, new IsNotNull(column));
      }
    }
    List<Expression> rest = new ArrayList<>(nullTests);
    rest.addAll(others.subList(cut, others.size()));
    return new FilterSplit(all(before), all(rest), others.get(cut));
  }

  private static int lastNewCall(List<Expression> conditions) {
    Set<Expression> seen = new HashSet<>();
    int last = -1;
    for (int i = 0; i < conditions.size(); i++) {
      for (Expression call : Reach.calls(conditions.get(i))) {
        last = seen.add(call.canonicalized()) ? i : last;
      }
    }
    return last;
  }

  private static boolean reads(List<Expression> conditions, Attribute column) {
    return conditions.stream().anyMatch(condition -> condition.references().contains(column));
  }

  private static Expression all(List<Expression> conditions) {
    return conditions.stream().reduce(And::new).get();
  }

  /** The condition whose calls every row of the second part reaches. */
  List<Expression> batched() {
    return Collections.singletonList(condition);
  }
}
