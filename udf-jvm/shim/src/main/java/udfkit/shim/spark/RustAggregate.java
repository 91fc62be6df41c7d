package udfkit.shim.spark;

import java.io.Serializable;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.aggregate.ImperativeAggregate;
import org.apache.spark.sql.catalyst.expressions.aggregate.TypedImperativeAggregate;
import org.apache.spark.sql.types.DataType;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;
import udfkit.shim.runtime.AggregateStates;
import udfkit.shim.runtime.AggregateStates.State;

/** A call of an aggregate. Its states stay in Rust until Spark shuffles, spills or stores them. */
public final class RustAggregate extends TypedImperativeAggregate<State> implements RustCall, Serializable {
  private static final long serialVersionUID = 1;

  private final Binding analysed;
  private final Seq<Expression> children;
  private final int mutableOffset;
  private final int inputOffset;
  private transient Arguments arguments;
  private transient AggregateStates states;

  public RustAggregate(Binding analysed, Seq<Expression> children, int mutableOffset, int inputOffset) {
    this.analysed = analysed;
    this.children = children;
    this.mutableOffset = mutableOffset;
    this.inputOffset = inputOffset;
  }

  private Arguments arguments() {
    if (arguments == null) {
      arguments = new Arguments(analysed, children);
    }
    return arguments;
  }

  private AggregateStates states() {
    if (states == null) {
      states = new AggregateStates(binding().call());
    }
    return states;
  }

  @Override
  public Binding binding() {
    return arguments().binding();
  }

  @Override
  public List<Expression> rowArguments() {
    return arguments().sent();
  }

  @Override
  public State createAggregationBuffer() {
    return new State();
  }

  @Override
  public State update(State state, InternalRow row) {
    arguments().writeRow(states().update(state), row);
    return state;
  }

  @Override
  public State merge(State state, State other) {
    states().merge(state, other.partial());
    return state;
  }

  @Override
  public Object eval(State state) {
    return binding().read(states().finish(state));
  }

  @Override
  public byte[] serialize(State state) {
    return StateEnvelope.wrap(state.partial());
  }

  @Override
  public State deserialize(byte[] stored) {
    State state = new State();
    states().merge(state, StateEnvelope.unwrap(stored));
    return state;
  }

  @Override
  public DataType dataType() {
    return arguments().resultType();
  }

  @Override
  public boolean nullable() {
    return true;
  }

  @Override
  public Seq<Expression> children() {
    return children;
  }

  @Override
  public Expression withNewChildrenInternal(IndexedSeq<Expression> newChildren) {
    return new RustAggregate(analysed, newChildren, mutableOffset, inputOffset);
  }

  @Override
  public int mutableAggBufferOffset() {
    return mutableOffset;
  }

  @Override
  public ImperativeAggregate withNewMutableAggBufferOffset(int offset) {
    return new RustAggregate(analysed, children, offset, inputOffset);
  }

  @Override
  public int inputAggBufferOffset() {
    return inputOffset;
  }

  @Override
  public ImperativeAggregate withNewInputAggBufferOffset(int offset) {
    return new RustAggregate(analysed, children, mutableOffset, offset);
  }

  @Override
  public String prettyName() {
    return analysed.name();
  }

  @Override
  public String sql() {
    return sql(false);
  }

  @Override
  public String sql(boolean distinct) {
    return arguments().sql(distinct);
  }

  @Override
  public String toString() {
    return toAggString(false);
  }

  @Override
  public String toAggString(boolean distinct) {
    return arguments().explain(distinct);
  }

  @Override
  public int productArity() {
    return 4;
  }

  @Override
  public Object productElement(int index) {
    return new Object[] {analysed, children, mutableOffset, inputOffset}[index];
  }

  @Override
  public boolean canEqual(Object other) {
    return other instanceof RustAggregate;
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
