package udfkit.shim.hive;

import org.apache.hadoop.hive.ql.exec.vector.BytesColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.ColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DecimalColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DoubleColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.ListColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.LongColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.MapColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.MultiValuedColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.StructColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.TimestampColumnVector;
import org.apache.hadoop.hive.serde2.io.HiveDecimalWritable;
import udfkit.shim.runtime.SqlType;
import udfkit.shim.runtime.SqlType.Kind;
import udfkit.shim.runtime.batch.InputColumn;

/** Copies an argument from Hive's vector to a native column. */
final class VectorInput {
  private static final byte[] NO_BYTES = {};

  final InputColumn column;
  private final HiveDecimalWritable decimal = new HiveDecimalWritable();

  VectorInput(InputColumn column) {
    this.column = column;
  }

  /** Copies the first `count` of `rows`, or of all rows if that is null. */
  void copy(ColumnVector vector, int[] rows, int count) {
    column.reserve(count);
    if (vector.isRepeating) {
      column.setRepeating();
      put(vector, 0, column, 0);
      return;
    }
    // The common types have loops of their own. Numbers are copied whether they are NULL or not.
    boolean isPlainDate = column.type.kind == Kind.DATE && HiveCalendar.IS_PROLEPTIC;
    switch (isPlainDate ? Kind.INT : column.type.kind) {
      case INT: copyInts(((LongColumnVector) vector).vector, rows, count); break;
      case BIGINT: copyLongs(((LongColumnVector) vector).vector, rows, count); break;
      case DOUBLE: copyDoubles(((DoubleColumnVector) vector).vector, rows, count); break;
      case STRING:
      case BINARY:
        copyBytes((BytesColumnVector) vector, rows, count);
        return;
      default:
        for (int i = 0; i < count; i++) {
          put(vector, rows == null ? i : rows[i], column, i);
        }
        return;
    }
    for (int i = 0; !vector.noNulls && i < count; i++) {
      if (vector.isNull[rows == null ? i : rows[i]]) {
        column.markNull(i);
      }
    }
  }

  private void copyInts(long[] values, int[] rows, int count) {
    for (int i = 0; i < count; i++) {
      column.putInt(i, (int) values[rows == null ? i : rows[i]]);
    }
  }

  private void copyLongs(long[] values, int[] rows, int count) {
    if (rows == null) {
      column.putLongs(0, values, 0, count);
      return;
    }
    for (int i = 0; i < count; i++) {
      column.putLong(i, values[rows[i]]);
    }
  }

  private void copyDoubles(double[] values, int[] rows, int count) {
    if (rows == null) {
      column.putDoubles(0, values, 0, count);
      return;
    }
    for (int i = 0; i < count; i++) {
      column.putDouble(i, values[rows[i]]);
    }
  }

  /** Readers and most expressions lay values end to end in one array, so each such run is one copy. */
  private void copyBytes(BytesColumnVector vector, int[] rows, int count) {
    byte[] run = NO_BYTES;
    int runStart = 0;
    int runEnd = 0;
    int total = 0;
    for (int i = 0; i < count; i++) {
      int row = rows == null ? i : rows[i];
      int length = vector.length[row];
      if (!vector.noNulls && vector.isNull[row]) {
        column.markNull(i);
      } else if (length > 0) {
        if (vector.vector[row] != run || vector.start[row] != runEnd) {
          // This also sets the row's end, which is corrected below.
          column.putBytes(i, run, runStart, runEnd - runStart);
          run = vector.vector[row];
          runStart = vector.start[row];
          runEnd = runStart;
        }
        runEnd += length;
        total += length;
      }
      column.putEnd(i, total);
    }
    column.putBytes(count - 1, run, runStart, runEnd - runStart);
  }

  /** Copies one value of any type. */
  private void put(ColumnVector vector, int index, InputColumn to, int row) {
    int at = vector.isRepeating ? 0 : index;
    if (!vector.noNulls && vector.isNull[at]) {
      to.putNull(row);
      return;
    }
    switch (to.type.kind) {
      case BOOLEAN: to.putBoolean(row, integer(vector, at) != 0); break;
      case TINYINT: to.putByte(row, (byte) integer(vector, at)); break;
      case SMALLINT: to.putShort(row, (short) integer(vector, at)); break;
      case INT: to.putInt(row, (int) integer(vector, at)); break;
      case BIGINT: to.putLong(row, integer(vector, at)); break;
      case FLOAT: to.putFloat(row, (float) ((DoubleColumnVector) vector).vector[at]); break;
      case DOUBLE: to.putDouble(row, ((DoubleColumnVector) vector).vector[at]); break;
      case DECIMAL: putDecimal(vector, at, to, row); break;
      case DATE: to.putInt(row, HiveCalendar.fromVectorDays((int) integer(vector, at))); break;
      case STRING: case CHAR: case VARCHAR: case BINARY: putText((BytesColumnVector) vector, at, to, row); break;
      case ARRAY:
        putItems((MultiValuedColumnVector) vector, at, to, row, ((ListColumnVector) vector).child);
        break;
      case MAP:
        MapColumnVector map = (MapColumnVector) vector;
        putItems(map, at, to, row, map.keys, map.values);
        break;
      case STRUCT:
        ColumnVector[] fields = ((StructColumnVector) vector).fields;
        for (int i = 0; i < fields.length; i++) {
          put(fields[i], at, to.child(i), row);
        }
        break;
      default:
        TimestampColumnVector times = (TimestampColumnVector) vector;
        long seconds = HiveCalendar.fromVectorMillis(times.time[at], to.type.kind == Kind.INSTANT);
        to.putTimestamp(row, seconds, times.nanos[at]);
    }
  }

  private static long integer(ColumnVector vector, int at) {
    return ((LongColumnVector) vector).vector[at];
  }

  private void putDecimal(ColumnVector vector, int at, InputColumn to, int row) {
    if (vector instanceof LongColumnVector) {
      // Hive 3 and later hold a short decimal as its unscaled value.
      to.putDecimal(row, integer(vector, at));
      return;
    }
    SqlType type = to.type;
    decimal.set(((DecimalColumnVector) vector).vector[at], type.size, type.scale);
    if (!decimal.isSet()) {
      to.putNull(row);
    } else if (type.size <= VectorOutput.LONG_DIGITS) {
      decimal.mutateScaleByPowerOfTen(type.scale);
      to.putDecimal(row, decimal.longValue());
    } else {
      to.putDecimal(row, decimal.getHiveDecimal().bigDecimalValue().setScale(type.scale).unscaledValue());
    }
  }

  private static void putText(BytesColumnVector vector, int at, InputColumn to, int row) {
    if (vector.length[at] == 0) {
      // An empty value may have no array.
      to.putBytes(row, NO_BYTES, 0, 0);
    } else {
      to.putBytes(row, vector.vector[at], vector.start[at], VectorOutput.fit(to.type, vector, at));
    }
  }

  private void putItems(MultiValuedColumnVector vector, int at, InputColumn to, int row, ColumnVector... parts) {
    int count = (int) vector.lengths[at];
    int first = to.putItems(row, count);
    for (int part = 0; part < parts.length; part++) {
      for (int i = 0; i < count; i++) {
        put(parts[part], (int) vector.offsets[at] + i, to.child(part), first + i);
      }
    }
  }
}
