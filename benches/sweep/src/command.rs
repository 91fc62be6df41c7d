//! Times calls through the `udfkit` command: from a Parquet file to text, on one thread.

use std::collections::HashMap;
use std::ffi::OsString;
use std::process::{self, Stdio};
use std::time::Instant;

use tempfile::TempDir;
use udfkit::{Kind, Result};

use crate::calls::SweepCall;
use crate::columns::COLUMNS;
use crate::files::{is_stored, write_table};
use crate::kernels::best_time;
use crate::tables::Table;

pub struct Command {
    program: OsString,
    folder: TempDir,
    table: &'static str,
    /// The time of each query that only reads columns.
    scans: HashMap<String, f64>,
}

impl Command {
    pub fn new(program: OsString, table: &Table, calls: &[SweepCall]) -> Result<Self> {
        let folder = TempDir::new()?;
        write_table(table, calls, folder.path())?;
        Ok(Self { program, folder, table: table.name, scans: HashMap::new() })
    }

    /// The nanoseconds that it takes to call and to print, less those to start and to read.
    pub fn time(&mut self, call: &SweepCall) -> Result<Option<f64>> {
        if !call.columns().all(is_stored) {
            return Ok(None);
        }
        let mut columns: Vec<_> = call.columns().map(|at| (COLUMNS[at].0, COLUMNS[at].1)).collect();
        columns.push(("bucket", "bigint"));
        columns.sort_unstable();
        columns.dedup();
        let list = |item: fn(&(&str, &str)) -> String| {
            columns.iter().map(item).collect::<Vec<_>>().join(", ")
        };
        let table = format!(
            "CREATE TABLE t ({}) STORED AS PARQUET; LOAD DATA LOCAL INPATH '{}.parquet' INTO TABLE t",
            list(|(name, ty)| format!("`{name}` {ty}")),
            self.table
        );
        let is_grouped = call.kind == Kind::Aggregate;
        let scan = format!("{table}; SELECT {} FROM t", list(|(name, _)| format!("count({name})")));
        let query = format!(
            "{table}; SELECT `{}`({}) FROM t {}",
            call.function,
            call.argument_list(),
            if is_grouped { "GROUP BY bucket" } else { "WHERE bucket IS NOT NULL" }
        );
        if !self.scans.contains_key(&scan) {
            self.scans.insert(scan.clone(), self.run(&scan)?);
        }
        Ok(Some(self.run(&query)? - self.scans[&scan]))
    }

    fn run(&self, script: &str) -> Result<f64> {
        let mut command = process::Command::new(&self.program);
        command.args(["-S", "--hiveconf", "udfkit.threads=1", "-e", script]);
        command.current_dir(&self.folder).stdout(Stdio::null());
        best_time(|| {
            let (start, output) = (Instant::now(), command.output()?);
            if !output.status.success() {
                return Err(String::from_utf8_lossy(&output.stderr).into_owned().into());
            }
            Ok(start.elapsed())
        })
    }
}
