//! Prints the measurements, each with the rule from the guide that applies to it.

use udfkit_core::{Kind, SqlType};

use super::timed::Measurement;

/// Fewer allocations a row than this are the batch's own buffers, or a rare case in the body.
const MANY_ALLOCATIONS: f64 = 0.25;
/// With fewer rows, the cost of a batch hides that of its rows.
const ENOUGH_ROWS: usize = 1000;
/// A loop that takes more nanoseconds a row than this has hardly been vectorised.
const SLOW_VECTOR_LOOP: f64 = 4.0;

pub fn table(measurements: &[Measurement]) -> String {
    let width = measurements.iter().map(|site| site.plan.signature.chars().count()).max();
    let width = width.unwrap_or_default();
    let line = |[call, rows, time, allocations, path]: [&str; 5]| {
        format!("{call:width$}  {rows:>9}  {time:>9}  {allocations:>11}  {path}\n")
    };
    let mut text = line(["call", "rows", "ns a row", "allocations", "path"]);
    for site in measurements {
        let allocations = site.allocations().map_or("?".into(), |count| format!("{count:.2}"));
        let (rows, time) = (site.rows.to_string(), format!("{:.1}", site.nanoseconds()));
        text += &line([&site.plan.signature, &rows, &time, &allocations, &site.path()]);
        text.extend(site.advice().map(|advice| format!("  {advice}\n")));
    }
    text
}

impl Measurement {
    fn per_row(&self, count: u64) -> f64 {
        count as f64 / self.rows as f64
    }

    fn nanoseconds(&self) -> f64 {
        self.per_row(self.time.as_nanos() as u64)
    }

    fn allocations(&self) -> Option<f64> {
        self.counts_allocations.then(|| self.per_row(self.activity.allocations))
    }

    fn is_vectorised(&self) -> bool {
        self.per_row(self.activity.vectorised_rows) > 0.1
    }

    fn path(&self) -> String {
        let computed = match self.kind {
            Kind::Aggregate => "aggregate",
            Kind::Table => "table function",
            Kind::Scalar if self.activity.batched_rows > 0 => "evaluate_batch",
            Kind::Scalar if self.is_vectorised() => "vectorised",
            Kind::Scalar => "row by row",
        };
        match self.per_row(self.activity.reused_rows) * 100.0 {
            ..1.0 => computed.into(),
            percent => format!("{computed}, {}% reused", percent.floor()),
        }
    }

    fn advice(&self) -> Option<&'static str> {
        if self.rows < ENOUGH_ROWS {
            return Some("These figures are mostly the cost of a batch: give 1,000 rows or more.");
        }
        let Some(allocations) = self.allocations() else {
            return Some(
                "udfkit's feature `allocator` counts allocations, and makes small ones cheap.",
            );
        };
        let takes_collection = self.plan.parameter_types.iter().any(|ty| !ty.is_primitive());
        Some(match &self.plan.result_type {
            _ if self.is_vectorised() && self.nanoseconds() > SLOW_VECTOR_LOOP => {
                "Keep the body free of calls that cannot inline, or its loop gains little from vectors."
            }
            _ if allocations < MANY_ALLOCATIONS || self.kind == Kind::Aggregate => return None,
            _ if self.kind == Kind::Table => {
                "Return an iterator of slices of the argument, instead of collecting Strings."
            }
            SqlType::String => {
                "Return a slice of an argument, or write to `out: &mut Text`, instead of building a String."
            }
            SqlType::Array(_) => "Return `ListOf(iterator)` instead of building a Vec.",
            _ if takes_collection => "Take `List<T>` or `Map<K, V>`, which copy nothing.",
            _ => "Borrow `&str` and iterate, instead of collecting a String or a Vec.",
        })
    }
}
