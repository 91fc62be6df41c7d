//! The other side of TRANSFORM: being the program.

use std::io::{Read, Write};
use std::sync::Arc;

use udfkit_core::Result;

use super::Session;
use crate::plan::find_table;
use crate::table::{Pipe, Table};

impl Session {
    /// Lets `SELECT TRANSFORM … USING` start programs. Whoever writes the SQL can then run any
    /// command, so this is off in a new session, and no statement turns it on.
    pub fn allow_programs(&mut self) {
        self.allows_programs = true;
    }

    /// Acts as the program of a Hive TRANSFORM: reads rows of `columns` from `input`, and writes
    /// the select list `select` for them. Clauses such as WHERE may follow the list.
    ///
    /// Only LF ends a row of the input. A result that Hive would read back as other rows or cells
    /// is an error. If `output` is standard output, nothing else may print there meanwhile.
    ///
    /// ```
    /// let mut output = Vec::new();
    /// let input = &b"a\t[1,2]\n\\N\t[]\n"[..];
    /// let mut session = udfkit_eval::Session::new()?;
    /// session.transform("s STRING, xs ARRAY<INT>", "upper(s), size(xs)", input, &mut output)?;
    /// assert_eq!(output, b"A\t2\n\\N\t0\n");
    /// # Ok::<(), udfkit_core::Error>(())
    /// ```
    pub fn transform(
        &mut self,
        columns: &str,
        select: &str,
        input: impl Read + Send + 'static,
        mut output: impl Write,
    ) -> Result<()> {
        const TABLE: &str = "stdin";
        self.sql(&format!("CREATE TABLE {TABLE} ({columns})"))?;
        let columns = find_table(&self.tables, TABLE)?.columns().to_vec();
        let table = Table::from_pipe(Pipe::to_program(columns, None)?, Box::new(input));
        self.tables.insert(TABLE.to_owned(), Arc::new(table));
        let context = self.context.clone();
        let outcome = self.run_script(&format!("FROM {TABLE} SELECT {select}"), |mut stream| {
            let pipe = Pipe::from_program(stream.columns().to_vec(), None)?;
            stream.try_for_each(|rows| {
                let mut write =
                    |batch| Ok(output.write_all(pipe.write(batch, &context)?.as_bytes())?);
                rows?.cells().iter().try_for_each(|batch| write(batch))
            })
        });
        self.tables.remove(TABLE);
        outcome
    }
}
