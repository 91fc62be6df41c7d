//! The generic loops. The macros hand each a closure that calls the author's code.

use std::any::{Any, TypeId};
use std::mem::MaybeUninit;

use super::results::{Ends, Returns, Writes, Yields};
use super::{Description, Emitter, Op, Task};
use crate::column::{RowSet, zero_unflagged};
use crate::cpu::Cpu;
use crate::data::{Ret, Writer};
use crate::panic::Guarded;
use crate::params::{Args, Params};
use crate::{Column, Groups, Result};

/// Lends `this` to one call of `F`, for the batch's lifetime, so that a result may borrow from it.
///
/// # Safety
/// The call's result is used up before the next loan.
#[inline(always)]
unsafe fn lend<'a, S: 'static, F>(this: &mut S, _borrower: &F) -> &'a mut S {
    // With no captures, `'a` chosen by us, and arguments that come from a `ColumnReader`, the
    // closure has nowhere else to keep the loan.
    const { assert!(size_of::<F>() == 0) };
    // SAFETY: the caller's promise.
    unsafe { &mut *std::ptr::from_mut(this) }
}

/// Tells type inference what `self` is, without naming the reference's lifetime.
#[inline(always)]
pub fn this<S>(this: &mut S) -> &mut S {
    this
}

/// Downcasts a kernel's instance, or its states, to the author's type.
#[inline(always)]
pub fn downcast<S: 'static>(this: &mut dyn Any) -> &mut S {
    // A plain function's `()` is known here, which saves asking `this` for its type.
    let this = if TypeId::of::<S>() == TypeId::of::<()>() { Box::leak(Box::new(())) } else { this };
    this.downcast_mut().expect("a method runs on its own type")
}

fn describe<'a, P: Params<'a>, R: Ret>(description: &mut Description) -> Result<()> {
    P::describe(&mut description.parameters);
    description.result = R::result_shape();
    description.vectorises = P::VECTORISES && R::HAS_LANE;
    description.returns_lanes = R::HAS_LANE;
    description.returns_slices = R::IS_SLICE;
    Ok(())
}

/// Runs a scalar that returns its result. Only a `PURE` one is given a dense loop.
#[inline(always)]
pub fn scalar<'a, const PURE: bool, S: 'static, P: Params<'a>, R: Returns>(
    op: Op<'a, '_>,
    _: P,
    _: R,
    function: impl Fn(&'a mut S, P::Values) -> R::Given,
) -> Result<()> {
    match op.0 {
        Task::Describe(description) => describe::<P, R::Checked>(description),
        Task::Rows { this, args, rows, out, current } => {
            scalar_rows::<S, P, R>(downcast(this), args, rows, out, current, function)
        }
        Task::Dense { this, columns, flags, out, met }
            if const { PURE && P::VECTORISES && R::Checked::HAS_LANE } =>
        {
            let (this, rows) = (downcast(this), flags.len());
            let fill = |lanes: &mut [MaybeUninit<_>]| {
                met.failure = Cpu::best().run_wide(
                    &mut *lanes,
                    &mut *flags,
                    #[inline(always)]
                    |lanes, flags| dense::<S, P, R>(this, columns, lanes, flags, function),
                );
                met.null = R::Checked::MAY_BE_NULL && zero_unflagged(lanes, flags);
                !met.failure
            };
            // SAFETY: `dense` writes each lane that is neither a failure nor NULL, and those are zeroed.
            unsafe { out.storage.lanes_mut().write(rows, fill) };
            Ok(())
        }
        _ => unreachable!(),
    }
}

#[inline(never)]
fn scalar_rows<'a, S: 'static, P: Params<'a>, R: Returns>(
    this: &mut S,
    args: &'a Args<'a>,
    rows: &RowSet,
    out: &mut Column,
    current: &mut usize,
    function: impl Fn(&'a mut S, P::Values) -> R::Given,
) -> Result<()> {
    let sources = P::sources(args, 0);
    if R::Checked::HAS_LANE {
        let (lanes, validity) = (out.storage.lanes_mut().values_mut(), &mut out.validity);
        for row in rows.iter() {
            *current = row;
            // SAFETY: `try_lane` uses the result up.
            let result = function(unsafe { lend(this, &function) }, P::fetch(sources, row)?);
            match R::checked(result).try_lane()? {
                Some(lane) => lanes[row] = lane,
                None => validity.set_null(row),
            }
            if P::IS_LAZY {
                args.check_lazy()?;
            }
        }
        return Ok(());
    }
    for row in rows.iter() {
        *current = row;
        // SAFETY: `put` uses the result up.
        let result = function(unsafe { lend(this, &function) }, P::fetch(sources, row)?);
        R::checked(result).put(out)?;
        if P::IS_LAZY {
            args.check_lazy()?;
        }
    }
    Ok(())
}

