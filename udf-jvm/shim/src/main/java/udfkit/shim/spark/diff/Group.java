package udfkit.shim.spark.diff;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.aggregate.TypedImperativeAggregate;

/** Both aggregates' states for one group, and its first rows, to show as an example. */
public final class Group {
  private static final int SHOWN_ROWS = 8;
  private static final int SHOWN_CHARACTERS = 400;

  private final Sides sides;
  private final Side java;
  private final Side rust;
  private final List<String> firstRows = new ArrayList<>();
  private long rows;

  /** One aggregate. After a failure it takes no further step. */
  private static final class Side {
    final TypedImperativeAggregate<Object> function;
    /** The state, or the failure. */
    Outcome last = new Outcome(null, null);

    @SuppressWarnings("unchecked")
    Side(Expression call) {
      function = (TypedImperativeAggregate<Object>) call;
      last = next(function::createAggregationBuffer);
    }

    Outcome next(Callable<Object> step) {
      return last.failure != null ? last : Outcome.of(step);
    }

    void add(InternalRow arguments) {
      last = next(() -> function.update(last.value, arguments));
    }

    void merge(Side other) {
      last = other.last.failure != null ? other.last : next(() -> function.merge(last.value, other.last.value));
    }

    /** The state's bytes, or the failure's text. */
    Object store() {
      Outcome stored = next(() -> function.serialize(last.value));
      return stored.failure != null ? stored.failure : stored.value;
    }

    void load(Object stored) {
      last = stored instanceof String ? new Outcome(null, (String) stored) : next(() -> function.deserialize((byte[]) stored));
    }

    Outcome result(Values values) {
      return next(() -> values.of(function.eval(last.value), function.dataType()));
    }
  }

  Group(Sides sides) {
    this.sides = sides;
    java = new Side(sides.java);
    rust = new Side(sides.rust);
  }

  Group add(InternalRow arguments) {
    java.add(arguments);
    rust.add(arguments);
    if (rows++ < SHOWN_ROWS) {
      String row = sides.spell(arguments);
      firstRows.add(row.length() > SHOWN_CHARACTERS ? row.substring(0, SHOWN_CHARACTERS) : row);
    }
    return this;
  }

  Group merge(Group other) {
    java.merge(other.java);
    rust.merge(other.rust);
    rows += other.rows;
    other.firstRows.stream().limit(SHOWN_ROWS - firstRows.size()).forEach(firstRows::add);
    return this;
  }

  InternalRow verdict() {
    Outcome javas = java.result(sides.values);
    Outcome rusts = rust.result(sides.values);
    String kind = sides.judge(javas, rusts);
    if (kind.equals(Verdict.SAME)) {
      return Verdict.same(1);
    }
    String more = rows > SHOWN_ROWS ? " and " + (rows - SHOWN_ROWS) + " more" : "";
    String input = rows == 0 ? "no rows" : String.join(", ", firstRows) + more;
    // The group with the fewest rows is the smallest, and then that with the shortest.
    return Verdict.of(kind, 1, (rows << 16) + input.length(), input, javas, rusts);
  }

  byte[] store() {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
      out.writeObject(new Object[] {java.store(), rust.store(), rows, firstRows.toArray(new String[0])});
    } catch (IOException impossibleInMemory) {
      throw new IllegalStateException(impossibleInMemory);
    }
    return bytes.toByteArray();
  }

  Group load(byte[] stored) {
    try (ObjectInputStream in = new ObjectInputStream(new ByteArrayInputStream(stored))) {
      Object[] parts = (Object[]) in.readObject();
      java.load(parts[0]);
      rust.load(parts[1]);
      rows = (Long) parts[2];
      firstRows.addAll(Arrays.asList((String[]) parts[3]));
      return this;
    } catch (IOException | ClassNotFoundException impossibleInMemory) {
      throw new IllegalStateException(impossibleInMemory);
    }
  }
}
