package udfkit.shim.spark;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedArgumentExpression;
import udfkit.shim.runtime.FunctionInfo;
import udfkit.shim.runtime.FunctionInfo.Parameter;
import udfkit.shim.runtime.FunctionInfo.Signature;

/** Puts the arguments of `f(1, weight => 2)` in the order of the Rust function's parameters. */
final class NamedArguments {
  private NamedArguments() {}

  /** `name` is what the query calls the function. */
  static List<Expression> inOrder(String name, FunctionInfo function, List<Expression> given) {
    if (given.stream().noneMatch(NamedArgumentExpression.class::isInstance)) {
      return given;
    }
    Map<Signature, List<Expression>> orders = new LinkedHashMap<>();
    for (Signature signature : function.signatures) {
      List<Expression> order = order(signature.parameters, given);
      if (order != null) {
        orders.put(signature, order);
      }
    }
    IllegalStateException refusal = null;
    for (Map.Entry<Signature, List<Expression>> order : orders.entrySet()) {
      try {
        // The types choose the overload, and might choose one that gives these names other places.
        if (Arguments.bind(name, function.name, order.getValue()).isOverload(order.getKey())) {
          return order.getValue();
        }
      } catch (IllegalStateException doesNotFit) {
        refusal = doesNotFit;
      }
    }
    String choices =
        function.signatures.stream().map(signature -> "\n  " + name + signature.text).collect(Collectors.joining());
    throw refusal != null
        ? refusal
        : new IllegalStateException("the named arguments fit no overload. Possible choices:" + choices);
  }

  /** Null unless the named arguments come last, and name exactly the parameters that follow the others. */
  private static List<Expression> order(List<Parameter> parameters, List<Expression> given) {
    List<Expression> order = new ArrayList<>();
    while (!(given.get(order.size()) instanceof NamedArgumentExpression)) {
      order.add(given.get(order.size()));
    }
    List<Expression> rest = given.subList(order.size(), given.size());
    while (order.size() < given.size()) {
      Expression value = order.size() < parameters.size() ? valueOf(parameters.get(order.size()), rest) : null;
      if (value == null) {
        return null;
      }
      order.add(value);
    }
    return order;
  }

  private static Expression valueOf(Parameter parameter, List<Expression> arguments) {
    for (Expression argument : arguments) {
      if (argument instanceof NamedArgumentExpression
          && ((NamedArgumentExpression) argument).key().equalsIgnoreCase(parameter.name)) {
        return ((NamedArgumentExpression) argument).value();
      }
    }
    return null;
  }
}
