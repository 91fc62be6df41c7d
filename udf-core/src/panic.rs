//! Turns panics in users' code into errors.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use crate::{Error, ErrorKind, Result};

thread_local! {
    static CONTAINED: Cell<bool> = const { Cell::new(false) };
    static LOCATION: RefCell<Option<String>> = const { RefCell::new(None) };
}

/// Runs `body`, and returns a panic in it as an error instead of printing it.
///
/// ```
/// let error = udfkit::contain::<()>(|| panic!("boom")).unwrap_err();
/// assert!(error.to_string().ends_with("boom"));
/// ```
#[inline]
pub fn contain<T>(body: impl FnOnce() -> Result<T>) -> Result<T> {
    static HOOK: Once = Once::new();
    // The hook cannot be changed while a thread unwinds.
    if !HOOK.is_completed() && !std::thread::panicking() {
        HOOK.call_once(silence_contained_panics);
    }
    let outer = CONTAINED.replace(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(body));
    CONTAINED.set(outer);
    outcome.unwrap_or_else(|payload| Err(describe(payload)))
}

/// Fails the enclosing [`contain`] from a place that cannot return an error.
#[cold]
pub(crate) fn raise(error: Error) -> ! {
    panic::panic_any(error)
}

fn silence_contained_panics() {
    let previous = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        if CONTAINED.get() {
            let location = info.location().map(ToString::to_string);
            // A thread that is ending has dropped the slot; the error then has no location.
            let _ = LOCATION.try_with(|slot| slot.replace(location));
        } else {
            previous(info);
        }
    }));
}

#[cold]
fn describe(payload: Box<dyn Any + Send>) -> Error {
    let location = LOCATION.try_with(RefCell::take).ok().flatten();
    if let Some(error) = payload.downcast_ref::<Error>() {
        return error.clone();
    }
    let text = payload.downcast_ref::<String>().map(String::as_str);
    let Some(message) = text.or_else(|| payload.downcast_ref::<&str>().copied()) else {
        // A payload of the user's own type may panic as it is dropped, and so may that panic's.
        let outer = CONTAINED.replace(true);
        let second = panic::catch_unwind(AssertUnwindSafe(|| drop(payload))).err();
        std::mem::forget(second.filter(|second| !second.is::<String>() && !second.is::<&str>()));
        CONTAINED.set(outer);
        return Error::new("panicked").with_kind(ErrorKind::Panicked);
    };
    let message = without_quoted_text(message);
    let place = location.map(|location| format!(" at {location}")).unwrap_or_default();
    Error::new(format_args!("panicked{place}: {message}")).with_kind(ErrorKind::Panicked)
}

/// The standard library's message for a bad `str` slice ends by quoting the string: row data.
fn without_quoted_text(message: &str) -> &str {
    let is_about_a_slice = message.contains("byte index") || message.starts_with("begin ");
    let quote = ["; it is inside '", " of `", " when slicing `"]
        .iter()
        .filter_map(|mark| message.find(mark))
        .min();
    quote.filter(|_| is_about_a_slice).map_or(message, |end| &message[..end])
}

/// A user's value, whose `Drop` may panic without harming the host.
pub(crate) struct Guarded<T>(pub(crate) Option<T>);

impl<T> Drop for Guarded<T> {
    #[inline]
    fn drop(&mut self) {
        if self.0.is_some() {
            drop_each(self.0.take().into_iter());
        }
    }
}

/// Drops a user's values one at a time, and logs the first panic. A collection that drops them
/// itself goes on while it unwinds, when a second panic aborts the process.
pub(crate) fn drop_each<T>(mut values: impl Iterator<Item = T>) {
    let mut first_failure = None;
    let mut drop_the_rest = || {
        values.by_ref().for_each(drop);
        Ok(())
    };
    while std::mem::needs_drop::<T>()
        && let Err(error) = contain(&mut drop_the_rest)
    {
        first_failure.get_or_insert(error);
    }
    if let Some(error) = first_failure {
        log::error!("a function's destructor {error}");
    }
}

/// The items of a user's collection. Those that are left over go to [`drop_each`].
pub(crate) struct OneByOne<I: ExactSizeIterator>(pub(crate) I);

impl<I: ExactSizeIterator> Iterator for OneByOne<I> {
    type Item = I::Item;

    #[inline(always)]
    fn next(&mut self) -> Option<I::Item> {
        self.0.next()
    }
}

impl<I: ExactSizeIterator> Drop for OneByOne<I> {
    #[inline(always)]
    fn drop(&mut self) {
        if std::mem::needs_drop::<I::Item>() && self.0.len() > 0 {
            drop_each(&mut self.0);
        }
    }
}
