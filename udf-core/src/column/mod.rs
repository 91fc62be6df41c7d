//! How a column's values are held. Typed reading and writing is in `data`, the Arrow codec in
//! `arrow`, and work on whole columns in `whole`.

mod bits;
mod buffer;
mod gather;
mod lanes;
mod nested;
mod ranges;
mod row_buffer;
mod spread;
mod strings;
mod tag;

use std::mem::discriminant;

use bytemuck::Pod;

pub(crate) use self::bits::{RowSet, Validity, bitmap, is_null, ones, pack};
pub(crate) use self::buffer::Buf;
pub use self::lanes::Lane;
pub(crate) use self::lanes::{Lanes, with_lane_type, zero_unflagged};
use self::ranges::Ranges;
pub use self::row_buffer::{RowBuffer, RowSlot};
pub use self::strings::{ByteReader, MAX_VALUE_BYTES, Str};
pub(crate) use self::strings::{Strings, TextReader, mask_of, padded};
pub(crate) use self::tag::Tag;
use crate::{Error, Result, SqlType};

/// Values of one SQL type. A column shares Arrow's buffers or owns reusable ones, so the same kernel
/// serves a batch of arrays and a row decoded from bytes. In a batch, a column of one row is a constant.
///
/// ```
/// use udfkit::prelude::*;
///
/// let mut column = Column::from_values(&SqlType::String, ["a", "b"])?;
/// column.push_null();
/// assert_eq!(column.iter::<&str>().collect::<Vec<_>>(), [Some("a"), Some("b"), None]);
/// assert_eq!(column.take_arrow().null_count(), 1);
/// # Ok::<(), udfkit::Error>(())
/// ```
pub struct Column {
    tag: Tag,
    pub(crate) storage: Storage,
    pub(crate) validity: Validity,
    pub(crate) children: Vec<Column>,
    /// Set where the type is only inferred, so that a decimal `Value` is refused instead of rounded.
    pub(crate) refuses_rounding: bool,
    ty: SqlType,
}

/// What a column holds for each row, beside its validity and its children.
#[repr(u8)]
#[expect(clippy::large_enum_variant, reason = "a box would cost each string one more load")]
pub(crate) enum Storage {
    Lanes(Lanes),
    Strings(Strings),
    /// For arrays and maps.
    Ranges(Ranges),
    /// The number of rows of a struct, a union or void. Each child has a value for each row.
    Fields(usize),
}

/// Writes the accessors of one kind of storage, which panic on a column of another.
macro_rules! accessors {
    ($($variant:ident: $shared:ident, $mutable:ident;)*) => {$(
        #[inline(always)]
        pub(crate) fn $shared(&self) -> &$variant {
            let Self::$variant(held) = self else { read_as_another_type() };
            held
        }

        #[inline(always)]
        pub(crate) fn $mutable(&mut self) -> &mut $variant {
            let Self::$variant(held) = self else { read_as_another_type() };
            held
        }
    )*};
}

impl Storage {
    accessors! {
        Lanes: lanes, lanes_mut;
        Strings: strings, strings_mut;
        Ranges: ranges, ranges_mut;
    }
}

#[cold]
fn read_as_another_type() -> ! {
    panic!("a column was read as another type")
}

impl Column {
    /// An empty column.
    pub fn new(ty: &SqlType) -> Self {
        let tag = Tag::of(ty);
        let storage = match tag {
            Tag::Boolean | Tag::TinyInt => Storage::Lanes(Lanes::of::<u8>()),
            Tag::SmallInt => Storage::Lanes(Lanes::of::<u16>()),
            Tag::Int | Tag::Float | Tag::Date => Storage::Lanes(Lanes::of::<u32>()),
            Tag::BigInt | Tag::Double => Storage::Lanes(Lanes::of::<u64>()),
            Tag::Decimal | Tag::Timestamp => Storage::Lanes(Lanes::of::<u128>()),
            Tag::Text | Tag::Binary => Storage::Strings(Strings::new(tag == Tag::Text)),
            Tag::Array | Tag::Map => Storage::Ranges(Ranges::new()),
            Tag::Void | Tag::Struct | Tag::Union => Storage::Fields(0),
        };
        Self {
            tag,
            storage,
            validity: Validity::default(),
            children: ty.children().into_iter().map(Self::new).collect(),
            refuses_rounding: false,
            ty: ty.clone(),
        }
    }

    /// A column of NULLs.
    pub fn nulls(ty: &SqlType, rows: usize) -> Self {
        let mut column = Self::new(ty);
        (0..rows).for_each(|_| column.push_null());
        column
    }

