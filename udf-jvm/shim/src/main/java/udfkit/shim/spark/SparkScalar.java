package udfkit.shim.spark;

import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.catalog.functions.ScalarFunction;
import udfkit.shim.runtime.Kernel;

/** A scalar function of the catalog. */
public final class SparkScalar extends SparkFunction implements ScalarFunction<Object> {
  private static final long serialVersionUID = 1;

  private transient Kernel kernel;

  SparkScalar() {}

  @Override
  public Object produceResult(InternalRow values) {
    Kernel open = kernel;
    if (!call.mayUse(open)) {
      open = call.open(false);
      kernel = open;
    }
    writeRow(open.wire.rewind(), values);
    return SparkValues.read(open.evaluate(), result, host);
  }
}
