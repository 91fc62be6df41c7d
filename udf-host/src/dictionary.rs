//! Finds the part of a dictionary that a batch uses, so that a pure function runs once for each value.

use arrow_array::{AnyDictionaryArray, UInt32Array};

/// The values of a dictionary that its rows use, in the order of their first use.
pub(crate) struct Used {
    /// Places in the dictionary, with a NULL if a key is one.
    pub values: UInt32Array,
    /// Each row's place among `values`.
    pub places: Vec<u32>,
}

impl Used {
    /// `None` if the dictionary is so much longer than the batch that few values can repeat.
    pub fn of(dictionary: &dyn AnyDictionaryArray) -> Option<Self> {
        let (size, keys) = (dictionary.values().len(), dictionary.keys());
        if size == 0 || size > 16 * keys.len().max(64) {
            return None;
        }
        let (mut values, mut place_of, nulls) =
            (Vec::new(), vec![u32::MAX; size + 1], keys.nulls());
        let places = dictionary.normalized_keys().into_iter().enumerate().map(|(row, key)| {
            let key = if nulls.is_some_and(|nulls| nulls.is_null(row)) { size } else { key };
            if place_of[key] == u32::MAX {
                place_of[key] = values.len() as u32;
                values.push((key < size).then_some(key as u32));
            }
            place_of[key]
        });
        Some(Self { places: places.collect(), values: values.into() })
    }

    /// The first row that has the value at `place`.
    pub fn first_row_of(&self, place: usize) -> Option<usize> {
        self.places.iter().position(|&used| used as usize == place)
    }
}
