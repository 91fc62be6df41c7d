package udfkit.shim;

import java.io.Serializable;
import java.sql.Timestamp;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;

/** What differs between Hive and Spark. A host is made while a query is planned, and travels with it. */
abstract class Host implements Serializable {
  private static final long serialVersionUID = 1;
  static final String ZONE = "hive.local.time.zone";
  private static final boolean HAS_SPARK_SQL = hasClass("org.apache.spark.sql.internal.SQLConf");

  private final long queryStart = System.currentTimeMillis();

  static Host current() {
    return HAS_SPARK_SQL && SparkHost.isRunning() ? SparkHost.capture() : new HiveHost();
  }

  static boolean hasClass(String name) {
    try {
      Class.forName(name, false, Host.class.getClassLoader());
      return true;
    } catch (ClassNotFoundException absent) {
      return false;
    }
  }

  /** The session's settings, in a map that the caller may change. */
  abstract Map<String, String> settings();

  abstract ZoneId zone();

  /** The files and folders where ADD FILE puts things, in a list that the caller may change. */
  abstract List<String> files();

  /** Whether several threads may call one function object at once, here and now. */
  abstract boolean sharesFunctions();

  abstract void closeAfterTask(Site site);

  abstract LocalDateTime wallClock(Timestamp timestamp);

  abstract Timestamp timestamp(LocalDateTime wallClock);

  final void writeSettings(Wire wire) {
    Map<String, String> settings = settings();
    ZoneId zone = zone().normalized();
    settings.put(ZONE, zone.equals(ZoneOffset.UTC) ? "UTC" : zone.getId());
    settings.put("udfkit.query.start", Long.toString(queryStart));
    wire.putInt(settings.size());
    settings.forEach((key, value) -> wire.putString(key).putString(value));
  }
}
