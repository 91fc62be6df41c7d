package udfkit.shim.spark;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Now;
import org.apache.spark.sql.catalyst.expressions.RuntimeReplaceable;
import org.apache.spark.sql.catalyst.optimizer.ComputeCurrentTime;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.OneRowRelation;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.types.DataType;
import scala.collection.immutable.Seq;
import udfkit.shim.runtime.Wire;

/**
 * A call's children, and the binding that fits them. Spark goes on rewriting children after the
 * call is analysed: a ROLLUP, for one, can turn a constant into a column, and `current_date()` gets
 * its final value.
 *
 * <p>A function that reads the start of the query has one more child, Spark's `now()`. Spark sets
 * that once for each query, also inside views and stored plans. Streaming would make
 * `current_timestamp()` non-deterministic, and so refuse the call inside an aggregate.
 */
final class Arguments {
  private final Binding analysed;
  private final Expression[] children;
  private volatile Binding current;

  Arguments(Binding analysed, Seq<Expression> children) {
    this.analysed = analysed;
    this.children = Scala.list(children).toArray(new Expression[0]);
  }

  static Binding bind(String name, String function, List<Expression> arguments) {
    DataType[] types = arguments.stream().map(Expression::dataType).toArray(DataType[]::new);
    return Binding.of(name, function, types, arguments.stream().map(Arguments::constant).toArray(Literal[]::new));
  }

  static Seq<Expression> children(Binding binding, List<Expression> arguments) {
    List<Expression> children = new ArrayList<>(arguments);
    if (binding.readsQueryStart()) {
      children.add(new Now());
    }
    return Scala.seq(children);
  }

  /** The argument's value, or null if only running the query can tell it. */
  static Literal constant(Expression argument) {
    if (argument instanceof Literal) {
      return (Literal) argument;
    }
    if (!argument.foldable() && !argument.references().isEmpty()) {
      return null;
    }
    try {
      Expression replaced = readClock(replace(argument)).freshCopyIfContainsStatefulExpression();
      return replaced.foldable() ? new Literal(replaced.eval(null), argument.dataType()) : null;
    } catch (Exception failsForEveryRow) {
      // No row may reach it, so it must not fail the planning.
      return null;
    }
  }

  /** Many of Spark's functions, such as `to_date`, fold only once they are replaced by others. */
  private static Expression replace(Expression expression) {
    return expression.transformUp(
        Scala.everywhere(
            node -> node instanceof RuntimeReplaceable ? replace(((RuntimeReplaceable) node).replacement()) : node));
  }

  /** Spark 4.0 cannot evaluate `now()` and its like until the optimiser has replaced them. */
  private static Expression readClock(Expression expression) {
    if (!expression.containsPattern(TreePattern.CURRENT_LIKE())) {
      return expression;
    }
    return ((Filter) ComputeCurrentTime.apply(new Filter(expression, new OneRowRelation()))).condition();
  }

  Binding binding() {
    Binding binding = current;
    if (binding == null) {
      binding = rebind();
      current = binding;
    }
    return binding;
  }

  private Binding rebind() {
    DataType[] types = new DataType[analysed.arity()];
    Literal[] constants = new Literal[types.length];
    for (int i = 0; i < types.length; i++) {
      types[i] = children[i].dataType();
      constants[i] = analysed.isConstant(i) ? constant(children[i]) : null;
    }
    SparkHost host = analysed.host();
    if (children.length > types.length && children[types.length] instanceof Literal) {
      host = host.startedAt(Math.floorDiv((Long) ((Literal) children[types.length]).value(), 1000L));
    }
    Binding binding = analysed.with(types, constants, host);
    if (hasAnalysedTypes() && !binding.resultType().sameType(analysed.resultType())) {
      throw new IllegalStateException(
          analysed.name() + ": its type depends on a constant that the query turns into a column");
    }
    return binding;
  }

  /** Spark asks for this of many passing copies of a call, so it binds only if it must. */
  DataType resultType() {
    return (hasAnalysedTypes() ? analysed : binding()).resultType();
  }

  private boolean hasAnalysedTypes() {
    for (int i = 0; i < analysed.arity(); i++) {
      if (!children[i].dataType().sameType(analysed.argumentType(i))) {
        return false;
      }
    }
    return true;
  }

  Expression get(int argument) {
    return children[argument];
  }

  List<Expression> sent() {
    List<Expression> sent = new ArrayList<>();
    for (int argument : binding().sent()) {
      sent.add(children[argument]);
    }
    return sent;
  }

  /** Evaluates and writes each argument that is neither constant nor lazy. */
  void writeRow(Wire wire, InternalRow row) {
    Binding binding = binding();
    for (int argument : binding.sent()) {
      if (binding.plan().lazy[argument]) {
        continue;
      }
      Expression child = children[argument];
      if (child instanceof BoundReference) {
        int ordinal = ((BoundReference) child).ordinal();
        SparkValues.writeAt(wire, row, ordinal, binding.sqlType(argument), child.dataType());
      } else {
        binding.write(wire, argument, child.eval(row));
      }
    }
  }

  /** The call as SQL, which also names a column that has no alias. */
  String sql(boolean distinct) {
    return analysed.name() + (distinct ? "(DISTINCT " : "(") + String.join(", ", texts(Expression::sql)) + ")";
  }

  /** The call as EXPLAIN shows it. */
  String explain(boolean distinct) {
    String[] texts = texts(Expression::toString);
    if (analysed.plan().display != null && !distinct) {
      return analysed.call().plan(texts).display;
    }
    return analysed.name() + (distinct ? "(distinct " : "(") + String.join(", ", texts) + ")";
  }

  private String[] texts(Function<Expression, String> spell) {
    String[] texts = new String[analysed.arity()];
    for (int i = 0; i < texts.length; i++) {
      texts[i] = spell.apply(children[i]);
    }
    return texts;
  }
}
