//! Names the result types of an author's methods, for the loops.

use std::fmt::Display;
use std::marker::PhantomData;

use crate::data::{Ret, Status, Writer};
use crate::panic::OneByOne;
use crate::{Error, Result};

/// Names a method's result type, whose bound was checked where the macro pointed.
pub trait Returns {
    /// The type as written.
    type Given;
    /// The method's result type again, now with the bound `Ret`.
    type Checked: Ret;
    /// Gives the value back, as the type that is known to be a result.
    fn checked(given: Self::Given) -> Self::Checked;
}

struct Returned<R, M>(PhantomData<(R, M)>);

/// Any [`Ret`]. With one blanket implementation, rustc's error lists no types.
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

/// Names the result type of a method that returns no value, only whether it failed.
pub trait Ends {
    /// The type as written.
    type Given;
    /// Whether the row has a value, or the method's error.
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
pub trait IntoRows<M> {
    /// One row.
    type Row;
    /// The rows, if there are any.
    fn rows(self) -> Result<Option<impl Iterator<Item = Self::Row>>>;
}

#[diagnostic::do_not_recommend]
impl<I: Iterator> IntoRows<()> for I {
    type Row = I::Item;

    #[inline(always)]
    fn rows(self) -> Result<Option<impl Iterator<Item = I::Item>>> {
        Ok(Some(self))
    }
}

macro_rules! row_collections {
    ($([$($generics:tt)*] $ty:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> IntoRows<[(); 0]> for $ty {
            type Row = <Self as IntoIterator>::Item;

            #[inline(always)]
            fn rows(self) -> Result<Option<impl Iterator<Item = Self::Row>>> {
                Ok(Some(OneByOne(self.into_iter())))
            }
        }
    )*};
}

row_collections!([T] Vec<T>, [T, const N: usize] [T; N], [T: crate::UdfType] crate::List<'_, T>);

/// No rows: for a `process` whose rows come from `close`.
#[diagnostic::do_not_recommend]
impl IntoRows<[(); 1]> for () {
    type Row = ();

    #[inline(always)]
    fn rows(self) -> Result<Option<impl Iterator<Item = ()>>> {
        Ok(None::<std::iter::Empty<()>>)
    }
}

#[diagnostic::do_not_recommend]
impl<M, R: IntoRows<M>> IntoRows<Option<M>> for Option<R> {
    type Row = R::Row;

    #[inline(always)]
    fn rows(self) -> Result<Option<impl Iterator<Item = R::Row>>> {
        self.map_or(Ok(None), R::rows)
    }
}

#[diagnostic::do_not_recommend]
impl<M, R: IntoRows<M>, E: Display> IntoRows<(M,)> for Result<R, E> {
    type Row = R::Row;

    #[inline(always)]
    fn rows(self) -> Result<Option<impl Iterator<Item = R::Row>>> {
        self.map_err(Error::new)?.rows()
    }
}

/// Names the result type of a table function's method.
pub trait Yields {
    /// The type as written.
    type Given;
    /// One row.
    type Row: Ret;
    /// The rows that the method returned, if there are any.
    fn rows(given: Self::Given) -> Result<Option<impl Iterator<Item = Self::Row>>>;
}

/// A table function's result.
#[inline(always)]
pub fn yields<M, R: IntoRows<M, Row: Returnable>>() -> impl Yields<Given = R> {
    Returned::<R, M>(PhantomData)
}

impl<M, R: IntoRows<M, Row: Ret>> Yields for Returned<R, M> {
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
    /// The type of `out` again, now with the bound `Writer`.
    type Checked: Writer;
    /// Gives the writer back, as the type that the author wrote.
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
