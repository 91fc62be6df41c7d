//! Maps SQL types to Arrow's and back.

use std::collections::HashMap;
use std::sync::Arc;

use arrow_schema::{DataType, Field, FieldRef, Fields};

use super::{MAX_PRECISION, MAX_TYPE_DEPTH, SqlType};
use crate::Result;
use crate::error::bail;

/// The name of the Arrow extension type that holds any timestamp exactly, in a `Decimal128(38, 0)`.
pub const TIMESTAMP_EXTENSION: &str = "udfkit.timestamp";

const EXTENSION_KEY: &str = "ARROW:extension:name";
const EXACT_TIMESTAMP: DataType = DataType::Decimal128(MAX_PRECISION, 0);

impl SqlType {
    /// The exact form: the Arrow type that holds every value of this type unchanged.
    ///
    /// No Arrow timestamp has both Hive's nanoseconds and its years, so a timestamp is a
    /// [`Moment`](crate::Moment)'s bits, which sort as the times do. Arrow's unions cannot be NULL,
    /// so a union is a struct of `tag`, `field0`, `field1`…
    pub fn to_arrow(&self) -> DataType {
        self.to_arrow_with(&EXACT_TIMESTAMP)
    }

    /// As [`to_arrow`](Self::to_arrow), with `timestamp` for timestamps at any depth.
    pub fn to_arrow_with(&self, timestamp: &DataType) -> DataType {
        self.layout(&mut |leaf| (*leaf == Self::Timestamp).then(|| timestamp.clone())).0
    }

    /// A field that any Arrow host can read. `choose` may give the layout of each of the type's
    /// [leaves](Self::leaves) in turn. A timestamp for which it does not has the type [`TIMESTAMP_EXTENSION`].
    pub fn to_field(&self, name: &str, mut choose: impl FnMut(&Self) -> Option<DataType>) -> Field {
        field(name, self.layout(&mut choose), true)
    }

    fn layout(&self, choose: &mut dyn FnMut(&Self) -> Option<DataType>) -> Layout {
        if let Some(chosen) = self.is_primitive().then(|| choose(self)).flatten() {
            return chosen.into();
        }
        let mut parts = self.parts().into_iter().map(|part| part.layout(choose));
        Layout::from(match self {
            Self::Void => DataType::Null,
            Self::Boolean => DataType::Boolean,
            Self::TinyInt => DataType::Int8,
            Self::SmallInt => DataType::Int16,
            Self::Int => DataType::Int32,
            Self::BigInt => DataType::Int64,
            Self::Float => DataType::Float32,
            Self::Double => DataType::Float64,
            Self::Decimal(precision, scale) => {
                DataType::Decimal128(*precision, scale.cast_signed())
            }
            Self::String | Self::Char(_) | Self::Varchar(_) => DataType::Utf8,
            Self::Binary => DataType::Binary,
            Self::Date => DataType::Date32,
            Self::Timestamp => return Layout(EXACT_TIMESTAMP, Some(TIMESTAMP_EXTENSION)),
            Self::Array(_) => {
                let item = parts.next().expect("an array has an element type");
                DataType::List(Arc::new(field(Field::LIST_FIELD_DEFAULT_NAME, item, true)))
            }
            Self::Map(..) => DataType::Map(map_entries(parts), false),
            Self::Struct(_) => DataType::Struct(struct_fields(self, parts)),
            Self::Union(_) => {
                let tag = Layout::from(DataType::Int8);
                DataType::Struct(struct_fields(self, [tag].into_iter().chain(parts)))
            }
        })
    }

    /// The SQL type of an Arrow type, whatever its layout. Unsigned integers take the next wider type.
    pub fn from_arrow(data_type: &DataType) -> Result<Self> {
        from_arrow(data_type, 0)
    }

    /// As [`from_arrow`](Self::from_arrow), for a field, which may have the type [`TIMESTAMP_EXTENSION`].
    pub fn from_field(field: &Field) -> Result<Self> {
        from_field(field, 0)
    }
}

