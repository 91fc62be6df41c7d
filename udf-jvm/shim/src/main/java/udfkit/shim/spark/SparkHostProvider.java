package udfkit.shim.spark;

import org.apache.spark.SparkEnv;
import udfkit.shim.runtime.Host;
import udfkit.shim.runtime.HostProvider;

/** Found by name whenever Spark makes one of the crate's Hive classes. */
public final class SparkHostProvider implements HostProvider {
  public SparkHostProvider() {}

  @Override
  public Host current(String function) {
    return SparkEnv.get() != null ? SparkHost.capture() : null;
  }
}
