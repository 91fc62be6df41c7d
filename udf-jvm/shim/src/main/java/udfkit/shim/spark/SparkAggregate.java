package udfkit.shim.spark;

import java.io.Serializable;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.catalog.functions.AggregateFunction;
import udfkit.shim.runtime.AggregateStates;

/**
 * An aggregate of the catalog. Spark moves a state by Java serialisation, and reads it back without
 * the session's JARs. So a state is a {@link Buffer}, or the plain bytes that it turns into.
 */
public final class SparkAggregate extends SparkFunction implements AggregateFunction<Serializable, Object> {
  private static final long serialVersionUID = 1;

  private static final class Buffer implements Serializable {
    private static final long serialVersionUID = 1;

    final transient AggregateStates.State state = new AggregateStates.State();

    private Object writeReplace() {
      return state.partial();
    }
  }

  private transient AggregateStates groups;

  SparkAggregate() {}

  private AggregateStates groups() {
    if (groups == null) {
      groups = new AggregateStates(call);
    }
    return groups;
  }

  private Buffer buffer(Serializable state) {
    if (state instanceof Buffer) {
      return (Buffer) state;
    }
    Buffer buffer = new Buffer();
    groups().merge(buffer.state, (byte[]) state);
    return buffer;
  }

  @Override
  public Serializable newAggregationState() {
    return new Buffer();
  }

  @Override
  public Serializable update(Serializable state, InternalRow row) {
    Buffer buffer = buffer(state);
    writeRow(groups().update(buffer.state), row);
    return buffer;
  }

  @Override
  public Serializable merge(Serializable state, Serializable other) {
    Buffer buffer = buffer(state);
    groups().merge(buffer.state, buffer(other).state.partial());
    return buffer;
  }

  @Override
  public Object produceResult(Serializable state) {
    return SparkValues.read(groups().finish(buffer(state).state), result, host);
  }
}
