//! The evaluator's own forms. Each runs an argument only on the rows that still need it.

use std::cell::RefCell;
use std::sync::Arc;

use arrow_array::{BooleanArray, UInt32Array};
use arrow_buffer::{BooleanBuffer, BooleanBufferBuilder, NullBuffer};
use arrow_select::interleave::interleave;
use udfkit_core::Result;
use udfkit_host::Datum;

use super::evaluate::{ChunkView, Evaluator, bits, equal_to};
use super::tree::{Arm, BoundExpr};
use crate::chunk::{overflow, take};

impl Evaluator<'_> {
    pub(super) fn case(
        &self,
        operand: Option<&BoundExpr>,
        arms: &[Arm],
        otherwise: &BoundExpr,
        view: &ChunkView,
    ) -> Result<Datum> {
        let operand = operand.map(|operand| self.evaluate(operand, view)).transpose()?;
        let mut result = Patchwork::new(view.len());
        let mut open: Vec<u32> = (0..view.len() as u32).collect();
        for Arm { when, equals, then } in arms {
            let rows = view.subset(&open);
            let mut test = self.evaluate(when, &rows)?;
            if let (Some(operand), Some(equals)) = (&operand, equals) {
                let operand = match operand {
                    Datum::Array(all) => Datum::Array(take(all, &UInt32Array::from(open.clone()))?),
                    constant => constant.clone(),
                };
                test = self.call(equals, &[operand, test], &rows)?;
            }
            let chosen = equal_to(&test, true, open.len());
            let hits = pick(&open, &chosen);
            if !hits.is_empty() {
                result.add(self.evaluate(then, &view.subset(&hits))?, &hits);
                open = pick(&open, &!&chosen);
            }
            if open.is_empty() {
                return result.finish();
            }
        }
        result.add(self.evaluate(otherwise, &view.subset(&open))?, &open);
        result.finish()
    }

    pub(super) fn coalesce(&self, terms: &[BoundExpr], view: &ChunkView) -> Result<Datum> {
        let mut result = Patchwork::new(view.len());
        let mut open: Vec<u32> = (0..view.len() as u32).collect();
        for term in terms {
            let values = self.evaluate(term, &view.subset(&open))?;
            let missing = pick(&open, &!&valid(&values, open.len()));
            result.add(values, &open);
            open = missing;
            if open.is_empty() {
                break;
            }
        }
        result.finish()
    }

    pub(super) fn logic(
        &self,
        terms: &[BoundExpr],
        decider: bool,
        view: &ChunkView,
    ) -> Result<Datum> {
        let rows = view.len();
        let mut decided = BooleanBuffer::new_unset(rows);
        let mut known = BooleanBuffer::new_set(rows);
        for term in terms {
            let open = rows - decided.count_set_bits();
            let (decides, is_valid) = if open == 0 {
                break;
            } else if open == rows || (term.is_cheap() && open > rows / 16) {
                let values = self.evaluate(term, view)?;
                (equal_to(&values, decider, rows), valid(&values, rows))
            } else {
                let positions: Vec<u32> = (!&decided).set_indices_u32().collect();
                let values = self.evaluate(term, &view.subset(&positions))?;
                let nulls = scatter(&!&valid(&values, open), &positions, rows);
                (scatter(&equal_to(&values, decider, open), &positions, rows), !&nulls)
            };
            decided = &decided | &decides;
            known = &known & &is_valid;
        }
        let nulls = Some(NullBuffer::new(&known | &decided)).filter(|nulls| nulls.null_count() > 0);
        let values = if decider { decided } else { !&decided };
        Ok(Datum::Array(Arc::new(BooleanArray::new(values, nulls))))
    }

    /// `try`: a row is NULL if any call within `inner` fails on it.
    pub(super) fn attempt(&self, inner: &BoundExpr, view: &ChunkView) -> Result<Datum> {
        let failed = RefCell::default();
        let selection = view.selection.clone();
        let values = self
            .evaluate(inner, &ChunkView { chunk: view.chunk, selection, failed: Some(&failed) })?;
        let mut failed = failed.into_inner();
        if failed.is_empty() {
            return Ok(values);
        }
        failed.sort_unstable();
        let step = u32::from(matches!(values, Datum::Array(_)));
        let survives = |position: u32| failed.binary_search(&view.row(position as usize)).is_err();
        let kept =
            (0..view.len() as u32).map(|position| survives(position).then_some(position * step));
        take(values.array(), &kept.collect()).map(Datum::Array)
    }
}

fn valid(datum: &Datum, rows: usize) -> BooleanBuffer {
    bits(datum, rows, |array| {
        array.logical_nulls().map_or(BooleanBuffer::new_set(array.len()), NullBuffer::into_inner)
    })
}

fn pick(positions: &[u32], mask: &BooleanBuffer) -> Vec<u32> {
    mask.set_indices().map(|index| positions[index]).collect()
}

/// Moves bit `n` to `positions[n]`.
fn scatter(bits: &BooleanBuffer, positions: &[u32], rows: usize) -> BooleanBuffer {
    let mut all = BooleanBufferBuilder::new(rows);
    all.append_n(rows, false);
    bits.set_indices().for_each(|index| all.set_bit(positions[index] as usize, true));
    all.finish()
}

/// A result put together from values for some of its rows. Later values cover earlier ones.
struct Patchwork {
    parts: Vec<Datum>,
    /// For each row, a part and a value in it.
    sources: Vec<(usize, usize)>,
}

impl Patchwork {
    fn new(rows: usize) -> Self {
        Self { parts: Vec::new(), sources: vec![(0, 0); rows] }
    }

    fn add(&mut self, values: Datum, positions: &[u32]) {
        if positions.len() == self.sources.len() {
            self.parts.clear();
        }
        let (part, step) = (self.parts.len(), usize::from(matches!(values, Datum::Array(_))));
        for (index, &position) in positions.iter().enumerate() {
            self.sources[position as usize] = (part, index * step);
        }
        self.parts.push(values);
    }

    fn finish(mut self) -> Result<Datum> {
        if self.parts.len() == 1 {
            return Ok(self.parts.remove(0));
        }
        let parts = self.parts.iter().map(|part| &**part.array());
        interleave(&parts.collect::<Vec<_>>(), &self.sources).map(Datum::Array).map_err(overflow)
    }
}
