use std::iter;

use udfkit::prelude::*;

#[udtf(columns = ["i", "label"])]
fn series(length: i64) -> impl Iterator<Item = (i64, String)> {
    (0..length).map(|i| (i, format!("#{i}")))
}

#[derive(Default)]
struct CountRows(i64);

#[udtf(columns = ["rows"])]
impl CountRows {
    fn process(&mut self, _row: i64) -> impl Iterator<Item = i64> {
        self.0 += 1;
        iter::empty()
    }

    fn close(&mut self) -> impl Iterator<Item = i64> {
        iter::once(self.0)
    }
}
