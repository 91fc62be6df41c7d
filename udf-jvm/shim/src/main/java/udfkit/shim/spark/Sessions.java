package udfkit.shim.spark;

import java.util.Collections;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import scala.Option;
import udfkit.shim.runtime.Library;

/** Decides, once for each session, between the native expressions and the fall-back to the Hive classes. */
public final class Sessions {
  static final Logger LOG = LoggerFactory.getLogger(Library.PACKAGE);

  /** The sessions that were seen, and whether each has the native expressions. */
  private static final Map<SparkSession, Boolean> IS_NATIVE = Collections.synchronizedMap(new WeakHashMap<>());
  private static final AtomicBoolean HAS_WARNED = new AtomicBoolean();

  /** Checked when first needed, which is never on an executor. */
  private static final class Natives {
    static final String PROBLEM = Linkage.problem("Installer");
  }

  interface Installation {
    void run() throws ReflectiveOperationException;
  }

  /** Extends the sessions that Spark has yet to make. */
  public static final class Extender implements Consumer<SparkSessionExtensions> {
    public Extender() {}

    @Override
    public void accept(SparkSessionExtensions extensions) {
      tryNatives(() -> Installer.extend(extensions, true));
    }
  }

  private Sessions() {}

  /** Returns whether there is an active session, and it has the native expressions. */
  static boolean installInActive() {
    Option<SparkSession> active = TaskContext.get() == null ? SparkSession.getActiveSession() : Option.empty();
    return active.isDefined() && install(active.get(), () -> Installer.installInRunning(active.get()));
  }

  /** Holds no lock meanwhile: Spark calls it from class initialisers, and under locks of its own. */
  static boolean install(SparkSession session, Installation installation) {
    Boolean known = IS_NATIVE.putIfAbsent(session, true);
    if (known != null) {
      return known;
    }
    if (tryNatives(installation)) {
      return true;
    }
    IS_NATIVE.put(session, false);
    try {
      FallBack.install(session);
    } catch (ReflectiveOperationException | LinkageError failure) {
      LOG.warn("Values that Spark alters for a Hive class cannot be refused: {}", failure.toString());
    }
    return false;
  }

  private static boolean tryNatives(Installation installation) {
    String problem = Natives.PROBLEM;
    if (problem == null) {
      try {
        installation.run();
        return true;
      } catch (ReflectiveOperationException | LinkageError | ClassCastException failure) {
        problem = failure.toString();
      }
    }
    if (!HAS_WARNED.getAndSet(true)) {
      LOG.warn("{} runs as Hive classes, which is slower, as it does not fit this Spark: {}", Library.CRATE, problem);
    }
    return false;
  }
}
