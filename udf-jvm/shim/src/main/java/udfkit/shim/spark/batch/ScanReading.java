package udfkit.shim.spark.batch;

import static udfkit.shim.spark.Scala.list;

import java.util.Arrays;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.codegen.CodeGenerator;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.execution.ColumnarToRowExec;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import scala.Option;
import scala.collection.immutable.Seq;
import udfkit.shim.spark.batch.Step.Source;

/** Slices the batches of a columnar scan, in place of the loop that `ColumnarToRow` would generate. */
final class ScanReading extends StageCode {
  /** Since Spark 4.0, the reader of a batch must free it. */
  private static final boolean FREES_BATCHES =
      Arrays.stream(ColumnarBatch.class.getMethods()).anyMatch(method -> method.getName().equals("closeIfFreeable"));

  private final ColumnarToRowExec transition;
  private final String[] vectors;
  private final StringBuilder takeVectors = new StringBuilder();

  ScanReading(BatchExec operator, CodegenContext context) {
    super(operator, context, false);
    transition = (ColumnarToRowExec) operator.child();
    Option<Seq<String>> classes = transition.child().vectorTypes();
    vectors = new String[steps.size()];
    for (int step = 0; step < steps.size(); step++) {
      if (steps.get(step).source == Source.INPUT) {
        int ordinal = childOrdinal(step);
        String type = classes.isDefined() ? list(classes.get()).get(ordinal) : ColumnVector.class.getName();
        vectors[step] = field(type, "null");
        takeVectors.append(vectors[step] + " = (" + type + ") " + task + ".scanned.column(" + ordinal + ");\n");
      }
    }
  }

  @Override
  ExprCode input(int step, String row) {
    Expression column = steps.get(step).expression;
    String place = task + ".firstRow + " + row;
    String value = CodeGenerator.getValueFromVector(vectors[step], column.dataType(), place);
    return variables(column.dataType(), column.nullable(), "", vectors[step] + ".isNullAt(" + place + ")", value);
  }

  @Override
  String load(int step) {
    return steps.get(step).isOperand
        ? operand(step) + ".copy(" + vectors[step] + ", " + task + ".firstRow, " + task + ".rows);\n"
        : "";
  }

  String produce() {
    String scan = field("scala.collection.Iterator", "inputs[0]");
    String batch = task + ".scanned";
    String nextBatch =
        method(
            "nextBatch",
            (FREES_BATCHES ? "if (" + batch + " != null) " + batch + ".closeIfFreeable();\n" : "")
                + "if (!" + scan + ".hasNext()) {\n" + task + ".ended = true;\nreturn;\n}\n"
                + task + ".scan((" + ColumnarBatch.class.getName() + ") " + scan + ".next());\n"
                + transition.metricTerm(context, "numInputBatches") + ".add(1L);\n"
                + transition.metricTerm(context, "numOutputRows") + ".add((long) " + batch + ".numRows());\n"
                + takeVectors);
    return "while (true) {\n"
        + emit()
        + "if (" + task + ".ended) break;\n"
        + "if (" + task + ".sliceScan()) " + runSlice()
        + "else if (" + operator.limitNotReachedCond() + " true) " + nextBatch
        + "else break;\n"
        + "}\n";
  }
}
