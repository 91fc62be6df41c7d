//! The three kernels that a host sees.

use std::ops::Range;

use arrow_array::ArrayRef;
use arrow_buffer::BooleanBuffer;

use crate::error::bail;
use crate::{Column, Error, Result};

/// The arguments of one call site, for some rows.
///
/// ```
/// use udfkit::prelude::*;
/// # use udfkit_eval::assert_sql;
///
/// struct Dashed;
///
/// #[udf]
/// impl Dashed {
///     fn evaluate(text: &str) -> String {
///         text.replace(' ', "-")
///     }
///
///     fn evaluate_batch(batch: &Batch) -> Option<Column> {
///         let texts = Some(&batch.columns[0]).filter(|texts| texts.len() == batch.rows)?;
///         texts.map_ascii(|byte| if byte == b' ' { b'-' } else { byte })
///     }
/// }
///
/// assert_sql!("SELECT dashed('a b')", "a-b");
/// ```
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
///
/// ```
/// use udfkit::{Argument, Context, Deferred, Registry};
/// use udfkit::prelude::*;
///
/// #[udf]
/// fn forced(x: Lazy<i64>) -> Result<Option<i64>> {
///     x.get()
/// }
///
/// struct RowNumber;
///
/// impl Deferred for RowNumber {
///     fn evaluate(&self, _argument: usize, row: usize, out: &mut Column) -> Result<()> {
///         out.clear();
///         out.push(row as i64)
///     }
/// }
///
/// let arguments = [Argument::column(SqlType::BigInt)];
/// let mut kernel = Registry::linked()?.bind("forced", &arguments, &Context::default())?.scalar()?;
/// let mut out = Column::new(&SqlType::BigInt);
/// kernel.evaluate(&Batch { rows: 2, columns: &[], deferred: Some(&RowNumber) }, &mut out, None)?;
/// assert_eq!(out.values::<i64>(), [0, 1]);
/// # Ok::<(), udfkit::Error>(())
/// ```
pub trait Deferred {
    /// Replaces `out` with the argument's one value at `row`.
    fn evaluate(&self, argument: usize, row: usize, out: &mut Column) -> Result<()>;
}

/// A scalar function, bound to one call site, for one thread.
///
/// ```
/// use udfkit::{Argument, Context, Registry};
/// use udfkit::prelude::*;
///
/// #[udf]
/// fn scaled(x: f64, factor: f64) -> f64 {
///     x * factor
/// }
///
/// let three = Column::from_values(&SqlType::Int, [3])?;
/// let arguments = [Argument::column(SqlType::Int), Argument::constant(three.clone())];
/// let bound = Registry::linked()?.get("scaled")?.bind(&arguments, &Context::default())?;
/// assert_eq!(bound.plan.parameter_types, [SqlType::Double, SqlType::Double]);
///
/// let columns = [Column::from_values(&SqlType::Int, [Some(1), None])?, three];
/// let mut out = Column::new(&bound.plan.result_type);
/// bound.scalar()?.evaluate(&Batch::new(2, &columns), &mut out, None)?;
/// assert!(out.iter::<f64>().eq([Some(3.0), None]));
/// # Ok::<(), udfkit::Error>(())
/// ```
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

    /// The error of each row that the last [`evaluate`](Self::evaluate) appended to `failed`.
    fn take_failures(&mut self) -> Vec<Error> {
        Vec::new()
    }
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
///
/// ```
/// use udfkit::{Context, Groups, Registry};
/// use udfkit::prelude::*;
///
/// #[derive(Default, UdfType)]
/// struct Tally(i64);
///
/// #[udaf]
/// impl Tally {
///     fn iterate(&mut self) { self.0 += 1 }
///     fn merge(&mut self, other: Self) { self.0 += other.0 }
///     fn terminate(&self) -> i64 { self.0 }
/// }
///
/// let bound = Registry::linked()?.bind("tally", &[], &Context::default())?;
/// let (mut worker, mut total) = (bound.aggregate()?, bound.aggregate()?);
/// let mut column = Column::new(&SqlType::BigInt);
/// worker.resize(2)?;
/// worker.update(&Batch::new(3, &[]), Groups::Each(&[0, 1, 0]), None)?;
/// worker.state(0..2, &mut column)?;
///
/// total.resize(1)?;
/// total.merge(&column, Groups::One(0))?;
/// total.finish(0..1, &mut column)?;
/// assert_eq!(column.values::<i64>(), [3]);
/// # Ok::<(), udfkit::Error>(())
/// ```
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

    /// Replaces `out`, a binary column, with the groups' stored states. Unlike partial states they
    /// describe themselves, so that another build of the function can read them.
    fn store(&mut self, _groups: Range<usize>, _out: &mut Column) -> Result<()> {
        bail!(Unsupported: "this aggregate cannot store its states")
    }

    /// Merges stored states into their groups. NULLs and empty values are skipped.
    fn restore(&mut self, _stored: &Column, _groups: Groups<'_>) -> Result<()> {
        bail!(Unsupported: "this aggregate cannot store its states")
    }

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

impl TableOutput {
    /// The number of rows, until a sink takes them.
    #[inline]
    pub fn rows(&self) -> usize {
        self.columns.first().map_or(self.parents.len(), Column::len)
    }
}

/// Takes a table function's rows, and returns whether it wants more.
pub type Sink<'a> = dyn FnMut(&mut TableOutput) -> Result<bool> + 'a;

/// A table function, bound to one call site, for one thread. Both methods return false if the sink did.
///
/// ```
/// use udfkit::{Argument, Context, Registry};
/// use udfkit::prelude::*;
///
/// #[udtf]
/// fn below(n: i32) -> impl Iterator<Item = i32> {
///     0..n
/// }
///
/// let arguments = [Argument::column(SqlType::Int)];
/// let mut kernel = Registry::linked()?.bind("below", &arguments, &Context::default())?.table()?;
/// let mut rows = Vec::new();
/// kernel.process(&Batch::new(2, &[Column::from_values(&SqlType::Int, [1, 2])?]), &mut |output| {
///     rows.extend(output.parents.iter().copied().zip(output.columns[0].iter::<i32>().flatten()));
///     Ok(true)
/// })?;
/// assert_eq!(rows, [(0, 0), (1, 0), (1, 1)]);
/// # Ok::<(), udfkit::Error>(())
/// ```
pub trait TableKernel: Send {
    /// Pushes the rows that `batch` gives to `sink`.
    fn process(&mut self, batch: &Batch<'_>, sink: &mut Sink<'_>) -> Result<bool>;

    /// Pushes the rows that the function gives at the end of its input.
    fn close(&mut self, sink: &mut Sink<'_>) -> Result<bool>;
}
