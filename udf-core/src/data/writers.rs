//! Results that a function writes straight into the output.

use std::ops::Deref;
use std::{fmt, io};

use super::UdfType;
use crate::column::{Strings, Tag, Validity};
use crate::{Column, Result, Shape, Str};

/// The type behind a last parameter `out: &mut _`.
#[diagnostic::on_unimplemented(
    message = "a function cannot write its result to `{Self}`",
    label = "expected `Text` or `Bytes`",
    note = "write `out: &mut Text` for a string, or `out: &mut Bytes` for binary"
)]
pub trait Writer {
    #[doc(hidden)]
    fn shape() -> Shape;

    #[doc(hidden)]
    fn wrap(column: &mut Column) -> (&mut Self, Nulls<'_>);

    #[doc(hidden)]
    fn end_row(&mut self, has_value: bool, nulls: &mut Nulls<'_>) -> Result<()>;
}

/// The NULLs of the column that a [`Writer`] fills.
pub struct Nulls<'a>(&'a mut Validity);

/// This row's string result, written in place: take it as a last parameter `out: &mut Text`.
/// What was written is dropped if the function returns `None` or `Err`. It derefs to the text so far.
///
/// ```
/// use udfkit::prelude::*;
/// # use udfkit_eval::assert_sql;
///
/// #[udf]
/// fn order_code(region: &str, id: i64, out: &mut Text) -> std::fmt::Result {
///     out.push_str(region);
///     write!(out, "-{id:04}")
/// }
///
/// assert_sql!("SELECT order_code('EU', 7)", "EU-0007");
/// ```
// A writer is all of a column's strings, so that swapping one for another leaves both consistent.
#[repr(transparent)]
pub struct Text(pub(super) Strings);

/// This row's binary result, written in place: as [`Text`], with `out: &mut Bytes`.
///
/// ```
/// use udfkit::prelude::*;
/// # use udfkit_eval::assert_sql;
///
/// #[udf]
/// fn big_endian(x: i16, out: &mut Bytes) {
///     out.extend_from_slice(&x.to_be_bytes());
/// }
///
/// assert_sql!("SELECT hex(big_endian(258S))", "0102");
/// ```
#[repr(transparent)]
pub struct Bytes(Strings);

macro_rules! writer {
    ($writer:ident, $content:ty, $tag:ident, $open:ident) => {
        impl $writer {
            /// An empty writer, for calling a function from Rust.
            pub fn new() -> Self {
                Self(Strings::new(Tag::$tag == Tag::Text))
            }

            /// Makes space for `additional` more bytes, or refuses a value past
            /// [`MAX_VALUE_BYTES`](crate::MAX_VALUE_BYTES). Call it first where an argument sets the size.
            #[inline]
            pub fn reserve(&mut self, additional: usize) -> Result<()> {
                self.0.reserve_open(additional)
            }

            /// Keeps the first `len` bytes.
            #[inline(always)]
            pub fn truncate(&mut self, len: usize) {
                self.0.truncate_open(len);
            }
        }

        impl Default for $writer {
            fn default() -> Self {
                Self::new()
            }
        }

        impl Deref for $writer {
            type Target = $content;

            #[inline(always)]
            fn deref(&self) -> &$content {
                self.0.$open()
            }
        }

        impl fmt::Debug for $writer {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Debug::fmt(&**self, f)
            }
        }

        #[diagnostic::do_not_recommend]
        impl Writer for $writer {
            fn shape() -> Shape {
                <&$content>::shape()
            }

            #[inline(always)]
            fn wrap(column: &mut Column) -> (&mut Self, Nulls<'_>) {
                assert!(column.tag() == Tag::$tag);
                let strings = std::ptr::from_mut(column.storage.strings_mut());
                // SAFETY: the writer is `repr(transparent)`.
                (unsafe { &mut *strings.cast() }, Nulls(&mut column.validity))
            }

            #[inline(always)]
            fn end_row(&mut self, has_value: bool, nulls: &mut Nulls<'_>) -> Result<()> {
                if has_value {
                    return self.0.end_open();
                }
                nulls.0.set_null(self.0.len());
                self.0.push_empty();
                Ok(())
            }
        }
    };
}

writer!(Text, str, Text, open_str);
writer!(Bytes, [u8], Binary, open_bytes);

impl Text {
    /// The text so far.
    #[inline(always)]
    pub fn as_str(&self) -> &str {
        self
    }

    /// Appends a string.
    #[inline(always)]
    pub fn push_str(&mut self, text: &str) {
        self.0.append_str(text);
    }

    /// Appends a [`Str`], which is faster than appending a `&str`.
    #[inline(always)]
    pub fn push_text(&mut self, text: Str<'_>) {
        self.0.append_text(text);
    }

    /// Appends a character.
    #[inline(always)]
    pub fn push(&mut self, character: char) {
        self.0.append_char(character);
    }

    /// Appends ASCII, with no check: each byte loses its top bit.
    #[inline(always)]
    pub fn push_ascii(&mut self, bytes: &[u8]) {
        self.extend_ascii(bytes.iter().copied());
    }

    /// As [`push_ascii`](Self::push_ascii), from an iterator.
    #[inline(always)]
    pub fn extend_ascii(&mut self, bytes: impl ExactSizeIterator<Item = u8>) {
        self.0.append_ascii(bytes);
    }
}

impl fmt::Write for Text {
    #[inline(always)]
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.push_str(text);
        Ok(())
    }

    #[inline(always)]
    fn write_char(&mut self, character: char) -> fmt::Result {
        self.push(character);
        Ok(())
    }
}

impl Extend<char> for Text {
    #[inline]
    fn extend<I: IntoIterator<Item = char>>(&mut self, characters: I) {
        characters.into_iter().for_each(|character| self.push(character));
    }
}

impl<'a> Extend<&'a str> for Text {
    #[inline]
    fn extend<I: IntoIterator<Item = &'a str>>(&mut self, texts: I) {
        texts.into_iter().for_each(|text| self.push_str(text));
    }
}

impl Bytes {
    /// Appends bytes.
    #[inline(always)]
    pub fn extend_from_slice(&mut self, bytes: &[u8]) {
        self.0.append_binary(bytes);
    }

    /// Appends a byte.
    #[inline(always)]
    pub fn push(&mut self, byte: u8) {
        self.extend_from_slice(&[byte]);
    }
}

impl io::Write for Bytes {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.extend_from_slice(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Extend<u8> for Bytes {
    #[inline]
    fn extend<I: IntoIterator<Item = u8>>(&mut self, bytes: I) {
        bytes.into_iter().for_each(|byte| self.push(byte));
    }
}
