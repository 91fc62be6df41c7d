//! Maps DuckDB's types to Arrow's and back.

use std::sync::Arc;

use arrow_schema::DataType::{self, *};
use arrow_schema::{Field, Fields, TimeUnit};
use libduckdb_sys as ffi;
use udfkit_core::{Error, ErrorKind, Result};

use crate::handle::{Owned, c_text, take_text};

pub type LogicalType = Owned<ffi::duckdb_logical_type>;

/// The name that an instant's Arrow type has for its zone. DuckDB keeps none with the value.
const ZONE: &str = "UTC";

/// Calls `$apply!` with the types that hold no others and have no parameters.
macro_rules! with_plain_types {
    ($apply:ident) => {
        $apply! {
            DUCKDB_TYPE_DUCKDB_TYPE_SQLNULL: Null,
            DUCKDB_TYPE_DUCKDB_TYPE_BOOLEAN: Boolean,
            DUCKDB_TYPE_DUCKDB_TYPE_TINYINT: Int8,
            DUCKDB_TYPE_DUCKDB_TYPE_SMALLINT: Int16,
            DUCKDB_TYPE_DUCKDB_TYPE_INTEGER: Int32,
            DUCKDB_TYPE_DUCKDB_TYPE_BIGINT: Int64,
            DUCKDB_TYPE_DUCKDB_TYPE_UTINYINT: UInt8,
            DUCKDB_TYPE_DUCKDB_TYPE_USMALLINT: UInt16,
            DUCKDB_TYPE_DUCKDB_TYPE_UINTEGER: UInt32,
            DUCKDB_TYPE_DUCKDB_TYPE_UBIGINT: UInt64,
            DUCKDB_TYPE_DUCKDB_TYPE_FLOAT: Float32,
            DUCKDB_TYPE_DUCKDB_TYPE_DOUBLE: Float64,
            DUCKDB_TYPE_DUCKDB_TYPE_VARCHAR: Utf8,
            DUCKDB_TYPE_DUCKDB_TYPE_BLOB: Binary,
            DUCKDB_TYPE_DUCKDB_TYPE_DATE: Date32,
            DUCKDB_TYPE_DUCKDB_TYPE_TIMESTAMP_S: Timestamp(TimeUnit::Second, None),
            DUCKDB_TYPE_DUCKDB_TYPE_TIMESTAMP_MS: Timestamp(TimeUnit::Millisecond, None),
            DUCKDB_TYPE_DUCKDB_TYPE_TIMESTAMP: Timestamp(TimeUnit::Microsecond, None),
            DUCKDB_TYPE_DUCKDB_TYPE_TIMESTAMP_NS: Timestamp(TimeUnit::Nanosecond, None)
        }
    };
}

pub unsafe fn owned(ty: ffi::duckdb_logical_type) -> LogicalType {
    // SAFETY: the caller's promise that the type is its own.
    unsafe { Owned::new(ty, ffi::duckdb_destroy_logical_type) }
}

pub fn instant(unit: TimeUnit) -> DataType {
    Timestamp(unit, Some(ZONE.into()))
}

pub fn list_of(item: DataType) -> DataType {
    DataType::new_list(item, true)
}

pub fn map_of(key: DataType, value: DataType) -> DataType {
    let pair = vec![Field::new("key", key, false), Field::new("value", value, true)];
    Map(Arc::new(Field::new_struct("entries", pair, false)), false)
}

/// The Arrow type that the values of `ty` are read as.
pub fn layout_of(ty: &LogicalType) -> Result<DataType> {
    // SAFETY: the type is live, and is asked only what its kind has.
    unsafe {
        let (ty, id) = (ty.0, ffi::duckdb_get_type_id(ty.0));
        let part = |part| layout_of(&owned(part));
        macro_rules! plain {
            ($($id:ident: $layout:expr),*) => { match id { $(ffi::$id => return Ok($layout),)* _ => {} } };
        }
        with_plain_types!(plain);
        Ok(match id {
            ffi::DUCKDB_TYPE_DUCKDB_TYPE_TIMESTAMP_TZ => instant(TimeUnit::Microsecond),
            ffi::DUCKDB_TYPE_DUCKDB_TYPE_TIMESTAMP_TZ_NS => instant(TimeUnit::Nanosecond),
            ffi::DUCKDB_TYPE_DUCKDB_TYPE_ENUM => Utf8,
            ffi::DUCKDB_TYPE_DUCKDB_TYPE_HUGEINT => Decimal128(38, 0),
            ffi::DUCKDB_TYPE_DUCKDB_TYPE_DECIMAL => Decimal128(
                ffi::duckdb_decimal_width(ty),
                ffi::duckdb_decimal_scale(ty).cast_signed(),
            ),
            ffi::DUCKDB_TYPE_DUCKDB_TYPE_LIST => {
                list_of(part(ffi::duckdb_list_type_child_type(ty))?)
            }
            ffi::DUCKDB_TYPE_DUCKDB_TYPE_ARRAY => {
                list_of(part(ffi::duckdb_array_type_child_type(ty))?)
            }
            ffi::DUCKDB_TYPE_DUCKDB_TYPE_MAP => map_of(
                part(ffi::duckdb_map_type_key_type(ty))?,
                part(ffi::duckdb_map_type_value_type(ty))?,
            ),
            ffi::DUCKDB_TYPE_DUCKDB_TYPE_STRUCT => {
                let field = |at| {
                    let name = take_text(ffi::duckdb_struct_type_child_name(ty, at));
                    let name = if name.is_empty() { format!("col{}", at + 1) } else { name };
                    Ok(Field::new(name, part(ffi::duckdb_struct_type_child_type(ty, at))?, true))
                };
                Struct(
                    (0..ffi::duckdb_struct_type_child_count(ty))
                        .map(field)
                        .collect::<Result<Fields>>()?,
                )
            }
            other => return Err(unsupported(other)),
        })
    }
}

