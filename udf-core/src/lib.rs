//! The types, overloads, drivers and registry of udfkit. Authors use them through the `udfkit` crate.
//!
//! Data goes one way: declaration → [`Registry`] → [`Function::bind`] → kernel → host. A host sees
//! three kernels, [`ScalarKernel`], [`AggregateKernel`] and [`TableKernel`], which read and write [`Column`]s.

mod activity;
mod allocator;
mod argument;
mod arrow;
mod bind;
mod call;
mod column;
mod context;
mod convert;
mod cpu;
mod data;
mod decimal;
mod declare;
mod digits;
mod driver;
mod encoding;
mod error;
mod function;
mod kernel;
mod loops;
mod panic;
mod params;
mod registry;
mod shape;
mod signature;
mod state;
pub mod text;
mod time;
mod types;
mod whole;

pub use udfkit_macros::{UdfType, udaf, udf, udtf};
pub use {arrow_array, arrow_buffer, arrow_schema, chrono, indexmap, log};

pub use self::activity::Activity;
pub use self::allocator::Allocator;
pub use self::argument::Argument;
pub use self::arrow::FlatBuffers;
pub use self::call::Call;
pub use self::column::{Column, MAX_VALUE_BYTES, RowBuffer, RowSlot, Str};
pub use self::context::{Context, Zone};
pub use self::convert::Conversion;
// For udfkit's own tests and benchmarks, and not part of the API.
#[doc(hidden)]
pub use self::cpu::Cpu;
pub use self::data::{Any, AnyType, Bytes, Element, Fields, Items, List, ListIter, ListOf, Map};
pub use self::data::{MapOf, Owned, Ret, StructOf, Text, UdfType, Value, View};
pub use self::decimal::{Decimal, Rounding};
pub use self::error::{Error, ErrorKind, Result};
pub use self::function::{Bound, Factory, Function, FunctionInfo, Kernels, Kind, Origin, Plan};
pub use self::kernel::{
    AggregateKernel, Batch, Deferred, Groups, ScalarKernel, Sink, TableKernel, TableOutput,
};
pub use self::panic::contain;
pub use self::params::{FromBytes, Lazy, Parsed, Variadic};
pub use self::registry::{Registry, nearest};
pub use self::shape::{Form, Shape};
pub use self::signature::{Parameter, Signature};
pub use self::time::{Days, Moment};
pub use self::types::{SqlType, TIMESTAMP_EXTENSION};

/// What an author of functions needs.
pub mod prelude {
    pub use std::fmt::Write as _;

    pub use chrono::{NaiveDate, NaiveDateTime};

    pub use crate::{
        Any, AnyType, Batch, Bytes, Call, Column, Days, Decimal, Element, Error, Lazy, List,
        ListOf, Map,
    };
    pub use crate::{
        MapOf, Moment, Owned, Parsed, Result, Rounding, SqlType, Str, StructOf, Text, UdfType,
        Value,
    };
    pub use crate::{Variadic, View, udaf, udf, udtf};
}

/// What generated code calls. It is not part of the API.
#[doc(hidden)]
pub mod __private {
    pub use inventory::submit;

    pub use crate::data::{read_tag, struct_parts, write_struct, write_union};
    pub use crate::declare::{
        BatchResult, Declaration, HookResult, Overload, TypeDoc, fresh, initialized, instance,
    };
    pub use crate::loops::generic::{downcast, iterate, scalar, table, terminate, this, writer};
    pub use crate::loops::results::{ended, ends, returns, writes, yields};
    pub use crate::params::{End, param};
    pub use crate::state::{
        ByBytes, ByteForm, Converted, FieldsFallback, OldState, SerdeFallback, by_fields, by_serde,
        migration, states,
    };
    pub use crate::{Column, Kind, Owned, Result, Ret, Shape, UdfType};
}
