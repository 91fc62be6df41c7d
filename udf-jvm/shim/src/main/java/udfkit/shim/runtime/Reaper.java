package udfkit.shim.runtime;

import java.lang.ref.PhantomReference;
import java.lang.ref.ReferenceQueue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Frees native memory once: when asked to, or else when its Java owner is garbage. */
public final class Reaper extends PhantomReference<Object> {
  private static final ReferenceQueue<Object> DEAD = new ReferenceQueue<>();
  private static final Set<Reaper> LIVE = ConcurrentHashMap.newKeySet();

  static {
    Thread thread = new Thread(Reaper::reap, Library.PACKAGE + " reaper");
    thread.setDaemon(true);
    thread.start();
  }

  private final Runnable destroy;

  /** `destroy` must not refer to `owner`, which would then never be garbage. */
  public Reaper(Object owner, Runnable destroy) {
    super(owner, DEAD);
    this.destroy = destroy;
    LIVE.add(this);
  }

  public void free() {
    if (LIVE.remove(this)) {
      destroy.run();
    }
  }

  private static void reap() {
    while (true) {
      try {
        ((Reaper) DEAD.remove()).free();
      } catch (InterruptedException meantForAnother) {
        // The thread inherits a task's thread group, which a host may interrupt as a whole.
        continue;
      }
    }
  }
}
