//! Turns a column into an Arrow array.

use std::sync::Arc;

use arrow_array::types::*;
use arrow_array::{
    ArrayRef, BooleanArray, GenericByteArray, GenericByteViewArray, ListArray, MapArray,
};
use arrow_array::{NullArray, PrimitiveArray, StructArray};
use arrow_buffer::{NullBuffer, OffsetBuffer};
use arrow_cast::cast_with_options;
use arrow_schema::{DataType, Field, FieldRef, Fields, TimeUnit};

use super::import::STRICT;
use super::{Column, Layout, Tag, bits};
use crate::error::bail;
use crate::types::{map_entries, struct_fields};
use crate::{Context, Moment, Result};

impl Column {
    /// Moves the rows into an array of the type's [exact form](crate::SqlType::to_arrow), or of
    /// views where the column holds views.
    pub fn take_arrow(&mut self) -> ArrayRef {
        let rows = self.len();
        let nulls = self.validity.take(rows);
        let array: ArrayRef = match self.tag {
            Tag::Void => Arc::new(NullArray::new(rows)),
            Tag::Boolean => {
                let mut words = Vec::with_capacity(rows.div_ceil(64));
                bits::pack(self.values(), &mut words);
                Arc::new(BooleanArray::new(bits::bitmap(words, rows), nulls))
            }
            Tag::TinyInt => self.take_lanes::<Int8Type>(nulls),
            Tag::SmallInt => self.take_lanes::<Int16Type>(nulls),
            Tag::Int => self.take_lanes::<Int32Type>(nulls),
            Tag::BigInt => self.take_lanes::<Int64Type>(nulls),
            Tag::Float => self.take_lanes::<Float32Type>(nulls),
            Tag::Double => self.take_lanes::<Float64Type>(nulls),
            Tag::Date => self.take_lanes::<Date32Type>(nulls),
            Tag::Decimal | Tag::Timestamp => {
                let decimals =
                    PrimitiveArray::<Decimal128Type>::new(self.slots.take().into(), nulls);
                Arc::new(decimals.with_data_type(self.ty.to_arrow()))
            }
            Tag::Text => self.take_bytes::<Utf8Type, StringViewType>(nulls),
            Tag::Binary => self.take_bytes::<BinaryType, BinaryViewType>(nulls),
            Tag::Array | Tag::Map | Tag::Struct | Tag::Union => {
                let children: Vec<_> =
                    self.children.iter_mut().map(Self::take_without_views).collect();
                let types = children.iter().map(|child| child.data_type().clone());
                let layout = match self.tag {
                    Tag::Array => DataType::List(Arc::new(Field::new_list_field(
                        children[0].data_type().clone(),
                        true,
                    ))),
                    Tag::Map => DataType::Map(map_entries(types), false),
                    _ => DataType::Struct(struct_fields(&self.ty, types)),
                };
                self.assemble(&layout, children, rows, nulls).expect("a column's children match it")
            }
        };
        self.clear_own();
        array
    }

    /// As [`take_arrow`](Self::take_arrow), leaving the column as it is.
    pub fn to_arrow(&self) -> ArrayRef {
        self.clone().take_arrow()
    }

    /// Moves the rows into an array of exactly `layout`, which may have Arrow's own timestamps,
    /// views, or other field names. A value that does not fit is an error.
    pub fn take_arrow_as(&mut self, layout: &DataType, context: &Context) -> Result<ArrayRef> {
        let fields = match (self.tag, layout) {
            (Tag::Timestamp, DataType::Timestamp(unit, zone)) => {
                let ticks = self.take_ticks(
                    *unit,
                    if zone.is_some() { context.zone_unless_utc()? } else { None },
                )?;
                return Ok(cast_with_options(&ticks, layout, &STRICT)?);
            }
            (Tag::Array, DataType::List(item)) => std::slice::from_ref(item),
            (Tag::Map, DataType::Map(entries, _)) => entry_fields(entries)?,
            (Tag::Struct | Tag::Union, DataType::Struct(fields))
                if fields.len() == self.children.len() =>
            {
                fields
            }
            _ => {
                let array = self.take_arrow();
                return Ok(if array.data_type() == layout {
                    array
                } else {
                    cast_with_options(&array, layout, &STRICT)?
                });
            }
        };
        let rows = self.len();
        let children = self
            .children
            .iter_mut()
            .zip(fields)
            .map(|(child, field)| child.take_arrow_as(field.data_type(), context));
        let array = children.collect::<Result<_>>().and_then(|children| {
            let nulls = self.validity.take(rows);
            self.assemble(layout, children, rows, nulls)
        });
        self.clear();
        array
    }

