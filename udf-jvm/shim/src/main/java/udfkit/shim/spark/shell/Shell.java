package udfkit.shim.spark.shell;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.Collections;
import java.util.Timer;
import java.util.TimerTask;
import org.apache.spark.SparkStageInfo;
import org.apache.spark.SparkStatusTracker;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.parser.ParseException;
import scala.Option;
import udfkit.shim.spark.diff.Outcome;

/**
 * The other end of udf-cli's `spark.rs`. Each line of standard input is a request, as a JSON array of
 * strings. Each line that it writes is marked, as functions may print to standard output too.
 */
public final class Shell implements Runnable, AutoCloseable {
  private static final String MARK = "@udfkit ";
  private static final long PROGRESS_MILLISECONDS = 500;

  private final ObjectMapper json = new ObjectMapper();
  private final PrintStream answers = System.out;
  private final SparkSession spark = SparkSession.builder().getOrCreate();
  private final Timer progress = new Timer(true);

  public Shell() {}

  @Override
  public void run() {
    System.setOut(System.err);
    progress.schedule(new TimerTask() {
      @Override
      public void run() {
        reportProgress();
      }
    }, PROGRESS_MILLISECONDS, PROGRESS_MILLISECONDS);
    Requests requests = new Requests(spark);
    new BufferedReader(new InputStreamReader(System.in, UTF_8)).lines().forEach(line -> answer(requests, line));
  }

  private void answer(Requests requests, String line) {
    try {
      send("rows", requests.serve(json.readValue(line, String[].class)));
    } catch (Exception | LinkageError failure) {
      if (failure instanceof AnalysisException) {
        // The full message would quote the statement and its plan.
        String message = ((AnalysisException) failure).getSimpleMessage();
        send(failure instanceof ParseException ? "unreadable" : "refused", message);
      } else if (failure instanceof IllegalArgumentException && failure.getCause() == null) {
        send("refused", String.valueOf(failure.getMessage()));
      } else {
        failure.printStackTrace();
        send("failed", Outcome.describe(failure));
      }
    }
  }

  private void reportProgress() {
    SparkStatusTracker tracker = spark.sparkContext().statusTracker();
    int done = 0;
    int all = 0;
    for (int id : tracker.getActiveStageIds()) {
      Option<SparkStageInfo> stage = tracker.getStageInfo(id);
      if (stage.isDefined()) {
        done += stage.get().numCompletedTasks();
        all += stage.get().numTasks();
      }
    }
    if (all > 0) {
      send("tasks", Arrays.asList(done, all));
    }
  }

  private void send(String kind, Object content) {
    try {
      byte[] line = (MARK + json.writeValueAsString(Collections.singletonMap(kind, content)) + "\n").getBytes(UTF_8);
      answers.write(line);
      answers.flush();
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  @Override
  public void close() {
    progress.cancel();
    spark.stop();
  }
}
