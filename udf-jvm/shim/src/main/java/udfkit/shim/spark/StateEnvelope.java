package udfkit.shim.spark;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectStreamConstants;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;

/**
 * What surrounds a state's bytes in a shuffle or a streaming checkpoint. The first byte tells the
 * three forms apart, as a bare state starts with its small, positive version.
 *
 * <ul>
 *   <li>An UnsafeRow with one binary field is what Spark writes for a Hive class. We write it too,
 *       so that a checkpoint still opens on a Spark where only the Hive classes work.
 *   <li>A serialised Java byte array is what Spark writes for an aggregate of a catalog.
 *   <li>The batched partial aggregation writes bare states.
 * </ul>
 */
final class StateEnvelope {
  /** A word of NULL flags, and a word with the field's offset and length. */
  private static final int ROW_HEADER = 16;
  private static final byte JAVA_STREAM = (byte) (ObjectStreamConstants.STREAM_MAGIC >> 8);

  private StateEnvelope() {}

  static byte[] wrap(byte[] state) {
    ByteBuffer row = ByteBuffer.allocate(ROW_HEADER + (state.length + 7 & ~7)).order(ByteOrder.nativeOrder());
    return row.putLong(0).putLong((long) ROW_HEADER << 32 | state.length).put(state).array();
  }

  static byte[] unwrap(byte[] stored) {
    if (stored.length >= ROW_HEADER && stored[0] == 0) {
      UnsafeRow row = new UnsafeRow(1);
      row.pointTo(stored, stored.length);
      return row.getBinary(0);
    }
    if (stored.length == 0 || stored[0] != JAVA_STREAM) {
      return stored;
    }
    try (ObjectInputStream stream = new ObjectInputStream(new ByteArrayInputStream(stored))) {
      return (byte[]) stream.readObject();
    } catch (IOException | ClassNotFoundException | ClassCastException failure) {
      throw new IllegalStateException("a stored state was not written by a Rust aggregate", failure);
    }
  }
}
