import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.Gson;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.Schema;
import org.apache.hadoop.hive.ql.Driver;
import org.apache.hadoop.hive.ql.processors.CommandProcessor;
import org.apache.hadoop.hive.ql.processors.CommandProcessorFactory;
import org.apache.hadoop.hive.ql.session.SessionState;

/**
 * Runs Hive in this JVM. Each line of stdin is a statement as a JSON string, or {"setting": key};
 * each line of stdout is its answer. The arguments are settings, as key=value.
 */
public final class HiveShell {
  private HiveShell() {}

  public static void main(String[] settings) throws Exception {
    PrintStream answers = new PrintStream(System.out, true, "UTF-8");
    System.setOut(System.err);
    HiveConf conf = new HiveConf(SessionState.class);
    for (String setting : settings) {
      String[] pair = setting.split("=", 2);
      conf.set(pair[0], pair[1]);
    }
    SessionState session = SessionState.start(conf);
    Gson json = new Gson();
    BufferedReader statements = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line; (line = statements.readLine()) != null; ) {
      Map<String, Object> answer = new HashMap<>();
      try {
        Object request = json.fromJson(line, Object.class);
        if (request instanceof Map) {
          answer.put("value", session.getConf().get((String) ((Map<?, ?>) request).get("setting"), ""));
        } else {
          run(session.getConf(), (String) request, answer);
        }
      } catch (Exception | LinkageError | AssertionError failure) {
        StringWriter trace = new StringWriter();
        failure.printStackTrace(new PrintWriter(trace));
        answer.put("error", trace.toString());
      }
      answers.println(json.toJson(answer));
    }
    // Hive leaves threads running.
    System.exit(0);
  }

  private static void run(HiveConf conf, String sql, Map<String, Object> answer) throws Exception {
    String[] words = sql.split("\\s+");
    if (words[0].matches("(?i)add|set")) {
      CommandProcessor command = CommandProcessorFactory.get(words, conf);
      check(command.run(sql.substring(words[0].length()).trim()));
      return;
    }
    // Hive 4's own clients get a driver that plans a query again if its optimizer fails.
    boolean replans = HiveConf.getConfVars("hive.cbo.fallback.strategy") != null;
    CommandProcessor driver = replans ? CommandProcessorFactory.get(words, conf) : new Driver(conf);
    try {
      check(driver.run(sql));
      Schema schema = (Schema) driver.getClass().getMethod("getSchema").invoke(driver);
      Method fetch = driver.getClass().getMethod("getResults", List.class);
      List<String> types = new ArrayList<>();
      if (schema.isSetFieldSchemas()) {
        for (FieldSchema column : schema.getFieldSchemas()) {
          types.add(column.getType());
        }
      }
      List<Object> rows = new ArrayList<>();
      for (List<Object> batch = new ArrayList<>(); (Boolean) fetch.invoke(driver, batch); batch.clear()) {
        for (Object row : batch) {
          rows.add(row instanceof List ? row : Collections.singletonList(row));
        }
      }
      answer.put("types", types);
      answer.put("rows", rows);
    } finally {
      driver.getClass().getMethod("close").invoke(driver);
      driver.getClass().getMethod("destroy").invoke(driver);
    }
  }

  /** Hive 4 throws its failures; before that, the response holds them. */
  private static void check(Object response) throws Exception {
    Class<?> type = response.getClass();
    try {
      if ((Integer) type.getMethod("getResponseCode").invoke(response) != 0) {
        throw new Exception(
            (String) type.getMethod("getErrorMessage").invoke(response),
            (Throwable) type.getMethod("getException").invoke(response));
      }
    } catch (NoSuchMethodException hive4) {
      return;
    }
  }
}
