package udfkit.shim.spark.batch;

import java.nio.ByteBuffer;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.apache.spark.unsafe.Platform;
import udfkit.shim.runtime.batch.InputColumn;

/** Copies rows of a scan's vectors to native columns: in bulk where Spark's own vectors allow it. */
final class Vectors {
  private Vectors() {}

  /** Copies `count` rows, which start at `from` in the vector and at `row` in the column. */
  static void copy(ColumnVector vector, int from, int count, InputColumn column, int row) {
    boolean isPlain = vector instanceof WritableColumnVector && !((WritableColumnVector) vector).hasDictionary();
    if (!isPlain || !copyInBulk((WritableColumnVector) vector, from, count, column, row)) {
      ColumnValues.putAll(column, row, new ColumnarArray(vector, from, count));
    }
  }

  private static boolean copyInBulk(WritableColumnVector vector, int from, int count, InputColumn column, int row) {
    if (vector.isAllNull()) {
      return false;
    }
    switch (column.type.kind) {
      case INT: case DATE:
        column.putInts(row, vector.getInts(from, count), 0, count);
        break;
      case BIGINT: case TIMESTAMP: case INSTANT:
        column.putLongs(row, vector.getLongs(from, count), 0, count);
        break;
      case DOUBLE:
        column.putDoubles(row, vector.getDoubles(from, count), 0, count);
        break;
      case STRING: case BINARY: case ARRAY: case MAP:
        copyRanges(vector, from, count, column, row);
        break;
      default:
        return false;
    }
    if (vector.hasNull()) {
      for (int i = 0; i < count; i++) {
        if (vector.isNullAt(from + i)) {
          column.markNull(row + i);
        }
      }
    }
    return true;
  }

  /** Neighbouring rows' bytes or items mostly lie side by side, and each such run is copied at once. */
  private static void copyRanges(WritableColumnVector vector, int from, int count, InputColumn column, int row) {
    boolean hasNulls = vector.hasNull();
    int end = column.end();
    int runStart = 0;
    int runEnd = 0;
    for (int i = 0; i < count; i++) {
      if (!hasNulls || !vector.isNullAt(from + i)) {
        int start = vector.getArrayOffset(from + i);
        int length = vector.getArrayLength(from + i);
        if (start != runEnd) {
          copyRun(vector, runStart, runEnd - runStart, column);
          runStart = start;
        }
        runEnd = start + length;
        end += length;
      }
      column.putEnd(row + i, end);
    }
    copyRun(vector, runStart, runEnd - runStart, column);
  }

  private static void copyRun(WritableColumnVector vector, int start, int length, InputColumn column) {
    if (length == 0) {
      return;
    }
    if (column.type.children.isEmpty()) {
      ByteBuffer bytes = vector.arrayData().getByteBuffer(start, length);
      column.appendBytes(bytes.array(), Platform.BYTE_ARRAY_OFFSET + bytes.arrayOffset() + bytes.position(), length);
      return;
    }
    int row = column.appendItems(length);
    for (int child = 0; child < column.type.children.size(); child++) {
      copy(vector.getChild(child), start, length, column.child(child), row);
    }
  }
}
