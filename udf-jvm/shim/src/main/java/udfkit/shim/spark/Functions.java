package udfkit.shim.spark;

import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import udfkit.shim.runtime.FunctionInfo;
import udfkit.shim.runtime.Library;

/** Finds the crate's functions among all those that a session knows. Each method gives null for another's. */
final class Functions {
  private static final Map<String, FunctionInfo> BY_CLASS = new HashMap<>();

  static {
    for (FunctionInfo function : load()) {
      BY_CLASS.putIfAbsent(function.className, function);
    }
  }

  private Functions() {}

  /** A library that cannot load must not break other queries. Our classes repeat the reason when called. */
  private static List<FunctionInfo> load() {
    try {
      return FunctionInfo.all();
    } catch (IllegalStateException failure) {
      Sessions.LOG.warn(failure.getMessage());
      return Collections.emptyList();
    }
  }

  static FunctionInfo named(String name) {
    return BY_CLASS.isEmpty() ? null : FunctionInfo.named(name);
  }

  static FunctionInfo ofClassName(String className) {
    return BY_CLASS.get(className);
  }

  /** A port may keep the name of the Java class that it replaces, which then must not be taken for ours. */
  static FunctionInfo ofLoadedClass(String className) {
    try {
      return BY_CLASS.containsKey(className)
          ? ofClass(Class.forName(className, false, Library.class.getClassLoader()))
          : null;
    } catch (ClassNotFoundException isAnothers) {
      return null;
    }
  }

  /** Another class loader may hold a class of the same name, from another copy of the JAR. */
  static FunctionInfo ofClass(Class<?> type) {
    Class<?> base = type.getSuperclass();
    boolean isOurs =
        base != null
            && base.getClassLoader() == Library.class.getClassLoader()
            && base.getName().startsWith(Library.PACKAGE + ".");
    return isOurs ? ofClassName(type.getName()) : null;
  }
}
