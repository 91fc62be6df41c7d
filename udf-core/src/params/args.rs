//! A batch's arguments, as the loops read them.

use std::borrow::Cow;

use smallvec::SmallVec;

use super::inputs::{DeferredRow, Inputs};
use crate::column::RowSet;
use crate::cpu::Cpu;
use crate::error::bail;
use crate::panic::contain;
use crate::text::write_json;
use crate::types::join;
use crate::{Batch, Column, Error, Result};

/// Up to this many rows, setting up a fast path costs more than it saves.
pub(crate) const FEW_ROWS: usize = 8;

/// How much of each value an error shows.
const SHOWN_CHARACTERS: usize = 60;

/// Each argument's column, with the row to start from.
pub(crate) type LaneColumns<'a> = SmallVec<[(&'a Column, usize); 8]>;

/// The arguments of one batch, as the loops read them.
pub struct Args<'a> {
    inputs: &'a Inputs,
    batch: &'a Batch<'a>,
}

impl<'a> Args<'a> {
    #[inline(always)]
    pub(crate) fn new(inputs: &'a Inputs, batch: &'a Batch<'a>) -> Self {
        Self { inputs, batch }
    }

    #[inline(always)]
    pub(crate) fn len(&self) -> usize {
        self.inputs.slots.len()
    }

    /// An argument's converted column, and its row mask.
    #[inline(always)]
    pub(crate) fn column(&self, index: usize) -> (&'a Column, usize) {
        let slot = &self.inputs.slots[index];
        (slot.own.last().unwrap_or_else(|| &self.batch.columns[index]), slot.mask)
    }

    /// The columns of the arguments that are computed already.
    pub(crate) fn columns(&self) -> impl Iterator<Item = (&'a Column, usize)> {
        (0..self.len())
            .filter(|&index| !self.inputs.slots[index].is_deferred)
            .map(|index| self.column(index))
    }

    /// The same columns side by side: the batch's own, unless one is a constant or was converted.
    pub(crate) fn column_slice(&self) -> Cow<'a, [Column]> {
        if self.inputs.slots.iter().all(|slot| slot.own.is_empty() && !slot.is_deferred) {
            return Cow::Borrowed(&self.batch.columns[..self.len()]);
        }
        self.columns().map(|(column, _)| column.clone()).collect()
    }

    /// The columns, if a loop can run over them just as they are.
    pub(crate) fn plain_columns(&self, rows: &RowSet) -> Option<LaneColumns<'a>> {
        let is_whole = rows.batch_len() > FEW_ROWS && rows.count() == rows.batch_len();
        let is_plain = is_whole && Cpu::best().is_wide();
        (is_plain && self.columns().all(|(_, mask)| mask != 0))
            .then(|| self.columns().map(|(column, _)| (column, 0)).collect())
    }

    /// Tells `out` the arguments' buffers, so that it can copy a short slice of one in a single move.
    pub(crate) fn offer_buffers(&self, out: &mut Column) {
        if self.batch.rows > FEW_ROWS {
            self.columns().for_each(|(column, _)| out.expect_slices_of(column));
        }
    }

    #[inline(always)]
    pub(crate) fn is_bound_constant(&self, index: usize) -> bool {
        self.inputs.arguments[index].constant.is_some()
    }

    #[inline]
    pub(crate) fn with_cache<C: Default + Send + 'static, R>(
        &self,
        index: usize,
        consult: impl FnOnce(&mut C) -> R,
    ) -> R {
        let mut cache = self.inputs.slots[index].cache.borrow_mut();
        let cache = cache.0.get_or_insert_with(|| Box::new(C::default()));
        consult(cache.downcast_mut().expect("an argument has one kind of cache"))
    }

    /// Gives `read` the place of a lazy argument's value, unless the NULL rule hides it.
    pub(crate) fn with_lazy<T>(
        &self,
        index: usize,
        row: usize,
        read: impl FnOnce(&Column, usize) -> T,
    ) -> Result<Option<T>> {
        let (slot, argument) = (&self.inputs.slots[index], &self.inputs.arguments[index]);
        let read = |column: &Column, row| {
            (!column.is_null(row) && argument.shape.admits(column, row)).then(|| read(column, row))
        };
        if !slot.is_deferred {
            let (column, mask) = self.column(index);
            return Ok(read(column, row & mask));
        }
        let mut deferred = slot.deferred.borrow_mut();
        if deferred.row != Some(row) {
            self.compute_lazy(index, row, &mut deferred).inspect_err(|error| {
                self.inputs.lazy_failure.borrow_mut().get_or_insert_with(|| error.clone());
            })?;
        }
        Ok(deferred.columns.last().and_then(|column| read(column, 0)))
    }

    fn compute_lazy(&self, index: usize, row: usize, deferred: &mut DeferredRow) -> Result<()> {
        let (Some(host), [given, stages @ ..]) = (self.batch.deferred, &mut deferred.columns[..])
        else {
            unreachable!()
        };
        deferred.row = None;
        host.evaluate(index, row, given)?;
        if given.len() != 1 {
            bail!(HostMisuse: "the host gave {} values for one row of argument {}", given.len(), index + 1);
        }
        self.inputs.arguments[index].convert(given, stages)?;
        deferred.row = Some(row);
        Ok(())
    }

    /// Fails if a lazy argument did, whatever the function made of that.
    pub(crate) fn check_lazy(&self) -> Result<()> {
        self.inputs.lazy_failure.borrow().clone().map_or(Ok(()), Err)
    }

    /// The error of a lazy argument in the row that has just failed.
    pub(crate) fn take_lazy_failure(&self) -> Option<Error> {
        self.inputs.lazy_failure.take()
    }

    /// The values of the arguments at `row`, shortened, for an error. `None` if they cannot be read,
    /// which may be the error's very cause.
    #[cold]
    pub(crate) fn show_row(&self, row: usize) -> Option<String> {
        let show = |index: usize| {
            let mut text = String::new();
            if !self.inputs.slots[index].is_deferred {
                let (column, mask) = self.column(index);
                write_json(column.get(row & mask), column.sql_type(), &mut text);
            }
            match text.char_indices().nth(SHOWN_CHARACTERS) {
                Some((end, _)) => format!("{}…", &text[..end]),
                None if text.is_empty() => "…".to_owned(),
                None => text,
            }
        };
        contain(|| Ok(join((0..self.len()).map(show), ", "))).ok().filter(|_| self.len() > 0)
    }
}
