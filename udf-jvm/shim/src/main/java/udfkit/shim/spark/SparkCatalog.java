package udfkit.shim.spark;

import java.util.Arrays;
import org.apache.spark.sql.catalyst.analysis.NoSuchFunctionException;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.connector.catalog.FunctionCatalog;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.functions.BoundFunction;
import org.apache.spark.sql.connector.catalog.functions.UnboundFunction;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import udfkit.shim.runtime.ErrorKind;
import udfkit.shim.runtime.FunctionException;
import udfkit.shim.runtime.FunctionInfo;
import udfkit.shim.runtime.Library;

/** The crate's functions as a DataSource V2 catalog, which gives their names a prefix. */
public final class SparkCatalog implements FunctionCatalog {
  private String name;

  public SparkCatalog() {}

  @Override
  public void initialize(String catalogName, CaseInsensitiveStringMap options) {
    Library.load();
    name = catalogName;
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public Identifier[] listFunctions(String[] namespace) {
    return FunctionInfo.all().stream()
        .filter(function -> namespace.length == 0)
        .map(function -> Identifier.of(namespace, function.name))
        .toArray(Identifier[]::new);
  }

  @Override
  public UnboundFunction loadFunction(Identifier identifier) throws NoSuchFunctionException {
    FunctionInfo function = Functions.named(identifier.name());
    if (function == null || identifier.namespace().length > 0) {
      throw new NoSuchFunctionException(identifier);
    }
    UnboundFunction builder = Sessions.installInActive() ? Calls.catalogBuilder(function) : null;
    return builder != null ? builder : new Unbound(function.name);
  }

  private static final class Unbound implements UnboundFunction {
    private static final long serialVersionUID = 1;

    private final String name;

    Unbound(String name) {
      this.name = name;
    }

    @Override
    public String name() {
      return name;
    }

    @Override
    public String description() {
      return Functions.named(name).summary;
    }

    @Override
    public BoundFunction bind(StructType arguments) {
      DataType[] types = Arrays.stream(arguments.fields()).map(StructField::dataType).toArray(DataType[]::new);
      boolean isNative = Sessions.installInActive();
      boolean holdsPlace = isNative && Installer.adoptsInThisAnalysis() && CatalogFunction.canHoldPlace(types);
      Binding binding = holdsPlace ? null : bindWithoutConstants(types, isNative);
      switch (Functions.named(name).kind) {
        case AGGREGATE: return new CatalogAggregate(name, types, binding);
        case TABLE: return new CatalogTable(name, types, binding);
        default: return new CatalogScalar(name, types, binding);
      }
    }

    private Binding bindWithoutConstants(DataType[] types, boolean isNative) {
      try {
        return Binding.of(name, name, types, new Literal[types.length]);
      } catch (IllegalStateException refusal) {
        String message = refusal.getMessage();
        if (refusal instanceof FunctionException && ((FunctionException) refusal).kind == ErrorKind.NEEDS_CONSTANT) {
          message +=
              isNative
                  ? ". This Spark shows a catalog no constants in the query that loads it: run the query again"
                  : ". This Spark shows a catalog no constants: register " + name + " with CREATE FUNCTION";
        }
        throw new UnsupportedOperationException(message, refusal);
      }
    }
  }
}
