//! The attribute and derive macros of udfkit, which documents them. Each parses its input into a
//! model, reports every mistake in it, and expands to a descriptor and closures for core's drivers.

mod derive;
mod errors;
mod expand;
mod item;
mod kind;
mod method;
mod options;
mod spans;

use proc_macro::TokenStream;

use crate::kind::Kind;

/// Makes a `fn`, or an `impl` with one or more `evaluate`s, a scalar SQL function.
///
/// | option | meaning |
/// |---|---|
/// | `name = "…"` | the SQL name; by default the item's, in snake case |
/// | `aliases = ["…"]` | other SQL names |
/// | `class = "com.example.Lower"` | the Java class name that `CREATE FUNCTION` uses |
/// | `T = [i32, i64]` | one overload for each type of the type parameter `T` |
/// | `volatile` | calls are never folded, shared or repeated |
/// | `return_type = "decimal(10,2)"`, or a function's path | the result's SQL type |
/// | `argument_types = path` | a function that asks for casts of the arguments |
/// | `crate = path` | where udfkit is, if the dependency was renamed |
///
/// An `impl` may also have `initialize`, `return_type`, `argument_types`, `display` and `evaluate_batch`.
/// From Rust, its second `evaluate` is called `evaluate_2`, and so on.
///
/// ```
/// use udfkit::prelude::*;
///
/// #[udf(aliases = ["c_to_f"])]
/// fn fahrenheit(celsius: f64) -> f64 {
///     celsius * 1.8 + 32.0
/// }
///
/// assert_eq!(fahrenheit(100.0), 212.0);
/// ```
#[proc_macro_attribute]
pub fn udf(options: TokenStream, item: TokenStream) -> TokenStream {
    expand::attribute(Kind::Scalar, options.into(), item.into()).into()
}

/// Makes an `impl` with `iterate`, `merge` and `terminate` an aggregate, whose state is `Self`.
///
/// It takes the options and hooks of [`macro@udf`], but for `volatile` and `evaluate_batch`. The state derives
/// [`UdfType`](derive@UdfType), or with `state = serde` serde's traits,
/// or with `state = bytes` the methods `to_bytes` and `from_bytes`. Several `impl`s of one `name`
/// in one module are overloads, each with its own state and result. Each `fn migrate(old: OldState) -> Self`
/// reads the stored states of an earlier layout.
///
/// ```
/// use udfkit::prelude::*;
///
/// #[derive(Default, UdfType)]
/// struct AnyTrue(bool);
///
/// #[udaf]
/// impl AnyTrue {
///     fn iterate(&mut self, x: bool) { self.0 |= x }
///     fn merge(&mut self, other: Self) { self.0 |= other.0 }
///     fn terminate(&self) -> bool { self.0 }
/// }
///
/// let mut state = AnyTrue::default();
/// state.iterate(true);
/// assert!(state.terminate());
/// ```
#[proc_macro_attribute]
pub fn udaf(options: TokenStream, item: TokenStream) -> TokenStream {
    expand::attribute(Kind::Aggregate, options.into(), item.into()).into()
}

/// Makes a `fn` that returns rows, or an `impl` with `process` and perhaps `close`, a table function.
///
/// It takes the options and hooks of [`macro@udf`], but for `return_type` and `evaluate_batch`.
/// `columns = ["a", "b"]` names the columns; `fn columns`, or `columns = path`, computes their names and types.
///
/// ```
/// use udfkit::prelude::*;
///
/// #[udtf(columns = ["number", "line"])]
/// fn lines(text: &str) -> impl Iterator<Item = (i32, &str)> {
///     (1..).zip(text.lines())
/// }
///
/// assert!(lines("a\nb").eq([(1, "a"), (2, "b")]));
/// ```
#[proc_macro_attribute]
pub fn udtf(options: TokenStream, item: TokenStream) -> TokenStream {
    expand::attribute(Kind::Table, options.into(), item.into()).into()
}

/// Makes a struct a SQL struct, an enum a uniontype, and a newtype the type that it wraps.
///
/// On a field, `#[udf(name = "…")]` gives its SQL name, and `#[udf(skip)]` keeps it out of SQL: it is
/// read as its `Default`. On the type, `#[udf(crate = path)]` says where udfkit is.
///
/// ```
/// use udfkit::prelude::*;
///
/// #[derive(UdfType)]
/// struct Visit {
///     #[udf(name = "url")]
///     page: String,
///     seconds: Option<i32>,
/// }
///
/// let visits = [Visit { page: "/".into(), seconds: None }];
/// let column = Column::from_values(&"struct<url:string,seconds:int>".parse()?, visits)?;
/// assert_eq!(column.read::<Visit>(0).unwrap().page, "/");
/// # Ok::<(), Error>(())
/// ```
#[proc_macro_derive(UdfType, attributes(udf))]
pub fn derive_udf_type(item: TokenStream) -> TokenStream {
    derive::expand(&syn::parse_macro_input!(item)).into()
}
