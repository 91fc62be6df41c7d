package udfkit.shim.runtime;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;

/** A Rust value in its serde form: the JSON that the C interface gives, but already parsed. */
final class Tree {
  private static final Tree NULL = new Tree(null);

  /** Null, or a Boolean, a String, a List of trees or a Map of them. A number is its digits. */
  private final Object value;

  private Tree(Object value) {
    this.value = value;
  }

  static Tree read(Wire wire) {
    switch (wire.getByte()) {
      case 'n': return NULL;
      case 't': return new Tree(true);
      case 'f': return new Tree(false);
      case '[':
        List<Tree> items = new ArrayList<>();
        for (int left = wire.getInt(); left > 0; left--) {
          items.add(read(wire));
        }
        return new Tree(items);
      case '{':
        Map<String, Tree> fields = new HashMap<>();
        for (int left = wire.getInt(); left > 0; left--) {
          fields.put(wire.getString(), read(wire));
        }
        return new Tree(fields);
      default: return new Tree(wire.getString());
    }
  }

  /** The constant that serde spells in lower case. */
  static <E extends Enum<E>> E constant(Class<E> type, String name) {
    return Enum.valueOf(type, name.toUpperCase(Locale.ROOT));
  }

  /** A struct's field, or an enum's variant that holds data; a null tree if there is no such. */
  Tree get(String name) {
    Object field = value instanceof Map ? ((Map<?, ?>) value).get(name) : null;
    return field == null ? NULL : (Tree) field;
  }

  boolean isNull() {
    return value == null;
  }

  boolean flag() {
    return (Boolean) value;
  }

  String text() {
    return (String) value;
  }

  int number() {
    return Integer.parseInt(text());
  }

  <T> ArrayList<T> list(Function<Tree, T> item) {
    ArrayList<T> items = new ArrayList<>();
    ((List<?>) value).forEach(tree -> items.add(item.apply((Tree) tree)));
    return items;
  }

  boolean[] flags() {
    List<Boolean> items = list(Tree::flag);
    boolean[] flags = new boolean[items.size()];
    for (int i = 0; i < flags.length; i++) {
      flags[i] = items.get(i);
    }
    return flags;
  }
}