    /// The type of the values.
    #[inline]
    pub fn sql_type(&self) -> &SqlType {
        &self.ty
    }

    /// The number of rows.
    #[inline(always)]
    pub fn len(&self) -> usize {
        match &self.storage {
            Storage::Lanes(lanes) => lanes.len(),
            Storage::Strings(strings) => strings.len(),
            Storage::Ranges(ranges) => ranges.len(),
            Storage::Fields(rows) => *rows,
        }
    }

    /// Whether there are no rows.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether any row may be NULL.
    #[inline(always)]
    pub fn has_nulls(&self) -> bool {
        self.validity.has_nulls()
    }

    /// Whether `row` is NULL.
    #[inline(always)]
    pub fn is_null(&self, row: usize) -> bool {
        self.validity.is_null(row)
    }

    /// The fixed-width values, with arbitrary ones under NULLs. A boolean is a `u8`, a date an `i32`
    /// of days, and a decimal an unscaled `i128`. Panics if the column's values have another size.
    #[inline(always)]
    pub fn values<T: Pod>(&self) -> &[T] {
        self.storage.lanes().values()
    }

    /// Whether this is a string column that is known to be all ASCII. The answer is remembered.
    #[inline(always)]
    pub fn is_ascii(&self) -> bool {
        matches!(&self.storage, Storage::Strings(strings) if strings.is_ascii_text())
    }

    /// Appends a NULL.
    pub fn push_null(&mut self) {
        self.validity.set_null(self.len());
        match &mut self.storage {
            Storage::Lanes(lanes) => lanes.push_zeros(1),
            Storage::Strings(strings) => strings.push_empty(),
            Storage::Ranges(ranges) => ranges.push_empty(),
            Storage::Fields(rows) => {
                *rows += 1;
                self.children.iter_mut().for_each(Self::push_null);
            }
        }
    }

    /// Removes every row, and keeps the column's own memory for the next ones.
    #[inline(always)]
    pub fn clear(&mut self) {
        self.clear_own();
        if !self.children.is_empty() {
            self.clear_children();
        }
    }

    fn clear_children(&mut self) {
        self.children.iter_mut().for_each(Self::clear);
    }

    /// Removes every row, and leaves the children for the caller to replace.
    #[inline(always)]
    pub(crate) fn clear_own(&mut self) {
        match &mut self.storage {
            Storage::Lanes(lanes) => lanes.bytes.clear(),
            Storage::Strings(strings) => strings.clear(),
            Storage::Ranges(ranges) => ranges.clear(),
            Storage::Fields(rows) => *rows = 0,
        }
        self.validity.clear();
    }

    /// Keeps the first `rows` rows, and drops anything written towards a later one.
    pub fn truncate(&mut self, rows: usize) {
        let rows = rows.min(self.len());
        let mut in_children = rows;
        match &mut self.storage {
            Storage::Lanes(lanes) => lanes.truncate(rows),
            Storage::Strings(strings) => strings.truncate(rows),
            Storage::Ranges(ranges) => in_children = ranges.truncate(rows),
            Storage::Fields(count) => *count = rows,
        }
        self.validity.truncate(rows);
        self.children.iter_mut().for_each(|child| child.truncate(in_children));
    }

    /// About how many bytes the rows take.
    pub fn byte_size(&self) -> usize {
        let own = match &self.storage {
            Storage::Lanes(lanes) => lanes.bytes.len(),
            Storage::Strings(strings) => strings.byte_size(),
            Storage::Ranges(ranges) => size_of_val(ranges.offsets()),
            Storage::Fields(_) => 0,
        };
        own + self.children.iter().map(Self::byte_size).sum::<usize>()
    }

    /// Takes `source`'s bytes under this column's own type, without a copy where they are Arrow's.
    /// Panics unless both are held alike and text comes from text.
    pub(crate) fn share(&mut self, source: &Self) {
        self.share_own(source);
        self.children
            .iter_mut()
            .zip(&source.children)
            .for_each(|(child, source)| child.share(source));
    }

    /// As [`share`](Self::share), but leaves the children for the caller to fill.
    pub(crate) fn share_own(&mut self, source: &Self) {
        assert_eq!(self.children.len(), source.children.len());
        match (&mut self.storage, &source.storage) {
            (Storage::Lanes(own), Storage::Lanes(source)) => own.share(source),
            (Storage::Strings(own), Storage::Strings(source)) => own.share(source),
            (Storage::Ranges(own), Storage::Ranges(source)) => own.share(source),
            (Storage::Fields(own), Storage::Fields(source)) => *own = *source,
            _ => panic!("{} is not held as {}", source.ty, self.ty),
        }
        self.validity.copy_from(&source.validity);
    }

