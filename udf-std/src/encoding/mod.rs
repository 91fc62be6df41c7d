//! Hashes, digests and encodings.

mod aes;
mod base64;
mod charset;
mod digest;
mod hash;
mod hex;
