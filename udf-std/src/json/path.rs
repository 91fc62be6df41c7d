//! Hive's subset of JSONPath.

use std::convert::Infallible;
use std::str::FromStr;

use smallvec::{SmallVec, smallvec};

use super::document::{Walk, each_element, each_member, whole};

/// `None` for a path that can name nothing.
pub(super) struct JsonPath(Option<Vec<Step>>);

enum Step {
    Key(String),
    /// Subscripts that stand together; `None` is `[*]`.
    Subscripts(Vec<Option<usize>>),
}

type Items<'a> = SmallVec<[&'a str; 4]>;

pub(super) enum Found<'a> {
    /// A slice of the document. What is missing is `null`.
    Value(&'a str),
    /// Values gathered from several places, which from here on count as one array.
    List(Items<'a>),
}

impl FromStr for JsonPath {
    type Err = Infallible;

    fn from_str(path: &str) -> Result<Self, Infallible> {
        Ok(Self(steps(path)))
    }
}

fn steps(path: &str) -> Option<Vec<Step>> {
    let mut steps = Vec::new();
    let path =
        path.strip_prefix("$.").filter(|rest| rest.starts_with('[')).or(path.strip_prefix('$'))?;
    for (place, part) in path.split('.').enumerate() {
        let (key, brackets) = part.split_at(part.find('[').unwrap_or(part.len()));
        // Only the root goes without a key.
        if key.is_empty() != (place == 0) {
            return None;
        }
        if place > 0 {
            steps.push(Step::Key(key.into()));
        }
        let subscripts =
            brackets.split_terminator(']').map(|bracket| match bracket.strip_prefix('[')? {
                "*" => Some(None),
                index => index.parse().ok().map(Some),
            });
        if !brackets.is_empty() {
            steps.push(Step::Subscripts(subscripts.collect::<Option<_>>()?));
        }
    }
    Some(steps)
}

impl JsonPath {
    /// The first step walks the whole document, so a fault anywhere in it is found.
    #[inline]
    pub fn find<'a>(&self, json: &'a str) -> Walk<Found<'a>> {
        match self.0.as_deref() {
            None => Ok(Found::NOTHING),
            Some([]) => whole(json).map(Found::Value),
            Some([Step::Key(_), ..]) if json.starts_with('[') => Ok(Found::NOTHING),
            Some(steps) => steps.iter().try_fold(Found::Value(json), |found, step| match step {
                Step::Key(key) => found.key(key),
                Step::Subscripts(subscripts) => found.subscripts(subscripts),
            }),
        }
    }
}

impl<'a> Found<'a> {
    const NOTHING: Self = Self::Value("null");

    #[inline]
    fn key(self, key: &str) -> Walk<Self> {
        if let Self::Value(value) = self
            && !value.starts_with('[')
        {
            return member(value, key).map(Self::Value);
        }
        let mut items = Items::new();
        for element in self.pick(None)? {
            match member(element, key)? {
                "null" => {}
                array if array.starts_with('[') => each_element(array, |item| items.push(item))?,
                value => items.push(value),
            }
        }
        Ok(if items.is_empty() { Self::NOTHING } else { Self::List(items) })
    }

    fn subscripts(self, subscripts: &[Option<usize>]) -> Walk<Self> {
        let mut items = self.pick(subscripts[0])?;
        for &index in &subscripts[1..] {
            for array in std::mem::take(&mut items) {
                items.extend(Self::Value(array).pick(index)?);
            }
        }
        Ok(match items[..] {
            [] => Self::NOTHING,
            [value] => Self::Value(value),
            _ => Self::List(items),
        })
    }

    /// One element of an array, or all.
    fn pick(self, index: Option<usize>) -> Walk<Items<'a>> {
        let (mut items, mut place) = (smallvec![], 0);
        let keep = |element| {
            if index.is_none_or(|index| index == place) {
                items.push(element);
            }
            place += 1;
        };
        match self {
            Self::Value(array) => each_element(array, keep)?,
            Self::List(elements) => elements.into_iter().for_each(keep),
        }
        Ok(items)
    }
}

/// Of repeated keys, the last wins.
#[inline]
fn member<'a>(object: &'a str, wanted: &str) -> Walk<&'a str> {
    let mut found = "null";
    each_member(object, |key, value| {
        if key == wanted.as_bytes() {
            found = value;
        }
    })?;
    Ok(found)
}
