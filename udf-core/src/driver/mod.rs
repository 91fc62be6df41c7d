//! The drivers: every loop over rows, written once.
//!
//! Each kind of function has two halves. `loops` is generic, is compiled into the author's crate for
//! each overload, and is kept small. The kernels around it are compiled once, and do the conversions,
//! NULLs, failures and fast paths.

mod aggregate;
mod dense;
mod distinct;
mod inputs;
pub(crate) mod loops;
pub(crate) mod results;
mod scalar;
mod serde_size;
pub(crate) mod states;
mod table;

use std::any::Any;
use std::ops::Range;

pub(crate) use self::aggregate::AggregateDriver;
pub use self::inputs::Args;
pub(crate) use self::scalar::ScalarDriver;
use self::table::Emitter;
pub(crate) use self::table::TableDriver;
use crate::column::RowSet;
use crate::data::Shape;
use crate::params::Parameter;
use crate::{Column, Groups, Result};

/// Up to this many rows, setting up a fast path costs more than it saves.
const FEW_ROWS: usize = 8;

/// One method of a declaration: a generic loop around the author's code.
pub type Run = for<'a, 'o> fn(Op<'a, 'o>) -> Result<()>;

/// What a [`Run`] is asked to do. Planning and execution share it, so their types cannot differ.
pub struct Op<'a, 'o>(Task<'a, 'o>);

enum Task<'a, 'o> {
    Describe(&'o mut Description),
    /// Appends one result for each of `rows`, or writes it in its row's place if it has a lane.
    Rows {
        this: &'a mut dyn Any,
        args: &'a Args<'a>,
        rows: &'o RowSet,
        out: &'o mut Column,
        current: &'o mut usize,
    },
    /// Appends one lane for each flag, and sets the flag if the lane is not NULL.
    Dense {
        this: &'a mut dyn Any,
        columns: &'o [(&'a Column, usize)],
        flags: &'o mut [u8],
        out: &'o mut Column,
        seen: &'o mut Seen,
    },
    Iterate {
        states: &'a mut dyn Any,
        args: &'a Args<'a>,
        rows: &'o RowSet,
        groups: Groups<'o>,
        current: &'o mut usize,
    },
    Terminate {
        states: &'a mut dyn Any,
        groups: Range<usize>,
        out: &'o mut Column,
    },
    Table {
        this: &'a mut dyn Any,
        args: &'a Args<'a>,
        rows: &'o RowSet,
        emitter: &'o mut Emitter<'a>,
    },
}

/// What a dense loop met.
#[derive(Clone, Copy, Default)]
struct Seen {
    null: bool,
    failure: bool,
}

/// What the types of a method say.
#[derive(Clone, Debug)]
pub(crate) struct Description {
    pub(crate) parameters: Vec<Parameter>,
    pub(crate) result: Shape,
    /// Whether the arguments and the result all have lanes.
    pub(crate) vectorises: bool,
    pub(crate) returns_lanes: bool,
    pub(crate) returns_slices: bool,
}

impl Description {
    pub(crate) fn of(run: Run) -> Result<Self> {
        let result = <() as crate::Ret>::result_shape();
        let mut description = Self {
            parameters: Vec::new(),
            result,
            vectorises: false,
            returns_lanes: false,
            returns_slices: false,
        };
        crate::contain(|| run(Op(Task::Describe(&mut description))))?;
        Ok(description)
    }

    pub(crate) fn is_variadic(&self) -> bool {
        self.parameters.last().is_some_and(|last| last.is_variadic)
    }

    /// The parameter that takes the argument at `index`.
    pub(crate) fn parameter(&self, index: usize) -> &Parameter {
        &self.parameters[index.min(self.parameters.len() - 1)]
    }
}
