//! Digests, checksums and random identifiers.

use md5::{Digest, Md5};
use sha1::Sha1;
use sha2::{Sha224, Sha256, Sha384, Sha512};
use udfkit::prelude::*;

use super::hex::push_hex;

#[inline]
pub(crate) fn push_digest<D: Digest>(data: &[u8], out: &mut Text) {
    push_hex(&D::digest(data), b'a', out);
}

/// The MD5 digest of a string or a binary, in hexadecimal.
///
/// ```sql
/// SELECT md5('abc');
/// -- 900150983cd24fb0d6963f7d28e17f72
/// ```
#[udf(T = [&str, &[u8]])]
fn md5<T: AsRef<[u8]>>(data: T, out: &mut Text) {
    push_digest::<Md5>(data.as_ref(), out);
}

/// The SHA-1 digest of a string or a binary, in hexadecimal.
///
/// ```sql
/// SELECT sha1('abc');
/// -- a9993e364706816aba3e25717850c26c9cd0d89d
/// ```
#[udf(aliases = ["sha"], T = [&str, &[u8]])]
fn sha1<T: AsRef<[u8]>>(data: T, out: &mut Text) {
    push_digest::<Sha1>(data.as_ref(), out);
}

/// The SHA-2 digest of 224, 256, 384 or 512 bits, in hexadecimal.
///
/// As in Hive, 0 means 256, 1 means SHA-1, and any other length gives NULL.
///
/// ```sql
/// SELECT sha2('abc', 224);
/// -- 23097d223405d8228642a477bda255b32aadbce4bda0b3f7e36c9da7
/// ```
#[udf(T = [&str, &[u8]])]
fn sha2<T: AsRef<[u8]>>(data: T, bits: i32, out: &mut Text) -> Option<()> {
    let push = match bits {
        1 => push_digest::<Sha1>,
        224 => push_digest::<Sha224>,
        0 | 256 => push_digest::<Sha256>,
        384 => push_digest::<Sha384>,
        512 => push_digest::<Sha512>,
        _ => return None,
    };
    push(data.as_ref(), out);
    Some(())
}

/// The CRC-32 checksum of a string or a binary.
///
/// ```sql
/// SELECT crc32('abc');
/// -- 891568578
/// ```
#[udf(T = [&str, &[u8]])]
fn crc32<T: AsRef<[u8]>>(data: T) -> i64 {
    crc32fast::hash(data.as_ref()).into()
}

/// A random version 4 UUID.
///
/// ```sql
/// SELECT length(uuid()), uuid() = uuid();
/// -- 36	false
/// ```
#[udf(volatile)]
fn uuid(out: &mut Text) {
    let id = uuid::Builder::from_random_bytes(rand::random::<u128>().to_ne_bytes()).into_uuid();
    let mut text = [0; uuid::fmt::Hyphenated::LENGTH];
    id.hyphenated().encode_lower(&mut text);
    out.push_ascii(&text);
}
