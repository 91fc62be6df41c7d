import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.prestosql.testing.LocalQueryRunner;
import io.prestosql.testing.MaterializedResult;
import io.prestosql.testing.MaterializedRow;
import io.prestosql.testing.TestingSession;
import java.io.BufferedReader;
import java.io.File;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Runs openLooKeng's planner and operators in this JVM, with the functions of the folder that is the
 * argument. It starts no server, as that would listen on every interface. Each line of stdin is a
 * statement as a JSON string; each line of stdout is its answer.
 */
public final class HetuShell {
  private HetuShell() {}

  public static void main(String[] arguments) throws Exception {
    PrintStream answers = new PrintStream(System.out, true, "UTF-8");
    System.setOut(System.err);
    LocalQueryRunner hetu = new LocalQueryRunner(TestingSession.testSessionBuilder().build());
    hetu.getMetadata().getFunctionAndTypeManager().registerBuiltInFunctions(FunctionFolder.load(new File(arguments[0])));
    ObjectMapper json = new ObjectMapper();
    BufferedReader statements = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line; (line = statements.readLine()) != null; ) {
      Map<String, Object> answer = new HashMap<>();
      try {
        describe(hetu.execute(json.readValue(line, String.class)), answer);
      } catch (RuntimeException failure) {
        // A client is shown no more than this.
        answer.put("error", String.valueOf(failure.getMessage()));
      }
      answers.println(json.writeValueAsString(answer));
    }
    // The runner leaves threads running.
    System.exit(0);
  }

  private static void describe(MaterializedResult result, Map<String, Object> answer) {
    List<List<String>> rows = new ArrayList<>();
    for (MaterializedRow row : result) {
      rows.add(row.getFields().stream().map(cell -> cell == null ? null : cell.toString()).collect(Collectors.toList()));
    }
    answer.put("rows", rows);
    answer.put("types", result.getTypes().stream().map(Object::toString).collect(Collectors.toList()));
  }
}
