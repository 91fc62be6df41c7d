package udfkit.shim.runtime.batch;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;

/**
 * Reads and writes native memory through sun.misc.Unsafe, which `javac --release 8` hides. The JIT
 * compiles a call of a constant method handle to the plain load or store.
 */
final class Memory {
  private static final MethodHandle GET_BYTE = find("getByte", byte.class, long.class);
  private static final MethodHandle GET_SHORT = find("getShort", short.class, long.class);
  private static final MethodHandle GET_INT = find("getInt", int.class, long.class);
  private static final MethodHandle GET_LONG = find("getLong", long.class, long.class);
  private static final MethodHandle PUT_BYTE = find("putByte", void.class, long.class, byte.class);
  private static final MethodHandle PUT_SHORT = find("putShort", void.class, long.class, short.class);
  private static final MethodHandle PUT_INT = find("putInt", void.class, long.class, int.class);
  private static final MethodHandle PUT_LONG = find("putLong", void.class, long.class, long.class);
  private static final MethodHandle FILL = find("setMemory", void.class, long.class, long.class, byte.class);
  private static final MethodHandle COPY =
      find("copyMemory", void.class, Object.class, long.class, Object.class, long.class, long.class);

  // Where the first element lies in an array of each type.
  static final long BYTES = firstElement(byte[].class);
  static final long INTS = firstElement(int[].class);
  static final long LONGS = firstElement(long[].class);
  static final long DOUBLES = firstElement(double[].class);

  private Memory() {}

  private static MethodHandle find(String name, Class<?> result, Class<?>... parameters) {
    try {
      Class<?> unsafe = Class.forName("sun.misc.Unsafe");
      Field instance = unsafe.getDeclaredField("theUnsafe");
      instance.setAccessible(true);
      MethodType type = MethodType.methodType(result, parameters);
      return MethodHandles.publicLookup().findVirtual(unsafe, name, type).bindTo(instance.get(null));
    } catch (ReflectiveOperationException absent) {
      throw new LinkageError("batches need sun.misc.Unsafe", absent);
    }
  }

  private static long firstElement(Class<?> array) {
    try {
      return (int) find("arrayBaseOffset", int.class, Class.class).invokeExact(array);
    } catch (Throwable failure) {
      throw unchecked(failure);
    }
  }

  private static RuntimeException unchecked(Throwable failure) {
    if (failure instanceof Error) {
      throw (Error) failure;
    }
    return (RuntimeException) failure;
  }

  static byte getByte(long address) {
    try {
      return (byte) GET_BYTE.invokeExact(address);
    } catch (Throwable failure) {
      throw unchecked(failure);
    }
  }

  static void putByte(long address, byte value) {
    try {
      PUT_BYTE.invokeExact(address, value);
    } catch (Throwable failure) {
      throw unchecked(failure);
    }
  }

  static short getShort(long address) {
    try {
      return (short) GET_SHORT.invokeExact(address);
    } catch (Throwable failure) {
      throw unchecked(failure);
    }
  }

  static void putShort(long address, short value) {
    try {
      PUT_SHORT.invokeExact(address, value);
    } catch (Throwable failure) {
      throw unchecked(failure);
    }
  }

  static int getInt(long address) {
    try {
      return (int) GET_INT.invokeExact(address);
    } catch (Throwable failure) {
      throw unchecked(failure);
    }
  }

  static void putInt(long address, int value) {
    try {
      PUT_INT.invokeExact(address, value);
    } catch (Throwable failure) {
      throw unchecked(failure);
    }
  }

  static long getLong(long address) {
    try {
      return (long) GET_LONG.invokeExact(address);
    } catch (Throwable failure) {
      throw unchecked(failure);
    }
  }

  static void putLong(long address, long value) {
    try {
      PUT_LONG.invokeExact(address, value);
    } catch (Throwable failure) {
      throw unchecked(failure);
    }
  }

  static void fill(long address, long bytes, byte value) {
    try {
      FILL.invokeExact(address, bytes, value);
    } catch (Throwable failure) {
      throw unchecked(failure);
    }
  }

  /** Each end is an array and an offset in it, or null and an address. */
  static void copy(Object from, long fromOffset, Object to, long toOffset, long bytes) {
    try {
      COPY.invokeExact(from, fromOffset, to, toOffset, bytes);
    } catch (Throwable failure) {
      throw unchecked(failure);
    }
  }

  static boolean getBit(long address, int index) {
    return (getByte(address + (index >>> 3)) >> (index & 7) & 1) != 0;
  }

  static void putBit(long address, int index, boolean value) {
    long at = address + (index >>> 3);
    putByte(at, (byte) (getByte(at) & ~(1 << (index & 7)) | (value ? 1 : 0) << (index & 7)));
  }
}