/// No branch leaves this loop, so it vectorises if the function does. It returns whether a row
/// failed. Such rows and NULL ones leave their lanes unwritten, which saves choosing a value.
#[inline(always)]
fn dense<'a, S: 'static, P: Params<'a>, R: Returns>(
    this: &mut S,
    columns: &[(&'a Column, usize)],
    lanes: &mut [MaybeUninit<<R::Checked as Ret>::Lane>],
    flags: &mut [u8],
    function: impl Fn(&'a mut S, P::Values) -> R::Given,
) -> bool {
    let rows = lanes.len();
    let (sources, flags) = (P::lanes(columns, rows), &mut flags[..rows]);
    let mut failed = false;
    for row in 0..rows {
        let Ok(values) = P::fetch(sources, row) else { unreachable!() };
        // SAFETY: `lane` uses the result up.
        let outcome = R::checked(function(unsafe { lend(this, &function) }, values)).lane();
        // A NULL from a `Ret` that says it has none would stay unwritten, so it counts as a failure.
        failed |=
            if R::Checked::MAY_BE_NULL { outcome.is_none() } else { outcome.flatten().is_none() };
        lanes[row] = outcome.flatten().map_or(MaybeUninit::uninit(), MaybeUninit::new);
        if R::Checked::MAY_BE_NULL {
            flags[row] = u8::from(outcome.flatten().is_some());
        }
    }
    failed
}

/// Runs a scalar that writes its result to `out`.
#[inline(always)]
pub fn writer<'a, S: 'static, P: Params<'a>, E: Ends, W: Writes<Given: 'static>>(
    op: Op<'a, '_>,
    _: P,
    _: E,
    _: W,
    function: impl Fn(&'a mut S, P::Values, &'a mut W::Given) -> E::Given,
) -> Result<()> {
    match op.0 {
        Task::Describe(description) => {
            P::describe(&mut description.parameters);
            description.result = W::Checked::shape();
            Ok(())
        }
        Task::Rows { this, args, rows, out, current } => {
            writer_rows::<S, P, E, W>(downcast(this), args, rows, out, current, function)
        }
        _ => unreachable!(),
    }
}

#[inline(never)]
fn writer_rows<'a, S: 'static, P: Params<'a>, E: Ends, W: Writes<Given: 'static>>(
    this: &mut S,
    args: &'a Args<'a>,
    rows: &RowSet,
    out: &mut Column,
    current: &mut usize,
    function: impl Fn(&'a mut S, P::Values, &'a mut W::Given) -> E::Given,
) -> Result<()> {
    let (sources, (out, mut nulls)) = (P::sources(args, 0), W::Checked::wrap(out));
    for row in rows.iter() {
        *current = row;
        // SAFETY: `check` uses the result up.
        let (this, lent) = unsafe { (lend(this, &function), lend(W::given(out), &function)) };
        let has_value = E::check(function(this, P::fetch(sources, row)?, lent));
        if P::IS_LAZY {
            args.check_lazy()?;
        }
        out.end_row(has_value?, &mut nulls)?;
    }
    Ok(())
}

/// Runs an aggregate's `iterate`.
#[inline(always)]
pub fn iterate<'a, S: 'static, P: Params<'a>, E: Ends>(
    op: Op<'a, '_>,
    _: P,
    _: E,
    function: impl Fn(&'a mut S, P::Values) -> E::Given,
) -> Result<()> {
    let (states, args, rows, groups, current) = match op.0 {
        Task::Describe(description) => return describe::<P, ()>(description),
        Task::Iterate { states, args, rows, groups, current } => {
            (downcast::<Vec<S>>(states), args, rows, groups, current)
        }
        _ => unreachable!(),
    };
    match groups {
        // The state stays in registers, and with every row present an integer sum vectorises.
        Groups::One(group)
            if const { P::VECTORISES }
                && let Some(columns) = args.plain_columns(rows) =>
        {
            Cpu::best().run_wide(
                &mut states[group],
                current,
                #[inline(always)]
                |state, current| {
                    let sources = P::lanes(&columns, rows.batch_len());
                    for row in 0..rows.batch_len() {
                        *current = row;
                        // SAFETY: `check` uses the result up.
                        let state = unsafe { lend(state, &function) };
                        E::check(function(state, P::fetch(sources, row)?))?;
                    }
                    Ok(())
                },
            )
        }
        Groups::One(group) => {
            let rows = || (P::sources(args, 0), rows.iter().map(|row| (row, 0)));
            iterate_rows::<S, P, E, _>(&mut states[group..=group], rows, current, function)
        }
        // With every row present, there is no bitmap to walk and no row's bound to check.
        Groups::Each(groups) if let Some(columns) = args.plain_columns(rows) => {
            let groups = &groups[..rows.batch_len()];
            let rows = || {
                let sources = if P::VECTORISES {
                    P::lanes(&columns, groups.len())
                } else {
                    P::sources(args, 0)
                };
                (sources, (0..groups.len()).map(|row| (row, groups[row])))
            };
            iterate_rows::<S, P, E, _>(states, rows, current, function)
        }
        Groups::Each(groups) => {
            let rows = || (P::sources(args, 0), rows.iter().map(|row| (row, groups[row])));
            iterate_rows::<S, P, E, _>(states, rows, current, function)
        }
    }
}

/// Reports a loop's row when the loop ends, by a panic too, which saves a store for each row.
struct CurrentRow<'a> {
    row: usize,
    reported: &'a mut usize,
}

impl Drop for CurrentRow<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        *self.reported = self.row;
    }
}

