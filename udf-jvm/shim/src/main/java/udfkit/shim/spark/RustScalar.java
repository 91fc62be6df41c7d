package udfkit.shim.spark;

import java.util.function.Supplier;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UserDefinedExpression;
import org.apache.spark.sql.catalyst.expressions.codegen.CodeGenerator$;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.types.DataType;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;
import udfkit.shim.runtime.Kernel;
import udfkit.shim.runtime.SqlType;

/** A call of a scalar function, made a row at a time. Every argument that is not lazy is evaluated. */
public class RustScalar extends RustExpression implements RustCall, UserDefinedExpression {
  private static final long serialVersionUID = 1;

  private transient ScalarCaller caller;

  public RustScalar(Binding analysed, Seq<Expression> children) {
    super(analysed, children);
  }

  @Override
  public Expression withNewChildrenInternal(IndexedSeq<Expression> children) {
    return new RustScalar(analysed, children);
  }

  @Override
  public final String name() {
    return analysed.name();
  }

  @Override
  public final DataType dataType() {
    return arguments().resultType();
  }

  @Override
  public final boolean nullable() {
    return true;
  }

  @Override
  public final boolean foldable() {
    return analysed.plan().pure && Scala.list(children()).stream().allMatch(Expression::foldable);
  }

  @Override
  public final Object eval(InternalRow row) {
    ScalarCaller usable = ScalarCaller.forThisThread(caller, binding());
    caller = usable;
    return binding().read(prepare(usable.kernel, row).evaluate());
  }

  /** Gives the kernel the arguments of one row. */
  Kernel prepare(Kernel kernel, InternalRow row) {
    arguments().writeRow(kernel.wire.rewind(), row);
    return kernel;
  }

  @Override
  public ExprCode doGenCode(CodegenContext context, ExprCode result) {
    Binding binding = binding();
    String source = context.addReferenceObj("rust", new ScalarCaller.Source(binding), Supplier.class.getName());
    String call = context.freshName("call");
    StringBuilder code = new StringBuilder();
    StringBuilder isSkipped = new StringBuilder("false");
    StringBuilder puts = new StringBuilder();
    for (int argument : binding.sent()) {
      ExprCode value = arguments().get(argument).genCode(context);
      code.append(value.code()).append('\n');
      if (binding.plan().seesNull[argument]) {
        puts.append("if (" + value.isNull().code() + ") " + call + ".setNullAt(" + argument + "); else ");
      } else {
        isSkipped.append(" || ").append(value.isNull().code());
      }
      puts.append(call + "." + put(argument, value.value().code()) + ";\n");
    }
    String isNull = result.isNull().code();
    String value = result.value().code();
    code.append("boolean " + isNull + " = " + isSkipped + ";\n")
        .append(CodeGenerator$.MODULE$.javaType(dataType()) + " " + value + " = ")
        .append(CodeGenerator$.MODULE$.defaultValue(dataType(), false) + ";\n")
        .append("if (!" + isNull + ") {\n")
        .append("InternalRow " + call + " = (InternalRow) " + source + ".get();\n")
        .append(puts)
        .append(isNull + " = " + call + ".isNullAt(0);\n")
        .append("if (!" + isNull + ") " + value + " = " + get(call) + ";\n}");
    return new ExprCode(Scala.code(code.toString()), result.isNull(), result.value());
  }

  private String put(int argument, String value) {
    DataType type = binding().argumentType(argument);
    String accessor = accessor(binding().sqlType(argument));
    if (accessor != null) {
      return "set" + accessor + "(" + argument + ", " + value + ")";
    }
    boolean isPrimitive = CodeGenerator$.MODULE$.isPrimitiveType(type);
    String boxed = isPrimitive ? CodeGenerator$.MODULE$.boxedType(type) + ".valueOf(" + value + ")" : value;
    return "update(" + argument + ", " + boxed + ")";
  }

  private String get(String call) {
    SqlType type = binding().plan().resultType;
    String accessor = type.kind == SqlType.Kind.STRING ? "UTF8String" : accessor(type);
    if (accessor != null) {
      return call + ".get" + accessor + "(0)";
    }
    return "(" + CodeGenerator$.MODULE$.boxedType(dataType()) + ") " + call + ".get(0, null)";
  }

  /** The name in {@link ScalarCaller}'s methods for a type that they pass unboxed, or null. */
  private static String accessor(SqlType type) {
    switch (type.kind) {
      case BOOLEAN: return "Boolean";
      case INT: case DATE: return "Int";
      case BIGINT: return "Long";
      case FLOAT: return "Float";
      case DOUBLE: return "Double";
      default: return null;
    }
  }
}
