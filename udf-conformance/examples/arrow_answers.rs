//! Reads a statement from each line of standard input, as a JSON string. Writes the evaluator's answer
//! to each as an Arrow stream, or nothing if it fails, after that answer's length in four bytes.
//!
//! With it, a host in another language gets the cases' arguments and results as typed values.

use std::io::{self, Write};

use arrow_ipc::writer::StreamWriter;
use udfkit_core::Result;
use udfkit_eval::Session;

fn answer(session: &mut Session, sql: &str) -> Result<Vec<u8>> {
    let rows = session.sql(sql)?;
    let first = rows.batches().first().ok_or("there are no rows")?;
    let mut stream = StreamWriter::try_new(Vec::new(), &first.schema())?;
    rows.batches().iter().try_for_each(|batch| stream.write(batch))?;
    Ok(stream.into_inner()?)
}

fn main() -> Result<()> {
    let (mut session, mut out) = (Session::new()?, io::stdout().lock());
    for line in io::stdin().lines() {
        let bytes =
            answer(&mut session, &serde_json::from_str::<String>(&line?)?).unwrap_or_default();
        out.write_all(&[&u32::try_from(bytes.len())?.to_le_bytes(), &*bytes].concat())?;
    }
    Ok(out.flush()?)
}
