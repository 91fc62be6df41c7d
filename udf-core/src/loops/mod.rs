//! Every loop over rows that calls an author's code, written once.
//!
//! The loops are generic, are compiled into the author's crate for each overload, and are kept small.
//! The kernels in `driver` are compiled once, and do the conversions, NULLs, failures and fast paths.

mod emitter;
pub(crate) mod generic;
pub(crate) mod results;

use std::any::Any;
use std::ops::Range;

pub(crate) use self::emitter::Emitter;
use crate::column::RowSet;
use crate::panic::contain;
use crate::params::Args;
use crate::{Column, Groups, Parameter, Result, Ret, Shape};

/// One method of a declaration: a generic loop around the author's code.
pub type Run = for<'a, 'o> fn(Op<'a, 'o>) -> Result<()>;

/// What a [`Run`] is asked to do. Planning and execution share it, so their types cannot differ.
pub struct Op<'a, 'o>(pub(crate) Task<'a, 'o>);

pub(crate) enum Task<'a, 'o> {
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
        met: &'o mut DenseOutcome,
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
pub(crate) struct DenseOutcome {
    pub(crate) null: bool,
    pub(crate) failure: bool,
}

/// A method's SQL parameters and result, as its Rust types give them.
#[derive(Clone, Debug)]
pub(crate) struct Description {
    pub(crate) parameters: Vec<Parameter>,
    pub(crate) result: Shape,
    /// Whether the arguments and the result all have lanes.
    pub(crate) vectorises: bool,
    /// Whether the result has a fixed width.
    pub(crate) returns_lanes: bool,
    /// Whether the result is a string that may be a slice of an argument.
    pub(crate) returns_slices: bool,
}

impl Description {
    pub(crate) fn of(run: Run) -> Result<Self> {
        let result = <()>::result_shape();
        let mut description = Self {
            parameters: Vec::new(),
            result,
            vectorises: false,
            returns_lanes: false,
            returns_slices: false,
        };
        contain(|| run(Op(Task::Describe(&mut description))))?;
        Ok(description)
    }
}
