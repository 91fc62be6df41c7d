//! `murmur_hash`, which chooses a row's bucket from Hive 3 on.

use smallvec::SmallVec;
use udfkit::prelude::*;

use super::hash::{combine, hash_code};

const SEED: u32 = 104_729;

struct MurmurHash(Vec<SqlType>);

/// Hive 4's hash code of any values, by which it chooses a row's bucket.
///
/// ```sql
/// SELECT murmur_hash('hello');
/// -- 1321743225
/// ```
#[udf]
impl MurmurHash {
    fn initialize(call: &Call) -> Result<Self> {
        Ok(Self(call.types().to_vec()))
    }

    fn evaluate(&self, values: Variadic<Option<AnyType>>) -> i32 {
        combine(0, values.iter().zip(&self.0).map(|(value, ty)| murmur_code(value, ty)))
    }
}

fn murmur_code(value: Option<AnyType>, ty: &SqlType) -> i32 {
    let Some(view) = value.map(Any::view) else { return 0 };
    match (view, ty) {
        (View::SmallInt(number), _) => murmur3(&number.to_be_bytes()),
        (View::Int(number), _) => murmur3(&number.to_be_bytes()),
        (View::BigInt(number), _) => murmur3(&number.to_be_bytes()),
        // Hive takes a float's bits for an integer, and hashes that as a float again.
        (View::Float(_), _) => murmur3(&(hash_code(value, ty) as f32).to_be_bytes()),
        (View::Double(number), _) => {
            let bits = (if number.is_nan() { f64::NAN } else { number }).to_bits();
            murmur3(&(bits as i64 as f64).to_be_bytes())
        }
        (View::Decimal(number), _) => {
            let unscaled = number.normalized().unscaled();
            let sign_bits = (unscaled ^ (unscaled >> 127)).leading_zeros() as usize;
            murmur3(&unscaled.to_be_bytes()[(sign_bits - 1) / 8..])
        }
        (View::String(text), _) => murmur3(text.as_bytes()),
        (View::Binary(data), _) => murmur3(data),
        (View::Date(date), _) => murmur3(&date.to_epoch_days().to_be_bytes()),
        (View::Timestamp(time), _) => murmur3(&stored_timestamp(time.into())),
        (View::Array(items), SqlType::Array(ty)) => {
            combine(0, items.iter().map(|item| murmur_code(item, ty)))
        }
        // A map's values have the older hash.
        (View::Map(keys, values), SqlType::Map(key_type, value_type)) => {
            let keys = keys.iter().map(|key| murmur_code(key, key_type));
            let values = values.iter().map(|value| hash_code(value, value_type));
            keys.zip(values).fold(0, |sum, (key, value)| sum.wrapping_add(key ^ value))
        }
        (View::Struct(fields), SqlType::Struct(types)) => {
            combine(0, fields.iter().zip(types).map(|(field, (_, ty))| murmur_code(field, ty)))
        }
        (View::Union(tag, value), SqlType::Union(types)) => {
            murmur_code(value, &types[usize::from(tag)])
        }
        _ => hash_code(value, ty),
    }
}

/// The 32-bit Murmur3, but for Hive's taking the last odd bytes as signed, which no library does.
#[inline(always)]
fn murmur3(data: &[u8]) -> i32 {
    let scramble =
        |word: u32| word.wrapping_mul(0xcc9e_2d51).rotate_left(15).wrapping_mul(0x1b87_3593);
    let (words, odd_bytes) = data.as_chunks();
    let mut hash = words.iter().fold(SEED, |hash, &word| {
        let mixed = hash ^ scramble(u32::from_le_bytes(word));
        mixed.rotate_left(13).wrapping_mul(5).wrapping_add(0xe654_6b64)
    });
    hash ^= scramble(odd_bytes.iter().rfold(0, |word, &byte| (word << 8) ^ byte as i8 as u32));
    hash ^= data.len() as u32;
    hash = (hash ^ (hash >> 16)).wrapping_mul(0x85eb_ca6b);
    hash = (hash ^ (hash >> 13)).wrapping_mul(0xc2b2_ae35);
    (hash ^ (hash >> 16)) as i32
}

type Stored = SmallVec<[u8; 16]>;

/// The bytes of Hive's `TimestampWritable`: 31 bits of the seconds, and a bit that says if more follow.
/// Then come the fraction's digits in reverse, complemented if the seconds' higher bits come last.
fn stored_timestamp(time: Moment) -> Stored {
    let (low, high) = (time.seconds() as u32 & 0x7fff_ffff, time.seconds() >> 31);
    let digit = |place| i64::from(time.nanos() / 10_u32.pow(place) % 10);
    let reversed = (0..9).fold(0, |reversed, place| reversed * 10 + digit(place));
    let has_more = reversed != 0 || high != 0;
    let mut bytes = Stored::from_slice(&(low | u32::from(has_more) << 31).to_be_bytes());
    if high != 0 {
        push_variable_length(!reversed, &mut bytes);
        push_variable_length(high, &mut bytes);
    } else if has_more {
        push_variable_length(reversed, &mut bytes);
    }
    bytes
}

/// Hadoop's encoding: a small number is its own byte; another has a byte of sign and length first.
fn push_variable_length(number: i64, bytes: &mut Stored) {
    if (-112..=127).contains(&number) {
        return bytes.push(number as u8);
    }
    let (size, marker) = if number < 0 { (!number, -120) } else { (number, -112) };
    let digits = &size.to_be_bytes()[size.leading_zeros() as usize / 8..];
    bytes.push((marker - digits.len() as i8) as u8);
    bytes.extend_from_slice(digits);
}
