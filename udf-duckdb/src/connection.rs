//! Runs statements while the extension loads.

use std::ffi::{CStr, c_char};
use std::ptr::null_mut;

use arrow_array::ArrayRef;
use arrow_array::cast::AsArray;
use libduckdb_sys as ffi;
use udfkit_core::{Error, Result};

use crate::handle::{Owned, c_text, succeeded};
use crate::read::read_chunk;

pub struct Connection(Owned<ffi::duckdb_connection>);

impl Connection {
    pub unsafe fn open(database: ffi::duckdb_database) -> Result<Self> {
        // SAFETY: the caller's promise.
        unsafe {
            let mut connection = Owned::new(null_mut(), ffi::duckdb_disconnect);
            succeeded(ffi::duckdb_connect(database, &mut connection.0), "connect")?;
            Ok(Self(connection))
        }
    }

    pub fn raw(&self) -> ffi::duckdb_connection {
        *self.0
    }

    /// Runs one statement, and returns the chunks of its first column. Several are an error.
    pub fn query(&self, sql: &str) -> Result<Vec<ArrayRef>> {
        // SAFETY: each object is live while it is used, and is destroyed even after a failure.
        unsafe {
            let failure = |text: *const c_char| Error::new(CStr::from_ptr(text).to_string_lossy());
            let mut statement = Owned::new(null_mut(), ffi::duckdb_destroy_prepare);
            if ffi::duckdb_prepare(self.raw(), c_text(sql).as_ptr(), &mut statement.0)
                != ffi::DuckDBSuccess
            {
                return Err(failure(ffi::duckdb_prepare_error(*statement)));
            }
            let mut result = Owned::new(std::mem::zeroed(), ffi::duckdb_destroy_result);
            if ffi::duckdb_execute_prepared(*statement, &mut result.0) != ffi::DuckDBSuccess {
                return Err(failure(ffi::duckdb_result_error(&mut result.0)));
            }
            let mut chunks = Vec::new();
            loop {
                let chunk =
                    Owned::new(ffi::duckdb_fetch_chunk(*result), ffi::duckdb_destroy_data_chunk);
                if chunk.is_null() {
                    return Ok(chunks);
                }
                chunks.extend(read_chunk(*chunk)?.0.into_iter().next());
            }
        }
    }

    /// The values of a query of one VARCHAR column.
    pub fn texts(&self, sql: &str) -> Result<Vec<String>> {
        let chunks = self.query(sql)?;
        let texts = chunks.iter().flat_map(|chunk| chunk.as_string::<i32>().iter().flatten());
        Ok(texts.map(str::to_owned).collect())
    }
}
