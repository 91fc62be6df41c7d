package udfkit.shim.runtime;

import java.io.Serializable;
import java.util.Arrays;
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

  /** Binds without running any of the function but its planning hooks. */
  public Plan plan(String... argumentTexts) {
    Versions.requireOne();
    try (Kernel kernel = new Kernel()) {
      write(kernel.wire).putInt(argumentTexts.length);
      Arrays.stream(argumentTexts).forEach(kernel.wire::putString);
      return new Plan(kernel.send(Kernel.PLAN));
    }
  }

  /** Makes a kernel. With `lazily`, rows leave out their lazy arguments. */
  public Kernel open(boolean lazily) {
    Kernel kernel = new Kernel();
    host.afterTask(kernel::close);
    writeWithFiles(kernel.wire).putBoolean(lazily);
    kernel.send(Kernel.OPEN).rewind();
    return kernel;
  }

  /** Whether this thread may go on with a kernel that it had before, if any. */
  public boolean mayUse(Kernel kernel) {
    return kernel != null && (kernel.isOwned() || kernel.isOpen() && !host.sharesFunctions());
  }

  /** The call with its settings and files, as `jni::bind` in Rust reads it. */
  public byte[] toBytes() {
    return writeWithFiles(new Wire()).written();
  }

  private Wire writeWithFiles(Wire wire) {
    List<String> files = host.files();
    // Later files win.
    files.add(0, Library.resources().toString());
    write(wire).putInt(files.size());
    files.forEach(wire::putString);
    return wire;
  }

  private Wire write(Wire wire) {
    wire.putByte(Kernel.logLevel()).putString(name).putBoolean(distinct).putRaw(arguments);
    host.writeSettings(wire);
    return wire;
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
