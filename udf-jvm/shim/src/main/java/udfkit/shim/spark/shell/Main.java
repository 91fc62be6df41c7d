package udfkit.shim.spark.shell;

import udfkit.shim.spark.Twin;

/** What `udfkit diff` and `udfkit test --on spark` give to spark-submit. */
public final class Main {
  private Main() {}

  /** The argument is a folder for the files that Spark would leave in the working directory. */
  public static void main(String[] arguments) throws Exception {
    LocalDefaults.apply(arguments[0]);
    try (AutoCloseable shell = (AutoCloseable) Twin.make("shell.Shell")) {
      ((Runnable) shell).run();
    }
    // A function's own threads must not keep the command waiting.
    System.exit(0);
  }
}
