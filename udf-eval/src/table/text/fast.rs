//! Parses a column of the usual types, plainly spelt, straight into Arrow's buffers.
//!
//! Each parser gives up on the first field that needs more thought; `nested` then reads the batch.

use std::sync::Arc;

use arrow_array::types::{
    Date32Type, Decimal128Type, Float32Type, Float64Type, Int8Type, Int16Type, Int32Type, Int64Type,
};
use arrow_array::{ArrayRef, ArrowPrimitiveType, PrimitiveArray, StringArray};
use arrow_buffer::{BooleanBufferBuilder, NullBuffer, OffsetBuffer};
use udfkit_core::SqlType;

use super::dialect::Dialect;
use super::index::Span;
use super::value;

const POWERS_OF_TEN: [f64; 8] = [1.0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7];

pub(super) fn parse(
    text: &str,
    spans: &[Span],
    ty: &SqlType,
    dialect: &Dialect,
) -> Option<ArrayRef> {
    let fields = ColumnText { text, spans, null: dialect.null.as_bytes() };
    match *ty {
        SqlType::TinyInt => fields.integers::<Int8Type>(ty),
        SqlType::SmallInt => fields.integers::<Int16Type>(ty),
        SqlType::Int => fields.integers::<Int32Type>(ty),
        SqlType::BigInt => fields.integers::<Int64Type>(ty),
        SqlType::Float => fields.values::<Float32Type>(ty, |span| value::real(fields.get(span))),
        SqlType::Double => {
            fields.values::<Float64Type>(ty, |span| match fields.short_number(span) {
                // Both operands are exact, so the quotient is correctly rounded.
                Some(number) => {
                    let size = f64::from(number.digits) / POWERS_OF_TEN[number.scale % 8];
                    Some(if number.is_negative { -size } else { size })
                }
                None => value::real(fields.get(span)),
            })
        }
        SqlType::Decimal(precision, scale) => {
            let (limit, places) = (10i128.pow(precision.into()), usize::from(scale));
            fields.values::<Decimal128Type>(ty, |span| match fields.short_number(span) {
                Some(number) if number.scale <= places && places <= 18 => {
                    let factor = 10i64.pow((places - number.scale) as u32);
                    Some(i128::from(number.signed()) * i128::from(factor))
                        .filter(|v| v.abs() < limit)
                }
                _ => Some(value::decimal(fields.get(span), precision, scale)?.unscaled()),
            })
        }
        SqlType::Date => fields.values::<Date32Type>(ty, |span| {
            value::date(fields.get(span)).map(Date32Type::from_naive_date)
        }),
        SqlType::String => fields.strings(dialect.bare_escape()),
        _ => None,
    }
}

struct ColumnText<'a> {
    text: &'a str,
    spans: &'a [Span],
    null: &'a [u8],
}

/// A number of at most eight characters after its sign.
struct ShortNumber {
    is_negative: bool,
    digits: u32,
    scale: usize,
}

impl ShortNumber {
    fn signed(&self) -> i64 {
        if self.is_negative { -i64::from(self.digits) } else { self.digits.into() }
    }
}

