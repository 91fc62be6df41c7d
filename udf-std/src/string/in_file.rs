//! `in_file`.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use foldhash::HashSet;
use udfkit::prelude::*;

struct InFile(Arc<HashSet<Box<str>>>);

/// Whether a string is a whole line of a UTF-8 file. The file's name must be a constant, and is looked
/// for among the files of `ADD FILE`, then as a path.
///
/// ```sql
/// SELECT in_file('tea', 'absent.txt');
/// -- error: absent.txt
/// ```
#[udf]
impl InFile {
    fn initialize(call: &Call) -> Result<Self> {
        call.shared(call.constant(1)?, read_lines).map(Self)
    }

    fn evaluate(&self, text: &str, _file: &str) -> bool {
        self.0.contains(text)
    }
}

/// As in Java, a lone carriage return ends a line too.
fn read_lines(path: &Path) -> Result<HashSet<Box<str>>> {
    let text = fs::read_to_string(path)?.replace("\r\n", "\n");
    Ok(text.split_terminator(['\n', '\r']).map(Box::from).collect())
}
