package udfkit.shim.runtime;

/** Hands out pieces of a small array, which costs less than an array for each. None is reused. */
public final class Arena {
  private static final int BYTES = 2048;

  /** The array of the last piece. */
  public byte[] bytes = new byte[0];
  private int used;

  /** Returns the start of a piece of `length` bytes, from which `room` bytes may be written. */
  public int take(int length, int room) {
    if (room >= bytes.length - used) {
      bytes = new byte[BYTES];
      used = 0;
    }
    // The JVM picks a copying routine by alignment. From an odd start it always picks the same one.
    int start = used | 1;
    used = start + length;
    return start;
  }
}
