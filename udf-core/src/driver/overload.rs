//! The overload that a call site was bound to, which the site's kernels share.

use std::any::Any;
use std::sync::{Arc, Mutex};

use crate::declare::{Declaration, Overload};
use crate::panic::Guarded;
use crate::params::{Args, BoundArgument, Inputs};
use crate::{Batch, Call, Column, Error, ErrorKind, Result, Shape, Zone};

pub(crate) struct BoundOverload {
    pub(crate) declaration: &'static Declaration,
    pub(crate) overload: Overload,
    pub(crate) call: Call,
    pub(crate) arguments: Arc<[BoundArgument]>,
    pub(crate) result: ResultRules,
    /// Whether the overload has a dense loop that this CPU can run.
    pub(crate) vectorises: bool,
    /// Whether the author's `evaluate_batch` is offered each batch.
    pub(crate) uses_batch: bool,
    /// Whether a result may serve for later rows with the same arguments.
    pub(crate) may_keep_results: bool,
    /// The instance that planning made, for the first kernel.
    pub(crate) planned: Mutex<Guarded<Box<dyn Any + Send>>>,
}

/// How results are written, and what is done to them afterwards.
pub(crate) struct ResultRules {
    pub(crate) has_lanes: bool,
    /// Whether there are strings or binaries, at any depth.
    pub(crate) has_bytes: bool,
    /// Whether there are chars or varchars, which are cut to their length.
    pub(crate) has_length: bool,
    pub(crate) is_views: bool,
    /// Whether a `Value` may have been given another argument's type, so that rounding it would be wrong.
    pub(crate) refuses_rounding: bool,
    /// The result's shape if it has instants, and the zone to whose wall clock they are moved.
    pub(crate) instants: Option<(Shape, Zone)>,
}

impl BoundOverload {
    /// Puts the function's name before an error of the author's code.
    #[cold]
    pub(super) fn named(&self, error: Error) -> Error {
        error.context(self.call.name()).or_kind(ErrorKind::Failed)
    }

    /// The function's error at `row`.
    #[cold]
    pub(super) fn blame(&self, error: Error, args: &Args<'_>, row: usize) -> Error {
        args.show_row(row).into_iter().fold(self.named(error).with_row(row), Error::with_row_values)
    }

    /// Converts a batch's arguments, and finds its live rows.
    #[inline(always)]
    pub(super) fn prepare(&self, inputs: &mut Inputs, batch: &Batch<'_>) -> Result<()> {
        inputs.prepare(batch).map_err(|error| self.named(error))
    }

    #[cold]
    fn wrong_output(&self, out: &Column) -> Error {
        let (wanted, given) = (self.call.result_type(), out.sql_type());
        let message = format!("the result is {wanted}, but the host gave a column of {given}");
        self.named(Error::new(message).with_kind(ErrorKind::HostMisuse))
    }

    /// Empties `out` for the results.
    #[inline(always)]
    pub(super) fn start_output(&self, out: &mut Column) -> Result<()> {
        if !out.has_type(&self.call.result_type) {
            return Err(self.wrong_output(out));
        }
        if self.result.is_views {
            out.validity.clear();
            out.storage.strings_mut().clear_to_views();
        } else {
            out.clear();
        }
        self.set_rounding(out);
        Ok(())
    }

    #[inline(always)]
    pub(super) fn set_rounding(&self, out: &mut Column) {
        if self.result.refuses_rounding {
            out.for_each_leaf(&mut |leaf| leaf.refuses_rounding = true);
        }
    }

    #[inline]
    pub(super) fn end_output(&self, out: &mut Column) {
        if self.result.has_length {
            out.fit_length();
        }
        if let Some((shape, zone)) = &self.result.instants {
            shape.shift_instants(out, &|utc| utc.utc_to_local(zone));
        }
    }
}

/// A kernel's `self`, made when the first row needs it.
pub(super) struct Instance(Guarded<Box<dyn Any + Send>>);

impl Instance {
    pub(super) fn new() -> Self {
        Self(Guarded(None))
    }

    #[inline]
    pub(super) fn get(&mut self, bound: &BoundOverload) -> Result<&mut dyn Any> {
        match &mut self.0.0 {
            Some(instance) => Ok(&mut **instance),
            empty => Ok(&mut **empty.insert(Self::make(bound)?)),
        }
    }

    #[cold]
    fn make(bound: &BoundOverload) -> Result<Box<dyn Any + Send>> {
        let planned = bound.planned.lock().ok().and_then(|mut planned| planned.0.take());
        match (planned, bound.declaration.instance) {
            (Some(instance), _) => Ok(instance),
            (None, Some(make)) => bound.call.initialize(make).map_err(|error| bound.named(error)),
            (None, None) => Ok(Box::new(())),
        }
    }
}
