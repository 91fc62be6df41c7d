package udfkit.shim.hive;

import java.io.File;
import java.sql.Timestamp;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.exec.MapredContext;
import org.apache.hadoop.hive.ql.session.SessionState;
import udfkit.shim.runtime.Host;
import udfkit.shim.runtime.HostProvider;

/** Hive, which ships the session's settings to its tasks by itself. */
final class HiveHost extends Host {
  private static final long serialVersionUID = 1;

  /** The engine that is making a function's class now: Hive, or another that runs Hive's classes. */
  static Host current(String function) {
    Host other = HostProvider.find(function);
    return other != null ? other : new HiveHost();
  }

  private static Configuration configuration() {
    if (MapredContext.get() != null) {
      return MapredContext.get().getJobConf();
    }
    return SessionState.get() != null ? SessionState.get().getConf() : new Configuration(false);
  }

  @Override
  public Map<String, String> settings() {
    Map<String, String> settings = new HashMap<>();
    Configuration configuration = configuration();
    for (Map.Entry<String, String> setting : configuration) {
      if (!isDefault(configuration, setting.getKey(), setting.getValue())) {
        settings.put(setting.getKey(), setting.getValue());
      }
    }
    return settings;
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

  @Override
  public ZoneId zone() {
    String name = configuration().getTrimmed(ZONE, "LOCAL");
    return name.equalsIgnoreCase("LOCAL") ? ZoneId.systemDefault() : ZoneId.of(name, ZoneId.SHORT_IDS);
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

  @Override
  public LocalDateTime wallClock(Timestamp timestamp) {
    return timestamp.toLocalDateTime();
  }

  @Override
  public Timestamp timestamp(LocalDateTime wallClock) {
    return Timestamp.valueOf(wallClock);
  }
}
