package udfkit.shim.spark;

import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Generator;
import org.apache.spark.sql.catalyst.plans.logical.Generate;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.OneRowRelation;
import scala.Option;
import scala.collection.immutable.Seq;
import udfkit.shim.runtime.FunctionInfo;

/** Makes the expression for a call, however the query reached the function. */
final class Calls {
  private Calls() {}

  /** `name` is what the query calls the function. */
  static Expression make(String name, FunctionInfo function, Seq<Expression> given) {
    try {
      List<Expression> arguments = NamedArguments.inOrder(name, function, Scala.list(given));
      Binding binding = Arguments.bind(name, function.name, arguments);
      return make(function, binding, Arguments.children(binding, arguments));
    } catch (IllegalStateException refusal) {
      throw Refusal.raise(refusal.getMessage());
    }
  }

  private static Expression make(FunctionInfo function, Binding binding, Seq<Expression> children) {
    if (function.kind == FunctionInfo.Kind.AGGREGATE) {
      return new RustAggregate(binding, children, 0, 0);
    }
    if (function.kind == FunctionInfo.Kind.TABLE) {
      return new RustGenerator(binding, children);
    }
    for (boolean isLazy : binding.plan().lazy) {
      if (isLazy) {
        return new LazyRustScalar(binding, children);
      }
    }
    return new RustScalar(binding, children);
  }

  /** The relation for `FROM f(…)`. */
  static LogicalPlan relation(Generator generator) {
    return new Generate(generator, Scala.seqOf(), false, Option.empty(), Scala.seqOf(), new OneRowRelation());
  }
}
