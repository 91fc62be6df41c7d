//! A Java regular expression, on the cheapest engine that can run it.

use std::ops::Range;
use std::str::FromStr;
use std::sync::OnceLock;

use regex_automata::util::prefilter::Prefilter;
use regex_automata::util::primitives::NonMaxUsize;
use regex_automata::{Anchored, Input, MatchKind, meta};
use smallvec::SmallVec;
use udfkit::prelude::*;

use super::dialect::{Anchors, Translation, translate};
use super::simple_class::SimpleClass;
use crate::needle::Needle;

/// One search in a text this long may step back so many times before it counts as a runaway.
/// Both numbers double for each further class of length.
const SHORT_TEXT: usize = 100_000;
const BACKTRACK_LIMIT: usize = 2_000_000;
const LENGTH_CLASSES: usize = 10;

/// The bytes of one automaton. A counted repeat is compiled as so many copies, and one copy of
/// `\p{L}` takes about 50 kB.
const SIZE_LIMIT: usize = 64 << 20;

const TOO_LARGE: &str = "the regular expression is too large, or nests too deeply";

pub(super) struct JavaRegex {
    translation: Translation,
    literal: Option<Needle>,
    class: Option<Box<SimpleClass>>,
    linear: Option<Linear>,
    /// One for each class of length, built on first use.
    backtracking: [OnceLock<Result<Box<fancy_regex::Regex>, String>>; LENGTH_CLASSES],
}

/// Runs in time linear in the text, so it cannot run away.
pub(super) struct Linear {
    regex: meta::Regex,
    /// Finds the literals with which a match must start, if there are a few.
    starts: Option<Prefilter>,
}

impl Linear {
    fn new(pattern: &str) -> Option<Self> {
        let parsed = regex_syntax::parse(pattern).ok()?;
        let starts = Prefilter::from_hir_prefix(MatchKind::LeftmostFirst, &parsed);
        let config = meta::Config::new().nfa_size_limit(Some(SIZE_LIMIT));
        let regex = meta::Builder::new().configure(config).build_from_hir(&parsed).ok()?;
        Some(Self { regex, starts: starts.filter(Prefilter::is_fast) })
    }

    /// A search finds a match's end, then its start, then its groups. Where the start is known, one
    /// pass does it all, so the first likely place is tried first.
    #[inline]
    fn capture(&self, text: &str, from: usize, groups: &mut Groups) -> Option<Range<usize>> {
        let mut input = Input::new(text).range(from..);
        if let Some(starts) = &self.starts {
            input.set_start(starts.find(text.as_bytes(), input.get_span())?.start);
            if self
                .regex
                .search_slots(&input.clone().anchored(Anchored::Yes), &mut groups.0)
                .is_some()
            {
                return groups.get(0);
            }
        }
        self.regex.search_slots(&input, &mut groups.0).and_then(|_| groups.get(0))
    }
}

#[derive(Clone, Copy)]
pub(super) struct TextKind {
    /// Whether the linear engine's `^` and `$` match where Java's do.
    anchors_agree: bool,
    length: usize,
}

