package udfkit.shim.spark;

import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayBasedMapData;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import udfkit.shim.runtime.SqlType;
import udfkit.shim.runtime.SqlType.Kind;
import udfkit.shim.runtime.Wire;

/** Between Spark's internal values and the wire. */
final class SparkValues {
  private SparkValues() {}

  private static void writeFields(Wire wire, InternalRow row, SqlType struct, StructType sparkType) {
    StructField[] fields = sparkType.fields();
    for (int i = 0; i < fields.length; i++) {
      writeAt(wire, row, i, struct.child(i), fields[i].dataType());
    }
  }

  /** Reads the commonest types without boxing them. */
  static void writeAt(Wire wire, SpecializedGetters values, int index, SqlType type, DataType sparkType) {
    if (values.isNullAt(index)) {
      wire.putBoolean(false);
    } else if (type.kind == Kind.INT) {
      wire.putPresent(values.getInt(index));
    } else if (type.kind == Kind.BIGINT) {
      wire.putPresent(values.getLong(index));
    } else if (type.kind == Kind.DOUBLE) {
      wire.putPresent(values.getDouble(index));
    } else if (type.kind == Kind.STRING) {
      SparkStrings.write(wire, values.getUTF8String(index));
    } else {
      write(wire, values.get(index, sparkType), type, sparkType);
    }
  }

  static void write(Wire wire, Object value, SqlType type, DataType sparkType) {
    wire.putBoolean(value != null);
    if (value == null) {
      return;
    }
    switch (type.kind) {
      case BOOLEAN: wire.putBoolean((Boolean) value); break;
      case TINYINT: wire.putByte((Byte) value); break;
      case SMALLINT: wire.putShort((Short) value); break;
      case INT:
      case DATE: wire.putInt((Integer) value); break;
      case BIGINT: wire.putLong((Long) value); break;
      case FLOAT: wire.putFloat((Float) value); break;
      case DOUBLE: wire.putDouble((Double) value); break;
      case DECIMAL: writeDecimal(wire, (Decimal) value); break;
      case STRING: wire.putBytes(((UTF8String) value).getBytes()); break;
      case BINARY: wire.putBytes((byte[]) value); break;
      case INSTANT:
      case TIMESTAMP: wire.putMicros((Long) value, type.kind == Kind.INSTANT); break;
      case ARRAY:
        writeArray(wire, (ArrayData) value, type.child(0), ((ArrayType) sparkType).elementType());
        break;
      case MAP:
        writeMap(wire, (MapData) value, type, (MapType) sparkType);
        break;
      default:
        writeFields(wire, (InternalRow) value, type, (StructType) sparkType);
    }
  }

  private static void writeDecimal(Wire wire, Decimal value) {
    if (value.precision() <= Decimal.MAX_LONG_DIGITS() && value.scale() >= 0) {
      wire.putDecimal(value.toUnscaledLong(), value.scale());
    } else {
      wire.putDecimal(value.toJavaBigDecimal());
    }
  }

  private static void writeArray(Wire wire, ArrayData array, SqlType type, DataType sparkType) {
    int length = array.numElements();
    wire.putInt(length);
    for (int i = 0; i < length; i++) {
      writeAt(wire, array, i, type, sparkType);
    }
  }

  private static void writeMap(Wire wire, MapData map, SqlType type, MapType sparkType) {
    ArrayData keys = map.keyArray();
    ArrayData values = map.valueArray();
    wire.putInt(map.numElements());
    for (int i = 0; i < map.numElements(); i++) {
      writeAt(wire, keys, i, type.child(0), sparkType.keyType());
      writeAt(wire, values, i, type.child(1), sparkType.valueType());
    }
  }

  static Object read(Wire wire, SqlType type) {
    if (!wire.getBoolean()) {
      return null;
    }
    // A switch would look the kind's number up in two tables.
    Kind kind = type.kind;
    if (kind == Kind.STRING) {
      return SparkStrings.read(wire);
    } else if (kind == Kind.INT || kind == Kind.DATE) {
      return wire.getInt();
    } else if (kind == Kind.BIGINT) {
      return wire.getLong();
    } else if (kind == Kind.DOUBLE) {
      return wire.getDouble();
    }
    return kind == Kind.BOOLEAN ? (Object) wire.getBoolean() : readRare(wire, type);
  }

  /** Apart from {@link #read}, so that the JIT finds that small enough to inline. */
  private static Object readRare(Wire wire, SqlType type) {
    switch (type.kind) {
      case TINYINT: return wire.getByte();
      case SMALLINT: return wire.getShort();
      case FLOAT: return wire.getFloat();
      case VARCHAR: return SparkStrings.read(wire);
      case DECIMAL:
        return type.size <= Decimal.MAX_LONG_DIGITS()
            ? Decimal.apply(wire.getShortDecimal(), type.size, type.scale)
            : Decimal.apply(wire.getDecimal(), type.size, type.scale);
      case CHAR: return SparkStrings.read(wire).rpad(type.size, UTF8String.fromString(" "));
      case BINARY: return wire.getBytes();
      case INSTANT:
      case TIMESTAMP: return wire.getMicros(type.kind == Kind.INSTANT);
      case ARRAY: return readArray(wire, type.child(0));
      case MAP:
        Object[] keys = new Object[wire.getInt()];
        Object[] values = new Object[keys.length];
        for (int i = 0; i < keys.length; i++) {
          keys[i] = read(wire, type.child(0));
          values[i] = read(wire, type.child(1));
        }
        return new ArrayBasedMapData(new GenericArrayData(keys), new GenericArrayData(values));
      default: return readStruct(wire, type);
    }
  }

  private static ArrayData readArray(Wire wire, SqlType type) {
    Object[] elements = new Object[wire.getInt()];
    for (int i = 0; i < elements.length; i++) {
      // A table function's rows skip the two calls in between.
      if (type.kind == Kind.STRUCT) {
        elements[i] = wire.getBoolean() ? readStruct(wire, type) : null;
      } else {
        elements[i] = read(wire, type);
      }
    }
    return new GenericArrayData(elements);
  }

  static InternalRow readStruct(Wire wire, SqlType type) {
    Object[] fields = new Object[type.children.size()];
    for (int i = 0; i < fields.length; i++) {
      fields[i] = read(wire, type.child(i));
    }
    return new GenericInternalRow(fields);
  }
}
