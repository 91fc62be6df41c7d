//! A window frame whose start moves.
//!
//! An aggregate cannot take rows back, so the frame is kept as a queue of binary trees, each with
//! the partial state of its rows. A result merges a logarithmic number of them.

use std::collections::VecDeque;

use datafusion::arrow::array::ArrayRef;
use datafusion::arrow::compute::concat;
use datafusion::common::{ScalarValue, internal_err};
use datafusion::error::Result;
use datafusion::logical_expr::Accumulator;
use udfkit_core::Groups;

use super::states::{States, SyncStates};

/// So many rows are cheaper to read again than to keep a state for.
const RUN: usize = 64;

#[derive(Debug)]
enum Span {
    /// The arguments of a run of rows.
    Rows(Vec<ArrayRef>),
    Merged {
        state: ArrayRef,
        height: u32,
        halves: Box<[Span; 2]>,
    },
}

impl Span {
    fn height(&self) -> u32 {
        match self {
            Self::Rows(_) => 0,
            Self::Merged { height, .. } => *height,
        }
    }

    fn size(&self) -> usize {
        match self {
            Self::Rows(arrays) => arrays.iter().map(|array| array.get_array_memory_size()).sum(),
            Self::Merged { state, halves, .. } => {
                state.get_array_memory_size() + halves.iter().map(Self::size).sum::<usize>()
            }
        }
    }
}

/// Sets the first group's state to the aggregate of the rows in `spans`.
fn gather<'a>(
    states: &mut States,
    spans: impl IntoIterator<Item = &'a Span>,
) -> udfkit_core::Result<()> {
    states.aggregate.reset(0)?;
    spans.into_iter().try_for_each(|span| match span {
        Span::Rows(arrays) => states.update(arrays, Groups::One(0), 1, None),
        Span::Merged { state, .. } => states.aggregate.merge(state, Groups::One(0), 1),
    })
}

#[derive(Debug)]
pub(super) struct Sliding {
    states: SyncStates,
    spans: VecDeque<Span>,
}

impl Sliding {
    pub fn new(states: States) -> Self {
        Self { states: SyncStates::new(states), spans: VecDeque::new() }
    }

    fn push(&mut self, run: Vec<ArrayRef>) -> Result<()> {
        if let Some(Span::Rows(last)) = self.spans.back_mut()
            && last[0].len() + run[0].len() <= RUN
        {
            for (array, more) in last.iter_mut().zip(&run) {
                *array = concat(&[array, more])?;
            }
            return Ok(());
        }
        if let Some(mut newer) = self.spans.pop_back() {
            while let Some(older) = self.spans.pop_back_if(|span| span.height() == newer.height()) {
                let (height, halves) = (newer.height() + 1, Box::new([older, newer]));
                let state = self.states.with(|states| {
                    gather(states, &*halves)?;
                    states.aggregate.partial(0..1)
                })?;
                newer = Span::Merged { state, height, halves };
            }
            self.spans.push_back(newer);
        }
        self.spans.push_back(Span::Rows(run));
        Ok(())
    }
}

fn slice(arrays: &[ArrayRef], start: usize, rows: usize) -> Vec<ArrayRef> {
    arrays.iter().map(|array| array.slice(start, rows)).collect()
}

impl Accumulator for Sliding {
    fn update_batch(&mut self, values: &[ArrayRef]) -> Result<()> {
        let rows = values[0].len();
        (0..rows).step_by(RUN).try_for_each(|at| self.push(slice(values, at, RUN.min(rows - at))))
    }

    /// DataFusion always retracts the oldest rows.
    fn retract_batch(&mut self, values: &[ArrayRef]) -> Result<()> {
        let mut leaving = values[0].len();
        while leaving > 0 {
            match self.spans.pop_front() {
                Some(Span::Merged { halves, .. }) => {
                    halves.into_iter().rev().for_each(|half| self.spans.push_front(half));
                }
                Some(Span::Rows(arrays)) => {
                    let rows = arrays[0].len();
                    if rows > leaving {
                        self.spans.push_front(Span::Rows(slice(&arrays, leaving, rows - leaving)));
                    }
                    leaving = leaving.saturating_sub(rows);
                }
                None => return internal_err!("more rows left a window frame than entered it"),
            }
        }
        Ok(())
    }

    fn supports_retract_batch(&self) -> bool {
        true
    }

    fn evaluate(&mut self) -> Result<ScalarValue> {
        self.states.with(|states| gather(states, &self.spans))?;
        self.states.lock().only_result()
    }

    fn state(&mut self) -> Result<Vec<ScalarValue>> {
        internal_err!("a window frame has no partial state")
    }

    fn merge_batch(&mut self, _: &[ArrayRef]) -> Result<()> {
        internal_err!("a window frame takes no partial states")
    }

    fn size(&self) -> usize {
        self.states.bytes() + self.spans.iter().map(Span::size).sum::<usize>()
    }
}
