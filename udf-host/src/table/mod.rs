//! Runs a table function.

mod lateral;
mod lists;
mod rows;
mod stream;
mod worker;

use udfkit_core::{Batch, Result, TableKernel};

pub use self::lateral::{Lateral, LateralRows};
use self::rows::Exporter;
pub use self::rows::TableRows;
pub use self::stream::TableStream;
use crate::{ArrowInputs, CallSite, Datum};

/// A table function at work on one thread, which pushes its rows to a sink in bounded batches.
///
/// The sink returns whether it wants more, and so does each method. Its error comes back unchanged.
pub struct ArrowTable {
    site: CallSite,
    kernel: Box<dyn TableKernel>,
    inputs: ArrowInputs,
}

impl ArrowTable {
    pub(crate) fn of(site: &CallSite) -> Result<Self> {
        Ok(Self { site: site.clone(), kernel: site.bound().table()?, inputs: site.inputs() })
    }

    /// Pushes the rows that a batch gives. `data` is as for [`ArrowInputs::load`]. With `is_outer`,
    /// an input row that gives none gives one of NULLs.
    pub fn process(
        &mut self,
        data: &[Datum],
        rows: usize,
        is_outer: bool,
        mut sink: impl FnMut(TableRows) -> Result<bool>,
    ) -> Result<bool> {
        let mut exporter = Exporter::new(is_outer, rows)?;
        let mut has_sink_failed = false;
        let outcome = self.inputs.load(data).and_then(|columns| {
            self.kernel.process(&Batch::new(rows, columns), &mut |output| {
                let sent = exporter.export(&self.site, output).and_then(&mut sink);
                has_sink_failed = sent.is_err();
                sent
            })
        });
        self.inputs.release();
        if has_sink_failed || matches!(outcome, Ok(false)) {
            return outcome;
        }
        match exporter.last_childless(&self.site, outcome.as_ref().err()).map(sink).transpose()? {
            Some(false) => Ok(false),
            _ => outcome,
        }
    }

    /// Pushes the rows that the function gives at the end of its input.
    pub fn close(&mut self, mut sink: impl FnMut(TableRows) -> Result<bool>) -> Result<bool> {
        self.kernel.close(&mut |output| sink(Exporter::default().export(&self.site, output)?))
    }

    /// The kernel, for a host that works on [`Column`](udfkit_core::Column)s.
    #[inline]
    pub fn kernel(&mut self) -> &mut dyn TableKernel {
        &mut *self.kernel
    }
}