fn unsupported(id: ffi::duckdb_type) -> Error {
    let name = match id {
        ffi::DUCKDB_TYPE_DUCKDB_TYPE_TIME
        | ffi::DUCKDB_TYPE_DUCKDB_TYPE_TIME_TZ
        | ffi::DUCKDB_TYPE_DUCKDB_TYPE_TIME_NS => "TIME",
        ffi::DUCKDB_TYPE_DUCKDB_TYPE_INTERVAL => "INTERVAL",
        ffi::DUCKDB_TYPE_DUCKDB_TYPE_UUID => "UUID",
        ffi::DUCKDB_TYPE_DUCKDB_TYPE_UNION => "UNION",
        ffi::DUCKDB_TYPE_DUCKDB_TYPE_VARIANT => "VARIANT",
        _ => "BIT, BIGNUM, UHUGEINT or GEOMETRY",
    };
    Error::new(format_args!("Hive has no type for DuckDB's {name}: cast it"))
        .with_kind(ErrorKind::Unsupported)
}

/// The type of a parameter that takes values of any type, unconverted.
pub fn any() -> LogicalType {
    // SAFETY: the type is new.
    unsafe { owned(ffi::duckdb_create_logical_type(ffi::DUCKDB_TYPE_DUCKDB_TYPE_ANY)) }
}

/// DuckDB's type for one of the layouts that `layout_of` and the host layer give.
pub fn logical_type(layout: &DataType) -> Result<LogicalType> {
    // SAFETY: DuckDB copies the parts, which are live until it has.
    unsafe {
        let plain = |id| Ok(owned(ffi::duckdb_create_logical_type(id)));
        macro_rules! plain {
            ($($id:ident: $layout:expr),*) => { $(if *layout == $layout { return plain(ffi::$id); })* };
        }
        with_plain_types!(plain);
        Ok(owned(match layout {
            Timestamp(TimeUnit::Nanosecond, _) => {
                return plain(ffi::DUCKDB_TYPE_DUCKDB_TYPE_TIMESTAMP_TZ_NS);
            }
            Timestamp(..) => return plain(ffi::DUCKDB_TYPE_DUCKDB_TYPE_TIMESTAMP_TZ),
            Decimal128(precision, scale) => {
                ffi::duckdb_create_decimal_type(*precision, scale.cast_unsigned())
            }
            List(item) => ffi::duckdb_create_list_type(*logical_type(item.data_type())?),
            Map(entries, _) if let Struct(pair) = entries.data_type() => {
                ffi::duckdb_create_map_type(
                    *logical_type(pair[0].data_type())?,
                    *logical_type(pair[1].data_type())?,
                )
            }
            Struct(fields) => {
                let types = fields.iter().map(|field| logical_type(field.data_type()));
                let types = types.collect::<Result<Vec<_>>>()?;
                let names: Vec<_> = fields.iter().map(|field| c_text(field.name())).collect();
                ffi::duckdb_create_struct_type(
                    types.iter().map(|ty| ty.0).collect::<Vec<_>>().as_mut_ptr(),
                    names.iter().map(|name| name.as_ptr()).collect::<Vec<_>>().as_mut_ptr(),
                    fields.len() as u64,
                )
            }
            other => return Err(format!("DuckDB has no type for Arrow's {other}").into()),
        }))
    }
}

/// The layout without what DuckDB does not keep, such as a zone's name, so that layouts can be compared.
pub fn canonical(layout: &DataType) -> Result<DataType> {
    layout_of(&logical_type(layout)?)
}

/// Whether `test` holds for the layout, or for any within it.
pub fn contains(layout: &DataType, test: fn(&DataType) -> bool) -> bool {
    test(layout)
        || match layout {
            List(part) | Map(part, _) => contains(part.data_type(), test),
            Struct(fields) => fields.iter().any(|field| contains(field.data_type(), test)),
            _ => false,
        }
}
