//! Functions for the tests of batches.

use std::sync::Mutex;

use udfkit::prelude::*;

/// Counts up from `start` for ever.
#[udtf]
fn counting(start: i64) -> impl Iterator<Item = i64> {
    start..
}

/// The numbers below `count`, but an error in place of `bad`.
#[udtf]
fn below_unless(count: i64, bad: i64) -> impl Iterator<Item = Result<i64, &'static str>> {
    (0..count).map(move |number| if number == bad { Err("met the bad row") } else { Ok(number) })
}

#[udtf]
fn once(time: &str) -> impl Iterator<Item = NaiveDateTime> {
    udfkit::text::parse_timestamp(time).into_iter()
}

#[derive(Default, UdfType)]
struct FussySum(i64);

#[udaf]
impl FussySum {
    fn iterate(&mut self, number: i64, bad: i64) -> Result<(), &'static str> {
        self.0 += Some(number).filter(|&number| number != bad).ok_or("summed the bad number")?;
        Ok(())
    }

    fn merge(&mut self, other: Self) {
        self.0 += other.0;
    }

    fn terminate(&self) -> i64 {
        self.0
    }
}

/// Tells how many rows came with this one: 1 where calls are made row by row.
struct BatchSize;

#[udf]
impl BatchSize {
    fn evaluate(_row: i64) -> i64 {
        1
    }

    fn evaluate_batch(batch: &Batch) -> udfkit::Result<Option<Column>> {
        let sizes = std::iter::repeat_n(batch.rows as i64, batch.rows);
        Column::from_values(&SqlType::BigInt, sizes).map(Some)
    }
}

/// Keeps each batch's column until the next one comes, and gives -1 if it changed meanwhile.
#[derive(Default)]
struct KeptColumn(Mutex<Option<(Column, String)>>);

#[udf]
impl KeptColumn {
    fn evaluate(&self, text: &str) -> i64 {
        text.len() as i64
    }

    fn evaluate_batch(&self, batch: &Batch) -> udfkit::Result<Option<Column>> {
        let column = batch.columns[0].clone();
        let now = (column.clone(), format!("{column:?}"));
        match self.0.lock().map_err(|_| "poisoned")?.replace(now) {
            Some((kept, then)) if format!("{kept:?}") != then => {
                Column::from_values(&SqlType::BigInt, std::iter::repeat_n(-1_i64, batch.rows))
                    .map(Some)
            }
            _ => Ok(None),
        }
    }
}
