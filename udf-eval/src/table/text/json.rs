//! JSON lines. Arrow's reader parses them; its own decoders would match keys by case and cut
//! `1.9` down to an integer, so the values are taken from its tape here.

use std::sync::{Arc, mpsc};

use arrow_array::{ArrayRef, NullArray};
use arrow_json::reader::{
    ArrayDecoder, Decoder, DecoderContext, DecoderFactory, ReaderBuilder, Tape, TapeElement,
};
use arrow_schema::{ArrowError, DataType, Field, FieldRef};
use foldhash::HashMap;
use indexmap::{IndexMap, IndexSet};
use udfkit_core::{Column, Error, Result, SqlType};

use super::fields::plain_name;
use super::lines::{Halt, LineEnds, Lines};
use super::{advice, value};
use crate::table::scan::{ArraySink, BATCH_ROWS, Request};

/// The position of a NULL that every tape starts with.
const ABSENT: u32 = 0;

/// A batch's columns, or the row, column and cause of a misread.
type Decoded = Result<Vec<ArrayRef>, (usize, Option<usize>, Error)>;

pub(super) fn read(lines: &Lines, request: &Request, sink: &mut ArraySink) -> Result<bool, Halt> {
    let (sender, decoded) = mpsc::channel();
    let rows = RowDecoder { request: request.clone(), starts_file: lines.starts_file, sender };
    let mut decoder = ReaderBuilder::new_with_field(Field::new("row", DataType::Null, true))
        .with_decoder_factory(Arc::new(rows))
        .with_allow_non_finite_floats(true)
        .with_batch_size(BATCH_ROWS + 1)
        .build_decoder()
        .map_err(Error::from)?;
    let bytes = lines.text.as_bytes();
    let (mut at, mut starts) = (0, Vec::new());
    while at < bytes.len() {
        let end = LineEnds::Any.after(bytes, at).unwrap_or(bytes.len());
        if !bytes[at..end].trim_ascii().is_empty() {
            feed(&mut decoder, lines.text[at..end].trim_ascii())
                .map_err(|error| Halt::line(at, error))?;
            starts.push(at);
        }
        at = end;
        if starts.len() == BATCH_ROWS || at == bytes.len() && !starts.is_empty() {
            decoder
                .flush()
                .map_err(|_| Halt::line(starts[0], Error::new("the JSON is not valid")))?;
            let arrays = decoded.try_recv().map_err(Error::from)?;
            let misread = |(row, column, error)| Halt::Misread { at: starts[row], column, error };
            let arrays = arrays.map_err(misread)?;
            if !sink(arrays, starts.len())? {
                return Ok(false);
            }
            starts.clear();
        }
    }
    Ok(true)
}

/// Arrow's messages quote the data, so they are not passed on.
fn feed(decoder: &mut Decoder, line: &str) -> Result<()> {
    // Arrow's reader takes missing and extra commas. Python writes `NaN`, which JSON lacks.
    let is_json = |text: &str| serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok();
    let before = decoder.len();
    let what = if !line.starts_with('{') {
        "the line is not a JSON object"
    } else if decoder.decode(line.as_bytes()).is_err() {
        "the line is not valid JSON"
    } else if decoder.has_partial_record() {
        "the JSON object does not end on its line"
    } else if decoder.len() > before + 1 {
        "the line has more than one JSON value"
    } else if !is_json(line) && !is_json(&line.replace("NaN", "0").replace("Infinity", "0")) {
        "the line is not valid JSON"
    } else {
        return Ok(());
    };
    Err(Error::new(what).with_note(
        "JSONFILE needs one whole object on each line. `jq -c .` writes indented objects so, \
         and `jq -c '.[]'` an array of them.",
    ))
}

/// Takes the place of Arrow's decoders, and sends out the columns that it reads from the tape.
#[derive(Clone, Debug)]
struct RowDecoder {
    request: Request,
    starts_file: bool,
    sender: mpsc::Sender<Decoded>,
}

