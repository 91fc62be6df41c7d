package udfkit.shim.spark.batch;

import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.execution.CodegenSupport;
import udfkit.shim.spark.batch.Step.Source;

/**
 * Gathers the child's rows into slices without leaving the generated stage.
 *
 * <p>A child's loop returns when the stage's queue of output rows is not empty. So a full slice
 * puts a null there, which is taken out again before any real row is made. Beneath an operator that
 * takes all its rows before it gives any, such as a sort, no pause is needed.
 */
final class RowGathering extends StageCode {
  private String whenFull;

  RowGathering(BatchExec operator, CodegenContext context) {
    super(operator, context, true);
  }

  @Override
  ExprCode input(int step, String row) {
    Expression column = steps.get(step).expression;
    return variables(
        column.dataType(),
        column.nullable(),
        operand(step) + ".check(" + row + ");\n",
        column(step) + ".isNull(" + row + ")",
        Layouts.read(column.dataType(), column(step), row));
  }

  @Override
  String load(int step) {
    return "";
  }

  String produce() {
    String emit = emit();
    String runSlice = runSlice();
    String startSlice = task + ".startSlice();\n";
    String hasOutput = operator.work.hasOutput(this);
    boolean pauses = operator.needStopCheck();
    if (!pauses) {
      whenFull = method("drain", runSlice + emit + startSlice);
    } else if (hasOutput != null) {
      whenFull = runSlice + startSlice + "if (" + hasOutput + ") append(null);\n";
    } else {
      whenFull = "append(null);\n";
    }

    String fill = method("fill", ((CodegenSupport) operator.child()).produce(context, operator));
    String failure = field(Exception.class, "null");
    String exhausted = field(boolean.class, "false");
    String caught = context.freshName("failure");
    if (pauses && hasOutput == null) {
      // The rows before the child's failure may be all that anyone reads.
      fill = "try {\n" + fill + "} catch (java.lang.Exception " + caught + ") {\n" + failure + " = " + caught + ";\n}\n";
    }
    String gather =
        method("gather", startSlice + fill + exhausted + " = currentRows.isEmpty() || " + failure + " != null;\ncurrentRows.clear();");
    return "while (true) {\n"
        + emit
        + "if (" + task + ".ended) break;\n"
        + "if (" + failure + " != null) Platform.throwException(" + failure + ");\n"
        + "if (" + exhausted + ") {\n" + task + ".ended = true;\n} else {\n" + gather + runSlice + "}\n"
        + "}\n";
  }

  /** Spark computes a column only where it is used, so one that fails here may have done no harm. */
  String consume(List<ExprCode> childRow) {
    String each = context.freshName("row");
    StringBuilder code = new StringBuilder("int " + each + " = " + task + ".rows;\n");
    for (int step = 0; step < steps.size(); step++) {
      if (steps.get(step).source == Source.INPUT) {
        code.append(keepingFailure(step, each, write(step, each, childRow.get(childOrdinal(step)))));
      }
    }
    return code + "if (" + task + ".addRow()) {\n" + whenFull + "}\n";
  }
}
