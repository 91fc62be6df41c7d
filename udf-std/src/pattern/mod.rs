//! `LIKE`, and the functions that take a regular expression.

mod dialect;
mod like;
mod matching;
mod regex;
mod simple_class;
mod split;
