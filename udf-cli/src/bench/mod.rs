//! `udfkit bench`: times an author's calls on the author's own file.

mod report;
mod timed;

use std::time::{Duration, Instant};

use udfkit_core::{Error, Result};
use udfkit_eval::{RowStream, Session};
use udfkit_plugin::Library;

use self::timed::{Measurement, Stopwatch};
use crate::build::{CargoOptions, Crate, Flavour};
use crate::console;
use crate::setup::Setup;

/// A query runs this often, or only twice if that already takes `PATIENCE`.
const ROUNDS: usize = 7;
const PATIENCE: Duration = Duration::from_secs(3);

/// Times calls of your functions on a file, and says how to make them faster.
///
/// Without --load, it builds the crate in this folder as `udfkit package` does.
#[derive(clap::Args)]
pub struct Bench {
    /// Select lists, such as "slugify(title)". WHERE or GROUP BY may follow each.
    #[arg(required = true, value_name = "CALL")]
    calls: Vec<String>,
    /// Parquet, CSV with a header, or JSON lines. Without it, an -i script must create the table `input`.
    #[arg(long, value_name = "FILE")]
    input: Option<String>,
    /// The most rows to read.
    #[arg(long, value_name = "COUNT", default_value_t = 1_000_000)]
    rows: u32,
    #[command(flatten)]
    setup: Setup,
    #[command(flatten)]
    cargo: CargoOptions,
}

impl Bench {
    pub fn run(self) -> Result<()> {
        let mut session = self.setup.session()?;
        session.set("udfkit.threads", "1");
        if let Some(path) = &self.input {
            session.add_table_of_files("input", path)?;
        }
        let stopwatch = Stopwatch::default();
        for library in self.libraries(&mut session)? {
            stopwatch.time(&library).for_each(|function| session.registry_mut().insert(function));
        }
        self.setup.initialize(&mut session, drain)?;
        if session.tables().all(|(name, _)| name != "input") {
            return Err("there is nothing to read: give --input FILE".into());
        }
        let mut measurements = Vec::new();
        for calls in &self.calls {
            let query =
                format!("FROM (SELECT * FROM input LIMIT {}) input SELECT\n{calls}", self.rows);
            let best = best_of_rounds(&mut session, &stopwatch, &query)?;
            if best.is_empty() {
                return Err(Error::new(format!("`{calls}` gives no row to a function of yours")));
            }
            measurements.extend(best);
        }
        console::print(&report::table(&measurements))
    }

    fn libraries(&self, session: &mut Session) -> Result<Vec<Library>> {
        if !self.setup.load.is_empty() {
            return self.setup.load.iter().map(Library::load).collect();
        }
        let source = Crate::find(&self.cargo, false)?;
        if source.resources().exists() {
            session.add_file(source.resources())?;
        }
        Ok(vec![Library::load_bytes(&source.build(None, Flavour::Jvm)?)?])
    }
}

/// Each call site's quickest round.
fn best_of_rounds(
    session: &mut Session,
    stopwatch: &Stopwatch,
    query: &str,
) -> Result<Vec<Measurement>> {
    let mut round = || {
        stopwatch.take();
        session.run_script(query, drain).map(|()| stopwatch.take())
    };
    let (started, mut best) = (Instant::now(), round()?);
    for _ in 1..ROUNDS {
        for (best, latest) in best.iter_mut().zip(round()?) {
            if latest.time < best.time {
                *best = latest;
            }
        }
        if started.elapsed() > PATIENCE {
            break;
        }
    }
    Ok(best)
}

fn drain(mut rows: RowStream) -> Result<()> {
    rows.try_for_each(|rows| rows.map(drop))
}
