package udfkit.shim;

import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayBasedMapData;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.unsafe.types.UTF8String;

/** Between Spark's internal values and the wire. */
final class SparkValues {
  private SparkValues() {}

  static void writeFields(Wire wire, InternalRow row, SqlType struct, StructType sparkType, SparkHost host) {
    StructField[] fields = sparkType.fields();
    for (int i = 0; i < fields.length; i++) {
      writeAt(wire, row, i, struct.child(i), fields[i].dataType(), host);
    }
  }

  /** Reads the commonest types without boxing them. */
  private static void writeAt(
      Wire wire, SpecializedGetters values, int index, SqlType type, DataType sparkType, SparkHost host) {
    if (values.isNullAt(index)) {
      wire.putBoolean(false);
      return;
    }
    switch (type.kind) {
      case INT: wire.putBoolean(true).putInt(values.getInt(index)); break;
      case BIGINT: wire.putBoolean(true).putLong(values.getLong(index)); break;
      case DOUBLE: wire.putBoolean(true).putDouble(values.getDouble(index)); break;
      case STRING: writeString(wire.putBoolean(true), values.getUTF8String(index)); break;
      default: write(wire, values.get(index, sparkType), type, sparkType, host);
    }
  }

  static void writeString(Wire wire, UTF8String text) {
    int start = wire.putInt(text.numBytes()).reserve(text.numBytes());
    text.writeToMemory(null, wire.address() + start);
  }

  static void write(Wire wire, Object value, SqlType type, DataType sparkType, SparkHost host) {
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
      case DECIMAL: wire.putDecimal(((Decimal) value).toJavaBigDecimal()); break;
      case STRING: writeString(wire, (UTF8String) value); break;
      case BINARY: wire.putBytes((byte[]) value); break;
      case TIMESTAMP:
        long micros = (Long) value;
        boolean zoneless = sparkType instanceof TimestampNTZType;
        wire.putTimestamp(zoneless ? DateTimeUtils.microsToLocalDateTime(micros) : host.wallClock(micros));
        break;
      case ARRAY:
        ArrayData array = (ArrayData) value;
        int length = array.numElements();
        wire.putInt(length);
        for (int i = 0; i < length; i++) {
          writeAt(wire, array, i, type.child(0), ((ArrayType) sparkType).elementType(), host);
        }
        break;
      case MAP:
        writeMap(wire, (MapData) value, type, (MapType) sparkType, host);
        break;
      default:
        writeFields(wire, (InternalRow) value, type, (StructType) sparkType, host);
    }
  }

  private static void writeMap(Wire wire, MapData map, SqlType type, MapType sparkType, SparkHost host) {
    ArrayData keys = map.keyArray();
    ArrayData values = map.valueArray();
    wire.putInt(map.numElements());
    for (int i = 0; i < map.numElements(); i++) {
      writeAt(wire, keys, i, type.child(0), sparkType.keyType(), host);
      writeAt(wire, values, i, type.child(1), sparkType.valueType(), host);
    }
  }

  static Object read(Wire wire, SqlType type, SparkHost host) {
    if (!wire.getBoolean()) {
      return null;
    }
    switch (type.kind) {
      case BOOLEAN: return wire.getBoolean();
      case TINYINT: return wire.getByte();
      case SMALLINT: return wire.getShort();
      case INT:
      case DATE: return wire.getInt();
      case BIGINT: return wire.getLong();
      case FLOAT: return wire.getFloat();
      case DOUBLE: return wire.getDouble();
      case STRING:
      case VARCHAR: return UTF8String.fromBytes(wire.getBytes());
      default: return readRare(wire, type, host);
    }
  }

  /** Apart from {@link #read}, so that the JIT finds that small enough to inline. */
  private static Object readRare(Wire wire, SqlType type, SparkHost host) {
    switch (type.kind) {
      case DECIMAL: return Decimal.apply(wire.getDecimal(), type.size, type.scale);
      case CHAR: return UTF8String.fromBytes(wire.getBytes()).rpad(type.size, UTF8String.fromString(" "));
      case BINARY: return wire.getBytes();
      case TIMESTAMP: return host.micros(wire.getTimestamp());
      case ARRAY:
        Object[] elements = new Object[wire.getInt()];
        for (int i = 0; i < elements.length; i++) {
          elements[i] = read(wire, type.child(0), host);
        }
        return new GenericArrayData(elements);
      case MAP:
        Object[] keys = new Object[wire.getInt()];
        Object[] values = new Object[keys.length];
        for (int i = 0; i < keys.length; i++) {
          keys[i] = read(wire, type.child(0), host);
          values[i] = read(wire, type.child(1), host);
        }
        return new ArrayBasedMapData(new GenericArrayData(keys), new GenericArrayData(values));
      default:
        Object[] fields = new Object[type.children.size()];
        for (int i = 0; i < fields.length; i++) {
          fields[i] = read(wire, type.child(i), host);
        }
        return new GenericInternalRow(fields);
    }
  }
}
