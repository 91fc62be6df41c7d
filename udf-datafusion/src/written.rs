//! A call's arguments as the query has them, before DataFusion folds and retypes them.

use datafusion::common::tree_node::TreeNode;
use datafusion::common::{DFSchema, ScalarValue};
use datafusion::logical_expr::Expr;
use datafusion::logical_expr::simplify::SimplifyContext;
use datafusion::optimizer::simplify_expressions::ExprSimplifier;

use crate::settings::Query;

/// What an argument's expression says, beyond its type.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Written {
    pub constant: Option<ScalarValue>,
    /// DataFusion's whole literals are `bigint` and Hive's are `int`, so `n + 1` may be meant as one.
    pub has_whole_literal: bool,
}

impl Written {
    pub fn of(argument: &Expr, query: Option<&Query>) -> Self {
        let is_whole = |expr: &Expr| Ok(matches!(expr, Expr::Literal(ScalarValue::Int64(_), _)));
        let is_literal = matches!(argument, Expr::Literal(..));
        let has_whole_literal = !is_literal && argument.exists(is_whole).unwrap_or(false);
        Self { constant: fold(argument, query), has_whole_literal }
    }

    pub fn value(constant: Option<&ScalarValue>) -> Self {
        Self { constant: constant.cloned(), has_whole_literal: false }
    }
}

/// The value of a constant expression. One that fails is left to fail when a row needs it.
fn fold(expr: &Expr, query: Option<&Query>) -> Option<ScalarValue> {
    if expr.any_column_refs() {
        return None;
    }
    let options = query.map(|query| query.options.clone()).unwrap_or_default();
    let simplifier = ExprSimplifier::new(
        SimplifyContext::builder().with_config_options(options).with_current_time().build(),
    );
    let coerced = simplifier.coerce(expr.clone().unalias_nested().data, &DFSchema::empty()).ok()?;
    simplifier.simplify(coerced).ok()?.as_literal().cloned()
}
