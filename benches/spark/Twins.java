import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.spark.sql.functions.udaf;
import static org.apache.spark.sql.types.DataTypes.IntegerType;
import static org.apache.spark.sql.types.DataTypes.LongType;
import static org.apache.spark.sql.types.DataTypes.StringType;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.filter.FilteringParserDelegate;
import com.fasterxml.jackson.core.filter.JsonPointerBasedFilter;
import com.fasterxml.jackson.core.filter.TokenFilter;
import java.io.IOException;
import java.io.Serializable;
import java.net.URI;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.LocalDate;
import java.util.HexFormat;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.sql.Encoder;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.UDFRegistration;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.api.java.UDF2;
import org.apache.spark.sql.api.java.UDF3;
import org.apache.spark.sql.expressions.Aggregator;
import scala.Tuple2;

/**
 * The raced functions as Spark's own Java UDFs and Aggregators, written for speed: whatever can be
 * is made once in each task. They do only what the races ask, and so less than Hive's functions.
 */
public final class Twins {
  private Twins() {}

  public static void register(SparkSession spark) {
    UDFRegistration udf = spark.udf();
    udf.register("java_abs", (UDF1<Long, Long>) n -> n == null ? null : Math.abs(n), LongType);
    udf.register("java_lower", (UDF1<String, String>) s -> s == null ? null : s.toLowerCase(Locale.ROOT), StringType);
    udf.register("java_concat", (UDF2<String, String, String>) (s, t) -> s == null || t == null ? null : s.concat(t), StringType);
    udf.register("java_substr", (UDF3<String, Integer, Integer, String>) Twins::substr, StringType);
    udf.register("java_year", (UDF1<LocalDate, Integer>) d -> d == null ? null : d.getYear(), IntegerType);
    udf.register("java_md5", new Md5(), StringType);
    udf.register("java_levenshtein", new Levenshtein(), IntegerType);
    udf.register("java_get_json_object", new JsonPath(), StringType);
    udf.register("java_regexp_extract", new RegexpExtract(), StringType);
    udf.register("java_parse_url", (UDF2<String, String, String>) (url, host) -> url == null ? null : new URI(url).getHost(), StringType);
    udf.register("java_avg", udaf(new Average(), Encoders.DOUBLE()));
    udf.register("java_corr", udaf(new Correlation(), Encoders.tuple(Encoders.DOUBLE(), Encoders.LONG())));
  }

  private static String substr(String s, Integer from, Integer length) {
    return s == null ? null : s.substring(Math.min(from - 1, s.length()), Math.min(from - 1 + length, s.length()));
  }

  @SuppressWarnings("serial")
  private static final class Md5 implements UDF1<String, String> {
    private transient MessageDigest digest;

    @Override
    public String call(String s) throws NoSuchAlgorithmException {
      if (digest == null) {
        digest = MessageDigest.getInstance("MD5");
      }
      return s == null ? null : HexFormat.of().formatHex(digest.digest(s.getBytes(UTF_8)));
    }
  }

  @SuppressWarnings("serial")
  private static final class Levenshtein implements UDF2<String, String, Integer> {
    private int[] costs = new int[0];

    @Override
    public Integer call(String s, String t) {
      if (s == null || t == null) {
        return null;
      }
      int[] row = costs = costs.length > t.length() ? costs : new int[t.length() + 1];
      for (int j = 0; j <= t.length(); j++) {
        row[j] = j;
      }
      for (int i = 0; i < s.length(); i++) {
        int diagonal = row[0];
        int left = row[0] = i + 1;
        char letter = s.charAt(i);
        for (int j = 0; j < t.length(); j++) {
          int above = row[j + 1];
          left = row[j + 1] = Math.min(Math.min(above, left) + 1, diagonal + (letter == t.charAt(j) ? 0 : 1));
          diagonal = above;
        }
      }
      return row[t.length()];
    }
  }

  /** Streams the document, and stops at the value. */
  @SuppressWarnings("serial")
  private static final class JsonPath implements UDF2<String, String, String> {
    private static final JsonFactory JSON = new JsonFactory();
    private transient TokenFilter filter;

    @Override
    public String call(String json, String constantPath) throws IOException {
      if (json == null) {
        return null;
      } else if (filter == null) {
        filter = new JsonPointerBasedFilter(constantPath.substring(1).replace('.', '/'));
      }
      try (JsonParser parser = new FilteringParserDelegate(JSON.createParser(json), filter, TokenFilter.Inclusion.ONLY_INCLUDE_ALL, false)) {
        return parser.nextToken() == null ? null : parser.getText();
      }
    }
  }

  @SuppressWarnings("serial")
  private static final class RegexpExtract implements UDF3<String, String, Integer, String> {
    private transient Matcher matcher;

    @Override
    public String call(String s, String constantPattern, Integer group) {
      if (matcher == null) {
        matcher = Pattern.compile(constantPattern).matcher("");
      }
      return s == null ? null : matcher.reset(s).find() ? matcher.group(group) : "";
    }
  }

  /** A buffer of sums, which changes in place. Spark's encoder reads it as a bean. */
  @SuppressWarnings("serial")
  public static final class Sums implements Serializable {
    private double[] values;

    public double[] getValues() {
      return values;
    }

    public void setValues(double[] values) {
      this.values = values;
    }
  }

  @SuppressWarnings("serial")
  private abstract static class Summing<T> extends Aggregator<T, Sums, Double> {
    private final int size;

    Summing(int size) {
      this.size = size;
    }

    @Override
    public Sums zero() {
      Sums sums = new Sums();
      sums.values = new double[size];
      return sums;
    }

    @Override
    public Sums merge(Sums sums, Sums more) {
      for (int i = 0; i < size; i++) {
        sums.values[i] += more.values[i];
      }
      return sums;
    }

    @Override
    public Encoder<Sums> bufferEncoder() {
      return Encoders.bean(Sums.class);
    }

    @Override
    public Encoder<Double> outputEncoder() {
      return Encoders.DOUBLE();
    }
  }

  @SuppressWarnings("serial")
  private static final class Average extends Summing<Double> {
    Average() {
      super(2);
    }

    @Override
    public Sums reduce(Sums sums, Double x) {
      if (x != null) {
        sums.values[0]++;
        sums.values[1] += x;
      }
      return sums;
    }

    @Override
    public Double finish(Sums sums) {
      return sums.values[0] == 0 ? null : sums.values[1] / sums.values[0];
    }
  }

  @SuppressWarnings("serial")
  private static final class Correlation extends Summing<Tuple2<Double, Long>> {
    Correlation() {
      super(6);
    }

    @Override
    public Sums reduce(Sums sums, Tuple2<Double, Long> pair) {
      if (pair._1() != null && pair._2() != null) {
        double x = pair._1();
        double y = pair._2();
        double[] sum = sums.values;
        sum[0]++;
        sum[1] += x;
        sum[2] += y;
        sum[3] += x * x;
        sum[4] += y * y;
        sum[5] += x * y;
      }
      return sums;
    }

    @Override
    public Double finish(Sums sums) {
      double[] sum = sums.values;
      double spread = (sum[0] * sum[3] - sum[1] * sum[1]) * (sum[0] * sum[4] - sum[2] * sum[2]);
      return spread > 0 ? (sum[0] * sum[5] - sum[1] * sum[2]) / Math.sqrt(spread) : null;
    }
  }
}
