package udfkit.shim.spark;

import java.io.Serializable;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.types.DataType;
import udfkit.shim.runtime.CallSpec;
import udfkit.shim.runtime.FunctionInfo;
import udfkit.shim.runtime.Plan;
import udfkit.shim.runtime.SqlType;
import udfkit.shim.runtime.Wire;

/** A function bound to Spark's argument types and constants. Rust chooses the overload, and converts. */
public final class Binding implements Serializable {
  private static final long serialVersionUID = 1;

  private final String name;
  private final SparkHost host;
  private final DataType[] types;
  private final SqlType[] sqlTypes;
  private final boolean[] constant;
  private final int[] sent;
  private final CallSpec call;
  private final Plan plan;
  private final DataType resultType;
  private final Map<String, String> settingsRead;

  /** `constants` has null for each argument that varies. The plan of `earlier`, if any, is kept when it fits. */
  private Binding(
      String name, String function, SparkHost host, DataType[] types, Literal[] constants, Binding earlier) {
    this.name = name;
    this.host = host;
    this.types = types;
    sqlTypes = Arrays.stream(types).map(SparkTypes::of).toArray(SqlType[]::new);
    constant = new boolean[types.length];
    Wire arguments = new Wire().putInt(types.length);
    for (int i = 0; i < types.length; i++) {
      sqlTypes[i].write(arguments);
      constant[i] = constants[i] != null;
      arguments.putBoolean(constant[i]);
      if (constant[i]) {
        write(arguments, i, constants[i].value());
      }
    }
    sent = IntStream.range(0, types.length).filter(i -> !constant[i]).toArray();
    call = new CallSpec(function, host, arguments.written(), false);
    plan = earlier != null && earlier.call.equals(call) ? earlier.plan : call.plan();
    resultType = ResultType.of(plan, types);
    settingsRead = host.settingsReadBy(plan);
  }

  /** `name` is what the query calls the function, and `function` is its name in Rust. */
  static Binding of(String name, String function, DataType[] types, Literal[] constants) {
    return new Binding(name, function, SparkHost.capture(), types, constants, null);
  }

  Binding with(DataType[] newTypes, Literal[] constants, SparkHost newHost) {
    return new Binding(name, call.name, newHost, newTypes, constants, this);
  }

  public String name() {
    return name;
  }

  public CallSpec call() {
    return call;
  }

  public Plan plan() {
    return plan;
  }

  SparkHost host() {
    return host;
  }

  public int arity() {
    return types.length;
  }

  public boolean isConstant(int argument) {
    return constant[argument];
  }

  /** The positions of the arguments that are not constants. */
  int[] sent() {
    return sent;
  }

  public DataType argumentType(int argument) {
    return types[argument];
  }

  public SqlType sqlType(int argument) {
    return sqlTypes[argument];
  }

  /** A table function's is the struct of its columns. */
  public DataType resultType() {
    return resultType;
  }

  /** Whether this is the overload that was chosen. */
  boolean isOverload(FunctionInfo.Signature signature) {
    return plan.signature.endsWith(signature.text);
  }

  boolean mayReturnNull() {
    return FunctionInfo.named(call.name).signatures.stream().filter(this::isOverload).anyMatch(it -> it.mayReturnNull);
  }

  boolean readsQueryStart() {
    return plan.settingsRead != null && plan.dependsOnQueryStart();
  }

  void write(Wire wire, int argument, Object value) {
    SparkValues.write(wire, value, sqlTypes[argument], types[argument]);
  }

  Object read(Wire wire) {
    return SparkValues.read(wire, plan.resultType);
  }

  /**
   * Spark compares calls to match a SELECT with its GROUP BY, and a query with a cached table.
   * The constants' values are left to the call's children, as that of `current_date()` is not yet final.
   */
  @Override
  public boolean equals(Object other) {
    return other instanceof Binding
        && call.name.equals(((Binding) other).call.name)
        && Arrays.equals(constant, ((Binding) other).constant)
        && host.zone().equals(((Binding) other).host.zone())
        && settingsRead.equals(((Binding) other).settingsRead);
  }

  @Override
  public int hashCode() {
    return call.name.hashCode();
  }

  @Override
  public String toString() {
    return name;
  }
}
