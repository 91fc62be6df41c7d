package udfkit.shim.spark.batch;

import java.io.Serializable;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.catalyst.expressions.codegen.FalseLiteral$;
import org.apache.spark.sql.catalyst.expressions.codegen.GenerateUnsafeProjection;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;
import udfkit.shim.spark.Scala;

/**
 * Any grouping keys as the bytes of an UnsafeRow, by which Spark's own aggregation compares them.
 * The type is string only because a UTF8String can view those bytes without a copy.
 */
public final class PackedKeys extends Expression implements Serializable {
  private static final long serialVersionUID = 1;

  private final Seq<Expression> keys;

  public PackedKeys(Seq<Expression> keys) {
    this.keys = keys;
  }

  @Override
  public Object eval(InternalRow row) {
    throw new UnsupportedOperationException("keys are packed only by generated code");
  }

  @Override
  public ExprCode doGenCode(CodegenContext context, ExprCode result) {
    ExprCode packed = GenerateUnsafeProjection.createCode(context, keys, false);
    String row = packed.value().code();
    String code =
        packed.code() + "\nUTF8String " + result.value().code() + " = UTF8String.fromAddress("
            + row + ".getBaseObject(), " + row + ".getBaseOffset(), " + row + ".getSizeInBytes());";
    return new ExprCode(Scala.code(code), FalseLiteral$.MODULE$, result.value());
  }

  @Override
  public DataType dataType() {
    return DataTypes.StringType;
  }

  @Override
  public boolean nullable() {
    return false;
  }

  @Override
  public Seq<Expression> children() {
    return keys;
  }

  @Override
  public Expression withNewChildrenInternal(IndexedSeq<Expression> children) {
    return new PackedKeys(children);
  }

  @Override
  public int productArity() {
    return 1;
  }

  @Override
  public Object productElement(int index) {
    return keys;
  }

  @Override
  public boolean canEqual(Object other) {
    return other instanceof PackedKeys;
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
