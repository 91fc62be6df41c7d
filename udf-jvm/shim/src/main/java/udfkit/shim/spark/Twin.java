package udfkit.shim.spark;

import udfkit.shim.runtime.Library;

/**
 * This package is compiled against Scala 2.13. Packaging adds its twin, `spark212`, which names
 * Scala 2.12's collections instead. Every way into the package goes through this class.
 */
public final class Twin {
  static final boolean IS_SCALA_2_12 = scala.util.Properties.versionNumberString().startsWith("2.12");
  private static final String PACKAGE = Library.PACKAGE + (IS_SCALA_2_12 ? ".spark212." : ".spark.");

  private Twin() {}

  /** An instance of a class from the twin that suits the running Scala. */
  public static Object make(String className) {
    try {
      return Class.forName(PACKAGE + className).getConstructor().newInstance();
    } catch (ReflectiveOperationException failure) {
      throw new IllegalStateException("the JAR of " + Library.CRATE + " is incomplete: " + failure, failure);
    }
  }
}
