//! Evaluates expressions on some of the rows of a chunk.

use std::cell::{Cell, RefCell};

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, UInt32Array};
use arrow_buffer::BooleanBuffer;
use foldhash::HashMap;
use udfkit_core::{Column, Context, Deferred, Error, Result, contain};
use udfkit_host::{ArrowScalar, Datum};

use super::tree::{BoundCall, BoundExpr, Node};
use crate::chunk::{Chunk, load, take};
use crate::sql::Source;

/// The rows that an expression is wanted for. There is at least one.
#[derive(Clone)]
pub(crate) struct ChunkView<'a> {
    pub chunk: &'a Chunk,
    /// Ascending rows of the chunk; all of them if `None`.
    pub selection: Option<UInt32Array>,
    /// Inside `try`: the rows of the chunk that have failed.
    pub failed: Option<&'a RefCell<Vec<u32>>>,
}

impl<'a> ChunkView<'a> {
    pub fn of(chunk: &'a Chunk) -> Self {
        Self { chunk, selection: None, failed: None }
    }

    pub fn len(&self) -> usize {
        self.selection.as_ref().map_or(self.chunk.rows, Array::len)
    }

    pub fn row(&self, position: usize) -> u32 {
        self.selection.as_ref().map_or(position as u32, |rows| rows.value(position))
    }

    /// The rows at these ascending positions of this view.
    pub fn subset(&self, positions: &[u32]) -> Self {
        if positions.len() == self.len() {
            return self.clone();
        }
        let rows = positions.iter().map(|&position| self.row(position as usize));
        Self { selection: Some(UInt32Array::from_iter_values(rows)), ..*self }
    }
}

/// One thread's kernels, one for each call site, made when a row first needs them.
pub(crate) struct Evaluator<'a> {
    context: &'a Context,
    source: &'a Source,
    folds: bool,
    kernels: RefCell<HashMap<*const BoundCall, ArrowScalar>>,
}

impl<'a> Evaluator<'a> {
    /// With `folds`, a constant expression is computed once. Without, only a constant argument is.
    pub fn new(context: &'a Context, source: &'a Source, folds: bool) -> Self {
        Self { context, source, folds, kernels: RefCell::default() }
    }

