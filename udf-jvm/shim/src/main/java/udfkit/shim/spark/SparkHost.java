package udfkit.shim.spark;

import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import org.apache.spark.SparkFiles;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.QueryPlanningTracker;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.util.TaskCompletionListener;
import scala.Option;
import udfkit.shim.runtime.Host;
import udfkit.shim.runtime.Plan;

/** Spark. It ships only settings that start with "spark" to executors, so all are carried here. */
final class SparkHost extends Host {
  private static final long serialVersionUID = 1;
  /** When each analysis that is running first met one of our functions. */
  private static final Map<QueryPlanningTracker, Long> STARTS = Collections.synchronizedMap(new WeakHashMap<>());

  private final HashMap<String, String> settings;
  private final String zoneName;
  private final long queryStart;
  private transient ZoneId zone;

  private SparkHost(HashMap<String, String> settings, String zoneName, long queryStart) {
    this.settings = settings;
    this.zoneName = zoneName;
    this.queryStart = queryStart;
  }

  /** Inside a view, `SQLConf.get` has only those of Spark's own settings that the view was created with. */
  static SparkHost capture() {
    HashMap<String, String> settings = new HashMap<>();
    if (TaskContext.get() == null && SparkSession.getActiveSession().isDefined()) {
      copy(SparkSession.getActiveSession().get().sessionState().conf(), settings);
    }
    SQLConf nearest = SQLConf.get();
    copy(nearest, settings);
    Option<QueryPlanningTracker> analysis = QueryPlanningTracker.get();
    long now = System.currentTimeMillis();
    long start = analysis.isDefined() ? STARTS.computeIfAbsent(analysis.get(), first -> now) : now;
    return new SparkHost(settings, DateTimeUtils.getZoneId(nearest.sessionLocalTimeZone()).getId(), start);
  }

  private static void copy(SQLConf from, Map<String, String> to) {
    from.getAllConfs().foreach(setting -> to.put(setting._1(), setting._2()));
  }

  SparkHost startedAt(long millis) {
    return new SparkHost(settings, zoneName, millis);
  }

  /** The settings on which a call's results depend. */
  Map<String, String> settingsReadBy(Plan plan) {
    Map<String, String> read = settings();
    if (plan.settingsRead != null) {
      read.keySet().retainAll(plan.settingsRead);
    }
    return read;
  }

  @Override
  public boolean hasInstants() {
    return true;
  }

  @Override
  public long queryStart() {
    return queryStart;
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
}
