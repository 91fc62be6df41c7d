package udfkit.shim.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;

/** The reused direct buffer in which values cross to Rust and back. `wire/mod.rs` gives the encoding. */
public final class Wire {
  private static final int MAX_BYTES = Integer.MAX_VALUE - 8;
  /** Rust reads a string fastest with this many bytes after it. */
  private static final int ROOM = 128;
  private static final int TIMESTAMP_BYTES = 16;
  private static final long MICROS = 1_000_000;

  /** Where short strings are read to. */
  public final Arena arena = new Arena();

  private ByteBuffer buffer;
  private long address;
  private int capacity;
  private int position;
  private byte[] scratch = new byte[0];

  public Wire() {
    Library.load();
    allocate(512);
  }

  /** A wire at the start of a reply that came as an array. */
  static Wire of(byte[] reply) {
    return new Wire().putRaw(reply).rewind();
  }

  public long address() {
    return address;
  }

  public int position() {
    return position;
  }

  public int capacity() {
    return capacity;
  }

  public Wire rewind() {
    position = 0;
    return this;
  }

  /** Moves past the next bytes, growing if need be, and returns where they start. */
  public int reserve(int bytes) {
    if (bytes > capacity - ROOM - position) {
      grow((long) position + bytes + ROOM);
    }
    return skip(bytes);
  }

  /** Moves past bytes that were written, and returns where they start. */
  public int skip(int bytes) {
    int start = position;
    position += bytes;
    return start;
  }

  private void grow(long needed) {
    if (needed > MAX_BYTES) {
      throw new IllegalStateException("a row of more than 2 GiB cannot be passed to a Rust function");
    }
    ByteBuffer old = buffer;
    allocate((int) Math.min(MAX_BYTES, Math.max(needed, 2L * old.capacity())));
    old.position(0).limit(position);
    buffer.put(old);
  }

  private void allocate(int bytes) {
    buffer = ByteBuffer.allocateDirect(bytes).order(ByteOrder.LITTLE_ENDIAN);
    address = Kernel.address(buffer);
    capacity = bytes;
  }

  public Wire putBoolean(boolean value) {
    return putByte(value ? (byte) 1 : 0);
  }

  public Wire putByte(byte value) {
    int start = reserve(1);
    buffer.put(start, value);
    return this;
  }

  public Wire putShort(short value) {
    int start = reserve(2);
    buffer.putShort(start, value);
    return this;
  }

  public Wire putInt(int value) {
    int start = reserve(4);
    buffer.putInt(start, value);
    return this;
  }

  public Wire putLong(long value) {
    int start = reserve(8);
    buffer.putLong(start, value);
    return this;
  }

  public Wire putFloat(float value) {
    return putInt(Float.floatToRawIntBits(value));
  }

  public Wire putDouble(double value) {
    return putLong(Double.doubleToRawLongBits(value));
  }

  /** The flag of a value that is not NULL, and its first four bytes. */
  public Wire putPresent(int value) {
    int start = reserve(5);
    buffer.put(start, (byte) 1).putInt(start + 1, value);
    return this;
  }

  public Wire putPresent(long value) {
    int start = reserve(9);
    buffer.put(start, (byte) 1).putLong(start + 1, value);
    return this;
  }

  public Wire putPresent(float value) {
    return putPresent(Float.floatToRawIntBits(value));
  }

  public Wire putPresent(double value) {
    return putPresent(Double.doubleToRawLongBits(value));
  }

  /** Bytes that are already encoded. */
  public Wire putRaw(byte[] bytes) {
    return putRaw(bytes, bytes.length);
  }

  private Wire putRaw(byte[] bytes, int length) {
    int start = reserve(length);
    buffer.position(start);
    buffer.put(bytes, 0, length);
    return this;
  }

  public Wire putBytes(byte[] bytes, int length) {
    return putInt(length).putRaw(bytes, length);
  }

  public Wire putBytes(byte[] bytes) {
    return putBytes(bytes, bytes.length);
  }

  public Wire putString(String text) {
    return putBytes(text.getBytes(UTF_8));
  }

