package udfkit.shim.spark.batch;

import static udfkit.shim.spark.Scala.list;
import static udfkit.shim.spark.Scala.seq;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.codegen.CodeGenerator;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.catalyst.expressions.codegen.FalseLiteral$;
import org.apache.spark.sql.catalyst.expressions.codegen.JavaCode;
import org.apache.spark.sql.types.DataType;
import udfkit.shim.runtime.batch.Column;
import udfkit.shim.runtime.batch.InputColumn;
import udfkit.shim.spark.Scala;
import udfkit.shim.spark.batch.Step.Source;

/** Generates a {@link BatchExec}'s part of a stage. A subclass says where the slices come from. */
abstract class StageCode {
  private static final ThreadLocal<StageCode> CURRENT = new ThreadLocal<>();

  final BatchExec operator;
  final CodegenContext context;
  final List<Step> steps;
  /** The generated fields for the {@link BatchTask}, and for the slice's row that expressions are at. */
  final String task;
  final String row;
  private final String[] operands;
  private final String[] columns;

  StageCode(BatchExec operator, CodegenContext context, boolean holdsEveryInput) {
    this.operator = operator;
    this.context = context;
    steps = operator.work.steps;
    BatchTask.Spec spec = new BatchTask.Spec();
    spec.host = operator.work.host;
    spec.operands = steps.stream().map(step -> holdsEveryInput || step.isOperand ? step.spec() : null).toArray(Operand.Spec[]::new);
    spec.maxRows = Settings.rows(operator.conf());
    spec.batches = operator.longMetric("numBatches");
    spec.failedRows = operator.longMetric("numFailedRows");
    spec.outputRows = operator.longMetric("numOutputRows");

    String factory = context.addReferenceObj("factory", operator.work.factory(), BatchTask.Factory.class.getCanonicalName());
    String opened = factory + ".open(" + context.addReferenceObj("spec", spec, BatchTask.Spec.class.getCanonicalName()) + ")";
    task = field(operator.work.taskClass(), opened);
    row = field(int.class, "0");
    operands = new String[steps.size()];
    columns = new String[steps.size()];
    for (int step = 0; step < steps.size(); step++) {
      if (spec.operands[step] != null) {
        operands[step] = field(Operand.class, task + ".operands[" + step + "]");
        boolean isResult = steps.get(step).source == Source.RUST;
        columns[step] = field(isResult ? Column.class : InputColumn.class, operands[step] + ".values()");
      }
    }
  }

  /** The operator whose slice holds the row that code is now being generated for; null if there is none. */
  static StageCode current(CodegenContext context) {
    StageCode stage = CURRENT.get();
    return stage != null && stage.context == context ? stage : null;
  }

  private String asCurrent(Supplier<String> generation) {
    StageCode outer = CURRENT.get();
    CURRENT.set(this);
    try {
      return generation.get();
    } finally {
      CURRENT.set(outer);
    }
  }

  /** The value of an input step at a row of the slice. It is read only where it is needed. */
  abstract ExprCode input(int step, String row);

  /** The statement that gives an input step's column its values, if it does not have them yet. */
  abstract String load(int step);

  final int stepCount() {
    return steps.size();
  }

  final String operand(int step) {
    return operands[step];
  }

  final String column(int step) {
    return columns[step];
  }

  /** The place of an input step's column in the child's rows. */
  final int childOrdinal(int step) {
    long rank = steps.subList(0, step).stream().filter(earlier -> earlier.source == Source.INPUT).count();
    Attribute wanted = list(operator.inputs).get((int) rank);
    List<Attribute> given = list(operator.child().output());
    return given.indexOf(given.stream().filter(column -> column.exprId().equals(wanted.exprId())).findFirst().get());
  }

  final String field(Class<?> type, String initial) {
    return field(type.getName(), initial);
  }

  final String field(String type, String initial) {
    return context.addMutableState(type, "batch", name -> name + " = (" + type + ") " + initial + ";", true, true);
  }

  /** Adds a method without parameters, and returns the statement that calls it. */
  final String method(String purpose, String body) {
    String name = context.freshName(purpose);
    String source = "private void " + name + "() throws java.io.IOException {\n" + body + "\n}";
    // Only the outer class may touch the stage's queue of rows.
    return context.addNewFunction(name, source, true) + "();\n";
  }

  /** Variables for a value, from Java expressions for whether it is NULL and for the rest. */
  final ExprCode variables(DataType type, boolean nullable, String before, String isNull, String value) {
    String nullName = context.freshName("isNull");
    String valueName = context.freshName("value");
    String code = before + (nullable ? "boolean " + nullName + " = " + isNull + ";\n" : "");
    code += CodeGenerator.javaType(type) + " " + valueName + " = ";
    code += (nullable ? nullName + " ? " + CodeGenerator.defaultValue(type, false) + " : " : "") + value + ";";
    return new ExprCode(
        Scala.code(code),
        nullable ? JavaCode.isNullVariable(nullName) : FalseLiteral$.MODULE$,
        JavaCode.variable(valueName, type));
  }

  final ExprCode read(DataType type, String column, String row) {
    return variables(type, true, "", column + ".isNull(" + row + ")", Layouts.read(type, column, row));
  }

