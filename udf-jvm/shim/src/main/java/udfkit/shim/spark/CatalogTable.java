package udfkit.shim.spark;

import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.catalog.functions.ScalarFunction;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;

/** A catalog has no table functions, so ours return their rows as an array, for Spark's `inline`. */
public final class CatalogTable extends CatalogFunction implements ScalarFunction<Object> {
  private static final long serialVersionUID = 1;

  private transient TableCaller caller;

  CatalogTable(String name, DataType[] types, Binding binding) {
    super(name, types, binding);
  }

  @Override
  public DataType resultType() {
    return DataTypes.createArrayType(super.resultType());
  }

  @Override
  public Object produceResult(InternalRow row) {
    TableCaller usable = TableCaller.forThisThread(caller, binding);
    caller = usable;
    return usable.collect(wire -> writeRow(wire, row));
  }
}
