import java.util.List;
import java.util.regex.Pattern;

/** Tells from Hive's message which of udfkit's kinds of error a failure is. */
final class ErrorKinds {
  private record Rule(String kind, String pattern) {}

  /** The first rule that matches counts. */
  private static final List<Rule> RULES =
      List.of(
          new Rule("syntax", "ParseException|Invalid numerical constant|out of allowed range"),
          new Rule("unknown_function", "Invalid function"),
          new Rule("needs_constant", "only takes constant|must be a constant"),
          // Hive runs a call of constants while it compiles, and calls its failure "Wrong arguments".
          new Rule("failed", "HiveException"),
          new Rule("wrong_arguments", "UDFArgument|NoMatchingMethod|AmbiguousMethod"),
          // Many functions and casts check no types, and then trip over a wrong one.
          new Rule("wrong_arguments", "ClassCastException|unsupported conv|unknown type|type expected"),
          // To udfkit, `a[i]` and `a.field` are functions too.
          new Rule("wrong_arguments", "index of ARRAY|MAP key type|non-collection|cannot find field"),
          new Rule("invalid_query", "SemanticException"));

  private ErrorKinds() {}

  /** Any other exception came from a function that was given a value which it cannot take. */
  static String whileCompiling(String message) {
    return RULES.stream()
        .filter(rule -> Pattern.compile(rule.pattern()).matcher(message).find())
        .map(Rule::kind)
        .findFirst()
        .orElse("failed");
  }
}