/// An Arrow type, and the name of the extension type that it stores.
pub(crate) struct Layout(DataType, Option<&'static str>);

impl From<DataType> for Layout {
    fn from(data_type: DataType) -> Self {
        Self(data_type, None)
    }
}

fn field(name: &str, Layout(data_type, extension): Layout, is_nullable: bool) -> Field {
    let field = Field::new(name, data_type, is_nullable);
    match extension {
        Some(extension) => {
            field.with_metadata(HashMap::from([(EXTENSION_KEY.to_owned(), extension.to_owned())]))
        }
        None => field,
    }
}

pub(crate) fn map_entries(key_and_value: impl Iterator<Item = impl Into<Layout>>) -> FieldRef {
    let fields = ["key", "value"]
        .into_iter()
        .zip(key_and_value)
        .map(|(name, ty)| field(name, ty.into(), name == "value"));
    Arc::new(Field::new("entries", DataType::Struct(fields.collect()), false))
}

/// The Arrow fields of a struct or a union.
pub(crate) fn struct_fields(
    ty: &SqlType,
    children: impl Iterator<Item = impl Into<Layout>>,
) -> Fields {
    let name = |index: usize| match (ty, index) {
        (SqlType::Struct(fields), _) => fields[index].0.clone(),
        (_, 0) => "tag".to_owned(),
        _ => format!("field{}", index - 1),
    };
    children.enumerate().map(|(index, child)| field(&name(index), child.into(), true)).collect()
}

fn from_field(field: &Field, depth: usize) -> Result<SqlType> {
    if field.extension_type_name() == Some(TIMESTAMP_EXTENSION)
        && *field.data_type() == EXACT_TIMESTAMP
    {
        return Ok(SqlType::Timestamp);
    }
    from_arrow(field.data_type(), depth)
}

fn from_arrow(data_type: &DataType, depth: usize) -> Result<SqlType> {
    use DataType as Arrow;
    if depth > MAX_TYPE_DEPTH {
        bail!("types nest at most {MAX_TYPE_DEPTH} deep");
    }
    let inner = |field: &FieldRef| from_field(field, depth + 1);
    Ok(match data_type {
        Arrow::Null => SqlType::Void,
        Arrow::Boolean => SqlType::Boolean,
        Arrow::Int8 => SqlType::TinyInt,
        Arrow::Int16 | Arrow::UInt8 => SqlType::SmallInt,
        Arrow::Int32 | Arrow::UInt16 => SqlType::Int,
        Arrow::Int64 | Arrow::UInt32 => SqlType::BigInt,
        Arrow::UInt64 => SqlType::Decimal(20, 0),
        Arrow::Float16 | Arrow::Float32 => SqlType::Float,
        Arrow::Float64 => SqlType::Double,
        Arrow::Decimal32(precision, scale)
        | Arrow::Decimal64(precision, scale)
        | Arrow::Decimal128(precision, scale)
        | Arrow::Decimal256(precision, scale) => match u8::try_from(*scale) {
            Ok(scale) => SqlType::decimal(*precision, scale)?,
            Err(_) => SqlType::decimal(precision.saturating_add(scale.unsigned_abs()), 0)?,
        },
        Arrow::Utf8 | Arrow::LargeUtf8 | Arrow::Utf8View => SqlType::String,
        Arrow::Binary | Arrow::LargeBinary | Arrow::BinaryView | Arrow::FixedSizeBinary(_) => {
            SqlType::Binary
        }
        Arrow::Date32 | Arrow::Date64 => SqlType::Date,
        Arrow::Timestamp(..) => SqlType::Timestamp,
        Arrow::List(item)
        | Arrow::LargeList(item)
        | Arrow::ListView(item)
        | Arrow::LargeListView(item)
        | Arrow::FixedSizeList(item, _) => SqlType::array(inner(item)?),
        Arrow::Map(entries, _) => match entries.data_type() {
            Arrow::Struct(pair) if pair.len() == 2 => {
                SqlType::map(inner(&pair[0])?, inner(&pair[1])?)
            }
            other => bail!("an Arrow map's entries are key and value, not {other}"),
        },
        Arrow::Struct(fields) => SqlType::Struct(
            fields
                .iter()
                .map(|field| Ok((field.name().clone(), inner(field)?)))
                .collect::<Result<_>>()?,
        ),
        Arrow::Union(fields, _) => {
            SqlType::Union(fields.iter().map(|(_, field)| inner(field)).collect::<Result<_>>()?)
        }
        Arrow::Dictionary(_, values) => from_arrow(values, depth + 1)?,
        Arrow::RunEndEncoded(_, values) => inner(values)?,
        other => bail!(Unsupported: "Hive has no type for Arrow's {other}"),
    })
}
