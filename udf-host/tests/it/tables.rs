use std::sync::Arc;

use udfkit::arrow_array::{ArrayRef, StringArray};
use udfkit::arrow_schema::DataType;
use udfkit::prelude::*;
use udfkit::{Lateral, TableRows};

use crate::{numbers, read, site};

#[udtf]
fn below(n: i64) -> Result<std::ops::Range<i64>> {
    if n < 0 { Err("negative".into()) } else { Ok(0..n) }
}

#[derive(Default)]
struct Running(i64);

#[udtf]
impl Running {
    fn process(&mut self, n: i64) -> std::ops::Range<i64> {
        self.0 += n;
        self.0 - n..self.0
    }

    fn close(&mut self) -> [i64; 1] {
        [-self.0]
    }
}

/// Each row's parent and value.
type Pairs = Vec<(Option<u32>, Option<i64>)>;

fn pairs(rows: &TableRows) -> Pairs {
    let parent = |row| rows.parents.as_ref().map(|parents| parents.value(row));
    (0..rows.rows).map(parent).zip(read(&rows.columns[0])).collect()
}

/// The rows of a batch and of `close`, and the error that ends them. Pushing and pulling must agree.
fn run(name: &str, input: &[i64], is_outer: bool) -> (Pairs, Option<String>) {
    let (data, mut pushed, mut pulled) = (numbers(input), Pairs::new(), Pairs::new());
    let site = site(name, &data);
    let (mut table, mut stream) = (site.table().unwrap(), site.table_stream().unwrap());
    let mut sink = |rows: TableRows| {
        pushed.extend(pairs(&rows));
        Ok(true)
    };
    let push_error = table
        .process(&data, input.len(), is_outer, &mut sink)
        .and_then(|_| table.close(sink))
        .err();

    let mut pull = || -> Result<()> {
        for is_close in [false, true] {
            if is_close {
                stream.start_close()?
            } else {
                stream.start(&data, input.len(), is_outer)?
            }
            while let Some(rows) = stream.next_rows()? {
                pulled.extend(pairs(&rows));
            }
        }
        Ok(())
    };
    let errors = [push_error, pull().err()].map(|error| error.map(|error| error.to_string()));
    assert!(pushed == pulled && errors[0] == errors[1], "{errors:?}");
    (pushed, errors[0].clone())
}

#[test]
fn outer_gives_nulls_in_order_and_up_to_a_failure() {
    let expected =
        [(0, None), (1, Some(0)), (1, Some(1)), (2, None)].map(|(parent, n)| (Some(parent), n));
    assert_eq!(run("below", &[0, 2, 0], true), (expected.to_vec(), None));
    assert_eq!(run("below", &[0, 2, 0], false), (expected[1..3].to_vec(), None));
    assert_eq!(
        run("below", &[0, 2, 0, -1, 0], true),
        (expected.to_vec(), Some("below: negative".into()))
    );
}

#[test]
fn a_stateful_function_sees_each_row_once_and_closes() {
    let expected = vec![(Some(0), Some(0)), (Some(1), Some(1)), (None, Some(-2))];
    assert_eq!(run("running", &[1, 1], false), (expected, None));
}

#[test]
fn more_rows_than_a_stream_keeps_all_come_once() {
    let (rows, error) = run("below", &[300_000, 1], false);
    assert!(error.is_none() && rows.iter().map(|row| row.1.unwrap()).eq((0..300_000).chain([0])));
}

#[test]
fn an_endless_stream_can_be_left_and_started_again() -> Result<()> {
    for name in ["below", "running"] {
        let endless = numbers(&[i64::MAX / 4]);
        let mut stream = site(name, &endless).table_stream()?;
        stream.start(&endless, 1, false)?;
        assert_eq!(pairs(&stream.next_rows()?.unwrap())[1], (Some(0), Some(1)));
        stream.start(&numbers(&[2]), 1, false)?;
        assert_eq!((stream.next_rows()?.unwrap().rows, stream.next_rows()?.is_none()), (2, true));
        stream.start(&endless, 1, false)?;
    }
    Ok(())
}

#[test]
fn a_sinks_error_comes_back_unchanged() -> Result<()> {
    let data = numbers(&[1, 0]);
    let error = site("below", &data).table()?.process(&data, 2, true, |_| Err("disk full".into()));
    assert_eq!(error.unwrap_err().to_string(), "disk full");
    Ok(())
}

#[test]
fn a_wide_parent_is_copied_in_bounded_batches_and_stands_beside_close() -> Result<()> {
    let (data, wide) = (numbers(&[150]), "x".repeat(1 << 20));
    let carried: [ArrayRef; 1] = [Arc::new(StringArray::from(vec![wide]))];
    let (mut lateral, mut batches) =
        (Lateral::new(&site("running", &data), false, [&DataType::Utf8])?, Vec::new());
    let mut sink = |rows: udfkit::LateralRows| {
        assert_eq!(&rows.carried[0].slice(rows.rows - 1, 1), &carried[0]);
        batches.push(read(&rows.columns[0]));
        Ok(true)
    };
    lateral.process(&data, 1, &carried, &mut sink)?;
    lateral.close(sink)?;
    assert!(batches.iter().all(|batch| batch.len() <= 65));
    assert!(batches.concat().into_iter().flatten().eq((0..150).chain([-150])));
    Ok(())
}
