package udfkit.shim.runtime.batch;

import java.math.BigInteger;
import udfkit.shim.runtime.SqlType;

/**
 * A column that Java fills, in memory that Rust owns. After {@link #reserve}, every row must be
 * written; texts, arrays and maps in the order of their rows.
 */
public final class InputColumn extends Column {
  // Each column has four blocks of memory, which `input.rs` numbers in the same way.
  private static final int VALIDITY = 0;
  private static final int VALUES = 1;
  private static final int DATA = 2;
  private static final int CODES = 3;

  private final Batch batch;
  private final int firstBlock;
  private final int bitsPerValue;
  private final boolean hasOffsets;
  private int rowCapacity;
  private int dataCapacity;
  /** The last offset: how many bytes or items the rows hold. */
  private int used;
  private boolean repeating;

  InputColumn(Batch batch, SqlType type, int slot) {
    this(batch, type, slot, new int[1]);
  }

  /** Blocks are numbered depth first, children before their parent. `blocks` holds the count so far. */
  private InputColumn(Batch batch, SqlType type, int slot, int[] blocks) {
    super(type, slot, child -> new InputColumn(batch, child, slot, blocks));
    this.batch = batch;
    firstBlock = blocks[0];
    blocks[0] += 4;
    int bits = bitsPerValue(type, batch.timestamps);
    hasOffsets = bits < 0;
    bitsPerValue = hasOffsets ? 32 : bits;
    locate();
  }

  /** Negative for a type that has offsets in place of values. */
  private static int bitsPerValue(SqlType type, Batch.Timestamps timestamps) {
    switch (type.kind) {
      case VOID: case STRUCT: case UNION: return 0;
      case BOOLEAN: return 1;
      case TINYINT: return 8;
      case SMALLINT: return 16;
      case INT: case FLOAT: case DATE: return 32;
      case BIGINT: case DOUBLE: return 64;
      case DECIMAL: return 128;
      case STRING: case CHAR: case VARCHAR: case BINARY: case ARRAY: case MAP: return -1;
      default: return timestamps == Batch.Timestamps.MICROS ? 64 : 128;
    }
  }

  @Override
  public InputColumn child(int index) {
    return (InputColumn) children[index];
  }

  /** Until the batch is cleared, row 0 stands for every row. */
  public void setRepeating() {
    repeating = true;
  }

  @Override
  boolean isRepeating() {
    return repeating;
  }

  /** Makes room for rows 0 to `rows`, and keeps those that were written. */
  public void reserve(int rows) {
    if (rows > rowCapacity) {
      growRows(rows);
    }
  }

  private void growRows(int rows) {
    int oldCapacity = rowCapacity;
    rowCapacity = (int) Math.min(Integer.MAX_VALUE - 63, Math.max(rows + 63L, 2L * rowCapacity)) & ~63;
    locate();
    Memory.fill(validity + oldCapacity / 8, (rowCapacity - oldCapacity) / 8, (byte) -1);
    if (!hasOffsets) {
      for (Column field : children) {
        ((InputColumn) field).reserve(rowCapacity);
      }
    }
  }

  /** Asks for the address of each block, which grows to its capacity if it is smaller. */
  private void locate() {
    validity = batch.block(slot, firstBlock + VALIDITY, rowCapacity / 8);
    values = batch.block(slot, firstBlock + VALUES, (rowCapacity + 8L) * bitsPerValue / 8);
    data = batch.block(slot, firstBlock + DATA, dataCapacity);
  }

  void clear(boolean moved) {
    if (moved) {
      locate();
    }
    if (hasNulls) {
      Memory.fill(validity, rowCapacity / 8, (byte) -1);
    }
    hasNulls = false;
    repeating = false;
    used = 0;
    for (Column child : children) {
      ((InputColumn) child).clear(moved);
    }
  }

  public void putNull(int row) {
    markNull(row);
    if (hasOffsets) {
      putInt(row + 1, used);
    } else {
      for (Column field : children) {
        ((InputColumn) field).putNull(row);
      }
    }
  }

  /** Makes NULL a row that has been written. */
  public void markNull(int row) {
    hasNulls = true;
    Memory.putBit(validity, row, false);
  }

  public void putBoolean(int row, boolean value) {
    Memory.putBit(values, row, value);
  }

