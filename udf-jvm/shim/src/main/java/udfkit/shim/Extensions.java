package udfkit.shim;

import java.util.function.Consumer;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.SparkSessionExtensionsProvider;
import scala.runtime.BoxedUnit;
import udfkit.shim.spark.Twin;

/** What Spark finds in a JAR on its class path, or in `spark.sql.extensions`: `udfkit.CRATE.Extensions`. */
public final class Extensions implements SparkSessionExtensionsProvider {
  public Extensions() {}

  @Override
  @SuppressWarnings("unchecked")
  public BoxedUnit apply(SparkSessionExtensions extensions) {
    ((Consumer<SparkSessionExtensions>) Twin.make("Sessions$Extender")).accept(extensions);
    return BoxedUnit.UNIT;
  }
}
