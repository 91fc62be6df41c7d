package udfkit.shim.spark;

import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.catalog.functions.ScalarFunction;
import org.apache.spark.sql.types.DataType;
import udfkit.shim.runtime.Kernel;

/** A scalar function of the catalog. Spark evaluates its lazy arguments with the others. */
public final class CatalogScalar extends CatalogFunction implements ScalarFunction<Object> {
  private static final long serialVersionUID = 1;

  private transient Kernel kernel;

  CatalogScalar(String name, DataType[] types, Binding binding) {
    super(name, types, binding);
  }

  @Override
  public Object produceResult(InternalRow row) {
    Kernel usable = kernel;
    if (!binding.call().mayUse(usable)) {
      usable = binding.call().open(false);
      kernel = usable;
    }
    writeRow(usable.wire.rewind(), row);
    return binding.read(usable.evaluate());
  }
}