    pub fn blame(&self, call: &BoundCall) -> impl Fn(Error) -> Error + use<'a> {
        let (source, at) = (self.source, call.at);
        move |error| source.blame(at, error)
    }

    /// The value of a constant expression, unless it fails.
    pub fn constant(&self, expr: &BoundExpr) -> Option<ArrayRef> {
        let compute =
            || Some(self.compute(expr, &ChunkView::of(&Chunk::ONE_ROW)).ok()?.array().clone());
        expr.constant.as_ref()?.get_or_init(compute).clone()
    }

    pub fn evaluate(&self, expr: &BoundExpr, view: &ChunkView) -> Result<Datum> {
        match self.folds.then(|| self.constant(expr)).flatten() {
            Some(value) => Ok(Datum::Constant(value)),
            None => self.compute(expr, view),
        }
    }

    /// The rows on which the predicate is true.
    pub fn test(&self, predicate: &BoundExpr, view: &ChunkView) -> Result<BooleanBuffer> {
        Ok(equal_to(&self.evaluate(predicate, view)?, true, view.len()))
    }

    fn compute(&self, expr: &BoundExpr, view: &ChunkView) -> Result<Datum> {
        match &expr.node {
            Node::Column(column) => {
                let array = view.chunk.column(*column);
                let picked = view.selection.as_ref().map(|rows| take(array, rows)).transpose()?;
                Ok(Datum::Array(picked.unwrap_or_else(|| array.clone())))
            }
            Node::Literal(value) => Ok(Datum::Constant(value.clone())),
            Node::Call(call) => self.call(call, &self.arguments(call, view)?, view),
            Node::Convert(inner, conversion) => map(self.evaluate(inner, view)?, |array| {
                let mut out = Column::new(&expr.ty);
                contain(|| conversion.apply(&load(&array, &inner.ty, self.context)?, &mut out))?;
                Ok(out.take_arrow())
            }),
            Node::Case { operand, arms, otherwise } => {
                self.case(operand.as_deref(), arms, otherwise, view)
            }
            Node::Coalesce(terms) => self.coalesce(terms, view),
            Node::Logic { terms, decider } => self.logic(terms, *decider, view),
            Node::Try(inner) => self.attempt(inner, view),
        }
    }

    /// The values of a call's varying arguments.
    pub fn arguments(&self, call: &BoundCall, view: &ChunkView) -> Result<Vec<Datum>> {
        call.varying_args().map(|arg| self.compute(arg, view)).collect()
    }

    pub fn call(&self, call: &BoundCall, arguments: &[Datum], view: &ChunkView) -> Result<Datum> {
        // The kernel is out of the map while it runs, as calls in its lazy arguments use the map.
        let kept = self.kernels.borrow_mut().remove(&(call as *const BoundCall));
        let mut kernel = kept.map_or_else(|| call.site.scalar(), Ok).map_err(self.blame(call))?;

        let lazy = LazyArguments { evaluator: self, call, view, error: Cell::new(None) };
        let deferred = call.site.plan().lazy.contains(&true).then_some(&lazy as &dyn Deferred);
        let mut failed = Vec::new();
        let result =
            kernel.evaluate(arguments, view.len(), deferred, view.failed.map(|_| &mut failed));
        self.kernels.borrow_mut().insert(call, kernel);
        if let Some(all) = view.failed {
            all.borrow_mut().extend(failed.into_iter().map(|position| view.row(position)));
        }
        // A failed argument has its own place in the SQL.
        result
            .map(Datum::Array)
            .map_err(|error| lazy.error.take().unwrap_or_else(|| self.blame(call)(error)))
    }
}

struct LazyArguments<'a> {
    evaluator: &'a Evaluator<'a>,
    call: &'a BoundCall,
    view: &'a ChunkView<'a>,
    error: Cell<Option<Error>>,
}

impl Deferred for LazyArguments<'_> {
    fn evaluate(&self, argument: usize, row: usize, out: &mut Column) -> Result<()> {
        // A failure must come back as an error even inside `try`, so that the outer call sees it.
        let view = ChunkView { failed: None, ..self.view.subset(&[row as u32]) };
        match self.evaluator.evaluate(&self.call.args[argument], &view) {
            Ok(value) => out.load(value.array(), self.evaluator.context),
            Err(error) => {
                self.error.set(Some(error));
                Err("an argument failed".into())
            }
        }
    }
}

fn map(datum: Datum, f: impl FnOnce(ArrayRef) -> Result<ArrayRef>) -> Result<Datum> {
    match datum {
        Datum::Array(array) => f(array).map(Datum::Array),
        Datum::Constant(value) => f(value).map(Datum::Constant),
    }
}

/// A bit for each of `rows` rows, from a bit for each value of the datum.
pub(super) fn bits(
    datum: &Datum,
    rows: usize,
    of: impl Fn(&dyn Array) -> BooleanBuffer,
) -> BooleanBuffer {
    match datum {
        Datum::Array(array) => of(array),
        Datum::Constant(value) if of(value).value(0) => BooleanBuffer::new_set(rows),
        Datum::Constant(_) => BooleanBuffer::new_unset(rows),
    }
}

/// The rows whose boolean is `wanted`, and not NULL.
pub(super) fn equal_to(booleans: &Datum, wanted: bool, rows: usize) -> BooleanBuffer {
    bits(booleans, rows, |array| {
        let values = array.as_boolean().values();
        let values = if wanted { values.clone() } else { !values };
        array.nulls().map_or_else(|| values.clone(), |nulls| &values & nulls.inner())
    })
}
