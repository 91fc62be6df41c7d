package udfkit.shim.spark.batch;

import java.util.Locale;
import org.apache.spark.sql.internal.SQLConf;

/** The session's settings for batches. */
final class Settings {
  private static final String ENABLED = "spark.udfkit.batch.enabled";
  private static final String ROWS = "spark.udfkit.batch.rows";
  private static final String AGGREGATE_BYTES = "spark.udfkit.batch.aggregateBytes";

  private Settings() {}

  /** Batches are made by generated stages, so they are off when those are. */
  static boolean enabled(SQLConf conf) {
    String value = conf.getConfString(ENABLED, "true").trim().toLowerCase(Locale.ROOT);
    if (!value.equals("true") && !value.equals("false")) {
      throw new IllegalArgumentException(ENABLED + " must be true or false, not " + value);
    }
    return value.equals("true") && conf.wholeStageEnabled();
  }

  /** The most rows that a slice is meant to have. */
  static int rows(SQLConf conf) {
    return (int) number(conf, ROWS, 4096, 1 << 20);
  }

  /** The memory that a task's groups may take before they are flushed. */
  static long aggregateBytes(SQLConf conf) {
    return number(conf, AGGREGATE_BYTES, 64 << 20, 1L << 40);
  }

  private static long number(SQLConf conf, String key, long otherwise, long most) {
    String value = conf.getConfString(key, Long.toString(otherwise)).trim();
    long number = value.matches("[0-9]{1,18}") ? Long.parseLong(value) : 0;
    if (number < 1 || number > most) {
      throw new IllegalArgumentException(key + " must be a number from 1 to " + most + ", not " + value);
    }
    return number;
  }
}
