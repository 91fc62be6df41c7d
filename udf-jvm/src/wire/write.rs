//! Encodes what Java will read.

use serde_json::Value as Json;
use udfkit_core::{Column, Moment, Result, SqlType, Zone};

use super::{MAX_BYTES, too_large};

/// Where a [`Writer`] puts its bytes.
pub trait Output {
    fn put(&mut self, bytes: &[u8]);
}

impl Output for Vec<u8> {
    #[inline(always)]
    fn put(&mut self, bytes: &[u8]) {
        self.extend_from_slice(bytes);
    }
}

/// The host's own buffer. Bytes that do not fit are only counted.
pub struct InPlace<'a> {
    pub buffer: &'a mut [u8],
    pub len: usize,
}

impl Output for InPlace<'_> {
    #[inline(always)]
    fn put(&mut self, bytes: &[u8]) {
        let start = self.len;
        self.len += bytes.len();
        let Some(place) = self.buffer.get_mut(start..self.len) else { return };
        match bytes.len() {
            4..=32 => copy_overlapping::<4, 8>(bytes, place),
            33..=64 => copy_overlapping::<32, 2>(bytes, place),
            _ => place.copy_from_slice(bytes),
        }
    }
}

/// Copies `SIZE` to `SIZE * MOVES` bytes with no branch on how many they are.
#[inline(always)]
fn copy_overlapping<const SIZE: usize, const MOVES: usize>(bytes: &[u8], place: &mut [u8]) {
    for at in (0..MOVES).map(|step| (step * SIZE).min(bytes.len() - SIZE)) {
        place[at..at + SIZE].copy_from_slice(&bytes[at..at + SIZE]);
    }
}

/// A reply in the making.
#[derive(Default)]
pub struct Writer<O = Vec<u8>> {
    pub out: O,
    /// The zone of the timestamps' wall clock, if Java may read them as instants.
    pub zone: Option<Zone>,
}

impl Writer {
    /// Replaces the count that was written at `place`.
    pub fn set_count(&mut self, place: usize, count: usize) {
        self.out[place..][..4].copy_from_slice(&(count as u32).to_le_bytes());
    }

    #[inline]
    pub fn check_size(&self) -> Result<()> {
        if self.out.len() > MAX_BYTES {
            return Err(too_large());
        }
        Ok(())
    }
}

impl<O: Output> Writer<O> {
    #[inline(always)]
    pub fn new(out: O, zone: Option<Zone>) -> Self {
        Self { out, zone }
    }

    #[inline(always)]
    pub fn raw<const N: usize>(&mut self, bytes: [u8; N]) {
        self.out.put(&bytes);
    }

    #[inline(always)]
    pub fn flag(&mut self, flag: bool) {
        self.raw([flag.into()]);
    }

    #[inline(always)]
    pub fn count(&mut self, count: usize) {
        self.raw((count as u32).to_le_bytes());
    }

    #[inline(always)]
    pub fn bytes(&mut self, bytes: &[u8]) {
        self.count(bytes.len());
        self.out.put(bytes);
    }

    /// A serde form, for `Tree.java`. Each node starts with the character that starts it in JSON.
    pub fn tree(&mut self, tree: &Json) {
        match tree {
            Json::Null => self.raw(*b"n"),
            Json::Bool(flag) => self.raw(if *flag { *b"t" } else { *b"f" }),
            Json::Number(number) => {
                self.raw(*b"0");
                self.bytes(number.to_string().as_bytes());
            }
            Json::String(text) => {
                self.raw(*b"\"");
                self.bytes(text.as_bytes());
            }
            Json::Array(items) => {
                self.raw(*b"[");
                self.count(items.len());
                items.iter().for_each(|item| self.tree(item));
            }
            Json::Object(fields) => {
                self.raw(*b"{");
                self.count(fields.len());
                for (name, field) in fields {
                    self.bytes(name.as_bytes());
                    self.tree(field);
                }
            }
        }
    }

    #[inline(always)]
    pub fn value(&mut self, column: &Column, row: usize) {
        let is_null = column.is_null(row);
        self.flag(!is_null);
        if is_null {
            return;
        }
        match column.sql_type() {
            SqlType::Int | SqlType::Float | SqlType::Date => {
                self.raw(column.values::<u32>()[row].to_le_bytes())
            }
            SqlType::BigInt | SqlType::Double => {
                self.raw(column.values::<u64>()[row].to_le_bytes())
            }
            SqlType::Boolean | SqlType::TinyInt => self.raw([column.values::<u8>()[row]]),
            SqlType::String | SqlType::Char(_) | SqlType::Varchar(_) => {
                self.bytes(column.read::<&str>(row).unwrap_or_default().as_bytes());
            }
            _ => self.rarer_value(column, row),
        }
    }

    fn rarer_value(&mut self, column: &Column, row: usize) {
        match *column.sql_type() {
            SqlType::SmallInt => self.raw(column.values::<u16>()[row].to_le_bytes()),
            SqlType::Decimal(_, scale) => {
                self.raw(column.values::<i128>()[row].to_le_bytes());
                self.raw([scale]);
            }
            SqlType::Binary => self.bytes(column.read(row).unwrap_or_default()),
            SqlType::Timestamp => {
                let moment: Moment = column.read(row).expect("the row is not NULL");
                self.raw(moment.seconds().to_le_bytes());
                self.raw(moment.nanos().to_le_bytes());
                let utc = self.zone.map_or(moment, |zone| moment.local_to_utc(&zone));
                self.raw(((moment.seconds() - utc.seconds()) as i32).to_le_bytes());
            }
            SqlType::Array(_) | SqlType::Map(..) => {
                let items = column.item_range(row);
                self.count(items.len());
                items.for_each(|item| self.row(column.children(), item));
            }
            SqlType::Union(_) => {
                let tag = column.children()[0].values::<u8>()[row];
                self.raw([tag]);
                self.value(&column.children()[usize::from(tag) + 1], row);
            }
            _ => self.row(column.children(), row),
        }
    }

    /// The value at `row` of each column.
    #[inline(always)]
    pub fn row(&mut self, columns: &[Column], row: usize) {
        for column in columns {
            self.value(column, row);
        }
    }
}
