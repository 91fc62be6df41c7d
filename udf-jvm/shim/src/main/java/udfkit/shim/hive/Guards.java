package udfkit.shim.hive;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.hive.ql.exec.vector.ColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.LongColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.hadoop.hive.ql.exec.vector.expressions.VectorExpression;
import org.apache.hadoop.hive.ql.exec.vector.expressions.VectorExpressionWriter;
import org.apache.hadoop.hive.ql.exec.vector.udf.VectorUDFAdaptor;
import org.apache.hadoop.hive.ql.exec.vector.udf.VectorUDFArgDesc;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDF;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDF.DeferredObject;

/**
 * The conditions above a vectorised call. Row by row, IF, CASE, COALESCE, ELT, AND and OR skip the
 * arguments that they do not need. In vectors, most of them compute every argument for every row, so
 * a call's failure counts only if the conditions select its row. They are looked up at the first
 * failure. A condition is an earlier argument, so its column is filled by then.
 */
final class Guards {
  /** The advice for a failure that only vectorisation may have caused. */
  static final String SETTING = "SET hive.vectorized.execution.enabled=false";
  private static final Pattern CONDITIONAL = Pattern.compile("GenericUDF(If|When|Case|Coalesce|Nvl|Elt|OPAnd|OPOr)");
  private static final Pattern LEADING_COLUMNS = Pattern.compile("col (\\d+)\\S*(?: col (\\d+))?");

  private interface Guard {
    boolean skips(VectorizedRowBatch batch, int row);
  }

  private final VectorExpression call;
  private List<Guard> guards;
  private boolean mayBeUnneeded;

  Guards(VectorExpression call) {
    this.call = call;
  }

  boolean skip(VectorizedRowBatch batch, int row) {
    if (guards == null) {
      find();
    }
    return guards.stream().anyMatch(guard -> guard.skips(batch, row));
  }

  /** Adds the way out, if the query might never have reached the failed row without vectors. */
  IllegalStateException explain(IllegalStateException failure) {
    return mayBeUnneeded ? withAdvice(failure) : failure;
  }

  static IllegalStateException withAdvice(IllegalStateException failure) {
    return new IllegalStateException(
        failure.getMessage() + " (if a condition or a LIMIT should have skipped the row, " + SETTING + ")", failure);
  }

  private void find() {
    TaskPlan plan = new TaskPlan();
    List<VectorExpression> lineage = plan.lineage(call);
    mayBeUnneeded = lineage.isEmpty() || plan.hasLimit();
    guards = new ArrayList<>();
    // Outermost first: an inner condition's column is not filled for the rows that an outer one skips.
    for (int i = lineage.size() - 1; i > 0; i--) {
      guards.add(guard(lineage.get(i), VectorCall.outputOf(lineage.get(i - 1))));
    }
  }

  /** When `parent` does without its argument in the column `branch`. */
  private static Guard guard(VectorExpression parent, int branch) {
    String kind = parent.getClass().getSimpleName();
    if (parent instanceof VectorUDFAdaptor) {
      return adaptorGuard((VectorUDFAdaptor) parent, branch);
    }
    if (kind.equals("VectorCoalesce") || kind.equals("VectorElt")) {
      return listGuard(kind, parent.vectorExpressionParameters(), branch);
    }
    // An IF with "CondExpr" in its name computes a branch only for the rows that take it.
    boolean isEagerIf = kind.startsWith("IfExpr") && !kind.contains("CondExpr");
    if (isEagerIf || kind.equals("ColAndCol") || kind.equals("ColOrCol")) {
      return conditionGuard(kind, parent.vectorExpressionParameters(), branch);
    }
    return (batch, row) -> false;
  }

  /** Only the text for EXPLAIN, such as "col 1:boolean, col 4:int, val 0", is alike in all versions. */
  private static Guard conditionGuard(String kind, String parameters, int branch) {
    Matcher columns = LEADING_COLUMNS.matcher(parameters);
    if (!columns.lookingAt() || Integer.parseInt(columns.group(1)) == branch) {
      return (batch, row) -> false;
    }
    int condition = Integer.parseInt(columns.group(1));
    if (kind.equals("ColAndCol")) {
      return (batch, row) -> equals(batch.cols[condition], row, 0);
    }
    boolean isThen = kind.startsWith("IfExpr") && Integer.toString(branch).equals(columns.group(2));
    return (batch, row) -> equals(batch.cols[condition], row, 1) != isThen;
  }

  /** The parameters read "columns [3, 4, 5]". */
  private static Guard listGuard(String kind, String parameters, int branch) {
    int[] columns = Arrays.stream(parameters.split("\\D+")).skip(1).mapToInt(Integer::parseInt).toArray();
    int position = Arrays.asList(Arrays.stream(columns).boxed().toArray()).indexOf(branch);
    if (position <= 0) {
      return (batch, row) -> false;
    }
    if (kind.equals("VectorElt")) {
      return (batch, row) -> !equals(batch.cols[columns[0]], row, position);
    }
    return (batch, row) -> Arrays.stream(columns, 0, position).anyMatch(i -> !isNull(batch.cols[i], row));
  }

  /** Runs Hive's own function on the row, until it asks for the branch or for a later argument. */
  private static Guard adaptorGuard(VectorUDFAdaptor adaptor, int branch) {
    GenericUDF function = (GenericUDF) Reflection.get(adaptor, "genericUDF");
    VectorExpressionWriter[] writers = (VectorExpressionWriter[]) Reflection.get(adaptor, "writers");
    List<VectorUDFArgDesc> arguments = Arrays.asList(adaptor.getArgDescs());
    int position =
        arguments.stream()
            .filter(argument -> argument.isVariable() && argument.getColumnNum() == branch)
            .mapToInt(arguments::indexOf)
            .findFirst()
            .orElse(-1);
    if (position < 0 || !CONDITIONAL.matcher(function.getClass().getSimpleName()).matches()) {
      return (batch, row) -> false;
    }
    return (batch, row) -> {
      DeferredObject[] values = new DeferredObject[arguments.size()];
      Arrays.setAll(
          values,
          i -> i < position ? arguments.get(i).getDeferredJavaObject(row, batch, i, writers) : new Uncomputed());
      try {
        function.evaluate(values);
      } catch (HiveException asked) {
        return asked != values[position] && asked instanceof Uncomputed;
      }
      return true;
    };
  }

  /** An argument that throws itself when it is asked for. */
  @SuppressWarnings("serial")
  private static final class Uncomputed extends HiveException implements DeferredObject {
    @Override
    public void prepare(int version) {}

    @Override
    public Object get() throws HiveException {
      throw this;
    }

    @Override
    public Throwable fillInStackTrace() {
      return this;
    }
  }

  private static boolean isNull(ColumnVector column, int row) {
    return !column.noNulls && column.isNull[column.isRepeating ? 0 : row];
  }

  private static boolean equals(ColumnVector column, int row, long value) {
    return !isNull(column, row) && ((LongColumnVector) column).vector[column.isRepeating ? 0 : row] == value;
  }
}
