package udfkit.shim.spark.batch;

import org.apache.spark.sql.catalyst.expressions.codegen.CodeGenerator;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.UserDefinedType;
import udfkit.shim.runtime.SqlType;
import udfkit.shim.runtime.SqlType.Kind;

/** Which column holds a Spark type, and the generated code that reads and writes one. */
final class Layouts {
  private static final String VALUES = ColumnValues.class.getName();

  private Layouts() {}

  /** Null if no column holds the type. One that no function takes, such as an interval, is held as its number. */
  static SqlType of(DataType type) {
    SqlType layout = unchecked(type);
    return layout == null || layout.children.contains(null) ? null : layout;
  }

  private static SqlType unchecked(DataType type) {
    if (type instanceof UserDefinedType) {
      return of(((UserDefinedType<?>) type).sqlType());
    } else if (type instanceof DecimalType) {
      return new SqlType(Kind.DECIMAL, ((DecimalType) type).precision(), ((DecimalType) type).scale());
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
    Kind kind = plainKind(type);
    return kind == null ? null : new SqlType(kind);
  }

  private static Kind plainKind(DataType type) {
    if (type instanceof StringType) {
      return Kind.STRING;
    } else if (type.equals(DataTypes.BinaryType)) {
      return Kind.BINARY;
    } else if (type.equals(DataTypes.NullType)) {
      return Kind.VOID;
    } else if (type.equals(DataTypes.DateType)) {
      return Kind.DATE;
    } else if (type.equals(DataTypes.TimestampType)) {
      return Kind.INSTANT;
    } else if (type.equals(DataTypes.TimestampNTZType)) {
      return Kind.TIMESTAMP;
    }
    switch (CodeGenerator.javaType(type)) {
      case "boolean": return Kind.BOOLEAN;
      case "byte": return Kind.TINYINT;
      case "short": return Kind.SMALLINT;
      case "int": return Kind.INT;
      case "long": return Kind.BIGINT;
      case "float": return Kind.FLOAT;
      case "double": return Kind.DOUBLE;
      default: return null;
    }
  }

  /** A Java expression for a value that is not NULL. */
  static String read(DataType type, String column, String row) {
    if (CodeGenerator.isPrimitiveType(type)) {
      return column + ".get" + CodeGenerator.primitiveTypeName(type) + "(" + row + ")";
    }
    String method = type instanceof StringType ? ".getText(" : ".get(";
    return "((" + CodeGenerator.javaType(type) + ") " + VALUES + method + column + ", " + row + "))";
  }

  /** A Java statement that writes a value that is not NULL. */
  static String write(DataType type, String column, String row, String value) {
    if (CodeGenerator.isPrimitiveType(type)) {
      return column + ".put" + CodeGenerator.primitiveTypeName(type) + "(" + row + ", " + value + ");";
    }
    return VALUES + (type instanceof StringType ? ".putText(" : ".putObject(") + column + ", " + row + ", " + value + ");";
  }

  /** Roughly the nanoseconds that it takes to gather a value and read it back. */
  static int gatheringCost(DataType type) {
    return CodeGenerator.isPrimitiveType(type) ? 1 : of(type).children.isEmpty() ? 8 : 50;
  }
}
