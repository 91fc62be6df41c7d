//! Tables on files.

mod csv;
mod delimited;
#[cfg(feature = "formats")]
mod inferred;
mod json;
mod loading;
mod misreads;
#[cfg(feature = "formats")]
mod parquet;

use tempfile::TempDir;
use udfkit_core::Result;
use udfkit_eval::Session;

const COMMAS: &str = "ROW FORMAT DELIMITED FIELDS TERMINATED BY ','";
const LENIENT: &str = "SET udfkit.text.lenient=true; SELECT * FROM t";
const VERBATIM: &str = "SET udfkit.files.verbatim=true; SELECT * FROM t";
const ALL: &str = "SELECT * FROM t";

/// A session whose table `t` holds one file, `data`.
struct Fixture {
    session: Session,
    _folder: TempDir,
}

impl Fixture {
    fn new(definition: &str, content: impl AsRef<[u8]>) -> Self {
        let folder = TempDir::new().unwrap();
        let path = folder.path().join("data");
        std::fs::write(&path, content).unwrap();
        let mut session = Session::new().unwrap();
        let load = format!("LOAD DATA LOCAL INPATH '{}' INTO TABLE t", path.display());
        session.sql(&format!("CREATE TABLE t {definition}; {load}")).unwrap();
        Self { session, _folder: folder }
    }

    fn run(&mut self, sql: &str) -> Result<String> {
        Ok(self.session.sql(sql)?.to_hive_text())
    }

    /// Compares rows, with ` | ` between the cells.
    #[track_caller]
    fn gives(&mut self, sql: &str, rows: &[&str]) -> &mut Self {
        let text = self.run(sql).unwrap().replace('\t', " | ");
        assert_eq!(text, rows.iter().map(|row| format!("{row}\n")).collect::<String>());
        self
    }

    #[track_caller]
    fn refuses(&mut self, sql: &str, parts: &[&str]) -> &mut Self {
        let message = self.run(sql).unwrap_err().to_string();
        for part in parts {
            assert!(message.contains(part), "no `{part}` in: {message}");
        }
        self
    }
}
