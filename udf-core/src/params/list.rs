//! A whole parameter list, as nested pairs, so that it has no limit on its length.

use std::marker::PhantomData;

use super::{Args, Param};
use crate::Parameter;
use crate::{Column, Result};

/// The parameters of a function, whose values borrow for `'a`.
pub trait Params<'a> {
    /// One row's values, as `(first, (second, ()))`.
    type Values;
    /// What a loop keeps at hand to fetch the parameters' values.
    type Sources: Copy;
    /// Whether every parameter is read from lanes, so that a loop over them can vectorise.
    const VECTORISES: bool;
    /// Whether any parameter is a `Lazy`.
    const IS_LAZY: bool;

    /// Appends what each parameter's type says.
    fn describe(parameters: &mut Vec<Parameter>);
    /// The sources of the arguments from `index` on.
    fn sources(args: &'a Args<'a>, index: usize) -> Self::Sources;
    /// The sources of `count` rows of each column, from the start given beside it.
    fn lanes(columns: &[(&'a Column, usize)], count: usize) -> Self::Sources;
    /// One row's values.
    fn fetch(sources: Self::Sources, row: usize) -> Result<Self::Values>;
}

/// No more parameters.
pub struct End;

impl<'a> Params<'a> for End {
    type Values = ();
    type Sources = ();
    const VECTORISES: bool = true;
    const IS_LAZY: bool = false;

    fn describe(_: &mut Vec<Parameter>) {}

    #[inline(always)]
    fn sources(_: &'a Args<'a>, _: usize) {}

    #[inline(always)]
    fn lanes(_: &[(&'a Column, usize)], _: usize) {}

    #[inline(always)]
    fn fetch((): (), _: usize) -> Result<()> {
        Ok(())
    }
}

/// A [`Param`] that borrows for `'a`. With one blanket implementation, rustc's error lists no types.
#[diagnostic::on_unimplemented(
    message = "a SQL function cannot take `{Self}`",
    label = "not a SQL type",
    note = "use bool, i8, i16, i32, i64, f32, f64, &str, &[u8], Decimal, NaiveDate, NaiveDateTime, List<T>, Map<K, V> or an Option of these; Hive has no unsigned integers",
    note = "for a struct or an enum of your own, add #[derive(UdfType)]",
    note = "`Parsed<T>` needs `T: FromStr + Send + Sync`, and `Lazy<T>` an owned `T` such as String"
)]
pub trait Takes<'a>: Param<Given<'a> = Self> {}

#[diagnostic::do_not_recommend]
impl<'a, H: Param<Given<'a> = H>> Takes<'a> for H {}

struct Pair<H, T>(PhantomData<(H, T)>);

/// One more parameter, of an inferred type. The macros give each call the span of its parameter,
/// and the opaque result keeps the bound from being checked again: a wrong type is one error, in place.
#[inline(always)]
pub fn param<'a, H: Takes<'a>, T: Params<'a>>(
    _rest: T,
) -> impl Params<'a, Values = (H, T::Values)> {
    Pair::<H, T>(PhantomData)
}

impl<'a, H: Param<Given<'a> = H>, T: Params<'a>> Params<'a> for Pair<H, T> {
    type Values = (H, T::Values);
    type Sources = (H::Source<'a>, T::Sources);
    const VECTORISES: bool = H::VECTORISES && T::VECTORISES;
    const IS_LAZY: bool = H::IS_LAZY || T::IS_LAZY;

    fn describe(parameters: &mut Vec<Parameter>) {
        parameters.push(H::parameter());
        T::describe(parameters);
    }

    #[inline(always)]
    fn sources(args: &'a Args<'a>, index: usize) -> Self::Sources {
        (H::source(args, index), T::sources(args, index + 1))
    }

    #[inline(always)]
    fn lanes(columns: &[(&'a Column, usize)], count: usize) -> Self::Sources {
        (H::lanes(columns[0].0, columns[0].1, count), T::lanes(&columns[1..], count))
    }

    #[inline(always)]
    fn fetch((head, tail): Self::Sources, row: usize) -> Result<Self::Values> {
        Ok((H::fetch(head, row)?, T::fetch(tail, row)?))
    }
}
