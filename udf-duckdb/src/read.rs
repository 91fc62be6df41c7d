//! Copies DuckDB's flat vectors into Arrow arrays. Nothing under a NULL is followed, as it may be any bytes.

use std::slice;
use std::sync::Arc;

use arrow_array::cast::as_struct_array;
use arrow_array::*;
use arrow_buffer::{BooleanBuffer, Buffer, NullBuffer, OffsetBuffer};
use arrow_schema::DataType;
use libduckdb_sys as ffi;
use udfkit_core::Result;

use crate::handle::take_text;
use crate::types::{LogicalType, layout_of, owned};

/// The most bytes that lie in a string's own slot.
pub const INLINE: usize = 12;
/// Spare bytes after the last string, which let the drivers move a short one as a fixed-size block.
const ROOM: usize = 64;

/// DuckDB's `string_t`. A short string starts at `prefix`, and goes on over `rest`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct StringSlot {
    pub len: u32,
    pub prefix: [u8; 4],
    pub rest: *const u8,
}

/// The rows of a vector to read, in order.
#[derive(Clone, Copy)]
enum Rows<'a> {
    First(usize),
    Picked(&'a [usize]),
}

impl Rows<'_> {
    fn len(self) -> usize {
        match self {
            Self::First(count) => count,
            Self::Picked(rows) => rows.len(),
        }
    }

    #[inline(always)]
    fn get(self, at: usize) -> usize {
        match self {
            Self::First(_) => at,
            Self::Picked(rows) => rows[at],
        }
    }
}

/// The columns of a chunk, and the number of its rows.
pub unsafe fn read_chunk(chunk: ffi::duckdb_data_chunk) -> Result<(Vec<ArrayRef>, usize)> {
    // SAFETY: the caller's promise.
    unsafe {
        let rows = ffi::duckdb_data_chunk_get_size(chunk) as usize;
        let column =
            |at| read(ffi::duckdb_data_chunk_get_vector(chunk, at), Rows::First(rows), None);
        let columns = (0..ffi::duckdb_data_chunk_get_column_count(chunk)).map(column);
        Ok((columns.collect::<Result<_>>()?, rows))
    }
}

/// `outer` has the NULLs of the struct whose field this is.
unsafe fn read(
    vector: ffi::duckdb_vector,
    rows: Rows,
    outer: Option<&NullBuffer>,
) -> Result<ArrayRef> {
    // SAFETY: the caller's promise. The vector's type says how its values are held.
    unsafe {
        let ty = owned(ffi::duckdb_vector_get_column_type(vector));
        let (layout, id) = (layout_of(&ty)?, ffi::duckdb_get_type_id(*ty));
        let nulls = NullBuffer::union(outer, own_nulls(vector, rows).as_ref());
        let source = Source { vector, rows, nulls };
        macro_rules! primitive {
            ($arrow:ty) => {
                source.primitive::<$arrow>(layout, source.values(|value| value))
            };
        }
        Ok(match &layout {
            DataType::Null => Arc::new(NullArray::new(rows.len())),
            DataType::Boolean => {
                let bits = source.values(|byte: u8| byte != 0);
                Arc::new(BooleanArray::new(bits.into(), source.nulls))
            }
            DataType::Utf8 if id == ffi::DUCKDB_TYPE_DUCKDB_TYPE_ENUM => source.labels(&ty),
            DataType::Utf8 => {
                let (offsets, bytes) = source.strings()?;
                // DuckDB keeps a VARCHAR valid UTF-8.
                Arc::new(StringArray::new_unchecked(offsets, bytes, source.nulls))
            }
            DataType::Binary => {
                let (offsets, bytes) = source.strings()?;
                Arc::new(BinaryArray::new_unchecked(offsets, bytes, source.nulls))
            }
            DataType::Decimal128(precision, _) => source.decimals(layout.clone(), *precision)?,
            DataType::Struct(fields) => {
                let field = |at| {
                    read(
                        ffi::duckdb_struct_vector_get_child(vector, at as u64),
                        rows,
                        source.nulls.as_ref(),
                    )
                };
                let columns = (0..fields.len()).map(field).collect::<Result<_>>()?;
                Arc::new(StructArray::try_new_with_length(
                    fields.clone(),
                    columns,
                    source.nulls,
                    rows.len(),
                )?)
            }
            DataType::List(item) => {
                let (offsets, items) = source.items(&ty)?;
                Arc::new(ListArray::try_new(item.clone(), offsets, items, source.nulls)?)
            }
            DataType::Map(entries, _) if let DataType::Struct(pair) = entries.data_type() => {
                let (offsets, items) = source.items(&ty)?;
                let pairs = StructArray::try_new(
                    pair.clone(),
                    as_struct_array(&items).columns().to_vec(),
                    None,
                )?;
                Arc::new(MapArray::try_new(entries.clone(), offsets, pairs, source.nulls, false)?)
            }
            other => {
                downcast_primitive!(other => (primitive), _ => unreachable!("{other} is no layout of DuckDB's"))
            }
        })
    }
}

