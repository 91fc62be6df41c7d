//! The input when the user gives none: a table of edge values, with columns that fit the signature.

use std::collections::HashSet;

use fastrand::Rng;
use udfkit_core::{Error, Form, FunctionInfo, Kind, Result, Shape, Signature, SqlType};

use super::call::Call;
use super::edges::{edges, one_at_a_time, random};
use crate::tokens::{self, quote_name};

pub type Columns = Vec<(String, SqlType)>;

/// The column by which an aggregate's rows are grouped.
pub const GROUP: &str = "udfkit_group";
const ROWS_A_GROUP: usize = 4;
/// With several, an aggregate has states to merge.
const PARTITIONS: usize = 4;

/// Reads `zip INT, tags MAP<STRING, INT>`.
pub fn parse_columns(text: &str) -> Result<Columns> {
    let mut columns = Vec::new();
    let nodes = tokens::parse(text)?;
    let mut items = tokens::items(&nodes).into_iter();
    while let Some(item) = items.next() {
        let name = item.first().and_then(tokens::Node::name).ok_or("expected a column's name")?;
        let mut ty = tokens::text(&item[1..]);
        while ty.matches('<').count() > ty.matches('>').count()
            && let Some(more) = items.next()
        {
            ty = format!("{ty},{}", tokens::text(more));
        }
        columns.push((name, ty.parse()?));
    }
    Ok(columns)
}

/// The columns for each overload that takes as many arguments as the call has.
pub fn columns_by_overload(function: &FunctionInfo, call: &Call) -> Result<Vec<Columns>> {
    let fits = |signature: &&Signature| {
        let (given, wanted) = (call.columns.len(), signature.parameters.len());
        given == wanted || signature.is_variadic() && given + 1 >= wanted
    };
    let mut all = Vec::new();
    for signature in function.signatures.iter().filter(fits) {
        let mut columns = Columns::new();
        for (position, name) in call.columns.iter().enumerate() {
            if let Some(name) =
                name.as_ref().filter(|name| columns.iter().all(|(other, _)| other != *name))
            {
                let ty = type_of(&signature.parameter(position).shape).ok_or_else(|| {
                    format!(
                        "the signature does not tell the type of `{name}`: give it with --columns"
                    )
                })?;
                columns.push((name.clone(), ty));
            }
        }
        if !all.contains(&columns) {
            all.push(columns);
        }
    }
    if all.is_empty() {
        let choices: String = function
            .signatures
            .iter()
            .map(|signature| format!("\n  {}{signature}", call.name))
            .collect();
        return Err(Error::new(format_args!(
            "no overload takes {} arguments. There are:{choices}",
            call.columns.len()
        )));
    }
    Ok(all)
}

/// Where a parameter takes any type, it gets strings.
fn type_of(shape: &Shape) -> Option<SqlType> {
    Some(match &shape.form {
        Form::Exact(ty) => ty.clone(),
        Form::Decimal => SqlType::Decimal(18, 4),
        Form::Text | Form::Variable(_) | Form::Free => SqlType::String,
        Form::Instant => SqlType::Timestamp,
        Form::Array(item) => SqlType::array(type_of(item)?),
        Form::Map(entry) => SqlType::map(type_of(&entry[0])?, type_of(&entry[1])?),
        Form::Struct(fields) => {
            let field = |(name, shape): &(String, Shape)| Some((name.clone(), type_of(shape)?));
            SqlType::Struct(fields.iter().map(field).collect::<Option<_>>()?)
        }
        Form::AnyStruct | Form::Union(_) => return None,
    })
}

/// A query that gives every edge value once, and then mixes them with random ones, up to `count` rows.
pub fn query(columns: &Columns, kind: Kind, count: usize, seed: u64) -> Result<String> {
    let rng = &mut Rng::with_seed(seed);
    let edges = columns.iter().map(|(_, ty)| edges(ty)).collect::<Result<Vec<_>>>()?;
    let mut rows = one_at_a_time(&edges);
    // Each of these is a group of its own, which makes for the smallest examples.
    let alone = rows.len();
    let mut seen: HashSet<_> = rows.iter().cloned().collect();
    // A type may have too few values for `count` different rows.
    for _ in 0..count * 4 {
        let value = |((_, ty), edges): (&(String, SqlType), &Vec<String>)| {
            if rng.u8(..3) == 0 { edges[rng.usize(..edges.len())].clone() } else { random(ty, rng) }
        };
        let row: Vec<_> = columns.iter().zip(&edges).map(value).collect();
        if rows.len() < count && (kind == Kind::Aggregate || seen.insert(row.clone())) {
            rows.push(row);
        }
    }
    let groups = (rows.len() - alone).div_ceil(ROWS_A_GROUP);
    let rows = rows.into_iter().enumerate().map(|(index, mut row)| {
        row.push(if index < alone { index } else { alone + rng.usize(..groups) }.to_string());
        format!("({})", row.join(", "))
    });
    let names = columns.iter().map(|(name, _)| quote_name(name)).chain([GROUP.to_owned()]);
    Ok(format!(
        "SELECT /*+ REPARTITION({PARTITIONS}) */ * FROM VALUES {} AS edges({})",
        rows.collect::<Vec<_>>().join(", "),
        names.collect::<Vec<_>>().join(", ")
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn generate(columns: &str, count: usize, seed: u64) -> String {
        query(&parse_columns(columns).unwrap(), Kind::Scalar, count, seed).unwrap()
    }

    #[test]
    fn a_type_may_hold_commas() {
        let columns = parse_columns("`a b` MAP<STRING, ARRAY<DECIMAL(5, 2)>>, n int").unwrap();
        let shown: Vec<_> = columns.iter().map(|(name, ty)| format!("{name}: {ty}")).collect();
        assert_eq!(shown, ["a b: map<string,array<decimal(5,2)>>", "n: int"]);
        assert!(parse_columns("a map<string, b").is_err());
    }

    #[test]
    fn the_seed_decides_the_rows() {
        let columns = "s string, m map<int,double>";
        assert_eq!(generate(columns, 300, 1), generate(columns, 300, 1));
        assert_ne!(generate(columns, 300, 1), generate(columns, 300, 2));
    }

    #[test]
    fn the_edges_come_whatever_the_count() {
        let sql = generate("s string, n int, t timestamp", 1, 0);
        for edge in [
            "NULL AS string",
            "X''",
            "X'F09F9880'",
            "'-2147483648'",
            "01:30:00-04:00",
            "01:30:00-05:00",
        ] {
            assert!(sql.contains(edge), "{edge}");
        }
        assert!(!sql.contains("'2147483648'"));
    }
}
