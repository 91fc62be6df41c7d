package udfkit.shim.runtime;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Locale;

/** A SQL type. It crosses as a tree and not as text, so a field may have any name. */
public final class SqlType implements Serializable {
  private static final long serialVersionUID = 1;

  public enum Kind {
    VOID, BOOLEAN, TINYINT, SMALLINT, INT, BIGINT, FLOAT, DOUBLE, DECIMAL, STRING, CHAR, VARCHAR, BINARY, DATE,
    /** Wall-clock time, without a zone. */
    TIMESTAMP,
    /** A point in time. A function sees it as wall-clock time in the session's zone. */
    INSTANT,
    ARRAY, MAP, STRUCT, UNION
  }

  public final Kind kind;
  /** A decimal's precision, or the length of a char or a varchar. */
  public final int size;
  public final int scale;
  public final ArrayList<String> names = new ArrayList<>();
  public final ArrayList<SqlType> children = new ArrayList<>();

  public SqlType(Kind kind) {
    this(kind, 0, 0);
  }

  public SqlType(Kind kind, int size, int scale) {
    this.kind = kind;
    this.size = size;
    this.scale = scale;
  }

  public SqlType with(SqlType child) {
    return with("", child);
  }

  public SqlType with(String name, SqlType child) {
    names.add(name);
    children.add(child);
    return this;
  }

  public SqlType child(int index) {
    return children.get(index);
  }

  public void write(Wire wire) {
    wire.putString(kind.name().toLowerCase(Locale.ROOT)).putInt(size).putInt(scale).putInt(children.size());
    for (int i = 0; i < children.size(); i++) {
      child(i).write(wire.putString(names.get(i)));
    }
  }

  public static SqlType read(Wire wire) {
    SqlType type = new SqlType(Tree.constant(Kind.class, wire.getString()), wire.getInt(), wire.getInt());
    for (int left = wire.getInt(); left > 0; left--) {
      type.with(wire.getString(), read(wire));
    }
    return type;
  }

  public static IllegalStateException unsupported(String type) {
    return new IllegalStateException("a Rust function cannot take the type " + type + ": cast it");
  }
}
