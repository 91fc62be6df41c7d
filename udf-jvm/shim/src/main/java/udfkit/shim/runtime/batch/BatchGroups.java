package udfkit.shim.runtime.batch;

import udfkit.shim.runtime.SqlType;
import udfkit.shim.runtime.SqlType.Kind;
import udfkit.shim.runtime.batch.Batch.Request;

/**
 * Partial aggregation. Rust numbers the groups from 0 as it meets their keys, which it compares as
 * bytes, and keeps each aggregate's state for each group.
 */
public final class BatchGroups {
  private final Batch batch;
  private final int slot;
  private final Column keys;
  private final Column[] states;
  private int count;
  private long groupOfRow;

  BatchGroups(Batch batch, int slot, int aggregates) {
    this.batch = batch;
    this.slot = slot;
    keys = new Column(new SqlType(Kind.BINARY), slot);
    states = new Column[aggregates];
    for (int i = 0; i < aggregates; i++) {
      states[i] = new Column(new SqlType(Kind.BINARY), slot);
    }
  }

  /** Finds the group of each row of the batch. */
  public void assign(int rows) {
    long reply = batch.ask(Request.ASSIGN, slot, rows, null);
    count = (int) Memory.getLong(reply);
    groupOfRow = Memory.getLong(reply + 8);
  }

  public int groupOf(int row) {
    return (int) Memory.getLong(groupOfRow + 8L * row);
  }

  /** Gives an aggregate the assigned rows for which `filter`, unless it is null, is true. */
  public void update(int aggregate, Column filter, Column... arguments) {
    byte[] details = Batch.arguments(4, arguments).putInt(0, filter == null ? -1 : filter.slot).array();
    batch.ask(Request.UPDATE, slot, aggregate, details);
  }

  public int count() {
    return count;
  }

  /** The native memory that the keys and the states take. */
  public long bytes() {
    return batch.ask(Request.MEASURE, slot, 0, null);
  }

  /** Puts `groups` groups, from number `first` on, in {@link #keys} and {@link #states}. */
  public void export(int first, int groups) {
    long reply = keys.attach(batch.ask(Request.EXPORT, slot, first, Batch.details(4).putInt(groups).array()));
    for (Column column : states) {
      reply = column.attach(reply);
    }
  }

  /** The exported keys, laid out as the column that they came from. */
  public Column keys() {
    return keys;
  }

  /** An aggregate's exported partial states, as the bytes that are stored and merged. */
  public Column states(int aggregate) {
    return states[aggregate];
  }

  /** Forgets every group. */
  public void reset() {
    batch.ask(Request.RESET, slot, 0, null);
    count = 0;
  }
}
