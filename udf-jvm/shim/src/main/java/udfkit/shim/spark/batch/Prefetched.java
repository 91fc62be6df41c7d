package udfkit.shim.spark.batch;

import static udfkit.shim.spark.Scala.list;
import static udfkit.shim.spark.Scala.seqOf;

import java.io.Serializable;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.codegen.CodeGenerator;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.types.DataType;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;
import udfkit.shim.spark.Scala;

/**
 * A call whose result a {@link BatchExec} beneath has usually computed already. Where it has not,
 * because the row failed or no code was generated, the call itself runs. So a failure is raised by
 * the same expression, at the same row, as it is without batches.
 */
public final class Prefetched extends Expression implements Serializable {
  private static final long serialVersionUID = 1;

  private final Expression call;
  private final int step;

  public Prefetched(Expression call, int step) {
    this.call = call;
    this.step = step;
  }

  @Override
  public Object eval(InternalRow row) {
    return call.eval(row);
  }

  @Override
  public ExprCode doGenCode(CodegenContext context, ExprCode result) {
    ExprCode byRow = call.genCode(context);
    StageCode stage = StageCode.current(context);
    if (stage == null) {
      return byRow;
    }
    String isNull = result.isNull().code();
    String value = result.value().code();
    String code =
        "boolean " + isNull + ";\n"
            + CodeGenerator.javaType(dataType()) + " " + value + " = " + CodeGenerator.defaultValue(dataType(), false) + ";\n"
            + "if (" + stage.operand(step) + ".failedAt(" + stage.row + ")) {\n"
            + byRow.code() + "\n"
            + isNull + " = " + byRow.isNull().code() + ";\n"
            + value + " = " + byRow.value().code() + ";\n"
            + "} else {\n"
            + isNull + " = " + stage.column(step) + ".isNull(" + stage.row + ");\n"
            + "if (!" + isNull + ") " + value + " = " + Layouts.read(dataType(), stage.column(step), stage.row) + ";\n"
            + "}";
    return new ExprCode(Scala.code(code), result.isNull(), result.value());
  }

  @Override
  public DataType dataType() {
    return call.dataType();
  }

  @Override
  public boolean nullable() {
    return true;
  }

  @Override
  public Seq<Expression> children() {
    return seqOf(call);
  }

  @Override
  public Expression withNewChildrenInternal(IndexedSeq<Expression> children) {
    return new Prefetched(list(children).get(0), step);
  }

  @Override
  public String sql() {
    return call.sql();
  }

  @Override
  public String toString() {
    return call.toString();
  }

  @Override
  public int productArity() {
    return 2;
  }

  @Override
  public Object productElement(int index) {
    return index == 0 ? call : (Object) step;
  }

  @Override
  public boolean canEqual(Object other) {
    return other instanceof Prefetched;
  }

  @Override
  public boolean equals(Object other) {
    return Scala.sameFields(this, other);
  }

  @Override
  public int hashCode() {
    return super.hashCode();
  }
}
