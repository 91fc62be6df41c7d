package udfkit.shim.spark;

import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenFallback;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;

/**
 * A table function called through the catalog, which has no table functions: its value is the array
 * of its rows. Directly inside `inline` it becomes a {@link RustGenerator}.
 */
public final class RustRowArray extends RustExpression implements CodegenFallback {
  private static final long serialVersionUID = 1;

  private transient TableCaller caller;

  public RustRowArray(Binding analysed, Seq<Expression> children) {
    super(analysed, children);
  }

  @Override
  public Expression withNewChildrenInternal(IndexedSeq<Expression> children) {
    return new RustRowArray(analysed, children);
  }

  RustGenerator asGenerator() {
    return new RustGenerator(analysed, children());
  }

  @Override
  public Object eval(InternalRow row) {
    TableCaller usable = TableCaller.forThisThread(caller, binding());
    caller = usable;
    return usable.collect(wire -> arguments().writeRow(wire, row));
  }

  @Override
  public DataType dataType() {
    return DataTypes.createArrayType(arguments().resultType());
  }

  @Override
  public boolean nullable() {
    return true;
  }

  @Override
  public ExprCode doGenCode(CodegenContext context, ExprCode result) {
    return CodegenFallback.super.doGenCode(context, result);
  }
}
