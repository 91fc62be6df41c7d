package udfkit.shim.hetu;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import udfkit.shim.runtime.CallSpec;
import udfkit.shim.runtime.Kernel;
import udfkit.shim.runtime.SqlType;
import udfkit.shim.runtime.SqlType.Kind;
import udfkit.shim.runtime.Wire;

/** One `evaluate` method's kernel on one thread. It is freed when the thread has ended. */
final class Overload {
  private final SqlType[] parameters;
  private final SqlType result;
  private final Kernel kernel;

  /** From a function's name and its parameters' types, with spaces between them. */
  Overload(String description) {
    String[] words = description.split(" ");
    parameters = new SqlType[words.length - 1];
    Wire arguments = new Wire().putInt(parameters.length);
    for (int i = 0; i < parameters.length; i++) {
      parameters[i] = parse(words[i + 1]);
      parameters[i].write(arguments);
      // The loader never says that an argument is constant.
      arguments.putBoolean(false);
    }
    CallSpec call = new CallSpec(words[0], new HetuHost(), arguments.written(), false);
    result = call.plan().resultType;
    kernel = call.open(false);
  }

  private static SqlType parse(String type) {
    if (type.startsWith("array<")) {
      return new SqlType(Kind.ARRAY).with(parse(type.substring("array<".length(), type.length() - 1)));
    }
    return new SqlType(Kind.valueOf(type.toUpperCase(Locale.ROOT)));
  }

  Object call(Object... arguments) {
    Wire wire = kernel.wire.rewind();
    for (int i = 0; i < parameters.length; i++) {
      write(wire, parameters[i], arguments[i]);
    }
    return read(kernel.evaluate(), result);
  }

  private static void write(Wire wire, SqlType type, Object value) {
    wire.putBoolean(value != null);
    if (value == null) {
      return;
    }
    switch (type.kind) {
      case BOOLEAN: wire.putBoolean((Boolean) value); break;
      case TINYINT: wire.putByte((Byte) value); break;
      case SMALLINT: wire.putShort((Short) value); break;
      case INT: wire.putInt((Integer) value); break;
      case BIGINT: wire.putLong((Long) value); break;
      case FLOAT: wire.putFloat((Float) value); break;
      case DOUBLE: wire.putDouble((Double) value); break;
      case STRING: wire.putString((String) value); break;
      default:
        List<?> elements = (List<?>) value;
        wire.putInt(elements.size());
        elements.forEach(element -> write(wire, type.child(0), element));
    }
  }

  private static Object read(Wire wire, SqlType type) {
    if (!wire.getBoolean()) {
      return null;
    }
    switch (type.kind) {
      case BOOLEAN: return wire.getBoolean();
      case TINYINT: return wire.getByte();
      case SMALLINT: return wire.getShort();
      case INT: return wire.getInt();
      case BIGINT: return wire.getLong();
      case FLOAT: return wire.getFloat();
      case DOUBLE: return wire.getDouble();
      case BINARY: return wire.getBytes();
      case ARRAY:
        List<Object> elements = new ArrayList<>();
        for (int left = wire.getInt(); left > 0; left--) {
          elements.add(read(wire, type.child(0)));
        }
        return elements;
      default: return wire.getString();
    }
  }
}
