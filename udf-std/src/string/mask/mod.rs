//! `mask`, and the functions that mask a part of a value.

mod style;

use std::ops::Range;

use udfkit::prelude::*;

use self::style::{Style, integer};
use crate::coercion::require_primitives;
use crate::encoding::push_digest;

type Options<'a> = Variadic<'a, Option<AnyType<'a>>>;

/// The characters or digits that a function masks.
#[derive(Clone, Copy, PartialEq)]
enum Part {
    All,
    First,
    Last,
    AllButFirst,
    AllButLast,
}

impl Part {
    #[inline(always)]
    fn places(self, count: usize, length: usize) -> Range<usize> {
        let count = count.min(length);
        match self {
            Self::All => 0..length,
            Self::First => 0..count,
            Self::Last => length - count..length,
            Self::AllButFirst => count..length,
            Self::AllButLast => 0..length - count,
        }
    }

    /// The count, which all but `mask` take first, and the style.
    fn read<'a>(self, option: impl Fn(usize) -> Option<AnyType<'a>>) -> Result<(usize, Style)> {
        if self == Self::All {
            return Ok((0, Style::new(option)?));
        }
        let count = integer(option(0))?.unwrap_or(4).max(0) as usize;
        Ok((count, Style::new(|place| option(place + 1))?))
    }
}

struct Masker {
    part: Part,
    /// Read once, where every option is a constant.
    options: Option<(usize, Style)>,
    width: Option<usize>,
}

impl Masker {
    fn new(part: Part, call: &Call) -> Result<Self> {
        let most = 1 + usize::from(part != Part::All) + Style::OPTIONS;
        if call.len() > most {
            return Err(format!("takes at most {most} arguments").into());
        }
        let are_constant = (1..call.len()).all(|place| call.is_constant(place));
        let options = are_constant.then(|| part.read(|place| call.constant(place + 1).ok()));
        Ok(Self { part, options: options.transpose()?, width: char_width(call) })
    }

    #[inline(always)]
    fn options(&self, options: Options) -> Result<(usize, Style)> {
        self.options.map_or_else(|| self.part.read(|place| options.get(place)?), Ok)
    }

    #[inline(always)]
    fn text(&self, text: Str, options: Options, out: &mut Text) -> Result<()> {
        let (count, style) = self.options(options)?;
        let padded = padded(&text, self.width);
        let text = padded.as_deref().map_or(text, Str::from);
        let places = self.part.places(count, text.char_count());
        let (before, rest) = text.split_at_char(places.start);
        let (masked, after) = rest.split_at_char(places.len());
        out.push_text(before);
        style.push_masked(masked, out);
        out.push_text(after);
        Ok(())
    }

    #[inline(always)]
    fn number(&self, number: i64, options: Options) -> Result<i64> {
        let (count, style) = self.options(options)?;
        Ok(style.number(number, |digits| self.part.places(count, digits)))
    }
}

/// The length of a char, whose padding Hive masks too.
fn char_width(call: &Call) -> Option<usize> {
    match call.given_types()[0] {
        SqlType::Char(length) => Some(length as usize),
        _ => None,
    }
}

#[inline(always)]
fn padded(text: &str, width: Option<usize>) -> Option<String> {
    width.map(|width| format!("{text:width$}"))
}

/// Hive's masks keep a value's type, but at its greatest size.
fn masked_type(call: &Call) -> Result<SqlType> {
    Ok(match &call.given_types()[0] {
        SqlType::Char(_) => SqlType::Char(255),
        SqlType::Varchar(_) => SqlType::Varchar(65535),
        SqlType::Decimal(..) => SqlType::Decimal(38, 18),
        SqlType::Void => SqlType::String,
        other => other.clone(),
    })
}

/// Refuses nested values, and takes a bare NULL to mask as a string.
fn masked_arguments(call: &Call) -> Result<Vec<SqlType>> {
    let mut types = require_primitives(call)?;
    if let Some(ty @ SqlType::Void) = types.first_mut() {
        *ty = SqlType::String;
    }
    Ok(types)
}

