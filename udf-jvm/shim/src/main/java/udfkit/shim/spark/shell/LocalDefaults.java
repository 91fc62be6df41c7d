package udfkit.shim.spark.shell;

import java.io.File;

/** Keeps Spark's files and sockets to itself. spark-submit has put the user's settings in the same properties. */
final class LocalDefaults {
  private LocalDefaults() {}

  static void apply(String scratch) {
    setUnlessGiven("spark.sql.warehouse.dir", new File(scratch, "warehouse").toURI().toString());
    setUnlessGiven("derby.stream.error.file", new File(scratch, "derby.log").getPath());
    // A metastore that is already here may hold the user's tables.
    if (!new File("metastore_db").exists()) {
      setUnlessGiven("derby.system.home", scratch);
    }
    if (System.getProperty("spark.master", "local").startsWith("local")) {
      setUnlessGiven("spark.driver.host", "127.0.0.1");
      setUnlessGiven("spark.driver.bindAddress", "127.0.0.1");
      setUnlessGiven("spark.ui.enabled", "false");
      setUnlessGiven("spark.sql.shuffle.partitions", String.valueOf(Runtime.getRuntime().availableProcessors()));
    }
  }

  private static void setUnlessGiven(String key, String value) {
    System.getProperties().putIfAbsent(key, value);
  }
}
