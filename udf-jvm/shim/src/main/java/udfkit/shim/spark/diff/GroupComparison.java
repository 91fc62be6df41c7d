package udfkit.shim.spark.diff;

import java.io.Serializable;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.aggregate.ImperativeAggregate;
import org.apache.spark.sql.catalyst.expressions.aggregate.TypedImperativeAggregate;
import org.apache.spark.sql.types.DataType;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;
import udfkit.shim.spark.Scala;

/** Compares aggregates, and gives a verdict for each group. Both see the same rows and merges in the same order. */
public final class GroupComparison extends TypedImperativeAggregate<Group> implements Serializable {
  private static final long serialVersionUID = 1;

  private final Sides sides;
  private final Seq<Expression> children;
  private final int mutableOffset;
  private final int inputOffset;

  public GroupComparison(Sides sides, Seq<Expression> children, int mutableOffset, int inputOffset) {
    this.sides = sides;
    this.children = children;
    this.mutableOffset = mutableOffset;
    this.inputOffset = inputOffset;
  }

  @Override
  public Group createAggregationBuffer() {
    return new Group(sides);
  }

  @Override
  public Group update(Group group, InternalRow row) {
    return group.add(sides.evaluate(children, row));
  }

  @Override
  public Group merge(Group group, Group other) {
    return group.merge(other);
  }

  @Override
  public Object eval(Group group) {
    return group.verdict();
  }

  @Override
  public byte[] serialize(Group group) {
    return group.store();
  }

  @Override
  public Group deserialize(byte[] stored) {
    return new Group(sides).load(stored);
  }

  @Override
  public DataType dataType() {
    return Verdict.TYPE;
  }

  @Override
  public boolean nullable() {
    return false;
  }

  @Override
  public Seq<Expression> children() {
    return children;
  }

  @Override
  public Expression withNewChildrenInternal(IndexedSeq<Expression> children) {
    return new GroupComparison(sides, children, mutableOffset, inputOffset);
  }

  @Override
  public int mutableAggBufferOffset() {
    return mutableOffset;
  }

  @Override
  public int inputAggBufferOffset() {
    return inputOffset;
  }

  @Override
  public ImperativeAggregate withNewMutableAggBufferOffset(int offset) {
    return new GroupComparison(sides, children, offset, inputOffset);
  }

  @Override
  public ImperativeAggregate withNewInputAggBufferOffset(int offset) {
    return new GroupComparison(sides, children, mutableOffset, offset);
  }

  @Override
  public int productArity() {
    return 4;
  }

  @Override
  public Object productElement(int index) {
    return new Object[] {sides, children, mutableOffset, inputOffset}[index];
  }

  @Override
  public boolean canEqual(Object other) {
    return other instanceof GroupComparison;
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
