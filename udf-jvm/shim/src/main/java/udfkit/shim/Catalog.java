package udfkit.shim;

import udfkit.shim.spark.SparkCatalog;

/** The name under which users configure the catalog: `udfkit.CRATE.Catalog`. */
public final class Catalog extends SparkCatalog {
  public Catalog() {}
}
