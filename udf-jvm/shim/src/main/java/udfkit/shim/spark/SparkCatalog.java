package udfkit.shim.spark;

import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.apache.spark.sql.catalyst.analysis.NoSuchFunctionException;
import org.apache.spark.sql.connector.catalog.FunctionCatalog;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.functions.BoundFunction;
import org.apache.spark.sql.connector.catalog.functions.UnboundFunction;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import udfkit.shim.runtime.CallSpec;
import udfkit.shim.runtime.FunctionInfo;
import udfkit.shim.runtime.FunctionInfo.Kind;
import udfkit.shim.runtime.Plan;
import udfkit.shim.runtime.SqlType;
import udfkit.shim.runtime.Wire;

/** The crate's functions as a DataSource V2 catalog: Spark's fast route. */
public class SparkCatalog implements FunctionCatalog {
  private final Map<String, Function> functions = new TreeMap<>();
  private String name;

  public SparkCatalog() {}

  @Override
  public void initialize(String catalogName, CaseInsensitiveStringMap options) {
    name = catalogName;
    for (FunctionInfo info : FunctionInfo.all()) {
      functions.put(info.name.toLowerCase(Locale.ROOT), new Function(info.name, info.kind, info.summary));
    }
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public Identifier[] listFunctions(String[] namespace) {
    return functions.keySet().stream()
        .filter(function -> namespace.length == 0)
        .map(function -> Identifier.of(namespace, function))
        .toArray(Identifier[]::new);
  }

  @Override
  public UnboundFunction loadFunction(Identifier identifier) throws NoSuchFunctionException {
    Function function = functions.get(identifier.name().toLowerCase(Locale.ROOT));
    if (function == null || identifier.namespace().length > 0) {
      throw new NoSuchFunctionException(identifier);
    }
    return function;
  }

  private static final class Function implements UnboundFunction {
    private static final long serialVersionUID = 1;

    private final String name;
    private final Kind kind;
    private final String description;

    Function(String name, Kind kind, String description) {
      this.name = name;
      this.kind = kind;
      this.description = description;
    }

    @Override
    public String name() {
      return name;
    }

    @Override
    public String description() {
      return description;
    }

    @Override
    public BoundFunction bind(StructType types) {
      try {
        Wire arguments = new Wire().putInt(types.size());
        for (StructField field : types.fields()) {
          SparkTypes.of(field.dataType()).write(arguments);
          arguments.putBoolean(false);
        }
        CallSpec call = new CallSpec(name, SparkHost.capture(), arguments.written(), false);
        Plan plan = call.plan();
        SqlType result = kind == Kind.TABLE ? arrayOfRows(plan) : plan.resultType;
        SparkTypes.dataType(result);
        SparkFunction function = kind == Kind.AGGREGATE ? new SparkAggregate() : new SparkScalar();
        return function.bind(call, types, result, plan.pure);
      } catch (IllegalStateException failure) {
        boolean needsConstant = failure.getMessage().contains("constant");
        String hint = ". Spark tells a catalog no constants: register " + name + " with CREATE FUNCTION";
        throw new UnsupportedOperationException(failure.getMessage() + (needsConstant ? hint : ""), failure);
      }
    }

    /** A catalog has no table functions, so ours return their rows for Spark's `inline` to spread. */
    private SqlType arrayOfRows(Plan plan) {
      if (!plan.pure) {
        throw new UnsupportedOperationException(
            "a catalog cannot run a table function that is volatile or keeps state: register "
                + name + " with CREATE FUNCTION");
      }
      return new SqlType(SqlType.Kind.ARRAY).with(plan.resultType);
    }
  }
}
