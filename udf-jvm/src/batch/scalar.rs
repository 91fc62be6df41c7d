//! The native half of `BatchScalar.java`.

use arrow_array::ArrayRef;
use arrow_buffer::Buffer;
use udfkit_core::{Error, Result};
use udfkit_host::ArrowScalar;

use super::{Layout, LazyCall, Reply, Slots, misuse};
use crate::wire::Reader;

pub struct Scalar {
    call: LazyCall<ArrowScalar>,
    layout: Layout,
    /// Other calls take the results from here.
    results: Option<ArrayRef>,
    failed_rows: Vec<usize>,
    errors: Vec<Error>,
    reply: Reply,
    message: Reply,
}

impl Scalar {
    pub fn new(layout: Layout, spec: &[u8]) -> Self {
        Self {
            call: LazyCall::new(spec),
            layout,
            results: None,
            failed_rows: Vec::new(),
            errors: Vec::new(),
            reply: Reply::default(),
            message: Reply::default(),
        }
    }

    pub fn clear(&mut self) {
        self.results = None;
        self.failed_rows.clear();
        self.reply.clear();
    }

    pub fn results(&self) -> Option<&ArrayRef> {
        self.results.as_ref()
    }

    /// Replies with the results, their size in bytes, and the number and list of the rows that failed.
    pub fn evaluate(
        &mut self,
        slots: &mut Slots,
        arguments: &mut Reader,
        rows: usize,
    ) -> Result<&Reply> {
        self.clear();
        let layout = &self.layout;
        let (site, scalar) =
            self.call.open(|site| site.with_result_layout(layout.data_type.clone()).scalar())?;
        let data = slots.arguments(arguments, rows, site)?;
        let results = scalar.evaluate(&data, rows, None, Some(&mut self.failed_rows));
        self.errors = scalar.take_failures();
        self.reply.column(self.results.insert(results?), layout, site.context())?;
        let bytes = self.reply.bytes();
        self.reply.number(bytes).number(self.failed_rows.len());
        for &row in &self.failed_rows {
            self.reply.number(row);
        }
        Ok(&self.reply)
    }

    /// Replies with the length and the address of a failed row's message.
    pub fn failure(&mut self, row: usize) -> Result<&Reply> {
        let error = self.failed_rows.binary_search(&row).ok().and_then(|at| self.errors.get(at));
        let message = error.ok_or_else(|| misuse("the row did not fail"))?.to_string().into_bytes();
        Ok(self.message.clear().number(message.len()).buffer(Some(Buffer::from_vec(message))))
    }
}
