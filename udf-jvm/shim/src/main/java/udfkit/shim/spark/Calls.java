package udfkit.shim.spark;

import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.ExpressionInfo;
import org.apache.spark.sql.catalyst.expressions.Generator;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.plans.logical.Generate;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.OneRowRelation;
import org.apache.spark.sql.connector.catalog.functions.UnboundFunction;
import org.apache.spark.sql.internal.connector.V1Function;
import scala.Function0;
import scala.Function1;
import scala.Option;
import scala.collection.immutable.Seq;
import udfkit.shim.runtime.FunctionException;
import udfkit.shim.runtime.FunctionInfo;

/** Makes the expression for a call, however the query reached the function. */
public final class Calls {
  private Calls() {}

  /** A call of the crate's function of this name, whatever the name means in the session. */
  public static Expression ofOwn(String name, Seq<Expression> given) {
    return make(name, FunctionInfo.named(name), given);
  }

  /** The value of an argument that a function would see as a constant, or else null. */
  public static Literal constantOf(Expression argument) {
    return Arguments.constant(argument);
  }

  /** `name` is what the query calls the function. */
  static Expression make(String name, FunctionInfo function, Seq<Expression> given) {
    try {
      List<Expression> arguments = NamedArguments.inOrder(name, function, Scala.list(given));
      Binding binding = Arguments.bind(name, function.name, arguments);
      return make(function, binding, Arguments.children(binding, arguments));
    } catch (FunctionException refusal) {
      throw Refusal.raise(name, refusal.getMessage());
    } catch (IllegalStateException refusal) {
      throw Refusal.raise(name, name + ": " + refusal.getMessage());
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

  /** A catalog has no table functions, so there such a call is the array of its rows. */
  static Expression makeForCatalog(FunctionInfo function, Seq<Expression> given) {
    Expression call = make(function.name, function, given);
    return call instanceof RustGenerator ? new RustRowArray(((RustGenerator) call).analysed, call.children()) : call;
  }

  /** From Spark 4.2 on, a catalog may hand out a builder of expressions. Before that, this is null. */
  static UnboundFunction catalogBuilder(FunctionInfo function) {
    Function0<Function1<Seq<Expression>, Expression>> builder = () -> given -> makeForCatalog(function, given);
    try {
      return V1Function.class
          .getConstructor(ExpressionInfo.class, Function0.class)
          .newInstance(new ExpressionInfo(function.className, function.name), builder);
    } catch (ReflectiveOperationException olderSpark) {
      return null;
    }
  }

  /** The relation for `FROM f(…)`. */
  static LogicalPlan relation(Generator generator) {
    return new Generate(generator, Scala.seqOf(), false, Option.empty(), Scala.seqOf(), new OneRowRelation());
  }
}
