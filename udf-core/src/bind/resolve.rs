//! Picks an overload by Hive's rules.

use std::collections::BTreeMap;

use crate::convert::source_of_field;
use crate::{Form, Shape, Signature, SqlType};

/// The types that a call gives to a signature's type variables.
#[derive(Default)]
pub(super) struct Variables {
    /// The type of each `Any<N>`.
    pub(super) bound: BTreeMap<usize, SqlType>,
    /// The type of each `Value` and `AnyType` among the arguments, in order.
    pub(super) free: Vec<SqlType>,
}

impl Variables {
    /// The type of a lone `Value` in the result: the first variable's, or else the first `Value`'s that has one.
    pub(super) fn first(&self) -> Option<&SqlType> {
        let typed = || self.free.iter().find(|ty| **ty != SqlType::Void);
        self.bound.get(&0).or_else(typed).or(self.free.last())
    }

    pub(super) fn in_order(&self) -> Vec<&SqlType> {
        self.bound.values().chain(&self.free).collect()
    }
}

/// An overload that can take a call's arguments.
pub(super) struct Match<'a> {
    pub(super) index: usize,
    /// What each argument is converted to.
    pub(super) types: Vec<SqlType>,
    pub(super) variables: Variables,
    signature: &'a Signature,
    cost: u32,
}

pub(super) enum Failure {
    NoMatch,
    /// The indices of the overloads that fit equally well.
    Ambiguous(Vec<usize>),
}

pub(super) fn resolve<'a>(
    overloads: impl Iterator<Item = &'a Signature>,
    given: &[SqlType],
) -> Result<Match<'a>, Failure> {
    let mut matches: Vec<_> = overloads
        .enumerate()
        .filter_map(|(index, overload)| try_match(index, overload, given))
        .collect();
    keep_least(&mut matches, |candidate| candidate.cost);
    // An untyped NULL fits every type, so the other arguments choose first.
    let typed: Vec<usize> =
        (0..given.len()).filter(|&place| given[place] != SqlType::Void).collect();
    let count = |candidate: &Match<'_>, test: fn(&Shape, &SqlType, &SqlType) -> bool| {
        typed
            .iter()
            .filter(|&&place| test(candidate.shape(place), &given[place], &candidate.types[place]))
            .count()
    };

    let affinity = |candidate: &Match<'_>| {
        count(candidate, |shape, from, to| !is_open(shape) && same_group(from, to))
    };
    let best = matches.iter().map(affinity).max();
    if matches.iter().filter(|candidate| Some(affinity(candidate)) == best).count() == 1 {
        matches.retain(|candidate| Some(affinity(candidate)) == best);
    }
    // Hive finds `Any` and a conversion ambiguous, and would lose digits to a float.
    if matches.iter().any(|candidate| count(candidate, |shape, _, _| is_open(shape)) > 0) {
        keep_least(&mut matches, |candidate| {
            count(candidate, |shape, from, to| !is_open(shape) && from != to)
        });
    }
    keep_least(&mut matches, |candidate| {
        count(candidate, |_, from, to| *to == SqlType::Float && !fits_float(from))
    });

    let differs = |matches: &[Match<'_>], place: usize| {
        matches.iter().any(|other| {
            converts_otherwise(&given[place], &other.types[place], &matches[0].types[place])
        })
    };
    let is_ranked =
        |place: usize| matches.iter().all(|candidate| candidate.types[place].rank().is_some());
    if typed.iter().all(|&place| is_ranked(place) || !differs(&matches, place)) {
        keep_least(&mut matches, |candidate| {
            typed.iter().filter_map(|&place| candidate.types[place].rank()).max()
        });
    }
    if typed.iter().any(|&place| differs(&matches, place)) {
        return Err(Failure::Ambiguous(matches.iter().map(|candidate| candidate.index).collect()));
    }
    // What remains differs only where there is a NULL or no argument. No key depends on the order of declaration.
    matches.into_iter().min_by_key(Match::preference).ok_or(Failure::NoMatch)
}

fn keep_least<K: Ord>(matches: &mut Vec<Match<'_>>, key: impl Fn(&Match<'_>) -> K) {
    let least = matches.iter().map(&key).min();
    matches.retain(|candidate| Some(key(candidate)) == least);
}

impl Match<'_> {
    fn shape(&self, place: usize) -> &Shape {
        &self.signature.parameter(place).shape
    }

    /// A key for the overloads that Hive's rules leave tied, which prefers the lowest-ranked types.
    fn preference(&self) -> impl Ord + use<> {
        fn rank(shape: &Shape) -> Vec<u8> {
            let own = match &shape.form {
                Form::Exact(ty) => ty.rank().unwrap_or(9),
                Form::Decimal => SqlType::Decimal(10, 0).rank().unwrap_or(9),
                Form::Text => SqlType::String.rank().unwrap_or(9),
                Form::Instant => 9,
                Form::Variable(_) | Form::Free => 11,
                _ => 10,
            };
            [own].into_iter().chain(shape.parts().into_iter().flat_map(rank)).collect()
        }
        let shapes = (0..self.types.len().max(self.signature.parameters.len()))
            .map(|place| self.shape(place));
        let (ranks, names): (Vec<_>, Vec<_>) =
            shapes.map(|shape| (rank(shape), shape.to_string())).unzip();
        (ranks, self.signature.is_variadic(), usize::MAX - self.signature.parameters.len(), names)
    }
}

