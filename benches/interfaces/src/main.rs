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
use udfkit::{Argument, CallSite, Context, Datum, Groups, Kernels, Registry, Result, SqlType};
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
        "{:<13}{:>6}{:>11}{:>11}{:>8}{:>8}   (ns a batch)",
        "function", "rows", "linked", "loaded", "more", "ratio"
    );
    let (mut ratios, mut fixed_costs) = (Vec::new(), Vec::new());
    for (name, types, is_counted) in CASES.into_iter().filter(|(name, ..)| is_selected(name)) {
        for rows in [1, 1024, FULL_BATCH] {
            let [linked, loaded] = time([&Registry::linked()?, &loaded], name, types, rows)?;
            let (more, ratio) = (loaded - linked, loaded / linked);
            println!("{name:<13}{rows:>6}{linked:>11.0}{loaded:>11.0}{more:>8.0}{ratio:>8.2}");
            fixed_costs.extend((rows == 1).then_some(more));
            ratios.extend((is_counted && rows == FULL_BATCH).then_some(ratio));
        }
    }
    let worst = |figures: &[f64]| figures.iter().copied().fold(f64::NAN, f64::max);
    println!(
        "fixed cost, loaded less linked at one row: worst {:.0} ns, geomean {:.0} ns",
        worst(&fixed_costs),
        geomean(&fixed_costs)
    );
    println!(
        "string functions at {FULL_BATCH} rows, loaded over linked: worst {:.2}, geomean {:.2}",
        worst(&ratios),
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
    let arguments: Vec<_> = types.iter().cloned().map(Argument::column).collect();
    let site = CallSite::bind(
        &**registry.get(name)?,
        &arguments,
        &Context { config: bench_harness::without_reuse(), ..Context::default() },
    )?;
    Ok(match site.bound().kernels {
        Kernels::Scalar(_) => {
            let mut scalar = site.scalar()?;
            Box::new(move |batch, mut kept| {
                scalar.evaluate(batch, rows, None, None).map(|array| keep(array, &mut kept))
            })
        }
        Kernels::Aggregate(_) => {
            let mut aggregate = site.aggregate()?;
            let groups: Vec<_> = (0..rows).map(|row| row * 37 % GROUPS).collect();
            Box::new(move |batch, kept| {
                aggregate.update(batch, rows, Groups::Each(&groups), GROUPS, None)?;
                kept.map_or(Ok(()), |kept| {
                    aggregate.results(0..GROUPS).map(|array| kept.push(array))
                })
            })
        }
        Kernels::Table(_) => {
            let mut table = site.table()?;
            Box::new(move |batch, mut kept| {
                let done = table.process(batch, rows, false, |mut output| {
                    keep(output.columns.remove(0), &mut kept);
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
