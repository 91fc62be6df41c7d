package udfkit.shim.runtime;

import java.io.Serializable;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** A call as the query has it: all that Rust needs to bind it again in any JVM. */
public final class CallSpec implements Serializable {
  private static final long serialVersionUID = 1;

  public final String name;
  public final Host host;
  private final byte[] arguments;
  private final boolean distinct;

  /** Each argument is encoded as its type, whether it is constant, and if so its value. */
  public CallSpec(String name, Host host, byte[] arguments, boolean distinct) {
    this.name = name;
    this.host = host;
    this.arguments = arguments;
    this.distinct = distinct;
  }

  /** The same call, with another host's settings, zone and query start. */
  public CallSpec with(Host other) {
    return new CallSpec(name, other, arguments, distinct);
  }

  /** Binds without running any of the function but its planning hooks. */
  public Plan plan(String... argumentTexts) {
    Versions.requireOne();
    return new Plan(Wire.of(Kernel.plan(encode(Collections.emptyList(), argumentTexts))));
  }

  /** Makes a kernel. With `lazily`, rows leave out their lazy arguments. */
  public Kernel open(boolean lazily) {
    Kernel kernel = new Kernel(toBytes(), lazily);
    host.afterTask(kernel::close);
    return kernel;
  }

  /** Whether this thread may go on with a kernel that it had before, if any. */
  public boolean mayUse(Kernel kernel) {
    return kernel != null && (kernel.isOwned() || kernel.isOpen() && !host.sharesFunctions());
  }

  /** The call with its settings and files, as `call.rs` reads it. */
  public byte[] toBytes() {
    List<String> files = host.files();
    // Later files win.
    files.add(0, Library.resources().toString());
    return encode(files);
  }

  private byte[] encode(List<String> files, String... argumentTexts) {
    Wire wire = new Wire().putByte(Logs.level()).putString(name).putBoolean(distinct).putBoolean(host.hasInstants());
    host.writeSettings(wire);
    wire.putInt(files.size());
    files.forEach(wire::putString);
    wire.putRaw(arguments).putInt(argumentTexts.length);
    Arrays.stream(argumentTexts).forEach(wire::putString);
    return wire.written();
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof CallSpec
        && name.equals(((CallSpec) other).name)
        && distinct == ((CallSpec) other).distinct
        && Arrays.equals(arguments, ((CallSpec) other).arguments);
  }

  @Override
  public int hashCode() {
    return name.hashCode() ^ Arrays.hashCode(arguments);
  }
}