impl ColumnText<'_> {
    fn get(&self, span: Span) -> &str {
        &self.text[span.range()]
    }

    /// The field's bytes, unless it is NULL.
    #[inline(always)]
    fn present(&self, span: Span) -> Option<&[u8]> {
        let bytes = self.text.as_bytes().get(span.range())?;
        (bytes.first() != self.null.first() || bytes != self.null).then_some(bytes)
    }

    fn integers<T>(&self, ty: &SqlType) -> Option<ArrayRef>
    where
        T: ArrowPrimitiveType<Native: TryFrom<i64>>,
    {
        self.values::<T>(ty, |span| {
            let short = self.short_word(span).and_then(|(is_negative, word, length)| {
                Some(ShortNumber { is_negative, digits: digits(word, length)?, scale: 0 }.signed())
            });
            short.or_else(|| value::integer(self.get(span)))?.try_into().ok()
        })
    }

    #[inline(always)]
    fn values<T: ArrowPrimitiveType>(
        &self,
        ty: &SqlType,
        parse: impl Fn(Span) -> Option<T::Native>,
    ) -> Option<ArrayRef> {
        let mut values = vec![T::Native::default(); self.spans.len()];
        let mut null_rows = Vec::new();
        for (row, (value, &span)) in values.iter_mut().zip(self.spans).enumerate() {
            match self.present(span) {
                Some([_, ..]) => *value = parse(span)?,
                _ => null_rows.push(row),
            }
        }
        let array = PrimitiveArray::<T>::new(values.into(), self.validity(&null_rows));
        Some(Arc::new(array.with_data_type(ty.to_arrow())))
    }

    fn strings(&self, escape: Option<u8>) -> Option<ArrayRef> {
        const MOVE: usize = 32;
        let source = self.text.as_bytes();
        let total: usize = self.spans.iter().map(|span| span.range().len()).sum();
        let mut data = Vec::with_capacity(total + MOVE);
        let mut offsets = vec![0; self.spans.len() + 1];
        let mut null_rows = Vec::new();
        for (row, (end, &span)) in offsets[1..].iter_mut().zip(self.spans).enumerate() {
            match self.present(span) {
                None => null_rows.push(row),
                // One move of a fixed size beats a call to memcpy.
                Some(bytes) => match source[span.start as usize..].first_chunk::<MOVE>() {
                    Some(chunk) if bytes.len() <= MOVE => {
                        let length = data.len() + bytes.len();
                        data.extend_from_slice(chunk);
                        data.truncate(length);
                    }
                    _ => data.extend_from_slice(bytes),
                },
            }
            *end = data.len() as i32;
        }
        if escape.is_some_and(|escape| memchr::memchr(escape, &data).is_some()) {
            return None;
        }
        let offsets = OffsetBuffer::new(offsets.into());
        Some(Arc::new(StringArray::try_new(offsets, data.into(), self.validity(&null_rows)).ok()?))
    }

    fn validity(&self, null_rows: &[usize]) -> Option<NullBuffer> {
        (!null_rows.is_empty()).then(|| {
            let mut valid = BooleanBufferBuilder::new(self.spans.len());
            valid.append_n(self.spans.len(), true);
            null_rows.iter().for_each(|&row| valid.set_bit(row, false));
            valid.finish().into()
        })
    }

    /// A field's sign, the eight bytes after it, and how many of them are the field's.
    #[inline(always)]
    fn short_word(&self, span: Span) -> Option<(bool, u64, usize)> {
        let bytes = self.text.as_bytes();
        let is_negative = *bytes.get(span.start as usize)? == b'-';
        let start = span.start as usize + usize::from(is_negative);
        let word = u64::from_le_bytes(*bytes.get(start..)?.first_chunk()?);
        let length = span.end as usize - start;
        (length <= 8).then_some((is_negative, word, length))
    }

    #[inline(always)]
    fn short_number(&self, span: Span) -> Option<ShortNumber> {
        let (is_negative, word, length) = self.short_word(span)?;
        let points = word ^ each_byte(b'.');
        let zero_bytes = points.wrapping_sub(each_byte(1)) & !points & each_byte(0x80);
        let whole = length.min(zero_bytes.trailing_zeros() as usize / 8);
        let count = length - usize::from(whole < length);
        let fraction = u64::MAX.unbounded_shl(8 * whole as u32);
        let joined = word & !fraction | (word >> 8) & fraction;
        Some(ShortNumber { is_negative, digits: digits(joined, count)?, scale: count - whole })
    }
}

const fn each_byte(byte: u8) -> u64 {
    u64::from_ne_bytes([byte; 8])
}

/// The number that the first `count` bytes of `word` spell, with no branch on their count.
#[inline(always)]
fn digits(word: u64, count: usize) -> Option<u32> {
    let ones = (word ^ each_byte(b'0')).checked_shl(64 - 8 * count as u32)?;
    if (ones.wrapping_add(each_byte(0x80 - 10)) | ones) & each_byte(0x80) != 0 {
        return None;
    }
    let pairs = (ones * 10 + (ones >> 8)) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs * 100 + (pairs >> 16)) & 0x0000_ffff_0000_ffff;
    Some((fours as u32) * 10_000 + (fours >> 32) as u32)
}
