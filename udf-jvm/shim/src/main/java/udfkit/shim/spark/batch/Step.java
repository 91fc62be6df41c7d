package udfkit.shim.spark.batch;

import java.io.Serializable;
import java.util.Arrays;
import org.apache.spark.sql.catalyst.expressions.Expression;
import udfkit.shim.runtime.CallSpec;

/** How one column of a batch gets its values. In its expression, a reference's ordinal is an earlier step. */
final class Step implements Serializable {
  private static final long serialVersionUID = 1;

  enum Source {
    /** A column of the operator's child. */
    INPUT,
    /** Generated code evaluates the expression for each row. */
    SPARK,
    /** Rust runs a call on the `arguments`. */
    RUST,
    /** The results of the call that is the one argument; but if any row of it failed, as `SPARK`. */
    RUST_OR_SPARK
  }

  final Source source;
  final Expression expression;
  final CallSpec call;
  final int[] arguments;
  /** Whether Rust reads the column. An input that it does not read can stay in a scan's vector. */
  boolean isOperand;

  Step(Source source, Expression expression, CallSpec call, int... arguments) {
    this.source = source;
    this.expression = expression;
    this.call = call;
    this.arguments = arguments;
    isOperand = source != Source.INPUT;
  }

  Operand.Spec spec() {
    return new Operand.Spec(Layouts.of(expression.dataType()), call, arguments);
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Step
        && source == ((Step) other).source
        && Arrays.equals(arguments, ((Step) other).arguments)
        && expression.canonicalized().equals(((Step) other).expression.canonicalized());
  }

  @Override
  public int hashCode() {
    return expression.semanticHash();
  }
}
