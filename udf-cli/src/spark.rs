//! The user's own Spark, as a child process. Its end is the shim's `spark.shell`, which every JAR has.

use std::env;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Instant;

use serde::Deserialize;
use udfkit_core::{Error, Result};
use zip::ZipArchive;

use crate::trial::Failure;

const MAIN_CLASS: &str = "/spark/shell/Main.class";
const MARK: &str = "@udfkit ";
const LOG_LINES: usize = 20;
const ERASE_LINE: &str = "\r\x1b[K";

pub type Rows = Vec<Vec<String>>;

#[derive(clap::Args)]
pub struct SparkOptions {
    /// Shows Spark's log
    #[arg(short, long)]
    verbose: bool,

    /// Options for spark-submit, such as --master and --conf
    #[arg(last = true, value_name = "SPARK OPTION")]
    pub submit: Vec<OsString>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Reply {
    Rows(Rows),
    /// How many of the running stages' tasks are done, and how many there are.
    Tasks(u64, u64),
    #[serde(untagged)]
    Failure(Failure),
}

pub struct Spark {
    process: Child,
    replies: BufReader<ChildStdout>,
    log: Option<PathBuf>,
    step: (String, Instant),
}

impl SparkOptions {
    /// The user's options override `settings`. `prepare` may set the folder and the environment.
    pub fn start(
        &self,
        jar: &Path,
        scratch: &Path,
        settings: &[&str],
        prepare: impl FnOnce(&mut Command),
    ) -> Result<Spark> {
        let name = if cfg!(windows) { "spark-submit.cmd" } else { "spark-submit" };
        let home = env::var_os("SPARK_HOME").filter(|home| !home.is_empty());
        let program = home.map_or(name.into(), |home| Path::new(&home).join("bin").join(name));
        let mut command = Command::new(&program);
        command.args(settings.iter().flat_map(|setting| ["--conf", setting])).args(&self.submit);
        // The driver must run here, as it talks to this command.
        command
            .args(["--deploy-mode", "client", "--class", &main_class(jar)?])
            .arg(jar)
            .arg(scratch);
        let log = (!self.verbose).then(|| scratch.join("spark.log"));
        if let Some(log) = &log {
            command.stderr(File::create(log)?);
        }
        prepare(command.stdin(Stdio::piped()).stdout(Stdio::piped()));
        let mut process = command.spawn().map_err(|error| {
            Error::new(error).context(format_args!("cannot run {}", program.display())).with_note(
                "Set SPARK_HOME, or put spark-submit on the PATH. `pip install pyspark` brings one, which needs Java.",
            )
        })?;
        let replies = BufReader::new(process.stdout.take().expect("it is piped"));
        let mut spark = Spark { process, replies, log, step: (String::new(), Instant::now()) };
        spark.begin("Starting Spark");
        Ok(spark)
    }
}

fn main_class(jar: &Path) -> Result<String> {
    let mut archive = ZipArchive::new(File::open(jar)?)?;
    for index in 0..archive.len() {
        let name = archive.by_index_raw(index)?.name()?.to_string();
        if name.ends_with(MAIN_CLASS) {
            return Ok(name.trim_end_matches(".class").replace('/', "."));
        }
    }
    Err("the JAR is for HetuEngine, or from an older udfkit: write it again with `udfkit package`"
        .into())
}

impl Spark {
    /// Says what the next requests are for.
    pub fn begin(&mut self, step: &str) {
        self.show_on_terminal(step);
        if !self.redraws() {
            eprintln!("{step}");
        }
    }

    /// Like `begin`, for a step that needs no line in a log.
    pub fn show_on_terminal(&mut self, step: &str) {
        self.step = (step.to_owned(), Instant::now());
        if self.redraws() {
            eprint!("{ERASE_LINE}{step}");
        }
    }

    /// Makes room for other output.
    pub fn clear_progress(&self) {
        if self.redraws() {
            eprint!("{ERASE_LINE}");
        }
    }

    fn redraws(&self) -> bool {
        self.log.is_some() && io::stderr().is_terminal()
    }

    /// A request that must succeed.
    pub fn ask(&mut self, request: &[&str]) -> Result<Rows> {
        self.attempt(request)?.map_err(Error::new)
    }

    /// The outer error is the end of Spark itself.
    pub fn attempt(&mut self, request: &[&str]) -> Result<Result<Rows, Failure>> {
        let line = serde_json::to_string(request)? + "\n";
        // If Spark has ended, its log says more than the broken pipe does.
        self.process.stdin.as_ref().map(|mut requests| requests.write_all(line.as_bytes()));
        let mut line = Vec::new();
        while self.replies.read_until(b'\n', &mut line)? > 0 {
            match String::from_utf8_lossy(&line)
                .split_once(MARK)
                .map(|(_, json)| serde_json::from_str(json))
            {
                Some(Ok(Reply::Rows(rows))) => return Ok(Ok(rows)),
                Some(Ok(Reply::Failure(failure))) => return Ok(Err(failure)),
                Some(Ok(Reply::Tasks(done, all))) if self.redraws() => {
                    let (step, start) = &self.step;
                    eprint!(
                        "{ERASE_LINE}{step}: {done} of {all} tasks, {} s",
                        start.elapsed().as_secs()
                    );
                }
                Some(Ok(Reply::Tasks(..))) => {}
                _ if self.log.is_none() => io::stderr().write_all(&line)?,
                _ => {}
            }
            line.clear();
        }
        Err(self.ended()?)
    }

    pub fn has_ended(&mut self) -> bool {
        !matches!(self.process.try_wait(), Ok(None))
    }

    fn ended(&mut self) -> Result<Error> {
        let error = Error::new(format_args!("Spark ended early, with {}", self.process.wait()?));
        let Some(log) = &self.log else { return Ok(error) };
        let log = String::from_utf8_lossy(&fs::read(log)?).into_owned();
        let is_noise = |line: &&str| line.starts_with('\t') || line.contains(" INFO ");
        let lines: Vec<_> = log.lines().filter(|line| !is_noise(line)).collect();
        let last = lines[lines.len().saturating_sub(LOG_LINES)..].join("\n");
        Ok(error.with_note(format_args!("{last}\n--verbose shows all of its log.")))
    }
}

impl Drop for Spark {
    /// Waiting closes its input, at which it stops.
    fn drop(&mut self) {
        self.process.wait().ok();
        self.clear_progress();
    }
}
