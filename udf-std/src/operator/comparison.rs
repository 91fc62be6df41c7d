//! `= <> < <= > >= <=>` and BETWEEN.

use udfkit::prelude::*;

use crate::coercion::{comparable, compared_as, unify};
use crate::order::Ordered;

/// Converts the operands to the type that Hive compares them in.
fn operands(call: &Call) -> Result<Vec<SqlType>> {
    let types = call.types();
    let narrowed: Vec<_> = (0..types.len()).map(|position| narrowed(call, position)).collect();
    let common = match unify(narrowed.chunk_by(SqlType::eq).map(|same| &same[0]), comparable)? {
        SqlType::Void | SqlType::TinyInt | SqlType::SmallInt => SqlType::Int,
        common => common,
    };
    Ok(narrowed.iter().map(|ty| compared_as(ty, &common)).collect())
}

/// A constant that faces a column takes the column's kind of type where it can, so that
/// `float_column = 1.1D` and `bigint_column = '9007199254740993'` find their rows.
fn narrowed(call: &Call, position: usize) -> SqlType {
    let own = &call.types()[position];
    let column = (0..call.len()).find(|&other| !call.is_constant(other));
    let Some(column) = column.filter(|_| call.is_constant(position)) else { return own.clone() };
    let text = own.is_string().then(|| call.constant::<&str>(position).ok()).flatten();
    match (&call.types()[column], text) {
        (SqlType::Float, _) if text.is_some() || *own == SqlType::Double => SqlType::Float,
        (ty, Some(text)) if ty.is_integer() && text.parse::<i64>().is_ok() => SqlType::BigInt,
        (SqlType::Char(_), Some(text)) if text.len() <= u8::MAX.into() => SqlType::Char(u8::MAX),
        _ => own.clone(),
    }
}

macro_rules! comparison {
    ($(#[$doc:meta])* $name:ident($($option:tt)*): |$($operand:ident: $ty:ty),*| -> $Result:ty $body:block) => {
        $(#[$doc])*
        #[udf($($option)*, T = [i32, i64, f64, Decimal, Days, Moment, Str, Any], argument_types = operands)]
        fn $name<T: Ordered>($($operand: $ty),*) -> $Result $body
    };
}

comparison! {
    /// `a = b`: whether the two are equal.
    ///
    /// ```sql
    /// SELECT 1 = 1.0, 1 = NULL;
    /// -- true	NULL
    /// ```
    equal(name = "=", aliases = ["=="]): |a: T, b: T| -> bool { a.equals(b) }
}

comparison! {
    /// `a <> b`: whether the two differ.
    ///
    /// ```sql
    /// SELECT 'a' <> 'A';
    /// -- true
    /// ```
    not_equal(name = "<>", aliases = ["!="]): |a: T, b: T| -> bool { !a.equals(b) }
}

comparison! {
    /// `a < b`: whether `a` comes before `b`.
    ///
    /// ```sql
    /// SELECT 9 < 10, '9' < '10';
    /// -- true	false
    /// ```
    less(name = "<"): |a: T, b: T| -> bool { a.precedes(b) }
}

comparison! {
    /// `a <= b`: whether `a` is at most `b`.
    ///
    /// ```sql
    /// SELECT 2 <= 2;
    /// -- true
    /// ```
    at_most(name = "<="): |a: T, b: T| -> bool { !b.precedes(a) }
}

comparison! {
    /// `a > b`: whether `a` comes after `b`.
    ///
    /// ```sql
    /// SELECT date '2020-03-01' > '2020-02-29';
    /// -- true
    /// ```
    greater(name = ">"): |a: T, b: T| -> bool { b.precedes(a) }
}

comparison! {
    /// `a >= b`: whether `a` is at least `b`.
    ///
    /// ```sql
    /// SELECT 1 >= 2;
    /// -- false
    /// ```
    at_least(name = ">="): |a: T, b: T| -> bool { !a.precedes(b) }
}

comparison! {
    /// `x BETWEEN low AND high`: whether `x` is in the range, its ends included.
    ///
    /// ```sql
    /// SELECT 3 BETWEEN 1 AND 3;
    /// -- true
    /// ```
    between(name = "between"): |x: T, low: T, high: Option<T>| -> Option<bool> {
        if x.precedes(low) { Some(false) } else { Some(!high?.precedes(x)) }
    }
}

/// `a <=> b`: whether the two are equal, or are both NULL.
///
/// ```sql
/// SELECT NULL <=> NULL, 1 <=> NULL;
/// -- true	false
/// ```
#[udf(name = "<=>", T = [Decimal, Any], argument_types = operands)]
fn same<T: PartialEq>(a: Option<T>, b: Option<T>) -> bool {
    a == b
}
