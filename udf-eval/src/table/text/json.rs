//! JSON lines: each is an object, whose keys name the columns.

use serde::de::IgnoredAny;
use udfkit_core::{Column, Error, Result};

use super::json_value::{Json, Members};
use super::lines::{Lines, Misread};
use crate::table::scan::{BATCH_ROWS, Batch, Request};

pub(super) const ONE_A_LINE: &str = "Each line must be one JSON object. `jq -c .` writes indented \
    objects so, and `jq -c '.[]'` an array of them.";

pub(super) fn read(lines: &Lines, request: &Request) -> Result<Vec<Batch>, Misread> {
    let Request { columns, projection, .. } = request;
    let json = Json { request, fields_by_position: false };
    let batch = |rows: &[(usize, &str)]| {
        let mut out: Vec<_> = projection.iter().map(|&c| Column::new(&columns[c].1)).collect();
        for &(at, line) in rows {
            let members = check(line).and_then(|()| Members::of(line));
            let members = members.map_err(|error| lines.misread(at, None, error))?;
            for (out, &column) in out.iter_mut().zip(projection) {
                let (name, ty) = &columns[column];
                let pushed = json.push(out, ty, members.get(name));
                pushed.map_err(|error| lines.misread(at, Some(column), error))?;
            }
        }
        Ok((out.iter_mut().map(Column::take_arrow).collect(), rows.len()))
    };
    Vec::from_iter(filled_lines(lines.text)).chunks(BATCH_ROWS).map(batch).collect()
}

/// Each line that is not blank, after its place in `text`.
pub(super) fn filled_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let ends = memchr::memchr2_iter(b'\n', b'\r', text.as_bytes()).chain([text.len()]);
    let mut next = 0;
    ends.map(move |end| (std::mem::replace(&mut next, end + 1), end))
        .map(|(start, end)| (start, text[start..end].trim_ascii()))
        .filter(|(_, line)| !line.is_empty())
}

/// Whether the line is one valid object. Python writes `NaN` and `Infinity`, which JSON lacks.
pub(super) fn check(line: &str) -> Result<()> {
    let parse = |text: &str| serde_json::from_str::<IgnoredAny>(text);
    let finite = || line.replace("NaN", "0").replace("Infinity", "0");
    let what = match parse(line).or_else(|_| parse(&finite())) {
        _ if !line.starts_with('{') => "the line is not a JSON object",
        Ok(_) => return Ok(()),
        Err(cause) if cause.is_eof() => "the JSON object does not end on its line",
        Err(_) => "the line is not valid JSON",
    };
    Err(Error::new(what).with_note(ONE_A_LINE))
}
