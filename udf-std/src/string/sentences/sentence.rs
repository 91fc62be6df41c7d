//! Where a sentence ends.

use crate::string::category::{Category, category};

#[derive(Clone, Copy, PartialEq)]
enum Class {
    SmallLetter,
    OtherLetter,
    Space,
    Opening,
    Closing,
    /// A straight quotation mark, which both opens and closes.
    Quote,
    /// `!` or `?`, which always ends a sentence.
    Terminator,
    Period,
    /// The Devanagari full stop.
    Danda,
    Paragraph,
    /// A digit or a comma, before which a period ends no sentence.
    Continuing,
    /// An accent or an invisible character, which goes with what precedes it.
    Ignored,
    Symbol,
}
use Class::*;

#[inline(always)]
fn class(character: char) -> Class {
    match character {
        '!' | '?' | '。' | '！' | '？' => Terminator,
        '.' | '．' => Period,
        '"' | '\'' => Quote,
        ',' => Continuing,
        '\t' | '\n' | '\x0c' | '\r' | '\u{2028}' => Space,
        '\u{2029}' => Paragraph,
        '।' | '॥' => Danda,
        _ => match category(character) {
            Category::LowercaseLetter => SmallLetter,
            Category::UppercaseLetter
            | Category::TitlecaseLetter
            | Category::ModifierLetter
            | Category::OtherLetter => OtherLetter,
            Category::SpaceSeparator => Space,
            Category::OpenPunctuation | Category::InitialPunctuation => Opening,
            Category::ClosePunctuation | Category::FinalPunctuation => Closing,
            Category::DecimalNumber | Category::LetterNumber | Category::OtherNumber => Continuing,
            Category::NonspacingMark | Category::EnclosingMark | Category::Format => Ignored,
            _ => Symbol,
        },
    }
}

fn skip<'a>(text: &'a str, classes: &[Class]) -> &'a str {
    text.trim_start_matches(|next| class(next) == Ignored || classes.contains(&class(next)))
}

fn starts_with(text: &str, classes: &[Class]) -> bool {
    text.starts_with(|next| classes.contains(&class(next)))
}

/// The bytes of the first sentence, with the spaces after it.
pub(super) fn sentence_length(text: &str) -> usize {
    let mut unread = text.chars();
    while let Some(character) = unread.next() {
        if character.is_ascii() && !matches!(character, '.' | '!' | '?') {
            continue;
        }
        let rest = unread.as_str();
        let next_sentence = match class(character) {
            Paragraph => rest,
            Danda => skip(rest, &[Space]),
            Terminator => {
                let rest = skip(skip(rest, &[Terminator, Period, Closing, Quote]), &[Space]);
                rest.strip_prefix('\u{2029}').unwrap_or(rest)
            }
            Period => {
                let closed = skip(rest, &[Period, Closing, Quote]);
                unread = closed.chars();
                // A straight quotation mark just before a letter opens the next sentence.
                let closers = rest[..rest.len() - closed.len()].trim_end_matches(['"', '\'']);
                let quoted = || after_period(&rest[closers.len()..]);
                let Some(next_sentence) = after_period(closed).or_else(quoted) else { continue };
                next_sentence
            }
            _ => continue,
        };
        return text.len() - next_sentence.len();
    }
    text.len()
}

/// The next sentence, if a period is followed by a space and a capital, by punctuation and a letter,
/// or by two spaces and either a letter or punctuation.
fn after_period(text: &str) -> Option<&str> {
    let rest = skip(text, &[Space]);
    let mut spaces = text[..text.len() - rest.len()].chars().filter(|&it| class(it) == Space);
    if spaces.nth(1).is_some() {
        return starts_with(rest, &[SmallLetter, OtherLetter, Opening, Quote, Symbol])
            .then_some(rest);
    }
    let opened = skip(rest, &[Opening, Quote, Symbol]);
    let is_new = if opened.len() < rest.len() {
        starts_with(opened, &[SmallLetter, OtherLetter])
    } else {
        rest.len() < text.len() && starts_with(rest, &[OtherLetter])
    };
    is_new.then_some(rest)
}
