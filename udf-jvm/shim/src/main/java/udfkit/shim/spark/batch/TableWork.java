package udfkit.shim.spark.batch;

import static udfkit.shim.spark.Scala.list;
import static udfkit.shim.spark.Scala.seqOf;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.execution.GenerateExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import udfkit.shim.runtime.CallSpec;
import udfkit.shim.runtime.SqlType;
import udfkit.shim.runtime.batch.Column;
import udfkit.shim.spark.Binding;
import udfkit.shim.spark.RustGenerator;

/** Takes the place of a `Generate` of a table function. */
final class TableWork extends Work {
  private static final long serialVersionUID = 1;

  private final transient GenerateExec original;
  private final Binding binding;
  private final boolean outer;
  private final ArrayList<Integer> arguments = new ArrayList<>();
  private final ArrayList<Integer> carried = new ArrayList<>();

  /** Spark puts the rows of `close` beside the last input row, which no slice holds by then. */
  static boolean fits(GenerateExec generate) {
    if (!(generate.generator() instanceof RustGenerator)) {
      return false;
    }
    RustGenerator call = (RustGenerator) generate.generator();
    return call.rowArguments().stream().allMatch(Reach::canBeStep)
        && Reach.fitsColumn(call.binding().plan().resultType)
        && (!call.binding().plan().stateful || generate.requiredChildOutput().isEmpty());
  }

  TableWork(Steps steps, GenerateExec original, RustGenerator call) {
    super(steps, call.binding().call().host, call + (original.outer() ? ", outer" : ""));
    this.original = original;
    binding = call.binding();
    outer = original.outer();
    call.rowArguments().forEach(argument -> arguments.add(steps.settled(argument)));
    list(original.requiredChildOutput()).forEach(column -> carried.add(steps.input(column)));
  }

  @Override
  String name() {
    return "RustBatchGenerate";
  }

  @Override
  SparkPlan byRow(BatchExec operator) {
    return original.withNewChildren(seqOf(operator.child()));
  }

  @Override
  BatchTask.Factory factory() {
    // Locals, so that the factory does not take this whole object to every task.
    CallSpec call = binding.call();
    SqlType columns = Layouts.of(binding.resultType());
    int[] steps = arguments.stream().mapToInt(step -> step).toArray();
    boolean isOuter = outer;
    boolean stateful = binding.plan().stateful;
    return spec -> new TableTask(spec, call, columns, isOuter, steps, stateful);
  }

  @Override
  Class<TableTask> taskClass() {
    return TableTask.class;
  }

  @Override
  List<Object> identity() {
    return Arrays.asList(binding, outer, arguments, carried);
  }

  @Override
  List<ExprCode> output(StageCode stage, String row, StringBuilder prelude) {
    String parent = stage.context.freshName("parent");
    if (!carried.isEmpty()) {
      prelude.append("int " + parent + " = " + stage.task + ".table.parent(" + row + ");\n");
    }
    List<ExprCode> output = stage.inputs(carried, parent);
    StructField[] fields = ((StructType) binding.resultType()).fields();
    for (int i = 0; i < fields.length; i++) {
      String column = stage.field(Column.class, stage.task + ".table.columns().child(" + i + ")");
      output.add(stage.read(fields[i].dataType(), column, row));
    }
    return output;
  }
}
