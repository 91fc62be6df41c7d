package udfkit.shim;

import java.lang.ref.PhantomReference;
import java.lang.ref.ReferenceQueue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Frees the native half of a site that was never closed, once the site is garbage. */
final class Reaper extends PhantomReference<Site> {
  private static final ReferenceQueue<Site> DEAD = new ReferenceQueue<>();
  private static final Set<Reaper> LIVE = ConcurrentHashMap.newKeySet();

  static {
    Thread thread = new Thread(Reaper::reap, Library.PACKAGE + " reaper");
    thread.setDaemon(true);
    thread.start();
  }

  private final long handle;

  Reaper(Site site, long handle) {
    super(site, DEAD);
    this.handle = handle;
    LIVE.add(this);
  }

  void free() {
    if (LIVE.remove(this)) {
      Site.destroy(handle);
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
