//! Streams rows through a program. Each of its three pipes has a thread, so none can block another.

use std::ffi::OsStr;
use std::io::{self, Read, Write};
use std::process::{Child, ChildStdin, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;
use std::time::Duration;

use udfkit_core::{Error, ErrorKind, Result, contain};

use super::job::Job;
use crate::chunk::{Chunk, ChunkSink};
use crate::plan::Program;
use crate::sql::STACK_BYTES;

/// How much of the end of a program's standard error is kept, for the message.
const STDERR_BYTES: usize = 4096;
const POLL: Duration = Duration::from_millis(5);

/// Feeds the program what `rows` gives, and gives its own rows to `sink`, until that returns false.
pub(super) fn run(
    program: &Program,
    rows: impl FnOnce(&mut ChunkSink) -> Result<()> + Send,
    job: &Job,
    sink: &mut ChunkSink,
) -> Result<()> {
    let name = &program.command[0];
    let blame = |text| job.source.blame(program.at, Error::new(text).with_kind(ErrorKind::Failed));
    let mut child =
        spawn(program, job).map_err(|cause| blame(format!("cannot run `{name}`: {cause}")))?;
    let pipes = child.stdin.take().zip(child.stdout.take()).zip(child.stderr.take());
    let ((stdin, stdout), stderr) = pipes.expect("all three are piped");
    // Not joined unless the program fails: a process that it left behind may hold this pipe.
    let stderr = thread::spawn(move || tail(stderr));

    let unwanted = &AtomicBool::new(false);
    thread::scope(|scope| {
        let status = scope.spawn(move || wait(child, job, unwanted));
        let feeder =
            thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, move || {
                let mut stdin = stdin;
                let fed = contain(|| rows(&mut |chunk| feed(program, chunk, job, &mut stdin)));
                unwanted.fetch_or(fed.is_err(), Relaxed);
                fed
            });
        let read = contain(|| {
            let place = format!("the output of `{name}`");
            program.output.read(&place, stdout, &job.context, &mut |arrays, rows| {
                let chunk = Chunk { rows, columns: arrays.into_iter().map(Some).collect() };
                chunk.in_pieces(job.settings.batch_rows, sink)
            })
        });
        unwanted.fetch_or(!matches!(read, Ok(true)), Relaxed);
        let status = status.join().expect("waiting does not panic")?;
        let fed = feeder?.join().expect("its panics are contained");
        if matches!(read, Ok(false)) {
            return Ok(());
        }
        // A failing program may leave half a line. Its exit status is then the better error.
        if let Some(status) = status.filter(|status| {
            status.code().is_some_and(|code| code != 0) || read.is_ok() && !status.success()
        }) {
            job.check()?;
            fed?;
            let said = stderr.join().unwrap_or_default();
            let message = format!("`{name}` failed with {status}\n{said}");
            return Err(blame(message.trim_end().to_owned()));
        }
        fed.and(job.check()).and(read).map(drop)
    })
}

/// Hive copies ADD FILE's files beside the program; here their names stand for their paths.
fn spawn(program: &Program, job: &Job) -> io::Result<Child> {
    let mut words = program.command.iter().map(|word| {
        let name = OsStr::new(word.strip_prefix("./").unwrap_or(word));
        let added = job.context.files.iter().rfind(|path| path.file_name() == Some(name));
        added.map_or(word.as_ref(), |path| path.as_os_str())
    });
    let mut command = Command::new(words.next().unwrap_or_default());
    command.args(words).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()
}

/// Writes a chunk to the program's input, and returns whether the program takes more.
fn feed(program: &Program, chunk: Chunk, job: &Job, stdin: &mut ChildStdin) -> Result<bool> {
    let lines =
        program.input.write(&chunk.load(program.input.columns(), &job.context)?, &job.context)?;
    match stdin.write_all(lines.as_bytes()) {
        // A program such as `head` need not read it all. Its exit status decides.
        Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => Ok(false),
        written => Ok(written.map(|()| true)?),
    }
}

/// The program's exit status, or `None` if it had to be ended.
fn wait(mut child: Child, job: &Job, unwanted: &AtomicBool) -> io::Result<Option<ExitStatus>> {
    loop {
        if let Some(status) = child.try_wait()? {
            return Ok(Some(status));
        }
        if unwanted.load(Relaxed) || job.check().is_err() {
            child.kill()?;
            return child.wait().map(|_| None);
        }
        thread::sleep(POLL);
    }
}

fn tail(mut stderr: impl Read) -> String {
    let mut kept = Vec::new();
    let mut read = |kept: &mut _| stderr.by_ref().take(STDERR_BYTES as u64).read_to_end(kept);
    while read(&mut kept).is_ok_and(|count| count > 0) {
        kept.drain(..kept.len().saturating_sub(STDERR_BYTES));
    }
    String::from_utf8_lossy(&kept).into_owned()
}
