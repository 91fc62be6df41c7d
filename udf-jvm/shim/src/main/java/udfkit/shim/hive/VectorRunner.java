package udfkit.shim.hive;

import java.util.BitSet;
import java.util.stream.IntStream;
import org.apache.hadoop.hive.ql.exec.vector.ColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import udfkit.shim.runtime.batch.Batch;
import udfkit.shim.runtime.batch.BatchScalar;
import udfkit.shim.runtime.batch.InputColumn;

/** One task's half of a {@link VectorCall}: its native columns and its function. */
final class VectorRunner {
  private final boolean pure;
  private final int[] inputNumbers;
  private final int outputNumber;
  private final Guards guards;
  private final Batch memory;
  private final BatchScalar function;
  private final VectorInput[] inputs;
  private final InputColumn[] arguments;
  private final VectorOutput output;

  VectorRunner(VectorSpec spec, int[] inputNumbers, int outputNumber, Guards guards) {
    pure = spec.pure;
    this.inputNumbers = inputNumbers;
    this.outputNumber = outputNumber;
    this.guards = guards;
    memory = new Batch(spec.call.host, Batch.Timestamps.NANOS);
    function = memory.scalar(spec.call, spec.resultType);
    inputs =
        IntStream.range(0, spec.constant.length)
            .filter(i -> !spec.constant[i])
            .mapToObj(i -> new VectorInput(memory.input(spec.argumentTypes[i])))
            .toArray(VectorInput[]::new);
    arguments = new InputColumn[inputs.length];
    for (int i = 0; i < inputs.length; i++) {
      arguments[i] = inputs[i].column;
    }
    output = new VectorOutput(function.result());
  }

  void run(VectorizedRowBatch batch) {
    boolean isOneCall = pure;
    for (int number : inputNumbers) {
      isOneCall &= batch.cols[number].isRepeating;
    }
    int count = isOneCall ? 1 : batch.size;
    int[] rows = batch.selectedInUse && !isOneCall ? batch.selected : null;
    memory.clear();
    for (int i = 0; i < inputs.length; i++) {
      inputs[i].copy(batch.cols[inputNumbers[i]], rows, count);
    }
    ColumnVector results = batch.cols[outputNumber];
    function.evaluate(count, arguments);
    output.copy(rows, count, results);
    results.isRepeating = isOneCall;
    if (!function.failures().isEmpty()) {
      raiseFailure(batch, isOneCall);
    }
  }

  /** Throws for the first failed row that the query needs. The others stay NULL, and are never read. */
  private void raiseFailure(VectorizedRowBatch batch, boolean isOneCall) {
    BitSet failures = function.failures();
    for (int i = 0; i < batch.size; i++) {
      int call = isOneCall ? 0 : i;
      if (failures.get(call) && !guards.skip(batch, batch.selectedInUse ? batch.selected[i] : i)) {
        throw guards.explain(function.failure(call));
      }
    }
  }

  void close() {
    memory.close();
  }
}
