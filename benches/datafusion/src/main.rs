//! Races Hive's built-ins against their DataFusion twins, both through DataFusion.
//!
//! Any arguments name the functions to race, or `queries`, and show each measurement.
//! `--sweep FOLDER` runs the [`sweep`] instead.

mod calls;
mod data;
mod queries;
mod sweep;
mod twins;

use std::hint::black_box;

use bench_harness::{geomean, is_selected, race, summarise};
use datafusion::arrow::array::RecordBatch;
use datafusion::error::Result;
use datafusion::prelude::SessionContext;
use udfkit_core::Registry;
use udfkit_std as _;

use crate::calls::{Planner, Run};
use crate::data::{TEXT_COLUMNS, Variant};
use crate::twins::{AGGREGATES, LIBRARY_BOUND, SCALARS, Twin};

/// DataFusion's guide recommends it.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// DataFusion's own batch size.
const BATCH_ROWS: usize = 8192;
/// Enough rows that the processor cannot learn their branches.
const BATCHES: usize = 4;

struct Suite {
    /// With Hive's library, and without.
    sessions: [SessionContext; 2],
    tables: Vec<(Variant, Vec<RecordBatch>)>,
    shows_variants: bool,
}

impl Suite {
    /// Each side's nanoseconds a row, on each variant of the table that matters to the call.
    fn measure(&self, twin: &Twin, plan: Planner) -> Result<Vec<[f64; 2]>> {
        let mut names = twin.ours.split(|c: char| !c.is_alphanumeric() && c != '_');
        let reads_text = names.any(|name| TEXT_COLUMNS.contains(&name));
        let mut times = Vec::new();
        for (variant, table) in &self.tables {
            if (variant.views && !reads_text)
                || (!variant.ascii && (!reads_text || twin.needs_ascii))
            {
                continue;
            }
            let label = format!("{} on {variant}", twin.ours);
            let theirs = if variant.nulls { twin.theirs_with_nulls } else { twin.theirs };
            let checked = || {
                let runs = [
                    plan(&self.sessions[0], twin.ours, table)?,
                    plan(&self.sessions[1], theirs, table)?,
                ];
                let answers = |side: usize| {
                    calls::answers(&runs[side], twin.compared_as[side], &self.sessions[1])
                };
                calls::check_equal(&answers(0)?, &answers(1)?).map(|()| runs)
            };
            let [ours, theirs] = checked().map_err(|error| error.context(&label))?;
            let once = |run: &Run| run(&mut |array| drop(black_box(array))).expect("it ran before");
            let seconds = race([&mut || once(&ours), &mut || once(&theirs)]);
            let nanos = seconds.map(|seconds| seconds * 1e9 / (BATCHES * BATCH_ROWS) as f64);
            if self.shows_variants {
                print_line(&format!("  {label}"), nanos);
            }
            times.push(nanos);
        }
        Ok(times)
    }

    /// Prints a line for each function, and returns how many times faster ours is.
    fn section(&self, title: &str, twins: &[Twin], plan: Planner) -> Result<Vec<f64>> {
        print_heading(title, "ns a row");
        let mut ratios = Vec::new();
        for calls in twins.chunk_by(|a, b| a.function() == b.function()) {
            let function = calls[0].function();
            if is_selected(function) {
                let times = calls.iter().map(|twin| self.measure(twin, plan));
                let times = times.collect::<Result<Vec<_>>>()?.concat();
                let mean = [0, 1]
                    .map(|side| geomean(&times.iter().map(|pair| pair[side]).collect::<Vec<_>>()));
                print_line(function, mean);
                ratios.push(mean[1] / mean[0]);
            }
        }
        Ok(ratios)
    }
}

fn print_heading(title: &str, unit: &str) {
    println!(
        "\n{:<66}{:>9}{:>12}{:>8}",
        format!("{title} ({unit})"),
        "udfkit",
        "DataFusion",
        "ratio"
    );
}

fn print_line(label: &str, [ours, theirs]: [f64; 2]) {
    println!("{label:<66}{ours:>9.2}{theirs:>12.2}{:>8.2}", theirs / ours);
}

/// With Hive's library, and without. A race that replays a few batches must not reuse their results.
fn sessions(reuses_results: bool) -> Result<[SessionContext; 2]> {
    let (ours, library) = (SessionContext::new(), Registry::linked().expect("Hive's library"));
    // The first registration makes the setting known, and the second gives it to every function.
    udfkit_datafusion::register_hive(&ours, &library)?;
    let setting = format!("SET udfkit.reuse_results = {reuses_results}");
    tokio::runtime::Runtime::new()?.block_on(ours.sql(&setting))?;
    udfkit_datafusion::register_hive(&ours, &library)?;
    Ok([ours, SessionContext::new()])
}

fn main() -> Result<()> {
    if let [flag, folder] = &std::env::args().skip(1).collect::<Vec<_>>()[..]
        && flag == "--sweep"
    {
        return sweep::run(folder.as_ref());
    }
    let table = |variant| {
        (variant, (0..BATCHES).map(|seed| data::batch(variant, BATCH_ROWS, seed as u64)).collect())
    };
    let tables = Variant::all().map(table).collect();
    let suite =
        Suite { sessions: sessions(false)?, tables, shows_variants: std::env::args().len() > 1 };

    let mut ratios = suite.section("Scalar functions", SCALARS, calls::scalar)?;
    ratios.extend(suite.section("Aggregates over 1,000 groups", AGGREGATES, calls::aggregate)?);
    ratios.extend(suite.section(
        "The same library call on both sides",
        LIBRARY_BOUND,
        calls::scalar,
    )?);
    if is_selected("queries") {
        queries::run(&sessions(true)?)?;
    }
    println!("\n{} functions, each weighted once", ratios.len());
    summarise(&ratios);
    Ok(())
}