    /// A nested column's Arrow type must not depend on where its strings came from.
    fn take_without_views(&mut self) -> ArrayRef {
        let has_views = self.layout == Layout::Views;
        let array = self.take_arrow();
        // Past 2 GiB the views stay.
        has_views
            .then(|| cast_with_options(&array, &self.ty.to_arrow(), &STRICT).ok())
            .flatten()
            .unwrap_or(array)
    }

    fn take_lanes<T: ArrowPrimitiveType>(&mut self, nulls: Option<NullBuffer>) -> ArrayRef {
        Arc::new(PrimitiveArray::<T>::new(self.slots.take().into(), nulls))
    }

    fn take_bytes<T: ByteArrayType<Offset = i32>, V: ByteViewType>(
        &mut self,
        nulls: Option<NullBuffer>,
    ) -> ArrayRef {
        let (slots, data) = (self.slots.take(), self.data.take());
        if self.layout == Layout::Views {
            let blocks: Vec<_> =
                self.blocks.drain(..).chain((!data.is_empty()).then_some(data)).collect();
            // SAFETY: the column's invariant is Arrow's.
            return Arc::new(unsafe {
                GenericByteViewArray::<V>::new_unchecked(slots.into(), blocks.into(), nulls)
            });
        }
        // SAFETY: the column's invariant is Arrow's.
        Arc::new(unsafe {
            GenericByteArray::<T>::new_unchecked(
                OffsetBuffer::new_unchecked(slots.into()),
                data,
                nulls,
            )
        })
    }

    fn take_ticks(
        &mut self,
        unit: TimeUnit,
        zone: Option<crate::Zone>,
    ) -> Result<PrimitiveArray<Int64Type>> {
        let per_second: u32 = match unit {
            TimeUnit::Second => 1,
            TimeUnit::Millisecond => 1_000,
            TimeUnit::Microsecond => 1_000_000,
            TimeUnit::Nanosecond => 1_000_000_000,
        };
        let tick = 1_000_000_000 / per_second;
        let to_ticks = |moment: Moment| {
            let moment = zone.map_or(moment, |zone| moment.local_to_utc(&zone));
            let ticks = i128::from(moment.seconds()) * i128::from(per_second)
                + i128::from(moment.nanos() / tick);
            i64::try_from(ticks).ok().filter(|_| moment.nanos().is_multiple_of(tick))
        };
        let ticks: Option<Vec<i64>> =
            self.iter::<Moment>().map(|moment| moment.map_or(Some(0), to_ticks)).collect();
        let Some(ticks) = ticks else {
            bail!("a timestamp is too far from 1970, or too precise, for Arrow's unit {unit:?}");
        };
        let nulls = self.validity.take(ticks.len());
        self.clear();
        Ok(PrimitiveArray::new(ticks.into(), nulls))
    }

    fn assemble(
        &mut self,
        layout: &DataType,
        mut children: Vec<ArrayRef>,
        rows: usize,
        nulls: Option<NullBuffer>,
    ) -> Result<ArrayRef> {
        // SAFETY: a column's offsets start at 0 and never fall.
        let mut offsets = || unsafe { OffsetBuffer::new_unchecked(self.slots.take().into()) };
        Ok(match layout {
            DataType::List(item) => {
                Arc::new(ListArray::try_new(item.clone(), offsets(), children.remove(0), nulls)?)
            }
            DataType::Map(entries, sorted) => {
                let pairs = StructArray::try_new(entry_fields(entries)?.clone(), children, None)?;
                Arc::new(MapArray::try_new(entries.clone(), offsets(), pairs, nulls, *sorted)?)
            }
            DataType::Struct(fields) => {
                Arc::new(StructArray::try_new_with_length(fields.clone(), children, nulls, rows)?)
            }
            other => unreachable!("{other} is not nested"),
        })
    }
}

fn entry_fields(entries: &FieldRef) -> Result<&Fields> {
    match entries.data_type() {
        DataType::Struct(pair) if pair.len() == 2 => Ok(pair),
        other => bail!("an Arrow map's entries are key and value, not {other}"),
    }
}
