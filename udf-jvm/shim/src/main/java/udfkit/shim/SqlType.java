package udfkit.shim;

import java.io.Serializable;
import java.util.ArrayList;

/** A SQL type. It crosses as a tree and not as text, so a field may have any name. */
final class SqlType implements Serializable {
  private static final long serialVersionUID = 1;

  /** In the order of their codes on the wire. */
  enum Kind {
    VOID, BOOLEAN, TINYINT, SMALLINT, INT, BIGINT, FLOAT, DOUBLE, DECIMAL, STRING, CHAR, VARCHAR,
    BINARY, DATE, TIMESTAMP, ARRAY, MAP, STRUCT, UNION
  }

  final Kind kind;
  /** A decimal's precision, or the length of a char or a varchar. */
  final int size;
  final int scale;
  final ArrayList<String> names = new ArrayList<>();
  final ArrayList<SqlType> children = new ArrayList<>();

  SqlType(Kind kind) {
    this(kind, 0, 0);
  }

  SqlType(Kind kind, int size, int scale) {
    this.kind = kind;
    this.size = size;
    this.scale = scale;
  }

  SqlType with(SqlType child) {
    return with("", child);
  }

  SqlType with(String name, SqlType child) {
    names.add(name);
    children.add(child);
    return this;
  }

  SqlType child(int index) {
    return children.get(index);
  }

  void write(Wire wire) {
    wire.putByte((byte) kind.ordinal()).putInt(size).putInt(scale).putInt(children.size());
    for (int i = 0; i < children.size(); i++) {
      child(i).write(wire.putString(names.get(i)));
    }
  }

  static SqlType read(Wire wire) {
    SqlType type = new SqlType(Kind.values()[wire.getByte()], wire.getInt(), wire.getInt());
    for (int left = wire.getInt(); left > 0; left--) {
      type.with(wire.getString(), read(wire));
    }
    return type;
  }

  static IllegalStateException unsupported(String type) {
    return new IllegalStateException("a Rust function cannot take the type " + type + ": cast it");
  }
}
