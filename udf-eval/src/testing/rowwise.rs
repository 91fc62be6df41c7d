//! Replays a scalar or table function. The reference is a call for each row, without `evaluate_batch`.

use udfkit_core::{Column, Error, Kind, Result, SqlType, Value};
use udfkit_host::TableRows;

use super::compare::{Precision, Verdict};
use super::record::RecordedRows;
use super::sample::{ArgRow, Packing, RecordedCall, in_full, show};

/// Enough rows to span two words of a NULL bitmap, and for the drivers to take their fast paths.
const BATCH_ROWS: usize = 70;
/// How many rows are also tried as constants.
const CONSTANT_ROWS: usize = 4;
/// How many of the arguments are, one at a time, made NULL and made a column of one row.
const SINGLED_OUT: usize = 6;
/// Where a table function is cut off, as it may be endless.
const MAX_OUTPUT_ROWS: usize = 2000;

/// A result for each row. A table function's is an array of its rows, and those from `close` come last.
type Results = Vec<Option<Value>>;

pub(super) fn check(site: &RecordedCall, recorded: RecordedRows) -> Result<()> {
    let rows: Vec<ArgRow> = recorded.into_values().flatten().collect();
    let is_volatile = !site.plan.pure && !site.plan.stateful;
    if is_volatile || rows.is_empty() {
        return Ok(());
    }
    let by_rows = site.row_by_row();
    let succeeds = |site: &RecordedCall, row: &ArgRow| {
        run(site, std::slice::from_ref(row), 1, Packing::Plain).map(drop)
    };
    let rows: Vec<ArgRow> =
        rows.into_iter().filter(|row| succeeds(&by_rows, row).is_ok()).collect();
    let Some(first) = rows.first() else { return Ok(()) };
    let columns = site.with_columns(|site| succeeds(site, first));

    let written = Replay::new(site, &rows);
    written.try_batches(site)?;
    if columns.varying().count() > site.varying().count() {
        written.try_one(&columns, 1, Packing::Plain, "with columns in place of constants, ")?;
    }
    let with_null = |n: usize| [&first[..n], &[None], &first[n + 1..]].concat();
    let singled_out = || columns.varying().take(SINGLED_OUT);
    let by_rows = columns.row_by_row();
    let nulls = singled_out().map(with_null).filter(|row| succeeds(&by_rows, row).is_ok());
    let mixed: Vec<ArgRow> = rows.iter().cloned().chain(nulls).collect();
    Replay::new(&columns, &mixed).try_batches(&columns)?;

    for row in rows.iter().take(CONSTANT_ROWS) {
        let same = Replay::new(&columns, std::slice::from_ref(row));
        for layout in [Packing::Plain].into_iter().chain(singled_out().map(Packing::OneValue)) {
            same.try_one(&columns, BATCH_ROWS, layout, "")?;
        }
        if let Some(constants) = site.with_constants(row) {
            let how = "with constants in place of columns, ";
            same.try_one(&constants, BATCH_ROWS, Packing::Plain, how)?;
        }
    }
    Ok(())
}

/// Rows, and what they should give.
struct Replay {
    site: RecordedCall,
    rows: Vec<ArgRow>,
    /// The results of calling row by row; `None` if a function with a state fails on repeated rows.
    reference: Option<Results>,
}

impl Replay {
    fn new(site: &RecordedCall, rows: &[ArgRow]) -> Self {
        let site = site.row_by_row();
        let rows: Vec<ArgRow> =
            rows.iter().cycle().take(rows.len().max(BATCH_ROWS)).cloned().collect();
        Self { reference: run(&site, &rows, 1, Packing::Plain).ok(), site, rows }
    }

    fn try_batches(&self, site: &RecordedCall) -> Result<()> {
        let all = self.rows.len();
        [all, 9, 2]
            .into_iter()
            .try_for_each(|size| self.try_one(site, size, Packing::Plain, ""))?;
        Packing::UNUSUAL.into_iter().try_for_each(|layout| self.try_one(site, all, layout, ""))
    }

