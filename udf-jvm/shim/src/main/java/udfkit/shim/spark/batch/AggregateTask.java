package udfkit.shim.spark.batch;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecificInternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.StructType;
import udfkit.shim.runtime.CallSpec;
import udfkit.shim.runtime.batch.BatchGroups;

/**
 * Adds each slice to its groups. They are flushed as output rows when they outgrow the memory
 * limit, and at the end; the final aggregate merges those of one key.
 */
public final class AggregateTask extends BatchTask {
  private static final int FLUSH_ROWS = 1024;

  /** The aggregates, and the steps that give their operands. A step of -1 is none. */
  static final class Aggregates implements Factory, Serializable {
    private static final long serialVersionUID = 1;

    int key = -1;
    final ArrayList<CallSpec> calls = new ArrayList<>();
    final ArrayList<int[]> arguments = new ArrayList<>();
    final ArrayList<Integer> filters = new ArrayList<>();
    /** What Spark's own aggregates keep for each group. */
    StructType buffer = new StructType();
    long memoryLimit;

    @Override
    public BatchTask open(Spec spec) {
      return new AggregateTask(spec, this);
    }
  }

  public final BatchGroups groups;
  private final Aggregates aggregates;
  private final Operand[][] arguments;
  private final Operand[] needed;
  private final List<InternalRow> buffers = new ArrayList<>();
  private final boolean buffersVaryInSize;
  private long bufferBytes;
  private boolean full;
  /** The groups that are now the output rows. */
  private int outputStart;
  private int outputEnd;

  private AggregateTask(Spec spec, Aggregates aggregates) {
    super(spec);
    this.aggregates = aggregates;
    groups = batch.groups(aggregates.key < 0 ? null : operands[aggregates.key].input, aggregates.calls);
    arguments = aggregates.arguments.stream().map(steps -> Operand.pick(operands, steps)).toArray(Operand[][]::new);
    List<Integer> steps = new ArrayList<>(aggregates.filters);
    steps.add(aggregates.key);
    aggregates.arguments.forEach(more -> Arrays.stream(more).forEach(steps::add));
    needed = Operand.pick(operands, steps.stream().mapToInt(step -> step).filter(step -> step >= 0).toArray());
    buffersVaryInSize = !Arrays.stream(aggregates.buffer.fields()).allMatch(field -> UnsafeRow.isMutable(field.dataType()));
  }

  @Override
  void process() {
    check(needed, firstFailure(needed));
    groups.assign(rows);
    for (int i = 0; i < arguments.length; i++) {
      int filter = aggregates.filters.get(i);
      groups.update(i, filter < 0 ? null : operands[filter].values(), Operand.columns(arguments[i]));
    }
    if (buffersVaryInSize) {
      // At worst, as with `max` of a string, each group keeps the value that it was given.
      bufferBytes += batch.bytes();
    }
    full = groups.bytes() + bufferBytes > aggregates.memoryLimit;
  }

  public boolean isFull() {
    return full;
  }

  /** A buffer for the next group that lacks one, or null. The caller gives it its initial values. */
  public InternalRow addBuffer() {
    if (buffers.size() == groups.count()) {
      return null;
    }
    InternalRow buffer = new SpecificInternalRow(aggregates.buffer);
    buffers.add(buffer);
    bufferBytes += 48 + 32L * buffer.numFields();
    return buffer;
  }

  public InternalRow bufferOfInput(int row) {
    return buffers.get(groups.groupOf(row));
  }

  public InternalRow bufferOfOutput(int row) {
    return buffers.get(outputStart + row);
  }

  @Override
  int nextOutput() {
    if (!full && !ended) {
      return 0;
    }
    outputStart = outputEnd;
    outputEnd = Math.min(outputStart + FLUSH_ROWS, groups.count());
    if (outputEnd > outputStart) {
      groups.export(outputStart, outputEnd - outputStart);
    } else {
      groups.reset();
      buffers.clear();
      bufferBytes = outputStart = outputEnd = 0;
      full = false;
    }
    return outputEnd - outputStart;
  }
}
