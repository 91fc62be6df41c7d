//! The native half of `BatchTable.java`.

use udfkit_core::Result;
use udfkit_host::{CallSite, TableStream};

use super::{Layout, LazyCall, Reply, Slots};
use crate::wire::Reader;

pub struct Table {
    call: LazyCall<TableStream>,
    /// A struct of the function's columns.
    layout: Layout,
    is_outer: bool,
    reply: Reply,
}

impl Table {
    pub fn new(layout: Layout, spec: &[u8], is_outer: bool) -> Self {
        Self { call: LazyCall::new(spec), layout, is_outer, reply: Reply::default() }
    }

    fn open(&mut self) -> Result<&mut (CallSite, TableStream)> {
        self.call.open(|site| site.with_result_layout(self.layout.data_type.clone()).table_stream())
    }

    pub fn clear(&mut self) {
        self.reply.clear();
        self.call.runner().into_iter().for_each(TableStream::stop);
    }

    pub fn start(&mut self, slots: &mut Slots, arguments: &mut Reader, rows: usize) -> Result<()> {
        let is_outer = self.is_outer;
        let (site, stream) = self.open()?;
        stream.start(&slots.arguments(arguments, rows, site)?, rows, is_outer)
    }

    pub fn start_close(&mut self) -> Result<()> {
        self.open()?.1.start_close()
    }

    /// Replies with a number of rows and, unless that is 0, with their parents and each column.
    pub fn next_rows(&mut self) -> Result<&Reply> {
        self.reply.clear();
        let Some((site, stream)) = &mut self.call.opened else { return Ok(self.reply.number(0)) };
        let Some(output) = stream.next_rows()? else { return Ok(self.reply.number(0)) };
        let parents = output.parents.map(|parents| parents.values().inner().clone());
        self.reply.number(output.rows).buffer(parents);
        for (column, layout) in output.columns.iter().zip(&self.layout.children) {
            self.reply.column(column, layout, site.context())?;
        }
        Ok(&self.reply)
    }
}
