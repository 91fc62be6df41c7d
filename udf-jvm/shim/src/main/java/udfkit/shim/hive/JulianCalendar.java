package udfkit.shim.hive;

import java.sql.Timestamp;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Date;

/**
 * The dates and timestamps of java.sql, which Hive 2 and Spark's wrappers use. They are instants that
 * print in the JVM's zone, in the Julian calendar before 1582, and with no zone's history before 1900.
 * An early value is converted by its printed fields, so that a function sees what the query shows.
 */
@SuppressWarnings("deprecation")
final class JulianCalendar {
  /** From this day on, java.sql and java.time agree in every zone. */
  private static final long FIRST_MODERN_DAY = LocalDate.of(1901, 1, 1).toEpochDay();

  private JulianCalendar() {}

  static boolean isModernDay(long days) {
    return days >= FIRST_MODERN_DAY;
  }

  private static boolean isModernSecond(long seconds) {
    return isModernDay(seconds / 86_400);
  }

  static LocalDate date(Date date) {
    // The year counts from 1900, and the class does not tell its era.
    int year = date.getYear() + 1900;
    boolean isBeforeChrist = date.getTime() < 0 && date.getTime() < new Date(1 - 1900, 0, 1).getTime();
    try {
      return LocalDate.of(isBeforeChrist ? 1 - year : year, date.getMonth() + 1, date.getDate());
    } catch (DateTimeException julianLeapDay) {
      throw new IllegalStateException("a Rust function cannot take a leap day that only the Julian calendar has");
    }
  }

  static long seconds(Timestamp timestamp, boolean asInstant) {
    long seconds = Math.floorDiv(timestamp.getTime(), 1000L);
    if (asInstant && isModernSecond(seconds)) {
      return seconds;
    }
    LocalDateTime wallClock =
        date(timestamp).atTime(timestamp.getHours(), timestamp.getMinutes(), timestamp.getSeconds());
    return wallClock.atZone(asInstant ? ZoneId.systemDefault() : ZoneOffset.UTC).toEpochSecond();
  }

  static Timestamp timestamp(long seconds, int nanos, boolean isInstant) {
    Instant instant = Instant.ofEpochSecond(seconds, nanos);
    if (isInstant && isModernSecond(seconds)) {
      return Timestamp.from(instant);
    }
    LocalDateTime wallClock = LocalDateTime.ofInstant(instant, isInstant ? ZoneId.systemDefault() : ZoneOffset.UTC);
    // Timestamp.valueOf would take the later pass of a repeated hour, where every other host takes the earlier.
    return isModernSecond(seconds)
        ? Timestamp.from(wallClock.atZone(ZoneId.systemDefault()).toInstant())
        : Timestamp.valueOf(wallClock);
  }
}
