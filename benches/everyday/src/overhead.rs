//! What the driver adds to a body, and what keeping results saves and costs.

use std::hint::black_box;
use std::sync::Arc;

use bench_harness::{geomean, race, without_reuse};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use udfkit::arrow_array::cast::AsArray;
use udfkit::arrow_array::types::{Float64Type, Int64Type};
use udfkit::arrow_array::{ArrayRef, Int64Array};
use udfkit::{Context, Datum, Result, udf};

use crate::table::Row;
use crate::{BATCH_ROWS, ROWS, batches, bind, query};

/// The same bodies, with no framework.
mod bare {
    macro_rules! functions {
        ($($signature:literal $peer:literal fn $name:ident $parameters:tt -> $result:ty $body:block)*) => {
            $(pub fn $name $parameters -> $result $body)*
        };
    }
    include!("../functions/src/bodies.rs");
}

/// The least that a loop must do with results: lay them end to end, and note where each ends.
#[derive(Default)]
struct Results {
    bytes: Vec<u8>,
    ends: Vec<i32>,
}

trait Kept {
    fn keep(self, results: &mut Results);
}

macro_rules! kept {
    ($($ty:ty: |$value:ident, $results:ident| $keep:expr;)*) => {$(
        impl Kept for $ty {
            #[inline(always)]
            fn keep(self, $results: &mut Results) {
                let $value = self;
                $keep
            }
        }
    )*};
}

kept! {
    &str: |text, results| {
        results.bytes.extend_from_slice(text.as_bytes());
        results.ends.push(results.bytes.len() as i32)
    };
    String: |text, results| text.as_str().keep(results);
    Option<&str>: |text, results| text.unwrap_or_default().keep(results);
    Option<String>: |text, results| text.as_deref().keep(results);
    Option<i64>: |number, results| results.bytes.extend(number.unwrap_or_default().to_ne_bytes());
    f64: |number, results| results.bytes.extend(number.to_ne_bytes());
    bool: |truth, results| results.bytes.push(truth.into());
}

fn texts(array: &ArrayRef) -> impl Iterator<Item = Option<&str>> {
    array.as_string::<i32>().iter()
}

fn reals(array: &ArrayRef) -> impl Iterator<Item = Option<f64>> {
    array.as_primitive::<Float64Type>().iter()
}

fn wholes(array: &ArrayRef) -> impl Iterator<Item = Option<i64>> {
    array.as_primitive::<Int64Type>().iter()
}

type BareLoop = fn(&[Datum], &mut Results);

macro_rules! bare_loops {
    ($($name:ident($($column:ident: $read:ident),*))*) => {
        [$((stringify!($name), &[$(stringify!($column)),*], |batch, results| {
            let mut arrays = batch.iter().map(Datum::array);
            $(let mut $column = $read(arrays.next().unwrap());)*
            for _ in 0..BATCH_ROWS {
                if let ($(Some($column),)*) = ($($column.next().flatten(),)*) {
                    bare::$name($($column),*).keep(results);
                }
            }
        })),*]
    };
}

const BARE_LOOPS: [(&str, &[&str], BareLoop); 16] = bare_loops! {
    clean_email(email: texts) phone_digits(phone: texts) slug(title: texts) squeeze(title: texts)
    initials(name: texts) mask_card(card: texts) order_code(region: texts, id: wholes)
    price_label(amount: reals) sorted_tags(tags: texts) url_host(url: texts) ip_number(ip: texts)
    passes_luhn(card: texts) price_band(amount: reals) depot_km(latitude: reals, longitude: reals)
    order_number(note: texts) browser(agent: texts)
};

/// A body whose time grows with `steps`, none of which can start before the last has ended.
#[udf]
fn churn(seed: i64, steps: i64) -> i64 {
    (0..steps).fold(seed, |state, _| (state ^ (state >> 29)).wrapping_mul(0x2545_f491_4f6c_dd1d))
}

pub fn run(unique: &[Row]) -> Result<()> {
    let reuse_off = Context { config: without_reuse(), ..Context::default() };
    println!("{:<24}{:>10}{:>10}{:>12}   (ns a row)", "unique", "bare loop", "udfkit", "reuse off");
    let mut losses = Vec::new();
    for (name, columns, bare_loop) in BARE_LOOPS {
        let (batches, mut results) = (batches(columns, unique), Results::default());
        let site = bind(name, &batches[0], &Context::default())?;
        let plain = bind(name, &batches[0], &reuse_off)?;
        let mut run_bare = || {
            for batch in &batches {
                results.bytes.clear();
                results.ends.clear();
                bare_loop(batch, black_box(&mut results));
            }
        };
        let [bare, ours, off] =
            race([&mut run_bare, &mut || query(&site, &batches), &mut || query(&plain, &batches)])
                .map(|seconds| seconds * 1e9 / ROWS as f64);
        println!("{name:<24}{bare:>10.1}{ours:>10.1}{off:>12.1}");
        losses.push(ours / off);
    }
    println!("looking for repeats costs {:.1}%", (geomean(&losses) - 1.0) * 100.0);

    println!("\n{:<24}{:>10}{:>10}{:>8}", "200 values", "reuse off", "udfkit", "ratio");
    for (steps, batch_count) in [(100, 16), (8_000, 4)] {
        let random = &mut StdRng::seed_from_u64(16);
        let batch = |_| {
            let seeds = (0..BATCH_ROWS).map(|_| random.random_range(1..=200));
            let steps = Datum::Constant(Arc::new(Int64Array::from(vec![steps])));
            vec![Datum::Array(Arc::new(Int64Array::from_iter_values(seeds))), steps]
        };
        let batches: Vec<_> = (0..batch_count).map(batch).collect();
        let site = bind("churn", &batches[0], &Context::default())?;
        let plain = bind("churn", &batches[0], &reuse_off)?;
        let [off, ours] = race([&mut || query(&plain, &batches), &mut || query(&site, &batches)])
            .map(|seconds| seconds * 1e9 / (batch_count * BATCH_ROWS) as f64);
        println!("{:<24}{off:>10.1}{ours:>10.1}{:>8.1}", format!("{steps} steps"), off / ours);
    }
    Ok(())
}
