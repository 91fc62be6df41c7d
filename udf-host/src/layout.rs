//! Chooses the Arrow types of results, where more than one holds a SQL type.

use std::sync::Arc;

use arrow_schema::{DataType, FieldRef, TimeUnit};
use udfkit_core::{Kernels, Origin, Result, SqlType};

use crate::CallSite;

fn is_timestamp(ty: &SqlType) -> bool {
    *ty == SqlType::Timestamp
}

pub(crate) fn standard_layout(
    site: &CallSite,
    given: &[DataType],
    unit: TimeUnit,
) -> Result<DataType> {
    let plan = site.plan();
    let mut argument_leaves = Vec::new();
    for (argument, layout) in site.arguments().iter().zip(given) {
        push_leaves(&argument.ty, layout, &mut argument_leaves);
    }
    let zone_of = |leaf: &usize| match argument_leaves.get(*leaf) {
        Some(DataType::Timestamp(_, zone)) => zone.clone(),
        _ => None,
    };
    let zones = plan.origins.iter().map(|origin| {
        Ok(match origin {
            Origin::Computed => None,
            Origin::Instant => Some(site.context().zone()?.to_string().into()),
            Origin::Passed(leaves) => leaves.iter().find_map(zone_of),
        })
    });
    let mut zones = zones.collect::<Result<Vec<_>>>()?.into_iter();
    let field = plan.result_type.to_field("", |leaf| {
        let zone = zones.next().flatten();
        is_timestamp(leaf).then_some(DataType::Timestamp(unit, zone))
    });
    let is_scalar = matches!(site.bound().kernels, Kernels::Scalar(_));
    Ok(match field.data_type() {
        DataType::Utf8 if plan.string_views => DataType::Utf8View,
        // A column that is only put into a struct is then not converted.
        DataType::Struct(fields) if is_scalar && site.context().string_views => {
            DataType::Struct(fields.iter().map(with_views).collect())
        }
        other => other.clone(),
    })
}

fn with_views(field: &FieldRef) -> FieldRef {
    match field.data_type() {
        DataType::Utf8 => Arc::new(field.as_ref().clone().with_data_type(DataType::Utf8View)),
        _ => field.clone(),
    }
}

/// Appends the part of `layout` that holds each of `ty`'s [leaves](SqlType::leaves).
fn push_leaves<'a>(ty: &SqlType, layout: &'a DataType, leaves: &mut Vec<&'a DataType>) {
    let layout = decoded(layout);
    if ty.is_primitive() {
        return leaves.push(layout);
    }
    // From the end, because a union that is laid out as a struct starts with its tag.
    let (parts, mut layouts) = (ty.parts(), parts_of(layout));
    let mut layouts = layouts.split_off(layouts.len().saturating_sub(parts.len())).into_iter();
    for part in parts {
        push_leaves(part, layouts.next().unwrap_or(&DataType::Null), leaves);
    }
}

fn decoded(layout: &DataType) -> &DataType {
    match layout {
        DataType::Dictionary(_, values) => decoded(values),
        DataType::RunEndEncoded(_, values) => decoded(values.data_type()),
        plain => plain,
    }
}

fn parts_of(layout: &DataType) -> Vec<&DataType> {
    match layout {
        DataType::List(item)
        | DataType::LargeList(item)
        | DataType::ListView(item)
        | DataType::LargeListView(item)
        | DataType::FixedSizeList(item, _) => vec![item.data_type()],
        DataType::Map(entries, _) => parts_of(entries.data_type()),
        DataType::Struct(fields) => fields.iter().map(|field| field.data_type()).collect(),
        DataType::Union(fields, _) => fields.iter().map(|(_, field)| field.data_type()).collect(),
        _ => Vec::new(),
    }
}

/// Nanoseconds reach only from 1677 to 2262, so coarser arguments give microseconds.
pub(crate) fn finest_unit(arguments: &[DataType]) -> Option<TimeUnit> {
    fn finest(layout: &DataType) -> Option<TimeUnit> {
        match decoded(layout) {
            DataType::Timestamp(unit, _) => Some(*unit),
            DataType::Date32 | DataType::Date64 => Some(TimeUnit::Second),
            other => parts_of(other).into_iter().filter_map(finest).max(),
        }
    }
    let unit = arguments.iter().filter_map(finest).max();
    unit.map(|unit| unit.max(TimeUnit::Microsecond))
}
