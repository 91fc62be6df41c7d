//! The cases, as stored in `cases/*.jsonl`.

use std::fs;
use std::path::Path;

use serde::Deserialize;

use crate::Answer;

/// One statement and its right answer.
#[derive(Clone, Debug, Deserialize)]
pub struct Case {
    /// The statement, in HiveQL.
    pub sql: String,
    /// What Hive answered.
    #[serde(flatten)]
    pub hive: Answer,
    /// What udfkit answers instead, where it differs on purpose.
    pub udfkit: Option<Answer>,
    /// `Some(false)` where the rows may come in any order.
    pub ordered: Option<bool>,
}

impl Case {
    /// The answer that udfkit must give.
    pub fn expected(&self) -> &Answer {
        self.udfkit.as_ref().unwrap_or(&self.hive)
    }

    /// Describes how `answer` is wrong, if it is.
    pub fn mismatch(&self, answer: &Answer) -> Option<String> {
        let expected = self.expected();
        (!answer.agrees_with(expected, self.ordered != Some(false)))
            .then(|| format!("{}\n  expected {expected}\n  got      {answer}", self.sql))
    }
}

/// Every stored case, in the order of the files' names.
///
/// # Panics
/// If a file cannot be read, or a line of one is no case.
pub fn cases() -> Vec<Case> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("cases");
    let entries = fs::read_dir(folder).expect("the folder of cases");
    let mut files: Vec<_> = entries.map(|entry| entry.expect("a file of cases").path()).collect();
    files.sort();
    let mut cases = Vec::new();
    for file in files {
        for line in fs::read_to_string(file).expect("a file of cases").lines() {
            cases
                .push(serde_json::from_str(line).unwrap_or_else(|error| panic!("{line}: {error}")));
        }
    }
    cases
}

/// Asks `host` each case, and describes each wrong answer.
pub fn mismatches(cases: &[Case], mut host: impl FnMut(&Case) -> Answer) -> Vec<String> {
    cases.iter().filter_map(|case| case.mismatch(&host(case))).collect()
}
