//! Resolves names to the columns of FROM and to the aliases of the select list.

use std::collections::HashMap;

use udfkit_core::Result;

use super::{Planner, unknown};
use crate::sql::Location;
use crate::sql::ast::{Expr, ExprKind};

/// The columns that FROM and the lateral views give, in order, each with its table's name.
#[derive(Default)]
pub(super) struct Scope {
    columns: Vec<(Option<String>, String)>,
    by_name: HashMap<String, Vec<usize>>,
}

/// Which alias of the select list a bare name stands for, if any. It is told the name's column.
pub(super) type Aliases<'a> = &'a dyn Fn(&str, Option<usize>) -> Option<usize>;

pub(super) const NO_ALIASES: Aliases = &|_, _| None;

impl Scope {
    pub fn add<'a>(&mut self, table: Option<&String>, names: impl Iterator<Item = &'a String>) {
        for name in names {
            let name = name.to_lowercase();
            self.by_name.entry(name.clone()).or_default().push(self.columns.len());
            self.columns.push((table.cloned(), name));
        }
    }

    pub fn name(&self, column: usize) -> &String {
        &self.columns[column].1
    }

    fn is_of(&self, column: usize, table: Option<&String>) -> bool {
        table.is_none() || self.columns[column].0.as_ref() == table
    }

    fn find(&self, table: Option<&String>, name: &str) -> Vec<usize> {
        let named = self.by_name.get(name).into_iter().flatten().copied();
        named.filter(|&column| self.is_of(column, table)).collect()
    }

    fn columns_of(&self, table: Option<&String>) -> Vec<usize> {
        (0..self.columns.len()).filter(|&column| self.is_of(column, table)).collect()
    }
}

impl Planner<'_> {
    pub(super) fn resolve(&self, expr: &Expr, scope: &Scope, aliases: Aliases) -> Result<Expr> {
        let at = expr.at;
        let column = |table, name: &str| match scope.find(table, name)[..] {
            [column] => Ok(Expr::leaf(ExprKind::Column(column), at)),
            [] => {
                let known = scope.columns_of(table).into_iter().map(|column| scope.name(column));
                Err(self.source.blame(at, unknown("column", name, known)))
            }
            _ => self.fail(at, format!("`{name}` is ambiguous: several columns have that name")),
        };
        match (&expr.kind, &expr.args[..]) {
            (ExprKind::Name(name), _) => {
                match aliases(name, scope.find(None, name).first().copied()) {
                    Some(item) => Ok(Expr::leaf(ExprKind::Item(item), at)),
                    None => column(None, name),
                }
            }
            // A table and its column come before a struct and its field.
            (ExprKind::Field(name), [Expr { kind: ExprKind::Name(table), .. }])
                if !scope.find(Some(table), name).is_empty()
                    || (scope.find(None, table).is_empty()
                        && !scope.columns_of(Some(table)).is_empty()) =>
            {
                column(Some(table), name)
            }
            (ExprKind::Call { name, .. }, []) if name == "count" => {
                self.refuse(at, "count needs an argument, or `*`")
            }
            (
                ExprKind::Call { name, distinct: false },
                [Expr { kind: ExprKind::Star(None), .. }],
            ) if name == "count" => Ok(Expr::call(name, Vec::new(), at)),
            (kind, args) => {
                // An aggregate reads the rows that go into a group, which have no aliases yet.
                let aliases = if self.is_aggregate(expr) { NO_ALIASES } else { aliases };
                let mut resolved = Vec::with_capacity(args.len());
                for arg in args {
                    match &arg.kind {
                        ExprKind::Star(table) => resolved.extend(self.star(table, scope, arg.at)?),
                        _ => resolved.push(self.resolve(arg, scope, aliases)?),
                    }
                }
                Ok(Expr { kind: kind.clone(), args: resolved, at })
            }
        }
    }

    /// The columns that `*` or `table.*` stands for.
    pub(super) fn star(
        &self,
        table: &Option<String>,
        scope: &Scope,
        at: Location,
    ) -> Result<Vec<Expr>> {
        let columns = scope.columns_of(table.as_ref());
        match table {
            Some(table) if columns.is_empty() => self.fail(at, format!("unknown table `{table}`")),
            None if columns.is_empty() => self.fail(at, "`*` needs a FROM clause"),
            _ => Ok(columns
                .into_iter()
                .map(|column| Expr::leaf(ExprKind::Column(column), at))
                .collect()),
        }
    }
}