  public void putByte(int row, byte value) {
    Memory.putByte(values + row, value);
  }

  public void putShort(int row, short value) {
    Memory.putShort(values + 2L * row, value);
  }

  public void putInt(int row, int value) {
    Memory.putInt(values + 4L * row, value);
  }

  public void putLong(int row, long value) {
    Memory.putLong(values + 8L * row, value);
  }

  public void putFloat(int row, float value) {
    putInt(row, Float.floatToRawIntBits(value));
  }

  public void putDouble(int row, double value) {
    putLong(row, Double.doubleToRawLongBits(value));
  }

  public void putInts(int row, int[] source, int from, int count) {
    Memory.copy(source, Memory.INTS + 4L * from, null, values + 4L * row, 4L * count);
  }

  public void putLongs(int row, long[] source, int from, int count) {
    Memory.copy(source, Memory.LONGS + 8L * from, null, values + 8L * row, 8L * count);
  }

  public void putDoubles(int row, double[] source, int from, int count) {
    Memory.copy(source, Memory.DOUBLES + 8L * from, null, values + 8L * row, 8L * count);
  }

  /** The unscaled value, at the column's scale. */
  public void putDecimal(int row, long unscaled) {
    putPair(row, unscaled, unscaled >> 63);
  }

  public void putDecimal(int row, BigInteger unscaled) {
    putPair(row, unscaled.longValue(), unscaled.shiftRight(64).longValue());
  }

  /** For {@link Batch.Timestamps#NANOS}. */
  public void putTimestamp(int row, long seconds, int nanos) {
    putPair(row, seconds, nanos);
  }

  private void putPair(int row, long first, long second) {
    Memory.putLong(values + 16L * row, first);
    Memory.putLong(values + 16L * row + 8, second);
  }

  public void putBytes(int row, byte[] source, int start, int length) {
    putBytes(row, (Object) source, Memory.BYTES + start, length);
  }

  /** The bytes are given as to Unsafe: an array and an offset in it, or null and an address. */
  public void putBytes(int row, Object base, long offset, int length) {
    appendBytes(base, offset, length);
    putInt(row + 1, used);
  }

  /** Adds the bytes of several rows at once, and returns their start. Each row then needs {@link #putEnd}. */
  public int appendBytes(Object base, long offset, int length) {
    int start = used;
    if (length > dataCapacity - start) {
      dataCapacity = (int) Math.min(Integer.MAX_VALUE, 2L * endAfter(length));
      locate();
    }
    Memory.copy(base, offset, null, data + start, length);
    used = start + length;
    batch.bytes += length;
    return start;
  }

  /**
   * Makes the texts that were written a dictionary of `entries`, until the batch is cleared. Each of
   * `rows` rows is then the entry that its code names, or NULL if that is negative. Only Rust can read them.
   */
  public void putCodes(int[] codes, int rows, int entries) {
    long repeatedBytes = -used;
    for (int row = 0; row < rows; row++) {
      if (codes[row] < 0) {
        markNull(row);
      } else {
        repeatedBytes += length(codes[row]);
      }
    }
    // Rust may spell the rows out.
    batch.bytes += repeatedBytes;
    Memory.copy(codes, Memory.INTS, null, batch.block(slot, firstBlock + CODES, 4L * rowCapacity), 4L * rows);
    batch.ask(Batch.Request.USE_CODES, slot, entries, null);
  }

  /** Gives an array or a map its length. Returns the row of the children at which to write its items. */
  public int putItems(int row, int count) {
    int start = appendItems(count);
    putInt(row + 1, used);
    return start;
  }

  /** Adds the items of several rows at once, and returns their start. Each row then needs {@link #putEnd}. */
  public int appendItems(int count) {
    int start = used;
    used = endAfter(count);
    for (Column child : children) {
      ((InputColumn) child).reserve(used);
    }
    batch.bytes += 8L * count;
    return start;
  }

  /** Where the bytes or the items that have been added end. */
  public int end() {
    return used;
  }

  /** Sets where a row's bytes or items end. */
  public void putEnd(int row, int end) {
    putInt(row + 1, end);
  }

  private int endAfter(int length) {
    if (length > Integer.MAX_VALUE - 64 - used) {
      throw new IllegalStateException("a batch of more than 2 GiB cannot be passed to a Rust function");
    }
    return used + length;
  }
}
