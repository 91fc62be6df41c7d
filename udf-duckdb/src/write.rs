//! Copies Arrow arrays into DuckDB's vectors.

use arrow_array::cast::AsArray;
use arrow_array::types::{ByteArrayType, Decimal128Type};
use arrow_array::{Array, GenericByteArray, downcast_primitive_array};
use arrow_buffer::{NullBuffer, OffsetBuffer};
use arrow_schema::DataType;
use libduckdb_sys as ffi;

use crate::read::{INLINE, StringSlot};

/// Writes `array` to the rows from `start` on. The vector has the [type](crate::types::logical_type)
/// of its layout, and room for it. `outer` has the NULLs of the struct whose field this is.
pub unsafe fn write(
    vector: ffi::duckdb_vector,
    start: usize,
    array: &dyn Array,
    outer: Option<&NullBuffer>,
) {
    if array.is_empty() {
        return;
    }
    // SAFETY: the caller's promise.
    unsafe {
        let nulls = NullBuffer::union(outer, array.logical_nulls().as_ref());
        write_validity(vector, start, array.len(), nulls.as_ref());
        match array.data_type() {
            DataType::Null => {}
            DataType::Boolean => fill(vector, start, array.as_boolean().values().iter()),
            DataType::Utf8 => write_strings(vector, start, array.as_string::<i32>()),
            DataType::Binary => write_strings(vector, start, array.as_binary::<i32>()),
            DataType::Decimal128(precision, _) => {
                let values = array.as_primitive::<Decimal128Type>().values().iter();
                let wide = |&value: &i128| ffi::duckdb_hugeint {
                    lower: value as u64,
                    upper: (value >> 64) as i64,
                };
                match precision {
                    ..=4 => fill(vector, start, values.map(|&value| value as i16)),
                    5..=9 => fill(vector, start, values.map(|&value| value as i32)),
                    10..=18 => fill(vector, start, values.map(|&value| value as i64)),
                    _ => fill(vector, start, values.map(wide)),
                }
            }
            DataType::Struct(_) => {
                for (at, field) in (0..).zip(array.as_struct().columns()) {
                    write(
                        ffi::duckdb_struct_vector_get_child(vector, at),
                        start,
                        field,
                        nulls.as_ref(),
                    );
                }
            }
            DataType::List(_) => {
                let lists = array.as_list::<i32>();
                write_lists(vector, start, lists.offsets(), lists.values());
            }
            DataType::Map(..) => {
                write_lists(vector, start, array.as_map().offsets(), array.as_map().entries())
            }
            _ => downcast_primitive_array!(
                array => fill(vector, start, array.values().iter().copied()),
                other => unreachable!("DuckDB has no type for {other}")
            ),
        }
    }
}

unsafe fn fill<T>(vector: ffi::duckdb_vector, start: usize, values: impl Iterator<Item = T>) {
    // SAFETY: the caller's promise that the vector holds `T`s, and has room.
    unsafe {
        let out = ffi::duckdb_vector_get_data(vector).cast::<T>().add(start);
        values.enumerate().for_each(|(row, value)| out.add(row).write_unaligned(value));
    }
}

unsafe fn write_validity(
    vector: ffi::duckdb_vector,
    start: usize,
    rows: usize,
    nulls: Option<&NullBuffer>,
) {
    // SAFETY: the caller's promise. A mask has a bit for each row that the vector has room for.
    unsafe {
        if nulls.is_some() {
            ffi::duckdb_vector_ensure_validity_writable(vector);
        }
        let words = ffi::duckdb_vector_get_validity(vector);
        if words.is_null() {
            return;
        }
        let all = NullBuffer::new_valid(if nulls.is_some() { 0 } else { rows });
        let bits = nulls.unwrap_or(&all).inner().bit_chunks();
        for (first, word) in (0..rows).step_by(64).zip(bits.iter_padded()) {
            // The 64 rows may straddle two of DuckDB's words.
            let (at, shift) = ((start + first) / 64, (start + first) % 64);
            let mask = u128::from(u64::MAX >> (64 - (rows - first).min(64))) << shift;
            let word = u128::from(word) << shift;
            for half in (0..2).filter(|half| (mask >> (64 * half)) as u64 != 0) {
                let (out, mask) = (words.add(at + half), (mask >> (64 * half)) as u64);
                *out = *out & !mask | (word >> (64 * half)) as u64 & mask;
            }
        }
    }
}

/// Gives DuckDB all the bytes as one string, and then points each row's slot into its copy.
unsafe fn write_strings<T: ByteArrayType<Offset = i32>>(
    vector: ffi::duckdb_vector,
    start: usize,
    array: &GenericByteArray<T>,
) {
    let (offsets, first) = (array.offsets(), array.offsets()[0] as usize);
    let bytes = &array.value_data()[first..offsets[array.len()] as usize];
    // SAFETY: the caller's promise. The copy lives in the vector's own heap, as long as the slots do.
    unsafe {
        ffi::duckdb_unsafe_vector_assign_string_element_len(
            vector,
            start as u64,
            bytes.as_ptr().cast(),
            bytes.len() as u64,
        );
        let slots = ffi::duckdb_vector_get_data(vector).cast::<StringSlot>().add(start);
        // If all the bytes fit in one slot, so does each string, and this is not used.
        let copy = (*slots).rest;
        for (row, ends) in offsets.windows(2).enumerate() {
            let (from, len) = (ends[0] as usize - first, (ends[1] - ends[0]) as usize);
            let head =
                u128::from_le_bytes(bytes[from..].first_chunk().copied().unwrap_or_else(|| {
                    std::array::from_fn(|at| bytes.get(from + at).copied().unwrap_or(0))
                }));
            // DuckDB compares whole slots, so a short string must be followed by zeros.
            let inline = head & ((1 << (8 * len.min(INLINE))) - 1);
            let pointer = copy.wrapping_add(from).expose_provenance() as u128;
            let outside = head & u128::from(u32::MAX) | pointer << 32;
            let rest = std::hint::select_unpredictable(len <= INLINE, inline, outside);
            slots.add(row).cast::<[u8; 16]>().write((rest << 32 | len as u128).to_le_bytes());
        }
    }
}

unsafe fn write_lists(
    vector: ffi::duckdb_vector,
    start: usize,
    offsets: &OffsetBuffer<i32>,
    items: &dyn Array,
) {
    let (first, last) = (offsets[0] as u64, offsets[offsets.len() - 1] as u64);
    // SAFETY: the caller's promise. The child gets room for the items after those that it has.
    unsafe {
        let earlier = ffi::duckdb_list_vector_get_size(vector);
        ffi::duckdb_list_vector_reserve(vector, earlier + last - first);
        ffi::duckdb_list_vector_set_size(vector, earlier + last - first);
        let entry = |ends: &[i32]| ffi::duckdb_list_entry {
            offset: earlier + ends[0] as u64 - first,
            length: (ends[1] - ends[0]) as u64,
        };
        fill(vector, start, offsets.windows(2).map(entry));
        let items = items.slice(first as usize, (last - first) as usize);
        write(ffi::duckdb_list_vector_get_child(vector), earlier as usize, &items, None);
    }
}
