//! The operators, which are functions under Hive's names for them.

mod access;
mod arithmetic;
mod bits;
mod comparison;
mod decimal_types;
mod logic;
mod membership;
