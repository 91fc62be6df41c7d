package udfkit.shim.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLConnection;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Scanner;

/**
 * The native library and the resources of this JAR. Packaging moves the shim into a Java package of
 * the crate's own, beside them, so that the JARs of several crates can share a class loader.
 */
public final class Library {
  public static final String PACKAGE = Library.class.getName().replaceFirst("\\.runtime\\.Library$", "");
  public static final String CRATE = PACKAGE.substring(PACKAGE.indexOf('.') + 1);
  /** The crate's folder in the JAR. */
  static final String FOLDER = PACKAGE.replace('.', '/') + "/";

  /** The version of the native methods and of what crosses them. `jni/mod.rs` has the same number. */
  private static final int PROTOCOL = 2;

  private static volatile boolean loaded;
  private static Path resources;

  private Library() {}

  /** Loads the library once. A static initialiser would show a failure's message only the first time. */
  public static void load() {
    if (!loaded) {
      loadOnce();
    }
  }

  private static synchronized void loadOnce() {
    if (loaded) {
      return;
    }
    Versions.requireOne();
    try {
      loadCopy();
    } catch (IOException | LinkageError failure) {
      throw new IllegalStateException(
          "cannot load the library of " + CRATE + ": " + failure.getMessage() + ". " + remedy(failure),
          failure);
    }
    int protocol = link(PROTOCOL);
    if (protocol != PROTOCOL) {
      throw new IllegalStateException(
          "the library of " + CRATE + " speaks protocol " + protocol + " and its Java classes "
              + PROTOCOL + ": package it with the udfkit version that the crate depends on");
    }
    loaded = true;
  }

  /** Returns the library's protocol. If that is the same, it has bound all other native methods. */
  private static native int link(int protocol);

  /** The JVM ties a library's path to one class loader, so each loader gets a copy of its own. */
  private static void loadCopy() throws IOException {
    String platform = system() + "-" + processor();
    try (InputStream library = open("native/" + platform)) {
      if (library == null) {
        throw new FileNotFoundException(
            "this host is " + platform + ", and the JAR was built for "
                + String.join(", ", list("native.list")));
      }
      Path copy = Files.createTempDirectory("udfkit").resolve(System.mapLibraryName(CRATE));
      try {
        Files.copy(library, copy);
        System.load(copy.toAbsolutePath().toString());
      } finally {
        copy.toFile().delete();
        copy.getParent().toFile().delete();
      }
    }
  }

  private static String remedy(Throwable failure) {
    if (failure instanceof FileNotFoundException || String.valueOf(failure.getMessage()).contains("GLIBC")) {
      String rest =
          system().equals("linux") ? "unknown-linux-gnu.2.17"
              : system().equals("macos") ? "apple-darwin" : "pc-windows-gnu";
      return "Build one for this host with `udfkit package --target " + processor() + "-" + rest + "`";
    }
    return "It is unpacked under java.io.tmpdir, which must be writable and not mounted noexec";
  }

  private static String system() {
    String name = System.getProperty("os.name").toLowerCase(Locale.ROOT);
    return name.startsWith("mac") ? "macos" : name.split(" ")[0];
  }

  private static String processor() {
    return System.getProperty("os.arch").replace("amd64", "x86_64").replace("ppc64le", "powerpc64le");
  }

  /** The folder that holds the crate's resources until the JVM exits. */
  static synchronized Path resources() {
    if (resources == null) {
      try {
        resources = unpackResources();
      } catch (IOException failure) {
        throw new IllegalStateException("cannot unpack the resources of " + CRATE + ": " + failure, failure);
      }
    }
    return resources;
  }

  private static Path unpackResources() throws IOException {
    Path folder = Files.createTempDirectory("udfkit").toAbsolutePath();
    folder.toFile().deleteOnExit();
    for (String name : list("resources.list")) {
      Path path = folder;
      for (String part : name.split("/")) {
        Files.createDirectories(path);
        path = path.resolve(part);
        path.toFile().deleteOnExit();
      }
      try (InputStream resource = open("resources/" + name)) {
        Files.copy(resource, path, StandardCopyOption.REPLACE_EXISTING);
      }
    }
    return folder;
  }

  /** A file in the crate's folder of the JAR, or null. */
  private static InputStream open(String name) throws IOException {
    URL file = Library.class.getClassLoader().getResource(FOLDER + name);
    return file == null ? null : open(file);
  }

  /** The JVM keeps JARs open by path for all sessions, and would read a rebuilt one's old contents. */
  static InputStream open(URL file) throws IOException {
    URLConnection connection = file.openConnection();
    connection.setUseCaches(!file.toString().startsWith("jar:file:"));
    return connection.getInputStream();
  }

  /** A class loader cannot list a folder, so the JAR holds lists: names, each ended by a NUL. */
  private static List<String> list(String name) throws IOException {
    List<String> names = new ArrayList<>();
    try (Scanner list = new Scanner(open(name), UTF_8.name())) {
      list.useDelimiter("\0").forEachRemaining(names::add);
    }
    return names;
  }
}
