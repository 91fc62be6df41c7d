package udfkit.shim.spark.diff;

import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;

/** The rows that a comparison gives, which udf-cli's `diff` sums up by kind. The least `size` is the best example. */
final class Verdict {
  static final String SAME = "same";
  static final String BOTH_FAIL = "both fail";
  static final StructType TYPE =
      StructType.fromDDL("kind string, count bigint, size bigint, input string, java string, rust string");
  private static final int MOST_CHARACTERS = 400;

  private Verdict() {}

  static InternalRow same(long count) {
    return new GenericInternalRow(new Object[] {UTF8String.fromString(SAME), count, null, null, null, null});
  }

  static InternalRow of(String kind, long count, long size, String input, Outcome java, Outcome rust) {
    String javas = java.toString();
    String rusts = rust.toString();
    int shared = 0;
    while (shared < Math.min(javas.length(), rusts.length()) && javas.charAt(shared) == rusts.charAt(shared)) {
      shared++;
    }
    // Long results are shown from just before they part.
    int from = shared > MOST_CHARACTERS / 2 ? javas.codePointCount(0, shared) - MOST_CHARACTERS / 10 : 0;
    return new GenericInternalRow(
        new Object[] {UTF8String.fromString(kind), count, size, cut(input, 0), cut(javas, from), cut(rusts, from)});
  }

  private static UTF8String cut(String text, int from) {
    UTF8String whole = UTF8String.fromString(text);
    String more = whole.numChars() > from + MOST_CHARACTERS ? "…" : "";
    return UTF8String.fromString((from > 0 ? "…" : "") + whole.substring(from, from + MOST_CHARACTERS) + more);
  }
}
