//! A function that is linked into the program: its declarations, checked and described.

use crate::declare::{Declaration, Overload, TypeDoc};
use crate::error::bail;
use crate::loops::Description;
use crate::types::join;
use crate::{Form, FunctionInfo, Kind, Result, Shape, Signature};

/// The crate whose functions a user's may shadow.
const BUILTIN_CRATE: &str = "udfkit_std";

pub(super) struct Linked {
    pub(super) info: FunctionInfo,
    pub(super) candidates: Vec<Candidate>,
}

pub(super) struct Candidate {
    pub(super) declaration: &'static Declaration,
    pub(super) overload: Overload,
    /// The method's own, but with the result of `terminate` or `close` where that is the function's.
    pub(super) description: Description,
    pub(super) signature: Signature,
}

/// Every linked function. The aggregates of one name in one module are one function's overloads.
pub(super) fn link_all() -> Result<Vec<Linked>> {
    let mut declarations: Vec<&'static Declaration> =
        inventory::iter::<Declaration>.into_iter().collect();
    declarations
        .sort_by_key(|declaration| (declaration.name, declaration.module, declaration.location));
    let is_same_function = |a: &&Declaration, b: &&Declaration| {
        (a.name, a.module, a.kind) == (b.name, b.module, b.kind)
            && (a.kind == Kind::Aggregate || (a.item, a.location) == (b.item, b.location))
    };
    let link = |parts: &[&'static Declaration]| {
        Linked::new(parts).map_err(|error| {
            error.context(format_args!("{} at {}", origin(parts[0]), location(parts[0])))
        })
    };
    declarations.chunk_by(is_same_function).map(link).collect()
}

pub(super) fn origin(declaration: &Declaration) -> String {
    format!("{}::{}", declaration.module, declaration.item)
}

fn location(declaration: &Declaration) -> String {
    format!("{}:{}", declaration.location.0, declaration.location.1)
}

