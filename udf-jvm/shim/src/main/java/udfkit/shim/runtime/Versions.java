package udfkit.shim.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.util.Collections;
import java.util.Scanner;

/**
 * Refuses a second version of the crate's JAR. A class loader keeps the first class of each name
 * that it finds, so the first version would run where the user asked for the second.
 */
final class Versions {
  /** Packaging puts a hash of the JAR's contents here, and the same in the JAR's file `build`. */
  private static final String BUILD = "@udfkit.build@";
  /** A file that every JAR of the crate has, even one that is too old to have a `build`. */
  private static final String MARKER = Library.FOLDER + "native.list";
  private static final ClassLoader LOADER = Versions.class.getClassLoader();
  private static final URL RUNNING = LOADER.getResource(MARKER);

  private Versions() {}

  /** Throws if the session can see a JAR of this crate whose contents are not those that run. */
  static void requireOne() {
    try {
      check(LOADER);
      ClassLoader session = Thread.currentThread().getContextClassLoader();
      if (session != null && session != LOADER) {
        check(session);
      }
    } catch (IOException failure) {
      throw new IllegalStateException("cannot list the JARs of " + Library.CRATE + ": " + failure, failure);
    }
  }

  private static void check(ClassLoader loader) throws IOException {
    for (URL marker : Collections.list(loader.getResources(MARKER))) {
      boolean isRunning = jar(marker).equals(jar(RUNNING));
      // A server's own JARs are replaced before it restarts, and until then it runs the old ones.
      if (isRunning && LOADER == ClassLoader.getSystemClassLoader() || BUILD.equals(build(marker))) {
        continue;
      }
      String problem =
          isRunning
              ? jar(marker) + " has changed since it was loaded, and its old version would still run"
              : jar(RUNNING) + " is loaded, and would run in place of " + jar(marker)
                  + ", which is another version of " + Library.CRATE;
      throw new IllegalStateException(
          problem + ". Start a new session (in Spark, a new application), and add only one version."
              + " Replace a JAR on a server's class path by restarting the server");
    }
  }

  /** Null if the JAR has none. */
  private static String build(URL marker) {
    try (InputStream file = Library.open(new URL(marker, "build"))) {
      return new Scanner(file, UTF_8.name()).next();
    } catch (IOException absent) {
      return isDeleted(marker) ? BUILD : null;
    }
  }

  /** A JAR that has been deleted is no other version. */
  private static boolean isDeleted(URL marker) {
    try {
      Library.open(marker).close();
      return false;
    } catch (IOException deleted) {
      return true;
    }
  }

  private static String jar(URL marker) {
    return String.valueOf(marker).replaceFirst("^jar:(file:)?", "").replace("!/" + MARKER, "");
  }
}