    /// Gives the column the type `ty`, whose values are held alike.
    pub(crate) fn relabel(&mut self, ty: &SqlType) {
        if self.ty != *ty {
            let held = std::mem::replace(self, Self::new(ty));
            self.share(&held);
        }
    }

    /// Makes the buffers shared, so that a clone of the column copies nothing.
    pub(crate) fn freeze(&mut self) {
        match &mut self.storage {
            Storage::Lanes(lanes) => lanes.bytes.freeze(),
            Storage::Strings(strings) => strings.freeze(),
            Storage::Ranges(ranges) => ranges.freeze(),
            Storage::Fields(_) => {}
        }
        self.children.iter_mut().for_each(Self::freeze);
    }

    /// Makes space for `rows` more rows, but for their strings' bytes and their items.
    #[inline]
    pub(crate) fn reserve(&mut self, rows: usize) {
        match &mut self.storage {
            Storage::Lanes(lanes) => lanes.bytes.reserve(rows * lanes.width()),
            Storage::Strings(strings) => strings.reserve_rows(rows),
            Storage::Ranges(ranges) => ranges.reserve(rows),
            Storage::Fields(_) => {}
        }
    }

    /// Moves the rows to the places in `rows`, in order, and makes the others NULL.
    pub(crate) fn spread(&mut self, rows: &RowSet) {
        assert_eq!(self.len(), rows.count());
        self.validity.spread(rows);
        match &mut self.storage {
            Storage::Lanes(lanes) => lanes.spread(rows),
            Storage::Strings(strings) => strings.spread(rows),
            Storage::Ranges(ranges) => ranges.spread(rows),
            Storage::Fields(count) => {
                *count = rows.batch_len();
                self.children.iter_mut().for_each(|child| child.spread(rows));
            }
        }
    }

    /// Whether the values have the type `ty`. The commonest types are compared without a call.
    #[inline(always)]
    pub(crate) fn has_type(&self, ty: &SqlType) -> bool {
        use SqlType::*;
        let is_plain = matches!(ty, Boolean | Int | BigInt | Double | String | Date);
        if is_plain { discriminant(&self.ty) == discriminant(ty) } else { self.ty == *ty }
    }

    #[inline(always)]
    pub(crate) fn tag(&self) -> Tag {
        self.tag
    }

    /// Maps a batch's row to this column's by `&`: every row of a constant is its first.
    #[inline(always)]
    pub(crate) fn row_mask(&self) -> usize {
        if self.len() == 1 { 0 } else { usize::MAX }
    }

    /// Checks, before writing a value of kind `tag`, that this column holds such values.
    #[inline(always)]
    pub(crate) fn expect(&self, tag: Tag) -> Result<()> {
        if self.tag == tag { Ok(()) } else { Err(self.mismatch(tag)) }
    }

    #[cold]
    #[inline(never)]
    pub(crate) fn mismatch(&self, tag: Tag) -> Error {
        let given =
            if tag == Tag::Text { "string".to_owned() } else { format!("{tag:?}").to_lowercase() };
        Error::new(format_args!(
            "the result type is {}, but a value of type {given} was written",
            self.ty
        ))
    }

    /// The lanes of a column that must be of kind `tag`.
    #[inline(always)]
    pub(crate) fn lanes_of<T: Lane>(&self, tag: Tag) -> &[T] {
        if self.tag != tag {
            read_as_another_type();
        }
        self.storage.lanes().bytes.as_slice()
    }

    /// Appends a value of kind `tag`, which is held as a `T`.
    #[inline(always)]
    pub(crate) fn push_lane<T: Lane>(&mut self, tag: Tag, value: T) -> Result<()> {
        self.expect(tag)?;
        self.storage.lanes_mut().bytes.push(value);
        Ok(())
    }

    /// The strings of a column that must be of kind `tag`, for appending one.
    #[inline(always)]
    pub(crate) fn strings_of(&mut self, tag: Tag) -> Result<&mut Strings> {
        self.expect(tag)?;
        Ok(self.storage.strings_mut())
    }
}

impl Clone for Column {
    fn clone(&self) -> Self {
        let mut copy = Self::new(&self.ty);
        copy.share(self);
        copy
    }
}
