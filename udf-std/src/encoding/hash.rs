//! Hive's `hash`, which also chooses a row's bucket.

use udfkit::prelude::*;

struct Hash(Vec<SqlType>);

/// Hive 2's hash code of any values.
///
/// ```sql
/// SELECT hash('a'), hash(1, 'a');
/// -- 97	128
/// ```
#[udf]
impl Hash {
    fn initialize(call: &Call) -> Result<Self> {
        Ok(Self(call.types().to_vec()))
    }

    fn evaluate(&self, values: Variadic<Option<AnyType>>) -> i32 {
        combine(0, values.iter().zip(&self.0).map(|(value, ty)| hash_code(value, ty)))
    }
}

pub(super) fn hash_code(value: Option<AnyType>, ty: &SqlType) -> i32 {
    let Some(value) = value else { return 0 };
    match (value.view(), ty) {
        (View::Boolean(flag), _) => flag.into(),
        (View::TinyInt(number), _) => number.into(),
        (View::SmallInt(number), _) => number.into(),
        (View::Int(number), _) => number,
        (View::BigInt(number), _) => fold(number),
        (View::Float(number), _) => {
            (if number.is_nan() { f32::NAN } else { number }).to_bits() as i32
        }
        (View::Double(number), _) => {
            fold((if number.is_nan() { f64::NAN } else { number }).to_bits() as i64)
        }
        (View::Decimal(number), _) => decimal(number.normalized()),
        // Hive's hash of a char or a varchar starts from 1, as that of a binary does.
        (View::String(text), _) => bytes((*ty != SqlType::String).into(), text.as_bytes()),
        (View::Binary(data), _) => bytes(1, data),
        (View::Date(date), _) => date.to_epoch_days(),
        (View::Timestamp(time), _) => {
            let time = time.and_utc();
            fold(time.timestamp() << 30 | i64::from(time.timestamp_subsec_nanos()))
        }
        (View::Array(items), SqlType::Array(ty)) => {
            combine(0, items.iter().map(|item| hash_code(item, ty)))
        }
        (View::Map(keys, values), SqlType::Map(key_type, value_type)) => {
            (keys.iter().zip(values.iter()))
                .map(|(key, value)| hash_code(key, key_type) ^ hash_code(value, value_type))
                .fold(0, i32::wrapping_add)
        }
        (View::Struct(fields), SqlType::Struct(types)) => {
            combine(0, fields.iter().zip(types).map(|(field, (_, ty))| hash_code(field, ty)))
        }
        (View::Union(tag, value), SqlType::Union(types)) => {
            hash_code(value, &types[usize::from(tag)])
        }
        _ => unreachable!("a value has its column's type"),
    }
}

#[inline]
pub(super) fn combine(start: i32, codes: impl IntoIterator<Item = i32>) -> i32 {
    codes.into_iter().fold(start, |sum, code| sum.wrapping_mul(31).wrapping_add(code))
}

/// Java's bytes are signed.
fn bytes(start: i32, data: &[u8]) -> i32 {
    combine(start, data.iter().map(|&byte| i32::from(byte as i8)))
}

fn fold(bits: i64) -> i32 {
    (bits ^ bits >> 32) as i32
}

/// As `BigDecimal.hashCode`.
fn decimal(number: Decimal) -> i32 {
    let size = number.unscaled().unsigned_abs();
    let words = combine(0, [96, 64, 32, 0].map(|shift| (size >> shift) as i32));
    combine(words.wrapping_mul(number.unscaled().signum() as i32), [number.scale().into()])
}
