package udfkit.shim.hive;

import java.io.File;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.exec.MapredContext;
import org.apache.hadoop.hive.ql.session.SessionState;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDFOPNull;
import udfkit.shim.runtime.Host;
import udfkit.shim.runtime.HostProvider;
import udfkit.shim.runtime.Plan;

/** Hive as one query sees it. Hive ships the session's settings to its tasks by itself. */
final class HiveHost extends Host {
  private static final long serialVersionUID = 1;

  private final long queryStart = currentQueryStart();
  private final String zoneName = configuration().getTrimmed(ZONE, "");
  /** Hive 2 prints its instants in the JVM's zone. In any other, a function must get what Hive prints. */
  private final boolean hasInstants = !HiveCalendar.IS_PROLEPTIC && isJvmZone(zoneName);
  /** For a process that gets the plan without the settings, such as a map join's local task. */
  private final HashMap<String, String> plannedSettings = new HashMap<>();

  /** The engine that is making a function's class now: Hive, or another that runs Hive's classes. */
  static Host current(String function) {
    Host other = HostProvider.find(function);
    return other != null ? other : new HiveHost();
  }

  /**
   * The host for a call that is being initialised. Hive copies its functions from one that it made at
   * CREATE FUNCTION, so each query needs a new host; its tasks keep the one that came with the plan.
   */
  static Host renew(Host host) {
    return host instanceof HiveHost && isInSession() ? new HiveHost() : host;
  }

  private static boolean isInSession() {
    return MapredContext.get() == null && SessionState.get() != null;
  }

  /** The time that Hive's own current_timestamp() gives: a Timestamp in Hive 2, and later an Instant. */
  private static long currentQueryStart() {
    Object start = isInSession() ? Reflection.call(SessionState.get(), "getQueryCurrentTimestamp") : null;
    if (start == null) {
      return System.currentTimeMillis();
    }
    return start instanceof Instant ? ((Instant) start).toEpochMilli() : ((Timestamp) start).getTime();
  }

  @Override
  public long queryStart() {
    return queryStart;
  }

  static Configuration configuration() {
    if (MapredContext.get() != null) {
      return MapredContext.get().getJobConf();
    }
    return SessionState.get() != null ? SessionState.get().getConf() : new Configuration(false);
  }

  @Override
  public Map<String, String> settings() {
    if (MapredContext.get() == null && SessionState.get() == null) {
      return new HashMap<>(plannedSettings);
    }
    Map<String, String> settings = new HashMap<>();
    Configuration configuration = configuration();
    for (Map.Entry<String, String> setting : configuration) {
      if (!isDefault(configuration, setting.getKey(), setting.getValue())) {
        settings.put(setting.getKey(), setting.getValue());
      }
    }
    return settings;
  }

  /** Keeps the settings that a call reads, but none that Hive hides from its tasks. */
  void keepSettings(Plan plan) {
    if (isInSession() && (plan.settingsRead == null || !plan.settingsRead.isEmpty())) {
      plannedSettings.putAll(settings());
      if (plan.settingsRead != null) {
        plannedSettings.keySet().retainAll(plan.settingsRead);
      }
      HiveConf session = SessionState.get().getConf();
      // Each call would carry a copy of the query's text.
      plannedSettings.keySet().removeIf(key -> session.isHiddenConfig(key) || key.equals("hive.query.string"));
    }
  }

  /** There are thousands of these, and no other host shows a function its defaults. */
  private static boolean isDefault(Configuration configuration, String key, String value) {
    HiveConf.ConfVars known = HiveConf.getConfVars(key);
    if (known != null) {
      return value.equals(known.getDefaultValue());
    }
    String[] sources = configuration.getPropertySources(key);
    return sources != null && sources.length > 0 && sources[0].endsWith("-default.xml");
  }

  private static boolean isJvmZone(String name) {
    return name.isEmpty() || name.equalsIgnoreCase("LOCAL") || name.equals(ZoneId.systemDefault().getId());
  }

  @Override
  public ZoneId zone() {
    return isJvmZone(zoneName) ? ZoneId.systemDefault() : ZoneId.of(zoneName, ZoneId.SHORT_IDS);
  }

  @Override
  public boolean hasInstants() {
    return hasInstants;
  }

  @Override
  public List<String> files() {
    List<String> files = new ArrayList<>();
    if (SessionState.get() != null) {
      files.addAll(SessionState.get().list_resource(SessionState.ResourceType.FILE, null));
    }
    if (MapredContext.get() != null) {
      files.add(new File("").getAbsolutePath());
    }
    return files;
  }

  @Override
  public boolean sharesFunctions() {
    return false;
  }

  /** Hive's tasks close their functions. */
  @Override
  public void afterTask(Runnable cleanup) {}

  /** For a vector expression, which Hive never closes. It closes the functions that it has set up. */
  static void atTaskEnd(Runnable cleanup) {
    if (MapredContext.get() != null) {
      MapredContext.get().setup(new Cleanup(cleanup));
    }
  }

  /** A function only so that Hive closes it; any concrete one would do as its base. */
  private static final class Cleanup extends GenericUDFOPNull {
    private final Runnable cleanup;

    Cleanup(Runnable cleanup) {
      this.cleanup = cleanup;
    }

    @Override
    public void close() {
      cleanup.run();
    }
  }
}
