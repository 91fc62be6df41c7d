package udfkit.shim.runtime;

/** What sort of failure Rust reports. These are udfkit's `ErrorKind`s, which cross by name. */
public enum ErrorKind {
  UNKNOWN_FUNCTION, WRONG_ARGUMENTS, NEEDS_CONSTANT, SYNTAX, INVALID_QUERY, UNSUPPORTED, FAILED, PANICKED,
  STORED_STATE, HOST_MISUSE, OTHER
}
