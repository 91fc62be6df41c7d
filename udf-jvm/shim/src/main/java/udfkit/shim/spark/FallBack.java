package udfkit.shim.spark;

import java.io.Serializable;
import java.time.LocalDate;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.catalog.FunctionExpressionBuilder;
import org.apache.spark.sql.catalyst.expressions.ApplyFunctionExpression;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.connector.catalog.functions.ScalarFunction;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import scala.collection.immutable.Seq;

/**
 * Guards the Hive classes on a Spark that the native expressions do not fit. Spark's wrapper changes
 * some values on their way to such a class, which cannot tell, so they are refused before it.
 */
final class FallBack {
  /** Spark converts earlier days to another calendar, which lacks some of them. */
  private static final long FIRST_SAFE_DAY = LocalDate.of(1582, 10, 16).toEpochDay();
  private static final long MICROS_PER_DAY = 86_400_000_000L;

  private FallBack() {}

  static void install(SparkSession session) throws ReflectiveOperationException {
    PrivateField builder = new PrivateField(session.sessionState().catalog(), "functionExpressionBuilder");
    FunctionExpressionBuilder sparks = (FunctionExpressionBuilder) builder.get();
    FunctionExpressionBuilder guarded =
        (name, type, arguments) ->
            sparks.makeExpression(name, type, Functions.ofClass(type) != null ? guard(name, arguments) : arguments);
    builder.set(guarded);
  }

  private static Seq<Expression> guard(String name, Seq<Expression> given) {
    List<Expression> arguments = Scala.list(given);
    arguments.replaceAll(
        argument ->
            needsGuard(name, argument.dataType())
                ? new ApplyFunctionExpression(new Guard(name, argument.dataType()), Scala.seqOf(argument))
                : argument);
    return Scala.seq(arguments);
  }

  /** Whether only some values of the type would change. It refuses a type of which all would. */
  private static boolean needsGuard(String name, DataType type) {
    if (type instanceof ArrayType) {
      return needsGuard(name, ((ArrayType) type).elementType());
    }
    if (type instanceof MapType) {
      needsGuard(name, ((MapType) type).keyType());
      needsGuard(name, ((MapType) type).valueType());
      return true;
    }
    if (type instanceof StructType) {
      boolean needsGuard = false;
      for (StructField field : ((StructType) type).fields()) {
        if (field.name().chars().anyMatch(Character::isUpperCase)) {
          throw refusal(name, "the case of the field name " + field.name());
        }
        needsGuard |= needsGuard(name, field.dataType());
      }
      return needsGuard;
    }
    if (type.equals(DataTypes.TimestampNTZType) || type instanceof StringType && !type.equals(DataTypes.StringType)) {
      throw refusal(name, "the type " + type.catalogString());
    }
    return type.equals(DataTypes.DateType) || type.equals(DataTypes.TimestampType);
  }

  private static IllegalStateException refusal(String name, String what) {
    return new IllegalStateException(
        name + ": on this Spark it runs as a Hive class, which would alter " + what + ". Call it through the catalog");
  }

  /** Passes its argument on, unless Spark's wrapper would alter it. */
  public static final class Guard implements ScalarFunction<Object>, Serializable {
    private static final long serialVersionUID = 1;

    private final String function;
    private final DataType argumentType;

    Guard(String function, DataType argumentType) {
      this.function = function;
      this.argumentType = argumentType;
    }

    @Override
    public Object produceResult(InternalRow row) {
      Object value = row.isNullAt(0) ? null : row.get(0, argumentType);
      check(value, argumentType);
      return value;
    }

    private void check(Object value, DataType type) {
      if (value instanceof ArrayData) {
        checkAll((ArrayData) value, ((ArrayType) type).elementType());
      } else if (value instanceof MapData) {
        if (((MapData) value).numElements() > 1) {
          throw refusal(function, "the order of a map");
        }
        checkAll(((MapData) value).keyArray(), ((MapType) type).keyType());
        checkAll(((MapData) value).valueArray(), ((MapType) type).valueType());
      } else if (value instanceof InternalRow) {
        StructField[] fields = ((StructType) type).fields();
        for (int i = 0; i < fields.length; i++) {
          if (!((InternalRow) value).isNullAt(i)) {
            check(((InternalRow) value).get(i, fields[i].dataType()), fields[i].dataType());
          }
        }
      } else if (value != null && isBeforeTheCalendar(value, type)) {
        throw refusal(function, "a day before 1582-10-16");
      }
    }

    private void checkAll(ArrayData values, DataType type) {
      for (int i = 0; i < values.numElements(); i++) {
        check(values.isNullAt(i) ? null : values.get(i, type), type);
      }
    }

    private static boolean isBeforeTheCalendar(Object value, DataType type) {
      return type.equals(DataTypes.DateType) && (Integer) value < FIRST_SAFE_DAY
          || type.equals(DataTypes.TimestampType) && (Long) value < FIRST_SAFE_DAY * MICROS_PER_DAY;
    }

    @Override
    public DataType[] inputTypes() {
      return new DataType[] {argumentType};
    }

    @Override
    public DataType resultType() {
      return argumentType;
    }

    @Override
    public String name() {
      return "unaltered";
    }

    @Override
    public String toString() {
      return name();
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Guard && argumentType.equals(((Guard) other).argumentType);
    }

    @Override
    public int hashCode() {
      return argumentType.hashCode();
    }
  }
}
