//! The kernel of a scalar function.

use std::sync::Arc;

use super::overload::{BoundOverload, Instance};
use super::repeats::Repeats;
use super::runner::{Failure, Runner, Scratch};
use crate::params::{Args, Inputs};
use crate::{Batch, Column, Error, Result, ScalarKernel};

pub(crate) struct ScalarDriver {
    bound: Arc<BoundOverload>,
    inputs: Inputs,
    instance: Instance,
    repeats: Repeats,
    scratch: Scratch,
}

impl ScalarDriver {
    pub(crate) fn new(bound: Arc<BoundOverload>) -> Self {
        Self {
            instance: Instance::new(),
            inputs: Inputs::new(bound.arguments.clone()),
            repeats: Repeats::new(bound.may_keep_results),
            scratch: Scratch::default(),
            bound,
        }
    }
}

impl ScalarKernel for ScalarDriver {
    fn evaluate(
        &mut self,
        batch: &Batch<'_>,
        out: &mut Column,
        failed: Option<&mut Vec<usize>>,
    ) -> Result<()> {
        if failed.is_none() && self.inputs.is_ready_for_row(batch) {
            return self.run(batch, 1, 1, out, None);
        }
        self.prepare_and_run(batch, out, failed)
    }

    fn take_failures(&mut self) -> Vec<Error> {
        let failures = self.scratch.failures.drain(..).map(|failure| match failure {
            Failure::OfFunction(row, error) => self.bound.named(error).with_row(row),
            Failure::OfLazyArgument(row, error) => error.with_row(row),
        });
        failures.collect()
    }
}

impl ScalarDriver {
    #[inline(never)]
    fn prepare_and_run(
        &mut self,
        batch: &Batch<'_>,
        out: &mut Column,
        failed: Option<&mut Vec<usize>>,
    ) -> Result<()> {
        self.scratch.failures.clear();
        self.bound.prepare(&mut self.inputs, batch)?;
        self.run(batch, batch.rows, self.inputs.live.count(), out, failed)
    }

    /// The counts are parameters so that the copy for a single row is compiled without their tests.
    #[inline(always)]
    fn run(
        &mut self,
        batch: &Batch<'_>,
        rows: usize,
        called: usize,
        out: &mut Column,
        failed: Option<&mut Vec<usize>>,
    ) -> Result<()> {
        let (bound, live) = (&*self.bound, &self.inputs.live);
        bound.start_output(out)?;
        if called == 0 {
            out.spread(live);
            return Ok(());
        }
        let (args, this) = (Args::new(&self.inputs, batch), self.instance.get(bound)?);
        let mut runner = Runner { bound, this, args, scratch: &mut self.scratch };
        if rows > 1 && bound.uses_batch && runner.try_batch(live, out, failed.is_some())? {
            return Ok(());
        }
        if self.repeats.is_due(called) && self.repeats.fill(&mut runner, live, out)? {
            return Ok(());
        }
        runner.fill(live, (rows, called), out, failed)
    }
}
