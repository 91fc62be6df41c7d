//! Names the result types of an author's methods, for the loops.

use std::fmt::Display;
use std::marker::PhantomData;

use crate::data::{Ret, Status, Writer};
use crate::{Error, Result};

/// Names a method's result type, whose bound was checked where the macro pointed.
pub trait Returns {
    /// The type as written.
    type Given;
    /// What is done with it.
    type Checked: Ret;
    /// Turns the one into the other.
    fn checked(given: Self::Given) -> Self::Checked;
}

struct Returned<R, M>(PhantomData<(R, M)>);

/// A [`Ret`]. It has this one implementation, so that rustc lists no others.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be returned to SQL",
    label = "not a SQL type",
    note = "return bool, i8, i16, i32, i64, f32, f64, &str, String, Vec<T>, Decimal, NaiveDate or NaiveDateTime; Hive has no unsigned integers",
    note = "an Option of these works too, and so does a Result whose error is Display",
    note = "for a struct or an enum of your own, add #[derive(UdfType)]"
)]
pub trait Returnable: Ret {}

#[diagnostic::do_not_recommend]
impl<R: Ret> Returnable for R {}

/// A scalar's or an aggregate's result. As with `param`, a wrong type is one error, in place.
#[inline(always)]
pub fn returns<R: Returnable>() -> impl Returns<Given = R> {
    Returned::<R, ()>(PhantomData)
}

impl<R: Ret> Returns for Returned<R, ()> {
    type Given = R;
    type Checked = R;

    #[inline(always)]
    fn checked(given: R) -> R {
        given
    }
}

/// As [`Returns`], for a method that returns no value.
pub trait Ends {
    /// The type as written.
    type Given;
    /// See [`Status`].
    fn check(given: Self::Given) -> Result<bool>;
}

/// The result of a method that returns no value.
#[inline(always)]
pub fn ends<S: Status>() -> impl Ends<Given = S> {
    Returned::<S, ()>(PhantomData)
}

/// Uses up such a result at once, so that its error may borrow from the state.
#[inline(always)]
pub fn ended<E: Ends>(_: E, given: E::Given) -> Result<bool> {
    E::check(given)
}

impl<S: Status> Ends for Returned<S, ()> {
    type Given = S;

    #[inline(always)]
    fn check(given: S) -> Result<bool> {
        given.check()
    }
}

/// What a table function may return: an iterator or a collection of rows, or an `Option` or a
/// `Result` of one. `M` only tells the implementations apart.
#[diagnostic::on_unimplemented(
    message = "a table function cannot return `{Self}`",
    label = "not rows",
    note = "return `impl Iterator<Item = Row>` or `Vec<Row>`, or a Result of one; a row is a value, a tuple or a struct with #[derive(UdfType)]"
)]
pub trait Rows<M> {
    /// One row.
    type Row;
    /// The rows, if there are any.
    fn rows(self) -> Result<Option<impl Iterator<Item = Self::Row>>>;
}

#[diagnostic::do_not_recommend]
impl<I: Iterator> Rows<()> for I {
    type Row = I::Item;

    #[inline(always)]
    fn rows(self) -> Result<Option<impl Iterator<Item = I::Item>>> {
        Ok(Some(self))
    }
}

macro_rules! row_collections {
    ($([$($generics:tt)*] $ty:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Rows<[(); 0]> for $ty {
            type Row = <Self as IntoIterator>::Item;

            #[inline(always)]
            fn rows(self) -> Result<Option<impl Iterator<Item = Self::Row>>> {
                Ok(Some(self.into_iter()))
            }
        }
    )*};
}

row_collections!([T] Vec<T>, [T, const N: usize] [T; N], [T: crate::UdfType] crate::List<'_, T>);

/// No rows: for a `process` whose rows come from `close`.
#[diagnostic::do_not_recommend]
impl Rows<[(); 1]> for () {
    type Row = ();

    #[inline(always)]
    fn rows(self) -> Result<Option<impl Iterator<Item = ()>>> {
        Ok(None::<std::iter::Empty<()>>)
    }
}

#[diagnostic::do_not_recommend]
impl<M, R: Rows<M>> Rows<Option<M>> for Option<R> {
    type Row = R::Row;

    #[inline(always)]
    fn rows(self) -> Result<Option<impl Iterator<Item = R::Row>>> {
        self.map_or(Ok(None), R::rows)
    }
}

#[diagnostic::do_not_recommend]
impl<M, R: Rows<M>, E: Display> Rows<(M,)> for Result<R, E> {
    type Row = R::Row;

    #[inline(always)]
    fn rows(self) -> Result<Option<impl Iterator<Item = R::Row>>> {
        self.map_err(Error::new)?.rows()
    }
}

/// As [`Returns`], for a table function.
pub trait Yields {
    /// The type as written.
    type Given;
    /// One row.
    type Row: Ret;
    /// See [`Rows`].
    fn rows(given: Self::Given) -> Result<Option<impl Iterator<Item = Self::Row>>>;
}

/// A table function's result.
#[inline(always)]
pub fn yields<M, R: Rows<M, Row: Returnable>>() -> impl Yields<Given = R> {
    Returned::<R, M>(PhantomData)
}

impl<M, R: Rows<M, Row: Ret>> Yields for Returned<R, M> {
    type Given = R;
    type Row = R::Row;

    #[inline(always)]
    fn rows(given: R) -> Result<Option<impl Iterator<Item = R::Row>>> {
        given.rows()
    }
}

/// Names the type behind `out: &mut _`, whose bound was checked where the macro pointed.
pub trait Writes {
    /// The type as written.
    type Given;
    /// See [`Writer`].
    type Checked: Writer;
    /// Turns the one into the other.
    fn given(checked: &mut Self::Checked) -> &mut Self::Given;
}

/// A scalar's last parameter `out`.
#[inline(always)]
pub fn writes<W: Writer>() -> impl Writes<Given = W> {
    Returned::<W, ()>(PhantomData)
}

impl<W: Writer> Writes for Returned<W, ()> {
    type Given = W;
    type Checked = W;

    #[inline(always)]
    fn given(checked: &mut W) -> &mut W {
        checked
    }
}
