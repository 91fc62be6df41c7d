//! Whole-column kernels, typed overloads and partial states, on batches long enough to use them.

use std::sync::Arc;

use arrow_array::builder::{Int32Builder, MapBuilder, StringBuilder};
use arrow_array::{ArrayRef, Float64Array, Int64Array, RecordBatch, StringArray};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use udfkit_core::Conversion;
use udfkit_core::{Argument, Batch, Column, Context, Groups, Registry, SqlType, Value, View};
use udfkit_eval::Session;

const ROWS: usize = 300;

/// Few distinct values, and a NULL in every fifth row or so.
fn random<T>(rng: &mut StdRng, value: impl Fn(i32) -> T) -> Vec<Option<T>> {
    (0..ROWS).map(|_| rng.random_bool(0.8).then(|| value(rng.random_range(-9..9)))).collect()
}

fn session() -> Session {
    let rng = &mut StdRng::seed_from_u64(11);
    let mut maps = MapBuilder::new(None, StringBuilder::new(), Int32Builder::new());
    for size in random(rng, |n| n) {
        for entry in 0..size.unwrap_or(0) {
            maps.keys().append_value(entry.to_string());
            maps.values().append_option((entry != 2).then_some(entry));
        }
        // Some NULL maps have entries under them.
        maps.append(size.is_some_and(|size| size != 4)).unwrap();
    }
    let columns: [(_, ArrayRef); 6] = [
        ("n", Arc::new(Int64Array::from(random(rng, i64::from)))),
        ("m", Arc::new(Int64Array::from(random(rng, i64::from)))),
        ("x", Arc::new(Float64Array::from(random(rng, |n| f64::from(n * 535) / 1000.0)))),
        ("s", Arc::new(StringArray::from(random(rng, |n| n.to_string())))),
        ("u", Arc::new(StringArray::from(random(rng, |n| n.to_string())))),
        ("pairs", Arc::new(maps.finish())),
    ];
    let batch = RecordBatch::try_from_iter(columns).unwrap();
    let mut session = Session::new().unwrap();
    session.add_table("t", [batch.slice(3, ROWS - 3), batch]).unwrap();
    session
}

fn answer(session: &mut Session, items: &str) -> String {
    session.sql(&format!("SELECT {items} FROM t")).unwrap().to_hive_text()
}

#[test]
fn whole_column_kernels_answer_as_their_rows_do() {
    let (mut by_column, mut by_row) = (session(), session());
    by_row.sql("SET udfkit.evaluate_batch=false").unwrap();
    for items in [
        "cast(n AS string), cast(s AS int), double(n), cast(x AS varchar(3))",
        "nullif(n, m), nullif(n, 3), nullif(n, NULL), nullif(3L, n), nullif(x, 0)",
        "nullif(s, u), nullif(s, '3'), nullif(n > 0, m > 0), nullif(n * 1.5, m * 1.5)",
        "struct(n, s), struct(n, 1), named_struct('a', x, 'b', pairs)",
        "if(m > 0, named_struct('a', s, 'b', n), NULL).b",
        "map_keys(pairs), map_values(pairs), size(pairs), size(map_keys(pairs))",
        "round(x, 2), bround(x, 2), round(x * 1e15, 2), round(x, m), round(x, -1)",
    ] {
        assert_eq!(answer(&mut by_column, items), answer(&mut by_row, items), "{items}");
    }
}

#[test]
fn typed_overloads_answer_as_plain_expressions_do() {
    let mut session = session();
    for (ours, plain) in [
        ("array_contains(array(n, m), 0L)", "n <=> 0 OR m <=> 0"),
        ("array_contains(array(s, u), '0')", "s <=> '0' OR u <=> '0'"),
        ("n IN (1, 2, NULL)", "n = 1 OR n = 2 OR cast(NULL AS boolean)"),
        ("s IN ('1', u)", "s = '1' OR s = u"),
        ("x IN (0, 1.07)", "x = 0 OR x = 1.07"),
        ("n BETWEEN -2 AND m", "n >= -2 AND n <= m"),
        ("greatest(n, m)", "if(n < m, m, n + 0 * m)"),
        ("least(n * 1.5, m * 1.5)", "least(n, m) * 1.5"),
        ("sort_array(array(n, m))", "if(n > m OR m IS NULL, array(m, n), array(n, m))"),
        (
            "sort_array(array(n, m, 0, -n, n * m))",
            "cast(sort_array(array(n, m, 0.0, -n, n * m)) AS array<bigint>)",
        ),
        ("round(x, 2)", "double(round(cast(x AS decimal(9,3)), 2))"),
        ("bround(x, 2)", "double(bround(cast(x AS decimal(9,3)), 2))"),
        ("min(s), max(s), max(x)", "min(array(s))[0], max(array(s))[0], max(array(x))[0]"),
    ] {
        assert_eq!(answer(&mut session, ours), answer(&mut session, plain), "{ours}");
    }
}

