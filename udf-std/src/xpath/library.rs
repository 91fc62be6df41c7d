//! XPath's own functions.

use std::borrow::Cow;

use foldhash::HashMap;
use udfkit::prelude::*;

use super::search::{Focus, Found, Nodes, Search, read_number};
use super::syntax::Expr;

#[derive(Clone, Copy)]
pub(super) struct Function(for<'a> fn(&Arguments<'_, 'a>) -> Result<Found<'a>>);

struct Arguments<'s, 'a> {
    search: &'s Search<'a>,
    exprs: &'a [Expr],
    focus: Focus,
}

impl Function {
    /// `None` unless there is a function of this name that takes so many arguments.
    pub fn named(name: &str, arguments: usize) -> Option<Self> {
        use Found::{Boolean, Number, Text};
        Some(Self(match (name, arguments) {
            ("last", 0) => |it| Ok(Number(it.focus.count as f64)),
            ("position", 0) => |it| Ok(Number(it.focus.position as f64)),
            ("current", 0) => |it| it.search.evaluate(&Expr::Root, it.focus),
            ("count", 1) => |it| Ok(Number(it.nodes()?.len() as f64)),
            ("name", 0..=1) => |it| it.first_name(|node| it.search.tree.name(node)),
            ("local-name", 0..=1) => |it| it.first_name(|node| it.search.tree.local_name(node)),
            // As in Hive, the document is read without its namespaces.
            ("namespace-uri", 0..=1) => |it| it.first_name(|_| ""),
            ("string", 0..=1) => |it| it.text(0).map(Text),
            ("concat", 2..) => |it| {
                (0..it.exprs.len())
                    .map(|place| it.text(place))
                    .collect::<Result<String>>()
                    .map(owned)
            },
            ("starts-with", 2) => |it| Ok(Boolean(it.text(0)?.starts_with(&*it.text(1)?))),
            ("contains", 2) => |it| Ok(Boolean(it.text(0)?.contains(&*it.text(1)?))),
            ("substring-before", 2) => {
                |it| Ok(owned(it.text(0)?.split_once(&*it.text(1)?).unwrap_or_default().0))
            }
            ("substring-after", 2) => {
                |it| Ok(owned(it.text(0)?.split_once(&*it.text(1)?).unwrap_or_default().1))
            }
            ("substring", 2..=3) => substring,
            ("string-length", 0..=1) => |it| Ok(Number(it.text(0)?.chars().count() as f64)),
            ("normalize-space", 0..=1) => {
                |it| Ok(owned(it.text(0)?.split_ascii_whitespace().collect::<Vec<_>>().join(" ")))
            }
            ("translate", 3) => translate,
            ("boolean", 1) => |it| Ok(Boolean(it.get(0)?.is_true())),
            ("not", 1) => |it| Ok(Boolean(!it.get(0)?.is_true())),
            ("true", 0) => |_| Ok(Boolean(true)),
            ("false", 0) => |_| Ok(Boolean(false)),
            ("lang", 1) => is_in_language,
            ("number", 0..=1) => |it| it.number(0).map(Number),
            ("sum", 1) => sum,
            ("floor", 1) => |it| Ok(Number(it.number(0)?.floor())),
            ("ceiling", 1) => |it| Ok(Number(it.number(0)?.ceil())),
            ("round", 1) => |it| Ok(Number(round(it.number(0)?))),
            _ => return None,
        }))
    }

    pub fn call<'a>(
        self,
        search: &Search<'a>,
        exprs: &'a [Expr],
        focus: Focus,
    ) -> Result<Found<'a>> {
        self.0(&Arguments { search, exprs, focus })
    }
}

impl<'a> Arguments<'_, 'a> {
    /// An argument that is left out is the node in hand.
    fn get(&self, place: usize) -> Result<Found<'a>> {
        self.search.evaluate(self.exprs.get(place).unwrap_or(&Expr::Context), self.focus)
    }

    fn text(&self, place: usize) -> Result<Cow<'a, str>> {
        self.search.text(self.get(place)?)
    }

    fn number(&self, place: usize) -> Result<f64> {
        self.search.number(self.get(place)?)
    }

    fn nodes(&self) -> Result<Nodes> {
        self.get(0)?.into_nodes()
    }

    fn first_name(&self, name: impl Fn(usize) -> &'a str) -> Result<Found<'a>> {
        Ok(Found::Text(self.nodes()?.first().map_or("", |&node| name(node)).into()))
    }
}

fn owned<'a>(text: impl Into<String>) -> Found<'a> {
    Found::Text(text.into().into())
}

/// A half goes up.
fn round(number: f64) -> f64 {
    (number + 0.5).floor().copysign(number)
}

fn substring<'a>(arguments: &Arguments<'_, 'a>) -> Result<Found<'a>> {
    let (text, start) = (arguments.text(0)?, round(arguments.number(1)?));
    let end =
        if arguments.exprs.len() > 2 { start + round(arguments.number(2)?) } else { f64::INFINITY };
    let kept =
        (1..).zip(text.chars()).filter(|&(place, _)| (start..end).contains(&f64::from(place)));
    Ok(owned(kept.map(|(_, character)| character).collect::<String>()))
}

fn translate<'a>(arguments: &Arguments<'_, 'a>) -> Result<Found<'a>> {
    let (text, from, to) = (arguments.text(0)?, arguments.text(1)?, arguments.text(2)?);
    let (mut changes, mut to) = (HashMap::default(), to.chars());
    for character in from.chars() {
        changes.entry(character).or_insert(to.next());
    }
    let change = |character| changes.get(&character).copied().unwrap_or(Some(character));
    Ok(owned(text.chars().filter_map(change).collect::<String>()))
}

fn sum<'a>(arguments: &Arguments<'_, 'a>) -> Result<Found<'a>> {
    let add = |sum, node| Ok(sum + read_number(&arguments.search.text_of(node)?));
    arguments.nodes()?.into_iter().try_fold(0.0, add).map(Found::Number)
}

/// Whether the nearest `xml:lang` names the language, or a dialect of it.
fn is_in_language<'a>(arguments: &Arguments<'_, 'a>) -> Result<Found<'a>> {
    let (tree, wanted) = (arguments.search.tree, arguments.text(0)?.to_lowercase() + "-");
    for owner in tree.lineage(arguments.focus.node) {
        let mut attributes = tree.attributes(owner);
        arguments.search.spend(1 + attributes.len())?;
        if let Some(language) = attributes.find(|&attribute| tree.name(attribute) == "xml:lang") {
            let language = arguments.search.text_of(language)?.to_lowercase() + "-";
            return Ok(Found::Boolean(language.starts_with(&wanted)));
        }
    }
    Ok(Found::Boolean(false))
}
