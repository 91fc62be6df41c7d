import org.apache.hadoop.hive.ql.udf.UDFJson;
import org.apache.hadoop.hive.ql.udf.UDFMd5;
import org.apache.hadoop.hive.ql.udf.UDFParseUrl;
import org.apache.hadoop.hive.ql.udf.UDFRegExpExtract;
import org.apache.hadoop.hive.ql.udf.UDFSubstr;
import org.apache.hadoop.hive.ql.udf.UDFYear;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFAverage;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFCorrelation;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDFAbs;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDFConcat;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDFLevenshtein;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDFLower;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDTFExplode;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDTFJSONTuple;

/**
 * Hive's own row functions as a user's classes. A subclass does not inherit the annotation that
 * names Hive's hand-written vector expressions, so it runs as any user's Java function does.
 */
public final class JavaFunctions {
  private JavaFunctions() {}

  public static final class Abs extends GenericUDFAbs {}

  public static final class Lower extends GenericUDFLower {}

  public static final class Concat extends GenericUDFConcat {}

  public static final class Substr extends UDFSubstr {}

  public static final class Year extends UDFYear {}

  public static final class Md5 extends UDFMd5 {}

  public static final class Levenshtein extends GenericUDFLevenshtein {}

  public static final class GetJsonObject extends UDFJson {}

  public static final class RegexpExtract extends UDFRegExpExtract {}

  public static final class ParseUrl extends UDFParseUrl {}

  public static final class Avg extends GenericUDAFAverage {}

  public static final class Corr extends GenericUDAFCorrelation {}

  public static final class Explode extends GenericUDTFExplode {}

  public static final class JsonTuple extends GenericUDTFJSONTuple {}
}