/// The evaluator runs conditionals itself, so its cases miss the functions that other hosts call.
#[test]
fn coalesce_and_nvl_fill_the_nulls_of_columns() {
    let rng = &mut StdRng::seed_from_u64(12);
    let numbers = [(); 2].map(|()| random(rng, Value::Int));
    let strings = [(); 2].map(|()| random(rng, |n| Value::String(n.to_string())));
    for (ty, [first, second]) in [(SqlType::Int, numbers), (SqlType::String, strings)] {
        let columns = [&first, &second].map(|values| Column::from_values(&ty, values).unwrap());
        let arguments = [(); 2].map(|()| Argument::column(ty.clone()));
        let expected: Vec<_> = first.into_iter().zip(second).map(|(a, b)| a.or(b)).collect();
        for name in ["coalesce", "nvl"] {
            let bound = Registry::linked().unwrap().bind(name, &arguments, &Context::default());
            let (mut kernel, mut out) = (bound.unwrap().scalar().unwrap(), Column::new(&ty));
            kernel.evaluate(&Batch::new(ROWS, &columns), &mut out, None).unwrap();
            assert_eq!(out.iter::<Value>().collect::<Vec<_>>(), expected, "{name} of {ty}");
        }
    }
}

#[test]
fn nvl_fills_the_nulls_of_string_views() {
    let text = |row: usize, every| {
        (!row.is_multiple_of(every)).then(|| format!("{row:0>width$}", width = row % 30))
    };
    let [first, second] = [3, 7].map(|every| (0..ROWS).map(move |row| text(row, every)));
    let expected: Vec<_> = first.clone().zip(second.clone()).map(|(a, b)| a.or(b)).collect();
    let (ty, context) = (SqlType::String, Context::default());
    let views =
        |texts| Column::from_arrow(&arrow_array::StringViewArray::from_iter(texts), &ty, &context);
    for other in [views(second.clone()), Column::from_values(&ty, second)] {
        let filled = views(first.clone()).unwrap().or_else(&other.unwrap()).unwrap();
        assert_eq!(filled.iter::<String>().collect::<Vec<_>>(), expected);
    }
}

/// The answer over `columns`, from the merged states of parts that end at `ends`.
fn in_parts(name: &str, columns: &[Column], ends: &[usize]) -> String {
    let arguments: Vec<_> =
        columns.iter().map(|column| Argument::column(column.sql_type().clone())).collect();
    let bound = Registry::linked().unwrap().bind(name, &arguments, &Context::default()).unwrap();
    let rows = columns[0].len();
    let parts: Vec<_> = (0..rows).map(|row| ends.partition_point(|&end| end <= row)).collect();
    let [mut partial, mut whole] = [(); 2].map(|()| bound.aggregate().unwrap());
    let mut states = Column::new(bound.plan.state_type.as_ref().unwrap());
    let mut out = Column::new(&bound.plan.result_type);
    partial.resize(ends.len() + 1).unwrap();
    partial.update(&Batch::new(rows, columns), Groups::Each(&parts), None).unwrap();
    partial.state(0..ends.len() + 1, &mut states).unwrap();
    whole.resize(1).unwrap();
    whole.merge(&states, Groups::One(0)).unwrap();
    whole.finish(0..1, &mut out).unwrap();
    match out.get(0).unwrap().view() {
        View::Double(value) => format!("{value:.9e}"),
        _ => out.get(0).unwrap().to_string(),
    }
}

#[test]
fn aggregates_give_one_answer_however_the_rows_are_split() {
    let rng = &mut StdRng::seed_from_u64(13);
    let column = |ty: &str, values: Vec<Option<String>>| {
        let (ty, text) =
            (ty.parse().unwrap(), Column::from_values(&SqlType::String, values).unwrap());
        let mut out = Column::new(&ty);
        let cast = Conversion::new(&SqlType::String, &ty, &Context::default());
        cast.unwrap().apply(&text, &mut out).unwrap();
        out
    };
    let fraction = column("double", vec![Some("0.3".into())]);
    for ty in ["tinyint", "bigint", "double", "decimal(4,2)", "varchar(5)"] {
        let [x, y] = [(); 2].map(|()| column(ty, random(rng, |n| n.to_string())));
        let mut calls = vec![(
            "count sum avg min max collect_list collect_set variance stddev_samp",
            vec![x.clone()],
        )];
        if x.sql_type().is_numeric() {
            calls.push(("corr covar_samp regr_intercept", vec![x.clone(), y]));
            calls.push(("percentile_approx", vec![x.clone(), fraction.clone()]));
        }
        if x.sql_type().is_integer() {
            calls.push(("percentile", vec![x, fraction.clone()]));
        }
        for (names, columns) in &calls {
            for name in names.split(' ') {
                let split = in_parts(name, columns, &[0, 1, 100, 100, ROWS]);
                assert_eq!(split, in_parts(name, columns, &[]), "{name} of {ty}");
            }
        }
    }
}

#[test]
fn percentiles_hold_past_their_lists_and_bins() {
    // Each of 0 to 100,002 once, out of order.
    let values = (0..100_003_i64).map(|row| row * 7919 % 100_003);
    let values = Column::from_values(&SqlType::BigInt, values).unwrap();
    let fraction = Column::from_values(&SqlType::Double, [0.25]).unwrap();
    let bins = Column::from_values(&SqlType::Int, [500]).unwrap();
    let columns = [values, fraction, bins];
    let answer = |name, columns| in_parts(name, columns, &[70_000]).parse::<f64>().unwrap();
    assert_eq!(answer("percentile", &columns[..2]), 25_000.5);
    assert!((answer("percentile_approx", &columns) - 25_000.5).abs() < 250.0);
}
