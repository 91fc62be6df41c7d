package udfkit.shim.hive;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.sql.Date;
import java.sql.Timestamp;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import org.apache.hadoop.hive.serde2.io.DateWritable;
import org.apache.hadoop.hive.serde2.io.TimestampWritable;
import udfkit.shim.runtime.Host;

/**
 * Dates and timestamps as Hive holds them: java.sql's classes before 3.1, and since then its own,
 * which the shim cannot link against.
 */
final class HiveCalendar {
  private static final String TYPES = "org.apache.hadoop.hive.common.type.";
  private static final String WRITABLES = "org.apache.hadoop.hive.serde2.io.";
  private static final boolean OWN_CLASSES = Host.hasClass(WRITABLES + "DateWritableV2");

  private HiveCalendar() {}

  static int days(Object date) {
    if (date instanceof Date) {
      return (int) ((Date) date).toLocalDate().toEpochDay();
    }
    return (Integer) call(Own.DAYS, date);
  }

  static Object dateWritable(int days) {
    if (!OWN_CLASSES) {
      return new DateWritable(Date.valueOf(LocalDate.ofEpochDay(days)));
    }
    return call(Own.DATE_WRITABLE, days);
  }

  static LocalDateTime wallClock(Object timestamp, Host host) {
    if (timestamp instanceof Timestamp) {
      return host.wallClock((Timestamp) timestamp);
    }
    long seconds = (Long) call(Own.SECONDS, timestamp);
    return LocalDateTime.ofEpochSecond(seconds, (Integer) call(Own.NANOS, timestamp), ZoneOffset.UTC);
  }

  static Object timestampWritable(LocalDateTime wallClock, Host host) {
    if (!OWN_CLASSES) {
      return new TimestampWritable(host.timestamp(wallClock));
    }
    try {
      long seconds = wallClock.toEpochSecond(ZoneOffset.UTC);
      return Own.TIMESTAMP_WRITABLE.invoke(Own.TIMESTAMP.invoke(seconds, wallClock.getNano()));
    } catch (Throwable failure) {
      throw unusable(failure);
    }
  }

  private static Object call(MethodHandle method, Object argument) {
    try {
      return method.invoke(argument);
    } catch (Throwable failure) {
      throw unusable(failure);
    }
  }

  private static IllegalStateException unusable(Throwable failure) {
    return new IllegalStateException("cannot use this Hive's date classes: " + failure, failure);
  }

  /** Loaded on Hive 3.1 and later alone. */
  private static final class Own {
    static final MethodHandle DAYS;
    static final MethodHandle SECONDS;
    static final MethodHandle NANOS;
    static final MethodHandle TIMESTAMP;
    static final MethodHandle DATE_WRITABLE;
    static final MethodHandle TIMESTAMP_WRITABLE;

    static {
      MethodHandles.Lookup lookup = MethodHandles.publicLookup();
      try {
        Class<?> timestamp = Class.forName(TYPES + "Timestamp");
        DAYS = lookup.unreflect(Class.forName(TYPES + "Date").getMethod("toEpochDay"));
        SECONDS = lookup.unreflect(timestamp.getMethod("toEpochSecond"));
        NANOS = lookup.unreflect(timestamp.getMethod("getNanos"));
        TIMESTAMP = lookup.unreflect(timestamp.getMethod("ofEpochSecond", long.class, int.class));
        Class<?> dateWritable = Class.forName(WRITABLES + "DateWritableV2");
        DATE_WRITABLE = lookup.unreflectConstructor(dateWritable.getConstructor(int.class));
        Class<?> timestampWritable = Class.forName(WRITABLES + "TimestampWritableV2");
        TIMESTAMP_WRITABLE = lookup.unreflectConstructor(timestampWritable.getConstructor(timestamp));
      } catch (ReflectiveOperationException failure) {
        throw unusable(failure);
      }
    }
  }
}
