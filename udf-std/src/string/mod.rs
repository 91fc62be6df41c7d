//! Strings. Lengths and positions count characters, from 1.

mod case;
mod category;
mod concat;
mod in_file;
mod mask;
mod measure;
mod pad;
mod quote;
mod rewrite;
mod search;
mod sentences;
mod similarity;
mod slice;
