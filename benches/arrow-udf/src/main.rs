//! Races udfkit against arrow-udf on the same function bodies, from Arrow arrays to Arrow arrays.

mod data;
mod functions;

use std::hint::black_box;
use std::sync::Arc;

use bench_harness::{is_selected, race, summarise, without_reuse};
use peer_array::RecordBatch;
use udfkit::arrow_array::{ArrayRef, Int32Array};
use udfkit::{ArrowArgument, CallSite, Context, Datum, Kind, Registry, Result};

use crate::data::Input::{self, Double, Int, Ints, Text};
use crate::data::{ROWS, cells};
use crate::functions::*;

/// Each timed call runs this many different batches, so that the CPU cannot learn their branches.
const BATCHES: u64 = 8;

/// Hands each batch of output to the closure.
type Peer = fn(&RecordBatch, &mut dyn FnMut(&[peer_array::ArrayRef]));
type Ours = Box<dyn FnMut(&[Datum], &mut dyn FnMut(&[ArrayRef])) -> Result<()>>;

macro_rules! scalar {
    ($peer:ident) => {
        |batch, take| take(&$peer(batch).unwrap().columns()[..1])
    };
}

const NUMBER: Input = Int(100_000);

const CASES: [(&str, &[Input], Peer); 10] = [
    ("add_one", &[NUMBER], scalar!(peer_add_one)),
    ("shipping", &[NUMBER, Double], scalar!(peer_shipping)),
    ("max_of_four", &[Double; 4], scalar!(peer_max_of_four)),
    ("checked_add", &[NUMBER; 2], scalar!(peer_checked_add)),
    ("add_or_null", &[NUMBER; 2], scalar!(peer_add_or_null)),
    ("lower", &[Text], scalar!(peer_lower)),
    ("trim", &[Text], scalar!(peer_trim)),
    ("concat", &[Text; 2], scalar!(peer_concat)),
    ("array_contains", &[Ints, Int(32)], scalar!(peer_array_contains)),
    ("explode", &[Ints], |batch, take| {
        peer_explode(batch).unwrap().for_each(|rows| take(&rows.unwrap().columns()[..2]))
    }),
];

fn main() -> Result<()> {
    println!(
        "{:<16}{:>6}{:>12}{:>10}{:>8}   (ns a row)",
        "function", "NULLs", "arrow-udf", "udfkit", "ratio"
    );
    let mut ratios = Vec::new();
    for (name, inputs, peer) in CASES.into_iter().filter(|(name, ..)| is_selected(name)) {
        ratios.extend([run(name, inputs, peer, 0.0)?, run(name, inputs, peer, 0.1)?]);
    }
    if is_selected("lower_batch") {
        println!("not counted, as only udfkit has `evaluate_batch`:");
        run("lower_batch", &[Text], scalar!(peer_lower), 0.1)?;
    }
    summarise(&ratios);
    Ok(())
}

fn run(name: &str, inputs: &[Input], peer: Peer, null_share: f64) -> Result<f64> {
    let batch = |number: u64| {
        let columns = inputs
            .iter()
            .zip(number * 100..)
            .map(|(&input, seed)| data::column(input, null_share, seed));
        let (ours, theirs): (Vec<_>, Vec<_>) =
            columns.map(|(ours, theirs)| (Datum::Array(ours), ("argument", theirs))).unzip();
        (ours, RecordBatch::try_from_iter(theirs).expect("columns of one length"))
    };
    let (our_batches, their_batches): (Vec<_>, Vec<_>) = (0..BATCHES).map(batch).unzip();
    let mut ours = bind(name, &our_batches[0])?;

    for (our_batch, their_batch) in our_batches.iter().zip(&their_batches) {
        let (mut our_cells, mut their_cells) =
            ([const { Vec::new() }; 2], [const { Vec::new() }; 2]);
        ours(our_batch, &mut |arrays| {
            our_cells
                .iter_mut()
                .zip(arrays)
                .for_each(|(all, array)| all.extend(cells!(udfkit::arrow_array, array)))
        })?;
        peer(their_batch, &mut |arrays| {
            their_cells
                .iter_mut()
                .zip(arrays)
                .for_each(|(all, array)| all.extend(cells!(peer_array, array)))
        });
        assert!(
            our_cells[0].len() >= ROWS && our_cells == their_cells,
            "the answers of {name} differ"
        );
    }

    let [theirs, ours] = race([
        &mut || {
            their_batches.iter().for_each(|batch| peer(batch, &mut |arrays| _ = black_box(arrays)))
        },
        &mut || {
            our_batches
                .iter()
                .for_each(|batch| ours(batch, &mut |arrays| _ = black_box(arrays)).unwrap())
        },
    ])
    .map(|seconds| seconds * 1e9 / (BATCHES as usize * ROWS) as f64);
    println!(
        "{name:<16}{:>5}%{theirs:>12.3}{ours:>10.3}{:>8.2}",
        null_share * 100.0,
        theirs / ours
    );
    Ok(theirs / ours)
}

fn bind(name: &str, batch: &[Datum]) -> Result<Ours> {
    let argument = |datum: &Datum| ArrowArgument::Column(datum.array().data_type().clone());
    let arguments: Vec<_> = batch.iter().map(argument).collect();
    let function = Registry::linked()?.get(name)?.clone();
    let site = CallSite::bind_arrow(
        &*function,
        &arguments,
        &Context { config: without_reuse(), ..Context::default() },
    )?;
    if function.info().kind == Kind::Scalar {
        let mut scalar = site.scalar()?;
        return Ok(Box::new(move |batch, take| {
            scalar.evaluate(batch, ROWS, None, None).map(|array| take(&[array]))
        }));
    }
    let mut table = site.table()?;
    Ok(Box::new(move |batch, take| {
        let done = table.process(batch, ROWS, false, |mut rows| {
            let parents = Int32Array::new(
                rows.parents.ok_or("no parents")?.values().inner().clone().into(),
                None,
            );
            take(&[Arc::new(parents), rows.columns.remove(0)]);
            Ok(true)
        });
        done.map(drop)
    }))
}