macro_rules! mask_function {
    ($(#[$doc:meta])* $name:ident, $part:expr) => {
        struct $name(Masker);

        $(#[$doc])*
        #[udf(argument_types = masked_arguments, return_type = masked_type)]
        impl $name {
            fn initialize(call: &Call) -> Result<Self> {
                Masker::new($part, call).map(Self)
            }

            fn evaluate(&self, value: Str, options: Options, out: &mut Text) -> Result<()> {
                self.0.text(value, options, out)
            }

            fn evaluate(&self, value: i8, options: Options) -> Result<i8> {
                Ok(self.0.number(value.into(), options)? as i8)
            }

            fn evaluate(&self, value: i16, options: Options) -> Result<i16> {
                Ok(self.0.number(value.into(), options)? as i16)
            }

            fn evaluate(&self, value: i32, options: Options) -> Result<i32> {
                Ok(self.0.number(value.into(), options)? as i32)
            }

            fn evaluate(&self, value: i64, options: Options) -> Result<i64> {
                self.0.number(value, options)
            }

            fn evaluate(&self, value: Days, options: Options) -> Result<Option<Days>> {
                Ok(self.0.options(options)?.1.date(value))
            }

            fn evaluate<'a>(_value: Any<'a>, _options: Options) -> Option<Any<'a>> {
                None
            }
        }
    };
}

mask_function! {
    /// `mask(value[, upper, lower, digit, other, number, day, month, year])`: a string, an integer or
    /// a date with its content hidden. A value of any other type gives NULL.
    ///
    /// In a string, capitals become `upper` (`X`), small letters `lower` (`x`) and digits `digit`
    /// (`n`). Other characters stay, unless `other` is given. An integer's digits become `number` (1).
    /// A date takes `day` (1), `month` (0, January) and `year` (0, which is 1900). For each option but
    /// `number`, -1 keeps what is there.
    ///
    /// ```sql
    /// SELECT mask('Card-4711'), mask('Card-4711', -1, '*'), mask(4711), mask(DATE '2016-04-20');
    /// -- Xxxx-nnnn	C***-nnnn	1111	1900-01-01
    /// ```
    Mask, Part::All
}

mask_function! {
    /// `mask_first_n(value[, n, …])`: masks the first 4 characters or digits, or `n`. The options of
    /// `mask` may follow.
    ///
    /// ```sql
    /// SELECT mask_first_n('Card-4711'), mask_first_n(4722, 2);
    /// -- Xxxx-4711	1122
    /// ```
    MaskFirstN, Part::First
}

mask_function! {
    /// `mask_last_n(value[, n, …])`: masks the last 4 characters or digits, or `n`. The options of
    /// `mask` may follow.
    ///
    /// ```sql
    /// SELECT mask_last_n('Card-4711'), mask_last_n(4722, 1);
    /// -- Card-nnnn	4721
    /// ```
    MaskLastN, Part::Last
}

mask_function! {
    /// `mask_show_first_n(value[, n, …])`: masks all but the first 4 characters or digits, or `n`. The
    /// options of `mask` may follow.
    ///
    /// ```sql
    /// SELECT mask_show_first_n('Card-4711'), mask_show_first_n(4722, 1);
    /// -- Card-nnnn	4111
    /// ```
    MaskShowFirstN, Part::AllButFirst
}

mask_function! {
    /// `mask_show_last_n(value[, n, …])`: masks all but the last 4 characters or digits, or `n`. The
    /// options of `mask` may follow.
    ///
    /// ```sql
    /// SELECT mask_show_last_n('Card-4711'), mask_show_last_n(4722, 1);
    /// -- Xxxx-4711	1112
    /// ```
    MaskShowLastN, Part::AllButLast
}

struct MaskHash {
    width: Option<usize>,
}

/// The MD5 digest of a string, as in Hive 2; later versions of Hive give `sha2(value, 256)`. A value
/// of any other type gives NULL.
///
/// ```sql
/// SELECT mask_hash('abc'), mask_hash(12);
/// -- 900150983cd24fb0d6963f7d28e17f72	NULL
/// ```
#[udf(argument_types = masked_arguments, return_type = masked_type)]
impl MaskHash {
    fn initialize(call: &Call) -> Result<Self> {
        Ok(Self { width: char_width(call) })
    }

    fn evaluate(&self, value: &str, out: &mut Text) {
        push_digest::<md5::Md5>(
            padded(value, self.width).as_deref().unwrap_or(value).as_bytes(),
            out,
        );
    }

    fn evaluate(_value: Any) -> Option<Any> {
        None
    }
}