/// The engine for one text.
#[derive(Clone, Copy)]
pub(super) enum Engine<'a> {
    Literal(&'a Needle),
    Class(&'a SimpleClass),
    Linear(&'a Linear),
    Backtracking(&'a fancy_regex::Regex),
}

/// The start and end of each group that the caller wants, from group 0.
pub(super) struct Groups(SmallVec<[Option<NonMaxUsize>; 16]>);

impl FromStr for JavaRegex {
    type Err = Error;

    fn from_str(pattern: &str) -> Result<Self> {
        let translation = translate(pattern)?;
        let literal =
            translation.literal.as_deref().filter(|text| !text.is_empty()).map(Needle::new);
        let class = SimpleClass::new(&translation.simple);
        let linear = (literal.is_none() && class.is_none() && !translation.backtracks)
            .then(|| Linear::new(&translation.simple).ok_or(TOO_LARGE))
            .transpose()?;
        let regex = Self { translation, literal, class, linear, backtracking: Default::default() };
        if regex.translation.backtracks {
            regex.backtracking(0)?;
        }
        Ok(regex)
    }
}

impl JavaRegex {
    pub fn is_empty(&self) -> bool {
        self.translation.literal.as_deref() == Some("")
    }

    /// The byte that the pattern matches, if the pattern is just one literal byte.
    #[inline(always)]
    pub fn only_byte(&self) -> Option<u8> {
        let &[byte] = self.literal.as_ref()?.as_str().as_bytes() else { return None };
        Some(byte)
    }

    /// The name of each capturing group from the first, or an empty one.
    pub fn group_names(&self) -> &[String] {
        &self.translation.groups
    }

    #[inline(always)]
    pub fn engine(&self, text: &str) -> Result<Engine<'_>> {
        self.engine_for(self.classify(text))
    }

    /// What decides the engine for a text. Finding out may take a pass over the text.
    #[inline(always)]
    pub fn classify(&self, text: &str) -> TextKind {
        let anchors_agree = match self.translation.anchors {
            Anchors::None => true,
            Anchors::End => !text.ends_with(is_line_end),
            Anchors::Lines => {
                text.ends_with(|c| !is_line_end(c))
                    && !text.contains(|c: char| !c.is_ascii() && is_line_end(c))
            }
        };
        TextKind { anchors_agree, length: text.len() }
    }

    #[inline(always)]
    pub fn engine_for(&self, text: TextKind) -> Result<Engine<'_>> {
        Ok(match (&self.literal, &self.class, &self.linear) {
            (Some(needle), ..) => Engine::Literal(needle),
            (_, Some(class), _) => Engine::Class(class),
            (.., Some(linear)) if text.anchors_agree => Engine::Linear(linear),
            _ => Engine::Backtracking(self.backtracking(text.length)?),
        })
    }

    fn backtracking(&self, length: usize) -> Result<&fancy_regex::Regex> {
        let class = (length.div_ceil(SHORT_TEXT).next_power_of_two().ilog2() as usize)
            .min(LENGTH_CLASSES - 1);
        let build = || {
            let mut builder = fancy_regex::RegexBuilder::new(&self.translation.exact);
            builder.delegate_size_limit(SIZE_LIMIT);
            let built = builder.backtrack_limit(BACKTRACK_LIMIT << class).seek(true).build();
            built
                .map(Box::new)
                .map_err(|error| format!("the regular expression cannot be compiled: {error}"))
        };
        self.backtracking[class].get_or_init(build).as_deref().map_err(Error::new)
    }
}

pub(super) fn is_line_end(c: char) -> bool {
    matches!(c, '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

fn runaway(_: fancy_regex::Error) -> Error {
    Error::new("the regular expression backtracks too often for the length of the text")
}

impl Engine<'_> {
    #[inline(always)]
    pub fn is_match(self, text: Str) -> Result<bool> {
        match self {
            Self::Literal(needle) => Ok(needle.find(text).is_some()),
            Self::Class(class) => Ok(class.find(&text, 0).is_some()),
            Self::Linear(Linear { regex, .. }) => Ok(regex.is_match(text.as_str())),
            Self::Backtracking(regex) => regex.is_match(text.as_str()).map_err(runaway),
        }
    }

    /// The first match that starts at `from` or later.
    #[inline(always)]
    pub fn find(self, text: Str, from: usize) -> Result<Option<Range<usize>>> {
        if from > text.len() {
            return Ok(None);
        }
        Ok(match self {
            Self::Class(class) => class.find(&text, from),
            Self::Literal(needle) => needle
                .find(text.slice(from..))
                .map(|at| from + at..from + at + needle.as_str().len()),
            Self::Linear(Linear { regex, .. }) => {
                regex.find(Input::new(text.as_str()).range(from..)).map(|at| at.range())
            }
            Self::Backtracking(regex) => {
                regex.find_from_pos(text.as_str(), from).map_err(runaway)?.map(|at| at.range())
            }
        })
    }

    /// As `find`, and fills `groups`.
    #[inline(always)]
    pub fn capture(
        self,
        text: Str,
        from: usize,
        groups: &mut Groups,
    ) -> Result<Option<Range<usize>>> {
        let is_plain = groups.0.len() == 2 || from > text.len();
        match self {
            Self::Linear(linear) if !is_plain => Ok(linear.capture(&text, from, groups)),
            Self::Backtracking(regex) if !is_plain => {
                let found = regex.captures_from_pos(text.as_str(), from).map_err(runaway)?;
                Ok(found.and_then(|captures| {
                    for group in 0..groups.0.len() / 2 {
                        groups.set(group, captures.get(group).map(|at| at.range()));
                    }
                    groups.get(0)
                }))
            }
            _ => Ok(self.find(text, from)?.inspect(|found| groups.set(0, Some(found.clone())))),
        }
    }
}

/// Where the search goes on after a match: as in Java, one character on if the match was empty.
#[inline]
pub(super) fn resume_after(text: &str, found: &Range<usize>) -> usize {
    let step = || text[found.end..].chars().next().map_or(1, char::len_utf8);
    found.end + if found.is_empty() { step() } else { 0 }
}

impl Groups {
    /// Room for groups 0 to `last`. Fewer groups make a faster search.
    #[inline(always)]
    pub fn up_to(last: usize) -> Self {
        Self(SmallVec::from_elem(None, 2 * last + 2))
    }

    #[inline(always)]
    pub fn get(&self, group: usize) -> Option<Range<usize>> {
        Some(self.0[2 * group]?.get()..self.0[2 * group + 1]?.get())
    }

    #[inline]
    fn set(&mut self, group: usize, found: Option<Range<usize>>) {
        self.0[2 * group] = found.as_ref().and_then(|at| NonMaxUsize::new(at.start));
        self.0[2 * group + 1] = found.and_then(|at| NonMaxUsize::new(at.end));
    }
}
