//! What the macros write down about a function, for `inventory` to collect.

use std::any::Any;
use std::fmt::Display;

use arrow_array::ArrayRef;

use crate::loops::Run;
use crate::state::States;
use crate::{Batch, Call, Column, Error, Kind, Result, SqlType};

/// An author's hook, such as `return_type`, which is given the call that is being bound.
pub type Hook<T> = Option<fn(&Call) -> Result<T>>;

/// An author's `evaluate_batch`.
pub type BatchHook = fn(&mut dyn Any, &Batch<'_>, &Call) -> Result<Option<Column>>;

/// The function that makes an aggregate's empty table of states, and the loop of its `terminate`.
pub type Aggregate = (fn() -> Box<dyn States>, Run);

/// One annotated item. A generic `impl` has one for each of its types.
#[allow(missing_docs, reason = "the fields are the attribute's options and the item's methods")]
pub struct Declaration {
    pub kind: Kind,
    pub name: &'static str,
    pub aliases: &'static [&'static str],
    pub class: Option<&'static str>,
    pub doc: &'static [&'static str],
    pub module: &'static str,
    pub item: &'static str,
    pub location: (&'static str, u32),
    pub volatile: bool,
    pub overloads: &'static [Overload],
    pub argument_types: Hook<Vec<SqlType>>,
    pub return_type: Hook<SqlType>,
    pub column_names: &'static [&'static str],
    pub columns: Hook<Vec<(String, SqlType)>>,
    pub display: Option<fn(&[&str]) -> String>,
    pub instance: Hook<Box<dyn Any + Send>>,
    pub evaluate_batch: Option<BatchHook>,
    pub close: Option<Run>,
    pub aggregate: Option<Aggregate>,
}

inventory::collect!(Declaration);

impl Declaration {
    /// The default of every field.
    pub const EMPTY: Self = Self {
        kind: Kind::Scalar,
        name: "",
        aliases: &[],
        class: None,
        doc: &[],
        module: "",
        item: "",
        location: ("", 0),
        volatile: false,
        overloads: &[],
        argument_types: None,
        return_type: None,
        column_names: &[],
        columns: None,
        display: None,
        instance: None,
        evaluate_batch: None,
        close: None,
        aggregate: None,
    };
}

/// One `evaluate`, `iterate` or `process`.
#[derive(Clone, Copy)]
pub struct Overload {
    /// The parameters' names.
    pub parameters: &'static [&'static str],
    /// Whether the method takes `self`.
    pub has_receiver: bool,
    /// Whether the method takes `&mut self`.
    pub mutates: bool,
    /// The generic loop that calls the method.
    pub run: Run,
}

/// The doc comment of a type that derives `UdfType`: an aggregate's, if its `impl` has none.
pub struct TypeDoc {
    /// The type's module.
    pub module: &'static str,
    /// The type's name.
    pub item: &'static str,
    /// The comment's lines.
    pub doc: &'static [&'static str],
}

inventory::collect!(TypeDoc);

/// What a hook such as `initialize` returns.
#[diagnostic::on_unimplemented(
    message = "this must return a `Result`, not `{Self}`",
    label = "wrap it in `Result<…>`"
)]
pub trait HookResult<T> {
    /// The same result, with udfkit's error type.
    fn into_result(self) -> Result<T>;
}

#[diagnostic::do_not_recommend]
impl<T, E: Display> HookResult<T> for Result<T, E> {
    #[inline]
    fn into_result(self) -> Result<T> {
        self.map_err(Error::new)
    }
}

/// A type that needs no `initialize`.
#[diagnostic::on_unimplemented(
    message = "udfkit cannot make a `{Self}`",
    label = "has neither `Default` nor `initialize`",
    note = "add #[derive(Default)] to `{Self}`, or `fn initialize(call: &Call) -> Result<Self>` to this impl"
)]
pub trait Fresh: Default {}

#[diagnostic::do_not_recommend]
impl<T: Default> Fresh for T {}

/// Runs an author's `initialize` for one of an aggregate's states.
#[inline]
pub fn initialized<T>(call: &Call, initialize: impl FnOnce(&Call) -> Result<T>) -> Result<T> {
    call.initialize(initialize)
}

/// Stands in for `initialize`.
#[inline]
pub fn fresh<T: Fresh>() -> Result<T> {
    Ok(T::default())
}

/// Erases the type of a scalar's or a table function's instance.
pub fn instance<T: Send + 'static>(made: Result<T>) -> Result<Box<dyn Any + Send>> {
    Ok(Box::new(made?))
}

/// What `evaluate_batch` returns.
#[diagnostic::on_unimplemented(
    message = "`evaluate_batch` cannot return `{Self}`",
    label = "expected `Option<Column>` or `Option<ArrayRef>`",
    note = "return None to decline a batch; a Result of these works too"
)]
pub trait BatchResult {
    /// `None` if the batch was declined.
    fn into_column(self, call: &Call) -> Result<Option<Column>>;
}

#[diagnostic::do_not_recommend]
impl BatchResult for Column {
    fn into_column(self, _: &Call) -> Result<Option<Column>> {
        Ok(Some(self))
    }
}

#[diagnostic::do_not_recommend]
impl BatchResult for ArrayRef {
    fn into_column(self, call: &Call) -> Result<Option<Column>> {
        let mut column = Column::new(call.result_type());
        column.load(&self, call.context()).map_err(|error| error.context("`evaluate_batch`"))?;
        Ok(Some(column))
    }
}

#[diagnostic::do_not_recommend]
impl<R: BatchResult> BatchResult for Option<R> {
    fn into_column(self, call: &Call) -> Result<Option<Column>> {
        self.map_or(Ok(None), |result| result.into_column(call))
    }
}

#[diagnostic::do_not_recommend]
impl<R: BatchResult, E: Display> BatchResult for Result<R, E> {
    fn into_column(self, call: &Call) -> Result<Option<Column>> {
        self.map_err(Error::new)?.into_column(call)
    }
}
