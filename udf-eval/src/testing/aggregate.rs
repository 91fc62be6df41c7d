//! Replays an aggregate. The reference is one state that `iterate` is given every row.

use udfkit_core::chrono::TimeDelta;
use udfkit_core::{Column, Decimal, Error, ErrorKind, Groups, Moment, Result, Value};
use udfkit_host::{ArrowAggregate, CallSite};

use super::compare::{Precision, Verdict};
use super::record::RecordedRows;
use super::sample::{ArgRow, Packing, RecordedCall, in_full, show};

const TOLERANCE_KEY: &str = "udfkit.testing.tolerance";
const MAX_GROUPS: usize = 4;
/// Enough rows for the drivers to take their fast paths.
const BATCH_ROWS: usize = 12;
const SHOWN_ROWS: usize = 8;

pub(super) fn check(site: &RecordedCall, recorded: RecordedRows) -> Result<()> {
    let precision = match site.context.config.get(TOLERANCE_KEY) {
        Some(share) => Precision::Within(
            share.parse().map_err(|_| format!("{TOLERANCE_KEY} must be a number"))?,
        ),
        None => Precision::Rounding,
    };
    let replay =
        |site: &RecordedCall, rows: &[ArgRow]| match AggregateReplay::new(site, rows, precision) {
            Ok(replay) => replay.try_all(),
            // The function refuses these rows, which we may have made up.
            Err(_) => Ok(()),
        };
    // One row, or one value, cannot tell a right `merge` from many wrong ones.
    let loose =
        (site.varying().count() == 0 && !site.arguments.is_empty()).then(|| site.with_column(0));
    let loose = &loose.flatten().unwrap_or_else(|| site.clone());
    for rows in recorded.values().take(MAX_GROUPS) {
        replay(site, rows)?;
        let (up, down) = (nudged(loose, rows, 1), nudged(loose, rows, -2));
        for other in [rows, &up, &down] {
            replay(loose, &[&rows[..], other].concat())?;
        }
        replay(loose, &[&up[..], rows].concat())?;
        replay(site, &rows.iter().cycle().take(BATCH_ROWS).cloned().collect::<Vec<_>>())?;
    }
    replay(site, &[])
}

struct AggregateReplay<'a> {
    site: &'a RecordedCall,
    bound: CallSite,
    rows: &'a [ArgRow],
    precision: Precision,
    reference: Option<Value>,
}

/// How some rows reach a state.
#[derive(Clone, Copy)]
enum Route<'a> {
    Iterate(&'a [ArgRow]),
    /// They take these routes into another state, which is serialised and merged.
    Merge(&'a [Route<'a>]),
}

impl<'a> AggregateReplay<'a> {
    fn new(site: &'a RecordedCall, rows: &'a [ArgRow], precision: Precision) -> Result<Self> {
        let mut replay = Self { site, bound: site.bind()?, rows, precision, reference: None };
        replay.reference = replay.in_batches(1, Packing::Plain)?;
        Ok(replay)
    }

    fn try_all(&self) -> Result<()> {
        let all = self.rows.len().max(1);
        for layout in [Packing::Plain].into_iter().chain(Packing::UNUSUAL) {
            let how = || format!("in one batch of {layout}");
            self.judge(
                self.in_batches(all, layout),
                "its result depends on more than its rows",
                how,
            )?;
        }
        let columns = self
            .site
            .with_columns(|site| AggregateReplay::new(site, self.rows, self.precision).map(drop));
        let result = AggregateReplay::new(&columns, self.rows, self.precision)
            .map(|replay| replay.reference);
        let how = || "with columns in place of constants".to_owned();
        self.judge(result, "its result depends on which arguments are constants", how)?;

        let how = || "with a result taken after every row, as a window does".to_owned();
        self.judge(self.running(), "`terminate` changes the state", how)?;
        self.try_merges()
    }

