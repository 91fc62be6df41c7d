//! The types, overloads, drivers and registry of udfkit.
