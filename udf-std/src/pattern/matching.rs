//! Tests, extracts and replaces by regular expression.

use std::str::FromStr;

use udfkit::prelude::*;

use super::dialect::group_number;
use super::regex::{Groups, JavaRegex, resume_after};

/// Whether a Java regular expression matches anywhere in a string. An empty one never does.
///
/// ```sql
/// SELECT 'foobar' RLIKE 'o+b';
/// -- true
/// ```
#[udf(aliases = ["regexp"])]
fn rlike(text: Str, regex: Parsed<JavaRegex>) -> Result<bool> {
    Ok(!regex.is_empty() && regex.engine(&text)?.is_match(text)?)
}

struct RegexpExtract;

/// A group, by default the first, of the first match of a Java regular expression.
///
/// Group 0 is the whole match. Without a match the result is empty, and for a group that took no
/// part in the match it is NULL.
///
/// ```sql
/// SELECT regexp_extract('foo123bar', '([0-9]+)(b)', 1);
/// -- 123
/// ```
#[udf]
impl RegexpExtract {
    fn evaluate(text: Str, regex: Parsed<JavaRegex>) -> Result<Option<Str>> {
        extract(text, &regex, 1)
    }

    fn evaluate(text: Str, regex: Parsed<JavaRegex>, group: i32) -> Result<Option<Str>> {
        extract(text, &regex, group as usize)
    }
}

#[inline]
fn extract<'a>(text: Str<'a>, regex: &JavaRegex, group: usize) -> Result<Option<Str<'a>>> {
    let count = regex.group_names().len();
    let mut groups = Groups::up_to(group.min(count));
    match regex.engine(&text)?.capture(text, 0, &mut groups)? {
        None => Ok(Some(text.slice(..0))),
        Some(_) if group > count => Err(no_such_group(count)),
        Some(_) => Ok(groups.get(group).map(|found| text.slice(found))),
    }
}

fn no_such_group(count: usize) -> Error {
    Error::new(format!(
        "no such group: the regular expression has {count}, and 0 is the whole match"
    ))
}

/// Replaces each match of a Java regular expression.
///
/// In the replacement, `$1` and `${name}` stand for groups, and `\` makes the next character plain.
///
/// ```sql
/// SELECT regexp_replace('2020-07', '(\\d+)-(\\d+)', '$2/$1');
/// -- 07/2020
/// ```
#[udf]
fn regexp_replace(
    text: Str,
    regex: Parsed<JavaRegex>,
    replacement: Parsed<Replacement>,
    out: &mut Text,
) -> Result<()> {
    let engine = regex.engine(&text)?;
    let mut groups = Groups::up_to(replacement.last_group.min(regex.group_names().len()));
    let (mut copied, mut from) = (0, 0);
    while let Some(found) = engine.capture(text, from, &mut groups)? {
        out.push_text(text.slice(copied..found.start));
        replacement.expand(
            regex.group_names(),
            |group| groups.get(group).map(|at| &text[at]),
            out,
        )?;
        (copied, from) = (found.end, resume_after(&text, &found));
    }
    out.push_text(text.slice(copied..));
    Ok(())
}

struct Replacement {
    pieces: Vec<Piece>,
    /// No piece needs a later group.
    last_group: usize,
}

enum Piece {
    Text(String),
    /// The digits after a `$`. How many are the group's depends on the regular expression.
    Number(char, String),
    Name(String),
    /// As in Java, a bad replacement is an error only once something matches.
    Fault,
}

impl FromStr for Replacement {
    type Err = Error;

    fn from_str(replacement: &str) -> Result<Self> {
        let (mut pieces, mut last_group) = (Vec::new(), 0);
        let mut chars = replacement.chars().peekable();
        while let Some(c) = chars.next() {
            let piece = match (c, if matches!(c, '\\' | '$') { chars.next() } else { Some(c) }) {
                ('$', Some(first @ '0'..='9')) => {
                    let more: String =
                        std::iter::from_fn(|| chars.next_if(char::is_ascii_digit)).collect();
                    last_group =
                        format!("{first}{more}").parse().unwrap_or(usize::MAX).max(last_group);
                    Piece::Number(first, more)
                }
                ('$', Some('{')) => {
                    last_group = usize::MAX;
                    let name: String =
                        std::iter::from_fn(|| chars.next_if(|&c| c != '}')).collect();
                    if chars.next().is_some() && !name.is_empty() {
                        Piece::Name(name)
                    } else {
                        Piece::Fault
                    }
                }
                ('$', _) | (_, None) => Piece::Fault,
                (_, Some(c)) => Piece::Text(c.into()),
            };
            match (pieces.last_mut(), piece) {
                (Some(Piece::Text(text)), Piece::Text(more)) => *text += &more,
                (_, piece) => pieces.push(piece),
            }
        }
        Ok(Self { pieces, last_group })
    }
}

impl Replacement {
    #[inline]
    fn expand<'a>(
        &self,
        names: &[String],
        group_text: impl Fn(usize) -> Option<&'a str>,
        out: &mut Text,
    ) -> Result<()> {
        for piece in &self.pieces {
            let (group, text) = match piece {
                Piece::Text(text) => (None, text.as_str()),
                Piece::Number(first, more) => {
                    let (group, rest) = group_number(*first, more, names.len());
                    (Some(group), rest)
                }
                Piece::Name(name) => {
                    let place = names.iter().position(|known| known == name);
                    (Some(place.ok_or("the replacement names a group that is not there")? + 1), "")
                }
                Piece::Fault => {
                    return Err(Error::new(
                        r"the replacement has a stray `$` or `\`: put `\` before it",
                    ));
                }
            };
            if group > Some(names.len()) {
                return Err(no_such_group(names.len()));
            }
            let captured = group.and_then(&group_text).unwrap_or("");
            out.reserve(captured.len() + text.len())?;
            out.push_str(captured);
            out.push_str(text);
        }
        Ok(())
    }
}