    fn try_merges(&self) -> Result<()> {
        use Route::{Iterate, Merge};
        let (rows, count, empty) = (self.rows, self.rows.len(), Merge(&[]));
        let whole = Merge(&[Iterate(rows)]);
        self.try_steps(&[whole])?;
        self.try_steps(&[empty, whole])?;
        self.try_steps(&[whole, empty])?;
        let mut cuts = vec![1, count / 2, count.saturating_sub(1)];
        cuts.dedup();
        for (head, tail) in
            cuts.into_iter().filter(|cut| (1..count).contains(cut)).map(|cut| rows.split_at(cut))
        {
            let (first, second) = (Merge(&[Iterate(head)]), Merge(&[Iterate(tail)]));
            self.try_steps(&[first, second])?;
            self.try_steps(&[Iterate(head), second])?;
            self.try_steps(&[first, Iterate(tail)])?;
            self.try_steps(&[Merge(&[empty, first]), empty, Merge(&[second, empty])])?;
        }
        let singles: Vec<[Route<'_>; 1]> = rows.chunks(1).map(|row| [Iterate(row)]).collect();
        self.try_steps(&singles.iter().map(|single| Merge(single)).collect::<Vec<_>>())
    }

    /// DataFusion and the evaluator pass partial states as columns, and Spark and Hive as bytes.
    fn try_steps(&self, steps: &[Route<'_>]) -> Result<()> {
        let how =
            || format!("as {}, where each […] is a partial state that is merged", self.show(steps));
        let wrong_merge = "`merge` is wrong, or the state loses something when it is serialised";
        let wrong_bytes = "its state changes when it is stored as bytes, as Spark and Hive do";
        for (as_bytes, culprit) in [(false, wrong_merge), (true, wrong_bytes)] {
            let result = self.follow(steps, as_bytes).and_then(|mut state| self.finish(&mut state));
            if result.as_ref().is_err_and(|error| error.kind() == ErrorKind::StoredState) {
                return self.judge(result, "its state cannot travel between workers", how);
            }
            let note =
                format_args!("  If it is a sketch, allow for that first: SET {TOLERANCE_KEY}=0.1;");
            self.judge(result, culprit, how).map_err(|error| error.with_note(note))?;
        }
        Ok(())
    }

    fn judge(
        &self,
        result: Result<Option<Value>>,
        culprit: &str,
        how: impl Fn() -> String,
    ) -> Result<()> {
        let ty = &self.site.plan.result_type;
        let got = match result {
            Ok(got) => match self
                .precision
                .judge(&got, &self.reference, || self.in_batches(1, Packing::Plain))
            {
                Verdict::Agrees | Verdict::Unrepeatable => return Ok(()),
                Verdict::Differs => format!("gives {}", show(&got, ty)),
            },
            Err(error) => format!("fails: {}", in_full(&error)),
        };
        let (rows, reference) =
            (self.show(&[Route::Iterate(self.rows)]), show(&self.reference, ty));
        let rows = if rows.is_empty() { "no rows" } else { &rows };
        Err(Error::new(format_args!(
            "{culprit}\n  `iterate` alone, on {rows}, gives {reference}\n  but run {}, it {got}",
            how()
        )))
    }

    fn show(&self, steps: &[Route<'_>]) -> String {
        let parts = steps.iter().flat_map(|step| match step {
            Route::Iterate(rows) => rows.iter().map(|row| self.site.show(row)).collect(),
            Route::Merge(steps) => vec![format!("[{}]", self.show(steps))],
        });
        let mut parts: Vec<String> = parts.collect();
        if parts.len() > SHOWN_ROWS {
            parts.splice(SHOWN_ROWS.., ["…".to_owned()]);
        }
        parts.join(" ")
    }

    fn update(&self, state: &mut ArrowAggregate, rows: &[ArgRow], layout: Packing) -> Result<()> {
        if rows.is_empty() {
            return Ok(());
        }
        let each = vec![0; rows.len()];
        let groups = if layout == Packing::Plain { Groups::One(0) } else { Groups::Each(&each) };
        state.update(&self.site.data(rows, layout)?, rows.len(), groups, 1, None)
    }

    fn finish(&self, state: &mut ArrowAggregate) -> Result<Option<Value>> {
        let ty = &self.bound.plan().result_type;
        Ok(Column::from_arrow(&state.results(0..1)?, ty, &self.site.context)?.read(0))
    }

    fn in_batches(&self, size: usize, layout: Packing) -> Result<Option<Value>> {
        let mut state = self.bound.aggregate()?;
        self.rows.chunks(size).try_for_each(|batch| self.update(&mut state, batch, layout))?;
        self.finish(&mut state)
    }

    fn running(&self) -> Result<Option<Value>> {
        let mut state = self.bound.aggregate()?;
        for row in self.rows.chunks(1) {
            self.update(&mut state, row, Packing::Plain)?;
            // Too few rows may have no result.
            self.finish(&mut state).ok();
        }
        self.finish(&mut state)
    }

    fn follow(&self, steps: &[Route<'_>], as_bytes: bool) -> Result<ArrowAggregate> {
        let (mut state, group) = (self.bound.aggregate()?, Groups::One(0));
        for step in steps {
            match step {
                Route::Iterate(rows) => self.update(&mut state, rows, Packing::Plain)?,
                Route::Merge(steps) if as_bytes => {
                    state.restore(&self.follow(steps, true)?.store(0..1)?, group, 1)?
                }
                Route::Merge(steps) => {
                    state.merge(&self.follow(steps, false)?.partial(0..1)?, group, 1)?
                }
            }
        }
        Ok(state)
    }
}

/// The rows with values near their own.
fn nudged(site: &RecordedCall, rows: &[ArgRow], step: i8) -> Vec<ArgRow> {
    let mut rows = rows.to_vec();
    for row in &mut rows {
        site.varying().for_each(|n| row[n].iter_mut().for_each(|value| nudge(value, step)));
    }
    rows
}

fn nudge(value: &mut Value, step: i8) {
    let days = TimeDelta::days(step.into());
    match value {
        Value::Boolean(value) => *value = !*value,
        Value::TinyInt(value) => *value = value.saturating_add(step),
        Value::SmallInt(value) => *value = value.saturating_add(step.into()),
        Value::Int(value) => *value = value.saturating_add(step.into()),
        Value::BigInt(value) => *value = value.saturating_add(step.into()),
        Value::Float(value) => *value += f32::from(step),
        Value::Double(value) => *value += f64::from(step),
        // A decimal moves towards zero, so that it still fits its type.
        Value::Decimal(value) => {
            *value = Decimal::new(value.unscaled() / (i128::from(step.abs()) + 1), value.scale())
        }
        // Appending a digit keeps the text of a number valid.
        Value::String(text) => text.push_str(&step.abs().to_string()),
        Value::Binary(bytes) => bytes.push(step.cast_unsigned()),
        Value::Date(date) => *date = date.checked_add_signed(days).unwrap_or(*date),
        Value::Timestamp(time) => {
            *time = Moment::new(time.seconds() + days.num_seconds(), time.nanos()).unwrap_or(*time)
        }
        Value::Array(items) => items.iter_mut().flatten().for_each(|item| nudge(item, step)),
        Value::Map(entries) => {
            entries.iter_mut().flat_map(|entry| &mut entry.1).for_each(|value| nudge(value, step))
        }
        Value::Struct(fields) => {
            fields.iter_mut().flat_map(|field| &mut field.1).for_each(|value| nudge(value, step))
        }
        Value::Union(_, value) => value.iter_mut().for_each(|value| nudge(value, step)),
    }
}
