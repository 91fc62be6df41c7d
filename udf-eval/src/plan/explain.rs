//! EXPLAIN: a line for each step, in the order that rows pass, and under it the overloads chosen.

use udfkit_core::SqlType;

use super::{Input, Key, Pipeline, Step};
use crate::expr::{BoundCall, BoundExpr, Node};
use crate::sql::ast::Limit;

impl Pipeline {
    pub fn explain(&self) -> Vec<String> {
        let mut names: Vec<String> =
            self.input_columns.iter().map(|(name, _)| name.clone()).collect();
        let mut lines = match &self.input {
            Input::Nothing => vec!["One row".to_owned()],
            Input::Table { name, projection, .. } => {
                vec![format!("Scan {name} ({})", list(projection.iter().map(|&c| &names[c])))]
            }
            Input::Program(program) => {
                let mut lines = program.rows.explain();
                lines.push(format!("Transform using {}", program.command.join(" ")));
                lines
            }
            Input::UnionAll(parts) => {
                let parts = parts.iter().flat_map(|part| part.explain().into_iter().enumerate());
                let parts =
                    parts.map(|(n, line)| format!("{} {line}", if n == 0 { '-' } else { ' ' }));
                ["Union all".to_owned()].into_iter().chain(parts).collect()
            }
        };
        for stage in &self.stages {
            let key = |key: &Key| &names[key.column];
            match &stage.step {
                Step::Compute(exprs) => {
                    for expr in exprs {
                        if stage.needed[names.len()] {
                            lines.push(format!("Compute {}: {}", expr.text, expr.ty));
                            overloads(expr, &mut lines);
                        }
                        names.push(expr.text.clone());
                    }
                }
                Step::Filter(predicate) => {
                    lines.push(format!("Filter {}", predicate.text));
                    overloads(predicate, &mut lines);
                }
                Step::Print(_) => {}
                Step::Select(columns) => {
                    names = columns.iter().map(|&column| names[column].clone()).collect();
                }
                Step::Lateral { call, outer, .. } => {
                    let outer = if *outer { "outer " } else { "" };
                    lines.push(format!("Lateral view {outer}{}", call.text));
                    call_overloads(call, &mut lines);
                    if let SqlType::Struct(columns) = call.result_type() {
                        names.extend(columns.iter().map(|(name, _)| name.clone()));
                    }
                }
                Step::Aggregate { keys, calls } => {
                    let by = if keys.is_empty() { "" } else { " by " };
                    let (results, keys_text) =
                        (list(calls.iter().map(|c| &c.text)), list(keys.iter().map(key)));
                    lines.push(format!("Aggregate ({results}){by}{keys_text}"));
                    calls.iter().for_each(|call| call_overloads(call, &mut lines));
                    let results = calls.iter().map(|call| &call.text);
                    names = keys.iter().map(key).chain(results).cloned().collect();
                }
                Step::Distinct(keys) => {
                    lines.push(format!("Distinct {}", list(keys.iter().map(key))))
                }
                Step::Sort { keys, wanted } => {
                    let keys = keys.iter().map(|(by, direction)| {
                        let order = if direction.descending { " DESC" } else { "" };
                        let nulls = match (direction.descending, direction.nulls_last) {
                            (false, true) => " NULLS LAST",
                            (true, false) => " NULLS FIRST",
                            _ => "",
                        };
                        format!("{}{order}{nulls}", key(by))
                    });
                    let top = wanted.map(|rows| format!("the first {rows} ")).unwrap_or_default();
                    lines.push(format!("Sort {top}by {}", list(keys)));
                }
                Step::Limit(Limit { offset: 0, count }) => lines.push(format!("Limit {count}")),
                Step::Limit(Limit { offset, count }) => {
                    lines.push(format!("Limit {count} after {offset}"))
                }
            }
        }
        let columns = self.columns.iter().map(|(name, ty)| format!("{name} {ty}"));
        lines.push(format!("Output {}", list(columns)));
        lines
    }
}

fn list(items: impl Iterator<Item = impl ToString>) -> String {
    items.map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

fn overloads(expr: &BoundExpr, lines: &mut Vec<String>) {
    match &expr.node {
        Node::Call(call) if !call.is_cast => call_overloads(call, lines),
        Node::Convert(inner, _) => {
            overloads(inner, lines);
            lines.push(format!("  {}", conversion(&inner.text, &inner.ty, &expr.ty)));
        }
        _ => expr.children().into_iter().for_each(|child| overloads(child, lines)),
    }
}

fn call_overloads(call: &BoundCall, lines: &mut Vec<String>) {
    call.args.iter().for_each(|arg| overloads(arg, lines));
    let plan = call.site.plan();
    lines.push(format!("  {} uses {}", call.text, plan.signature));
    for (argument, ty) in call.site.arguments().iter().zip(&plan.parameter_types) {
        if argument.ty != *ty {
            lines.push(format!("    {}", conversion(&argument.text, &argument.ty, ty)));
        }
    }
}

fn conversion(text: &str, from: &SqlType, to: &SqlType) -> String {
    format!("converts {text} from {from} to {to}")
}
