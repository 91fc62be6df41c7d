//! Statements with Apache Hive's answers, and the rules for comparing a host's answers with them.
//!
//! ```
//! use udfkit_conformance::{Answer, cases, mismatches};
//!
//! let mut session = udfkit_eval::Session::new().unwrap();
//! let wrong = mismatches(&cases()[..10], |case| Answer::from_session(&mut session, &case.sql));
//! assert!(wrong.is_empty(), "{}", wrong.join("\n"));
//! ```

mod answer;
mod case;
mod columns;

pub use answer::Answer;
pub use case::{Case, cases, mismatches};
