//! Loads a column from an Arrow array of any layout.

use arrow_array::cast::AsArray;
use arrow_array::{Array, Int8Array, OffsetSizeTrait, UInt32Array, UnionArray};
use arrow_array::{downcast_dictionary_array, downcast_primitive_array};
use arrow_buffer::{BooleanBuffer, Buffer, OffsetBuffer};
use arrow_cast::cast_with_options;
use arrow_schema::DataType;
use arrow_select::take::take;

use super::{STRICT, timestamps};
use crate::column::{Buf, Storage, Tag};
use crate::cpu::Cpu;
use crate::error::bail;
use crate::{Column, Context, Days, Moment, Result, SqlType};

impl Column {
    /// The values of `array`, as [`load`](Self::load) reads them. A date or timestamp that lies
    /// outside the calendar's 262,000 years is an error here, and not when it is first read.
    pub fn from_arrow(array: &dyn Array, ty: &SqlType, context: &Context) -> Result<Self> {
        let mut column = Self::new(ty);
        column.load(array, context)?;
        column.check_calendar()?;
        Ok(column)
    }

    /// Replaces the rows with `array`'s, which hold this column's type in any layout. The usual
    /// layouts are shared, not copied. An instant becomes wall-clock time in the context's zone.
    pub fn load(&mut self, array: &dyn Array, context: &Context) -> Result<()> {
        self.clear_own();
        self.load_values(array, context).inspect_err(|_| self.clear())
    }

    fn load_values(&mut self, array: &dyn Array, context: &Context) -> Result<()> {
        use DataType as Arrow;
        match (self.tag(), array.data_type()) {
            (Tag::TinyInt, Arrow::Int8)
            | (Tag::SmallInt, Arrow::Int16)
            | (Tag::Int, Arrow::Int32)
            | (Tag::BigInt, Arrow::Int64)
            | (Tag::Float, Arrow::Float32)
            | (Tag::Double, Arrow::Float64)
            | (Tag::Date, Arrow::Date32)
            | (Tag::Timestamp, Arrow::Decimal128(38, 0)) => {
                self.storage.lanes_mut().bytes.share(lanes_of(array).clone())
            }
            (Tag::Decimal, given) if *given == self.sql_type().to_arrow() => {
                self.storage.lanes_mut().bytes.share(lanes_of(array).clone())
            }
            (Tag::Boolean, Arrow::Boolean) => {
                unpack_booleans(array.as_boolean().values(), &mut self.storage.lanes_mut().bytes)
            }
            (Tag::Text, Arrow::Utf8) => {
                self.storage.strings_mut().load(array.as_string::<i32>())?
            }
            (Tag::Text, Arrow::LargeUtf8) => {
                self.storage.strings_mut().load(array.as_string::<i64>())?
            }
            (Tag::Text, Arrow::Utf8View) => {
                self.storage.strings_mut().load_views(array.as_string_view())
            }
            (Tag::Binary, Arrow::Binary) => {
                self.storage.strings_mut().load(array.as_binary::<i32>())?
            }
            (Tag::Binary, Arrow::LargeBinary) => {
                self.storage.strings_mut().load(array.as_binary::<i64>())?
            }
            (Tag::Binary, Arrow::BinaryView) => {
                self.storage.strings_mut().load_views(array.as_binary_view())
            }
            (Tag::Timestamp, Arrow::Timestamp(unit, zone)) => {
                let zone = if zone.is_some() { context.zone_unless_utc()? } else { None };
                let moments = &mut self.storage.lanes_mut().bytes;
                timestamps::from_ticks(lanes_of(array).typed_data(), *unit, zone, moments);
            }
            (Tag::Date, Arrow::Date64) => {
                let days = |millis: &i64| {
                    millis.div_euclid(86_400_000).clamp(i32::MIN.into(), i32::MAX.into()) as i32
                };
                self.storage
                    .lanes_mut()
                    .bytes
                    .extend_from_iter(lanes_of(array).typed_data().iter().map(days));
            }
            (Tag::Array, Arrow::List(_)) => {
                let list = array.as_list::<i32>();
                self.load_items(list.offsets(), &[list.values()], context)?;
            }
            (Tag::Array, Arrow::LargeList(_)) => {
                let list = array.as_list::<i64>();
                self.load_items(list.offsets(), &[list.values()], context)?;
            }
            (
                Tag::Array,
                Arrow::FixedSizeList(item, _) | Arrow::ListView(item) | Arrow::LargeListView(item),
            ) => {
                return self.load_cast(array, &Arrow::LargeList(item.clone()), context);
            }
            (Tag::Map, Arrow::Map(..)) => {
                let map = array.as_map();
                self.load_items(map.offsets(), &[map.keys(), map.values()], context)?;
            }
            (Tag::Struct | Tag::Union, Arrow::Struct(fields))
                if fields.len() == self.children.len() =>
            {
                self.storage = Storage::Fields(array.len());
                let mut fields = self.children.iter_mut().zip(array.as_struct().columns());
                fields.try_for_each(|(child, field)| child.load(field, context))?;
            }
            (Tag::Union, Arrow::Union(fields, _)) if fields.len() + 1 == self.children.len() => {
                self.load_union(array.as_union(), context)?;
            }
            (_, Arrow::Null) => {
                self.clear();
                (0..array.len()).for_each(|_| self.push_null());
                return Ok(());
            }
            (_, Arrow::Dictionary(..)) => {
                let plain = downcast_dictionary_array!(array => take(array.values(), array.keys(), None)?, _ => unreachable!());
                return self.load(&plain, context);
            }
            (_, Arrow::RunEndEncoded(_, values)) => {
                return self.load_cast(array, values.data_type(), context);
            }
            (_, given) if SqlType::from_arrow(given).is_ok_and(|ty| ty == *self.sql_type()) => {
                return self.load_cast(array, &self.sql_type().to_arrow(), context);
            }
            (_, given) => {
                bail!(HostMisuse: "expected a column of {}, but got Arrow's {given}", self.sql_type())
            }
        }
        self.validity.load(array.nulls());
        Ok(())
    }

