//! Resolves the select list, and the clauses that may name its items.

use udfkit_core::{Result, Value};

use super::Planner;
use super::scope::{NO_ALIASES, Scope};
use crate::sql::ast::{self, Direction, Expr, ExprKind, Query};

/// The clauses after WHERE, with their names resolved.
pub(super) struct Clauses {
    pub items: Vec<Expr>,
    pub names: Vec<String>,
    /// Whether the select list is one call of a table function.
    pub expands: bool,
    pub keys: Vec<Expr>,
    pub having: Option<Expr>,
    pub order: Vec<(Expr, Direction)>,
}

impl Clauses {
    /// The expressions that are computed after grouping.
    pub fn outputs(&mut self) -> impl Iterator<Item = &mut Expr> {
        let order = self.order.iter_mut().map(|(key, _)| key);
        self.items.iter_mut().chain(&mut self.having).chain(order)
    }
}

impl Planner<'_> {
    pub(super) fn clauses(&self, query: &Query, scope: &Scope) -> Result<Clauses> {
        let (mut items, mut names) = (Vec::new(), Vec::new());
        for ast::Item { expr, aliases } in &query.items {
            match (&expr.kind, &aliases[..]) {
                (ExprKind::Star(table), []) => {
                    for column in self.star(table, scope, expr.at)? {
                        names.extend(column_of(&column).map(|column| scope.name(column).clone()));
                        items.push(column);
                    }
                    continue;
                }
                (_, [_, _, ..]) if !self.is_table_function(expr) => {
                    return self.fail(expr.at, "only a table function takes several aliases");
                }
                (_, [name, ..]) | (ExprKind::Name(name) | ExprKind::Field(name), []) => {
                    names.push(name.clone())
                }
                (_, []) => names.push(format!("_c{}", items.len())),
            }
            items.push(self.resolve(expr, scope, NO_ALIASES)?);
        }
        let alias = |name: &str| item_named(&names, name);

        let mut keys = Vec::new();
        for key in &query.group_by {
            let mut key = match self.position(key, items.len())? {
                Some(position) => position,
                None => self.resolve(key, scope, &|name, column| {
                    alias(name).filter(|_| column.is_none())
                })?,
            };
            inline_items(&mut key, &items);
            keys.push(key);
        }
        let having = query.having.as_ref();
        let having = having.map(|having| self.resolve(having, scope, &|name, _| alias(name)));
        let mut having = having.transpose()?;
        let is_hidden_by = |column, item: usize| *scope.name(column) == names[item];
        having.iter_mut().for_each(|having| restore_keys(having, &keys, &is_hidden_by));

        // A table function's columns are not known yet.
        let expands = matches!(&items[..], [only] if self.is_table_function(only));
        let others = [
            ("GROUP BY", !keys.is_empty()),
            ("DISTINCT", query.distinct),
            ("LATERAL VIEW", !query.lateral_views.is_empty()),
        ];
        if let Some((clause, _)) = others.iter().find(|(_, is_there)| expands && *is_there) {
            let message = format!(
                "as in Hive, a table function in the select list cannot go with {clause}: \
                 put it in a LATERAL VIEW"
            );
            return self.fail(items[0].at, message);
        }
        let order = if expands { Vec::new() } else { self.order(query, &names, scope)? };
        Ok(Clauses { items, names, expands, keys, having, order })
    }

    /// ORDER BY, over the select list's `names` and the columns in `scope`.
    pub(super) fn order(
        &self,
        query: &Query,
        names: &[String],
        scope: &Scope,
    ) -> Result<Vec<(Expr, Direction)>> {
        for key in &query.distribute_by {
            self.order_key(key, names, scope)?;
        }
        let resolve =
            |(key, direction): &(Expr, _)| Ok((self.order_key(key, names, scope)?, *direction));
        query.order_by.iter().map(resolve).collect()
    }

    fn order_key(&self, key: &Expr, names: &[String], scope: &Scope) -> Result<Expr> {
        match self.position(key, names.len())? {
            Some(position) => Ok(position),
            None => self.resolve(key, scope, &|name, _| item_named(names, name)),
        }
    }

    /// The item that a whole number stands for in GROUP BY and ORDER BY.
    fn position(&self, key: &Expr, items: usize) -> Result<Option<Expr>> {
        let ExprKind::Literal(_, Some(Value::Int(position))) = key.kind else { return Ok(None) };
        match position as usize {
            n if (1..=items).contains(&n) => Ok(Some(Expr::leaf(ExprKind::Item(n - 1), key.at))),
            n => self.fail(key.at, format!("there is no column {n}: the select list has {items}")),
        }
    }
}

/// As in Hive, of two items with one name the later counts.
fn item_named(names: &[String], name: &str) -> Option<usize> {
    names.iter().rposition(|alias| alias == name)
}

/// In HAVING an alias hides the column of its name, but not within a repetition of a key:
/// `SELECT x + 1 AS x … GROUP BY x + 1 HAVING x + 1 = 3` adds one once.
fn restore_keys(expr: &mut Expr, keys: &[Expr], is_hidden_by: &impl Fn(usize, usize) -> bool) {
    match keys.iter().find(|key| repeats(expr, key, is_hidden_by)) {
        Some(key) => *expr = Expr { at: expr.at, ..key.clone() },
        None => expr.args.iter_mut().for_each(|arg| restore_keys(arg, keys, is_hidden_by)),
    }
}

fn repeats(expr: &Expr, key: &Expr, is_hidden_by: &impl Fn(usize, usize) -> bool) -> bool {
    if let (&ExprKind::Item(item), &ExprKind::Column(column)) = (&expr.kind, &key.kind) {
        return is_hidden_by(column, item);
    }
    expr.kind == key.kind
        && expr.args.len() == key.args.len()
        && expr.args.iter().zip(&key.args).all(|(expr, key)| repeats(expr, key, is_hidden_by))
}

fn column_of(expr: &Expr) -> Option<usize> {
    if let ExprKind::Column(column) = expr.kind { Some(column) } else { None }
}

fn inline_items(expr: &mut Expr, items: &[Expr]) {
    match expr.kind {
        ExprKind::Item(item) => *expr = items[item].clone(),
        _ => expr.args.iter_mut().for_each(|arg| inline_items(arg, items)),
    }
}
