//! Races udfkit against arrow-udf on functions that nobody tuned, over unique and over skewed columns.
//!
//! `--overhead` measures the driver's own [`overhead`] instead, and `--export FOLDER` writes the two
//! tables as text, for the suites that run in engines.

mod overhead;
mod table;

use std::fs;
use std::hint::black_box;
use std::path::Path;
use std::sync::Arc;

use bench_harness::{geomean, is_selected, race, summarise};
use everyday_functions as _;
use everyday_peer::*;
use udfkit::{ArrowArgument, CallSite, Context, Datum, Registry, Result};

use crate::table::{COLUMNS, Row};

const BATCH_ROWS: usize = 8192;
const ROWS: usize = 16 * BATCH_ROWS;
const EXPORTED_ROWS: usize = 1_000_000;

type Peer = fn(&peer_array::RecordBatch) -> peer_array::ArrayRef;

macro_rules! cases {
    ($($peer:ident($($column:ident),*))*) => {
        [$((stringify!($peer), &[$(stringify!($column)),*], |batch| $peer(batch).unwrap().column(0).clone())),*]
    };
}

const CASES: [(&str, &[&str], Peer); 16] = cases! {
    peer_clean_email(email) peer_phone_digits(phone) peer_slug(title) peer_squeeze(title)
    peer_initials(name) peer_mask_card(card) peer_order_code(region, id) peer_price_label(amount)
    peer_sorted_tags(tags) peer_url_host(url) peer_ip_number(ip) peer_passes_luhn(card)
    peer_price_band(amount) peer_depot_km(latitude, longitude) peer_order_number(note)
    peer_browser(agent)
};

/// A column of some rows, in either version of Arrow.
macro_rules! array {
    ($arrow:path, $rows:expr, $name:expr) => {{
        use $arrow as arrow;
        let at = COLUMNS.iter().position(|name| name == $name).unwrap();
        let cells = $rows.iter().map(|row| row[at].as_deref());
        let array: arrow::ArrayRef = match *$name {
            "id" => Arc::new(cells.map(|cell| cell?.parse().ok()).collect::<arrow::Int64Array>()),
            "amount" | "latitude" | "longitude" => {
                Arc::new(cells.map(|cell| cell?.parse().ok()).collect::<arrow::Float64Array>())
            }
            _ => Arc::new(cells.collect::<arrow::StringArray>()),
        };
        array
    }};
}

/// Arrow prints only the ends of a long array, so it is printed in short slices.
macro_rules! printed {
    ($array:expr) => {{
        let array = $array;
        (0..BATCH_ROWS)
            .step_by(16)
            .map(|at| format!("{:?}", array.slice(at, 16)))
            .collect::<String>()
    }};
}

/// Some columns of the rows, as udfkit's batches.
fn batches(columns: &[&str], rows: &[Row]) -> Vec<Vec<Datum>> {
    let batch = |rows: &[Row]| {
        columns.iter().map(|name| Datum::Array(array!(udfkit::arrow_array, rows, name))).collect()
    };
    rows.chunks(BATCH_ROWS).map(batch).collect()
}

fn bind(name: &str, batch: &[Datum], context: &Context) -> Result<CallSite> {
    let argument = |datum: &Datum| ArrowArgument::Column(datum.array().data_type().clone());
    let arguments: Vec<_> = batch.iter().map(argument).collect();
    CallSite::bind_arrow(&**Registry::linked()?.get(name)?, &arguments, context)
}

/// One short query, whose kernel starts with no kept results.
fn query(site: &CallSite, batches: &[Vec<Datum>]) {
    let mut scalar = site.scalar().unwrap();
    for batch in batches {
        black_box(scalar.evaluate(batch, BATCH_ROWS, None, None).unwrap());
    }
}

/// How many times as fast as the peer the function `name` is, and the nanoseconds a row of each.
fn ratio(name: &str, columns: &[&str], peer: Peer, rows: &[Row]) -> Result<(f64, [f64; 2])> {
    let peers_batch = |rows: &[Row]| {
        let arrays = columns.iter().map(|name| (name, array!(peer_array, rows, name)));
        peer_array::RecordBatch::try_from_iter(arrays).unwrap()
    };
    let theirs: Vec<_> = rows.chunks(BATCH_ROWS).map(peers_batch).collect();
    let ours = batches(columns, rows);
    let site = bind(name, &ours[0], &Context::default())?;

    let mut scalar = site.scalar()?;
    for (ours, theirs) in ours.iter().zip(&theirs).take(2) {
        let answers = printed!(scalar.evaluate(ours, BATCH_ROWS, None, None)?);
        assert!(answers == printed!(peer(theirs)), "the answers of {name} differ");
    }
    let seconds =
        race([&mut || theirs.iter().for_each(|batch| _ = black_box(peer(batch))), &mut || {
            query(&site, &ours)
        }]);
    Ok((seconds[0] / seconds[1], seconds.map(|seconds| seconds * 1e9 / ROWS as f64)))
}

/// Races each function that has a twin whose name starts with `prefix`.
fn section(title: &str, prefix: &str, rows: &[Row]) -> Result<Vec<f64>> {
    println!("\n{title:<24}{:>10}{:>10}{:>8}   (ns a row)", "arrow-udf", "udfkit", "ratio");
    let mut ratios = Vec::new();
    for (peer_name, columns, peer) in CASES {
        let name = peer_name.replace("peer_", prefix);
        if is_selected(&name) && Registry::linked()?.find(&name).is_some() {
            let (ratio, [theirs, ours]) = ratio(&name, columns, peer, rows)?;
            println!("{name:<24}{theirs:>10.1}{ours:>10.1}{ratio:>8.2}");
            ratios.push(ratio);
        }
    }
    println!("{:<44}{:>8.2}", "mean", geomean(&ratios));
    Ok(ratios)
}

/// Tab-separated files with a header, and `\N` for NULL.
fn export(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder)?;
    for (name, is_skewed) in [("unique.tsv", false), ("skewed.tsv", true)] {
        let line = |row: Row| {
            row.each_ref().map(|cell| cell.as_deref().unwrap_or("\\N")).join("\t") + "\n"
        };
        let lines: String = table::rows(EXPORTED_ROWS, is_skewed).into_iter().map(line).collect();
        fs::write(folder.join(name), COLUMNS.join("\t") + "\n" + &lines)?;
    }
    Ok(())
}

fn main() -> Result<()> {
    let unique = table::rows(ROWS, false);
    match &std::env::args().skip(1).collect::<Vec<_>>()[..] {
        [flag, folder] if flag == "--export" => return export(folder.as_ref()),
        [flag] if flag == "--overhead" => return overhead::run(&unique),
        _ => {}
    }
    section("respelled, not counted", "fast_", &unique)?;
    let ratios =
        [section("unique", "", &unique)?, section("skewed", "", &table::rows(ROWS, true))?];
    summarise(&ratios.concat());
    Ok(())
}
