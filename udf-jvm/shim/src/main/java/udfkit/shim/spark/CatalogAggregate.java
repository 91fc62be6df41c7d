package udfkit.shim.spark;

import java.io.Serializable;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.catalog.functions.AggregateFunction;
import org.apache.spark.sql.types.DataType;
import udfkit.shim.runtime.AggregateStates;

/**
 * An aggregate of the catalog. Spark moves a state by Java serialisation, and reads it back without
 * the session's JARs. So a state is a {@link Buffer}, or the plain bytes that it turns into.
 */
public final class CatalogAggregate extends CatalogFunction implements AggregateFunction<Serializable, Object> {
  private static final long serialVersionUID = 1;

  private static final class Buffer implements Serializable {
    private static final long serialVersionUID = 1;

    final transient AggregateStates.State state = new AggregateStates.State();

    private Object writeReplace() {
      return state.partial();
    }
  }

  private transient AggregateStates states;

  CatalogAggregate(String name, DataType[] types, Binding binding) {
    super(name, types, binding);
  }

  private AggregateStates states() {
    if (states == null) {
      states = new AggregateStates(binding.call());
    }
    return states;
  }

  private Buffer buffer(Serializable state) {
    if (state instanceof Buffer) {
      return (Buffer) state;
    }
    Buffer buffer = new Buffer();
    states().merge(buffer.state, (byte[]) state);
    return buffer;
  }

  @Override
  public Serializable newAggregationState() {
    return new Buffer();
  }

  @Override
  public Serializable update(Serializable state, InternalRow row) {
    Buffer buffer = buffer(state);
    writeRow(states().update(buffer.state), row);
    return buffer;
  }

  @Override
  public Serializable merge(Serializable state, Serializable other) {
    Buffer buffer = buffer(state);
    states().merge(buffer.state, buffer(other).state.partial());
    return buffer;
  }

  @Override
  public Object produceResult(Serializable state) {
    return binding.read(states().finish(buffer(state).state));
  }
}
