package udfkit.shim.runtime;

import java.io.Serializable;
import java.util.ArrayList;

/** What Rust decides when it binds a call. */
public final class Plan implements Serializable {
  private static final long serialVersionUID = 1;

  /** Where a string or a timestamp within the result comes from. */
  public static final class Origin implements Serializable {
    private static final long serialVersionUID = 1;

    /**
     * The leaves of the arguments' types that it may be handed back from unread, numbered together,
     * depth first, from 0. There are none if the function makes the value.
     */
    public final int[] passed;

    private Origin(Tree origin) {
      Tree leaves = origin.get("passed");
      passed = leaves.isNull() ? new int[0] : leaves.list(Tree::number).stream().mapToInt(leaf -> leaf).toArray();
    }
  }

  /** The chosen overload, with the function's name. */
  public final String signature;
  /** Each timestamp in it is an INSTANT or a TIMESTAMP, as its origin makes it. */
  public final SqlType resultType;
  /** One for each leaf of the result type, depth first. */
  public final ArrayList<Origin> origins;
  /** Whether equal arguments always give an equal result. */
  public final boolean pure;
  /** Whether a scalar or table function keeps state between rows, and so needs them all, in order. */
  public final boolean stateful;
  /** The text for EXPLAIN, if the function has its own. */
  public final String display;
  /** For each argument, whether the function asks for it when it needs it. */
  public final boolean[] lazy;
  /** For each argument, whether the function is called when it is NULL. */
  public final boolean[] seesNull;
  /** The keys of the settings that the function has read, or null if it may read any. */
  public final ArrayList<String> settingsRead;

  Plan(Wire reply) {
    Tree plan = Tree.read(reply);
    resultType = SqlType.read(reply);
    signature = plan.get("signature").text();
    origins = plan.get("origins").list(Origin::new);
    pure = plan.get("pure").flag();
    stateful = plan.get("stateful").flag();
    display = plan.get("display").text();
    lazy = plan.get("lazy").flags();
    seesNull = plan.get("sees_null").flags();
    Tree keys = plan.get("settings_read");
    settingsRead = keys.isNull() ? null : keys.list(Tree::text);
  }

  /** Whether the results may depend on when the query starts, and so must not be kept for another. */
  public boolean dependsOnQueryStart() {
    return settingsRead == null || settingsRead.contains(Host.QUERY_START);
  }
}
