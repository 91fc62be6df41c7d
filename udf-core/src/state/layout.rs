//! The description that a stored state carries, and which changes to it can be read.

use crate::data::{UdfType, write_union};
use crate::encoding::{Decoder, damaged, encode_bytes, encode_count};
use crate::error::bail;
use crate::types::MAX_TYPE_DEPTH;
use crate::{Column, Form, Result, Shape, SqlType, Value};

/// What a state's Rust type says of its bytes.
#[derive(Clone, Debug, PartialEq)]
pub enum Layout {
    Fields(Shape),
    /// One binary value, which describes itself.
    Serde,
}

/// In the byte that starts a shape, the bit that marks an `Option`.
const NULLABLE: u8 = 0x80;

impl Layout {
    /// The shape of the column that holds such states.
    pub(crate) fn shape(&self) -> Shape {
        match self {
            Self::Fields(shape) => shape.clone(),
            Self::Serde => <&[u8]>::shape(),
        }
    }

    pub(super) fn encode(&self, out: &mut Vec<u8>) {
        match self {
            Self::Fields(shape) => encode_shape(shape, out),
            Self::Serde => out.push(b'#'),
        }
    }

    pub(super) fn decode(bytes: &mut Decoder<'_>) -> Result<Self> {
        if let Some(rest) = bytes.rest.strip_prefix(b"#") {
            bytes.rest = rest;
            return Ok(Self::Serde);
        }
        decode_shape(bytes, 0).map(Self::Fields)
    }

    /// Fails, naming the change, unless states of the layout `stored` can be read as this one.
    pub(super) fn check_reads(&self, stored: &Self) -> Result<()> {
        match (stored, self) {
            (Self::Fields(stored), Self::Fields(wanted)) => check_shape(stored, wanted, ""),
            (Self::Serde, Self::Serde) => Ok(()),
            (Self::Serde, _) => bail!("it was written with `state = serde`, and now is not"),
            (_, Self::Serde) => bail!("it was written without `state = serde`, which it now has"),
        }
    }
}

/// A letter for the form, and then its parts. This is a stored format.
fn encode_shape(shape: &Shape, out: &mut Vec<u8>) {
    let letter = match shape.form {
        Form::Exact(_) => b'=',
        Form::Decimal => b'd',
        Form::Text => b't',
        Form::Instant => b'i',
        Form::Variable(_) | Form::Free | Form::AnyStruct => b'v',
        Form::Array(_) => b'a',
        Form::Map(_) => b'm',
        Form::Struct(_) => b's',
        Form::Union(_) => b'u',
    };
    out.push(if shape.nullable { letter | NULLABLE } else { letter });
    match &shape.form {
        Form::Exact(ty) => encode_bytes(ty.to_string().as_bytes(), out),
        Form::Struct(parts) | Form::Union(parts) => {
            encode_count(parts.len(), out);
            for (name, part) in parts {
                encode_bytes(name.as_bytes(), out);
                encode_shape(part, out);
            }
        }
        _ => shape.parts().into_iter().for_each(|part| encode_shape(part, out)),
    }
}

fn decode_shape(bytes: &mut Decoder<'_>, depth: usize) -> Result<Shape> {
    if depth > 2 * MAX_TYPE_DEPTH {
        return Err(damaged());
    }
    let part = |bytes: &mut Decoder<'_>| decode_shape(bytes, depth + 1);
    let named_parts = |bytes: &mut Decoder<'_>| -> Result<Vec<_>> {
        (0..bytes.count()?).map(|_| Ok((bytes.text()?.to_owned(), part(bytes)?))).collect()
    };
    let first = bytes.byte()?;
    let form = match first & !NULLABLE {
        b'=' => Form::Exact(bytes.text()?.parse::<SqlType>().map_err(|_| damaged())?),
        b'd' => Form::Decimal,
        b't' => Form::Text,
        b'i' => Form::Instant,
        b'v' => Form::Free,
        b'a' => Form::Array(Box::new(part(bytes)?)),
        b'm' => Form::Map(Box::new([part(bytes)?, part(bytes)?])),
        b's' => Form::Struct(named_parts(bytes)?),
        b'u' => Form::Union(named_parts(bytes)?),
        _ => return Err(damaged()),
    };
    Ok(Shape { nullable: first & NULLABLE != 0, form })
}

