//! A scalar function, a row at a time.

use udfkit_core::{Argument, Batch, Bound, Column, Deferred, Result, ScalarKernel};

use crate::call::Inputs;
use crate::site::Host;
use crate::wire::{Reader, Writer};

pub struct Scalar {
    kernel: Box<dyn ScalarKernel>,
    inputs: Inputs,
    result: Column,
    lazily: bool,
}

impl Scalar {
    /// With `lazily`, the host evaluates lazy arguments when asked, and else with the others.
    pub fn new(bound: &Bound, arguments: &[Argument], lazily: bool) -> Result<Self> {
        Ok(Self {
            kernel: bound.scalar()?,
            inputs: Inputs::new(arguments, if lazily { &bound.plan.lazy } else { &[] }),
            result: Column::new(&bound.plan.result_type),
            lazily,
        })
    }

    #[inline(always)]
    pub fn evaluate(
        &mut self,
        mut row: Reader,
        reply: &mut Writer,
        host: &impl Host,
    ) -> Result<()> {
        self.inputs.clear();
        self.inputs.push_row(&mut row)?;
        let lazy = LazyArguments(host);
        let deferred = self.lazily.then_some(&lazy as &dyn Deferred);
        let batch = Batch { rows: 1, columns: &self.inputs.columns, deferred };
        self.kernel.evaluate(&batch, &mut self.result, None)?;
        reply.value(&self.result, 0);
        Ok(())
    }
}

struct LazyArguments<'a, H>(&'a H);

impl<H: Host> Deferred for LazyArguments<'_, H> {
    fn evaluate(&self, argument: usize, _: usize, out: &mut Column) -> Result<()> {
        out.clear();
        Reader(&self.0.fetch(argument)?).value(out)
    }
}