    fn load_cast(&mut self, array: &dyn Array, layout: &DataType, context: &Context) -> Result<()> {
        self.load(&cast_with_options(array, layout, &STRICT)?, context)
    }

    fn load_items<O: OffsetSizeTrait>(
        &mut self,
        offsets: &OffsetBuffer<O>,
        items: &[&dyn Array],
        context: &Context,
    ) -> Result<()> {
        let used = self.storage.ranges_mut().load(offsets)?;
        self.children.iter_mut().zip(items).try_for_each(|(child, &items)| {
            if used.len() == items.len() {
                child.load(items, context)
            } else {
                child.load(&items.slice(used.start, used.len()), context)
            }
        })
    }

    fn load_union(&mut self, union: &UnionArray, context: &Context) -> Result<()> {
        self.storage = Storage::Fields(union.len());
        let ids: Vec<i8> = union.fields().iter().map(|(id, _)| id).collect();
        let tag_of = |given| ids.iter().position(|id| id == given).map(|tag| tag as i8);
        self.children[0]
            .load(&union.type_ids().iter().map(tag_of).collect::<Int8Array>(), context)?;
        self.children[1..].iter_mut().zip(ids).try_for_each(|(child, id)| {
            let places = (0..union.len())
                .map(|row| (union.type_id(row) == id).then(|| union.value_offset(row) as u32));
            child.load(&take(union.child(id), &places.collect::<UInt32Array>(), None)?, context)
        })
    }

    fn check_calendar(&self) -> Result<()> {
        fn check(column: &Column, row: usize) -> Result<()> {
            match column.tag() {
                _ if column.is_null(row) => Ok(()),
                Tag::Date => Days(column.values()[row]).checked_date().map(drop),
                Tag::Timestamp => {
                    Moment::from_bits(column.values()[row]).checked_date_time().map(drop)
                }
                _ => {
                    let rows = if matches!(column.storage, Storage::Ranges(_)) {
                        column.item_range(row)
                    } else {
                        row..row + 1
                    };
                    column
                        .children
                        .iter()
                        .try_for_each(|child| rows.clone().try_for_each(|row| check(child, row)))
                }
            }
        }
        fn has_dates(column: &Column) -> bool {
            column.sql_type().is_temporal() || column.children.iter().any(has_dates)
        }
        if has_dates(self) { (0..self.len()).try_for_each(|row| check(self, row)) } else { Ok(()) }
    }
}

fn lanes_of(array: &dyn Array) -> &Buffer {
    downcast_primitive_array!(array => array.values().inner(), other => unreachable!("{other} is not primitive"))
}

pub(super) fn unpack_booleans(bits: &BooleanBuffer, bytes: &mut Buf) {
    let words = bits.bit_chunks();
    bytes.reserve(bits.len() + 64);
    Cpu::best().run(
        words,
        &mut *bytes,
        #[inline(always)]
        |words, bytes| {
            for word in words.iter_padded() {
                bytes.push::<[u8; 64]>(std::array::from_fn(
                    #[inline(always)]
                    |bit| u8::from(word & (1 << bit) != 0),
                ));
            }
        },
    );
    bytes.truncate(bits.len());
}
