import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.Gson;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hive.jdbc.HiveDriver;
import org.apache.hive.service.server.HiveServer2;

/**
 * Runs HiveServer2 and its JDBC clients in this JVM. Each line of stdin is a JSON list of scripts,
 * which run at once, each in its own session; each line of stdout has their rows. The arguments are
 * settings, as key=value.
 */
public final class HiveServer {
  private HiveServer() {}

  public static void main(String[] settings) throws Exception {
    PrintStream answers = new PrintStream(System.out, true, "UTF-8");
    System.setOut(System.err);
    for (String setting : settings) {
      String[] pair = setting.split("=", 2);
      // The server's threads make configurations of their own, which read the system's properties.
      System.setProperty(pair[0], pair[1]);
    }
    HiveConf conf = new HiveConf();
    System.getProperties().stringPropertyNames().forEach(key -> conf.set(key, System.getProperty(key)));
    HiveServer2 server = new HiveServer2();
    server.init(conf);
    server.start();

    String url = "jdbc:hive2://127.0.0.1:" + conf.get("hive.server2.thrift.port") + "/default;retries=30";
    List<Connection> sessions = new ArrayList<>();
    ExecutorService clients = Executors.newCachedThreadPool();
    Gson json = new Gson();
    BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line; (line = requests.readLine()) != null; ) {
      List<Callable<List<List<String>>>> runs = new ArrayList<>();
      for (String[] script : json.fromJson(line, String[][].class)) {
        if (sessions.size() == runs.size()) {
          sessions.add(new HiveDriver().connect(url, new Properties()));
        }
        Connection session = sessions.get(runs.size());
        runs.add(() -> run(session, script));
      }
      answers.println(json.toJson(collect(clients.invokeAll(runs))));
    }
    // Hive leaves threads running.
    Runtime.getRuntime().halt(0);
  }

  private static List<List<String>> run(Connection session, String[] script) throws SQLException {
    List<List<String>> rows = new ArrayList<>();
    for (String sql : script) {
      try (Statement statement = session.createStatement()) {
        ResultSet results = statement.execute(sql) ? statement.getResultSet() : null;
        while (results != null && results.next()) {
          List<String> row = new ArrayList<>();
          for (int column = 1; column <= results.getMetaData().getColumnCount(); column++) {
            row.add(results.getString(column));
          }
          rows.add(row);
        }
      }
    }
    return rows;
  }

  private static Object collect(List<Future<List<List<String>>>> runs) throws InterruptedException {
    List<Object> rows = new ArrayList<>();
    try {
      for (Future<?> run : runs) {
        rows.add(run.get());
      }
    } catch (ExecutionException failure) {
      StringWriter trace = new StringWriter();
      failure.printStackTrace(new PrintWriter(trace));
      return Collections.singletonMap("error", trace.toString());
    }
    return Collections.singletonMap("rows", rows);
  }
}
