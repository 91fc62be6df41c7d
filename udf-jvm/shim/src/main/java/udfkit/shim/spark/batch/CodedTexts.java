package udfkit.shim.spark.batch;

import java.util.Arrays;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;
import org.apache.spark.sql.vectorized.ColumnVector;
import udfkit.shim.runtime.SqlType.Kind;
import udfkit.shim.runtime.batch.InputColumn;

/** Copies strings that Parquet keeps in a dictionary: each value that a slice uses once, and a code for each row. */
final class CodedTexts {
  /** For each of Parquet's ids, one more than its code in the slice, or 0. */
  private int[] codeOfId = new int[0];
  private int[] idOfCode = new int[0];
  private int[] codes = new int[0];

  static boolean canCopy(ColumnVector vector, InputColumn column) {
    return column.type.kind == Kind.STRING
        && vector instanceof WritableColumnVector
        && ((WritableColumnVector) vector).hasDictionary();
  }

  void copy(WritableColumnVector vector, int from, int rows, InputColumn column) {
    if (codes.length < rows) {
      codes = new int[rows];
      idOfCode = new int[rows];
    }
    WritableColumnVector ids = vector.getDictionaryIds();
    int entries = 0;
    for (int row = 0; row < rows; row++) {
      if (vector.isNullAt(from + row)) {
        codes[row] = -1;
        continue;
      }
      int id = ids.getDictId(from + row);
      if (id >= codeOfId.length || codeOfId[id] == 0) {
        // This comes first, as it fails on an id that a damaged file's dictionary lacks.
        ColumnValues.putText(column, entries, vector.getUTF8String(from + row));
        if (id >= codeOfId.length) {
          codeOfId = Arrays.copyOf(codeOfId, 2 * id + 1);
        }
        idOfCode[entries] = id;
        codeOfId[id] = ++entries;
      }
      codes[row] = codeOfId[id] - 1;
    }
    for (int code = 0; code < entries; code++) {
      codeOfId[idOfCode[code]] = 0;
    }
    column.putCodes(codes, rows, entries);
  }
}
