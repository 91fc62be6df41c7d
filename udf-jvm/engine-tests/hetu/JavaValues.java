import io.airlift.slice.Slice;
import io.airlift.slice.Slices;
import io.prestosql.spi.block.Block;
import io.prestosql.spi.block.BlockBuilder;
import io.prestosql.spi.type.ArrayType;
import io.prestosql.spi.type.BigintType;
import io.prestosql.spi.type.BooleanType;
import io.prestosql.spi.type.DoubleType;
import io.prestosql.spi.type.IntegerType;
import io.prestosql.spi.type.RealType;
import io.prestosql.spi.type.SmallintType;
import io.prestosql.spi.type.TinyintType;
import io.prestosql.spi.type.Type;
import io.prestosql.spi.type.TypeUtils;
import io.prestosql.spi.type.VarbinaryType;
import io.prestosql.spi.type.VarcharType;
import java.lang.reflect.ParameterizedType;
import java.util.ArrayList;
import java.util.List;

/** Between the engine's values and those of an `evaluate`. What the real loader corrupts is refused here. */
final class JavaValues {
  private JavaValues() {}

  static Type type(java.lang.reflect.Type type) {
    switch (type.getTypeName().replace("java.lang.", "")) {
      case "Boolean": return BooleanType.BOOLEAN;
      case "Byte": return TinyintType.TINYINT;
      case "Short": return SmallintType.SMALLINT;
      case "Integer": return IntegerType.INTEGER;
      case "Long": return BigintType.BIGINT;
      case "Float": return RealType.REAL;
      case "Double": return DoubleType.DOUBLE;
      case "String": return VarcharType.VARCHAR;
      case "byte[]": return VarbinaryType.VARBINARY;
      case "java.util.List<Integer>":
      case "java.util.List<Long>":
      case "java.util.List<Double>": return new ArrayType<>(type(((ParameterizedType) type).getActualTypeArguments()[0]));
      default: throw new IllegalArgumentException("the loader cannot take " + type);
    }
  }

  static Object toJava(Type type, Object value) {
    if (value == null) {
      return null;
    }
    switch (type.getDisplayName()) {
      case "tinyint": return ((Long) value).byteValue();
      case "smallint": return ((Long) value).shortValue();
      case "integer": return ((Long) value).intValue();
      case "real": return Float.intBitsToFloat(((Long) value).intValue());
      case "varchar": return ((Slice) value).toStringUtf8();
      case "boolean":
      case "bigint":
      case "double": return value;
      case "array(double)":
        List<Object> elements = new ArrayList<>();
        for (int at = 0; at < ((Block<?>) value).getPositionCount(); at++) {
          elements.add(TypeUtils.readNativeValue(DoubleType.DOUBLE, (Block<?>) value, at));
        }
        return elements;
      default: throw new IllegalArgumentException("the loader does not pass " + type + " unchanged");
    }
  }

  static Object fromJava(Type type, Object value) {
    if (value instanceof List) {
      Type element = type.getTypeParameters().get(0);
      BlockBuilder<?> elements = element.createBlockBuilder(null, 0);
      // The loader drops NULL elements.
      ((List<?>) value).stream().filter(item -> item != null)
          .forEach(item -> TypeUtils.writeNativeValue(element, elements, fromJava(element, item)));
      return elements.build();
    } else if (value instanceof String) {
      return Slices.utf8Slice((String) value);
    } else if (value instanceof byte[]) {
      return Slices.wrappedBuffer((byte[]) value);
    } else if (value instanceof Float) {
      return (long) Float.floatToIntBits((Float) value);
    }
    return value instanceof Number && !(value instanceof Double) ? (Object) ((Number) value).longValue() : value;
  }
}
