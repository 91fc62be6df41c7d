package udfkit.shim.spark;

import java.lang.reflect.Field;

/** A field of one of Spark's objects. Spark has no public way to extend a session that is running. */
final class PrivateField {
  private final Object owner;
  private final Field field;

  /** A subclass's field hides its superclass's, as a Scala `override val` does. */
  PrivateField(Object owner, String name) throws NoSuchFieldException {
    this.owner = owner;
    for (Class<?> type = owner.getClass(); type != null; type = type.getSuperclass()) {
      for (Field declared : type.getDeclaredFields()) {
        if (declared.getName().equals(name)) {
          declared.setAccessible(true);
          field = declared;
          return;
        }
      }
    }
    throw new NoSuchFieldException(owner.getClass().getName() + "." + name);
  }

  Object get() throws IllegalAccessException {
    return field.get(owner);
  }

  void set(Object value) throws IllegalAccessException {
    field.set(owner, value);
  }
}
