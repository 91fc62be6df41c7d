//! Turns a column into an Arrow array.

use std::sync::Arc;

use arrow_array::types::*;
use arrow_array::{
    ArrayRef, BooleanArray, ListArray, MapArray, NullArray, PrimitiveArray, StructArray,
};
use arrow_buffer::NullBuffer;
use arrow_cast::cast_with_options;
use arrow_schema::{DataType, Field, FieldRef, Fields};

use super::{STRICT, timestamps};
use crate::column::{Storage, Tag, bitmap, pack};
use crate::error::bail;
use crate::types::{map_entries, struct_fields};
use crate::{Column, Context, Result};

impl Column {
    /// Moves the rows into an array of the type's [exact form](crate::SqlType::to_arrow), or of
    /// views where the column holds views.
    pub fn take_arrow(&mut self) -> ArrayRef {
        let rows = self.len();
        let nulls = self.validity.take(rows);
        let array: ArrayRef = match self.tag() {
            Tag::Void => Arc::new(NullArray::new(rows)),
            Tag::Boolean => {
                let mut words = Vec::with_capacity(rows.div_ceil(64));
                pack(self.values(), &mut words);
                Arc::new(BooleanArray::new(bitmap(words, rows), nulls))
            }
            Tag::TinyInt => self.take_lanes::<Int8Type>(nulls),
            Tag::SmallInt => self.take_lanes::<Int16Type>(nulls),
            Tag::Int => self.take_lanes::<Int32Type>(nulls),
            Tag::BigInt => self.take_lanes::<Int64Type>(nulls),
            Tag::Float => self.take_lanes::<Float32Type>(nulls),
            Tag::Double => self.take_lanes::<Float64Type>(nulls),
            Tag::Date => self.take_lanes::<Date32Type>(nulls),
            Tag::Decimal | Tag::Timestamp => {
                let decimals = PrimitiveArray::<Decimal128Type>::new(
                    self.storage.lanes_mut().bytes.take().into(),
                    nulls,
                );
                Arc::new(decimals.with_data_type(self.sql_type().to_arrow()))
            }
            Tag::Text | Tag::Binary => self.storage.strings_mut().take(nulls),
            Tag::Array | Tag::Map | Tag::Struct | Tag::Union => {
                let children: Vec<_> =
                    self.children.iter_mut().map(Self::take_without_views).collect();
                let types = children.iter().map(|child| child.data_type().clone());
                let layout = match self.tag() {
                    Tag::Array => DataType::List(Arc::new(Field::new_list_field(
                        children[0].data_type().clone(),
                        true,
                    ))),
                    Tag::Map => DataType::Map(map_entries(types), false),
                    _ => DataType::Struct(struct_fields(self.sql_type(), types)),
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
        let fields = match (self.tag(), layout) {
            (Tag::Timestamp, DataType::Timestamp(unit, zone)) => {
                let zone = if zone.is_some() { context.zone_unless_utc()? } else { None };
                let ticks = timestamps::to_ticks(self, *unit, zone)?;
                let nulls = self.validity.take(ticks.len());
                self.clear();
                let ticks = PrimitiveArray::<Int64Type>::new(ticks.into(), nulls);
                return Ok(cast_with_options(&ticks, layout, &STRICT)?);
            }
            (Tag::Array, DataType::List(item)) => std::slice::from_ref(item),
            (Tag::Map, DataType::Map(entries, _)) => entry_fields(entries)?,
            (Tag::Struct | Tag::Union, DataType::Struct(fields))
                if fields.len() == self.children.len() =>
            {
                fields
            }
            // Arrow's cast would take the bits of an exact timestamp for a number.
            (
                Tag::Array,
                DataType::LargeList(item)
                | DataType::ListView(item)
                | DataType::LargeListView(item)
                | DataType::FixedSizeList(item, _),
            ) => {
                return self.take_and_cast(&DataType::List(item.clone()), layout, context);
            }
            (_, DataType::Dictionary(_, values)) => {
                return self.take_and_cast(values, layout, context);
            }
            (_, DataType::RunEndEncoded(_, values)) => {
                return self.take_and_cast(values.data_type(), layout, context);
            }
            _ => {
                let array = self.take_arrow();
                if array.data_type() == layout {
                    return Ok(array);
                }
                if self.tag() == Tag::Timestamp {
                    bail!(HostMisuse: "a timestamp cannot be given as Arrow's {layout}");
                }
                return Ok(cast_with_options(&array, layout, &STRICT)?);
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

    fn take_and_cast(
        &mut self,
        plain: &DataType,
        layout: &DataType,
        context: &Context,
    ) -> Result<ArrayRef> {
        Ok(cast_with_options(&self.take_arrow_as(plain, context)?, layout, &STRICT)?)
    }

    /// A nested column's Arrow type must not depend on where its strings came from.
    fn take_without_views(&mut self) -> ArrayRef {
        let has_views = matches!(&self.storage, Storage::Strings(held) if held.views().is_some());
        let array = self.take_arrow();
        // Past 2 GiB the views stay.
        has_views
            .then(|| cast_with_options(&array, &self.sql_type().to_arrow(), &STRICT).ok())
            .flatten()
            .unwrap_or(array)
    }

    fn take_lanes<T: ArrowPrimitiveType>(&mut self, nulls: Option<NullBuffer>) -> ArrayRef {
        Arc::new(PrimitiveArray::<T>::new(self.storage.lanes_mut().bytes.take().into(), nulls))
    }

    fn assemble(
        &mut self,
        layout: &DataType,
        mut children: Vec<ArrayRef>,
        rows: usize,
        nulls: Option<NullBuffer>,
    ) -> Result<ArrayRef> {
        let mut offsets = || self.storage.ranges_mut().take();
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
