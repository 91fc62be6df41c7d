package udfkit.shim.hive;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;

/** Reaches members that differ between versions of Hive, or that Hive does not publish. */
final class Reflection {
  private Reflection() {}

  /** The instance fields of a class and of its superclasses. */
  static List<Field> fields(Class<?> type) {
    List<Field> fields = new ArrayList<>();
    for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
      for (Field field : owner.getDeclaredFields()) {
        if (!Modifier.isStatic(field.getModifiers())) {
          fields.add(field);
        }
      }
    }
    return fields;
  }

  /** Returns null if the class has no such field. */
  static Field field(Class<?> type, String name) {
    return fields(type).stream().filter(field -> field.getName().equals(name)).findFirst().orElse(null);
  }

  static Object get(Object owner, String name) {
    return get(owner, field(owner.getClass(), name));
  }

  static Object get(Object owner, Field field) {
    try {
      field.setAccessible(true);
      return field.get(owner);
    } catch (IllegalAccessException failure) {
      throw unusable(failure);
    }
  }

  static void set(Object owner, Field field, Object value) {
    try {
      field.setAccessible(true);
      field.set(owner, value);
    } catch (IllegalAccessException failure) {
      throw unusable(failure);
    }
  }

  /** Calls a public method that takes no arguments. */
  static Object call(Object owner, String method) {
    try {
      return owner.getClass().getMethod(method).invoke(owner);
    } catch (ReflectiveOperationException failure) {
      throw unusable(failure);
    }
  }

  static IllegalStateException unusable(Throwable failure) {
    return new IllegalStateException("udfkit does not know this version of Hive: " + failure, failure);
  }
}
