package udfkit.shim;

import java.io.Externalizable;
import java.io.IOException;
import java.io.ObjectInput;
import java.io.ObjectOutput;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.catalog.functions.AggregateFunction;

/** An aggregate of the catalog. */
public final class SparkAggregate extends SparkFunction implements AggregateFunction<SparkAggregate.Buffer, Object> {
  private static final long serialVersionUID = 1;

  /** A group's state, which Spark moves by Java serialisation. */
  public static final class Buffer implements Externalizable {
    private static final long serialVersionUID = 1;

    private final transient Groups.State state = new Groups.State();

    public Buffer() {}

    @Override
    public void writeExternal(ObjectOutput out) throws IOException {
      byte[] partial = state.partial();
      out.writeInt(partial == null ? 0 : partial.length);
      if (partial != null) {
        out.write(partial);
      }
    }

    @Override
    public void readExternal(ObjectInput in) throws IOException {
      byte[] partial = new byte[in.readInt()];
      in.readFully(partial);
      state.restore(partial.length == 0 ? null : partial);
    }
  }

  private transient Groups groups;

  SparkAggregate() {}

  private Groups groups() {
    if (groups == null) {
      groups = new Groups(call);
    }
    return groups;
  }

  @Override
  public Buffer newAggregationState() {
    return new Buffer();
  }

  @Override
  public Buffer update(Buffer buffer, InternalRow row) {
    writeRow(groups().update(buffer.state), row);
    return buffer;
  }

  @Override
  public Buffer merge(Buffer buffer, Buffer other) {
    groups().merge(buffer.state, other.state.partial());
    return buffer;
  }

  @Override
  public Object produceResult(Buffer buffer) {
    return SparkValues.read(groups().finish(buffer.state), result, host);
  }
}
