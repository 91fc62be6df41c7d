//! A scalar function, a row at a time.

use udfkit_core::{Batch, Column, Deferred, Result, Zone};
use udfkit_host::{ArrowScalar, CallSite};

use crate::inputs::RowInputs;
use crate::kernel::Callbacks;
use crate::wire::Reader;

pub struct Scalar {
    function: ArrowScalar,
    inputs: RowInputs,
    lazily: bool,
}

impl Scalar {
    /// With `lazily`, the host evaluates lazy arguments when asked, and else with the others.
    pub fn new(site: &CallSite, lazily: bool) -> Result<Self> {
        let deferred: &[bool] = if lazily { &site.plan().lazy } else { &[] };
        Ok(Self {
            function: site.scalar()?,
            inputs: RowInputs::new(site.arguments(), deferred),
            lazily,
        })
    }

    /// Returns a column of the one result.
    #[inline(always)]
    pub fn evaluate(&mut self, row: Reader, java: &impl Callbacks) -> Result<&Column> {
        let lazy = LazyArguments { java, zone: row.zone };
        let deferred = self.lazily.then_some(&lazy as &dyn Deferred);
        let batch = Batch { rows: 1, columns: self.inputs.read(row)?, deferred };
        Ok(self.function.evaluate_columns(&batch, None)?)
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
