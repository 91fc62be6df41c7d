//! Hashes, digests and encodings.

mod aes;
mod base64;
mod charset;
mod digest;
mod hash;
mod hex;
mod murmur;

pub(crate) use digest::push_digest;
