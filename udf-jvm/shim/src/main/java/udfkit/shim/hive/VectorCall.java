package udfkit.shim.hive;

import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.hadoop.hive.ql.exec.vector.LongColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.VectorExpressionDescriptor;
import org.apache.hadoop.hive.ql.exec.vector.VectorExpressionDescriptor.Mode;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.hadoop.hive.ql.exec.vector.expressions.VectorExpression;
import udfkit.shim.runtime.SqlType;

/**
 * A scalar call in a vectorised task, which crosses to Rust once for each batch. It is compiled
 * against Hive 2.3; the public methods without {@code @Override} are those of later versions.
 */
public abstract class VectorCall extends VectorExpression {
  private static final long serialVersionUID = 1;
  /** Where Hive 3 and later keep an expression's output column. */
  private static final Field OUTPUT_COLUMN = Reflection.field(VectorExpression.class, "outputColumnNum");

  private boolean isFilter;
  private int arity;
  private VectorSpec spec;
  /** The batch's column for each argument that is not a constant. */
  private int[] inputs;
  private int output;
  private transient VectorRunner runner;

  /** Makes an expression that only has a descriptor, or that Kryo is about to fill. */
  VectorCall(Mode mode, int arity) {
    isFilter = mode == Mode.FILTER;
    this.arity = arity;
  }

  /** Each argument is a column's number or a constant, and the constants are already in the spec. */
  VectorCall(Mode mode, int output, Object[] arguments) {
    this(mode, arguments.length);
    spec = VectorPlanning.take();
    inputs = IntStream.range(0, arity).filter(i -> !spec.constant[i]).map(i -> (Integer) arguments[i]).toArray();
    this.output = output;
    if (OUTPUT_COLUMN != null) {
      Reflection.set(this, OUTPUT_COLUMN, output);
    }
  }

  static int outputOf(VectorExpression expression) {
    return OUTPUT_COLUMN == null ? expression.getOutputColumn() : (Integer) Reflection.get(expression, OUTPUT_COLUMN);
  }

  @Override
  public VectorExpressionDescriptor.Descriptor getDescriptor() {
    VectorSpec wanted = spec != null ? spec : VectorPlanning.current();
    if (wanted == null
        || wanted.constant.length != arity
        || isFilter && wanted.resultType.kind != SqlType.Kind.BOOLEAN) {
      return new VectorExpressionDescriptor.Builder().setNumArguments(-1).build();
    }
    return wanted.descriptor(isFilter ? Mode.FILTER : Mode.PROJECTION);
  }

  /** Without this, Hive would go on through the classes after it has found a match. */
  public boolean supportsCheckedExecution() {
    return true;
  }

  @Override
  public void setChildExpressions(VectorExpression[] children) {
    boolean hasDecimal = Arrays.stream(spec.argumentTypes).anyMatch(type -> type.kind == SqlType.Kind.DECIMAL);
    super.setChildExpressions(hasDecimal ? new VectorExpression[] {new Arguments(children)} : children);
  }

  @Override
  public void evaluate(VectorizedRowBatch batch) {
    if (batch.size == 0) {
      return;
    }
    evaluateChildren(batch);
    if (runner == null) {
      runner = new VectorRunner(spec, inputs, output, new Guards(this));
      // Tez may run this plan again for another task.
      HiveHost.atTaskEnd(this::close);
    }
    runner.run(batch);
    if (isFilter) {
      keepTrueRows(batch, (LongColumnVector) batch.cols[output]);
    }
  }

  private void close() {
    runner.close();
    runner = null;
  }

  private static void keepTrueRows(VectorizedRowBatch batch, LongColumnVector results) {
    if (results.isRepeating) {
      batch.size = !results.isNull[0] && results.vector[0] != 0 ? batch.size : 0;
      return;
    }
    int kept = 0;
    for (int i = 0; i < batch.size; i++) {
      int row = batch.selectedInUse ? batch.selected[i] : i;
      batch.selected[kept] = row;
      kept += results.isNull[row] ? 0 : (int) results.vector[row];
    }
    batch.selectedInUse |= kept < batch.size;
    batch.size = kept;
  }

  @Override
  public int getOutputColumn() {
    return output;
  }

  @Override
  public String vectorExpressionParameters() {
    return spec.call.name + Arrays.stream(inputs).mapToObj(column -> ", col " + column).collect(Collectors.joining());
  }

  @Override
  public String toString() {
    return (isFilter ? "RustFilter" : "RustCall") + super.toString().substring(getClass().getSimpleName().length());
  }

  /**
   * Stands between a call and its arguments. Hive constructs an expression anew, and with the wrong
   * columns, when it sees a 64-bit decimal directly beneath it. We read those as they are.
   */
  public static final class Arguments extends VectorExpression {
    private static final long serialVersionUID = 1;

    /** For Kryo. */
    public Arguments() {}

    Arguments(VectorExpression[] children) {
      childExpressions = children;
    }

    @Override
    public void evaluate(VectorizedRowBatch batch) {
      evaluateChildren(batch);
    }

    @Override
    public int getOutputColumn() {
      return -1;
    }

    @Override
    public String vectorExpressionParameters() {
      return null;
    }

    @Override
    public VectorExpressionDescriptor.Descriptor getDescriptor() {
      return new VectorExpressionDescriptor.Builder().build();
    }
  }
}
