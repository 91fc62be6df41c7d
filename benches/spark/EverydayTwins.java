import static org.apache.spark.sql.types.DataTypes.BooleanType;
import static org.apache.spark.sql.types.DataTypes.DoubleType;
import static org.apache.spark.sql.types.DataTypes.LongType;
import static org.apache.spark.sql.types.DataTypes.StringType;

import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.UDFRegistration;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.api.java.UDF2;

/** {@link Bodies} as Spark's own Java UDFs. Each has its own lambda, so that the JIT can inline its body. */
public final class EverydayTwins {
  private EverydayTwins() {}

  public static void register(SparkSession spark) {
    UDFRegistration udf = spark.udf();
    udf.register("java_clean_email", (UDF1<String, String>) a -> a == null ? null : Bodies.cleanEmail(a), StringType);
    udf.register("java_phone_digits", (UDF1<String, String>) a -> a == null ? null : Bodies.phoneDigits(a), StringType);
    udf.register("java_slug", (UDF1<String, String>) a -> a == null ? null : Bodies.slug(a), StringType);
    udf.register("java_squeeze", (UDF1<String, String>) a -> a == null ? null : Bodies.squeeze(a), StringType);
    udf.register("java_initials", (UDF1<String, String>) a -> a == null ? null : Bodies.initials(a), StringType);
    udf.register("java_mask_card", (UDF1<String, String>) a -> a == null ? null : Bodies.maskCard(a), StringType);
    udf.register("java_order_code", (UDF2<String, Long, String>) (a, b) -> a == null || b == null ? null : Bodies.orderCode(a, b), StringType);
    udf.register("java_price_label", (UDF1<Double, String>) a -> a == null ? null : Bodies.priceLabel(a), StringType);
    udf.register("java_sorted_tags", (UDF1<String, String>) a -> a == null ? null : Bodies.sortedTags(a), StringType);
    udf.register("java_url_host", (UDF1<String, String>) a -> a == null ? null : Bodies.urlHost(a), StringType);
    udf.register("java_ip_number", (UDF1<String, Long>) a -> a == null ? null : Bodies.ipNumber(a), LongType);
    udf.register("java_passes_luhn", (UDF1<String, Boolean>) a -> a == null ? null : Bodies.passesLuhn(a), BooleanType);
    udf.register("java_price_band", (UDF1<Double, String>) a -> a == null ? null : Bodies.priceBand(a), StringType);
    udf.register("java_depot_km", (UDF2<Double, Double, Double>) (a, b) -> a == null || b == null ? null : Bodies.depotKm(a, b), DoubleType);
    udf.register("java_order_number", (UDF1<String, String>) a -> a == null ? null : Bodies.orderNumber(a), StringType);
    udf.register("java_browser", (UDF1<String, String>) a -> a == null ? null : Bodies.browser(a), StringType);
  }
}
