//! Keeps functions away from the standard streams while those carry rows.
//!
//! A function's `println!` would become a row, and a program that it starts would swallow input.
//! A plugin has its own copy of Rust's standard library, so only moving the descriptors stops both.

use std::fs::File;
use std::io::{self, Read, Write};
use std::process::exit;
use std::sync::OnceLock;

/// The real standard output, once it has been reserved.
static RESERVED: OnceLock<File> = OnceLock::new();

/// From now on only [`Stdout`] writes to standard output. All other output goes to standard error.
pub fn reserve_stdout() -> io::Result<()> {
    #[cfg(unix)]
    if RESERVED.set(private_copy(io::stdout())?).is_ok() {
        rustix::stdio::dup2_stdout(io::stderr())?;
    }
    Ok(())
}

/// Standard input, for the caller alone. All other readers find it empty.
#[cfg(unix)]
pub fn take_stdin() -> io::Result<impl Read + Send> {
    let input = private_copy(io::stdin())?;
    rustix::stdio::dup2_stdin(File::open("/dev/null")?)?;
    Ok(input)
}

#[cfg(not(unix))]
pub fn take_stdin() -> io::Result<impl Read + Send> {
    Ok(io::stdin())
}

/// A descriptor that child processes do not inherit.
#[cfg(unix)]
fn private_copy(stream: impl std::os::fd::AsFd) -> io::Result<File> {
    stream.as_fd().try_clone_to_owned().map(File::from)
}

/// Unbuffered standard output. When its reader has gone, as `head` does, the program ends quietly.
pub struct Stdout;

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = match RESERVED.get() {
            Some(mut reserved) => reserved.write_all(bytes),
            None => io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()),
        };
        match written {
            Ok(()) => Ok(bytes.len()),
            Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => exit(0),
            Err(cause) => Err(io::Error::other(format!("cannot write the result: {cause}"))),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
