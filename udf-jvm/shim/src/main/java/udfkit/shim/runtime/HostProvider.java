package udfkit.shim.runtime;

/** How a Hive class reaches Spark when it runs there, without linking against it. */
public interface HostProvider {
  /** The running engine as a host, or null if it is only on the class path. */
  Host current(String function);

  /** Spark's host if Spark is making the class of this function, and else null. */
  static Host find(String function) {
    if (!Host.hasClass("org.apache.spark.sql.internal.SQLConf")) {
      return null;
    }
    try {
      Class<?> provider = Class.forName(Library.PACKAGE + ".spark.SparkHostProvider");
      return ((HostProvider) provider.getConstructor().newInstance()).current(function);
    } catch (ReflectiveOperationException failure) {
      throw new IllegalStateException("the JAR of " + Library.CRATE + " is incomplete: " + failure, failure);
    }
  }
}
