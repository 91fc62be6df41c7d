package udfkit.shim.spark;

import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;
import udfkit.shim.runtime.Wire;

/** Copies Spark's strings to and from the wire. */
final class SparkStrings {
  /** A result up to this long is copied as a block of this size, with no branch on its length. */
  private static final int SHORT = 64;

  private SparkStrings() {}

  /** Writes a string that is not NULL, with its flag. */
  static void write(Wire wire, UTF8String text) {
    int length = text.numBytes();
    int start = wire.putPresent(length).reserve(length);
    copy(text.getBaseObject(), text.getBaseOffset(), wire.address() + start, length);
  }

  /** Spark may keep the result past the next call, so its bytes are never written again. */
  static UTF8String read(Wire wire) {
    int length = wire.getInt();
    long from = wire.address() + wire.position();
    UTF8String text;
    if (length <= SHORT && wire.capacity() - wire.position() >= SHORT && Platform.unaligned()) {
      int start = wire.arena.take(length, SHORT);
      byte[] bytes = wire.arena.bytes;
      for (int at = 0; at < SHORT; at += 8) {
        Platform.putLong(bytes, (long) Platform.BYTE_ARRAY_OFFSET + start + at, Platform.getLong(null, from + at));
      }
      text = UTF8String.fromBytes(bytes, start, length);
    } else {
      byte[] bytes = new byte[length];
      Platform.copyMemory(null, from, bytes, Platform.BYTE_ARRAY_OFFSET, length);
      text = UTF8String.fromBytes(bytes);
    }
    // Last, so that the wire and its buffer stay reachable during the copy.
    wire.skip(length);
    return text;
  }

  /** Overlapping words copy a short string for much less than the call to a general copy. */
  private static void copy(Object source, long from, long to, int length) {
    if (length > 256 || !Platform.unaligned()) {
      Platform.copyMemory(source, from, null, to, length);
    } else if (length >= 8) {
      copyWords(source, from, to, length);
    } else if (length >= 4) {
      Platform.putInt(null, to, Platform.getInt(source, from));
      Platform.putInt(null, to + length - 4, Platform.getInt(source, from + length - 4));
    } else {
      for (int at = 0; at < length; at++) {
        Platform.putByte(null, to + at, Platform.getByte(source, from + at));
      }
    }
  }

  private static void copyWords(Object source, long from, long to, int length) {
    int last = length - 8;
    int at = 0;
    do {
      copyWord(source, from, to, Math.min(at, last));
      copyWord(source, from, to, Math.min(at + 8, last));
      copyWord(source, from, to, Math.min(at + 16, last));
      copyWord(source, from, to, Math.min(at + 24, last));
      at += 32;
    } while (at < length);
  }

  private static void copyWord(Object source, long from, long to, int at) {
    Platform.putLong(null, to + at, Platform.getLong(source, from + at));
  }
}
