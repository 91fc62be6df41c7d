//! Positions in strings and in lists of arguments.

use udfkit::prelude::*;

use crate::coercion::{all_as_text, primitives_as, require_primitives};
use crate::needle::find;

/// The position of the first occurrence of `needle`, or 0 if there is none.
///
/// ```sql
/// SELECT instr('hello', 'l');
/// -- 3
/// ```
#[udf(argument_types = all_as_text)]
fn instr(text: Str, needle: &str) -> i32 {
    position(text, find(text, needle))
}

#[inline(always)]
fn position(text: Str, offset: Option<usize>) -> i32 {
    offset.map_or(0, |offset| text.slice(..offset).char_count() as i32 + 1)
}

struct Locate;

/// The position of the first occurrence of `needle` at or after `start`, or 0 if there is none.
///
/// ```sql
/// SELECT locate('l', 'hello'), locate('l', 'hello', 4);
/// -- 3	4
/// ```
#[udf(aliases = ["position"])]
impl Locate {
    fn argument_types(call: &Call) -> Result<Vec<SqlType>> {
        Ok(primitives_as(call, |place| {
            Some(if place < 2 { SqlType::String } else { SqlType::Int })
        }))
    }

    fn evaluate(needle: &str, text: Str) -> i32 {
        instr(text, needle)
    }

    fn evaluate(needle: &str, text: Str, start: Option<i32>) -> i32 {
        let skipped = (start.unwrap_or(0) as usize).wrapping_sub(1);
        if skipped > text.len() || needle.is_empty() {
            return (skipped <= text.len()).into();
        }
        let from = text.split_at_char(skipped).0.len();
        position(text, find(text.slice(from..), needle).map(|at| from + at))
    }
}

/// The position of a string in a comma-separated list, or 0 if it is not there.
///
/// ```sql
/// SELECT find_in_set('b', 'a,b,c');
/// -- 2
/// ```
#[udf]
fn find_in_set(wanted: &str, list: Str) -> i32 {
    if let Some(&first) = wanted.as_bytes().first()
        && let (Some(commas), Some(firsts)) =
            (list.mask(|byte| byte == b','), list.mask(|byte| byte == first))
    {
        // Most lists have no item that starts with the right byte and has the right length.
        let (starts, ends) = (commas << 1 | 1, commas | 1 << list.len());
        if firsts & starts & ends.unbounded_shr(wanted.len() as u32) == 0 {
            return 0;
        }
    }
    let mut items = list.as_bytes().split(|&byte| byte == b',');
    items.position(|item| item == wanted.as_bytes()).map_or(0, |place| place as i32 + 1)
}

struct Elt;

/// The nth of the other arguments as a string, or NULL if there is none.
///
/// ```sql
/// SELECT elt(2, 'a', 'b');
/// -- b
/// ```
#[udf]
impl Elt {
    fn argument_types(call: &Call) -> Result<Vec<SqlType>> {
        Ok(primitives_as(call, |place| {
            Some(if place == 0 { SqlType::Int } else { SqlType::String })
        }))
    }

    fn evaluate<'a>(
        n: i32,
        first: Option<&'a str>,
        others: Variadic<'a, Option<&'a str>>,
    ) -> Option<&'a str> {
        if n == 1 { first } else { others.get((n as usize).wrapping_sub(2))? }
    }
}

/// For each candidate, whether it is of the wanted value's kind.
struct Field(Vec<bool>);

/// The position of a value among the other arguments, or 0. Values of two types are never equal.
///
/// ```sql
/// SELECT field('b', 'a', 'b'), field(1, '1');
/// -- 2	0
/// ```
#[udf(argument_types = require_primitives)]
impl Field {
    fn initialize(call: &Call) -> Result<Self> {
        let kinds: Vec<_> = call.types().iter().map(std::mem::discriminant).collect();
        Ok(Self(kinds[1..].iter().map(|kind| *kind == kinds[0]).collect()))
    }

    fn evaluate<'a>(
        &self,
        wanted: Option<AnyType<'a>>,
        first: Option<AnyType<'a>>,
        others: Variadic<'a, Option<AnyType<'a>>>,
    ) -> i32 {
        let mut candidates = std::iter::once(first).chain(others.iter()).zip(&self.0);
        let found = candidates
            .position(|(value, &is_alike)| is_alike && value.is_some() && value == wanted);
        found.map_or(0, |place| place as i32 + 1)
    }
}
