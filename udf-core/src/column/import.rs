//! Loads a column from an Arrow array of any layout.

use std::ops::Range;

use arrow_array::cast::AsArray;
use arrow_array::types::{ByteArrayType, ByteViewType};
use arrow_array::{
    Array, GenericByteArray, GenericByteViewArray, Int8Array, OffsetSizeTrait, UInt32Array,
    UnionArray,
};
use arrow_array::{downcast_dictionary_array, downcast_primitive_array};
use arrow_buffer::{BooleanBuffer, Buffer, OffsetBuffer};
use arrow_cast::{CastOptions, cast_with_options};
use arrow_schema::{DataType, TimeUnit};
use arrow_select::take::take;

use super::bytes::too_much_text;
use super::nested::too_many_items;
use super::{Column, Layout, Tag};
use crate::cpu::Cpu;
use crate::error::bail;
use crate::{Context, Days, Moment, Result, SqlType};

pub(super) const STRICT: CastOptions<'static> =
    CastOptions { safe: false, format_options: arrow_cast::display::FormatOptions::new() };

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
        match (self.tag, array.data_type()) {
            (Tag::TinyInt, Arrow::Int8)
            | (Tag::SmallInt, Arrow::Int16)
            | (Tag::Int, Arrow::Int32)
            | (Tag::BigInt, Arrow::Int64)
            | (Tag::Float, Arrow::Float32)
            | (Tag::Double, Arrow::Float64)
            | (Tag::Date, Arrow::Date32)
            | (Tag::Timestamp, Arrow::Decimal128(38, 0)) => {
                self.slots.share(lanes_of(array).clone())
            }
            (Tag::Decimal, given) if *given == self.ty.to_arrow() => {
                self.slots.share(lanes_of(array).clone())
            }
            (Tag::Boolean, Arrow::Boolean) => self.load_booleans(array.as_boolean().values()),
            (Tag::Text, Arrow::Utf8) => self.load_bytes(array.as_string::<i32>())?,
            (Tag::Text, Arrow::LargeUtf8) => self.load_bytes(array.as_string::<i64>())?,
            (Tag::Text, Arrow::Utf8View) => self.load_views(array.as_string_view()),
            (Tag::Binary, Arrow::Binary) => self.load_bytes(array.as_binary::<i32>())?,
            (Tag::Binary, Arrow::LargeBinary) => self.load_bytes(array.as_binary::<i64>())?,
            (Tag::Binary, Arrow::BinaryView) => self.load_views(array.as_binary_view()),
            (Tag::Timestamp, Arrow::Timestamp(unit, zone)) => {
                self.load_timestamps(lanes_of(array).typed_data(), *unit);
                if zone.is_some() {
                    self.shift_to_zone(context)?;
                }
            }
            (Tag::Date, Arrow::Date64) => {
                let days = |millis: &i64| {
                    millis.div_euclid(86_400_000).clamp(i32::MIN.into(), i32::MAX.into()) as i32
                };
                self.slots.extend_from_iter(lanes_of(array).typed_data().iter().map(days));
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
                self.counted = array.len();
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
            (_, given) if SqlType::from_arrow(given)? == self.ty => {
                return self.load_cast(array, &self.ty.to_arrow(), context);
            }
            (_, given) => bail!("expected a column of {}, but got Arrow's {given}", self.ty),
        }
        self.validity.load(array.nulls());
        Ok(())
    }

    fn load_cast(&mut self, array: &dyn Array, layout: &DataType, context: &Context) -> Result<()> {
        self.load(&cast_with_options(array, layout, &STRICT)?, context)
    }

    fn load_booleans(&mut self, bits: &BooleanBuffer) {
        let words = bits.bit_chunks();
        self.slots.reserve(bits.len() + 64);
        Cpu::best().run(
            words,
            &mut self.slots,
            #[inline(always)]
            |words, slots| {
                for word in words.iter_padded() {
                    slots.push::<[u8; 64]>(std::array::from_fn(
                        #[inline(always)]
                        |bit| u8::from(word & (1 << bit) != 0),
                    ));
                }
            },
        );
        self.slots.truncate(bits.len());
    }

    fn load_bytes<T: ByteArrayType>(&mut self, array: &GenericByteArray<T>) -> Result<()> {
        if T::Offset::IS_LARGE {
            let used = self.load_offsets(array.offsets()).ok_or_else(too_much_text)?;
            self.data.share(array.values().slice(used.start));
        } else {
            self.slots.share(array.offsets().inner().inner().clone());
            self.data.share(array.values().clone());
        }
        self.data.truncate(self.offsets()[array.len()] as usize);
        Ok(())
    }

    fn load_views<T: ByteViewType>(&mut self, array: &GenericByteViewArray<T>) {
        self.layout = Layout::Views;
        self.slots.share(array.views().inner().clone());
        self.blocks.extend_from_slice(array.data_buffers());
    }

    /// Loads offsets so that they start at 0, and returns the range that they covered.
    fn load_offsets<O: OffsetSizeTrait>(
        &mut self,
        offsets: &OffsetBuffer<O>,
    ) -> Option<Range<usize>> {
        let used = offsets[0].as_usize()..offsets[offsets.len() - 1].as_usize();
        i32::try_from(used.len()).ok()?;
        if O::IS_LARGE || used.start > 0 {
            self.slots.clear();
            self.slots.extend_from_iter(
                offsets.iter().map(|offset| (offset.as_usize() - used.start) as i32),
            );
        } else {
            self.slots.share(offsets.inner().inner().clone());
        }
        Some(used)
    }

    fn load_items<O: OffsetSizeTrait>(
        &mut self,
        offsets: &OffsetBuffer<O>,
        items: &[&dyn Array],
        context: &Context,
    ) -> Result<()> {
        let used = self.load_offsets(offsets).ok_or_else(too_many_items)?;
        self.children.iter_mut().zip(items).try_for_each(|(child, &items)| {
            if used.len() == items.len() {
                child.load(items, context)
            } else {
                child.load(&items.slice(used.start, used.len()), context)
            }
        })
    }

    fn load_union(&mut self, union: &UnionArray, context: &Context) -> Result<()> {
        self.counted = union.len();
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

    fn load_timestamps(&mut self, ticks: &[i64], unit: TimeUnit) {
        fn load<const PER_SECOND: i64>(column: &mut Column, ticks: &[i64]) {
            column.slots.extend_from_iter(ticks.iter().map(|ticks| {
                let nanos = ticks.rem_euclid(PER_SECOND) * (1_000_000_000 / PER_SECOND);
                Moment::pack(ticks.div_euclid(PER_SECOND), nanos as u32).bits()
            }));
        }
        match unit {
            TimeUnit::Second => load::<1>(self, ticks),
            TimeUnit::Millisecond => load::<1_000>(self, ticks),
            TimeUnit::Microsecond => self.load_fine_timestamps::<1_000_000>(ticks),
            TimeUnit::Nanosecond => self.load_fine_timestamps::<1_000_000_000>(ticks),
        }
    }

    /// Neither a 64-bit division nor an `i128` vectorises. So the seconds are estimated in a
    /// double and then corrected, and a moment's two halves are written apart.
    fn load_fine_timestamps<const PER_SECOND: i64>(&mut self, ticks: &[i64]) {
        /// Added to a smaller number, it leaves that number, rounded, in the double's low bits.
        const SHIFTER: f64 = (3_u64 << 51) as f64;
        const SHIFTER_BITS: i64 = SHIFTER.to_bits().cast_signed();
        Cpu::best().run(
            ticks,
            &mut self.slots,
            #[inline(always)]
            |ticks, slots| {
                slots.extend_from_iter(ticks.iter().map(
                    #[inline(always)]
                    |&ticks| {
                        let coarse = f64::from_bits((SHIFTER_BITS + (ticks >> 13)).cast_unsigned())
                            - SHIFTER;
                        let shifted = coarse * (8192.0 / PER_SECOND as f64) + SHIFTER;
                        let nearest = shifted.to_bits().cast_signed() - SHIFTER_BITS;
                        let rest = ticks.wrapping_sub(nearest.wrapping_mul(PER_SECOND));
                        let (seconds, rest) = if rest < 0 {
                            (nearest - 1, rest + PER_SECOND)
                        } else {
                            (nearest, rest)
                        };
                        let (low, high) = (
                            (seconds << 32) | (rest * (1_000_000_000 / PER_SECOND)),
                            seconds >> 32,
                        );
                        if cfg!(target_endian = "little") { [low, high] } else { [high, low] }
                    },
                ));
            },
        );
    }

    fn shift_to_zone(&mut self, context: &Context) -> Result<()> {
        if let Some(zone) = context.zone_unless_utc()? {
            self.slots
                .as_mut_slice()
                .iter_mut()
                .for_each(|bits| *bits = Moment::from_bits(*bits).utc_to_local(&zone).bits());
        }
        Ok(())
    }

    fn check_calendar(&self) -> Result<()> {
        fn check(column: &Column, row: usize) -> Result<()> {
            match column.tag {
                _ if column.is_null(row) => Ok(()),
                Tag::Date => Days(column.values()[row]).checked_date().map(drop),
                Tag::Timestamp => {
                    Moment::from_bits(column.values()[row]).checked_date_time().map(drop)
                }
                _ => {
                    let rows = if column.layout == Layout::Ranges {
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
            column.ty.is_temporal() || column.children.iter().any(has_dates)
        }
        if has_dates(self) { (0..self.len()).try_for_each(|row| check(self, row)) } else { Ok(()) }
    }
}

fn lanes_of(array: &dyn Array) -> &Buffer {
    downcast_primitive_array!(array => array.values().inner(), other => unreachable!("{other} is not primitive"))
}
