import io.prestosql.spi.function.SqlFunction;
import java.io.File;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;

/** Stands in for HetuEngine's loader of Hive functions, whose artifact could not be resolved from Maven. */
final class FunctionFolder {
  private FunctionFolder() {}

  static List<SqlFunction> load(File folder) throws Exception {
    List<URL> jars = new ArrayList<>();
    for (File jar : new File(folder, "data/externalFunctions").listFiles()) {
      jars.add(jar.toURI().toURL());
    }
    // As there, the classes see only the JDK and their own folder.
    ClassLoader loader = new URLClassLoader(jars.toArray(new URL[0]), null);
    List<SqlFunction> functions = new ArrayList<>();
    for (String line : Files.readAllLines(new File(folder, "udf.properties").toPath())) {
      String[] nameAndClass = line.split(" ");
      for (Method method : loader.loadClass(nameAndClass[1]).getMethods()) {
        if (method.getName().equals("evaluate")) {
          functions.add(new EvaluateMethod(nameAndClass[0], method));
        }
      }
    }
    return functions;
  }
}
