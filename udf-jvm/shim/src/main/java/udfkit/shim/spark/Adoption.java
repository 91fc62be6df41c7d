package udfkit.shim.spark;

import java.util.stream.Collectors;
import org.apache.spark.sql.catalyst.expressions.ApplyFunctionExpression;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.ExpressionInfo;
import org.apache.spark.sql.catalyst.expressions.Inline;
import org.apache.spark.sql.catalyst.expressions.aggregate.V2Aggregator;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.command.DescribeFunctionCommand;
import scala.Product;
import udfkit.shim.runtime.FunctionInfo;

/**
 * Replaces the expressions that Spark itself made for our functions with the native ones. Those are
 * the catalog's calls, and the first call in a session that was open before the JAR was loaded.
 * The rule runs in the analyser, and again in the optimiser for a query whose analysis it missed.
 */
final class Adoption extends Rule<LogicalPlan> {
  private final boolean isInAnalyser;

  Adoption(boolean isInAnalyser) {
    this.isInAnalyser = isInAnalyser;
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (plan instanceof DescribeFunctionCommand) {
      return withDocs((DescribeFunctionCommand) plan);
    }
    return isInAnalyser
        ? plan.resolveOperatorsUp(Scala.everywhere(Adoption::adoptAll))
        : plan.transformUp(Scala.everywhere(Adoption::adoptAll));
  }

  private static LogicalPlan adoptAll(LogicalPlan operator) {
    return operator.transformExpressionsUp(Scala.everywhere(Adoption::adopt));
  }

  private static Expression adopt(Expression expression) {
    if (expression instanceof ApplyFunctionExpression) {
      return adoptCatalogCall(expression, ((ApplyFunctionExpression) expression).function());
    }
    if (expression instanceof V2Aggregator) {
      return adoptCatalogCall(expression, ((V2Aggregator<?, ?>) expression).aggrFunc());
    }
    if (expression instanceof Inline && ((Inline) expression).child() instanceof RustRowArray) {
      return ((RustRowArray) ((Inline) expression).child()).asGenerator();
    }
    return expression.getClass().getName().startsWith("org.apache.spark.sql.hive.Hive")
        ? adoptHiveCall(expression)
        : expression;
  }

  private static Expression adoptCatalogCall(Expression call, Object bound) {
    if (!(bound instanceof CatalogFunction) || !call.childrenResolved()) {
      return call;
    }
    Expression adopted = Calls.makeForCatalog(Functions.named(((CatalogFunction) bound).name()), call.children());
    // The rest of the plan already relies on the type of a resolved call.
    return !call.resolved() || call.dataType().equals(adopted.dataType()) ? adopted : call;
  }

  /** Each of Spark's wrappers starts with the function's name, and a holder of its class's name. */
  private static Expression adoptHiveCall(Expression call) {
    Object holder = call.productArity() > 1 ? call.productElement(1) : null;
    FunctionInfo function =
        holder instanceof Product ? Functions.ofLoadedClass(String.valueOf(((Product) holder).productElement(0))) : null;
    if (function == null || !call.childrenResolved()) {
      return call;
    }
    Expression adopted = Calls.make((String) call.productElement(0), function, call.children());
    if (!call.dataType().equals(adopted.dataType())) {
      throw Refusal.raise(
          function.name,
          function.name + ": Spark planned this session's first call as a Hive class, which would alter its type."
              + " Run the query again");
    }
    return adopted;
  }

  /** Spark keeps no documentation for a function that is registered by its class. */
  private static LogicalPlan withDocs(DescribeFunctionCommand describe) {
    ExpressionInfo bare = describe.info();
    FunctionInfo function = Functions.ofClassName(bare.getClassName());
    if (function == null || !bare.getUsage().equals(new ExpressionInfo("", "").getUsage())) {
      return describe;
    }
    String signatures =
        function.signatures.stream().map(signature -> "_FUNC_" + signature.text + "\n").collect(Collectors.joining());
    String[] paragraphs = function.doc.replaceAll("(?m)^```.*\n?", "").split("\n\n", 2);
    String details = paragraphs.length == 2 ? "\n" + paragraphs[1] + "\n" : "";
    String usage = (signatures + function.summary).trim();
    ExpressionInfo documented =
        new ExpressionInfo(bare.getClassName(), bare.getDb(), bare.getName(), usage, details, "", "", "", "", "", "");
    return new DescribeFunctionCommand(documented, describe.isExtended());
  }
}
