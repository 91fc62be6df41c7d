//! Choices among values.

use arrow_select::nullif::nullif;
use udfkit::Context;
use udfkit::prelude::*;

use crate::coercion::{alike, comparable, compared_as, converting_one, unify, void_for_nulls};
use crate::first_column;
use crate::order::{Ordered, equal_rows};

/// `then` if the condition is true, and `otherwise` if it is false or NULL.
///
/// ```sql
/// SELECT if(1 > 2, 'yes', 'no');
/// -- no
/// ```
#[udf(name = "if")]
fn choose<'a>(
    condition: Option<bool>,
    then: Option<Any<'a>>,
    otherwise: Option<Any<'a>>,
) -> Option<Any<'a>> {
    if condition == Some(true) { then } else { otherwise }
}

struct Coalesce;

/// The first value that is not NULL.
///
/// ```sql
/// SELECT coalesce(NULL, 2, 3);
/// -- 2
/// ```
#[udf]
impl Coalesce {
    fn evaluate<'a>(values: Variadic<'a, Option<Any<'a>>>) -> Option<Any<'a>> {
        values.iter().flatten().next()
    }

    fn evaluate_batch(batch: &Batch) -> Option<Column> {
        first_values(batch)
    }
}

fn first_values(batch: &Batch) -> Option<Column> {
    let mut others = batch.columns.iter().skip(1);
    others.try_fold(first_column(batch)?.clone(), |so_far, next| {
        if so_far.has_nulls() { so_far.or_else(next) } else { Some(so_far) }
    })
}

struct Nvl;

/// `value`, or `default` where that is NULL.
///
/// ```sql
/// SELECT nvl(NULL, 'none');
/// -- none
/// ```
#[udf]
impl Nvl {
    fn evaluate<'a>(value: Option<Any<'a>>, default: Option<Any<'a>>) -> Option<Any<'a>> {
        value.or(default)
    }

    fn evaluate_batch(batch: &Batch) -> Option<Column> {
        first_values(batch)
    }
}

struct NullIf;

/// NULL where the two are equal, and otherwise the first.
///
/// ```sql
/// SELECT nullif('', ''), nullif('a', '');
/// -- NULL	a
/// ```
#[udf(name = "nullif")]
impl NullIf {
    /// Converts only the second argument, since the first is the result.
    fn argument_types(call: &Call) -> Result<Vec<SqlType>> {
        let common = unify(call.types(), alike)?;
        if common.is_primitive() {
            converting_one(call, 1, compared_as(call.types().get(1).unwrap_or(&common), &common))
        } else {
            Ok(vec![common; call.len()])
        }
    }

    fn evaluate<'a>(value: Any<'a>, unwanted: Option<AnyType<'a>>) -> Option<Any<'a>> {
        let is_unwanted = unwanted.is_some_and(|unwanted| equals_wider(value, unwanted));
        (!is_unwanted).then_some(value)
    }

    fn evaluate_batch(batch: &Batch) -> Option<Column> {
        let (values, unwanted) = (first_column(batch)?, &batch.columns[1]);
        let is_equal = equal_rows(values, unwanted)?;
        let mut kept = Column::new(values.sql_type());
        kept.load(&nullif(&values.to_arrow(), &is_equal).ok()?, &Context::default()).ok()?;
        Some(kept)
    }
}

fn equals_wider(value: Any, wider: AnyType) -> bool {
    let exact = |view| match view {
        View::TinyInt(x) => Some(Decimal::from(x)),
        View::SmallInt(x) => Some(x.into()),
        View::Int(x) => Some(x.into()),
        View::BigInt(x) => Some(x.into()),
        View::Decimal(x) => Some(x),
        _ => None,
    };
    match (exact(value.view()), value.view(), wider.view()) {
        (Some(x), _, View::Float(y)) => x.to_f64() as f32 == y,
        (Some(x), _, View::Double(y)) => x.to_f64() == y,
        (Some(x), _, y) => Some(x) == exact(y),
        (_, View::Float(x), View::Double(y)) => y.equals(x.into()),
        (_, View::Date(x), View::Timestamp(y)) => y == x.into(),
        _ => value.cast() == wider,
    }
}

fn as_boolean(call: &Call) -> Result<Vec<SqlType>> {
    converting_one(call, 0, SqlType::Boolean)
}

/// Fails the query unless the condition is true.
///
/// ```sql
/// SELECT assert_true(1 < 2);
/// -- NULL
/// ```
#[udf(argument_types = as_boolean)]
fn assert_true(condition: Option<bool>) -> Result<(), &'static str> {
    if condition == Some(true) { Ok(()) } else { Err("the assertion failed") }
}

/// All the arguments take the type that they are compared in.
fn compared(call: &Call) -> Result<Vec<SqlType>> {
    let common = unify(call.types(), comparable)?;
    let is_null_string = common.is_string() && call.types().contains(&SqlType::Void);
    Ok(vec![if is_null_string { SqlType::Double } else { common }; call.len()])
}

struct Greatest;

/// The largest of two or more values. NULL if any is NULL.
///
/// ```sql
/// SELECT greatest(1, 3, 2);
/// -- 3
/// ```
#[udf(T = [i32, i64, f32, f64], argument_types = compared, return_type = void_for_nulls)]
impl Greatest {
    fn evaluate<T: Ordered>(a: T, b: T) -> T {
        a.greater(b)
    }

    fn evaluate<T: Ordered>(a: T, b: T, c: T) -> T {
        a.greater(b).greater(c)
    }

    fn evaluate<'a>(a: Any<'a>, b: Any<'a>, others: Variadic<'a, Any<'a>>) -> Any<'a> {
        others.iter().fold(a.greater(b), Ordered::greater)
    }
}

struct Least;

/// The smallest of two or more values. NULL if any is NULL.
///
/// ```sql
/// SELECT least('b', 'a');
/// -- a
/// ```
#[udf(T = [i32, i64, f32, f64], argument_types = compared, return_type = void_for_nulls)]
impl Least {
    fn evaluate<T: Ordered>(a: T, b: T) -> T {
        a.lesser(b)
    }

    fn evaluate<T: Ordered>(a: T, b: T, c: T) -> T {
        a.lesser(b).lesser(c)
    }

    fn evaluate<'a>(a: Any<'a>, b: Any<'a>, others: Variadic<'a, Any<'a>>) -> Any<'a> {
        others.iter().fold(a.lesser(b), Ordered::lesser)
    }
}
