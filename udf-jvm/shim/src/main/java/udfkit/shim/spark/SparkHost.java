package udfkit.shim.spark;

import java.sql.Timestamp;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.SparkFiles;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.util.TaskCompletionListener;
import udfkit.shim.runtime.Host;

/** Spark. It ships only settings that start with "spark" to executors, so all are carried here. */
final class SparkHost extends Host {
  private static final long serialVersionUID = 1;

  private final HashMap<String, String> settings = new HashMap<>();
  private String zoneName;
  private transient ZoneId zone;

  static SparkHost capture() {
    SparkHost host = new SparkHost();
    SQLConf session = SQLConf.get();
    session.getAllConfs().foreach(setting -> host.settings.put(setting._1(), setting._2()));
    host.zoneName = DateTimeUtils.getZoneId(session.sessionLocalTimeZone()).getId();
    return host;
  }

  @Override
  public Map<String, String> settings() {
    return new HashMap<>(settings);
  }

  @Override
  public ZoneId zone() {
    if (zone == null) {
      zone = ZoneId.of(zoneName);
    }
    return zone;
  }

  @Override
  public List<String> files() {
    return new ArrayList<>(Collections.singleton(SparkFiles.get("")));
  }

  /** Each task has its own copy of a plan; on the driver, threads share one. */
  @Override
  public boolean sharesFunctions() {
    return TaskContext.get() == null;
  }

  @Override
  public void afterTask(Runnable cleanup) {
    TaskContext task = TaskContext.get();
    if (task != null && !task.isCompleted()) {
      task.addTaskCompletionListener((TaskCompletionListener) ended -> cleanup.run());
    }
  }

  LocalDateTime wallClock(long micros) {
    return LocalDateTime.ofInstant(DateTimeUtils.microsToInstant(micros), zone());
  }

  long micros(LocalDateTime wallClock) {
    return DateTimeUtils.instantToMicros(wallClock.atZone(zone()).toInstant());
  }

  @Override
  public LocalDateTime wallClock(Timestamp timestamp) {
    return wallClock(DateTimeUtils.fromJavaTimestamp(timestamp));
  }

  @Override
  public Timestamp timestamp(LocalDateTime wallClock) {
    return DateTimeUtils.toJavaTimestamp(micros(wallClock));
  }
}
