package udfkit.shim.spark.batch;

import static udfkit.shim.spark.Scala.everywhere;
import static udfkit.shim.spark.Scala.list;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import org.apache.spark.sql.catalyst.expressions.aggregate.DeclarativeAggregate;
import org.apache.spark.sql.catalyst.expressions.codegen.CodeGenerator;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.types.StructType;

/** Spark's own aggregates, such as `sum` and `count`, beside ours. They keep a row for each of Rust's groups. */
final class SparkAggregates implements Serializable {
  private static final long serialVersionUID = 1;

  private final ArrayList<DeclarativeAggregate> functions = new ArrayList<>();
  /** Null where there is no FILTER. */
  private final ArrayList<Expression> filters = new ArrayList<>();

  /** Spark's other aggregates keep objects, whose size we could not bound. */
  static boolean fits(AggregateFunction function) {
    return function instanceof DeclarativeAggregate
        && list(((DeclarativeAggregate) function).updateExpressions()).stream().allMatch(Reach::hasCode);
  }

  void add(Steps steps, AggregateExpression aggregate, Expression filter) {
    steps.prefetch(aggregate);
    functions.add((DeclarativeAggregate) steps.bind(aggregate.aggregateFunction()));
    filters.add(filter == null ? null : steps.bind(filter));
  }

  StructType buffer() {
    StructType buffer = new StructType();
    for (DeclarativeAggregate function : functions) {
      for (AttributeReference field : list(function.aggBufferAttributes())) {
        buffer = buffer.add(field.name(), field.dataType());
      }
    }
    return buffer;
  }

  List<Expression> identity() {
    List<Expression> all = new ArrayList<>(functions);
    all.addAll(filters);
    all.replaceAll(expression -> expression == null ? null : expression.canonicalized());
    return all;
  }

  private int firstField(int function) {
    return functions.subList(0, function).stream().mapToInt(earlier -> earlier.aggBufferAttributes().length()).sum();
  }

  /** One aggregate's fields of a buffer. */
  List<ExprCode> read(StageCode stage, int function, String buffer) {
    List<ExprCode> fields = new ArrayList<>();
    for (AttributeReference field : list(functions.get(function).aggBufferAttributes())) {
      fields.add(stage.readField(field.dataType(), buffer, firstField(function) + fields.size()));
    }
    return fields;
  }

  /** Statements that give new groups their buffers, and add each row of the slice to its group's. */
  String update(StageCode stage) {
    if (functions.isEmpty()) {
      return "";
    }
    String type = InternalRow.class.getName();
    String buffer = stage.context.freshName("buffer");
    StringBuilder code = new StringBuilder(type + " " + buffer + ";\n");
    code.append("while ((" + buffer + " = " + stage.task + ".addBuffer()) != null) {\n");
    for (int i = 0; i < functions.size(); i++) {
      code.append(assign(stage, buffer, firstField(i), list(functions.get(i).initialValues())));
    }
    code.append("}\n");
    // A method for each aggregate, as the JIT compiles no method of more than 8,000 bytes.
    for (int i = 0; i < functions.size(); i++) {
      code.append(stage.method("update", updateOne(stage, i)));
    }
    return code.toString();
  }

  private String updateOne(StageCode stage, int index) {
    DeclarativeAggregate function = functions.get(index);
    Expression filter = filters.get(index);
    List<AttributeReference> fields = list(function.aggBufferAttributes());
    List<Expression> updates =
        list(function.updateExpressions()).stream()
            .map(update -> update.transformUp(everywhere((Expression part) -> bindField(part, fields, stage.stepCount()))))
            .collect(Collectors.toList());
    String buffer = stage.context.freshName("buffer");
    return stage.forEachRow(row -> {
      String code = InternalRow.class.getName() + " " + buffer + " = " + stage.task + ".bufferOfInput(" + row + ");\n";
      code += stage.bindInputs(row, read(stage, index, buffer), function, filter);
      if (filter != null) {
        ExprCode kept = filter.genCode(stage.context);
        code += kept.code() + "\nif (" + kept.isNull().code() + " || !" + kept.value().code() + ") continue;\n";
      }
      return code + assign(stage, buffer, firstField(index), updates);
    });
  }

  /** A buffer's fields are numbered after the steps. */
  private static Expression bindField(Expression part, List<AttributeReference> fields, int steps) {
    for (int i = 0; part instanceof Attribute && i < fields.size(); i++) {
      if (fields.get(i).exprId().equals(((Attribute) part).exprId())) {
        return new BoundReference(steps + i, part.dataType(), true);
      }
    }
    return part;
  }

  /** Every value is computed from the old fields before any field changes. */
  private static String assign(StageCode stage, String buffer, int firstField, List<Expression> values) {
    StringBuilder computing = new StringBuilder();
    StringBuilder storing = new StringBuilder();
    for (int i = 0; i < values.size(); i++) {
      ExprCode value = values.get(i).genCode(stage.context);
      computing.append(value.code()).append('\n');
      storing.append(CodeGenerator.updateColumn(buffer, values.get(i).dataType(), firstField + i, value, true, false)).append('\n');
    }
    return computing.append(storing).toString();
  }
}
