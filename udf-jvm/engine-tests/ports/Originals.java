package com.acme;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hive.ql.exec.UDAF;
import org.apache.hadoop.hive.ql.exec.UDAFEvaluator;
import org.apache.hadoop.hive.ql.exec.UDF;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDTF;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorFactory;
import org.apache.hadoop.hive.serde2.objectinspector.StructObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.PrimitiveObjectInspectorFactory;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.StringObjectInspector;
import org.apache.spark.sql.api.java.UDF1;

/** The Java functions that `ports.rs` ports, some of them wrongly. */
@SuppressWarnings("deprecation")
public final class Originals {
  private Originals() {}

  public static class Abbreviate extends UDF {
    public String evaluate(String text) {
      if (text == null) return null;
      return text.length() <= 3 ? text : text.substring(0, 3) + ".";
    }
  }

  public static class Cents implements UDF1<Double, Long> {
    private static final long serialVersionUID = 1;

    @Override
    public Long call(Double price) {
      return price == null ? null : Math.round(price * 100);
    }
  }

  public static class Fields extends UDF {
    public List<String> evaluate(String line) {
      return line == null ? null : new ArrayList<>(Arrays.asList(line.split(",")));
    }
  }

  /** Its map is in the order of the text, and it fails for a text without words. */
  public static class Shares extends UDF {
    public Map<String, Double> evaluate(String text) {
      if (text == null) return null;
      if (text.isEmpty()) throw new IllegalArgumentException("no words");
      Map<String, Double> shares = new LinkedHashMap<>();
      String[] words = text.split(" ", -1);
      for (String word : words) shares.merge(word, 1.0 / words.length, Double::sum);
      return shares;
    }
  }

  public static class Longest extends UDAF {
    public static class Evaluator implements UDAFEvaluator {
      private String best;

      @Override
      public void init() {
        best = null;
      }

      public boolean iterate(String text) {
        if ("boom".equals(text)) throw new IllegalArgumentException("boom");
        if (text != null && (best == null || text.length() > best.length())) best = text;
        return true;
      }

      public String terminatePartial() {
        return best;
      }

      public boolean merge(String other) {
        return iterate(other);
      }

      public String terminate() {
        return best;
      }
    }
  }

  /** It fails at a pair without `=`, after giving the earlier ones, and ends with a row of its own. */
  public static class Pairs extends GenericUDTF {
    private StringObjectInspector input;
    private boolean hasSeenEnd;

    @Override
    public StructObjectInspector initialize(ObjectInspector[] arguments) {
      input = (StringObjectInspector) arguments[0];
      ObjectInspector string = PrimitiveObjectInspectorFactory.javaStringObjectInspector;
      return ObjectInspectorFactory.getStandardStructObjectInspector(
          Arrays.asList("key", "value"), Arrays.asList(string, string));
    }

    @Override
    public void process(Object[] arguments) throws HiveException {
      if (arguments[0] == null) return;
      for (String pair : input.getPrimitiveJavaObject(arguments[0]).split("&")) {
        String[] parts = pair.split("=", 2);
        if (parts.length < 2) throw new HiveException("not a pair");
        hasSeenEnd |= parts[0].equals("end");
        forward(parts);
      }
    }

    @Override
    public void close() throws HiveException {
      if (hasSeenEnd) forward(new String[] {"closed", null});
    }
  }
}
