//! Runs a scalar function.

use arrow_array::cast::AsArray;
use arrow_array::{AnyDictionaryArray, ArrayRef};
use arrow_schema::DataType;
use arrow_select::take::take;
use udfkit_core::{Argument, Batch, Bound, Column, Context, Deferred, Error, Result, ScalarKernel};

use crate::dictionary::Used;
use crate::{ArrowInputs, CallSite, Datum};

/// A scalar function at work on one thread. A pure one that is given a dictionary runs once for
/// each value that the rows use.
pub struct ArrowScalar {
    site: CallSite,
    kernel: Box<dyn ScalarKernel>,
    inputs: ArrowInputs,
    out: Column,
    /// The results for the values of a dictionary.
    distinct_out: Column,
}

impl ArrowScalar {
    /// As [`CallSite::scalar`], for a call that was bound to these arguments by [`Function::bind`](udfkit_core::Function::bind).
    pub fn new(bound: &Bound, arguments: &[Argument], context: &Context) -> Result<Self> {
        Self::of(&CallSite::of(bound.clone(), arguments, context.clone()))
    }

    pub(crate) fn of(site: &CallSite) -> Result<Self> {
        let (kernel, out) = (site.bound().scalar()?, Column::new(&site.plan().result_type));
        Ok(Self {
            site: site.clone(),
            kernel,
            inputs: site.inputs(),
            distinct_out: out.clone(),
            out,
        })
    }

    /// The result of each row. `data` is as for [`ArrowInputs::load`].
    ///
    /// With `deferred`, lazy arguments come from there, and in `data` they count as constants do.
    /// The first failing row fails the call. With `failed`, such rows are instead NULL, and are
    /// appended there in order.
    pub fn evaluate(
        &mut self,
        data: &[Datum],
        rows: usize,
        deferred: Option<&dyn Deferred>,
        failed: Option<&mut Vec<usize>>,
    ) -> Result<ArrayRef> {
        self.run(data, rows, deferred, failed)?;
        self.site.export(&mut self.out, self.site.layout.as_ref())
    }

    /// As [`evaluate`](Self::evaluate), with these results in exactly `layout`.
    pub fn evaluate_as(
        &mut self,
        data: &[Datum],
        rows: usize,
        layout: &DataType,
    ) -> Result<ArrayRef> {
        self.run(data, rows, None, None)?;
        self.site.export(&mut self.out, Some(layout))
    }

    /// As [`evaluate`](Self::evaluate), on columns. With a [`RowBuffer`](udfkit_core::RowBuffer), a
    /// call for one row allocates nothing.
    #[inline]
    pub fn evaluate_columns(
        &mut self,
        batch: &Batch<'_>,
        failed: Option<&mut Vec<usize>>,
    ) -> Result<&mut Column> {
        self.kernel.evaluate(batch, &mut self.out, failed)?;
        Ok(&mut self.out)
    }

    /// The error of each row that the last call appended to `failed`.
    pub fn take_failures(&mut self) -> Vec<Error> {
        self.kernel.take_failures()
    }

    fn run(
        &mut self,
        data: &[Datum],
        rows: usize,
        deferred: Option<&dyn Deferred>,
        failed: Option<&mut Vec<usize>>,
    ) -> Result<()> {
        let dictionary = self.only_dictionary(data, rows).filter(|_| {
            self.site.plan().pure && deferred.is_none() && self.site.context().reuses_results()
        });
        let Some((at, array, used)) =
            dictionary.and_then(|(at, array)| Some((at, array, Used::of(array)?)))
        else {
            return self.run_each(data, rows, deferred, failed);
        };
        let mut distinct = data.to_vec();
        distinct[at] = Datum::Array(take(array.values(), &used.values, None)?);
        // Each column keeps its own memory for the next batch.
        std::mem::swap(&mut self.out, &mut self.distinct_out);
        let outcome = self.run_each(&distinct, used.values.len(), None, None);
        std::mem::swap(&mut self.out, &mut self.distinct_out);
        match outcome {
            Ok(()) => {
                let picked = self.out.pick_from(&mut self.distinct_out, &used.places);
                self.distinct_out.clear();
                picked
            }
            Err(_) if failed.is_some() => self.run_each(data, rows, None, failed),
            Err(error) => {
                let row = error.row().and_then(|place| used.first_row_of(place));
                Err(row.into_iter().fold(error, Error::with_row))
            }
        }
    }

    fn run_each(
        &mut self,
        data: &[Datum],
        rows: usize,
        deferred: Option<&dyn Deferred>,
        failed: Option<&mut Vec<usize>>,
    ) -> Result<()> {
        let lazy = &self.site.plan().lazy;
        let columns = self.inputs.load_unless(data, |at| deferred.is_some() && lazy[at]);
        let outcome = columns.and_then(|columns| {
            self.kernel.evaluate(&Batch { rows, columns, deferred }, &mut self.out, failed)
        });
        self.inputs.release();
        outcome
    }

    /// The one argument that varies, if it is a dictionary.
    #[inline]
    fn only_dictionary<'a>(
        &self,
        data: &'a [Datum],
        rows: usize,
    ) -> Option<(usize, &'a dyn AnyDictionaryArray)> {
        let mut varying =
            self.inputs.varying_in(data).filter(|&at| matches!(data[at], Datum::Array(_)));
        let at = varying.next()?;
        let dictionary = data[at].array().as_any_dictionary_opt()?;
        (varying.next().is_none() && dictionary.len() == rows).then_some((at, dictionary))
    }
}
