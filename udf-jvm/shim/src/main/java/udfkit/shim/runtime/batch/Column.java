package udfkit.shim.runtime.batch;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.function.Function;
import udfkit.shim.runtime.SqlType;

/**
 * Values in native memory, in Arrow's layout. They last until their batch is cleared, or until the
 * call that made them runs again. Nothing checks a row's number.
 */
public class Column {
  public final SqlType type;
  /** The number by which Rust knows the outermost column. */
  final int slot;
  final Column[] children;

  boolean hasNulls;
  /** The address of a bit for each row, which is 0 for a NULL. */
  long validity;
  /** The address of the values, or of the offsets of a text, an array or a map. */
  long values;
  /** The address of a text's bytes. */
  long data;

  /** A column for results, which {@link #attach} fills. */
  Column(SqlType type, int slot) {
    this(type, slot, child -> new Column(child, slot));
  }

  Column(SqlType type, int slot, Function<SqlType, Column> newChild) {
    this.type = type;
    this.slot = slot;
    children = type.children.stream().map(newChild).toArray(Column[]::new);
  }

  /** Takes three addresses for this column and then for each child. Returns where they end. */
  final long attach(long reply) {
    validity = Memory.getLong(reply);
    values = Memory.getLong(reply + 8);
    data = Memory.getLong(reply + 16);
    hasNulls = validity != 0;
    long next = reply + 24;
    for (Column child : children) {
      next = child.attach(next);
    }
    return next;
  }

  boolean isRepeating() {
    return false;
  }

  /** An array's items, a map's keys and then its values, or a struct's field. */
  public Column child(int index) {
    return children[index];
  }

  public final boolean hasNulls() {
    return hasNulls;
  }

  public final boolean isNull(int row) {
    return hasNulls && !Memory.getBit(validity, row);
  }

  public final boolean getBoolean(int row) {
    return Memory.getBit(values, row);
  }

  public final byte getByte(int row) {
    return Memory.getByte(values + row);
  }

  public final short getShort(int row) {
    return Memory.getShort(values + 2L * row);
  }

  public final int getInt(int row) {
    return Memory.getInt(values + 4L * row);
  }

  public final long getLong(int row) {
    return Memory.getLong(values + 8L * row);
  }

  public final float getFloat(int row) {
    return Float.intBitsToFloat(getInt(row));
  }

  public final double getDouble(int row) {
    return Double.longBitsToDouble(getLong(row));
  }

  public final void getLongs(int row, long[] into, int at, int count) {
    Memory.copy(null, values + 8L * row, into, Memory.LONGS + 8L * at, 8L * count);
  }

  public final void getDoubles(int row, double[] into, int at, int count) {
    Memory.copy(null, values + 8L * row, into, Memory.DOUBLES + 8L * at, 8L * count);
  }

  /** The unscaled value of a decimal of at most 18 digits. */
  public final long getShortDecimal(int row) {
    return Memory.getLong(values + 16L * row);
  }

  public final BigDecimal getDecimal(int row) {
    long low = Memory.getLong(values + 16L * row);
    long high = Memory.getLong(values + 16L * row + 8);
    if (high == low >> 63) {
      return BigDecimal.valueOf(low, type.scale);
    }
    return new BigDecimal(new BigInteger(ByteBuffer.allocate(16).putLong(high).putLong(low).array()), type.scale);
  }

  /** A timestamp's seconds since 1970, with {@link Batch.Timestamps#NANOS}. */
  public final long getSeconds(int row) {
    return Memory.getLong(values + 16L * row);
  }

  public final int getNanos(int row) {
    return (int) Memory.getLong(values + 16L * row + 8);
  }

  /** Where a text's bytes start, or an array's or a map's items. The next row starts at their end. */
  public final int start(int row) {
    return getInt(row);
  }

  public final int length(int row) {
    return getInt(row + 1) - getInt(row);
  }

  /** The address that a text's {@link #start} counts from. */
  public final long bytesAddress() {
    return data;
  }

  public final void copyBytes(int start, byte[] into, int at, int length) {
    Memory.copy(null, data + start, into, Memory.BYTES + at, length);
  }

  public final byte[] getBytes(int row) {
    byte[] bytes = new byte[length(row)];
    copyBytes(start(row), bytes, 0, bytes.length);
    return bytes;
  }
}
