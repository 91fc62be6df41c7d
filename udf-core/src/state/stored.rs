//! States as bytes that may outlive the build that wrote them, as in a streaming checkpoint.
//!
//! The first byte is the version. In version 2, the state's [`Layout`] and its value follow. In
//! version 1 only the value does, which is then read by position.

use super::layout::{Layout, rearrange};
use crate::data::self_described_type;
use crate::encoding::{Decoder, damaged, encode};
use crate::error::bail;
use crate::{Column, Error, ErrorKind, Form, Result, Shape, SqlType};

const VERSION: u8 = 2;

const WAY_OUT: &str = "Undo the change, or add `fn migrate(old: OldState) -> Self` to the impl, \
    with the state as it was";

/// Writes and reads the stored states of one aggregate.
pub(crate) struct StoredForm {
    /// The state's layout, and then the parameter's of each `migrate`.
    layouts: Vec<Layout>,
    /// What comes before the value in a state that this build writes.
    header: Vec<u8>,
    /// The type that version 1 gave to every `Value`.
    version_1_value: SqlType,
}

/// A stored state as one of an aggregate's layouts would read it.
pub struct Reading {
    /// 0 for the state's own layout, and otherwise the number of a `migrate`, from 1.
    pub(crate) layout: usize,
    /// Whether the state was stored in just that layout.
    pub(crate) is_exact: bool,
    pub(crate) state: Column,
}

impl Layout {
    /// The type of the column in which such states travel.
    pub(crate) fn column_type(&self) -> SqlType {
        column_type(&self.shape(), &self_described_type())
    }
}

fn column_type(shape: &Shape, value: &SqlType) -> SqlType {
    // A decimal travels as text: no one decimal type holds them all.
    let is_text = |form: &Form| matches!(form, Form::Decimal | Form::Text);
    let leaf = &mut |form: &Form| Some(if is_text(form) { SqlType::String } else { value.clone() });
    shape.to_type(leaf).expect("every open place is given a type")
}

impl StoredForm {
    pub(crate) fn new(layouts: Vec<Layout>, version_1_value: SqlType) -> Self {
        let mut header = vec![VERSION];
        layouts[0].encode(&mut header);
        Self { layouts, header, version_1_value }
    }

    /// Replaces `out`, a binary column, with the stored form of each of `states`.
    pub(crate) fn write(
        &self,
        states: &Column,
        scratch: &mut Vec<u8>,
        out: &mut Column,
    ) -> Result<()> {
        out.clear();
        (0..states.len()).try_for_each(|row| {
            scratch.clone_from(&self.header);
            encode(states, row, scratch);
            out.push(&scratch[..])
        })
    }

    /// Appends a state to `states` if this very layout wrote it, and returns whether it did.
    pub(crate) fn read_own(&self, stored: &[u8], states: &mut Column) -> Result<bool> {
        // All states that are only bytes have one header, so with a `migrate` it does not tell whose it is.
        let is_decisive =
            self.layouts.len() == 1 || self.layouts[0].shape() != Layout::Serde.shape();
        let Some(rest) = stored.strip_prefix(&self.header[..]).filter(|_| is_decisive) else {
            return Ok(false);
        };
        Decoder { rest, version: VERSION }.last_value(states).map(|()| true)
    }

    /// The ways to read any other state, or an error that names the change if there is none.
    pub(crate) fn readings(&self, stored: &[u8]) -> Result<Vec<Reading>> {
        let (&version, rest) = stored.split_first().ok_or_else(damaged)?;
        let mut bytes = Decoder { rest, version };
        match version {
            1 => return Ok(vec![self.read_by_position(bytes)?]),
            VERSION => {}
            _ => {
                bail!(StoredState: "a stored state has version {version}, and this build reads up to {VERSION}")
            }
        }
        let written = Layout::decode(&mut bytes)?;
        let mut state = Column::new(&written.column_type());
        bytes.last_value(&mut state)?;
        let fitting =
            (0..self.layouts.len()).filter(|&at| self.layouts[at].check_reads(&written).is_ok());
        let readings = fitting.map(|layout| self.reading(&state, &written, layout));
        let readings = readings.collect::<Result<Vec<_>>>()?;
        if readings.is_empty() {
            self.layouts[0].check_reads(&written).map_err(changed)?;
        }
        Ok(readings)
    }

    /// A state without a description has the oldest layout that the aggregate declares.
    fn read_by_position(&self, bytes: Decoder<'_>) -> Result<Reading> {
        let oldest = usize::from(self.layouts.len() > 1);
        let mut state =
            Column::new(&column_type(&self.layouts[oldest].shape(), &self.version_1_value));
        let unreadable = |_| changed(Error::new("it has no description, and its bytes do not fit"));
        bytes.last_value(&mut state).map_err(unreadable)?;
        self.reading(&state, &self.layouts[oldest], oldest)
    }

    fn reading(&self, stored: &Column, written: &Layout, layout: usize) -> Result<Reading> {
        let wanted = &self.layouts[layout];
        let mut state = Column::new(&wanted.column_type());
        rearrange((stored, 0), &written.shape(), &wanted.shape(), &mut state)?;
        if !wanted.shape().admits(&state, 0) {
            return Err(changed(Error::new("it has a NULL where the state has no `Option`")));
        }
        Ok(Reading { layout, is_exact: wanted == written, state })
    }
}

/// The error for a stored state whose type has had the `change`.
#[cold]
pub(super) fn changed(change: Error) -> Error {
    Error::new(format_args!("a stored state no longer fits: {change}. {WAY_OUT}"))
        .with_kind(ErrorKind::StoredState)
}
