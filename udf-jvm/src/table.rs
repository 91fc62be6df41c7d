//! A table function, an input row at a time.

use udfkit_core::{Batch, Result, TableKernel, TableOutput};
use udfkit_host::{ArrowTable, CallSite, TableStream};

use crate::inputs::RowInputs;
use crate::kernel::Callbacks;
use crate::wire::{Reader, Writer};

/// Past this, rows go to the host at once, and do not wait for the reply.
const REPLY_BYTES: usize = 1 << 16;

/// A host either has rows pushed to it or asks for them, and only the runner for that is made.
pub struct Table {
    site: CallSite,
    inputs: RowInputs,
    pushing: Option<ArrowTable>,
    stream: Option<TableStream>,
}

impl Table {
    pub fn new(site: CallSite) -> Self {
        Self { inputs: RowInputs::new(site.arguments(), &[]), site, pushing: None, stream: None }
    }

    pub fn process(
        &mut self,
        row: Reader,
        reply: &mut Writer,
        java: &impl Callbacks,
    ) -> Result<()> {
        let batch = Batch::new(1, self.inputs.read(row)?);
        pushing(&mut self.pushing, &self.site)?
            .process(&batch, &mut |output| push_rows(output, reply, java))?;
        reply.flag(false);
        Ok(())
    }

    /// Replies with all of an input row's rows, as an array of structs.
    pub fn collect(&mut self, row: Reader, reply: &mut Writer) -> Result<()> {
        reply.flag(true);
        reply.count(0);
        let mut count = 0;
        let batch = Batch::new(1, self.inputs.read(row)?);
        pushing(&mut self.pushing, &self.site)?.process(&batch, &mut |output| {
            count += output.rows();
            write_rows(output, reply, |reply| reply.check_size())
        })?;
        reply.set_count(1, count);
        Ok(())
    }

    pub fn end_input(&mut self, reply: &mut Writer, java: &impl Callbacks) -> Result<()> {
        pushing(&mut self.pushing, &self.site)?
            .close(&mut |output| push_rows(output, reply, java))?;
        reply.flag(false);
        Ok(())
    }

    /// Starts on a row, or without one on the end of the input.
    pub fn start(&mut self, row: Option<Reader>) -> Result<()> {
        let stream = match &mut self.stream {
            Some(stream) => stream,
            none => none.insert(self.site.table_stream()?),
        };
        match row {
            Some(row) => stream.start_columns(&Batch::new(1, self.inputs.read(row)?)),
            None => stream.start_close(),
        }
    }

    pub fn next_rows(&mut self, reply: &mut Writer) -> Result<()> {
        if let Some(output) = self.stream.as_mut().map_or(Ok(None), TableStream::next_output)? {
            write_rows(output, reply, |_| Ok(()))?;
            reply.flag(false);
        }
        Ok(())
    }
}

fn pushing<'a>(
    table: &'a mut Option<ArrowTable>,
    site: &CallSite,
) -> Result<&'a mut dyn TableKernel> {
    Ok(match table {
        Some(table) => table.kernel(),
        none => none.insert(site.table()?).kernel(),
    })
}

/// A false flag comes after the last row of each reply.
fn push_rows(output: &TableOutput, reply: &mut Writer, java: &impl Callbacks) -> Result<bool> {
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
