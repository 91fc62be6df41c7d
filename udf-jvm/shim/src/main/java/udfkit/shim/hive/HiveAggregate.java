package udfkit.shim.hive;

import java.util.Arrays;
import org.apache.hadoop.hive.ql.parse.SemanticException;
import org.apache.hadoop.hive.ql.udf.generic.AbstractGenericUDAFResolver;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFEvaluator;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFParameterInfo;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import udfkit.shim.runtime.CallSpec;
import udfkit.shim.runtime.Host;

/** The base of each aggregate's class. */
@SuppressWarnings("deprecation")
public abstract class HiveAggregate extends AbstractGenericUDAFResolver {
  private static final ThreadLocal<Boolean> DISTINCT_EXPECTED = new ThreadLocal<>();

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
    Host host = planned instanceof HiveHost ? new HiveHost() : planned;
    refuseLostDistinct(info);
    // Hive removes duplicates itself, except in a window.
    CallSpec call = HiveArguments.call(name, host, inspectors, info.isDistinct() && info.isWindowing());
    return new HiveEvaluator(call, HiveArguments.constants(inspectors), HiveArguments.plan(call).resultType);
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
    return Arrays.stream(new Throwable().getStackTrace())
        .anyMatch(frame -> frame.getMethodName().equals("getWindowAggregateFunctionInfo"));
  }
}
