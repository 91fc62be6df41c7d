//! The test kit. It runs a query, notes the arguments that each function is given, and then replays
//! them in all the ways that a host might, which must all agree.

mod aggregate;
mod compare;
mod example;
mod record;
mod rowwise;
mod sample;
mod sources;

use std::fmt::Display;
use std::path::Path;

use udfkit_core::{Error, ErrorKind, FunctionInfo, Kind, Registry, Result};

pub use self::example::{Example, SqlBlock, blocks};
use self::record::Recorder;
use crate::Session;

/// Makes a test that runs every `sql` block in the crate's doc comments, as [`assert_sql!`](crate::assert_sql) runs one
/// query. The test fails if there are none. Outside tests, the macro expands to nothing.
///
/// The `--` lines after a statement are its result. A block marked `sql,ignore` is not run.
///
/// ```
/// # use udfkit_eval as udfkit;
/// /// ```sql
/// /// SELECT upper('a'), 1 + 1;
/// /// -- A  2
/// /// ```
/// mod greetings {}
///
/// udfkit::test_examples!();
/// ```
///
/// In an integration test, `test_examples!(my_udfs)` links that crate and runs its examples.
#[macro_export]
macro_rules! test_examples {
    () => {
        #[cfg(test)]
        #[test]
        fn sql_examples() {
            $crate::__caller!().test_examples(::core::option::Option::None);
        }
    };
    ($name:ident) => {
        #[cfg(test)]
        mod $name {
            use ::$name as _;

            #[test]
            fn sql_examples() {
                let name = ::core::stringify!($name);
                $crate::__caller!().test_examples(::core::option::Option::Some(name));
            }
        }
    };
}

/// Asserts that a query or a script prints `expected`, and that each of your functions in it gives the
/// same results however a host runs it: over every layout, with constants and columns, in batches of
/// several sizes, by `evaluate_batch` and by `evaluate`, and split up and merged.
///
/// `expected` has a line for each row, with a tab or at least two spaces between its cells, or it is
/// `error: ` and a part of the message. A first argument gives a [`Session`] with your own tables.
///
/// ```
/// # use udfkit_eval as udfkit;
/// udfkit::assert_sql!("SELECT posexplode(array('a', NULL))", "0\ta\n1\tNULL");
/// udfkit::assert_sql!("SELECT lowr('A')", "error: Did you mean `lower`?");
///
/// let mut session = udfkit::Session::new()?;
/// session.set_variable("n", "2");
/// udfkit::assert_sql!(session, "SELECT ${n} + 1", 3);
/// # Ok::<(), udfkit_core::Error>(())
/// ```
#[macro_export]
macro_rules! assert_sql {
    ($query:expr, $expected:expr $(,)?) => {
        $crate::__caller!().assert_sql(::core::option::Option::None, &$query, &$expected)
    };
    ($session:expr, $query:expr, $expected:expr $(,)?) => {
        $crate::__caller!().assert_sql($session.__for_testing(), &$query, &$expected)
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __caller {
    () => {
        $crate::testing::Caller {
            package: ::core::env!("CARGO_PKG_NAME"),
            folder: ::std::path::Path::new(::core::env!("CARGO_MANIFEST_DIR")),
            krate: ::core::env!("CARGO_CRATE_NAME"),
            file: ::core::file!(),
        }
    };
}

impl Session {
    /// A method, so that `assert_sql!` takes a session and a reference to one alike.
    #[doc(hidden)]
    pub fn __for_testing(&mut self) -> Option<&mut Self> {
        Some(self)
    }
}

/// Where a macro of the kit was written.
#[derive(Clone, Copy)]
pub struct Caller<'a> {
    /// The package's name.
    pub package: &'a str,
    /// The package's folder.
    pub folder: &'a Path,
    /// The name of the crate under test.
    pub krate: &'a str,
    /// The source file, from the workspace's folder.
    pub file: &'a str,
}

impl Caller<'_> {
    /// See [`assert_sql!`].
    #[track_caller]
    pub fn assert_sql(self, session: Option<&mut Session>, sql: &str, expected: &dyn Display) {
        let example = Example::new(sql, &expected.to_string());
        let outcome = match session {
            Some(session) => self.check(session, &example),
            None => Session::new().and_then(|mut session| self.check(&mut session, &example)),
        };
        if let Err(error) = outcome {
            panic!("{error}");
        }
    }

    /// See [`test_examples!`].
    #[track_caller]
    pub fn test_examples(self, other_crate: Option<&str>) {
        let tested = Caller { krate: other_crate.unwrap_or(self.krate), ..self };
        let root = match other_crate {
            None => Some(sources::crate_root(self.folder, self.file)),
            Some(name) => {
                (name == self.package.replace('-', "_")).then(|| self.folder.join("src/lib.rs"))
            }
        };
        match tested.check_examples(root.as_deref()) {
            Ok(count) => println!("{count} SQL examples passed"),
            Err(error) => panic!("{error}"),
        }
    }

    fn check_examples(self, root: Option<&Path>) -> Result<usize> {
        let registry = Registry::linked()?;
        let linked = Registry::linked_functions()?;
        let own = linked.iter().map(|function| function.info()).filter(|info| self.owns(info));

        let (mut count, mut failures) = (0, Vec::new());
        for block in blocks(root, &own.collect::<Vec<_>>())? {
            let mut session = Session::with_registry(registry.clone());
            match block.examples.iter().try_for_each(|example| self.check(&mut session, example)) {
                Ok(()) => count += 1,
                Err(error)
                    if block.is_conditional && error.kind() == ErrorKind::UnknownFunction => {}
                Err(error) => failures.push(format!("{}: {error}", block.place)),
            }
        }
        match (count, failures.len()) {
            (0, 0) => Err(Error::new(format_args!(
                "the doc comments of `{}` have no ```sql block to run. Write one, or name the crate \
                 that has them: test_examples!(my_udfs)",
                self.krate
            ))),
            (_, 0) => Ok(count),
            (_, failed) => Err(Error::new(format_args!(
                "{failed} of {} SQL examples failed\n\n{}\n",
                count + failed,
                failures.join("\n\n")
            ))),
        }
    }

    fn owns(self, function: &FunctionInfo) -> bool {
        function.origin.split("::").next() == Some(self.krate)
    }

    fn check(self, session: &mut Session, example: &Example) -> Result<()> {
        let recorder = Recorder::new(self.folder.join("resources"));
        let mut printed = String::new();
        let is_tested = |info: &FunctionInfo| !info.builtin || self.owns(info);
        let outcome = recorder.record(session, is_tested, |session| {
            session.run_script(&example.sql, |result| {
                printed += &result.into_rows()?.to_hive_text();
                Ok(())
            })
        });

        let replays = recorder.into_sites().into_iter().filter_map(|(site, rows)| {
            let info = site.function.info();
            let checked = match info.kind {
                Kind::Aggregate => aggregate::check(&site, rows),
                Kind::Scalar | Kind::Table => rowwise::check(&site, rows),
            };
            Some(
                checked.err()?.context(format_args!("`{}` ({})", info.name, site.plan.declared_by)),
            )
        });
        let kind = outcome.as_ref().err().map(Error::kind).unwrap_or_default();
        let wrong_answer = example.judge(outcome.map(|()| printed)).err();
        let mut faults: Vec<_> =
            wrong_answer.into_iter().chain(replays).map(|e| e.to_string()).collect();
        faults.dedup();
        match faults[..] {
            [] => Ok(()),
            _ => Err(Error::new(example.sql.trim()).with_kind(kind).with_note(faults.join("\n"))),
        }
    }
}
