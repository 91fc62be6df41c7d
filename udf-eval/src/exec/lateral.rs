//! LATERAL VIEW, and a table function in the select list.

use arrow_array::new_null_array;
use arrow_schema::DataType;
use udfkit_core::Result;
use udfkit_host::{Lateral, LateralRows};

use super::job::Job;
use super::operator::Operator;
use crate::chunk::{Chunk, ChunkSink};
use crate::expr::{BoundCall, ChunkView, Evaluator};

pub(super) struct Expansion<'a> {
    pub call: &'a BoundCall,
    pub outer: bool,
    /// The types of the input's columns.
    pub beside: &'a [DataType],
    pub needed: &'a [bool],
    pub job: &'a Job,
    pub evaluator: Evaluator<'a>,
    /// Made when it is first needed, as that runs the function's `initialize`.
    pub lateral: Option<Lateral>,
}

impl Expansion<'_> {
    /// Gives `next` the rows for a chunk, or for `None` those that end the input.
    fn expand(&mut self, chunk: Option<Chunk>, next: &mut ChunkSink) -> Result<bool> {
        let (call, blame) = (self.call, self.evaluator.blame(self.call));
        let start = || Lateral::new(&call.site, self.outer, self.beside);
        let lateral = self.lateral.take().map_or_else(start, Ok).map_err(&blame)?;
        let (lateral, mut has_next_failed) = (self.lateral.insert(lateral), false);
        let sink = |LateralRows { rows, carried, columns }| {
            let columns = carried.into_iter().chain(columns).map(Some).collect();
            let chunk = Chunk { rows, columns }.keeping(self.needed);
            let sent = chunk.in_pieces(self.job.settings.batch_rows, next);
            sent.inspect_err(|_| has_next_failed = true)
        };
        let wanted = if let Some(chunk) = chunk {
            let arguments = self.evaluator.arguments(call, &ChunkView::of(&chunk))?;
            let Chunk { rows, columns } = chunk.keeping(self.needed);
            let unread = new_null_array(&DataType::Null, rows);
            let carried = columns.into_iter().map(|column| column.unwrap_or(unread.clone()));
            lateral.process(&arguments, rows, &carried.collect::<Vec<_>>(), sink)
        } else {
            lateral.close(sink)
        };
        // A later step's error already points at its own place in the SQL.
        wanted.map_err(|error| if has_next_failed { error } else { blame(error) })
    }
}

impl Operator for Expansion<'_> {
    fn push(&mut self, chunk: Chunk, next: &mut ChunkSink) -> Result<bool> {
        self.expand(Some(chunk), next)
    }

    fn finish(&mut self, next: &mut ChunkSink) -> Result<()> {
        if self.call.site.plan().stateful { self.expand(None, next).map(drop) } else { Ok(()) }
    }
}