/// Allows fields and variants in another order, and a new field that is an `Option`.
fn check_shape(stored: &Shape, wanted: &Shape, path: &str) -> Result<()> {
    let is_alike = match (&stored.form, &wanted.form) {
        (Form::Exact(stored), Form::Exact(wanted)) => stored == wanted,
        (stored, wanted) => std::mem::discriminant(stored) == std::mem::discriminant(wanted),
    };
    if !is_alike || stored.nullable != wanted.nullable {
        bail!("{} was {}, and is now {}", place(path), spell(stored), spell(wanted));
    }
    let ((Form::Struct(old), Form::Struct(new)) | (Form::Union(old), Form::Union(new))) =
        (&stored.form, &wanted.form)
    else {
        let mut parts = stored.parts().into_iter().zip(wanted.parts());
        return parts
            .try_for_each(|(stored, wanted)| check_shape(stored, wanted, &format!("{path}[]")));
    };
    let is_struct = matches!(wanted.form, Form::Struct(_));
    let what = if is_struct { "field" } else { "variant" };
    if let Some((name, _)) = old.iter().find(|(name, _)| position(new, name).is_none()) {
        bail!("the {what} `{}` was removed or renamed", extend_path(path, name));
    }
    new.iter().try_for_each(|(name, part)| match position(old, name) {
        Some(index) => check_shape(&old[index].1, part, &extend_path(path, name)),
        None if is_struct && part.nullable => Ok(()),
        None if is_struct => {
            bail!("the new field `{}` is not an `Option`", extend_path(path, name))
        }
        None => bail!("the variant `{}` is new", extend_path(path, name)),
    })
}

fn position(parts: &[(String, Shape)], wanted: &str) -> Option<usize> {
    parts.iter().position(|(name, _)| name == wanted)
}

pub(super) fn extend_path(path: &str, name: &str) -> String {
    if path.is_empty() { name.to_owned() } else { format!("{path}.{name}") }
}

pub(super) fn place(path: &str) -> String {
    if path.is_empty() { "the state".to_owned() } else { format!("`{path}`") }
}

fn spell(shape: &Shape) -> String {
    let ty = if shape.form == Form::Instant { "an instant".to_owned() } else { shape.to_string() };
    if shape.nullable { format!("an `Option` of {ty}") } else { ty }
}

/// Appends the value at `row` of `source`, which has the shape `stored`, in the shape `wanted`.
/// [`Layout::check_reads`] has passed the two.
pub(super) fn rearrange(
    (source, row): (&Column, usize),
    stored: &Shape,
    wanted: &Shape,
    out: &mut Column,
) -> Result<()> {
    let children = source.children();
    match (&stored.form, &wanted.form) {
        _ if source.is_null(row) => out.push(()),
        (Form::Free, _) => out.push(Value::read_at(source, row)),
        (Form::Struct(old), Form::Struct(new)) => out.push_nested(|fields| {
            new.iter().zip(fields).try_for_each(|((name, part), field)| match position(old, name) {
                Some(index) => rearrange((&children[index], row), &old[index].1, part, field),
                None => field.push(()),
            })
        }),
        (Form::Union(old), Form::Union(new)) => {
            let old_tag = source.union_tag(row);
            let (name, old_part) = &old[old_tag];
            let tag = position(new, name).ok_or_else(damaged)?;
            write_union(out, tag, |chosen| {
                rearrange((&children[old_tag + 1], row), old_part, &new[tag].1, chosen)
            })
        }
        (Form::Array(_) | Form::Map(_), _) => out.push_nested(|outs| {
            let parts = stored.parts().into_iter().zip(wanted.parts());
            parts.zip(children.iter().zip(outs)).try_for_each(|((stored, wanted), (child, out))| {
                source
                    .item_range(row)
                    .try_for_each(|item| rearrange((child, item), stored, wanted, out))
            })
        }),
        _ => out.push_from(source, row),
    }
}
