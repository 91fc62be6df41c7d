package udfkit.shim.runtime;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** One of the crate's functions, under one of its names. */
public final class FunctionInfo {
  public enum Kind { SCALAR, AGGREGATE, TABLE }

  /** One overload. */
  public static final class Signature {
    /** Such as `(zip int, weight double) -> double`. */
    public final String text;
    public final List<Parameter> parameters;
    public final boolean mayReturnNull;

    private Signature(Tree signature) {
      text = signature.get("text").text();
      mayReturnNull = signature.get("result").get("nullable").flag();
      parameters = signature.get("parameters").list(Parameter::new);
    }
  }

  public static final class Parameter {
    public final String name;
    /** Whether it is computed only when the function asks for it. */
    public final boolean lazy;
    /** Whether it takes any number of arguments. */
    public final boolean variadic;

    private Parameter(Tree parameter) {
      name = parameter.get("name").text();
      lazy = parameter.get("is_lazy").flag();
      variadic = parameter.get("is_variadic").flag();
    }
  }

  private static Map<String, FunctionInfo> byName;

  /** In lower case. It may be an alias. */
  public final String name;
  public final String className;
  public final Kind kind;
  /** The first paragraph of the doc comment. */
  public final String summary;
  /** The whole doc comment, in Markdown. */
  public final String doc;
  /** Whether equal arguments may give another result, in any overload. */
  public final boolean isVolatile;
  public final List<Signature> signatures;

  private FunctionInfo(String name, Tree info) {
    this.name = name;
    className = info.get("class").text();
    kind = Tree.constant(Kind.class, info.get("kind").text());
    summary = info.get("summary").text();
    doc = info.get("doc").text();
    isVolatile = info.get("volatile").flag();
    signatures = Collections.unmodifiableList(info.get("signatures").list(Signature::new));
  }

  /** An entry for each name and each alias, in alphabetical order. */
  public static List<FunctionInfo> all() {
    return new ArrayList<>(byName().values());
  }

  /** The function with this name or alias, or null. */
  public static FunctionInfo named(String name) {
    return byName().get(name.toLowerCase(Locale.ROOT));
  }

  private static synchronized Map<String, FunctionInfo> byName() {
    if (byName == null) {
      Library.load();
      Map<String, FunctionInfo> functions = new TreeMap<>();
      for (Tree info : Tree.read(Wire.of(Kernel.functions())).list(tree -> tree)) {
        List<String> names = info.get("aliases").list(Tree::text);
        names.add(info.get("name").text());
        names.forEach(name -> functions.put(name, new FunctionInfo(name, info)));
      }
      byName = functions;
    }
    return byName;
  }
}
