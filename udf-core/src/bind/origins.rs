//! Traces the strings and timestamps of a result to the arguments that it may hand back unread.

use crate::convert::source_of_field;
use crate::{Form, Origin, Shape, Signature, SqlType};

/// A string or a timestamp that lies within an `Any` or a `Value`.
#[derive(Clone, Copy)]
struct OpenLeaf {
    /// Its number among all the leaves of the arguments, or of the result.
    number: usize,
    is_timestamp: bool,
    /// `None` within a `Value`.
    variable: Option<usize>,
}

pub(super) fn origins(signature: &Signature, given: &[SqlType], result: &SqlType) -> Vec<Origin> {
    let mut origins = vec![Origin::Computed; result.leaves().len()];
    let mut wanted = Vec::new();
    walk(&signature.result, result, 0, &mut |form, number, ty| match form {
        Form::Instant => origins[number] = Origin::Instant,
        _ => wanted.extend(open_leaf(form, number, ty)),
    });
    let (mut offered, mut first) = (Vec::new(), 0);
    for (index, ty) in given.iter().enumerate().filter(|_| !wanted.is_empty()) {
        let shape = &signature.parameter(index).shape;
        walk(shape, ty, first, &mut |form, number, ty| offered.extend(open_leaf(form, number, ty)));
        first += ty.leaves().len();
    }
    let sort = |leaf: &OpenLeaf| (leaf.is_timestamp, leaf.variable);
    wanted.sort_by_key(sort);
    for leaves in wanted.chunk_by(|a, b| sort(a) == sort(b)) {
        let (is_timestamp, variable) = sort(&leaves[0]);
        let fits = |source: &&OpenLeaf| {
            source.is_timestamp == is_timestamp
                && (variable.is_none() || source.variable == variable)
        };
        let sources: Vec<usize> = offered.iter().filter(fits).map(|source| source.number).collect();
        for (place, leaf) in leaves.iter().enumerate().filter(|_| !sources.is_empty()) {
            // Where the counts agree the leaves pair up in order, as those of two structs of one type do.
            let step = if sources.len().is_multiple_of(leaves.len()) { leaves.len() } else { 1 };
            let own = sources.iter().skip(place % step).step_by(step);
            origins[leaf.number] = Origin::Passed(own.copied().collect());
        }
    }
    origins
}

fn open_leaf(form: &Form, number: usize, ty: &SqlType) -> Option<OpenLeaf> {
    let variable = match form {
        Form::Variable(variable) => Some(*variable),
        Form::Free | Form::AnyStruct => None,
        _ => return None,
    };
    let is_timestamp = *ty == SqlType::Timestamp;
    (is_timestamp || ty.is_string()).then_some(OpenLeaf { number, is_timestamp, variable })
}

/// Visits each leaf of `ty`, numbered from `first`, with the form within `shape` that it lies in.
fn walk(shape: &Shape, ty: &SqlType, first: usize, visit: &mut impl FnMut(&Form, usize, &SqlType)) {
    let (shapes, types) = (shape.parts(), ty.parts());
    if shapes.is_empty() || shapes.len() != types.len() {
        return (first..)
            .zip(ty.leaves())
            .for_each(|(number, leaf)| visit(&shape.form, number, leaf));
    }
    for (place, part) in shapes.into_iter().enumerate() {
        let source = match (&shape.form, ty) {
            (Form::Struct(wanted), SqlType::Struct(fields)) => {
                source_of_field(fields, wanted, place)
            }
            _ => None,
        };
        let source = source.unwrap_or(place);
        let before: usize = types[..source].iter().map(|ty| ty.leaves().len()).sum();
        walk(part, types[source], first + before, visit);
    }
}
