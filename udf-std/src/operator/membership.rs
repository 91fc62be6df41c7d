//! `x IN (a, b…)`.

use foldhash::HashSet;
use udfkit::indexmap::IndexSet;
use udfkit::prelude::*;

use crate::coercion::{compared_as, unify};

/// The choices as sets, where they are all constants. A call fills the set of its own type.
#[derive(Default)]
struct In {
    are_constants: bool,
    has_null: bool,
    integers: HashSet<i64>,
    strings: HashSet<String>,
    others: IndexSet<Value, foldhash::fast::RandomState>,
}

/// `x IN (a, b…)`: whether `x` equals one of the choices. NULL if not, and a choice is NULL.
///
/// All the values take their common type, as in `coalesce`. So a number or a date beside a string
/// is compared as text, where `=` would read the string.
///
/// ```sql
/// SELECT 2 IN (1, 2), 3 IN (1, 2), 3 IN (1, NULL);
/// -- true	false	NULL
/// SELECT '01' IN (1), '01' = 1;
/// -- false	true
/// ```
#[udf]
impl In {
    fn argument_types(call: &Call) -> Result<Vec<SqlType>> {
        let common = match unify(call.types(), SqlType::common)? {
            common if common.is_integer() || common == SqlType::Void => SqlType::BigInt,
            common => common,
        };
        Ok(call.types().iter().map(|ty| compared_as(ty, &common)).collect())
    }

    fn initialize(call: &Call) -> Result<Self> {
        let mut choices = Self::default();
        if (1..call.len()).all(|position| call.is_constant(position)) {
            choices.are_constants = true;
            for position in 1..call.len() {
                choices.add(call.constant(position)?);
            }
        }
        Ok(choices)
    }

    fn evaluate(&self, x: i64, choices: Variadic<Option<i64>>) -> Option<bool> {
        self.find(x, choices.iter(), || self.integers.contains(&x))
    }

    fn evaluate(&self, x: Decimal, choices: Variadic<Option<Decimal>>) -> Option<bool> {
        self.find(x, choices.iter(), || self.others.contains(&Value::Decimal(x)))
    }

    fn evaluate<'a>(&self, x: &'a str, choices: Variadic<'a, Option<&'a str>>) -> Option<bool> {
        self.find(x, choices.iter(), || self.strings.contains(x))
    }

    fn evaluate<'a>(&self, x: Any<'a>, choices: Variadic<'a, Option<Any<'a>>>) -> Option<bool> {
        self.find(x, choices.iter(), || self.others.contains(&x))
    }
}

impl In {
    fn add(&mut self, choice: Option<Value>) {
        match choice {
            None => self.has_null = true,
            Some(Value::BigInt(integer)) => _ = self.integers.insert(integer),
            Some(Value::String(string)) => _ = self.strings.insert(string),
            Some(other) => _ = self.others.insert(other),
        }
    }

    #[inline]
    fn find<T: PartialEq>(
        &self,
        x: T,
        choices: impl Iterator<Item = Option<T>>,
        is_in_set: impl FnOnce() -> bool,
    ) -> Option<bool> {
        let (mut is_found, mut has_null) = (false, self.has_null);
        if self.are_constants {
            is_found = is_in_set();
        } else {
            for choice in choices {
                has_null |= choice.is_none();
                is_found |= choice.is_some_and(|choice| choice == x);
            }
        }
        (is_found || !has_null).then_some(is_found)
    }
}