impl Linked {
    fn new(parts: &[&'static Declaration]) -> Result<Self> {
        let overloads = parts.iter().flat_map(|&declaration| {
            declaration.overloads.iter().map(move |&overload| (declaration, overload))
        });
        let mut candidates = overloads
            .map(|(declaration, overload)| Candidate::new(declaration, overload))
            .collect::<Result<Vec<_>>>()?;
        // Link order varies, so the overloads of a generic `impl` are put in a fixed order.
        if parts.len() > 1 {
            candidates.sort_by_cached_key(|candidate| {
                (candidate.declaration.location, candidate.parameter_types())
            });
        }
        let types: Vec<String> = candidates.iter().map(Candidate::parameter_types).collect();
        for (index, candidate) in candidates.iter().enumerate() {
            if let Some(earlier) =
                types[..index].iter().position(|earlier| *earlier == types[index])
            {
                let (first, second) =
                    (origin(candidates[earlier].declaration), origin(candidate.declaration));
                let whose = if first == second {
                    String::new()
                } else {
                    format!(", in {first} and {second}")
                };
                bail!(
                    "two overloads of `{}` take ({}){whose}: remove one",
                    candidate.declaration.name,
                    types[index]
                );
            }
        }
        let mut docs: Vec<String> =
            parts.iter().map(|part| doc_of(part)).filter(|doc| !doc.is_empty()).collect();
        docs.dedup();
        let mut aliases: Vec<String> =
            parts.iter().flat_map(|part| part.aliases).map(|&alias| alias.to_owned()).collect();
        aliases.sort();
        aliases.dedup();
        let info = FunctionInfo {
            name: parts[0].name.to_owned(),
            aliases,
            class: parts.iter().find_map(|part| part.class).map(str::to_owned),
            kind: parts[0].kind,
            doc: docs.join("\n\n"),
            signatures: candidates.iter().map(|candidate| candidate.signature.clone()).collect(),
            volatile: candidates.iter().any(|candidate| {
                candidate.declaration.kind == Kind::Scalar && !candidate.is_pure()
            }),
            pure: candidates.iter().all(Candidate::is_pure),
            builtin: parts[0].module.split("::").next() == Some(BUILTIN_CRATE),
            origin: origin(parts[0]),
        };
        Ok(Self { info, candidates })
    }
}

fn doc_of(declaration: &Declaration) -> String {
    let of_type = || {
        inventory::iter::<TypeDoc>
            .into_iter()
            .find(|ty| (ty.module, ty.item) == (declaration.module, declaration.item))
    };
    let pieces = if declaration.doc.is_empty() {
        of_type().map_or(&[][..], |ty| ty.doc)
    } else {
        declaration.doc
    };
    let lines = pieces
        .iter()
        .flat_map(|piece| piece.split('\n'))
        .map(|line| line.strip_prefix(' ').unwrap_or(line).trim_end_matches('\r'));
    join(lines, "\n").trim().to_owned()
}

impl Candidate {
    fn new(declaration: &'static Declaration, overload: Overload) -> Result<Self> {
        let mut description = Description::of(overload.run)?;
        if description.parameters.iter().rev().skip(1).any(|parameter| parameter.is_variadic) {
            bail!("a `Variadic` must be the last parameter");
        }
        if declaration.kind != Kind::Scalar
            && description.parameters.iter().any(|parameter| parameter.is_lazy)
        {
            bail!("only a scalar function can take a `Lazy`");
        }
        if let Some((_, terminate)) = declaration.aggregate {
            description.result = Description::of(terminate)?.result;
        }
        if let Some(close) = declaration.close {
            let (processed, closed) = (&description.result, Description::of(close)?.result);
            if processed.is_void() {
                description.result = closed;
            } else if !closed.is_void()
                && row_types(processed) != row_types(&closed)
                && declaration.columns.is_none()
            {
                bail!("`process` gives rows of {processed}, but `close` gives rows of {closed}");
            }
        }
        let (named, given) =
            (declaration.column_names.len(), row_columns(&description.result, &[]).len());
        if named > 0 && named != given {
            bail!("`columns` has {named} names, but a row has {given} columns");
        }
        let mut parameters = description.parameters.clone();
        parameters
            .iter_mut()
            .zip(overload.parameters)
            .for_each(|(parameter, &name)| parameter.name = name.into());
        let gives_rows = declaration.kind == Kind::Table;
        let result = match &description.result {
            row if gives_rows && row.form != Form::AnyStruct => {
                Form::Struct(row_columns(row, declaration.column_names)).into()
            }
            result => result.clone(),
        };
        let signature = Signature { parameters, result, gives_rows };
        Ok(Self { declaration, overload, description, signature })
    }

    pub(super) fn is_stateful(&self) -> bool {
        self.declaration.kind != Kind::Aggregate
            && (self.overload.mutates || self.declaration.close.is_some())
    }

    pub(super) fn is_pure(&self) -> bool {
        !self.declaration.volatile && !self.is_stateful()
    }

    fn parameter_types(&self) -> String {
        let types =
            join(self.description.parameters.iter().map(|parameter| &parameter.shape), ", ");
        if self.signature.is_variadic() { types + "..." } else { types }
    }
}

/// A table function's columns: a struct's or a tuple's fields, or else the row itself as `col`.
pub(super) fn row_columns(row: &Shape, names: &[&str]) -> Vec<(String, Shape)> {
    let mut columns = match &row.form {
        Form::Struct(fields) => fields.clone(),
        _ => vec![("col".to_owned(), row.clone())],
    };
    columns.iter_mut().zip(names).for_each(|(column, name)| column.0 = name.to_lowercase());
    columns
}

fn row_types(row: &Shape) -> (bool, String) {
    (
        matches!(row.form, Form::Struct(_)),
        join(row_columns(row, &[]).iter().map(|(_, shape)| shape), ","),
    )
}
