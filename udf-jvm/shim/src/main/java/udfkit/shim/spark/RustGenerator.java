package udfkit.shim.spark;

import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Generator;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenFallback;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import scala.Enumeration;
import scala.collection.IterableOnce;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;

/** A call of a table function. Rust makes its rows only as Spark asks for them. */
public final class RustGenerator extends RustExpression implements RustCall, Generator, CodegenFallback {
  private static final long serialVersionUID = 1;

  private transient TableCaller caller;

  public RustGenerator(Binding analysed, Seq<Expression> children) {
    super(analysed, children);
  }

  @Override
  public Expression withNewChildrenInternal(IndexedSeq<Expression> children) {
    return new RustGenerator(analysed, children);
  }

  @Override
  public IterableOnce<InternalRow> eval(InternalRow row) {
    TableCaller usable = TableCaller.forThisThread(caller, binding());
    caller = usable;
    return Scala.iterator(usable.process(wire -> arguments().writeRow(wire, row)));
  }

  /** One task may run several partitions, and each gets an instance of its own. */
  @Override
  public IterableOnce<InternalRow> terminate() {
    TableCaller ending = TableCaller.forThisThread(caller, binding());
    caller = null;
    return Scala.iterator(ending.close());
  }

  @Override
  public StructType elementSchema() {
    return (StructType) arguments().resultType();
  }

  @Override
  public DataType dataType() {
    return DataTypes.createArrayType(elementSchema());
  }

  @Override
  public boolean nullable() {
    return false;
  }

  @Override
  public boolean foldable() {
    return false;
  }

  @Override
  public ExprCode doGenCode(CodegenContext context, ExprCode result) {
    return CodegenFallback.super.doGenCode(context, result);
  }

  @Override
  public Seq<Enumeration.Value> nodePatterns() {
    return Scala.seqOf(TreePattern.GENERATOR());
  }

  /** Scala's compiler would call this to set the trait's field, which {@link #nodePatterns} replaces. */
  @Override
  public void org$apache$spark$sql$catalyst$expressions$Generator$_setter_$nodePatterns_$eq(
      Seq<Enumeration.Value> patterns) {}
}