    fn try_one(&self, site: &RecordedCall, size: usize, layout: Packing, how: &str) -> Result<()> {
        let Some(fault) = self.fault(site, size, layout) else { return Ok(()) };
        let culprit = match self.fault(&site.row_by_row(), size, layout) {
            None => "`evaluate_batch` disagrees with `evaluate`",
            Some(_) if how.is_empty() => {
                "its result depends on more than its arguments. If it should, declare it `volatile`"
            }
            Some(_) => "its result depends on which arguments are constants",
        };
        Err(Error::new(format_args!(
            "{culprit}\n  run {how}in batches of {size} of {layout}\n{fault}"
        )))
    }

    /// How a run differs from the reference.
    fn fault(&self, site: &RecordedCall, size: usize, layout: Packing) -> Option<String> {
        let reference = self.reference.as_ref()?;
        let results = match run(site, &self.rows, size, layout) {
            Ok(results) => results,
            Err(error) => return Some(format!("  it fails: {}", in_full(&error))),
        };
        let row = (0..results.len()).find(|&row| results[row] != reference[row])?;
        let whole = |results: Results| {
            Some(Value::Struct(results.into_iter().map(|result| (String::new(), result)).collect()))
        };
        let again = || run(&self.site, &self.rows, 1, Packing::Plain).map(whole);
        match Precision::Exact.judge(&whole(results.clone()), &whole(reference.clone()), again) {
            Verdict::Agrees => return None,
            Verdict::Unrepeatable if site.plan.stateful => return None,
            Verdict::Unrepeatable | Verdict::Differs => {}
        }
        let ty = &match site.function.info().kind {
            Kind::Table => SqlType::array(site.plan.result_type.clone()),
            _ => site.plan.result_type.clone(),
        };
        let input = self
            .rows
            .get(row)
            .map_or("`close`".to_owned(), |row| format!("the row {}", site.show(row)));
        Some(format!(
            "  {input} gives {}\n  but row by row it gave {}",
            show(&results[row], ty),
            show(&reference[row], ty)
        ))
    }
}

fn run(site: &RecordedCall, rows: &[ArgRow], size: usize, layout: Packing) -> Result<Results> {
    let mut site = site.clone();
    site.context.string_views = layout == Packing::Views;
    match site.function.info().kind {
        Kind::Table => run_table(&site, rows, size, layout),
        _ => run_scalar(&site, rows, size, layout),
    }
}

fn run_scalar(
    site: &RecordedCall,
    rows: &[ArgRow],
    size: usize,
    layout: Packing,
) -> Result<Results> {
    let mut kernel = site.bind()?.scalar()?;
    let mut results = Vec::new();
    for batch in rows.chunks(size) {
        let array = kernel.evaluate(&site.data(batch, layout)?, batch.len(), None, None)?;
        let column = Column::from_arrow(&array, &site.plan.result_type, &site.context)?;
        results.extend(column.iter::<Value>());
    }
    Ok(results)
}

fn run_table(
    site: &RecordedCall,
    rows: &[ArgRow],
    size: usize,
    layout: Packing,
) -> Result<Results> {
    let (mut table, types) = (site.bind()?.table()?, site.plan.result_type.parts());
    let (mut results, mut room) = (vec![Vec::new(); rows.len() + 1], MAX_OUTPUT_ROWS);
    let mut gather = |first: usize, output: TableRows| {
        let columns = output.columns.iter().zip(&types);
        let columns = columns.map(|(array, ty)| Column::from_arrow(array, ty, &site.context));
        let (columns, count) = (columns.collect::<Result<Vec<_>>>()?, output.rows.min(room));
        for row in 0..count {
            let cells = columns.iter().map(|column| (String::new(), column.read(row)));
            let parent = output.parents.as_ref().map_or(0, |parents| parents.value(row) as usize);
            results[first + parent].push(Some(Value::Struct(cells.collect())));
        }
        room -= count;
        Ok(room > 0)
    };
    let mut goes_on = true;
    for (first, batch) in (0..).step_by(size).zip(rows.chunks(size)) {
        let data = site.data(batch, layout)?;
        goes_on = goes_on && table.process(&data, batch.len(), false, |out| gather(first, out))?;
    }
    if goes_on {
        table.close(|output| gather(rows.len(), output))?;
    }
    Ok(results.into_iter().map(|rows| Some(Value::Array(rows))).collect())
}
