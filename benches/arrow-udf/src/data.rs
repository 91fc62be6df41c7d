//! Seeded columns, built for both versions of Arrow, and read back for comparing.

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

pub const ROWS: usize = 8192;

#[derive(Clone, Copy)]
pub enum Input {
    /// From 0 to this.
    Int(i32),
    Double,
    /// Of 4 to 28 letters, with up to two spaces at each end.
    Text,
    /// Of 0 to 12 numbers below 32.
    Ints,
}

/// The same values as udfkit's array and as the peer's.
pub fn column(
    input: Input,
    null_share: f64,
    seed: u64,
) -> (udfkit::arrow_array::ArrayRef, peer_array::ArrayRef) {
    macro_rules! both {
        (|$random:ident| $value:expr, |$arrow:ident, $values:ident| $array:expr) => {{
            let $random = &mut StdRng::seed_from_u64(seed);
            let values: Vec<_> = (0..ROWS).map(|_| Some($value).filter(|_| !$random.random_bool(null_share))).collect();
            (both!(@ udfkit::arrow_array, $arrow, $values = values.clone(), $array), both!(@ peer_array, $arrow, $values = values, $array))
        }};
        (@ $path:path, $arrow:ident, $values:ident = $given:expr, $array:expr) => {{
            use $path as $arrow;
            let $values = $given;
            std::sync::Arc::new($array)
        }};
    }
    match input {
        Input::Int(most) => {
            both!(|random| random.random_range(0..most), |arrow, values| arrow::Int32Array::from(
                values
            ))
        }
        Input::Double => both!(|random| random.random_range(0.0..100.0), |arrow, values| {
            arrow::Float64Array::from(values)
        }),
        Input::Text => {
            both!(|random| text(random), |arrow, values| arrow::StringArray::from(values))
        }
        Input::Ints => both!(|random| numbers(random), |arrow, values| {
            arrow::ListArray::from_iter_primitive::<arrow::types::Int32Type, _, _>(values)
        }),
    }
}

fn text(random: &mut StdRng) -> String {
    let [before, after] = [(); 2].map(|()| " ".repeat(random.random_range(0..=2)));
    let letters: String = (0..random.random_range(4..=28))
        .map(|_| char::from(random.sample(rand::distr::Alphabetic)))
        .collect();
    before + &letters + &after
}

fn numbers(random: &mut StdRng) -> Vec<Option<i32>> {
    (0..random.random_range(0..=12)).map(|_| Some(random.random_range(0..32))).collect()
}

/// Each value of an array of either version, as text.
macro_rules! cells {
    ($arrow:path, $array:expr) => {{
        use arrow::cast::AsArray;
        use $arrow as arrow;
        let array = $array;
        fn show<T: std::fmt::Debug>(values: impl IntoIterator<Item = T>) -> Vec<String> {
            values.into_iter().map(|value| format!("{value:?}")).collect()
        }
        None.or(array.as_primitive_opt::<arrow::types::Int32Type>().map(show))
            .or(array.as_primitive_opt::<arrow::types::Float64Type>().map(show))
            .or(array.as_string_opt::<i32>().map(show))
            .or(array.as_boolean_opt().map(show))
            .expect("a result of a known type")
    }};
}
pub(crate) use cells;