  final ExprCode readField(DataType type, String internalRow, int field) {
    String value = CodeGenerator.getValue(internalRow, type, Integer.toString(field));
    return variables(type, true, "", internalRow + ".isNullAt(" + field + ")", value);
  }

  final List<ExprCode> inputs(List<Integer> wanted, String row) {
    List<ExprCode> values = new ArrayList<>();
    wanted.forEach(step -> values.add(input(step, row)));
    return values;
  }

  /** The statement that writes a computed value to a step's column. */
  final String write(int step, String row, ExprCode value) {
    return value.code() + "\nif (" + value.isNull().code() + ") " + column(step) + ".putNull(" + row + ");\n"
        + "else " + Layouts.write(steps.get(step).expression.dataType(), column(step), row, value.value().code()) + "\n";
  }

  /** Runs `statements`, and keeps what they throw for whoever reads the step at that row. */
  final String keepingFailure(int step, String row, String statements) {
    String failure = context.freshName("failure");
    return "try {\n" + statements + "} catch (java.lang.Exception " + failure + ") {\n"
        + operand(step) + ".fail(" + row + ", " + failure + ");\n}\n";
  }

  /** A loop over the slice. `body` is given the name of the row's number. */
  final String forEachRow(UnaryOperator<String> body) {
    String each = context.freshName("row");
    String end = context.freshName("rows");
    return "int " + end + " = " + task + ".rows;\nfor (int " + each + " = 0; " + each + " < " + end + "; " + each + "++) {\n"
        + row + " = " + each + ";\n" + asCurrent(() -> body.apply(each)) + "}\n";
  }

  /**
   * Readies the context for the code of `users`, some of which may be null, with `more` values
   * numbered after the steps. Returns the statements that must come before that code.
   */
  final String bindInputs(String row, List<ExprCode> more, Expression... users) {
    List<ExprCode> values = new ArrayList<>(Collections.nCopies(steps.size(), null));
    for (Expression user : users) {
      if (user != null) {
        addInputs(user, row, values);
      }
    }
    values.addAll(more);
    StringBuilder code = new StringBuilder();
    for (ExprCode value : values) {
      if (value != null) {
        code.append(value.code()).append('\n');
        value.code_$eq(Scala.code(""));
      }
    }
    context.INPUT_ROW_$eq(null);
    context.currentVars_$eq(seq(values));
    return code.toString();
  }

  private void addInputs(Expression user, String row, List<ExprCode> values) {
    if (user instanceof BoundReference) {
      int step = ((BoundReference) user).ordinal();
      values.set(step, input(step, row));
    }
    list(user.children()).forEach(child -> addInputs(child, row, values));
  }

  /** Adds the method that computes the steps for a slice and hands it to the task, and returns its call. */
  final String runSlice() {
    StringBuilder code = new StringBuilder("if (" + task + ".rows == 0) return;\n");
    for (int step = 0; step < steps.size(); step++) {
      code.append(compute(step));
    }
    return method("runSlice", code + task + ".run();\n" + operator.work.afterSlice(this));
  }

  private String compute(int step) {
    switch (steps.get(step).source) {
      case INPUT: return load(step);
      case RUST: return operand(step) + ".evaluate(" + task + ".rows);\n";
      case SPARK: return computeInSpark(step);
      default: return "if (!" + operand(step) + ".takeFromCall()) " + computeInSpark(step);
    }
  }

  private String computeInSpark(int step) {
    Expression expression = steps.get(step).expression;
    return method("compute", forEachRow(each -> {
      String inputs = bindInputs(each, Collections.emptyList(), expression);
      return keepingFailure(step, each, inputs + write(step, each, expression.genCode(context)));
    }));
  }

  /**
   * Adds the method that gives the parent the task's output rows, until there are no more or the
   * stage must stop. Returns the statements that call it, and that return if the stage must stop.
   */
  final String emit() {
    String next = field(int.class, "0");
    String count = field(int.class, "0");
    String each = context.freshName("row");
    String end = context.freshName("rows");
    StringBuilder prelude = new StringBuilder();
    List<ExprCode> output = operator.work.output(this, each, prelude);
    String consume = asCurrent(() -> operator.consume(context, seq(output), null));
    // Like Spark's scans, we give a whole batch past a limit; but a table function's may be endless.
    String wanted = operator.work.keepsRows() ? "" : operator.limitNotReachedCond();
    boolean stops = operator.parent().needStopCheck();
    String body =
        "while (" + wanted + " true) {\n"
            + "if (" + next + " == " + count + ") {\n"
            + next + " = 0;\n" + count + " = 0;\n"
            + "if ((" + count + " = " + task + ".takeOutput()) == 0) return;\n"
            + "}\n"
            + "int " + end + " = " + count + ";\n"
            + "for (int " + each + " = " + next + "; " + wanted + " " + each + " < " + end + "; " + each + "++) {\n"
            + prelude + consume + "\n"
            + (stops ? "if (shouldStop()) {\n" + next + " = " + each + " + 1;\nreturn;\n}\n" : "")
            + "}\n"
            + next + " = " + end + ";\n"
            + "}";
    return method("emit", body) + (stops ? "if (shouldStop()) return;\n" : "")
        + (wanted.isEmpty() ? "" : "if (!(" + wanted + " true)) return;\n");
  }
}
