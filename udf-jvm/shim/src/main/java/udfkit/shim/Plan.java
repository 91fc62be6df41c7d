package udfkit.shim;

/** What Rust answers when it binds a call. */
final class Plan {
  final SqlType resultType;
  /** Whether equal arguments always give an equal result. */
  final boolean pure;
  /** The text for EXPLAIN, if the function has its own. */
  final String display;
  /** For each argument, whether the function asks for it when it needs it. */
  final boolean[] lazy;
  /** For each argument, whether the function is called when it is NULL. */
  final boolean[] seesNull;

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
