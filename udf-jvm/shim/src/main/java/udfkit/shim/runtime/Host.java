package udfkit.shim.runtime;

import java.io.Serializable;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;

/** What differs between engines. A host is made while a query is planned, and travels with it. */
public abstract class Host implements Serializable {
  private static final long serialVersionUID = 1;
  public static final String ZONE = "hive.local.time.zone";
  public static final String QUERY_START = "udfkit.query.start";

  private final long made = System.currentTimeMillis();

  public static boolean hasClass(String name) {
    try {
      Class.forName(name, false, Host.class.getClassLoader());
      return true;
    } catch (ClassNotFoundException absent) {
      return false;
    }
  }

  /** The session's settings, in a map that the caller may change. */
  public abstract Map<String, String> settings();

  public abstract ZoneId zone();

  /** Whether any of the host's timestamps are instants. If not, every result is wall-clock time. */
  public boolean hasInstants() {
    return false;
  }

  /** When the query started, in milliseconds since 1970. By default, when this host was made. */
  public long queryStart() {
    return made;
  }

  /** The files and folders where ADD FILE puts things, in a list that the caller may change. */
  public abstract List<String> files();

  /** Whether several threads may call one function object at once, here and now. */
  public abstract boolean sharesFunctions();

  /** Runs `cleanup` when the running task ends, unless the host closes its functions by itself. */
  public abstract void afterTask(Runnable cleanup);

  /** Adds the settings from which functions take the session's zone and the query's start. */
  protected void addClock(Map<String, String> settings) {
    ZoneId zone = zone().normalized();
    settings.put(ZONE, zone.equals(ZoneOffset.UTC) ? "UTC" : zone.getId());
    settings.put(QUERY_START, Long.toString(queryStart()));
  }

  final void writeSettings(Wire wire) {
    Map<String, String> settings = settings();
    addClock(settings);
    wire.putInt(settings.size());
    settings.forEach((key, value) -> wire.putString(key).putString(value));
  }
}
