//! The three kernels that a host sees.

use std::ops::Range;

use arrow_array::ArrayRef;
use arrow_buffer::BooleanBuffer;

use crate::{Column, Result};

/// The arguments of one call site, for some rows.
#[derive(Clone, Copy)]
pub struct Batch<'a> {
    /// The number of rows.
    pub rows: usize,
    /// One column for each argument, of `rows` rows or of one. A kernel does not look at those that
    /// were constants when it was bound, nor at lazy ones while `deferred` is set.
    pub columns: &'a [Column],
    /// Computes [`Lazy`](crate::Lazy) arguments on demand.
    pub deferred: Option<&'a dyn Deferred>,
}

impl<'a> Batch<'a> {
    /// A batch whose arguments are all computed.
    #[inline]
    pub fn new(rows: usize, columns: &'a [Column]) -> Self {
        Self { rows, columns, deferred: None }
    }

    /// An argument as an Arrow array with a value for every row.
    pub fn array(&self, argument: usize) -> Result<ArrayRef> {
        let column = &self.columns[argument];
        if column.len() == self.rows {
            return Ok(column.to_arrow());
        }
        Ok(Column::from_values(column.sql_type(), std::iter::repeat_n(column.get(0), self.rows))?
            .take_arrow())
    }
}

/// A host's way to compute a [`Lazy`](crate::Lazy) argument for one row.
pub trait Deferred {
    /// Replaces `out` with the argument's one value at `row`.
    fn evaluate(&self, argument: usize, row: usize, out: &mut Column) -> Result<()>;
}

/// A scalar function, bound to one call site, for one thread.
pub trait ScalarKernel: Send {
    /// Replaces `out`, a column of the result type, with one value for each row.
    ///
    /// The first failing row fails the call. With `failed`, such rows are instead NULL, and are
    /// appended there in order.
    fn evaluate(
        &mut self,
        batch: &Batch<'_>,
        out: &mut Column,
        failed: Option<&mut Vec<usize>>,
    ) -> Result<()>;
}

/// The group of each row of a batch.
#[derive(Clone, Copy, Debug)]
pub enum Groups<'a> {
    /// Every row belongs to this group.
    One(usize),
    /// The group of each row.
    Each(&'a [usize]),
}

impl Groups<'_> {
    /// The group of `row`.
    #[inline(always)]
    pub fn of(self, row: usize) -> usize {
        match self {
            Self::One(group) => group,
            Self::Each(groups) => groups[row],
        }
    }
}

/// An aggregate, bound to one call site, for one thread. It holds a state for each group.
pub trait AggregateKernel: Send {
    /// Adds fresh states until there are `groups` of them.
    fn resize(&mut self, groups: usize) -> Result<()>;

    /// Adds the rows that `filter` keeps to their groups.
    fn update(
        &mut self,
        batch: &Batch<'_>,
        groups: Groups<'_>,
        filter: Option<&BooleanBuffer>,
    ) -> Result<()>;

    /// Merges partial states, which [`state`](Self::state) wrote, into their groups. NULLs are skipped.
    fn merge(&mut self, states: &Column, groups: Groups<'_>) -> Result<()>;

    /// Replaces `out`, a column of the state type, with the groups' partial states.
    fn state(&mut self, groups: Range<usize>, out: &mut Column) -> Result<()>;

    /// Replaces `out`, a column of the result type, with the groups' results. They can still be updated.
    fn finish(&mut self, groups: Range<usize>, out: &mut Column) -> Result<()>;

    /// Gives a group a fresh state.
    fn reset(&mut self, group: usize) -> Result<()>;

    /// Drops the first `groups` states, and renumbers the rest from 0.
    fn drop_first(&mut self, groups: usize) -> Result<()>;

    /// The bytes that the states take, heap included. It is cheap enough to ask after every batch.
    fn size(&mut self) -> usize;
}

/// A bounded batch of a table function's rows.
#[derive(Debug, Default)]
pub struct TableOutput {
    /// The input row that each row came from, in order. Empty for the rows from `close`.
    pub parents: Vec<u32>,
    /// The function's columns. A sink may take their rows.
    pub columns: Vec<Column>,
}

/// Takes a table function's rows, and returns whether it wants more.
pub type Sink<'a> = dyn FnMut(&mut TableOutput) -> Result<bool> + 'a;

/// A table function, bound to one call site, for one thread. Both methods return false if the sink did.
pub trait TableKernel: Send {
    /// Pushes the rows that `batch` gives to `sink`.
    fn process(&mut self, batch: &Batch<'_>, sink: &mut Sink<'_>) -> Result<bool>;

    /// Pushes the rows that the function gives at the end of its input.
    fn close(&mut self, sink: &mut Sink<'_>) -> Result<bool>;
}
