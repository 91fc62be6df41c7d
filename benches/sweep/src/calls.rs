//! Calls of every function: those of `calls.txt`, or else one for each overload.

use std::fmt;

use udfkit::{
    Argument, Bound, Column, Context, FunctionInfo, Kind, Parameter, Registry, Result, Session,
    Signature,
};

use crate::columns::{self, COLUMNS};
use crate::tables::Table;

pub struct SweepCall {
    pub function: String,
    pub kind: Kind,
    arguments: Vec<Argument>,
}

/// The calls of one function, of which there is at least one.
pub fn of(info: &FunctionInfo) -> Result<Vec<SweepCall>> {
    let is_its = |line: &&str| line.split('(').next() == Some(&info.name);
    let listed = include_str!("calls.txt").lines().filter(is_its);
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/src/calls.txt");
    let parse = |line: &str| SweepCall::parse(&line.replace("THIS_FILE", path));
    let mut calls = listed.map(parse).collect::<Result<Vec<_>>>()?;
    if calls.is_empty() {
        let mut seen = std::collections::HashSet::new();
        let texts = info.signatures.iter().flat_map(|signature| {
            ["string", "int", "array<int>"].map(|variable| derive(&info.name, signature, variable))
        });
        let registry = Registry::linked()?;
        for text in texts.flatten().filter(|text| seen.insert(text.clone())) {
            calls.extend(
                Some(SweepCall::parse(&text)?).filter(|call| call.bind(&registry, "").is_ok()),
            );
        }
    }
    if calls.is_empty() {
        return Err(format!("`{}` has no call: add one to calls.txt", info.name).into());
    }
    Ok(calls)
}

/// A call that fits a signature, with `variable` for the types that it leaves open.
fn derive(function: &str, signature: &Signature, variable: &str) -> Option<String> {
    let extra = signature.parameters.last().filter(|_| signature.is_variadic());
    let argument = |(place, Parameter { name, shape, .. }): (usize, &Parameter)| {
        let ty =
            shape.to_string().replace("T1", "int").replace('T', variable).replace("any", variable);
        Some(match (name.as_str(), ty.as_str()) {
            ("date" | "time", "string") => "time_text",
            ("places", _) => "2",
            ("count" | "n" | "days" | "months", "int") => "few",
            _ => {
                let fitting = COLUMNS.iter().filter(|column| column.1.starts_with(&ty));
                fitting.take(2).cycle().nth(place)?.0
            }
        })
    };
    let arguments = signature.parameters.iter().chain(extra).enumerate().map(argument);
    Some(format!("{function}({})", arguments.collect::<Option<Vec<_>>>()?.join(", ")))
}

impl SweepCall {
    pub fn parse(text: &str) -> Result<Self> {
        let parts = text.strip_suffix(')').and_then(|text| text.split_once('('));
        let (function, list) = parts.ok_or_else(|| format!("`{text}` is no call"))?;
        let argument = |text: &str| -> Result<_> {
            let argument = match columns::find(text) {
                Some(index) => Argument::column(COLUMNS[index].1.parse()?),
                None => {
                    let rows = Session::new()?.sql(&format!("SELECT {text}"))?;
                    let value = rows.iter().flatten();
                    Argument::constant(Column::from_values(&rows.columns()[0].1, value)?)
                }
            };
            Ok(Argument { text: text.into(), ..argument })
        };
        Ok(Self {
            function: function.into(),
            kind: Registry::linked()?.get(function)?.info().kind,
            arguments: list.split_terminator(", ").map(argument).collect::<Result<_>>()?,
        })
    }

    pub fn bind(&self, registry: &Registry, prefix: &str) -> Result<Bound> {
        let context = Context { config: bench_harness::without_reuse(), ..Context::default() };
        registry.bind(&format!("{prefix}{}", self.function), &self.arguments, &context)
    }

    /// The places in `COLUMNS` of those that it reads.
    pub fn columns(&self) -> impl Iterator<Item = usize> {
        self.arguments.iter().filter_map(|argument| columns::find(&argument.text))
    }

    /// The arguments in SQL.
    pub fn argument_list(&self) -> String {
        let texts: Vec<_> = self.arguments.iter().map(|argument| argument.text.as_str()).collect();
        texts.join(", ")
    }

    /// The arguments of each batch, as new columns that have learnt nothing from an earlier call.
    pub fn inputs(&self, table: &Table) -> Vec<Vec<Column>> {
        let column = |argument: &Argument, batch: usize| match columns::find(&argument.text) {
            Some(index) => table.column(index)[batch].clone(),
            None => argument.constant.clone().expect("a literal is a constant"),
        };
        let batch = |batch| self.arguments.iter().map(|argument| column(argument, batch)).collect();
        (0..table.batches().count()).map(batch).collect()
    }
}

impl fmt::Display for SweepCall {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{}({})", self.function, self.argument_list()))
    }
}
