package udfkit.shim.spark.batch;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.execution.SparkPlan;
import udfkit.shim.runtime.Host;

/**
 * What a {@link BatchExec} does with its steps' columns. Its expressions refer to steps and not to
 * attributes, so Spark need not see them, and equal work compares equal in any query.
 */
public abstract class Work implements Serializable {
  private static final long serialVersionUID = 1;

  final ArrayList<Step> steps;
  final Host host;
  /** The text for EXPLAIN. */
  final String description;

  Work(Steps steps, Host host, String description) {
    this.steps = steps.all;
    this.host = host;
    this.description = description;
  }

  /** The operator's name, which is also part of the names in its generated code. */
  abstract String name();

  /** A plan that gives the operator's rows without batches. */
  abstract SparkPlan byRow(BatchExec operator);

  abstract BatchTask.Factory factory();

  abstract Class<? extends BatchTask> taskClass();

  /** Everything besides the steps that decides the output. */
  abstract List<Object> identity();

  /** Whether the output rows are the input rows. */
  boolean keepsRows() {
    return false;
  }

  /** Statements that run when the task has processed a slice. */
  String afterSlice(StageCode stage) {
    return "";
  }

  /**
   * Null if each slice gives output. Otherwise slices can follow each other without a pause, until
   * this condition says that there is output.
   */
  String hasOutput(StageCode stage) {
    return null;
  }

  /** The columns of an output row. Statements that must come before them are added to `prelude`. */
  abstract List<ExprCode> output(StageCode stage, String row, StringBuilder prelude);

  @Override
  public final boolean equals(Object other) {
    return other != null
        && other.getClass() == getClass()
        && steps.equals(((Work) other).steps)
        && identity().equals(((Work) other).identity());
  }

  @Override
  public final int hashCode() {
    return steps.hashCode();
  }

  @Override
  public final String toString() {
    return description;
  }
}
