package udfkit.shim.hive;

import java.io.Serializable;
import java.util.Arrays;
import org.apache.hadoop.hive.ql.exec.vector.VectorExpressionDescriptor;
import org.apache.hadoop.hive.ql.exec.vector.VectorExpressionDescriptor.ArgumentType;
import org.apache.hadoop.hive.ql.exec.vector.VectorExpressionDescriptor.InputExpressionType;
import org.apache.hadoop.hive.ql.exec.vector.VectorExpressionDescriptor.Mode;
import org.apache.hadoop.hive.serde2.objectinspector.ConstantObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import udfkit.shim.runtime.CallSpec;
import udfkit.shim.runtime.Plan;
import udfkit.shim.runtime.SqlType;
import udfkit.shim.runtime.SqlType.Kind;

/** A scalar call as it was planned: what decides how Hive may vectorise it, and what runs it then. */
final class VectorSpec implements Serializable {
  private static final long serialVersionUID = 1;
  /** Hive looks for a vector expression only up to this many arguments, constants included. */
  private static final int MAX_ARGUMENTS = 3;

  CallSpec call;
  SqlType[] argumentTypes;
  boolean[] constant;
  SqlType resultType;
  boolean pure;
  private boolean hasLazyColumn;
  private boolean hasNullConstant;
  private boolean hasDecimalColumn;

  /** For Kryo. */
  VectorSpec() {}

  VectorSpec(CallSpec call, Plan plan, ObjectInspector[] inspectors) {
    this.call = call;
    argumentTypes =
        Arrays.stream(inspectors).map(inspector -> HiveTypes.of(inspector, call.host)).toArray(SqlType[]::new);
    constant = HiveArguments.constants(inspectors);
    resultType = plan.resultType;
    pure = plan.pure;
    for (int i = 0; i < inspectors.length; i++) {
      if (constant[i]) {
        hasNullConstant |= ((ConstantObjectInspector) inspectors[i]).getWritableConstantValue() == null;
      } else {
        hasLazyColumn |= plan.lazy[i];
        hasDecimalColumn |= argumentTypes[i].kind == Kind.DECIMAL;
      }
    }
  }

  /** Why no vectorised task can run the call correctly, or null if one can. */
  String obstacleToAnyVectors(boolean isNested) {
    if (hasLazyColumn) {
      return "its lazy argument would be computed for every row";
    }
    return !pure && isNested ? "it would be called for rows that a condition skips" : null;
  }

  /** Why Hive's row adaptor cannot stand in for a vector expression of ours, or null if it can. */
  String obstacleToAdaptor(boolean isNested) {
    if (!pure) {
      return "it would be called once for all rows with the same arguments";
    }
    if (isNested) {
      return "it could fail on a row that a condition skips";
    }
    // Hive mixes up the adaptor's columns when it converts a 64-bit decimal for it.
    return hasDecimalColumn ? "it could be given another argument in place of a decimal" : null;
  }

  boolean hasVectorExpression() {
    return argumentTypes.length <= MAX_ARGUMENTS
        && !hasNullConstant
        && fitsVector(resultType)
        && Arrays.stream(argumentTypes).allMatch(VectorSpec::fitsVector);
  }

  private static boolean fitsVector(SqlType type) {
    return type.kind != Kind.VOID
        && type.kind != Kind.UNION
        && type.children.stream().allMatch(VectorSpec::fitsVector);
  }

  /** The arguments that the vector expression expects, in Hive's terms. */
  VectorExpressionDescriptor.Descriptor descriptor(Mode mode) {
    VectorExpressionDescriptor.Builder builder =
        new VectorExpressionDescriptor.Builder().setMode(mode).setNumArguments(constant.length);
    for (int i = 0; i < constant.length; i++) {
      // ALL_FAMILY would also match 64-bit decimals, for which Hive rescales constants and results.
      boolean isDecimal = argumentTypes[i].kind == Kind.DECIMAL;
      builder.setArgumentType(i, isDecimal ? ArgumentType.DECIMAL : ArgumentType.ALL_FAMILY);
      // A constant array, map or struct stays a call of its constructor in Hive's plan.
      boolean isLiteral = constant[i] && argumentTypes[i].children.isEmpty();
      builder.setInputExpressionType(i, isLiteral ? InputExpressionType.SCALAR : InputExpressionType.COLUMN);
    }
    return builder.build();
  }
}
