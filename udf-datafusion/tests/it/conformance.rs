//! The conformance cases that are function calls, with Hive's library registered.

use std::sync::LazyLock;

use datafusion::error::DataFusionError;
use datafusion::prelude::SessionContext;
use regex::{Captures, Regex};
use udfkit::SqlType;
use udfkit_conformance::{Answer, Case, cases};

use crate::{hive_session, rows};

/// Each statement whose answer differs, under a `--` line that says why.
const DIFFERENCES: &str = include_str!("differences.sql");

fn is_call(case: &Case) -> bool {
    static CALL: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?i)^SELECT (\w+)\(").unwrap());
    // DataFusion has no char, varchar or union, and has its own `[]` and `.`.
    static OTHER: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?i)char\(\d+\)\)|create_union|\)[\[.]").unwrap());
    CALL.captures(&case.sql).is_some_and(|call| !call[1].eq_ignore_ascii_case("cast"))
        && !OTHER.is_match(&case.sql)
}

/// Spells Hive's typed numbers, strings and type names as DataFusion does.
fn respell(sql: &str) -> String {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        let quoted = r#""(?<quoted>(?:\\.|[^"\\])*)""#;
        let number = r"(?<number>-?\b\d+\.?\d*(?:E-?\d+)?)(?<suffix>BD|[YSLD])?\b";
        Regex::new(&format!(
            r"(?i)(?<text>'(?:\\.|[^'\\])*')|{quoted}|{number}|(?<binary>as binary)"
        ))
        .unwrap()
    });
    let respelled = TOKEN.replace_all(sql, |token: &Captures| {
        if let Some(text) = token.name("text").map(|text| text.as_str()) {
            return format!("{}{text}", if text.contains('\\') { "E" } else { "" });
        }
        if let Some(text) = token.name("quoted") {
            return format!("E'{}'", text.as_str().replace('\'', r"\'"));
        }
        let Some(number) = token.name("number").map(|number| number.as_str()) else {
            return "as bytea".to_owned();
        };
        let ty = match token.name("suffix").map(|suffix| suffix.as_str()) {
            Some("Y") => "TINYINT",
            Some("S") => "SMALLINT",
            Some("L") => "BIGINT",
            Some("BD") if !number.contains('.') => return format!("{number}."),
            Some("D") => "DOUBLE",
            None if number.contains(['e', 'E']) => "DOUBLE",
            _ => return number.to_owned(),
        };
        format!("CAST('{number}' AS {ty})")
    });
    respelled.into_owned()
}

/// A function's own error, which has its kind. DataFusion's errors have none.
fn with_kind(error: DataFusionError) -> udfkit::Error {
    udfkit_datafusion::cause(&error).cloned().unwrap_or_else(|| error.into())
}

async fn answer(ctx: &SessionContext, sql: &str) -> udfkit::Result<Answer> {
    let frame = udfkit_datafusion::sql(ctx, &respell(sql)).await.map_err(with_kind)?;
    let fields = frame.schema().fields().iter();
    let types =
        fields.map(|f| SqlType::from_arrow(f.data_type())).collect::<Result<Vec<_>, _>>()?;
    Answer::from_batches(&types, &frame.collect().await.map_err(with_kind)?)
}

#[tokio::test]
async fn function_calls_give_hives_answers_on_constants_and_on_columns() {
    let ctx = hive_session();
    rows(&ctx, "SET datafusion.sql_parser.parse_float_as_decimal = true").await;
    rows(&ctx, "SET datafusion.execution.target_partitions = 1").await;
    let calls: Vec<_> = cases().into_iter().filter(is_call).collect();
    let ask = async |case: &Case| answer(&ctx, &case.sql).await.unwrap_or_else(Answer::failure);
    let mut wrong = Vec::new();
    for case in &calls {
        let mut mismatch = case.mismatch(&ask(case).await);
        if let (None, Some(case)) = (&mismatch, case.through_columns()) {
            mismatch = case.mismatch(&ask(&case).await);
        }
        match (mismatch, DIFFERENCES.lines().any(|line| line == case.sql)) {
            (Some(mismatch), false) => wrong.push(mismatch),
            (None, true) => wrong.push(format!("{}\n  is listed, but does not differ", case.sql)),
            _ => {}
        }
    }
    assert!(calls.len() > 700, "only {} cases are calls", calls.len());
    assert!(wrong.is_empty(), "{} of {}:\n{}", wrong.len(), calls.len(), wrong.join("\n"));
}
