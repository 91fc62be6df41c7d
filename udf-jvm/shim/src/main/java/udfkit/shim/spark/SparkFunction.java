package udfkit.shim.spark;

import java.io.Serializable;
import java.util.Arrays;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.catalog.functions.BoundFunction;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import udfkit.shim.runtime.CallSpec;
import udfkit.shim.runtime.Library;
import udfkit.shim.runtime.SqlType;
import udfkit.shim.runtime.Wire;

/** A function of the catalog, bound to the types that it was given: Rust does the converting. */
public abstract class SparkFunction implements BoundFunction, Serializable {
  private static final long serialVersionUID = 1;

  CallSpec call;
  SparkHost host;
  StructType sparkArguments;
  SqlType arguments;
  SqlType result;
  private boolean pure;

  SparkFunction() {}

  /** Not a constructor, so that the generated subclass needs none with arguments. */
  final SparkFunction bind(CallSpec bound, StructType types, SqlType resultType, boolean isPure) {
    call = bound;
    host = (SparkHost) bound.host;
    sparkArguments = types;
    arguments = SparkTypes.of(types);
    result = resultType;
    pure = isPure;
    return this;
  }

  final void writeRow(Wire wire, InternalRow row) {
    SparkValues.writeFields(wire, row, arguments, sparkArguments, host);
  }

  @Override
  public DataType[] inputTypes() {
    return Arrays.stream(sparkArguments.fields()).map(StructField::dataType).toArray(DataType[]::new);
  }

  @Override
  public DataType resultType() {
    return SparkTypes.dataType(result);
  }

  @Override
  public boolean isDeterministic() {
    return pure;
  }

  @Override
  public String name() {
    return call.name;
  }

  @Override
  public String canonicalName() {
    return Library.PACKAGE + "." + call.name + "(" + sparkArguments.catalogString() + ")";
  }

  /** Spark names an unnamed result column with this. */
  @Override
  public String toString() {
    return call.name;
  }

  /** Spark compares functions to match a SELECT's expressions with its GROUP BY's. */
  @Override
  public boolean equals(Object other) {
    return other instanceof SparkFunction
        && call.equals(((SparkFunction) other).call)
        && host.zone().equals(((SparkFunction) other).host.zone());
  }

  @Override
  public int hashCode() {
    return call.hashCode();
  }
}
