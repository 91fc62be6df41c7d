//! The seeded table on which both sides run.

use std::fmt;
use std::sync::Arc;

use datafusion::arrow::array::*;
use datafusion::arrow::compute::{cast, nullif};
use datafusion::arrow::datatypes::{DataType, Int64Type, TimeUnit};
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

pub const GROUPS: usize = 1000;

/// One shape of the table.
#[derive(Clone, Copy)]
pub struct Variant {
    pub views: bool,
    pub ascii: bool,
    pub nulls: bool,
}

impl Variant {
    pub fn all() -> impl Iterator<Item = Self> {
        (0..8).map(|bits| Self { views: bits & 4 != 0, ascii: bits & 2 == 0, nulls: bits & 1 != 0 })
    }
}

impl fmt::Display for Variant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let layout = if self.views { "views" } else { "plain" };
        let text = if self.ascii { "ASCII" } else { "accented" };
        write!(f, "{layout}, {text}{}", if self.nulls { ", NULLs" } else { "" })
    }
}

/// The columns that hold strings. A call that reads none runs only with and without NULLs.
pub const TEXT_COLUMNS: [&str; 10] =
    ["text", "word", "letter", "padded", "csv", "pattern", "day_text", "coded", "words", "bytes"];

struct Source {
    random: StdRng,
    letters: Vec<char>,
    variant: Variant,
    rows: usize,
}

impl Source {
    fn word(&mut self) -> String {
        let length = self.random.random_range(2..=9);
        (0..length).map(|_| *self.letters.choose(&mut self.random).unwrap()).collect()
    }

    fn words(&mut self, separator: &str) -> String {
        let count = self.random.random_range(1..=6);
        (0..count).map(|_| self.word()).collect::<Vec<_>>().join(separator)
    }

    fn spaces(&mut self) -> String {
        " ".repeat(self.random.random_range(0..4))
    }

    /// With NULLs in a tenth of the rows, if the variant has them.
    fn nullable(&mut self, array: ArrayRef) -> ArrayRef {
        if !self.variant.nulls {
            return array;
        }
        let is_null: Vec<_> = (0..self.rows).map(|_| self.random.random_ratio(1, 10)).collect();
        nullif(&array, &BooleanArray::from(is_null)).unwrap()
    }

    fn texts(&mut self, mut make: impl FnMut(&mut Self) -> String) -> ArrayRef {
        let texts: Vec<_> = (0..self.rows).map(|_| make(self)).collect();
        if self.variant.views {
            Arc::new(StringViewArray::from(texts))
        } else {
            Arc::new(StringArray::from(texts))
        }
    }

    fn integers(&mut self, range: std::ops::Range<i64>) -> ArrayRef {
        let values = (0..self.rows).map(|_| self.random.random_range(range.clone()));
        Arc::new(Int64Array::from_iter_values(values))
    }

    fn doubles(&mut self, range: std::ops::Range<f64>) -> ArrayRef {
        let values = (0..self.rows).map(|_| self.random.random_range(range.clone()));
        Arc::new(Float64Array::from_iter_values(values))
    }

    fn lists(&mut self) -> [ArrayRef; 3] {
        let mut numbers = Vec::new();
        let mut words = ListBuilder::new(StringBuilder::new());
        let mut map = MapBuilder::new(None, StringBuilder::new(), Int64Builder::new());
        for _ in 0..self.rows {
            let length = self.random.random_range(1..=8);
            let items: Vec<_> =
                (0..length).map(|_| Some(self.random.random_range(0..20))).collect();
            for (index, item) in items.iter().enumerate() {
                words.values().append_value(self.word());
                map.keys().append_value(format!("key{index}"));
                map.values().append_option(*item);
            }
            words.append(true);
            map.append(true).unwrap();
            numbers.push(Some(items));
        }
        let numbers = ListArray::from_iter_primitive::<Int64Type, _, _>(numbers);
        [Arc::new(numbers), Arc::new(words.finish()), Arc::new(map.finish())]
    }
}

pub fn batch(variant: Variant, rows: usize, seed: u64) -> RecordBatch {
    let accents = if variant.ascii { "" } else { "éüñÉж" };
    let letters = format!("abcdefghijklmnopqrstuvwxyzeeaaoETAS{accents}").chars().collect();
    let source = &mut Source { random: StdRng::seed_from_u64(seed), letters, variant, rows };
    let as_type = |array: &ArrayRef, ty| cast(array, &ty).unwrap();
    let as_int = |array: &ArrayRef| as_type(array, DataType::Int32);
    let [numbers, words, pairs] = source.lists();
    let nanos = source.integers(0..1_900_000_000_000_000_000);
    let moment = as_type(&nanos, DataType::Timestamp(TimeUnit::Nanosecond, None));
    let day = as_type(&moment, DataType::Date32);
    let text = source.texts(|source| source.words(" "));
    let hex = |source: &mut Source| format!("{:032x}", source.random.random::<u128>());
    let first_arguments = [
        ("day_text", as_type(&day, text.data_type().clone())),
        (
            "bytes",
            as_type(&text, if variant.views { DataType::BinaryView } else { DataType::Binary }),
        ),
        ("text", text),
        ("word", source.texts(Source::word)),
        ("padded", source.texts(|s| format!("{}{}{}", s.spaces(), s.words(" "), s.spaces()))),
        ("csv", source.texts(|source| source.words(","))),
        ("coded", source.texts(hex)),
        ("n", source.integers(-1_000_000..1_000_000)),
        ("m", source.integers(0..1_900_000_000)),
        ("code", source.integers(32..127)),
        ("x", source.doubles(-1000.0..1000.0)),
        ("y", source.doubles(1.5..1000.0)),
        ("unit", source.doubles(-1.0..1.0)),
        ("day", day),
        ("moment", moment),
        ("numbers", numbers),
        ("words", words),
        ("pairs", pairs),
    ];
    let mut columns =
        Vec::from(first_arguments.map(|(name, array)| (name, source.nullable(array))));
    // Hive counts in `int` and DataFusion in `bigint`: each side reads its own type.
    let (small, width) = (source.integers(1..5), source.integers(0..21));
    let patterns = ["[aeiou]{2}", "^[a-m]", "e.*t", "[A-Z][a-z]+"];
    columns.extend([
        ("letter", source.texts(|s| s.letters.choose(&mut s.random).unwrap().to_string())),
        ("pattern", source.texts(|s| patterns.choose(&mut s.random).unwrap().to_string())),
        ("small", as_int(&small)),
        ("small64", small),
        ("width", as_int(&width)),
        ("width64", width),
        ("bucket", source.integers(0..GROUPS as i64)),
    ]);
    // As in most Parquet files, a column may hold NULLs even where it has none.
    let columns = columns.into_iter().map(|(name, array)| (name, array, true));
    RecordBatch::try_from_iter_with_nullable(columns).unwrap()
}