unsafe fn own_nulls(vector: ffi::duckdb_vector, rows: Rows) -> Option<NullBuffer> {
    // SAFETY: the caller's promise. A mask has a bit for each row.
    unsafe {
        let words = ffi::duckdb_vector_get_validity(vector);
        let bits = (!words.is_null()).then(|| match rows {
            Rows::First(count) => {
                let words = slice::from_raw_parts(words, count.div_ceil(64));
                BooleanBuffer::new(words.iter().map(|word| word.to_le()).collect(), 0, count)
            }
            Rows::Picked(rows) => {
                rows.iter().map(|row| *words.add(row / 64) >> (row % 64) & 1 == 1).collect()
            }
        });
        bits.map(NullBuffer::new).filter(|nulls| nulls.null_count() > 0)
    }
}

struct Source<'a> {
    vector: ffi::duckdb_vector,
    rows: Rows<'a>,
    nulls: Option<NullBuffer>,
}

/// Each method needs the vector to hold values of the type that it reads.
impl Source<'_> {
    unsafe fn values<Held: Copy, T>(&self, convert: impl Fn(Held) -> T) -> Vec<T> {
        // SAFETY: the caller's promise.
        unsafe {
            let data = ffi::duckdb_vector_get_data(self.vector).cast::<Held>();
            match self.rows {
                Rows::First(count) => {
                    (0..count).map(|row| convert(data.add(row).read_unaligned())).collect()
                }
                Rows::Picked(rows) => {
                    rows.iter().map(|&row| convert(data.add(row).read_unaligned())).collect()
                }
            }
        }
    }

    #[inline(always)]
    fn is_valid(&self, at: usize) -> bool {
        self.nulls.as_ref().is_none_or(|nulls| nulls.is_valid(at))
    }

    fn primitive<T: ArrowPrimitiveType>(
        &self,
        layout: DataType,
        values: Vec<T::Native>,
    ) -> ArrayRef {
        Arc::new(PrimitiveArray::<T>::new(values.into(), self.nulls.clone()).with_data_type(layout))
    }

    unsafe fn decimals(&self, layout: DataType, precision: u8) -> Result<ArrayRef> {
        // SAFETY: the caller's promise. DuckDB holds a decimal in the narrowest integer that fits.
        let values = unsafe {
            match precision {
                ..=4 => self.values::<i16, _>(i128::from),
                5..=9 => self.values::<i32, _>(i128::from),
                10..=18 => self.values::<i64, _>(i128::from),
                _ => self.values(|wide: ffi::duckdb_hugeint| {
                    i128::from(wide.upper) << 64 | i128::from(wide.lower)
                }),
            }
        };
        let is_too_long = |(at, value): (usize, &i128)| {
            value.unsigned_abs() >= 10_u128.pow(38) && self.is_valid(at)
        };
        if precision == 38 && values.iter().enumerate().any(is_too_long) {
            return Err("a HUGEINT has more than the 38 digits of Hive's decimal".into());
        }
        Ok(self.primitive::<types::Decimal128Type>(layout, values))
    }

    unsafe fn labels(&self, ty: &LogicalType) -> ArrayRef {
        // SAFETY: the caller's promise. Only a row that is not NULL has a label's number.
        unsafe {
            let numbers = match ffi::duckdb_enum_internal_type(ty.0) {
                ffi::DUCKDB_TYPE_DUCKDB_TYPE_UTINYINT => self.values::<u8, _>(u64::from),
                ffi::DUCKDB_TYPE_DUCKDB_TYPE_USMALLINT => self.values::<u16, _>(u64::from),
                _ => self.values::<u32, _>(u64::from),
            };
            let label = |(at, number)| {
                self.is_valid(at)
                    .then(|| take_text(ffi::duckdb_enum_dictionary_value(ty.0, number)))
            };
            Arc::new(numbers.into_iter().enumerate().map(label).collect::<StringArray>())
        }
    }

    unsafe fn strings(&self) -> Result<(OffsetBuffer<i32>, Buffer)> {
        // SAFETY: the caller's promise. A slot that is not NULL holds its bytes, or points at them.
        unsafe {
            let slots = ffi::duckdb_vector_get_data(self.vector).cast::<StringSlot>();
            let slot = |at| slots.add(self.rows.get(at));
            let length = |at| if self.is_valid(at) { (*slot(at)).len as usize } else { 0 };
            let offsets = offsets_of((0..self.rows.len()).map(length))?;
            let total = offsets[self.rows.len()] as usize;
            let mut bytes = Vec::<u8>::with_capacity(total + ROOM);
            for (at, ends) in offsets.windows(2).enumerate() {
                let (out, len) =
                    (bytes.as_mut_ptr().add(ends[0] as usize), (ends[1] - ends[0]) as usize);
                if len <= INLINE {
                    // The bytes past its end are written over by the next string, or by the room.
                    out.copy_from_nonoverlapping(slot(at).cast::<u8>().add(4), INLINE);
                } else {
                    out.copy_from_nonoverlapping((*slot(at)).rest, len);
                }
            }
            bytes.set_len(total);
            bytes.resize(total + ROOM, 0);
            Ok((offsets, bytes.into()))
        }
    }

    /// The offsets and the items of a list, a map or an array of fixed size.
    unsafe fn items(&self, ty: &LogicalType) -> Result<(OffsetBuffer<i32>, ArrayRef)> {
        // SAFETY: the caller's promise. The range of a row that is not NULL lies within the child.
        unsafe {
            let (child, mut ranges) = if ffi::duckdb_get_type_id(ty.0)
                == ffi::DUCKDB_TYPE_DUCKDB_TYPE_ARRAY
            {
                let size = ffi::duckdb_array_type_array_size(ty.0) as usize;
                let ranges = (0..self.rows.len()).map(|at| (self.rows.get(at) * size, size));
                (ffi::duckdb_array_vector_get_child(self.vector), ranges.collect())
            } else {
                let range =
                    |entry: ffi::duckdb_list_entry| (entry.offset as usize, entry.length as usize);
                (ffi::duckdb_list_vector_get_child(self.vector), self.values(range))
            };
            (0..ranges.len()).filter(|&at| !self.is_valid(at)).for_each(|at| ranges[at] = (0, 0));
            let offsets = offsets_of(ranges.iter().map(|&(_, length)| length))?;
            let mut starts = ranges.iter().zip(offsets.iter());
            let items = if starts.all(|(&(start, length), &at)| length == 0 || start == at as usize)
            {
                read(child, Rows::First(offsets[ranges.len()] as usize), None)?
            } else {
                let picked: Vec<_> =
                    ranges.iter().flat_map(|&(start, length)| start..start + length).collect();
                read(child, Rows::Picked(&picked), None)?
            };
            Ok((offsets, items))
        }
    }
}

fn offsets_of(lengths: impl ExactSizeIterator<Item = usize>) -> Result<OffsetBuffer<i32>> {
    let (mut offsets, mut end) = (Vec::with_capacity(lengths.len() + 1), 0);
    offsets.push(0);
    offsets.extend(lengths.map(|length| {
        end += length;
        end as i32
    }));
    i32::try_from(end).map_err(|_| "one chunk of a column holds at most 2^31 bytes or items")?;
    // SAFETY: they start at 0 and never fall, as the last one fits.
    Ok(unsafe { OffsetBuffer::new_unchecked(offsets.into()) })
}
