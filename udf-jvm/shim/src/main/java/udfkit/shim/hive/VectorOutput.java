package udfkit.shim.hive;

import java.util.Arrays;
import org.apache.hadoop.hive.common.type.HiveDecimal;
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
import org.apache.hadoop.hive.ql.exec.vector.expressions.StringExpr;
import udfkit.shim.runtime.SqlType;
import udfkit.shim.runtime.SqlType.Kind;
import udfkit.shim.runtime.batch.Column;

/** Copies results from a native column to Hive's vector. */
final class VectorOutput {
  /** The most digits of a decimal whose unscaled value always fits a long. */
  static final int LONG_DIGITS = 18;

  private final Column column;
  private final VectorOutput[] children;
  /** Texts stay here, and Hive's vector refers to them until the next batch. */
  private byte[] bytes = new byte[0];

  VectorOutput(Column column) {
    this.column = column;
    children = new VectorOutput[column.type.children.size()];
    Arrays.setAll(children, i -> new VectorOutput(column.child(i)));
  }

  /** Copies `count` results to the first of `rows`, or to the vector's first rows if that is null. */
  void copy(int[] rows, int count, ColumnVector vector) {
    copyNulls(rows, count, vector);
    if (count == 0) {
      return;
    }
    switch (column.type.kind) {
      case BOOLEAN: case TINYINT: case SMALLINT: case INT: case BIGINT: case DATE:
        copyIntegers(rows, count, ((LongColumnVector) vector).vector);
        break;
      case FLOAT: case DOUBLE:
        copyDoubles(rows, count, ((DoubleColumnVector) vector).vector);
        break;
      case DECIMAL:
        copyDecimals(rows, count, (DecimalColumnVector) vector);
        break;
      case STRING: case CHAR: case VARCHAR: case BINARY:
        copyBytes(rows, count, (BytesColumnVector) vector);
        break;
      case ARRAY:
        copyItems(rows, count, (MultiValuedColumnVector) vector, ((ListColumnVector) vector).child);
        break;
      case MAP:
        MapColumnVector map = (MapColumnVector) vector;
        copyItems(rows, count, map, map.keys, map.values);
        break;
      case STRUCT:
        for (int i = 0; i < children.length; i++) {
          children[i].copy(rows, count, ((StructColumnVector) vector).fields[i]);
        }
        break;
      default:
        copyTimestamps(rows, count, (TimestampColumnVector) vector);
    }
  }

  /** Other expressions have used the vector, and Hive 2 leaves their flags behind even with `noNulls`. */
  private void copyNulls(int[] rows, int count, ColumnVector vector) {
    Arrays.fill(vector.isNull, false);
    vector.isRepeating = false;
    vector.noNulls = !column.hasNulls();
    for (int i = 0; !vector.noNulls && i < count; i++) {
      vector.isNull[rows == null ? i : rows[i]] = column.isNull(i);
    }
  }

  private void copyIntegers(int[] rows, int count, long[] values) {
    Kind kind = column.type.kind;
    if (kind == Kind.BIGINT && rows == null) {
      column.getLongs(0, values, 0, count);
    } else if (kind == Kind.INT || kind == Kind.DATE && HiveCalendar.IS_PROLEPTIC) {
      for (int i = 0; i < count; i++) {
        values[rows == null ? i : rows[i]] = column.getInt(i);
      }
    } else {
      for (int i = 0; i < count; i++) {
        values[rows == null ? i : rows[i]] = integer(kind, i);
      }
    }
  }

  private long integer(Kind kind, int row) {
    switch (kind) {
      case BOOLEAN: return column.getBoolean(row) ? 1 : 0;
      case TINYINT: return column.getByte(row);
      case SMALLINT: return column.getShort(row);
      case DATE: return column.isNull(row) ? 0 : HiveCalendar.toVectorDays(column.getInt(row));
      default: return column.getLong(row);
    }
  }

  private void copyDoubles(int[] rows, int count, double[] values) {
    boolean isFloat = column.type.kind == Kind.FLOAT;
    if (!isFloat && rows == null) {
      column.getDoubles(0, values, 0, count);
      return;
    }
    for (int i = 0; i < count; i++) {
      values[rows == null ? i : rows[i]] = isFloat ? column.getFloat(i) : column.getDouble(i);
    }
  }

  private void copyDecimals(int[] rows, int count, DecimalColumnVector vector) {
    for (int i = 0; i < count; i++) {
      int row = rows == null ? i : rows[i];
      if (column.isNull(i)) {
        continue;
      }
      if (column.type.size <= LONG_DIGITS) {
        vector.vector[row].setFromLongAndScale(column.getShortDecimal(i), column.type.scale);
      } else {
        vector.set(row, HiveDecimal.create(column.getDecimal(i)));
      }
    }
  }

  private void copyTimestamps(int[] rows, int count, TimestampColumnVector vector) {
    boolean isInstant = column.type.kind == Kind.INSTANT;
    for (int i = 0; i < count; i++) {
      if (!column.isNull(i)) {
        int row = rows == null ? i : rows[i];
        vector.nanos[row] = column.getNanos(i);
        vector.time[row] = HiveCalendar.toVectorMillis(column.getSeconds(i), column.getNanos(i), isInstant);
      }
    }
  }

  private void copyBytes(int[] rows, int count, BytesColumnVector vector) {
    int first = column.start(0);
    int total = column.start(count) - first;
    if (bytes.length < total) {
      bytes = new byte[(int) Math.min(Integer.MAX_VALUE - 8, total * 3L / 2)];
    }
    byte[] shared = bytes;
    column.copyBytes(first, shared, 0, total);
    int start = 0;
    for (int i = 0; i < count; i++) {
      int row = rows == null ? i : rows[i];
      int end = column.start(i + 1) - first;
      // Storing a reference costs the collector's barrier, and it is mostly there from the last batch.
      if (vector.vector[row] != shared) {
        vector.vector[row] = shared;
      }
      vector.start[row] = start;
      vector.length[row] = end - start;
      start = end;
    }
    boolean hasLength = column.type.kind == Kind.CHAR || column.type.kind == Kind.VARCHAR;
    for (int i = 0; hasLength && i < count; i++) {
      int row = rows == null ? i : rows[i];
      vector.length[row] = fit(column.type, vector, row);
    }
  }

  /** How many of a value's bytes its type holds. Vectors hold a char without its padding. */
  static int fit(SqlType type, BytesColumnVector vector, int row) {
    byte[] bytes = vector.vector[row];
    switch (type.kind) {
      case CHAR: return StringExpr.rightTrimAndTruncate(bytes, vector.start[row], vector.length[row], type.size);
      case VARCHAR: return StringExpr.truncate(bytes, vector.start[row], vector.length[row], type.size);
      default: return vector.length[row];
    }
  }

  private void copyItems(int[] rows, int count, MultiValuedColumnVector vector, ColumnVector... parts) {
    for (int i = 0; i < count; i++) {
      int row = rows == null ? i : rows[i];
      vector.offsets[row] = column.start(i);
      vector.lengths[row] = column.length(i);
    }
    vector.childCount = column.start(count);
    for (int part = 0; part < parts.length; part++) {
      parts[part].ensureSize(vector.childCount, false);
      children[part].copy(null, vector.childCount, parts[part]);
    }
  }
}
