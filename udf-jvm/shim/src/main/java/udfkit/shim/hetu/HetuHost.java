package udfkit.shim.hetu;

import java.io.File;
import java.net.URISyntaxException;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import udfkit.shim.runtime.Host;

/** HetuEngine, which tells a function nothing of its session, query or task. */
final class HetuHost extends Host {
  private static final long serialVersionUID = 1;

  @Override
  public Map<String, String> settings() {
    return new HashMap<>();
  }

  @Override
  public ZoneId zone() {
    return ZoneOffset.UTC;
  }

  /** A function that asks for either then fails, where a guess would give a wrong answer. */
  @Override
  protected void addClock(Map<String, String> settings) {
    settings.put(ZONE, "unknown in HetuEngine");
    settings.put(QUERY_START, "unknown in HetuEngine");
  }

  /** The folder `data`, which holds this JAR's folder `externalFunctions`. */
  @Override
  public List<String> files() {
    try {
      File jar = new File(HetuHost.class.getProtectionDomain().getCodeSource().getLocation().toURI());
      return new ArrayList<>(Collections.singleton(jar.getParentFile().getParent()));
    } catch (URISyntaxException failure) {
      throw new IllegalStateException("cannot find the folder of the JAR: " + failure, failure);
    }
  }

  @Override
  public boolean sharesFunctions() {
    return false;
  }

  @Override
  public void afterTask(Runnable cleanup) {}
}
