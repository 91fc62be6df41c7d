//! Strings. Lengths and positions count characters, from 1.

mod block;
mod case;
mod concat;
mod measure;
mod needle;
mod pad;
mod rewrite;
mod search;
mod similarity;
mod slice;

pub(crate) use block::push_first;
pub(crate) use needle::Needle;
pub(crate) use pad::push_repeated;
