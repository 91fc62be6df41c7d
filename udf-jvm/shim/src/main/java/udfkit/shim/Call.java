package udfkit.shim;

import java.io.Serializable;
import java.util.Arrays;
import java.util.List;

/** A call as the query has it: all that Rust needs to bind it again in any JVM. */
final class Call implements Serializable {
  private static final long serialVersionUID = 1;

  final String name;
  final Host host;
  private final byte[] arguments;
  private final boolean distinct;

  /** Each argument is encoded as its type, whether it is constant, and if so its value. */
  Call(String name, Host host, byte[] arguments, boolean distinct) {
    this.name = name;
    this.host = host;
    this.arguments = arguments;
    this.distinct = distinct;
  }

  /** Binds without running any of the function but its planning hooks. */
  Plan plan(String... argumentTexts) {
    try (Site site = new Site()) {
      write(site.wire).putInt(argumentTexts.length);
      Arrays.stream(argumentTexts).forEach(site.wire::putString);
      return new Plan(site.send(Site.PLAN));
    }
  }

  /** Makes a kernel. With `lazily`, rows leave out their lazy arguments. */
  Site open(boolean lazily) {
    Site site = new Site();
    host.closeAfterTask(site);
    List<String> files = host.files();
    // Later files win.
    files.add(0, Library.resources().toString());
    write(site.wire).putBoolean(lazily).putInt(files.size());
    files.forEach(site.wire::putString);
    site.send(Site.OPEN).rewind();
    return site;
  }

  /** Whether this thread may go on with a site that it had before, if any. */
  boolean mayUse(Site site) {
    return site != null && (site.isOwned() || site.isOpen() && !host.sharesFunctions());
  }

  private Wire write(Wire wire) {
    wire.putByte(Site.logLevel()).putString(name).putBoolean(distinct).putRaw(arguments);
    host.writeSettings(wire);
    return wire;
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Call
        && name.equals(((Call) other).name)
        && distinct == ((Call) other).distinct
        && Arrays.equals(arguments, ((Call) other).arguments);
  }

  @Override
  public int hashCode() {
    return name.hashCode() ^ Arrays.hashCode(arguments);
  }
}
