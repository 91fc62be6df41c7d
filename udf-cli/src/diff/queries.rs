//! The queries that compare and time the two sides. The shim's `Sides` defines the functions in them.

use std::time::{Duration, Instant};

use udfkit_core::{Kind, Result};

use super::report::{self, FAILURES, Finding, SAME};
use crate::spark::Spark;

/// The view that holds the input.
pub const VIEW: &str = "udfkit_input";
pub const JAVA: &str = "udfkit_java";
pub const RUST: &str = "udfkit_rust";

const SAMPLE_VIEW: &str = "udfkit_sample";
const SAMPLE_ROWS: usize = 1_000_000;
const MOST_RUNS: usize = 3;
/// A query is not run again once its runs have taken this long.
const ENOUGH: Duration = Duration::from_secs(10);

/// The user's pieces of SQL. A line ends after each, in case it ends in a comment.
#[derive(Clone, Copy)]
pub struct Queries<'a> {
    pub view: &'a str,
    pub kind: Kind,
    pub arguments: &'a str,
    pub condition: Option<&'a str>,
    pub group_by: Option<&'a str>,
    pub shows_keys: bool,
}

impl Queries<'_> {
    fn rows(&self) -> String {
        let condition = self.condition.map(|condition| format!(" WHERE {condition}\n"));
        format!("FROM {}{}", self.view, condition.unwrap_or_default())
    }

    fn groups(&self) -> String {
        self.rows() + &self.group_by.map(|keys| format!(" GROUP BY {keys}\n")).unwrap_or_default()
    }

    /// The query that a user would write.
    fn plain(&self, function: &str) -> String {
        format!("SELECT {function}({}) {}", self.arguments, self.groups())
    }

    /// Reads the arguments, and calls nothing.
    pub fn arguments_alone(&self) -> String {
        let arguments = if self.arguments.trim().is_empty() { "1" } else { self.arguments };
        format!("SELECT {arguments} {}", self.rows())
    }

    pub fn result_type(&self, spark: &mut Spark, function: &str) -> Result<String> {
        let columns = spark.ask(&["columns", &self.plain(function)])?;
        // Only a table function names its columns.
        let from = usize::from(self.kind != Kind::Table);
        Ok(columns
            .iter()
            .map(|column| column[from..].join(" "))
            .collect::<Vec<_>>()
            .join(", ")
            .to_lowercase())
    }

    /// A plain query ends at its first failure. This caches a sample of the rows, or whole groups of
    /// it, on which neither side fails, and returns the queries on it and its size.
    fn without_failures(&self, spark: &mut Spark) -> Result<(Self, u64)> {
        let call = format!("udfkit_compare({})", self.arguments);
        let sample = format!("(SELECT * {} LIMIT {SAMPLE_ROWS}) {VIEW}", self.rows());
        let failures = FAILURES.join("', '");
        let judged = match self.kind {
            Kind::Aggregate => {
                let groups =
                    self.group_by.map(|keys| format!("PARTITION BY {keys}\n")).unwrap_or_default();
                format!(
                    "(SELECT *, ({call} OVER ({groups})).kind AS udfkit_kind FROM {sample}) WHERE udfkit_kind NOT IN ('{failures}')"
                )
            }
            // A row that agrees gets no verdict, and the last verdicts belong to no row.
            Kind::Scalar | Kind::Table => format!(
                "{sample} LATERAL VIEW OUTER {call} v AS udfkit_kind, udfkit_count, udfkit_3, udfkit_4, udfkit_5, udfkit_6 \
                 WHERE udfkit_kind IS NULL OR udfkit_count = 1 AND udfkit_kind NOT IN ('{SAME}', '{failures}')"
            ),
        };
        spark.ask(&["rows", "CLEAR CACHE"])?;
        spark.ask(&[
            "view of query",
            SAMPLE_VIEW,
            &format!("SELECT /*+ REPARTITION */ * FROM {judged}"),
        ])?;
        spark.ask(&["rows", &format!("CACHE TABLE {SAMPLE_VIEW}")])?;
        let count =
            spark.ask(&["rows", &format!("SELECT count(*) FROM {SAMPLE_VIEW}")])?.concat().concat();
        Ok((Self { view: SAMPLE_VIEW, condition: None, ..*self }, count.parse()?))
    }

    /// Only a count and one example of each kind leave the executors.
    pub fn compare(&self, spark: &mut Spark) -> Result<Vec<Finding>> {
        let call = format!("udfkit_compare({})", self.arguments);
        let keys = match self.group_by {
            Some(keys) if self.shows_keys => {
                format!("to_json(struct({keys}\n), map('ignoreNullFields', 'false'))")
            }
            _ => "''".to_owned(),
        };
        let verdicts = match self.kind {
            Kind::Aggregate => format!(
                "SELECT v.*, keys FROM (SELECT {call} AS v, {keys} AS keys {})",
                self.groups()
            ),
            Kind::Scalar | Kind::Table => {
                format!("SELECT *, '' AS keys FROM (SELECT {call} {})", self.rows())
            }
        };
        let query = format!(
            "SELECT kind, total, least.input, least.java, least.rust, least.keys FROM (\
             SELECT kind, sum(count) AS total, min(struct(size, input, java, rust, keys)) AS least \
             FROM ({verdicts}) GROUP BY kind)"
        );
        spark.ask(&["rows", &query])?.into_iter().map(Finding::from_row).collect()
    }
}

/// The report's part on both sides' times.
pub fn times(spark: &mut Spark, queries: &Queries, has_failures: bool) -> Result<String> {
    let (queries, heading) = if has_failures {
        let (queries, count) = queries.without_failures(spark)?;
        (queries, format!("time, on {count} of the rows on which neither fails"))
    } else {
        (*queries, "time".to_owned())
    };
    let [alone, java, rust] =
        time(spark, [queries.arguments_alone(), queries.plain(JAVA), queries.plain(RUST)])?;
    Ok(report::timings(&heading, &[("Java", java), ("Rust", rust), ("input", alone)]))
}

/// The best time of each query, or `None` if it fails. They take turns, so that none gains from running last.
fn time<const N: usize>(spark: &mut Spark, queries: [String; N]) -> Result<[Option<Duration>; N]> {
    let mut runs = queries.map(|query| Some((query, Vec::new())));
    for _ in 0..MOST_RUNS {
        for slot in &mut runs {
            let Some((query, times)) = slot else { continue };
            let start = Instant::now();
            match spark.attempt(&["run", query])? {
                Ok(_) => times.push(start.elapsed()),
                Err(_) => *slot = None,
            }
        }
        if runs.iter().flatten().any(|(_, times)| times.iter().sum::<Duration>() > ENOUGH) {
            break;
        }
    }
    Ok(runs.map(|slot| slot?.1.into_iter().min()))
}
