//! Plans one SELECT, clause by clause.

use udfkit_core::{Error, Kind as FunctionKind, Result, SqlType, Value};

use super::scope::{NO_ALIASES, Scope};
use super::{Input, Pipeline, Planner, Step, find_table};
use crate::sql::Location;
use crate::sql::ast::{self, Direction, Expr, Kind, Query};

/// WITH lets a short statement name exponentially many.
const MAX_QUERIES: usize = 1000;

/// How many SELECTs and lateral views a statement has used.
#[derive(Default)]
pub(super) struct Budget(usize);

/// What reads a query's rows.
#[derive(Clone, Copy)]
pub(super) struct Reader {
    sees_order: bool,
}

impl Reader {
    pub const USER: Self = Self { sees_order: true };
}

/// The clauses after WHERE, with their names resolved.
struct Clauses {
    items: Vec<Expr>,
    names: Vec<String>,
    keys: Vec<Expr>,
    having: Option<Expr>,
    order: Vec<(Expr, Direction)>,
}

impl Planner<'_> {
    pub(super) fn query(
        &self,
        query: &Query,
        reader: Reader,
        budget: &mut Budget,
    ) -> Result<Pipeline> {
        budget.0 += 1 + query.lateral_views.len();
        if budget.0 > MAX_QUERIES {
            let message = format!("a statement has over {MAX_QUERIES} SELECTs and lateral views");
            return self.fail(query.items[0].expr.at, message);
        }
        let outputs = query.items.iter().map(|item| &item.expr).chain(&query.having);
        let mut outputs = outputs.chain(query.order_by.iter().map(|(key, _)| key));
        let grouped = !query.group_by.is_empty()
            || outputs.any(|output| output.contains(&|part| self.is_aggregate(part)));
        let sees_order = reader.sees_order || query.limit.is_some();

        let inner = Reader { sees_order: sees_order && !grouped && query.order_by.is_empty() };
        let (mut pipeline, scope) = self.rows(query, inner, budget)?;
        let mut clauses = self.clauses(query, &scope)?;
        if grouped {
            let Clauses { items, keys, having, order, .. } = &mut clauses;
            let outputs =
                items.iter_mut().chain(having).chain(order.iter_mut().map(|(key, _)| key));
            self.group(&mut pipeline, keys, outputs)?;
        } else if let Some(having) = &clauses.having {
            return self.fail(having.at, "HAVING needs GROUP BY or an aggregate: use WHERE");
        }

        // The column of each item, once it is computed.
        let mut computed = vec![None; clauses.items.len()];
        if let Some(having) = clauses.having.take() {
            let at = having.at;
            let having = self.bind_output(having, &clauses.items, &mut computed, &mut pipeline)?;
            pipeline.push(Step::Filter(self.condition("HAVING", having, at)?));
        }
        let expands = matches!(&clauses.items[..], [only] if self.is_table_function(only));
        let ordered = !query.order_by.is_empty();
        // With none of these, LIMIT can come first, and spare the rows that it drops.
        let reshaped = expands || query.distinct || ordered;
        if sees_order && !ordered && !clauses.keys.is_empty() {
            // Hive's groups come in the order of their keys.
            let keys = (0..clauses.keys.len()).map(|column| (column, Direction::default()));
            pipeline.sort(keys.collect(), query.limit.filter(|_| !reshaped));
        }
        if let Some(limit) = query.limit.filter(|_| !reshaped) {
            pipeline.push(Step::Limit(limit));
        }

        let Clauses { mut items, mut names, mut order, .. } = clauses;
        let mut columns = Vec::new();
        if expands {
            let aliases = &query.items[0].aliases;
            let first = pipeline.columns.len();
            self.lateral(&items[0], false, aliases, &mut pipeline)?;
            columns.extend(first..pipeline.columns.len());
            names = pipeline.columns[first..].iter().map(|(name, _)| name.clone()).collect();
            items = columns.iter().map(|&c| Expr::leaf(Kind::Column(c), items[0].at)).collect();
            let mut scope = Scope::default();
            scope.add(None, names.iter());
            for (key, direction) in &query.order_by {
                let key = self.order_key(key, &names, &scope)?;
                order.push((key, *direction));
            }
        } else {
            for item in 0..items.len() {
                columns.push(self.item_column(item, &items, &mut computed, &mut pipeline)?);
            }
        }
        if query.distinct || expands {
            for (key, _) in order.iter_mut().filter(|_| !expands) {
                self.over_items(key, &items)?;
            }
            pipeline.select(columns, names.clone());
            columns = (0..names.len()).collect();
            if query.distinct {
                pipeline.push(Step::Distinct(columns.iter().map(|&c| pipeline.key(c)).collect()));
            }
        }

        let mut computed: Vec<_> = columns.iter().copied().map(Some).collect();
        let mut keys = Vec::new();
        for (key, direction) in order {
            let key = self.bind_output(key, &items, &mut computed, &mut pipeline)?;
            keys.push((pipeline.compute(key), direction));
        }
        if !keys.is_empty() {
            pipeline.sort(keys, query.limit);
        }
        if let Some(limit) = query.limit.filter(|_| reshaped) {
            pipeline.push(Step::Limit(limit));
        }
        pipeline.select(columns, names);
        Ok(pipeline)
    }

    /// FROM, the lateral views and WHERE.
    fn rows(
        &self,
        query: &Query,
        reader: Reader,
        budget: &mut Budget,
    ) -> Result<(Pipeline, Scope)> {
        let mut scope = Scope::default();
        let mut pipeline = Pipeline::new(Input::Nothing, Vec::new());
        if let Some(ast::Relation { input, alias, at }) = &query.from {
            pipeline = match input {
                ast::Input::Table(name) => {
                    let table = find_table(self.tables, name);
                    let table = table.map_err(|error| self.source.blame(*at, error))?.clone();
                    let columns = table.columns().to_vec();
                    let name = name.clone();
                    Pipeline::new(Input::Table { name, table, projection: Vec::new() }, columns)
                }
                ast::Input::Query(query) => self.query(query, reader, budget)?,
                ast::Input::UnionAll(parts) => {
                    let parts = parts.iter().map(|part| self.query(part, reader, budget));
                    self.union(parts.collect::<Result<_>>()?, *at)?
                }
            };
            scope.add(alias.as_ref(), pipeline.columns.iter().map(|(name, _)| name));
        }
        for view in &query.lateral_views {
            let first = pipeline.columns.len();
            let call = self.resolve(&view.call, &scope, NO_ALIASES)?;
            self.lateral(&call, view.outer, &view.columns, &mut pipeline)?;
            scope.add(view.alias.as_ref(), pipeline.columns[first..].iter().map(|(name, _)| name));
        }
        if let Some(filter) = &query.filter {
            let predicate =
                self.bind(&self.resolve(filter, &scope, NO_ALIASES)?, &pipeline.columns)?;
            pipeline.push(Step::Filter(self.condition("WHERE", predicate, filter.at)?));
        }
        Ok((pipeline, scope))
    }

    fn union(&self, mut parts: Vec<Pipeline>, at: Location) -> Result<Pipeline> {
        let mut columns = parts[0].columns.clone();
        for part in &parts {
            if part.columns.len() != columns.len() {
                let (first, other) = (columns.len(), part.columns.len());
                return self.fail(at, format!("UNION joins {first} columns to {other}"));
            }
            for ((name, ty), (_, other)) in columns.iter_mut().zip(&part.columns) {
                // Unlike CASE, UNION does not turn other types into strings.
                let alike =
                    ty.is_string() == other.is_string() || [&*ty, other].contains(&&SqlType::Void);
                match ty.common(other).filter(|_| alike) {
                    Some(common) => *ty = common,
                    None => {
                        return self
                            .fail(at, format!("UNION cannot mix {ty} and {other} in `{name}`"));
                    }
                }
            }
        }
        for part in &mut parts {
            let mut converted = Vec::new();
            for (column, (_, ty)) in columns.iter().enumerate() {
                let value = self.bind(&Expr::leaf(Kind::Column(column), at), &part.columns)?;
                converted.push(part.compute(self.convert(value, ty, at)?));
            }
            part.select(converted, columns.iter().map(|(name, _)| name.clone()));
        }
        Ok(Pipeline::new(Input::UnionAll(parts), columns))
    }

    fn is_table_function(&self, expr: &Expr) -> bool {
        self.kind_of(expr) == Some(FunctionKind::Table)
    }

    /// Appends the columns of a table function, under `aliases` if there are any.
    fn lateral(
        &self,
        call: &Expr,
        outer: bool,
        aliases: &[String],
        pipeline: &mut Pipeline,
    ) -> Result<()> {
        let at = call.at;
        let Kind::Call { name, distinct: false } = &call.kind else {
            return self.fail(at, "expected a plain call of a table function");
        };
        let args = self.bind_all(&call.args, &pipeline.columns)?;
        let call = self.call(name, FunctionKind::Table, args, at)?;
        let SqlType::Struct(mut columns) = call.result_type().clone() else {
            return self.fail(at, format!("the table function {name} has no columns"));
        };
        if !aliases.is_empty() && aliases.len() != columns.len() {
            let names: Vec<_> = columns.iter().map(|(name, _)| &**name).collect();
            let (names, given) = (names.join(", "), aliases.len());
            return self
                .fail(at, format!("{name} gives the columns ({names}), but AS names {given}"));
        }
        columns.iter_mut().zip(aliases).for_each(|((name, _), alias)| name.clone_from(alias));
        let beside = pipeline.columns.iter().map(|(_, ty)| ty.clone()).collect();
        pipeline.columns.extend(columns);
        pipeline.push(Step::Lateral { call, outer, beside });
        Ok(())
    }

    fn clauses(&self, query: &Query, scope: &Scope) -> Result<Clauses> {
        let (mut items, mut names) = (Vec::new(), Vec::new());
        for ast::Item { expr, aliases } in &query.items {
            match (&expr.kind, &aliases[..]) {
                (Kind::Star(table), []) => {
                    for column in self.star(table, scope, expr.at)? {
                        names.extend(column_of(&column).map(|column| scope.name(column).clone()));
                        items.push(column);
                    }
                    continue;
                }
                (_, [_, _, ..]) if !self.is_table_function(expr) => {
                    return self.fail(expr.at, "only a table function takes several aliases");
                }
                (_, [name, ..]) | (Kind::Name(name) | Kind::Field(name), []) => {
                    names.push(name.clone())
                }
                (_, []) => names.push(format!("_c{}", items.len())),
            }
            items.push(self.resolve(expr, scope, NO_ALIASES)?);
        }
        let alias = |name: &str| names.iter().position(|alias| alias == name);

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
        let is_key =
            |column| keys.iter().any(|key| column_of(key).is_some_and(|c| Some(c) == column));
        let unless_key = |name: &str, column| alias(name).filter(|_| !is_key(column));
        let having = query.having.as_ref().map(|having| self.resolve(having, scope, &unless_key));
        let having = having.transpose()?;

        let mut order = Vec::new();
        // A table function's columns are not known yet.
        if !matches!(&items[..], [only] if self.is_table_function(only)) {
            for (key, direction) in &query.order_by {
                order.push((self.order_key(key, &names, scope)?, *direction));
            }
            for key in &query.distribute_by {
                self.order_key(key, &names, scope)?;
            }
        }
        Ok(Clauses { items, names, keys, having, order })
    }

    fn order_key(&self, key: &Expr, names: &[String], scope: &Scope) -> Result<Expr> {
        match self.position(key, names.len())? {
            Some(position) => Ok(position),
            None => self.resolve(key, scope, &|name, _| names.iter().position(|n| n == name)),
        }
    }

    /// The item that a whole number stands for in GROUP BY and ORDER BY.
    fn position(&self, key: &Expr, items: usize) -> Result<Option<Expr>> {
        let Kind::Literal(_, Some(Value::Int(position))) = key.kind else { return Ok(None) };
        match position as usize {
            n if (1..=items).contains(&n) => Ok(Some(Expr::leaf(Kind::Item(n - 1), key.at))),
            n => self.fail(key.at, format!("there is no column {n}: the select list has {items}")),
        }
    }

    /// Makes a key of a SELECT DISTINCT read only the select list.
    fn over_items(&self, key: &mut Expr, items: &[Expr]) -> Result<()> {
        key.rewrite(&mut |part| match (&part.kind, items.iter().position(|item| item == part)) {
            (Kind::Literal(..), _) => Ok(None),
            (_, Some(item)) => Ok(Some(Kind::Item(item))),
            (Kind::Column(_), None) => {
                self.fail(part.at, "with SELECT DISTINCT, ORDER BY may use only the select list")
            }
            _ => Ok(None),
        })
    }

    /// Binds an expression that may read items. Each is computed once, as it may be volatile.
    fn bind_output(
        &self,
        mut expr: Expr,
        items: &[Expr],
        computed: &mut [Option<usize>],
        pipeline: &mut Pipeline,
    ) -> Result<super::Expr> {
        expr.rewrite(&mut |part| {
            let Kind::Item(item) = part.kind else { return Ok::<_, Error>(None) };
            Ok(Some(Kind::Column(self.item_column(item, items, computed, pipeline)?)))
        })?;
        self.bind(&expr, &pipeline.columns)
    }

    fn item_column(
        &self,
        item: usize,
        items: &[Expr],
        computed: &mut [Option<usize>],
        pipeline: &mut Pipeline,
    ) -> Result<usize> {
        if let Some(column) = computed[item] {
            return Ok(column);
        }
        let expr = self.bind(&items[item], &pipeline.columns)?;
        Ok(*computed[item].insert(pipeline.compute(expr)))
    }
}

impl Pipeline {
    fn sort(&mut self, keys: Vec<(usize, Direction)>, limit: Option<ast::Limit>) {
        let keys = keys.into_iter().map(|(column, direction)| (self.key(column), direction));
        let wanted = limit.map(|limit| limit.offset.saturating_add(limit.count));
        self.push(Step::Sort { keys: keys.collect(), wanted });
    }
}

fn column_of(expr: &Expr) -> Option<usize> {
    if let Kind::Column(column) = expr.kind { Some(column) } else { None }
}

fn inline_items(expr: &mut Expr, items: &[Expr]) {
    match expr.kind {
        Kind::Item(item) => *expr = items[item].clone(),
        _ => expr.args.iter_mut().for_each(|arg| inline_items(arg, items)),
    }
}
