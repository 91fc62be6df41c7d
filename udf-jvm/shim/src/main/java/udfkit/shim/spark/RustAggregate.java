package udfkit.shim.spark;

import java.io.Serializable;
import java.util.List;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.aggregate.ImperativeAggregate;
import org.apache.spark.sql.catalyst.expressions.aggregate.TypedImperativeAggregate;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import scala.Option;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;
import udfkit.shim.runtime.AggregateStates;
import udfkit.shim.runtime.AggregateStates.State;
import udfkit.shim.runtime.FunctionException;

/** A call of an aggregate. Its states stay in Rust until Spark shuffles, spills or stores them. */
public final class RustAggregate extends TypedImperativeAggregate<State> implements RustCall, Serializable {
  private static final long serialVersionUID = 1;

  private final Binding analysed;
  private final Seq<Expression> children;
  private final int mutableOffset;
  private final int inputOffset;
  private transient Arguments arguments;
  private transient AggregateStates states;
  private transient boolean hasUpdated;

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
    if (!hasUpdated) {
      hasUpdated = true;
      keepPastTask(state);
    }
    return state;
  }

  /**
   * `Dataset.observe` serialises its one state after the task has ended. Spark calls a task's
   * listeners from last to first, so this one takes the state out of Rust before the kernel closes.
   */
  private void keepPastTask(State first) {
    TaskContext task = TaskContext.get();
    binding().host().afterTask(() -> {
      try {
        if (!task.isFailed() && !task.isInterrupted()) {
          first.partial();
        }
      } catch (FunctionException cannotBeStored) {
        // Most plans are done with the state, and `observe` fails when it asks for it.
        return;
      }
    });
  }

  /**
   * The result for no rows, which Spark needs when it rewrites a correlated subquery or several
   * DISTINCTs. It puts this in place of every NULL, so a function that can return NULL has none.
   */
  @Override
  public Option<Literal> defaultResult() {
    if (binding().mayReturnNull()) {
      return Option.empty();
    }
    AggregateStates own = new AggregateStates(binding().call());
    try {
      return Option.apply(new Literal(binding().read(own.finish(new State())), dataType()));
    } catch (FunctionException refusesNoRows) {
      return Option.empty();
    } finally {
      own.close();
    }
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
    return new RustAggregate(analysed, keepConstantsInPivot(newChildren), mutableOffset, inputOffset);
  }

  /**
   * PIVOT makes each argument NULL in the rows of other columns. One such NULL is enough to skip a
   * row, and then the constants can stay constants.
   */
  private Seq<Expression> keepConstantsInPivot(Seq<Expression> newChildren) {
    List<Expression> given = Scala.list(newChildren);
    List<Expression> kept = Scala.list(children);
    boolean skipsRows = false;
    for (int i = 0; i < kept.size(); i++) {
      if (!isOrNull(given.get(i), kept.get(i))) {
        return newChildren;
      }
    }
    for (int argument : analysed.sent()) {
      skipsRows |= !analysed.plan().seesNull[argument];
      kept.set(argument, given.get(argument));
    }
    return skipsRows ? Scala.seq(kept) : newChildren;
  }

  private static boolean isOrNull(Expression wrapped, Expression value) {
    return wrapped instanceof If
        && ((If) wrapped).trueValue() == value
        && ((If) wrapped).falseValue().dataType().equals(DataTypes.NullType);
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
