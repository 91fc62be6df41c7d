//! The statements that the evaluator runs. Names are in lower case and strings are unescaped.

use std::rc::Rc;

use udfkit_core::{SqlType, Value};

use super::source::Location;

pub(crate) enum Statement {
    Query(Query),
    Explain(Query),
    DescribeQuery(Query),
    DescribeTable(String),
    DescribeFunction {
        name: String,
        extended: bool,
    },
    /// SHOW FUNCTIONS, with its LIKE pattern.
    ShowFunctions(Option<String>),
    /// SHOW TABLES, with its LIKE pattern.
    ShowTables(Option<String>),
    CreateTable {
        definition: Box<Definition>,
        if_not_exists: bool,
    },
    DropTable(String),
    LoadData {
        path: String,
        table: String,
        overwrite: bool,
    },
    Set {
        key: String,
        value: String,
    },
    /// SET with no value: one setting, or all of them.
    ShowSettings(Option<String>),
    Resource(ResourceStatement),
}

#[derive(Clone, Copy)]
pub(crate) enum Resource {
    Jar,
    File,
}

pub(crate) enum ResourceStatement {
    /// ADD, like DELETE below, holds its paths as they were written.
    Add(Resource, String),
    Delete(Resource, String),
    List(Resource),
    CreateFunction {
        name: String,
        class: String,
        using: Vec<(Resource, String)>,
    },
    DropFunction {
        name: String,
        if_exists: bool,
    },
}

/// A CREATE TABLE statement.
#[derive(Clone, Debug, Default)]
pub(crate) struct Definition {
    pub name: String,
    pub columns: Vec<(String, SqlType)>,
    pub partitions: Vec<(String, SqlType)>,
    pub row_format: Option<RowFormat>,
    pub stored_as: Option<String>,
    pub location: Option<String>,
    pub properties: Vec<(String, String)>,
}

/// A ROW FORMAT clause. As in Hive, DELIMITED and its clauses stand for a SerDe and its properties.
#[derive(Clone, Debug)]
pub(crate) struct RowFormat {
    pub class: String,
    pub properties: Vec<(String, String)>,
}

#[derive(Default)]
pub(crate) struct Query {
    pub distinct: bool,
    pub items: Vec<Item>,
    pub from: Option<Relation>,
    pub lateral_views: Vec<LateralView>,
    pub filter: Option<Expr>,
    pub group_by: Vec<Expr>,
    pub having: Option<Expr>,
    pub distribute_by: Vec<Expr>,
    pub order_by: Vec<(Expr, Direction)>,
    pub limit: Option<Limit>,
}

pub(crate) struct Item {
    pub expr: Expr,
    /// The names after AS. Only a table function has more than one.
    pub aliases: Vec<String>,
}

pub(crate) struct Relation {
    pub input: FromItem,
    pub alias: Option<String>,
    pub at: Location,
}

pub(crate) enum FromItem {
    Table(String),
    /// The path of files that say what their columns are.
    Files(String),
    /// A sub-query, or a query named by WITH, which may stand in many places.
    Query(Rc<Query>),
    UnionAll(Vec<Query>),
    /// What a program makes of a query's rows.
    Transform(Box<Query>, Box<Transform>),
}

pub(crate) struct Transform {
    /// The program and its arguments.
    pub command: Vec<String>,
    pub input_format: Option<RowFormat>,
    /// The columns after AS, or none without that clause.
    pub columns: Vec<(String, SqlType)>,
    pub output_format: Option<RowFormat>,
    pub at: Location,
}

pub(crate) struct LateralView {
    pub call: Expr,
    pub outer: bool,
    pub alias: Option<String>,
    pub columns: Vec<String>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Direction {
    pub descending: bool,
    pub nulls_last: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Limit {
    pub offset: usize,
    pub count: usize,
}

#[derive(Clone)]
pub(crate) struct Expr {
    pub kind: ExprKind,
    pub args: Vec<Expr>,
    pub at: Location,
}

#[derive(Clone, PartialEq)]
pub(crate) enum ExprKind {
    Literal(SqlType, Option<Value>),
    Name(String),
    /// `*`, or `table.*`.
    Star(Option<String>),
    /// `.name` after the one argument, which may turn out to be a table.
    Field(String),
    /// A function or an operator.
    Call {
        name: String,
        distinct: bool,
    },
    /// The arguments are the operand if there is one, each WHEN and THEN, and the ELSE.
    Case {
        operand: bool,
    },
    /// A column of the input, which the planner puts in place of a name.
    Column(usize),
    /// An item of the select list, which the planner puts in place of its alias.
    Item(usize),
}

impl Expr {
    pub fn leaf(kind: ExprKind, at: Location) -> Self {
        Self { kind, args: Vec::new(), at }
    }

    pub fn call(name: &str, args: Vec<Expr>, at: Location) -> Self {
        Self { kind: ExprKind::Call { name: name.to_owned(), distinct: false }, args, at }
    }

    pub fn null(at: Location) -> Self {
        Self::leaf(ExprKind::Literal(SqlType::Void, None), at)
    }

    pub fn string(text: String, at: Location) -> Self {
        Self::leaf(ExprKind::Literal(SqlType::String, Some(Value::String(text))), at)
    }

    /// Replaces each outermost part for which `replace` has a replacement.
    pub fn rewrite<E>(
        &mut self,
        replace: &mut impl FnMut(&Expr) -> Result<Option<ExprKind>, E>,
    ) -> Result<(), E> {
        match replace(self)? {
            Some(kind) => *self = Self::leaf(kind, self.at),
            None => self.args.iter_mut().try_for_each(|arg| arg.rewrite(replace))?,
        }
        Ok(())
    }

    pub fn contains(&self, wanted: &impl Fn(&Expr) -> bool) -> bool {
        wanted(self) || self.args.iter().any(|arg| arg.contains(wanted))
    }
}

/// Equality ignores where in the statement an expression stands.
impl PartialEq for Expr {
    fn eq(&self, other: &Self) -> bool {
        self.kind == other.kind && self.args == other.args
    }
}
