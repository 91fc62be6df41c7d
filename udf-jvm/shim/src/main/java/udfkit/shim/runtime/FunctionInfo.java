package udfkit.shim.runtime;

import java.util.ArrayList;
import java.util.List;

/** One of the crate's functions, under one of its names. */
public final class FunctionInfo {
  /** In the order of their codes on the wire. */
  public enum Kind { SCALAR, AGGREGATE, TABLE }

  public final String name;
  public final Kind kind;
  /** The first paragraph of the doc comment. */
  public final String summary;

  private FunctionInfo(Wire reply) {
    name = reply.getString();
    kind = Kind.values()[reply.getByte()];
    summary = reply.getString();
  }

  /** An entry for each name and alias. */
  public static List<FunctionInfo> all() {
    List<FunctionInfo> functions = new ArrayList<>();
    try (Kernel kernel = new Kernel()) {
      Wire reply = kernel.send(Kernel.FUNCTIONS);
      while (reply.getBoolean()) {
        functions.add(new FunctionInfo(reply));
      }
    }
    return functions;
  }
}
