package udfkit.shim.spark;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.catalyst.FunctionIdentifier;
import org.apache.spark.sql.catalyst.QueryPlanningTracker;
import org.apache.spark.sql.catalyst.analysis.FunctionRegistry;
import org.apache.spark.sql.catalyst.analysis.FunctionRegistry$;
import org.apache.spark.sql.catalyst.analysis.TableFunctionRegistry;
import org.apache.spark.sql.catalyst.analysis.TableFunctionRegistry$;
import org.apache.spark.sql.catalyst.catalog.SessionCatalog;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.ExpressionInfo;
import org.apache.spark.sql.catalyst.expressions.Generator;
import scala.Option;
import scala.collection.immutable.Seq;
import udfkit.shim.runtime.FunctionInfo;

/**
 * Stands between a session's catalog and its two registries of functions. These are proxies because
 * the registries' interface differs between versions of Spark.
 */
final class Registries {
  private Registries() {}

  /**
   * Registers a function as a temporary one when a query first uses its name, and the name means
   * nothing else. To register them all at the start would hide built-in and permanent functions,
   * and fail each CREATE TEMPORARY FUNCTION of the crate's script.
   */
  static void offerNames(SessionCatalog catalog) throws ReflectiveOperationException {
    PrivateField field = new PrivateField(catalog, "functionRegistry");
    FunctionRegistry registry = (FunctionRegistry) field.get();
    InvocationHandler handler =
        (proxy, method, arguments) -> {
          if (isLookup(method, arguments)) {
            registerIfUnclaimed(catalog, registry, (FunctionIdentifier) arguments[0]);
          }
          return forward(registry, method, arguments);
        };
    field.set(proxy(FunctionRegistry.class, handler));
  }

  private static void registerIfUnclaimed(SessionCatalog catalog, FunctionRegistry registry, FunctionIdentifier wanted) {
    if (!isTemporary(wanted) || registry.functionExists(wanted)) {
      return;
    }
    FunctionInfo function = Functions.named(wanted.funcName());
    FunctionIdentifier bare = new FunctionIdentifier(wanted.funcName());
    if (function != null
        && !FunctionRegistry$.MODULE$.builtin().functionExists(bare)
        && !TableFunctionRegistry$.MODULE$.builtin().functionExists(bare)
        && !catalog.isPersistentFunction(bare)) {
      ExpressionInfo info = new ExpressionInfo(function.className, function.name);
      registry.registerFunction(wanted, info, arguments -> Calls.make(function.name, function, arguments));
    }
  }

  /** Lets each table function that is registered by its class be a relation too: `FROM f(…)`. */
  @SuppressWarnings("unchecked")
  static void offerRelations(SessionCatalog catalog) throws ReflectiveOperationException {
    PrivateField field = new PrivateField(catalog, "tableFunctionRegistry");
    TableFunctionRegistry relations = (TableFunctionRegistry) field.get();
    FunctionRegistry functions = (FunctionRegistry) new PrivateField(catalog, "functionRegistry").get();
    InvocationHandler handler =
        (proxy, method, arguments) -> {
          if (isLookup(method, arguments) && (method.getName().equals("functionExists") || arguments.length == 2)) {
            FunctionIdentifier wanted = (FunctionIdentifier) arguments[0];
            if (!relations.functionExists(wanted) && isTableFunction(catalog, functions, wanted)) {
              return arguments.length == 1 ? true : relation(catalog, functions, wanted, (Seq<Expression>) arguments[1]);
            }
          }
          return forward(relations, method, arguments);
        };
    field.set(proxy(TableFunctionRegistry.class, handler));
  }

  private static boolean isTableFunction(SessionCatalog catalog, FunctionRegistry functions, FunctionIdentifier wanted) {
    Option<ExpressionInfo> info = functions.lookupFunction(wanted);
    if (info.isEmpty() && !isSystem(wanted) && catalog.isPersistentFunction(wanted)) {
      info = Option.apply(catalog.lookupPersistentFunction(wanted));
    }
    FunctionInfo function = info.isDefined() ? Functions.ofClassName(info.get().getClassName()) : null;
    return function != null && function.kind == FunctionInfo.Kind.TABLE;
  }

  private static Object relation(
      SessionCatalog catalog, FunctionRegistry functions, FunctionIdentifier wanted, Seq<Expression> arguments)
      throws AnalysisException {
    Object call = isSystem(wanted) ? functions.lookupFunction(wanted, arguments) : catalog.lookupFunction(wanted, arguments);
    return Calls.relation((Generator) call);
  }

  /** Whether the analyser is asking. CREATE and DROP ask too, but outside it, and must see only what is there. */
  private static boolean isLookup(Method method, Object[] arguments) {
    return (method.getName().equals("functionExists") || method.getName().equals("lookupFunction"))
        && arguments[0] instanceof FunctionIdentifier
        && QueryPlanningTracker.get().isDefined();
  }

  /** Newer versions of Spark keep temporary functions in `system.session`, and built-ins in `system.builtin`. */
  private static boolean isSystem(FunctionIdentifier function) {
    return function.database().isEmpty() || function.catalog().contains("system");
  }

  private static boolean isTemporary(FunctionIdentifier function) {
    return isSystem(function) && !function.database().contains("builtin");
  }

  private static Object proxy(Class<?> registry, InvocationHandler handler) {
    return Proxy.newProxyInstance(registry.getClassLoader(), new Class<?>[] {registry}, handler);
  }

  private static Object forward(Object registry, Method method, Object[] arguments) throws Throwable {
    try {
      return method.invoke(registry, arguments);
    } catch (InvocationTargetException failure) {
      throw failure.getCause();
    }
  }
}