impl DecoderFactory for RowDecoder {
    fn make_default_decoder(
        &self,
        _: &DecoderContext,
        _: &FieldRef,
        _: bool,
    ) -> Result<Option<Box<dyn ArrayDecoder>>, ArrowError> {
        Ok(Some(Box::new(self.clone())))
    }
}

impl ArrayDecoder for RowDecoder {
    fn decode(&mut self, tape: &Tape, rows: &[u32]) -> Result<ArrayRef, ArrowError> {
        let values = TapeValues { tape, lenient: self.request.lenient };
        let checks_keys = std::mem::take(&mut self.starts_file) && !self.request.lenient;
        let decoded = values.columns(&self.request, rows, checks_keys);
        self.sender.send(decoded).map_err(|error| ArrowError::JsonError(error.to_string()))?;
        Ok(Arc::new(NullArray::new(rows.len())))
    }
}

struct TapeValues<'a> {
    tape: &'a Tape<'a>,
    lenient: bool,
}

impl<'a> TapeValues<'a> {
    fn columns(&self, request: &Request, rows: &[u32], checks_keys: bool) -> Decoded {
        let names = request.columns.iter().map(|(name, _)| name.to_lowercase());
        let names: HashMap<String, usize> = names.zip(0..).collect();
        let mut places = vec![Vec::new(); request.columns.len()];
        request.projection.iter().for_each(|&column| places[column] = vec![ABSENT; rows.len()]);
        let (mut unclaimed, mut is_any_claimed) = (IndexSet::new(), false);
        let has_exact_key =
            |at| at != ABSENT && self.text(at - 1).is_some_and(|key| names.contains_key(key));
        for (row, &object) in rows.iter().enumerate() {
            for (key, at) in self.members(object) {
                let may_have_capitals =
                    || key.bytes().any(|byte| byte.is_ascii_uppercase() || !byte.is_ascii());
                let exact = names.get(key);
                let column = exact
                    .or_else(|| may_have_capitals().then(|| names.get(&key.to_lowercase()))?);
                is_any_claimed |= column.is_some();
                match column.map(|&column| places[column].get_mut(row)) {
                    Some(Some(place)) if exact.is_some() || !has_exact_key(*place) => *place = at,
                    None if checks_keys => _ = unclaimed.insert(key),
                    _ => {}
                }
            }
        }
        let columns = request.projection.iter().map(|&column| {
            let (name, ty) = &request.columns[column];
            if places[column].iter().all(|&at| at == ABSENT) {
                check_name(name, &unclaimed, is_any_claimed).map_err(|e| (0, Some(column), e))?;
            }
            let mut out = Column::new(ty);
            for (row, &at) in places[column].iter().enumerate() {
                self.push(&mut out, ty, at).map_err(|error| (row, Some(column), error))?;
            }
            Ok(out.take_arrow())
        });
        columns.collect()
    }

    /// The positions of the values in a list, or of the keys and values in an object.
    fn children(&self, at: u32) -> impl Iterator<Item = u32> {
        let end = match self.tape.get(at) {
            TapeElement::StartList(end) | TapeElement::StartObject(end) => end,
            _ => at,
        };
        let inside = move |child: &u32| *child < end;
        std::iter::successors(Some(at + 1).filter(inside), move |&child| {
            self.tape.next(child, "a value").ok().filter(inside)
        })
    }

    fn members(&self, at: u32) -> impl Iterator<Item = (&'a str, u32)> {
        self.children(at).step_by(2).filter_map(|key| Some((self.text(key)?, key + 1)))
    }

    /// A key in the same case as `name` beats one in another. Of equal keys the last counts.
    fn member(&self, at: u32, name: &str) -> u32 {
        let named = self.members(at).filter(|(key, _)| is_named(key, name));
        named.max_by_key(|(key, _)| *key == name).map_or(ABSENT, |(_, at)| at)
    }