/// Whether two targets differ anywhere but under `given`'s NULLs, as in `array<void>`.
fn converts_otherwise(given: &SqlType, a: &SqlType, b: &SqlType) -> bool {
    match given {
        SqlType::Void => false,
        SqlType::Array(_) | SqlType::Map(..) => {
            let targets = a.children().into_iter().zip(b.children());
            given
                .children()
                .into_iter()
                .zip(targets)
                .any(|(given, (a, b))| converts_otherwise(given, a, b))
        }
        _ => a != b,
    }
}

fn is_open(shape: &Shape) -> bool {
    matches!(shape.form, Form::Variable(_) | Form::Free) || shape.parts().into_iter().any(is_open)
}

fn same_group(a: &SqlType, b: &SqlType) -> bool {
    let groups = [SqlType::is_numeric, SqlType::is_string, SqlType::is_temporal];
    (a == b && a.is_primitive()) || groups.iter().any(|is_member| is_member(a) && is_member(b))
}

fn fits_float(ty: &SqlType) -> bool {
    matches!(ty, SqlType::TinyInt | SqlType::SmallInt | SqlType::Float)
}

fn try_match<'a>(index: usize, signature: &'a Signature, given: &[SqlType]) -> Option<Match<'a>> {
    if !signature.takes(given.len()) {
        return None;
    }
    let mut variables = Variables::default();
    let pairs =
        || given.iter().enumerate().map(|(place, ty)| (&signature.parameter(place).shape, ty));
    let cost = pairs().map(|(shape, ty)| cost(shape, ty, &mut variables)).sum::<Option<u32>>()?;
    let types = pairs().map(|(shape, ty)| target(shape, ty, &variables)).collect::<Option<_>>()?;
    Some(Match { index, types, variables, signature, cost })
}

/// 0 for the same type or a NULL, 1 for a conversion or an open type. Binds the variables on the way.
fn cost(shape: &Shape, ty: &SqlType, variables: &mut Variables) -> Option<u32> {
    let is_typed = *ty != SqlType::Void;
    match &shape.form {
        Form::Variable(variable) => {
            let bound = variables.bound.entry(*variable).or_insert(SqlType::Void);
            *bound = bound.common(ty)?;
            Some(is_typed.into())
        }
        Form::Free => {
            variables.free.push(ty.clone());
            Some(is_typed.into())
        }
        Form::Exact(_) | Form::Decimal | Form::Text | Form::Instant
            if !is_typed || shape.accepts(ty) =>
        {
            Some(0)
        }
        Form::Exact(exact) => ty.widens_to(exact).then_some(1),
        Form::Decimal => ty.is_integer().then_some(1),
        Form::Instant => None,
        Form::Text => ty.widens_to(&SqlType::String).then_some(1),
        _ => parts(shape, ty)?
            .into_iter()
            .try_fold(0, |dearest, (part, ty)| Some(cost(part, ty, variables)?.max(dearest))),
    }
}

fn target(shape: &Shape, ty: &SqlType, variables: &Variables) -> Option<SqlType> {
    Some(match &shape.form {
        Form::Variable(variable) => variables.bound.get(variable)?.clone(),
        Form::Free => ty.clone(),
        Form::Exact(exact) => exact.clone(),
        Form::Instant => SqlType::Timestamp,
        Form::Decimal => ty.as_decimal().map_or(SqlType::Decimal(10, 0), |(precision, scale)| {
            SqlType::Decimal(precision, scale)
        }),
        Form::Text => {
            if ty.is_string() {
                ty.clone()
            } else {
                SqlType::String
            }
        }
        _ => shape.with_parts(
            parts(shape, ty)?
                .into_iter()
                .map(|(part, ty)| target(part, ty, variables))
                .collect::<Option<_>>()?,
        )?,
    })
}

/// Pairs a nested shape's parts with the types that they receive.
fn parts<'a>(shape: &'a Shape, ty: &'a SqlType) -> Option<Vec<(&'a Shape, &'a SqlType)>> {
    let shapes = shape.parts();
    let types = match (&shape.form, ty) {
        (_, SqlType::Void) => vec![ty; shapes.len()],
        (Form::Array(_), SqlType::Array(_)) | (Form::Map(_), SqlType::Map(..)) => ty.children(),
        (Form::Union(_), SqlType::Union(alternatives)) => alternatives.iter().collect(),
        (Form::Struct(wanted), SqlType::Struct(fields)) if wanted.len() == fields.len() => (0
            ..wanted.len())
            .map(|place| Some(&fields[source_of_field(fields, wanted, place)?].1))
            .collect::<Option<_>>()?,
        _ => return None,
    };
    (shapes.len() == types.len()).then(|| shapes.into_iter().zip(types).collect())
}
