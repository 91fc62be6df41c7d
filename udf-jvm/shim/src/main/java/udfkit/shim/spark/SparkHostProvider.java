package udfkit.shim.spark;

import org.apache.spark.SparkEnv;
import udfkit.shim.runtime.Host;
import udfkit.shim.runtime.HostProvider;

/** Found by name whenever Spark initialises or makes one of the crate's Hive classes. */
public final class SparkHostProvider implements HostProvider {
  public SparkHostProvider() {}

  @Override
  public Host current(String function) {
    return SparkEnv.get() != null ? ((HostProvider) Twin.make("SparkHostProvider$Running")).current(function) : null;
  }

  /** The provider in a running Spark. */
  public static final class Running implements HostProvider {
    public Running() {}

    @Override
    public Host current(String function) {
      Sessions.installInActive();
      return SparkHost.capture();
    }
  }
}
