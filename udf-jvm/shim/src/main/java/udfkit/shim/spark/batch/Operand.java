package udfkit.shim.spark.batch;

import java.io.Serializable;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.unsafe.Platform;
import udfkit.shim.runtime.CallSpec;
import udfkit.shim.runtime.SqlType;
import udfkit.shim.runtime.batch.Batch;
import udfkit.shim.runtime.batch.BatchScalar;
import udfkit.shim.runtime.batch.Column;
import udfkit.shim.runtime.batch.InputColumn;

/** One {@link Step}'s values in a running task, and the rows for which it has none. */
public final class Operand {
  /** What an executor needs of a step. */
  static final class Spec implements Serializable {
    private static final long serialVersionUID = 1;

    final SqlType type;
    /** Null unless Rust computes the step. */
    final CallSpec call;
    final int[] arguments;

    Spec(SqlType type, CallSpec call, int[] arguments) {
      this.type = type;
      this.call = call;
      this.arguments = arguments;
    }
  }

  /** Where Java writes the values; null for a call. */
  public final InputColumn input;
  private final BatchScalar scalar;
  private final Operand[] arguments;
  private Column values;
  private boolean anyFailed;
  private final BitSet failed = new BitSet();
  private final Map<Integer, Exception> causes = new HashMap<>();
  private final CodedTexts codedTexts = new CodedTexts();

  Operand(Spec spec, Batch batch, Operand[] earlier) {
    input = spec.call == null ? batch.input(spec.type) : null;
    scalar = spec.call == null ? null : batch.scalar(spec.call, spec.type);
    arguments = pick(earlier, spec.arguments);
    values = input != null ? input : scalar.result();
  }

  static Operand[] pick(Operand[] operands, int[] steps) {
    return Arrays.stream(steps).mapToObj(step -> operands[step]).toArray(Operand[]::new);
  }

  static Column[] columns(Operand[] operands) {
    Column[] columns = new Column[operands.length];
    Arrays.setAll(columns, index -> operands[index].values);
    return columns;
  }

  public Column values() {
    return values;
  }

  void startSlice(int rows) {
    if (anyFailed) {
      failed.clear();
      causes.clear();
      anyFailed = false;
    }
    reserve(rows);
  }

  void reserve(int rows) {
    if (input != null) {
      input.reserve(rows);
    }
  }

  public void copy(ColumnVector vector, int from, int rows) {
    if (CodedTexts.canCopy(vector, input)) {
      codedTexts.copy((WritableColumnVector) vector, from, rows, input);
    } else {
      Vectors.copy(vector, from, rows, input, 0);
    }
  }

  /** Runs the call. Whatever goes wrong, the rows concerned are left to the expression that runs row by row. */
  public void evaluate(int rows) {
    try {
      scalar.evaluate(rows, columns(arguments));
      failed.or(scalar.failures());
    } catch (IllegalStateException wholeBatch) {
      failed.set(0, rows);
    }
    for (Operand argument : arguments) {
      failed.or(argument.failed);
    }
    anyFailed = !failed.isEmpty();
  }

  /** Takes the values of the call that this operand repeats, unless some must be computed row by row. */
  public boolean takeFromCall() {
    values = arguments[0].anyFailed ? input : arguments[0].values;
    return values != input;
  }

  public void fail(int row, Exception cause) {
    input.putNull(row);
    failed.set(row);
    causes.put(row, cause);
    anyFailed = true;
  }

  public boolean failedAt(int row) {
    return anyFailed && failed.get(row);
  }

  /** Throws what computing the row's value threw, if anything. */
  public void check(int row) {
    if (failedAt(row)) {
      Platform.throwException(causes.get(row));
    }
  }

  int failures() {
    return anyFailed ? failed.cardinality() : 0;
  }

  /** The first row that failed, or `rows` if none before it did. */
  int firstFailure(int rows) {
    return anyFailed ? Math.min(rows, failed.nextSetBit(0)) : rows;
  }
}
