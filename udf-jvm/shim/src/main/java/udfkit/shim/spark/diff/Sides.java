package udfkit.shim.spark.diff;

import java.io.Serializable;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.FunctionIdentifier;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.analysis.FunctionRegistry;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Generator;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import scala.Function1;
import scala.collection.immutable.Seq;
import udfkit.shim.spark.Calls;
import udfkit.shim.spark.Scala;

/**
 * A Java function and its port, as two calls that read one row of arguments. So each argument is
 * computed once, and its own failure is not taken for theirs.
 */
public final class Sides implements Serializable {
  private static final long serialVersionUID = 1;
  private static final String JAVA = "udfkit_java";

  final Expression java;
  final Expression rust;
  final Values values;
  private final Difference difference;
  private final StructType argumentTypes;

  /** Makes the functions `udfkit_java`, `udfkit_rust` and `udfkit_compare`. `javaType` may be empty. */
  public static void register(SparkSession session, String javaClass, String javaType, String rustName, double tolerance)
      throws ReflectiveOperationException {
    Class<?> type = Class.forName(javaClass, false, session.sharedState().jarClassLoader());
    if (inheritsFrom(type, "org.apache.spark.sql.api.java.UDF")) {
      // Spark's own way for PySpark, which reads the result's type from the class unless it is given.
      Object functions = SparkSession.class.getMethod("udf").invoke(session);
      Method register = functions.getClass().getMethod("registerJava", String.class, String.class, DataType.class);
      register.invoke(functions, JAVA, javaClass, javaType.isEmpty() ? null : DataType.fromDDL(javaType));
    } else if (inheritsFrom(type, "org.apache.hadoop.hive.ql.")) {
      session.sql("CREATE OR REPLACE TEMPORARY FUNCTION " + JAVA + " AS '" + type.getName() + "'");
    } else {
      throw new IllegalArgumentException("it is none of Hive's kinds of function, and none of Spark's UDF0 to UDF22");
    }
    define(session, "udfkit_rust", arguments -> Calls.ofOwn(rustName, arguments));
    define(session, "udfkit_compare", arguments -> new Sides(session, rustName, tolerance, arguments).comparison(arguments));
  }

  private static boolean inheritsFrom(Class<?> type, String prefix) {
    return type != null
        && (type.getName().startsWith(prefix)
            || inheritsFrom(type.getSuperclass(), prefix)
            || Arrays.stream(type.getInterfaces()).anyMatch(api -> inheritsFrom(api, prefix)));
  }

  private static void define(SparkSession session, String name, Function1<Seq<Expression>, Expression> builder) {
    FunctionRegistry registry = session.sessionState().functionRegistry();
    registry.createOrReplaceTempFunction(name, builder, "java_udf");
  }

  private Sides(SparkSession session, String rustName, double tolerance, Seq<Expression> arguments) {
    List<Expression> reads = new ArrayList<>();
    StructType types = new StructType();
    for (Expression argument : Scala.list(arguments)) {
      Literal constant = Calls.constantOf(argument);
      reads.add(constant != null ? constant : new BoundReference(reads.size(), argument.dataType(), true));
      types = types.add("_" + reads.size(), argument.dataType());
    }
    java = lookUpJava(session, Scala.seq(reads));
    rust = Calls.ofOwn(rustName, Scala.seq(reads));
    values = new Values(session);
    difference = new Difference(tolerance);
    argumentTypes = types;
  }

  /** Each version of Spark files a temporary function under another identifier. */
  private static Expression lookUpJava(SparkSession session, Seq<Expression> arguments) {
    FunctionRegistry registry = session.sessionState().functionRegistry();
    FunctionIdentifier filed =
        Scala.list(registry.listFunction()).stream().filter(name -> name.funcName().equals(JAVA)).findAny().get();
    return registry.lookupFunctionBuilder(filed).get().apply(arguments);
  }

  private Expression comparison(Seq<Expression> arguments) {
    if (!kindOf(java).equals(kindOf(rust))) {
      throw new IllegalArgumentException("Java's is " + kindOf(java) + ", and Rust's is " + kindOf(rust));
    }
    return java instanceof AggregateFunction ? new GroupComparison(this, arguments, 0, 0) : new RowComparison(this, arguments);
  }

  private static String kindOf(Expression call) {
    return call instanceof AggregateFunction ? "an aggregate" : call instanceof Generator ? "a table function" : "a scalar function";
  }

  InternalRow evaluate(Seq<Expression> arguments, InternalRow row) {
    return new GenericInternalRow(Scala.list(arguments).stream().map(argument -> argument.eval(row)).toArray());
  }

  String spell(InternalRow arguments) {
    return "(" + Spelling.EXACT.ofEach(values.ofRow(arguments, argumentTypes).values, ", ") + ")";
  }

  String judge(Outcome javas, Outcome rusts) {
    if (javas.failure != null) {
      return rusts.failure != null ? Verdict.BOTH_FAIL : "only Java fails";
    } else if (rusts.failure != null) {
      return "only Rust fails";
    }
    String kind =
        rust instanceof Generator
            ? difference.ofRows((List<?>) javas.value, (List<?>) rusts.value)
            : difference.of(javas.value, rusts.value, "");
    return kind != null ? kind : Verdict.SAME;
  }
}