  public Wire putDecimal(long unscaled, int scale) {
    return putLong(unscaled).putLong(unscaled >> 63).putByte((byte) scale);
  }

  public Wire putDecimal(BigDecimal value) {
    BigDecimal plain = value.scale() < 0 ? value.setScale(0) : value;
    BigInteger unscaled = plain.unscaledValue();
    if (unscaled.bitLength() < 64) {
      return putDecimal(unscaled.longValue(), plain.scale());
    }
    return putLong(unscaled.longValue()).putLong(unscaled.shiftRight(64).longValue()).putByte((byte) plain.scale());
  }

  public Wire putTimestamp(LocalDateTime wallClock) {
    return putTimestamp(wallClock.toEpochSecond(ZoneOffset.UTC), wallClock.getNano(), false);
  }

  /** Seconds since 1970: in UTC for an instant, which only a host that has instants may send. */
  public Wire putTimestamp(long seconds, int nanos, boolean isInstant) {
    return putLong(seconds).putInt(nanos).putInt(isInstant ? 1 : 0);
  }

  public Wire putMicros(long micros, boolean isInstant) {
    return putTimestamp(Math.floorDiv(micros, MICROS), (int) Math.floorMod(micros, MICROS) * 1000, isInstant);
  }

  /** A copy of all that was written. */
  public byte[] written() {
    byte[] bytes = new byte[position];
    rewind().getRaw(bytes, bytes.length);
    return bytes;
  }

  public boolean getBoolean() {
    return getByte() != 0;
  }

  public byte getByte() {
    return buffer.get(skip(1));
  }

  public short getShort() {
    return buffer.getShort(skip(2));
  }

  public int getInt() {
    return buffer.getInt(skip(4));
  }

  public long getLong() {
    return buffer.getLong(skip(8));
  }

  public float getFloat() {
    return Float.intBitsToFloat(getInt());
  }

  public double getDouble() {
    return Double.longBitsToDouble(getLong());
  }

  private void getRaw(byte[] into, int length) {
    buffer.position(skip(length));
    buffer.get(into, 0, length);
  }

  public byte[] getBytes() {
    byte[] bytes = new byte[getInt()];
    getRaw(bytes, bytes.length);
    return bytes;
  }

  public String getString() {
    return new String(getBytes(), UTF_8);
  }

  /** The next bytes, at the start of an array that the next call reuses. */
  public byte[] getScratch(int length) {
    if (scratch.length < length) {
      scratch = new byte[Math.max(length, 256)];
    }
    getRaw(scratch, length);
    return scratch;
  }

  /** The unscaled value of a decimal that is known to fit a long. */
  public long getShortDecimal() {
    return buffer.getLong(skip(17));
  }

  public BigDecimal getDecimal() {
    long low = getLong();
    long high = getLong();
    int scale = getByte();
    if (high == low >> 63) {
      return BigDecimal.valueOf(low, scale);
    }
    return new BigDecimal(new BigInteger(ByteBuffer.allocate(16).putLong(high).putLong(low).array()), scale);
  }

  /** Reads a timestamp as wall-clock time. */
  public LocalDateTime getTimestamp() {
    int start = skip(TIMESTAMP_BYTES);
    return LocalDateTime.ofEpochSecond(buffer.getLong(start), buffer.getInt(start + 8), ZoneOffset.UTC);
  }

  /** Reads a timestamp as an instant. */
  public Instant getInstant() {
    int start = skip(TIMESTAMP_BYTES);
    return Instant.ofEpochSecond(buffer.getLong(start) - buffer.getInt(start + 12), buffer.getInt(start + 8));
  }

  /** Reads a timestamp as microseconds since 1970: in UTC for an instant, and else on the wall clock. */
  public long getMicros(boolean asInstant) {
    int start = skip(TIMESTAMP_BYTES);
    long seconds = buffer.getLong(start) - (asInstant ? buffer.getInt(start + 12) : 0);
    return seconds * MICROS + buffer.getInt(start + 8) / 1000;
  }
}
