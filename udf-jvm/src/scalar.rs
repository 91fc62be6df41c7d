//! A scalar function, a row at a time.

use udfkit_core::{Argument, Batch, Bound, Column, Deferred, Result, ScalarKernel, Zone};

use crate::inputs::Inputs;
use crate::kernel::Callbacks;
use crate::wire::Reader;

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

    /// Returns a column of the one result.
    #[inline(always)]
    pub fn evaluate(&mut self, row: Reader, java: &impl Callbacks) -> Result<&Column> {
        let lazy = LazyArguments { java, zone: row.zone };
        let deferred = self.lazily.then_some(&lazy as &dyn Deferred);
        let batch = Batch { rows: 1, columns: self.inputs.row(row)?, deferred };
        self.kernel.evaluate(&batch, &mut self.result, None)?;
        Ok(&self.result)
    }
}

struct LazyArguments<'a, J> {
    java: &'a J,
    zone: &'a Option<Zone>,
}

impl<J: Callbacks> Deferred for LazyArguments<'_, J> {
    fn evaluate(&self, argument: usize, _: usize, out: &mut Column) -> Result<()> {
        out.clear();
        Reader::new(&self.java.fetch(argument)?, self.zone).value(out)
    }
}
