package udfkit.shim.spark;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import udfkit.shim.runtime.Plan;
import udfkit.shim.runtime.SqlType;

/** Spark's type for a call's result. A string that is handed back unread keeps its argument's collation. */
final class ResultType {
  private final List<DataType> argumentLeaves = new ArrayList<>();
  private final Iterator<Plan.Origin> origins;

  private ResultType(Plan plan) {
    origins = plan.origins.iterator();
  }

  static DataType of(Plan plan, DataType[] arguments) {
    ResultType result = new ResultType(plan);
    for (DataType argument : arguments) {
      result.addLeaves(argument);
    }
    return result.convert(plan.resultType);
  }

  private void addLeaves(DataType type) {
    if (type instanceof ArrayType) {
      addLeaves(((ArrayType) type).elementType());
    } else if (type instanceof MapType) {
      addLeaves(((MapType) type).keyType());
      addLeaves(((MapType) type).valueType());
    } else if (type instanceof StructType) {
      for (StructField field : ((StructType) type).fields()) {
        addLeaves(field.dataType());
      }
    } else {
      argumentLeaves.add(type);
    }
  }

  private DataType convert(SqlType type) {
    switch (type.kind) {
      case ARRAY:
        return DataTypes.createArrayType(convert(type.child(0)));
      case MAP:
        return DataTypes.createMapType(convert(type.child(0)), convert(type.child(1)));
      case STRUCT:
        StructType struct = new StructType();
        for (int i = 0; i < type.children.size(); i++) {
          struct = struct.add(type.names.get(i), convert(type.child(i)));
        }
        return struct;
      default:
        DataType leaf = SparkTypes.leaf(type);
        int[] passed = origins.hasNext() ? origins.next().passed : new int[0];
        return leaf instanceof StringType ? collated(passed) : leaf;
    }
  }

  /** As in Spark's own functions, a collation wins over the default, and two different ones are refused. */
  private DataType collated(int[] passed) {
    DataType chosen = DataTypes.StringType;
    for (int leaf : passed) {
      DataType given = argumentLeaves.get(leaf);
      if (given.getClass() == StringType.class && !given.equals(DataTypes.StringType)) {
        if (!chosen.equals(DataTypes.StringType) && !chosen.equals(given)) {
          throw new IllegalStateException(
              "the result may be a " + chosen.catalogString() + " or a " + given.catalogString()
                  + ": give the arguments one collation");
        }
        chosen = given;
      }
    }
    return chosen;
  }
}
