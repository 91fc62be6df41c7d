//! The trait of a running step.

use udfkit_core::Result;

use crate::chunk::{Chunk, ChunkSink};

pub(super) trait Operator {
    /// Takes a chunk that has rows, and returns whether it wants more.
    fn push(&mut self, chunk: Chunk, next: &mut ChunkSink) -> Result<bool>;

    /// Gives the rows that were held back, and leaves the operator ready for another split.
    fn finish(&mut self, _next: &mut ChunkSink) -> Result<()> {
        Ok(())
    }
}

/// How much of a step's work an operator does.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Phase {
    Whole,
    /// The work that can be done on one split of a table alone.
    Split,
    /// The remaining work, on what every split gave.
    Merge,
}

/// A closure is an operator that holds no rows back.
impl<F: FnMut(Chunk, &mut ChunkSink) -> Result<bool>> Operator for F {
    fn push(&mut self, chunk: Chunk, next: &mut ChunkSink) -> Result<bool> {
        self(chunk, next)
    }
}
