package udfkit.shim.spark;

import java.io.Serializable;
import java.util.Arrays;
import java.util.Objects;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.catalog.functions.BoundFunction;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.ObjectType;
import udfkit.shim.runtime.Library;
import udfkit.shim.runtime.Wire;

/**
 * A call of the catalog, as Spark's public interface has it. That interface shows a function no
 * constants, so where {@link Adoption} will replace the call, this is a placeholder with no binding.
 */
public abstract class CatalogFunction implements BoundFunction, Serializable {
  private static final long serialVersionUID = 1;
  private static final DataType NO_SQL_TYPE = new ObjectType(Void.class);

  private final String name;
  private final DataType[] types;
  /** Null in a placeholder. */
  final Binding binding;

  CatalogFunction(String name, DataType[] types, Binding binding) {
    this.name = name;
    this.types = types;
    this.binding = binding;
  }

  /** Whether a placeholder for these arguments stays unresolved. Spark can cast NULL to any type. */
  static boolean canHoldPlace(DataType[] types) {
    return !Arrays.stream(types).allMatch(DataTypes.NullType::equals);
  }

  final void writeRow(Wire wire, InternalRow row) {
    for (int i = 0; i < types.length; i++) {
      SparkValues.writeAt(wire, row, i, binding.sqlType(i), types[i]);
    }
  }

  /** A placeholder asks for types that no argument has, so that Spark builds nothing on the call yet. */
  @Override
  public final DataType[] inputTypes() {
    return Arrays.stream(types)
        .map(type -> binding != null || type.equals(DataTypes.NullType) ? type : NO_SQL_TYPE)
        .toArray(DataType[]::new);
  }

  @Override
  public DataType resultType() {
    return binding != null ? binding.resultType() : DataTypes.NullType;
  }

  @Override
  public final boolean isDeterministic() {
    return binding == null || binding.plan().pure;
  }

  @Override
  public final String name() {
    return name;
  }

  @Override
  public final String canonicalName() {
    return Library.PACKAGE + "." + name + Arrays.toString(types);
  }

  @Override
  public final String toString() {
    return name;
  }

  @Override
  public final boolean equals(Object other) {
    return other instanceof CatalogFunction
        && name.equals(((CatalogFunction) other).name)
        && Arrays.equals(types, ((CatalogFunction) other).types)
        && Objects.equals(binding, ((CatalogFunction) other).binding);
  }

  @Override
  public final int hashCode() {
    return name.hashCode();
  }
}
