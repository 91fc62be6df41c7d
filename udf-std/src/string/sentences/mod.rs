//! `sentences`, which breaks text where Java's `BreakIterator` does.
//!
//! Unicode's own rules differ: they split `well-known`, and end a sentence at every line break.

mod sentence;
mod word;

use std::iter::from_fn;

use udfkit::prelude::*;

use self::sentence::sentence_length;
use self::word::words;
use crate::coercion::all_as_text;

/// `sentences(text[, language[, country]])`: the sentences of a text, each as an array of its words.
///
/// The rules are the same for every language.
///
/// ```sql
/// SELECT sentences('Hello there! Is it well-known?');
/// -- [["Hello","there"],["Is","it","well-known"]]
/// ```
#[udf(argument_types = text_and_locale)]
fn sentences<'a>(
    text: Str<'a>,
    _locale: Variadic<Option<&str>>,
) -> ListOf<impl Iterator<Item = ListOf<impl Iterator<Item = Str<'a>> + use<'a>>> + use<'a>> {
    let mut rest = text;
    ListOf(from_fn(move || {
        let sentence = (!rest.is_empty()).then(|| rest.slice(..sentence_length(&rest)))?;
        rest = rest.slice(sentence.len()..);
        Some(ListOf(words(sentence)))
    }))
}

fn text_and_locale(call: &Call) -> Result<Vec<SqlType>> {
    if call.len() > 3 {
        return Err("takes a text, and at most a language and a country".into());
    }
    all_as_text(call)
}
