//! What a comparison found, and its text.

use std::cmp::Reverse;
use std::fmt::{self, Write};
use std::time::Duration;

use udfkit_core::{Error, Result};

/// The two kinds of the shim's `Verdict` that are no difference.
pub const SAME: &str = "same";
const BOTH_FAIL: &str = "both fail";
pub const FAILURES: [&str; 3] = [BOTH_FAIL, "only Java fails", "only Rust fails"];

/// All the verdicts of one kind, and the smallest of them.
pub struct Finding {
    pub kind: String,
    pub count: u64,
    /// The group's keys, if the user named any.
    pub group: String,
    pub input: String,
    pub java: String,
    pub rust: String,
}

impl Finding {
    pub fn from_row(row: Vec<String>) -> Result<Self> {
        let [kind, count, input, java, rust, group] =
            row.try_into().map_err(|_| "a verdict has six cells")?;
        Ok(Self { kind, count: count.parse()?, group, input, java, rust })
    }

    fn differs(&self) -> bool {
        ![SAME, BOTH_FAIL].contains(&&*self.kind)
    }
}

pub struct Report {
    /// `row` or `group`.
    pub unit: &'static str,
    pub tolerance: f64,
    /// The types of Java's result and of Rust's, if they differ.
    pub types: Option<[String; 2]>,
    pub findings: Vec<Finding>,
}

impl Report {
    fn count(&self, test: impl Fn(&Finding) -> bool) -> u64 {
        self.findings.iter().filter(|finding| test(finding)).map(|finding| finding.count).sum()
    }

    pub fn has_failures(&self) -> bool {
        self.count(|finding| FAILURES.contains(&&*finding.kind)) > 0
    }

    /// Fails unless the two sides were seen to agree.
    pub fn verdict(&self) -> Result<()> {
        if self.types.is_some() || self.findings.iter().any(Finding::differs) {
            Err("Java and Rust differ".into())
        } else if self.count(|finding| finding.kind == SAME) == 0 {
            Err(Error::new(format_args!("nothing was compared, as no {} gave a result", self.unit)))
        } else {
            Ok(())
        }
    }

    fn units(&self, count: u64) -> String {
        format!("{count} {}{}", self.unit, if count == 1 { "" } else { "s" })
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (all, different) = (self.units(self.count(|_| true)), self.count(Finding::differs));
        writeln!(f, "{all} compared, {different} different (floats within {:e})", self.tolerance)?;
        if let Some([java, rust]) = &self.types {
            writeln!(f, "\nthe types differ\n  Java   {java}\n  Rust   {rust}")?;
        }
        let mut shown: Vec<_> =
            self.findings.iter().filter(|finding| finding.kind != SAME).collect();
        shown.sort_by_key(|finding| (!finding.differs(), Reverse(finding.count), &finding.kind));
        for finding in shown {
            let Finding { kind, count, group, input, java, rust } = finding;
            match count {
                0 => writeln!(f, "\n{kind}")?,
                _ if finding.differs() => writeln!(f, "\n{kind}: {}", self.units(*count))?,
                _ => writeln!(f, "\n{kind}, which is no difference: {}", self.units(*count))?,
            }
            let lines = [("group", group), ("input", input), ("Java", java), ("Rust", rust)];
            for (label, text) in lines.iter().filter(|(_, text)| !text.is_empty()) {
                writeln!(f, "  {label:6} {}", text.replace('\n', "\n         "))?;
            }
        }
        Ok(())
    }
}

/// A line for each query that was timed. One that failed has no time.
pub fn timings(heading: &str, times: &[(&str, Option<Duration>)]) -> String {
    let mut text = format!("\n{heading}\n");
    for (label, time) in times {
        let time =
            time.map_or("none, as it fails".into(), |time| format!("{:.2} s", time.as_secs_f64()));
        writeln!(text, "  {label:6} {time}").expect("a String takes any text");
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    fn report(kinds: &[(&str, u64)]) -> Report {
        let finding = |(kind, count): &(&str, u64)| {
            Finding::from_row(
                [kind, &*count.to_string(), "(1)", "a", "b", ""].map(str::to_owned).into(),
            )
            .unwrap()
        };
        Report {
            unit: "row",
            tolerance: 1e-9,
            types: None,
            findings: kinds.iter().map(finding).collect(),
        }
    }

    #[test]
    fn only_agreement_on_some_result_passes() {
        assert!(report(&[(SAME, 1), (BOTH_FAIL, 5)]).verdict().is_ok());
        let failing: [&[_]; 4] = [
            &[],
            &[(SAME, 0), (BOTH_FAIL, 5)],
            &[(SAME, 9), ("only Rust fails", 1)],
            &[(SAME, 9), ("at close", 0)],
        ];
        assert!(failing.iter().all(|kinds| report(kinds).verdict().is_err()));
        let types = Some(["int".into(), "bigint".into()]);
        assert!(Report { types, ..report(&[(SAME, 1)]) }.verdict().is_err());
    }

    #[test]
    fn the_commonest_difference_comes_first() {
        let text = report(&[(BOTH_FAIL, 9), ("rare", 1), (SAME, 20), ("common", 3)]).to_string();
        let headings: Vec<_> =
            text.lines().filter(|line| line.starts_with(char::is_alphanumeric)).collect();
        let summary = "33 rows compared, 4 different (floats within 1e-9)";
        assert_eq!(
            headings,
            [summary, "common: 3 rows", "rare: 1 row", "both fail, which is no difference: 9 rows"]
        );
    }
}
