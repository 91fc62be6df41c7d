//! The aggregates that change their method as they grow.

use udfkit_core::{Argument, Batch, Column, Context, Groups, Registry, SqlType};

/// The answer from the merged states of two parts, of which the first has `split` rows.
fn in_two_parts(name: &str, columns: &[Column], split: usize) -> String {
    let argument = |column: &Column| Argument::column(column.sql_type().clone());
    let arguments: Vec<_> = columns.iter().map(argument).collect();
    let bound = Registry::linked().unwrap().bind(name, &arguments, &Context::default()).unwrap();
    let parts: Vec<_> = (0..columns[0].len()).map(|row| usize::from(row >= split)).collect();
    let mut states = Column::new(bound.plan.state_type.as_ref().unwrap());
    let mut partial = bound.aggregate().unwrap();
    partial.resize(2).unwrap();
    partial.update(&Batch::new(parts.len(), columns), Groups::Each(&parts), None).unwrap();
    partial.state(0..2, &mut states).unwrap();

    let (mut whole, mut out) = (bound.aggregate().unwrap(), Column::new(&bound.plan.result_type));
    whole.resize(1).unwrap();
    whole.merge(&states, Groups::One(0)).unwrap();
    whole.finish(0..1, &mut out).unwrap();
    out.get(0).unwrap().to_string()
}

fn bigints(values: impl IntoIterator<Item = i64>) -> Column {
    Column::from_values(&SqlType::BigInt, values).unwrap()
}

#[test]
fn approx_distinct_is_exact_then_close_however_the_rows_are_split() {
    for (distinct, allowed_error) in [(1000, 0), (1001, 40), (5000, 200), (100_000, 4000)] {
        let values = [bigints((0..2 * distinct).map(|row| row % distinct))];
        let splits = [0, 600, distinct as usize, 2 * distinct as usize - 600];
        let counts = splits.map(|split| in_two_parts("approx_distinct", &values, split));
        assert!(counts.iter().all(|count| *count == counts[0]), "{counts:?}");
        let count: i64 = counts[0].parse().unwrap();
        assert!((count - distinct).abs() <= allowed_error, "{count} for {distinct}");
    }
}

#[test]
fn ngrams_keep_the_common_among_many_rare() {
    let word = |row| vec![if row % 10 == 0 { "3:a".to_owned() } else { format!("w{row}") }];
    let words = Column::from_values(&SqlType::array(SqlType::String), (0..20_000).map(word));
    let columns = [words.unwrap(), bigints([1]), bigints([1])];
    for split in [0, 7000] {
        let expected = r#"[{"ngram":["3:a"],"estfrequency":2000.0}]"#;
        assert_eq!(in_two_parts("ngrams", &columns, split), expected);
    }
}

#[test]
fn percentiles_of_doubles_hold_once_the_values_are_counted() {
    // Each of -49.5 to 49.5, two thousand times.
    let values = (0..200_000).map(|row| f64::from(row % 100) - 49.5);
    let values = Column::from_values(&SqlType::Double, values).unwrap();
    let columns = [values, Column::from_values(&SqlType::Double, [0.25]).unwrap()];
    assert_eq!(in_two_parts("percentile_cont", &columns, 70_000), "-24.75");
    assert_eq!(in_two_parts("percentile_disc", &columns, 70_000), "-24.5");
}
