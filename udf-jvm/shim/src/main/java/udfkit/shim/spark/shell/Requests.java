package udfkit.shim.spark.shell;

import java.io.File;
import java.net.MalformedURLException;
import java.net.URI;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.types.StructField;
import scala.Option;
import udfkit.shim.spark.diff.Sides;
import udfkit.shim.spark.diff.Spelling;
import udfkit.shim.spark.diff.Values;

/** What the command can ask of Spark. Paths and names come as they are, with no quoting. */
final class Requests {
  private final SparkSession first;
  private SparkSession session;

  Requests(SparkSession first) {
    this.first = first;
    session = first;
  }

  /** The request is a verb and its arguments. Only `rows` and `columns` have an answer. */
  List<List<String>> serve(String[] request) throws MalformedURLException, ReflectiveOperationException {
    switch (request[0]) {
      case "rows":
        return rows(session.sql(request[1]));
      case "columns":
        return columns(session.sql(request[1]));
      case "run":
        session.sql(request[1]).write().format("noop").mode("overwrite").save();
        break;
      case "new session":
        session = first.newSession();
        SparkSession.setActiveSession(session);
        break;
      case "set":
        session.conf().set(request[1], request[2]);
        break;
      case "view of query":
        session.sql(request[2]).createOrReplaceTempView(request[1]);
        break;
      case "view of table":
        session.table(request[2]).createOrReplaceTempView(request[1]);
        break;
      case "view of files":
        reader(request[3], request[4], Arrays.copyOfRange(request, 5, request.length))
            .load(request[2])
            .createOrReplaceTempView(request[1]);
        break;
      case "add jar":
        addJar(request[1].contains("://") ? URI.create(request[1]) : new File(request[1]).toURI());
        break;
      case "sides":
        Sides.register(session, request[1], request[2], request[3], Double.parseDouble(request[4]));
        break;
      default:
        throw new IllegalArgumentException("this JAR is older than the command: package it again");
    }
    return Collections.emptyList();
  }

  /** ADD JAR would start a metastore, and loses a JAR whose path has a space. */
  private void addJar(URI jar) throws MalformedURLException {
    session.sparkContext().addJar(jar.toString());
    session.sharedState().jarClassLoader().addURL(jar.toURL());
    Thread.currentThread().setContextClassLoader(session.sharedState().jarClassLoader());
  }

  /** `options` are keys and values in turn. */
  private DataFrameReader reader(String format, String columns, String[] options) {
    DataFrameReader reader = session.read().format(format);
    for (int i = 0; i < options.length; i += 2) {
      reader = reader.option(options[i], options[i + 1]);
    }
    return columns.isEmpty() ? reader : reader.schema(columns);
  }

  /** Reads Spark's own rows, as a map would lose its order in a `Row`. */
  private List<List<String>> rows(Dataset<Row> result) {
    QueryExecution query = result.queryExecution();
    InternalRow[] found =
        SQLExecution.withNewExecutionId(query, Option.empty(), () -> query.executedPlan().executeCollect());
    Values values = new Values(session);
    List<List<String>> rows = new ArrayList<>();
    for (InternalRow row : found) {
      List<String> cells = new ArrayList<>();
      values.ofRow(row, result.schema()).values.forEach(value -> cells.add(Spelling.asHive(value)));
      rows.add(cells);
    }
    return rows;
  }

  private static List<List<String>> columns(Dataset<Row> result) {
    List<List<String>> columns = new ArrayList<>();
    for (StructField field : result.schema().fields()) {
      columns.add(Arrays.asList(field.name(), field.dataType().catalogString()));
    }
    return columns;
  }
}
