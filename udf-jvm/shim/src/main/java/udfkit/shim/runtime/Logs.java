package udfkit.shim.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.logging.Level;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Where the records of Rust's `log` crate go: to SLF4J, or to Java's own logging in a host that hides
 * SLF4J from functions, as HetuEngine does. That crate numbers levels from 1 for errors to 5 for traces.
 */
public final class Logs {
  private static final boolean HAS_SLF4J = Host.hasClass("org.slf4j.LoggerFactory");
  private static final Level[] JAVA_LEVELS = {Level.OFF, Level.SEVERE, Level.WARNING, Level.INFO, Level.FINE, Level.FINEST};

  private Logs() {}

  /** The most detailed level that the host logs for the crate. */
  static byte level() {
    byte level = 5;
    while (level > 2 && !isEnabled(level)) {
      level--;
    }
    return level;
  }

  private static boolean isEnabled(int level) {
    if (!HAS_SLF4J) {
      return java.util.logging.Logger.getLogger(Library.CRATE).isLoggable(JAVA_LEVELS[level]);
    }
    Logger logger = LoggerFactory.getLogger(Library.CRATE);
    return level == 5 ? logger.isTraceEnabled() : level == 4 ? logger.isDebugEnabled() : logger.isInfoEnabled();
  }

  /** Rust calls this for each record. */
  private static void write(int level, byte[] target, byte[] text) {
    log(level, new String(target, UTF_8).replace("::", "."), new String(text, UTF_8));
  }

  /** Logs an error under the crate's name. */
  public static void error(String message) {
    log(1, Library.CRATE, message);
  }

  private static void log(int level, String name, String message) {
    if (!HAS_SLF4J) {
      java.util.logging.Logger.getLogger(name).logp(JAVA_LEVELS[level], name, null, message);
      return;
    }
    Logger logger = LoggerFactory.getLogger(name);
    switch (level) {
      case 1: logger.error(message); break;
      case 2: logger.warn(message); break;
      case 3: logger.info(message); break;
      case 4: logger.debug(message); break;
      default: logger.trace(message);
    }
  }
}
