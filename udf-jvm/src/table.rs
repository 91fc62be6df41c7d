//! A table function, an input row at a time.

use udfkit_core::{Argument, Batch, Bound, Result, TableKernel, TableOutput};

use crate::inputs::Inputs;
use crate::kernel::Callbacks;
use crate::wire::{Reader, Writer};

/// Past this, rows go to the host at once, and do not wait for the reply.
const REPLY_BYTES: usize = 1 << 16;

pub struct Table {
    kernel: Box<dyn TableKernel>,
    inputs: Inputs,
}

impl Table {
    pub fn new(bound: &Bound, arguments: &[Argument]) -> Result<Self> {
        Ok(Self { kernel: bound.table()?, inputs: Inputs::new(arguments, &[]) })
    }

    pub fn process(
        &mut self,
        row: Reader,
        reply: &mut Writer,
        java: &impl Callbacks,
    ) -> Result<()> {
        let batch = Batch::new(1, self.inputs.row(row)?);
        self.kernel.process(&batch, &mut |output| stream_rows(output, reply, java))?;
        reply.flag(false);
        Ok(())
    }

    /// Replies with all of an input row's rows, as an array of structs.
    pub fn collect(&mut self, row: Reader, reply: &mut Writer) -> Result<()> {
        reply.flag(true);
        reply.count(0);
        let mut count = 0;
        self.kernel.process(&Batch::new(1, self.inputs.row(row)?), &mut |output| {
            count += output.rows();
            write_rows(output, reply, |reply| reply.check_size())
        })?;
        reply.set_count(1, count);
        Ok(())
    }

    pub fn end_input(&mut self, reply: &mut Writer, java: &impl Callbacks) -> Result<()> {
        self.kernel.close(&mut |output| stream_rows(output, reply, java))?;
        reply.flag(false);
        Ok(())
    }
}

/// A false flag comes after the last row of each reply.
fn stream_rows(output: &TableOutput, reply: &mut Writer, java: &impl Callbacks) -> Result<bool> {
    write_rows(output, reply, |reply| {
        if reply.out.len() > REPLY_BYTES {
            reply.flag(false);
            java.emit(&reply.out)?;
            reply.out.clear();
        }
        Ok(())
    })
}

/// A true flag comes before each row.
#[inline(always)]
fn write_rows(
    output: &TableOutput,
    reply: &mut Writer,
    after_row: impl Fn(&mut Writer) -> Result<()>,
) -> Result<bool> {
    for row in 0..output.rows() {
        reply.flag(true);
        reply.row(&output.columns, row);
        after_row(reply)?;
    }
    Ok(true)
}
