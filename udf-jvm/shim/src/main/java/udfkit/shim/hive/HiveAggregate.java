package udfkit.shim.hive;

import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.ql.exec.FunctionRegistry;
import org.apache.hadoop.hive.ql.parse.SemanticException;
import org.apache.hadoop.hive.ql.udf.generic.AbstractGenericUDAFResolver;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFEvaluator;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFParameterInfo;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import udfkit.shim.runtime.CallSpec;
import udfkit.shim.runtime.Host;
import udfkit.shim.runtime.HostProvider;

/** The base of each aggregate's class. */
@SuppressWarnings("deprecation")
public abstract class HiveAggregate extends AbstractGenericUDAFResolver {
  private static final ThreadLocal<Boolean> DISTINCT_EXPECTED = new ThreadLocal<>();
  /** The names under which Hive has vectorised aggregates of its own. */
  private static final String[] VECTORISED_NAMES =
      "count sum avg min max variance var_pop var_samp std stddev stddev_pop stddev_samp".split(" ");

  static {
    // Spark initialises the class at CREATE FUNCTION, and this installs its native expressions.
    HostProvider.find(null);
  }

  private final String name;
  private final Host planned;

  protected HiveAggregate(String name) {
    this.name = name;
    planned = HiveHost.current(name);
  }

  @Override
  public GenericUDAFEvaluator getEvaluator(GenericUDAFParameterInfo info) throws SemanticException {
    ObjectInspector[] inspectors = info.getParameterObjectInspectors();
    // Hive keeps one resolver for all queries; Spark makes one for each call, and ships it.
    Host host = HiveHost.renew(planned);
    refuseLostDistinct(info);
    if (host instanceof HiveHost && isVectorisedByName(info.isWindowing())) {
      refuseBuiltInNames();
    }
    // Hive removes duplicates itself, except in a window.
    CallSpec call = HiveArguments.call(name, host, inspectors, info.isDistinct() && info.isWindowing());
    return new HiveEvaluator(call, HiveArguments.constants(inspectors), HiveArguments.plan(call).resultType);
  }

  /** Hive 2 picks a vectorised aggregate by its name alone, and later versions a window's, on Tez. */
  private static boolean isVectorisedByName(boolean isWindow) {
    Configuration settings = HiveHost.configuration();
    if (!settings.getBoolean("hive.vectorized.execution.enabled", false)) {
      return false;
    }
    boolean hasVectorisedWindows = settings.get("hive.vectorized.execution.ptf.enabled") != null;
    return hasVectorisedWindows ? isWindow && !"mr".equals(settings.get("hive.execution.engine")) : !isWindow;
  }

  private void refuseBuiltInNames() throws SemanticException {
    for (String builtIn : VECTORISED_NAMES) {
      if (FunctionRegistry.getGenericUDAFResolver(builtIn) == this) {
        throw new SemanticException(
            "Hive would run its own " + builtIn + " in place of " + name + ": register it under another name, or "
                + Guards.SETTING);
      }
    }
  }

  /**
   * Hive 4's optimizer hears of a window's DISTINCT, and then asks for the window without it. A
   * failure at that second step makes Hive plan the query again without the optimizer.
   */
  private void refuseLostDistinct(GenericUDAFParameterInfo info) throws SemanticException {
    if (info.isWindowing()) {
      boolean isLost = DISTINCT_EXPECTED.get() != null && !info.isDistinct();
      DISTINCT_EXPECTED.remove();
      if (isLost) {
        throw new SemanticException(name + ": DISTINCT in a window needs hive.cbo.enable=false");
      }
    } else if (info.isDistinct() && isOptimizingWindow()) {
      DISTINCT_EXPECTED.set(true);
    }
  }

  /** The optimizer does not set `isWindowing`, so only the caller tells. */
  private static boolean isOptimizingWindow() {
    return CallStack.hasMethod("getWindowAggregateFunctionInfo");
  }
}
