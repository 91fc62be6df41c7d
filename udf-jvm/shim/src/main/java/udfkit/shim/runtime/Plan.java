package udfkit.shim.runtime;

/** What Rust answers when it binds a call. */
public final class Plan {
  public final SqlType resultType;
  /** Whether equal arguments always give an equal result. */
  public final boolean pure;
  /** The text for EXPLAIN, if the function has its own. */
  public final String display;
  /** For each argument, whether the function asks for it when it needs it. */
  public final boolean[] lazy;
  /** For each argument, whether the function is called when it is NULL. */
  public final boolean[] seesNull;

  Plan(Wire reply) {
    resultType = SqlType.read(reply);
    pure = reply.getBoolean();
    display = reply.getBoolean() ? reply.getString() : null;
    lazy = new boolean[reply.getInt()];
    seesNull = new boolean[lazy.length];
    for (int i = 0; i < lazy.length; i++) {
      lazy[i] = reply.getBoolean();
      seesNull[i] = reply.getBoolean();
    }
  }
}
