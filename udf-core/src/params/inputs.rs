//! A kernel's arguments: converted, and narrowed to the rows on which the function is called.

use std::any::Any;
use std::cell::RefCell;
use std::sync::Arc;

use crate::column::{RowSet, Tag};
use crate::error::bail;
use crate::panic::{Guarded, contain};
use crate::{Batch, Column, Conversion, Error, Result, Shape, SqlType};

/// What binding decided for one argument.
pub(crate) struct BoundArgument {
    pub(crate) shape: Shape,
    pub(crate) is_lazy: bool,
    /// The type of the column that the host gives.
    pub(crate) given: SqlType,
    /// The casts from that to the parameter's type, each with the type that it gives.
    pub(crate) conversions: Vec<(Conversion, SqlType)>,
    /// The value of a constant, after the conversions.
    pub(crate) constant: Option<Column>,
}

impl BoundArgument {
    /// A column for the result of each conversion.
    pub(crate) fn stages(&self) -> impl Iterator<Item = Column> {
        self.conversions.iter().map(|(_, ty)| Column::new(ty))
    }

    /// Converts `given` through `stages`, a column for each conversion.
    pub(crate) fn convert<'a>(
        &self,
        given: &'a Column,
        stages: &'a mut [Column],
    ) -> Result<&'a Column> {
        self.conversions.iter().zip(stages).try_fold(given, |input, ((conversion, _), stage)| {
            contain(|| conversion.apply(input, stage))?;
            Ok(&*stage)
        })
    }

    /// Whether this is a constant that has a NULL which the function cannot see, so that no row is called.
    pub(crate) fn stops_every_call(&self) -> bool {
        !self.is_lazy && self.constant.as_ref().is_some_and(|value| !self.shape.admits(value, 0))
    }
}

pub(crate) struct Inputs {
    pub(super) arguments: Arc<[BoundArgument]>,
    /// The rows that the NULL rule lets through.
    pub(crate) live: RowSet,
    is_never_called: bool,
    /// Each argument that varies and its tag, unless one is lazy or converted, or no row is called.
    direct: Option<Vec<(usize, Tag)>>,
    pub(super) slots: Vec<Slot>,
    pub(super) lazy_failure: RefCell<Option<Error>>,
}

/// What a kernel keeps for one argument.
pub(super) struct Slot {
    /// A bound constant, or the result of each conversion in turn.
    pub(super) own: Vec<Column>,
    /// The row mask of the batch's column.
    pub(super) mask: usize,
    pub(super) is_deferred: bool,
    /// Where a lazy argument's one row is computed and converted.
    pub(super) deferred: RefCell<DeferredRow>,
    /// The values that a `Parsed` parameter has parsed.
    pub(super) cache: RefCell<Guarded<Box<dyn Any + Send>>>,
}

pub(super) struct DeferredRow {
    pub(super) row: Option<usize>,
    pub(super) columns: Vec<Column>,
}

impl Inputs {
    pub(crate) fn new(arguments: Arc<[BoundArgument]>) -> Self {
        let slots = arguments.iter().map(|argument| {
            let given = argument
                .is_lazy
                .then(|| [Column::new(&argument.given)].into_iter().chain(argument.stages()));
            Slot {
                own: argument
                    .constant
                    .clone()
                    .map_or_else(|| argument.stages().collect(), |constant| vec![constant]),
                mask: 0,
                is_deferred: false,
                deferred: RefCell::new(DeferredRow {
                    row: None,
                    columns: given.into_iter().flatten().collect(),
                }),
                cache: RefCell::new(Guarded(None)),
            }
        });
        let is_never_called = arguments.iter().any(BoundArgument::stops_every_call);
        let varying = arguments.iter().enumerate().filter(|(_, given)| given.constant.is_none());
        let direct = varying.map(|(index, argument)| {
            let is_direct = !argument.is_lazy && argument.conversions.is_empty();
            is_direct.then_some((index, Tag::of(&argument.given)))
        });
        Self {
            direct: direct.collect::<Option<_>>().filter(|_| !is_never_called),
            slots: slots.collect(),
            is_never_called,
            arguments,
            live: RowSet::default(),
            lazy_failure: RefCell::new(None),
        }
    }

    /// Whether this is one live row, for which [`prepare`](Self::prepare) would change nothing. Hosts
    /// that call row by row mostly find everything as the last row left it.
    #[inline(always)]
    pub(crate) fn is_ready_for_row(&self, batch: &Batch<'_>) -> bool {
        let is_plain = |&(index, tag): &(usize, Tag)| {
            batch.columns.get(index).is_some_and(|column| {
                column.tag() == tag && column.len() == 1 && !column.has_nulls_at_any_depth()
            })
        };
        batch.rows == 1
            && self.live.is_all(1)
            && self.direct.as_ref().is_some_and(|direct| direct.iter().all(is_plain))
    }

    /// Converts a batch's arguments, and finds its live rows.
    #[inline(always)]
    pub(crate) fn prepare(&mut self, batch: &Batch<'_>) -> Result<()> {
        if self.is_ready_for_row(batch) {
            return Ok(());
        }
        self.convert_and_narrow(batch)
    }

    fn convert_and_narrow(&mut self, batch: &Batch<'_>) -> Result<()> {
        self.live.fill(batch.rows);
        *self.lazy_failure.get_mut() = None;
        for (index, (slot, argument)) in self.slots.iter_mut().zip(&*self.arguments).enumerate() {
            if argument.constant.is_some() {
                continue;
            }
            slot.is_deferred = argument.is_lazy && batch.deferred.is_some();
            if slot.is_deferred {
                slot.deferred.get_mut().row = None;
                continue;
            }
            let given = batch.columns.get(index).filter(|given| {
                given.tag() == Tag::of(&argument.given)
                    && (given.len() == batch.rows || given.len() == 1)
            });
            let Some(given) = given else {
                bail!(HostMisuse: "the host must give argument {} as a column of {} with {} rows or one", index + 1, argument.given, batch.rows)
            };
            let column =
                if slot.own.is_empty() { given } else { argument.convert(given, &mut slot.own)? };
            slot.mask = given.row_mask();
            if !argument.is_lazy && column.has_nulls_at_any_depth() {
                apply_null_rule(&argument.shape, column, &mut self.live);
            }
        }
        if self.is_never_called {
            self.live.remove_before(batch.rows);
        }
        Ok(())
    }
}

fn apply_null_rule(shape: &Shape, column: &Column, live: &mut RowSet) {
    if column.len() == 1 {
        if !shape.admits(column, 0) {
            live.remove_before(live.batch_len());
        }
        return;
    }
    if column.has_nulls() && !shape.nullable {
        live.keep_valid(&column.validity);
    }
    if shape.may_reject_inside(column) {
        live.retain(|row| shape.admits(column, row));
    }
}
