//! Races each kind of function, linked and loaded, from Arrow arrays to Arrow arrays.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::hint::black_box;
use std::sync::Arc;

use bench_harness::{geomean, is_selected, race};
use interface_functions as _;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use udfkit::SqlType::{Int, String as Text};
use udfkit::arrow_array::{ArrayRef, Int32Array, StringArray};
use udfkit::{
    Argument, ArrowInputs, ArrowScalar, Batch, Column, Context, Datum, Groups, Kernels, Registry,
    Result, SqlType,
};
use udfkit_plugin::Library;

/// Each timed call runs this many different batches, so that the CPU cannot learn their branches.
const BATCHES: usize = 8;
const FULL_BATCH: usize = 8192;
const GROUPS: usize = 100;

/// Each function, its arguments, and whether it is a string function, which the summary counts.
const CASES: [(&str, &[SqlType], bool); 8] = [
    ("add_one", &[Int], false),
    ("length", &[Text], true),
    ("trim", &[Text], true),
    ("concat", &[Text, Text], true),
    ("lower", &[Text], true),
    ("lower_batch", &[Text], true),
    ("mean", &[Int], false),
    ("words", &[Text], false),
];

/// Runs one batch. With somewhere to put them, it keeps the answers.
type Contender = Box<dyn FnMut(&[Datum], Option<&mut Vec<ArrayRef>>) -> Result<()>>;

fn main() -> Result<()> {
    let path = std::env::current_exe()?
        .with_file_name(format!("{DLL_PREFIX}interface_functions{DLL_SUFFIX}"));
    let mut loaded = Registry::default();
    Library::load(path)?.functions().iter().for_each(|function| loaded.insert(function.clone()));
    println!(
        "{:<13}{:>6}{:>11}{:>11}{:>8}   (ns a batch)",
        "function", "rows", "linked", "loaded", "ratio"
    );
    let mut ratios = Vec::new();
    for (name, types, is_counted) in CASES.into_iter().filter(|(name, ..)| is_selected(name)) {
        for rows in [1, 1024, FULL_BATCH] {
            let [linked, loaded] = time([&Registry::linked()?, &loaded], name, types, rows)?;
            println!("{name:<13}{rows:>6}{linked:>11.0}{loaded:>11.0}{:>8.2}", loaded / linked);
            ratios.extend((is_counted && rows == FULL_BATCH).then_some(loaded / linked));
        }
    }
    let worst = ratios.iter().copied().fold(f64::NAN, f64::max);
    println!(
        "string functions at {FULL_BATCH} rows, loaded over linked: worst {worst:.2}, geomean {:.2}",
        geomean(&ratios)
    );
    Ok(())
}

/// The nanoseconds that a batch takes through each registry.
fn time(
    registries: [&Registry; 2],
    name: &str,
    types: &[SqlType],
    rows: usize,
) -> Result<[f64; 2]> {
    let random = &mut StdRng::seed_from_u64(1);
    let batches: Vec<Vec<_>> =
        (0..BATCHES).map(|_| types.iter().map(|ty| column(ty, rows, random)).collect()).collect();
    let [mut linked, mut loaded] =
        [bind(registries[0], name, types, rows)?, bind(registries[1], name, types, rows)?];
    let (mut expected, mut answers) = (Vec::new(), Vec::new());
    for batch in &batches {
        linked(batch, Some(&mut expected))?;
        loaded(batch, Some(&mut answers))?;
    }
    assert!(!expected.is_empty() && expected == answers, "the answers of {name} differ");
    drop((expected, answers));
    let run = |contender: &mut Contender| {
        batches.iter().for_each(|batch| contender(batch, None).unwrap())
    };
    Ok(race([&mut || run(&mut linked), &mut || run(&mut loaded)])
        .map(|seconds| seconds * 1e9 / BATCHES as f64))
}

/// A tenth are NULL. A text has 4 to 28 characters, of which a sixth are spaces.
fn column(ty: &SqlType, rows: usize, random: &mut StdRng) -> Datum {
    let present: Vec<_> = (0..rows).map(|_| random.random_bool(0.9)).collect();
    let present = present.into_iter();
    let text = |random: &mut StdRng| -> String {
        let letter = |random: &mut StdRng| char::from(random.sample(rand::distr::Alphabetic));
        (0..random.random_range(4..=28))
            .map(|_| if random.random_ratio(1, 6) { ' ' } else { letter(random) })
            .collect()
    };
    Datum::Array(match ty {
        Int => Arc::new(
            present.map(|is| is.then(|| random.random_range(0..100_000))).collect::<Int32Array>(),
        ),
        _ => Arc::new(present.map(|is| is.then(|| text(random))).collect::<StringArray>()),
    })
}

fn bind(registry: &Registry, name: &str, types: &[SqlType], rows: usize) -> Result<Contender> {
    let (arguments, context) =
        (types.iter().cloned().map(Argument::column).collect::<Vec<_>>(), Context::default());
    let (bound, mut inputs) =
        (registry.bind(name, &arguments, &context)?, ArrowInputs::new(&arguments, &context));
    Ok(match bound.kernels {
        Kernels::Scalar(_) => {
            let mut kernel = ArrowScalar::new(&bound, &arguments, &context)?;
            Box::new(move |batch, mut kept| {
                kernel.evaluate(batch, rows, None, None).map(|array| keep(array, &mut kept))
            })
        }
        Kernels::Aggregate(_) => {
            let (mut kernel, mut out) = (bound.aggregate()?, Column::new(&bound.plan.result_type));
            let groups: Vec<_> = (0..rows).map(|row| row * 37 % GROUPS).collect();
            kernel.resize(GROUPS)?;
            Box::new(move |batch, kept| {
                kernel.update(
                    &Batch::new(rows, inputs.load(batch)?),
                    Groups::Each(&groups),
                    None,
                )?;
                kept.map_or(Ok(()), |kept| {
                    kernel.finish(0..GROUPS, &mut out).map(|()| kept.push(out.take_arrow()))
                })
            })
        }
        Kernels::Table(_) => {
            let mut kernel = bound.table()?;
            Box::new(move |batch, mut kept| {
                let done = kernel.process(&Batch::new(rows, inputs.load(batch)?), &mut |output| {
                    keep(output.columns[0].take_arrow(), &mut kept);
                    Ok(true)
                });
                done.map(drop)
            })
        }
    })
}

fn keep(array: ArrayRef, kept: &mut Option<&mut Vec<ArrayRef>>) {
    match kept {
        Some(kept) => kept.push(array),
        None => drop(black_box(array)),
    }
}
