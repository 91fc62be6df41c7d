//! The words of a sentence.

use std::iter::from_fn;

use udfkit::prelude::*;

use crate::string::category::{Category, category};

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Letter,
    Digit,
    Kanji,
    Katakana,
    Hiragana,
    /// A mark of length or voice, which goes with either kana.
    KanaMark,
    Accent,
    Invisible,
    Other,
}
use Class::*;

#[inline(always)]
fn class(character: char) -> Class {
    match character {
        'a'..='z' | 'A'..='Z' => Letter,
        '0'..='9' => Digit,
        '\0'..='\x7f' | '\u{ad}' => Other,
        '\u{3005}' | '\u{4e00}'..='\u{9fa5}' | '\u{f900}'..='\u{fa2d}' => Kanji,
        '\u{30a1}'..='\u{30fa}' | '\u{30fd}' | '\u{30fe}' => Katakana,
        '\u{3041}'..='\u{3094}' | '\u{309d}' | '\u{309e}' => Hiragana,
        '\u{3099}'..='\u{309c}' | '\u{30fb}' | '\u{30fc}' => KanaMark,
        _ => match category(character) {
            Category::DecimalNumber | Category::LetterNumber | Category::OtherNumber => Digit,
            Category::NonspacingMark | Category::EnclosingMark => Accent,
            Category::Format => Invisible,
            Category::SpacingMark => Letter,
            other if is_letter(other) => Letter,
            _ => Other,
        },
    }
}

fn is_letter(category: Category) -> bool {
    use Category::*;
    matches!(
        category,
        LowercaseLetter | UppercaseLetter | TitlecaseLetter | ModifierLetter | OtherLetter
    )
}

/// The pieces that start with a letter or a digit. So Hive drops `$5`, where `$` joins the number.
pub(super) fn words(sentence: Str<'_>) -> impl Iterator<Item = Str<'_>> {
    let mut rest = sentence;
    from_fn(move || {
        loop {
            let first = rest.chars().next()?;
            let after = after_piece(first, &rest[first.len_utf8()..]);
            let piece = rest.slice(..rest.len() - after.len());
            rest = rest.slice(piece.len()..);
            let category = category(first);
            if is_letter(category) || category == Category::DecimalNumber {
                return Some(piece);
            }
        }
    })
}

#[inline(always)]
fn next_class(text: &str) -> Option<Class> {
    text.chars().map(class).find(|&class| class != Invisible)
}

fn skip<'a>(text: &'a str, classes: &[Class]) -> &'a str {
    text.trim_start_matches(|next| class(next) == Invisible || classes.contains(&class(next)))
}

/// What follows the word, number or punctuation mark that starts with `first`.
#[inline(always)]
fn after_piece(first: char, rest: &str) -> &str {
    match class(first) {
        class @ (Letter | Digit) => after_word(class, rest),
        Kanji | Katakana | Hiragana | KanaMark if next_class(rest) == Some(Accent) => {
            skip(rest, &[Accent])
        }
        Kanji => skip(rest, &[Kanji]),
        kana @ (Katakana | Hiragana) => skip(rest, &[kana, KanaMark]),
        KanaMark => {
            let rest = skip(rest, &[KanaMark]);
            match next_class(rest) {
                Some(kana @ (Katakana | Hiragana)) => skip(rest, &[kana, KanaMark]),
                _ => rest,
            }
        }
        Other if leads_number(first) && next_class(rest) == Some(Digit) => after_word(Digit, rest),
        _ => rest,
    }
}

/// Letters and digits run together, and one punctuation mark may stand between two of a kind.
#[inline(always)]
fn after_word(mut last: Class, mut rest: &str) -> &str {
    while let Some(character) = rest.chars().next() {
        let later = &rest[character.len_utf8()..];
        match (class(character), last, character) {
            (class @ (Letter | Digit), ..) => last = class,
            (Accent | Invisible, ..) => {}
            (_, Digit, '%' | '&' | '¢' | '\u{66a}' | '‰' | '‱') => return skip(later, &[]),
            (_, Letter, '।' | '॥') if next_class(later) != Some(Digit) => {
                return skip(later, &[]);
            }
            (_, Letter, '।' | '॥') => {}
            _ if joins(last, character) && next_class(later) == Some(last) => {}
            _ => break,
        }
        rest = later;
    }
    rest
}

#[inline(always)]
fn joins(kind: Class, mark: char) -> bool {
    match (kind, mark) {
        (_, '"' | '\'' | '.') | (Digit, ',' | '\u{66b}') | (Letter, '\u{ad}' | '\u{2027}') => true,
        (Letter, _) => {
            matches!(category(mark), Category::DashPunctuation | Category::ConnectorPunctuation)
        }
        _ => false,
    }
}

#[inline(always)]
fn leads_number(mark: char) -> bool {
    matches!(mark, '#' | '.') || (mark != '¢' && category(mark) == Category::CurrencySymbol)
}
