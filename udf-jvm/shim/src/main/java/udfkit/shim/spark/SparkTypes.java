package udfkit.shim.spark;

import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import udfkit.shim.runtime.SqlType;
import udfkit.shim.runtime.SqlType.Kind;

/** Between Spark's types and ours. */
public final class SparkTypes {
  private SparkTypes() {}

  public static SqlType of(DataType type) {
    if (type instanceof DecimalType) {
      return new SqlType(Kind.DECIMAL, ((DecimalType) type).precision(), ((DecimalType) type).scale());
    } else if (type instanceof StringType) {
      return new SqlType(Kind.STRING);
    } else if (type instanceof ArrayType) {
      return new SqlType(Kind.ARRAY).with(of(((ArrayType) type).elementType()));
    } else if (type instanceof MapType) {
      return new SqlType(Kind.MAP).with(of(((MapType) type).keyType())).with(of(((MapType) type).valueType()));
    } else if (type instanceof StructType) {
      SqlType struct = new SqlType(Kind.STRUCT);
      for (StructField field : ((StructType) type).fields()) {
        struct.with(field.name(), of(field.dataType()));
      }
      return struct;
    }
    for (Kind kind : Kind.values()) {
      if (type.equals(plain(kind))) {
        return new SqlType(kind);
      }
    }
    throw SqlType.unsupported(type.catalogString());
  }

  /** Spark's type for one of ours that is not nested. */
  static DataType leaf(SqlType type) {
    switch (type.kind) {
      case DECIMAL:
        return DataTypes.createDecimalType(type.size, type.scale);
      case CHAR:
      case VARCHAR:
        return DataTypes.StringType;
      case UNION:
        throw new IllegalStateException("the function returns a uniontype, which Spark does not have");
      default:
        return plain(type.kind);
    }
  }

  /** Null for a kind that takes parameters. */
  private static DataType plain(Kind kind) {
    switch (kind) {
      case VOID: return DataTypes.NullType;
      case BOOLEAN: return DataTypes.BooleanType;
      case TINYINT: return DataTypes.ByteType;
      case SMALLINT: return DataTypes.ShortType;
      case INT: return DataTypes.IntegerType;
      case BIGINT: return DataTypes.LongType;
      case FLOAT: return DataTypes.FloatType;
      case DOUBLE: return DataTypes.DoubleType;
      case STRING: return DataTypes.StringType;
      case BINARY: return DataTypes.BinaryType;
      case DATE: return DataTypes.DateType;
      case TIMESTAMP: return DataTypes.TimestampNTZType;
      case INSTANT: return DataTypes.TimestampType;
      default: return null;
    }
  }
}
