//! A table whose rows arrive on a pipe, and so can be read once.

use std::io::Read;
use std::sync::{Arc, Mutex, PoisonError};

use udfkit_core::{Context, Result};

use super::pipe::Pipe;
use super::scan::{ArraySink, Split};

#[derive(Clone)]
pub(super) struct PipedTable {
    pub pipe: Pipe,
    pub input: Arc<Mutex<Option<Box<dyn Read + Send>>>>,
}

pub(super) struct StreamSplit {
    pub stream: PipedTable,
    pub projection: Vec<usize>,
    pub cx: Context,
}

impl Split for StreamSplit {
    fn bytes(&self) -> u64 {
        0
    }

    fn read(&self, sink: &mut ArraySink) -> Result<bool> {
        let input = self.stream.input.lock().unwrap_or_else(PoisonError::into_inner).take();
        let input = input.ok_or("the input can be read only once")?;
        self.stream.pipe.read("the input", input, &self.projection, &self.cx, sink)
    }
}
