//! Hive-style user-defined functions in plain Rust.
//!
//! [types]: guide::types
//! [testing]: guide::testing
//! [java]: guide::coming_from_java
//!
#![doc = include_str!("../docs/guide.md")]

/// The rest of the guide.
#[cfg(any(doc, doctest))]
pub mod guide {
    #[doc = include_str!("../docs/types.md")]
    pub mod types {}

    #[doc = include_str!("../docs/testing.md")]
    pub mod testing {}

    #[doc = include_str!("../docs/coming-from-java.md")]
    pub mod coming_from_java {}
}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
mod readme {}

#[cfg(feature = "plugin")]
#[doc(hidden)]
pub mod plugin;

#[doc(hidden)]
pub use udfkit_core::__private;

// For authors of functions.
pub use udfkit_core::{
    Allocator, Any, AnyType, Batch, Bytes, Call, Column, Days, Decimal, Element, Error, ErrorKind,
    Fields, FromBytes, Items, Lazy, List, ListIter, ListOf, MAX_VALUE_BYTES, Map, MapOf, Moment,
    Owned, Parsed, Result, Ret, Rounding, SqlType, Str, StructOf, Text, UdfType, Value, Variadic,
    View, Zone, text, udaf, udf, udtf,
};
// For hosts that run functions.
pub use udfkit_core::{
    Activity, AggregateKernel, Argument, Bound, Context, Conversion, Deferred, Factory, Form,
    Function, FunctionInfo, Groups, Kernels, Kind, Origin, Parameter, Plan, Registry, RowBuffer,
    RowSlot, ScalarKernel, Shape, Signature, Sink, TIMESTAMP_EXTENSION, TableKernel, TableOutput,
    contain, nearest,
};
pub use udfkit_host::{
    ArrowAggregate, ArrowArgument, ArrowInputs, ArrowScalar, ArrowTable, CallSite, Datum, Lateral,
    LateralRows, LosslessLayout, TableRows, TableStream,
};
// The versions that the signatures above use.
pub use udfkit_core::{arrow_array, arrow_buffer, arrow_schema, chrono, indexmap, log};
#[cfg(feature = "eval")]
pub use udfkit_eval::{Monitor, RowStream, Rows, Session};
#[cfg(feature = "testing")]
pub use udfkit_eval::{assert_sql, test_examples};
#[cfg(feature = "builtins")]
use udfkit_std as _;

#[cfg(feature = "allocator")]
#[global_allocator]
static GLOBAL: Allocator = Allocator;

/// What an author of functions needs.
pub mod prelude {
    pub use udfkit_core::prelude::*;

    #[cfg(feature = "eval")]
    pub use crate::Session;
}

/// Makes a test that runs every `sql` block in the crate's doc comments. Tests need the feature
/// `testing`, which belongs under `[dev-dependencies]`; other builds do not.
#[cfg(not(feature = "testing"))]
#[macro_export]
macro_rules! test_examples {
    ($($name:ident)?) => {
        #[cfg(test)]
        ::core::compile_error!(
            "`test_examples!` needs udfkit with `features = [\"testing\"]` under [dev-dependencies]"
        );
    };
}

/// Asserts what a query prints. It needs the feature `testing`, which belongs under
/// `[dev-dependencies]`; without it, the name can be imported but not called.
#[cfg(not(feature = "testing"))]
#[macro_export]
macro_rules! assert_sql {
    ($($arguments:tt)*) => {
        ::core::compile_error!(
            "`assert_sql!` belongs in a #[test], and needs udfkit with `features = [\"testing\"]` under [dev-dependencies]"
        )
    };
}
