package udfkit.shim.hive;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.sql.Date;
import java.sql.Timestamp;
import java.time.LocalDate;
import org.apache.hadoop.hive.serde2.io.DateWritable;
import org.apache.hadoop.hive.serde2.io.TimestampWritable;
import udfkit.shim.runtime.Host;

/**
 * Between Hive's dates and timestamps and Rust's days and seconds. Since 3.1, Hive has classes of its
 * own, which the shim cannot link against. Before that it has java.sql's: see {@link JulianCalendar}.
 */
final class HiveCalendar {
  private static final String TYPES = "org.apache.hadoop.hive.common.type.";
  private static final String WRITABLES = "org.apache.hadoop.hive.serde2.io.";
  /** Whether Hive has its own classes: wall-clock time in the proleptic Gregorian calendar, as in Rust. */
  static final boolean IS_PROLEPTIC = Host.hasClass(WRITABLES + "DateWritableV2");

  private HiveCalendar() {}

  static int days(Object date) {
    if (date instanceof Date) {
      return (int) JulianCalendar.date((Date) date).toEpochDay();
    }
    return (int) number(Own.DAYS, date);
  }

  static Object dateWritable(int days) {
    if (!IS_PROLEPTIC) {
      return new DateWritable(Date.valueOf(LocalDate.ofEpochDay(days)));
    }
    try {
      return (Object) Own.DATE_WRITABLE.invokeExact(days);
    } catch (Throwable failure) {
      throw Reflection.unusable(failure);
    }
  }

  static int fromVectorDays(int days) {
    return IS_PROLEPTIC || JulianCalendar.isModernDay(days) ? days : days(new DateWritable(days).get());
  }

  static int toVectorDays(int days) {
    return IS_PROLEPTIC || JulianCalendar.isModernDay(days) ? days : ((DateWritable) dateWritable(days)).getDays();
  }

  /** The seconds since 1970 of an instant or of a wall-clock time. */
  static long seconds(Object timestamp, boolean isInstant) {
    if (timestamp instanceof Timestamp) {
      return JulianCalendar.seconds((Timestamp) timestamp, isInstant);
    }
    return number(Own.SECONDS, timestamp);
  }

  static int nanos(Object timestamp) {
    return timestamp instanceof Timestamp ? ((Timestamp) timestamp).getNanos() : (int) number(Own.NANOS, timestamp);
  }

  static Object timestampWritable(long seconds, int nanos, boolean isInstant) {
    if (!IS_PROLEPTIC) {
      return new TimestampWritable(JulianCalendar.timestamp(seconds, nanos, isInstant));
    }
    try {
      return (Object) Own.TIMESTAMP_WRITABLE.invokeExact(seconds, nanos);
    } catch (Throwable failure) {
      throw Reflection.unusable(failure);
    }
  }

  /** A vector holds milliseconds, and beside them all the nanoseconds of the second. */
  static long fromVectorMillis(long millis, boolean isInstant) {
    return IS_PROLEPTIC ? Math.floorDiv(millis, 1000L) : JulianCalendar.seconds(new Timestamp(millis), isInstant);
  }

  static long toVectorMillis(long seconds, int nanos, boolean isInstant) {
    if (IS_PROLEPTIC) {
      return seconds * 1000 + nanos / 1_000_000;
    }
    return JulianCalendar.timestamp(seconds, nanos, isInstant).getTime();
  }

  private static long number(MethodHandle getter, Object value) {
    try {
      return (long) getter.invokeExact(value);
    } catch (Throwable failure) {
      throw Reflection.unusable(failure);
    }
  }

  /** Loaded on Hive 3.1 and later alone. */
  private static final class Own {
    static final MethodHandle DAYS;
    static final MethodHandle SECONDS;
    static final MethodHandle NANOS;
    static final MethodHandle DATE_WRITABLE;
    static final MethodHandle TIMESTAMP_WRITABLE;

    static {
      MethodHandles.Lookup lookup = MethodHandles.publicLookup();
      MethodType getter = MethodType.methodType(long.class, Object.class);
      try {
        Class<?> timestamp = Class.forName(TYPES + "Timestamp");
        DAYS = lookup.unreflect(Class.forName(TYPES + "Date").getMethod("toEpochDay")).asType(getter);
        SECONDS = lookup.unreflect(timestamp.getMethod("toEpochSecond")).asType(getter);
        NANOS = lookup.unreflect(timestamp.getMethod("getNanos")).asType(getter);
        DATE_WRITABLE =
            lookup
                .unreflectConstructor(Class.forName(WRITABLES + "DateWritableV2").getConstructor(int.class))
                .asType(MethodType.methodType(Object.class, int.class));
        MethodHandle ofSeconds = lookup.unreflect(timestamp.getMethod("ofEpochSecond", long.class, int.class));
        MethodHandle wrap =
            lookup.unreflectConstructor(Class.forName(WRITABLES + "TimestampWritableV2").getConstructor(timestamp));
        TIMESTAMP_WRITABLE =
            MethodHandles.filterReturnValue(ofSeconds, wrap)
                .asType(MethodType.methodType(Object.class, long.class, int.class));
      } catch (ReflectiveOperationException failure) {
        throw Reflection.unusable(failure);
      }
    }
  }
}
