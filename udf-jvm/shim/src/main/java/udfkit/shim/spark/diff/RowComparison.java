package udfkit.shim.spark.diff;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Generator;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenFallback;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import scala.Enumeration;
import scala.collection.IterableOnce;
import scala.collection.Iterator;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;
import udfkit.shim.spark.Scala;

/** Compares scalar or table functions. It gives a verdict for each row that differs, and at the end a count of the rest. */
public final class RowComparison extends Expression implements Generator, CodegenFallback, Serializable {
  private static final long serialVersionUID = 1;
  private static final int MOST_ROWS = 1_000_000;

  private final Sides sides;
  private final Seq<Expression> children;
  private transient Expression java;
  private transient long sameRows;

  public RowComparison(Sides sides, Seq<Expression> children) {
    this.sides = sides;
    this.children = children;
  }

  @Override
  public IterableOnce<InternalRow> eval(InternalRow row) {
    InternalRow arguments = sides.evaluate(children, row);
    Outcome javas = call(java(), arguments);
    Outcome rusts = call(sides.rust, arguments);
    if (javas.failure != null && java instanceof Generator) {
      // Spark's wrapper would hand out the rows from before the failure with the next row's.
      java = java.clone();
    }
    String kind = sides.judge(javas, rusts);
    if (kind.equals(Verdict.SAME)) {
      sameRows++;
      return Scala.seqOf();
    }
    String input = sides.spell(arguments);
    return Scala.seqOf(Verdict.of(kind, 1, input.length(), input, javas, rusts));
  }

  @Override
  public IterableOnce<InternalRow> terminate() {
    List<InternalRow> verdicts = new ArrayList<>();
    verdicts.add(Verdict.same(sameRows));
    sameRows = 0;
    if (sides.rust instanceof Generator) {
      Outcome javas = rows((Generator) java(), ((Generator) java())::terminate);
      Outcome rusts = rows((Generator) sides.rust, ((Generator) sides.rust)::terminate);
      String kind = sides.judge(javas, rusts);
      if (!kind.equals(Verdict.SAME)) {
        verdicts.add(Verdict.of("at close, " + kind, 0, javas.toString().length(), "", javas, rusts));
      }
    }
    return Scala.seq(verdicts);
  }

  private Expression java() {
    if (java == null) {
      java = sides.java;
    }
    return java;
  }

  private Outcome call(Expression side, InternalRow arguments) {
    if (side instanceof Generator) {
      return rows((Generator) side, () -> ((Generator) side).eval(arguments));
    }
    return Outcome.of(() -> sides.values.of(side.eval(arguments), side.dataType()));
  }

  private Outcome rows(Generator side, Supplier<IterableOnce<InternalRow>> source) {
    List<Object> rows = new ArrayList<>();
    Outcome outcome = Outcome.of(() -> {
      StructType type = side.elementSchema();
      for (Iterator<InternalRow> rest = iterator(source.get()); rows.size() <= MOST_ROWS && rest.hasNext(); ) {
        rows.add(sides.values.ofRow(rest.next(), type));
      }
      return rows;
    });
    if (rows.size() > MOST_ROWS) {
      throw new IllegalStateException("one call gives more than " + MOST_ROWS + " rows, which is too many to compare");
    }
    return outcome;
  }

  /** Scala 2.12 and 2.13 have no way from an `IterableOnce` to its iterator in common. */
  @SuppressWarnings("unchecked")
  private static Iterator<InternalRow> iterator(Object rows) {
    return rows instanceof Iterator ? (Iterator<InternalRow>) rows : ((scala.collection.Seq<InternalRow>) rows).iterator();
  }

  @Override
  public StructType elementSchema() {
    return Verdict.TYPE;
  }

  @Override
  public DataType dataType() {
    return Generator.super.dataType();
  }

  @Override
  public Seq<Enumeration.Value> nodePatterns() {
    return Scala.seqOf(TreePattern.GENERATOR());
  }

  @Override
  public void org$apache$spark$sql$catalyst$expressions$Generator$_setter_$nodePatterns_$eq(
      Seq<Enumeration.Value> replacedByNodePatterns) {}

  @Override
  public boolean nullable() {
    return false;
  }

  @Override
  public ExprCode doGenCode(CodegenContext context, ExprCode result) {
    return CodegenFallback.super.doGenCode(context, result);
  }

  @Override
  public Seq<Expression> children() {
    return children;
  }

  @Override
  public Expression withNewChildrenInternal(IndexedSeq<Expression> children) {
    return new RowComparison(sides, children);
  }

  @Override
  public int productArity() {
    return 2;
  }

  @Override
  public Object productElement(int index) {
    return index == 0 ? sides : children;
  }

  @Override
  public boolean canEqual(Object other) {
    return other instanceof RowComparison;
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
