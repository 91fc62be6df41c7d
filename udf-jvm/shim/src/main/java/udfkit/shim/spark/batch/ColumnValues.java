package udfkit.shim.spark.batch;

import java.math.RoundingMode;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayBasedMapData;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.unsafe.types.UTF8String;
import udfkit.shim.runtime.batch.Column;
import udfkit.shim.runtime.batch.InputColumn;

/** Moves single values between Spark's forms and native columns. Generated code calls it. */
public final class ColumnValues {
  private static final int LONG_DIGITS = 18;

  private ColumnValues() {}

  /** A view of the column's memory. Spark copies a string that it keeps, as its scans also reuse theirs. */
  public static UTF8String getText(Column column, int row) {
    return UTF8String.fromAddress(null, column.bytesAddress() + column.start(row), column.length(row));
  }

  public static Object get(Column column, int row) {
    if (column.isNull(row)) {
      return null;
    }
    switch (column.type.kind) {
      case BOOLEAN: return column.getBoolean(row);
      case TINYINT: return column.getByte(row);
      case SMALLINT: return column.getShort(row);
      case INT: case DATE: return column.getInt(row);
      case FLOAT: return column.getFloat(row);
      case DOUBLE: return column.getDouble(row);
      case DECIMAL: return getDecimal(column, row);
      case STRING: return getText(column, row);
      case BINARY: return column.getBytes(row);
      case ARRAY: return getItems(column, 0, row);
      case MAP: return new ArrayBasedMapData(getItems(column, 0, row), getItems(column, 1, row));
      case STRUCT: return getStruct(column, row);
      default: return column.getLong(row);
    }
  }

  private static Decimal getDecimal(Column column, int row) {
    int precision = column.type.size;
    return precision <= LONG_DIGITS
        ? Decimal.createUnsafe(column.getShortDecimal(row), precision, column.type.scale)
        : Decimal.apply(column.getDecimal(row), precision, column.type.scale);
  }

  private static ArrayData getItems(Column column, int child, int row) {
    Object[] items = new Object[column.length(row)];
    int start = column.start(row);
    for (int i = 0; i < items.length; i++) {
      items[i] = get(column.child(child), start + i);
    }
    return new GenericArrayData(items);
  }

  private static GenericInternalRow getStruct(Column column, int row) {
    Object[] fields = new Object[column.type.children.size()];
    for (int i = 0; i < fields.length; i++) {
      fields[i] = get(column.child(i), row);
    }
    return new GenericInternalRow(fields);
  }

  public static void putText(InputColumn column, int row, UTF8String text) {
    column.putBytes(row, text.getBaseObject(), text.getBaseOffset(), text.numBytes());
  }

  /** Writes a value that Java does not hold as a primitive. */
  public static void putObject(InputColumn column, int row, Object value) {
    switch (column.type.kind) {
      case DECIMAL:
        putDecimal(column, row, (Decimal) value);
        break;
      case STRING:
        putText(column, row, (UTF8String) value);
        break;
      case BINARY:
        column.putBytes(row, (byte[]) value, 0, ((byte[]) value).length);
        break;
      case ARRAY:
        putAll(column.child(0), column.putItems(row, ((ArrayData) value).numElements()), (ArrayData) value);
        break;
      case MAP:
        int start = column.putItems(row, ((MapData) value).numElements());
        putAll(column.child(0), start, ((MapData) value).keyArray());
        putAll(column.child(1), start, ((MapData) value).valueArray());
        break;
      case STRUCT:
        for (int i = 0; i < column.type.children.size(); i++) {
          put(column.child(i), row, (SpecializedGetters) value, i);
        }
        break;
      default:
        column.putNull(row);
    }
  }

  private static void putDecimal(InputColumn column, int row, Decimal value) {
    if (value.scale() == column.type.scale && column.type.size <= LONG_DIGITS) {
      column.putDecimal(row, value.toUnscaledLong());
    } else {
      column.putDecimal(row, value.toJavaBigDecimal().setScale(column.type.scale, RoundingMode.HALF_UP).unscaledValue());
    }
  }

  /** Writes each of `values` as a row, from `row` on. */
  static void putAll(InputColumn column, int row, ArrayData values) {
    for (int i = 0, count = values.numElements(); i < count; i++) {
      put(column, row + i, values, i);
    }
  }

  private static void put(InputColumn column, int row, SpecializedGetters from, int at) {
    if (from.isNullAt(at)) {
      column.putNull(row);
      return;
    }
    switch (column.type.kind) {
      case VOID: column.putNull(row); break;
      case BOOLEAN: column.putBoolean(row, from.getBoolean(at)); break;
      case TINYINT: column.putByte(row, from.getByte(at)); break;
      case SMALLINT: column.putShort(row, from.getShort(at)); break;
      case INT: case DATE: column.putInt(row, from.getInt(at)); break;
      case FLOAT: column.putFloat(row, from.getFloat(at)); break;
      case DOUBLE: column.putDouble(row, from.getDouble(at)); break;
      case DECIMAL: putDecimal(column, row, from.getDecimal(at, column.type.size, column.type.scale)); break;
      case STRING: putText(column, row, from.getUTF8String(at)); break;
      case BINARY: putObject(column, row, from.getBinary(at)); break;
      case ARRAY: putObject(column, row, from.getArray(at)); break;
      case MAP: putObject(column, row, from.getMap(at)); break;
      case STRUCT: putObject(column, row, from.getStruct(at, column.type.children.size())); break;
      default: column.putLong(row, from.getLong(at));
    }
  }
}
