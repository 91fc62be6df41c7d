package udfkit.shim.spark;

import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;

/** An expression that calls a Rust function. */
public interface RustCall {
  /** The call, bound to the expression's present children. */
  Binding binding();

  /** The arguments that each row must send: those that are not bound as constants, in order. */
  List<Expression> rowArguments();
}