/// `start` gives the sources, and each row with its group. It runs here so that the loop sees their bounds.
#[inline(never)]
fn iterate_rows<'a, S: 'static, P: Params<'a>, E: Ends, R: Iterator<Item = (usize, usize)>>(
    states: &mut [S],
    start: impl FnOnce() -> (P::Sources, R),
    current: &mut usize,
    function: impl Fn(&'a mut S, P::Values) -> E::Given,
) -> Result<()> {
    let (sources, rows) = start();
    let mut current = CurrentRow { row: 0, reported: current };
    for (row, group) in rows {
        current.row = row;
        // SAFETY: `check` uses the result up.
        let state = unsafe { lend(&mut states[group], &function) };
        E::check(function(state, P::fetch(sources, row)?))?;
    }
    Ok(())
}

/// Runs an aggregate's `terminate`.
#[inline(always)]
pub fn terminate<'a, S: 'static, R: Returns>(
    op: Op<'a, '_>,
    _: R,
    function: impl Fn(&'a mut S) -> R::Given,
) -> Result<()> {
    match op.0 {
        Task::Describe(description) => describe::<crate::params::End, R::Checked>(description),
        Task::Terminate { states, groups, out } => downcast::<Vec<S>>(states)[groups]
            .iter_mut()
            .try_for_each(|state| R::checked(function(state)).put(out)),
        _ => unreachable!(),
    }
}

/// Runs a table function's `process` or `close`.
#[inline(always)]
pub fn table<'a, S: 'static, P: Params<'a>, Y: Yields>(
    op: Op<'a, '_>,
    _: P,
    _: Y,
    function: impl Fn(&'a mut S, P::Values) -> Y::Given,
) -> Result<()> {
    match op.0 {
        Task::Describe(description) => describe::<P, Y::Row>(description),
        Task::Table { this, args, rows, emitter } => {
            table_rows::<S, P, Y>(downcast(this), args, rows, emitter, function)
        }
        _ => unreachable!(),
    }
}

#[inline(never)]
fn table_rows<'a, S: 'static, P: Params<'a>, Y: Yields>(
    this: &mut S,
    args: &'a Args<'a>,
    rows: &RowSet,
    emitter: &mut Emitter<'_>,
    function: impl Fn(&'a mut S, P::Values) -> Y::Given,
) -> Result<()> {
    let sources = P::sources(args, 0);
    let mut budget = Emitter::FIRST_BUDGET;
    for row in rows.iter() {
        emitter.current = row;
        // SAFETY: the loop below uses the result up.
        let Some(items) =
            Y::rows(function(unsafe { lend(this, &function) }, P::fetch(sources, row)?))?
        else {
            continue;
        };
        // If writing an item panics, the iterator's own `Drop` must not panic as well.
        let mut items = Guarded(Some(items));
        while let Some(item) = items.0.as_mut().and_then(Iterator::next) {
            item.put(&mut emitter.written[0])?;
            emitter.output.parents.push(row as u32);
            budget -= 1;
            if budget == 0 {
                let Some(more) = emitter.checkpoint() else { return Ok(()) };
                budget = more;
            }
        }
        drop(items.0.take());
    }
    Ok(())
}
