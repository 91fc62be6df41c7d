//! The seeded tables, whose columns are made when a call first needs them.

use std::cell::OnceCell;
use std::ops::RangeInclusive;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use udfkit::{Batch, Column, Context, Registry, Result};

use crate::calls::SweepCall;
use crate::columns::{COLUMNS, Maker, Source};

/// The groups of an aggregate, unless each row is its own.
pub const BUCKETS: usize = 8;

pub struct Table {
    pub name: &'static str,
    pub rows: usize,
    /// Batches of one row own their buffers, as in Hive and Spark. Longer ones share Arrow's.
    batch_rows: usize,
    items: RangeInclusive<usize>,
    foreign: f64,
    nulls: f64,
    columns: Vec<OnceCell<Vec<Column>>>,
}

pub fn all() -> [Table; 7] {
    let plain = |name, rows| Table {
        name,
        rows,
        batch_rows: 8192,
        items: 1..=6,
        foreign: 0.0,
        nulls: 0.0,
        columns: COLUMNS.iter().map(|_| OnceCell::new()).collect(),
    };
    [
        Table { batch_rows: 1, ..plain("one_row", 2_000) },
        plain("plain", 100_000),
        plain("million", 1_000_000),
        Table { foreign: 0.3, ..plain("unicode", 20_000) },
        Table { nulls: 0.95, ..plain("sparse", 100_000) },
        Table { items: 100..=200, foreign: 0.02, ..plain("kilobyte", 100) },
        Table { items: 1000..=2000, foreign: 0.02, ..plain("ten_kilobytes", 100) },
    ]
}

pub fn named<'a>(tables: &'a [Table], name: &str) -> &'a Table {
    tables.iter().find(|table| table.name == name).expect("a table of that name")
}

impl Table {
    /// The first row and the length of each batch.
    pub fn batches(&self) -> impl Iterator<Item = (usize, usize)> {
        let starts = (0..self.rows).step_by(self.batch_rows);
        starts.map(|start| (start, self.batch_rows.min(self.rows - start)))
    }

    /// A column's batches.
    pub fn column(&self, index: usize) -> &[Column] {
        self.columns[index].get_or_init(|| self.make(index).expect("a valid column"))
    }

    fn make(&self, index: usize) -> Result<Vec<Column>> {
        let (_, ty, source) = &COLUMNS[index];
        let (ty, context) = (ty.parse()?, Context::default());
        let mut batches = Vec::new();
        match source {
            Source::Random(value) => {
                let random = Xoshiro256PlusPlus::seed_from_u64(index as u64);
                let mut maker = Maker { random, items: self.items.clone(), foreign: self.foreign };
                let mut row =
                    |_| (!maker.random.random_bool(self.nulls)).then(|| value(&mut maker));
                for (_, rows) in self.batches() {
                    batches.push(Column::from_values(&ty, (0..rows).map(&mut row))?);
                }
            }
            Source::Derived(call) => {
                let call = SweepCall::parse(call)?;
                let mut kernel = call.bind(&Registry::linked()?, "")?.scalar()?;
                for ((_, rows), columns) in self.batches().zip(call.inputs(self)) {
                    let mut out = Column::new(&ty);
                    kernel.evaluate(&Batch::new(rows, &columns), &mut out, None)?;
                    batches.push(out);
                }
            }
        }
        if self.batch_rows == 1 {
            return Ok(batches);
        }
        batches.iter_mut().map(|own| Column::from_arrow(&own.take_arrow(), &ty, &context)).collect()
    }
}