    fn text(&self, at: u32) -> Option<&'a str> {
        match self.tape.get(at) {
            TapeElement::String(text) | TapeElement::Number(text) => {
                Some(self.tape.get_string(text))
            }
            TapeElement::True => Some("true"),
            TapeElement::False => Some("false"),
            _ => None,
        }
    }

    fn push(&self, out: &mut Column, ty: &SqlType, at: u32) -> Result<()> {
        let found = match (self.tape.get(at), ty) {
            (TapeElement::Null, _) => None,
            (TapeElement::StartList(_), SqlType::Array(item)) => {
                return out.push_nested(|children| {
                    self.children(at).try_for_each(|at| self.push(&mut children[0], item, at))
                });
            }
            (TapeElement::StartObject(_), SqlType::Struct(fields)) => {
                return out.push_nested(|children| {
                    let mut fields = children.iter_mut().zip(fields);
                    fields
                        .try_for_each(|(out, (name, ty))| self.push(out, ty, self.member(at, name)))
                });
            }
            (TapeElement::StartObject(_), SqlType::Map(key, value)) => {
                return out.push_nested(|children| self.push_entries(children, key, value, at));
            }
            (TapeElement::StartList(_), _) => Some("an array"),
            (TapeElement::StartObject(_), _) => Some("an object"),
            _ if !ty.is_primitive() => Some("a single value"),
            _ => return self.push_primitive(out, ty, self.text(at).unwrap_or_default()),
        };
        match found {
            Some(found) if !self.lenient => {
                Err(Error::new(format!("{found} cannot be read as {ty}"))
                    .with_note("Declare a JSON array as ARRAY, and an object as STRUCT or MAP."))
            }
            _ => {
                out.push_null();
                Ok(())
            }
        }
    }

    fn push_entries(
        &self,
        out: &mut [Column],
        key: &SqlType,
        value: &SqlType,
        at: u32,
    ) -> Result<()> {
        for (name, at) in self.members(at).collect::<IndexMap<_, _>>() {
            let row = out[0].len();
            self.push_primitive(&mut out[0], key, name)?;
            match out[0].is_null(row) {
                true if self.lenient => out[0].truncate(row),
                true => return Err(Error::new("a key of the map is empty")),
                false => self.push(&mut out[1], value, at)?,
            }
        }
        Ok(())
    }

    fn push_primitive(&self, out: &mut Column, ty: &SqlType, text: &str) -> Result<()> {
        if *ty == SqlType::Timestamp
            && let Some(iso) = value::timestamp(&text.replacen('T', " ", 1))
        {
            return out.push(iso);
        }
        if !value::push(out, ty, text, self.lenient)? {
            if !self.lenient {
                return Err(advice::for_value(ty, text, None, false));
            }
            out.push_null();
        }
        Ok(())
    }
}

/// A column's key may be absent from many lines. That is suspect when an unclaimed key is spelt
/// nearly the same, or when no column has a key at all.
fn check_name(name: &str, unclaimed: &IndexSet<&str>, is_any_claimed: bool) -> Result<()> {
    let wanted = plain_name(name);
    let may_be_typo = wanted.len() > 3 && !wanted.ends_with(|c: char| c.is_ascii_digit());
    let is_near = |key: &str| strsim::osa_distance(&plain_name(key), &wanted) <= may_be_typo.into();
    let advice = match unclaimed.iter().find(|key| is_near(key)) {
        Some(key) => format!("The file has `{}`: name the column so.", key.escape_debug()),
        None if is_any_claimed || unclaimed.is_empty() => return Ok(()),
        None => "No column is named as a key is, and columns are matched by name.".to_owned(),
    };
    Err(Error::new("the first lines have no key of this name").with_note(advice))
}

fn is_named(key: &str, name: &str) -> bool {
    key.eq_ignore_ascii_case(name) || !name.is_ascii() && key.to_lowercase() == name.to_lowercase()
}
