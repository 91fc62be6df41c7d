package udfkit.shim.spark;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Checks that our classes fit this Spark's internals. The JVM resolves a method only at its first
 * call, which could be in the middle of a job, and by then it is too late to take another route.
 */
final class Linkage {
  private static final ClassLoader LOADER = Linkage.class.getClassLoader();
  private static final String PACKAGE = Linkage.class.getName().replaceFirst("Linkage$", "");

  // The tags of a class file's constants.
  private static final int TEXT = 1;
  private static final int LONG = 5;
  private static final int DOUBLE = 6;
  private static final int CLASS = 7;
  private static final int STRING = 8;
  private static final int FIELD = 9;
  private static final int METHOD = 10;
  private static final int INTERFACE_METHOD = 11;
  private static final int METHOD_HANDLE = 15;
  private static final int METHOD_TYPE = 16;

  /** The classes and members that were checked already. */
  private final Set<String> seen = new HashSet<>();

  private Linkage() {}

  /** What is missing for a class of this package, or for any of ours that it uses; null if nothing is. */
  static String problem(String className) {
    try {
      new Linkage().checkClass(PACKAGE + className);
      return null;
    } catch (IOException | ReflectiveOperationException | LinkageError | TypeNotPresentException missing) {
      return missing.toString();
    }
  }

  static Class<?> load(String className) throws ClassNotFoundException {
    return Class.forName(PACKAGE + className);
  }

  private void checkClass(String name) throws IOException, ReflectiveOperationException {
    if (!name.startsWith(PACKAGE) || !seen.add(name)) {
      return;
    }
    checkIsComplete(Class.forName(name, false, LOADER));
    List<Constant> pool = readPool(name);
    for (Constant constant : pool) {
      if (constant.tag == CLASS) {
        checkClass(pool.get(constant.first).text.replace('/', '.'));
      } else if (constant.tag == FIELD || constant.tag == METHOD || constant.tag == INTERFACE_METHOD) {
        Constant member = pool.get(constant.second);
        String owner = pool.get(pool.get(constant.first).first).text.replace('/', '.');
        checkMember(owner, pool.get(member.first).text, pool.get(member.second).text);
      }
    }
  }

  /** A newer Spark may have added an abstract method to a class that we extend. */
  private static void checkIsComplete(Class<?> type) {
    for (Method method : Modifier.isAbstract(type.getModifiers()) ? new Method[0] : type.getMethods()) {
      if (Modifier.isAbstract(method.getModifiers())) {
        throw new AbstractMethodError(type.getSimpleName() + " lacks " + method);
      }
    }
  }

  private void checkMember(String owner, String name, String descriptor) throws ReflectiveOperationException {
    if (owner.startsWith("java.") || owner.startsWith("[") || !seen.add(owner + "." + name + descriptor)) {
      return;
    }
    Class<?> type = Class.forName(owner, false, LOADER);
    boolean isField = !descriptor.startsWith("(");
    MethodType signature = MethodType.fromMethodDescriptorString(isField ? "()" + descriptor : descriptor, LOADER);
    try {
      if (isField) {
        MethodHandles.lookup().findGetter(type, name, signature.returnType());
      } else if (name.equals("<init>")) {
        MethodHandles.lookup().findConstructor(type, signature);
      } else {
        MethodHandles.lookup().findVirtual(type, name, signature);
      }
    } catch (IllegalAccessException existsButIsStaticOrHidden) {
      return;
    }
  }

  /** An entry of a constant pool: a text, or up to two indexes of other entries. */
  private static final class Constant {
    int tag;
    String text;
    int first;
    int second;
  }

  private static List<Constant> readPool(String className) throws IOException {
    try (InputStream file = LOADER.getResourceAsStream(className.replace('.', '/') + ".class")) {
      DataInputStream in = new DataInputStream(new BufferedInputStream(file));
      // The magic number and the version.
      in.readLong();
      List<Constant> pool = new ArrayList<>();
      pool.add(new Constant());
      for (int count = in.readUnsignedShort(); pool.size() < count; ) {
        Constant constant = new Constant();
        pool.add(constant);
        constant.tag = in.readUnsignedByte();
        if (constant.tag == TEXT) {
          constant.text = in.readUTF();
        } else if (constant.tag == LONG || constant.tag == DOUBLE) {
          in.readLong();
          pool.add(new Constant());
        } else {
          constant.first = in.readUnsignedShort();
          if (constant.tag == METHOD_HANDLE) {
            in.readByte();
          } else if (constant.tag != CLASS && constant.tag != STRING && constant.tag != METHOD_TYPE) {
            constant.second = in.readUnsignedShort();
          }
        }
      }
      return pool;
    }
  }
}
