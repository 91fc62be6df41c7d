package udfkit.shim.spark.batch;

import static udfkit.shim.spark.Scala.list;
import static udfkit.shim.spark.Scala.seq;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import udfkit.shim.spark.RustCall;

/** Passes its rows on, with the results of scalar calls ready for the parent's {@link Prefetched} expressions. */
final class ScalarWork extends Work {
  private static final long serialVersionUID = 1;

  /** The step of each output column. */
  private final ArrayList<Integer> carried = new ArrayList<>();

  ScalarWork(Steps steps, List<Attribute> output) {
    super(steps, ((RustCall) steps.calls.get(0)).binding().call().host, steps.calls.toString());
    output.forEach(column -> carried.add(steps.input(column)));
  }

  @Override
  String name() {
    return "RustBatch";
  }

  @Override
  SparkPlan byRow(BatchExec operator) {
    SparkPlan child = operator.child();
    return operator.output().equals(child.output()) ? child : new ProjectExec(seq(list(operator.output())), child);
  }

  @Override
  BatchTask.Factory factory() {
    return BatchTask::new;
  }

  @Override
  Class<BatchTask> taskClass() {
    return BatchTask.class;
  }

  @Override
  List<Object> identity() {
    return Collections.singletonList(carried);
  }

  @Override
  boolean keepsRows() {
    return true;
  }

  @Override
  List<ExprCode> output(StageCode stage, String row, StringBuilder prelude) {
    prelude.append(stage.row + " = " + row + ";\n");
    return stage.inputs(carried, row);
  }
}
