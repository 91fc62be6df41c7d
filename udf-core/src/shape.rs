//! What a Rust type says of its SQL type: a pattern, with the places that can hold NULL.

use std::cell::Cell;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::column::Tag;
use crate::types::{MAX_TYPE_DEPTH, join};
use crate::{Column, Error, Moment, SqlType};

/// The SQL types that a Rust type stands for, and where it can hold NULL. It prints as SQL spells it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shape {
    /// Whether the Rust type is an `Option`.
    pub nullable: bool,
    /// The types.
    pub form: Form,
}

/// The types of a [`Shape`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Form {
    /// This one type.
    Exact(SqlType),
    /// A decimal of any precision and scale.
    Decimal,
    /// String, char or varchar.
    Text,
    /// A timestamp that the function sees as an instant: `DateTime<Utc>`.
    Instant,
    /// The type that all the arguments of one `Any<N>` have in common.
    Variable(usize),
    /// Any type: `AnyType` or `Value`.
    Free,
    /// An array of these elements.
    Array(Box<Shape>),
    /// A map of these keys and values.
    Map(Box<[Shape; 2]>),
    /// A struct of these fields.
    Struct(Vec<(String, Shape)>),
    /// A struct whose fields a hook names: `StructOf`.
    AnyStruct,
    /// A uniontype, with the name of each variant of the Rust enum.
    Union(Vec<(String, Shape)>),
}

type ShapeOf = fn() -> Shape;

impl From<Form> for Shape {
    fn from(form: Form) -> Self {
        Self { nullable: false, form }
    }
}

impl Shape {
    pub(crate) fn exact(ty: SqlType) -> Self {
        Form::Exact(ty).into()
    }

    pub(crate) fn array(element: Self) -> Self {
        Form::Array(Box::new(element)).into()
    }

    pub(crate) fn map(key: Self, value: Self) -> Self {
        Form::Map(Box::new([key, value])).into()
    }

    pub(crate) fn or_null(self) -> Self {
        Self { nullable: true, ..self }
    }

    pub(crate) fn is_void(&self) -> bool {
        self.form == Form::Exact(SqlType::Void)
    }

    /// A derived struct's shape.
    #[doc(hidden)]
    pub fn of_struct(fields: &[(&str, ShapeOf)]) -> Self {
        Form::Struct(
            fields.iter().map(|(name, shape)| (name.to_lowercase(), nested(*shape))).collect(),
        )
        .into()
    }

    /// A derived enum's shape.
    #[doc(hidden)]
    pub fn of_union(variants: &[(&str, ShapeOf)]) -> Self {
        Form::Union(
            variants.iter().map(|&(name, shape)| (name.to_owned(), nested(shape))).collect(),
        )
        .into()
    }

    /// How many places within this shape have a form that passes `test`.
    pub(crate) fn count(&self, test: &impl Fn(&Form) -> bool) -> usize {
        usize::from(test(&self.form))
            + self.parts().iter().map(|part| part.count(test)).sum::<usize>()
    }

    pub(crate) fn has_instants(&self) -> bool {
        self.count(&|form| *form == Form::Instant) > 0
    }

    /// Applies `shift` to the timestamps of `column` at the places where this shape has instants.
    pub(crate) fn shift_instants(&self, column: &mut Column, shift: &impl Fn(Moment) -> Moment) {
        if self.form == Form::Instant && column.tag() == Tag::Timestamp {
            for bits in column.storage.lanes_mut().values_mut() {
                *bits = shift(Moment::from_bits(*bits)).bits();
            }
        }
        let children = column.children.iter_mut().skip(self.first_part());
        children.zip(self.parts()).for_each(|(child, part)| part.shift_instants(child, shift));
    }

    /// The shapes of a matching column's children, but for a union's tag.
    pub(crate) fn parts(&self) -> Vec<&Self> {
        (0..).map_while(|index| self.part(index)).collect()
    }

    fn part(&self, index: usize) -> Option<&Self> {
        match &self.form {
            Form::Array(element) => (index == 0).then_some(element),
            Form::Map(entry) => entry.get(index),
            Form::Struct(parts) | Form::Union(parts) => parts.get(index).map(|(_, shape)| shape),
            _ => None,
        }
    }

    /// This shape as a type. `leaf` gives a type to each part that the shape leaves open.
    pub(crate) fn to_type(
        &self,
        leaf: &mut impl FnMut(&Form) -> Option<SqlType>,
    ) -> Option<SqlType> {
        let parts =
            self.parts().into_iter().map(|part| part.to_type(leaf)).collect::<Option<_>>()?;
        self.with_parts(parts).or_else(|| leaf(&self.form))
    }

    /// The type of this form that has these parts, unless the form leaves it open.
    pub(crate) fn with_parts(&self, parts: Vec<SqlType>) -> Option<SqlType> {
        let mut parts = parts.into_iter();
        Some(match &self.form {
            Form::Exact(ty) => ty.clone(),
            Form::Instant => SqlType::Timestamp,
            Form::Array(_) => SqlType::array(parts.next()?),
            Form::Map(_) => SqlType::map(parts.next()?, parts.next()?),
            Form::Struct(fields) => {
                SqlType::Struct(fields.iter().map(|(name, _)| name.clone()).zip(parts).collect())
            }
            Form::Union(_) => SqlType::Union(parts.collect()),
            _ => return None,
        })
    }

    /// Whether values of this shape can be read from, and written to, a column of `ty`.
    pub(crate) fn accepts(&self, ty: &SqlType) -> bool {
        match (&self.form, ty) {
            (Form::Exact(SqlType::Void) | Form::Variable(_) | Form::Free, _) => true,
            (Form::Exact(exact), _) => exact == ty,
            (Form::Text, _) => ty.is_string(),
            (Form::Decimal, SqlType::Decimal(..))
            | (Form::Instant, SqlType::Timestamp)
            | (Form::AnyStruct, SqlType::Struct(_)) => true,
            (Form::Array(_), SqlType::Array(_))
            | (Form::Map(_), SqlType::Map(..))
            | (Form::Struct(_), SqlType::Struct(_))
            | (Form::Union(_), SqlType::Union(_)) => {
                let (parts, types) = (self.parts(), ty.parts());
                parts.len() == types.len()
                    && parts.iter().zip(types).all(|(part, ty)| part.accepts(ty))
            }
            _ => false,
        }
    }

    /// The child of a matching column that holds the first part. A union's tag comes before it.
    fn first_part(&self) -> usize {
        usize::from(matches!(self.form, Form::Union(_)))
    }

    /// Whether some row of `column` may have a NULL inside it that this shape cannot hold.
    #[inline]
    pub(crate) fn may_reject_inside(&self, column: &Column) -> bool {
        let mut children = column.children().iter().skip(self.first_part()).enumerate();
        children.any(|(index, child)| {
            self.part(index).is_some_and(|part| {
                (child.has_nulls() && !part.nullable) || part.may_reject_inside(child)
            })
        })
    }

    /// Whether this shape can hold every NULL of the value at `row`.
    pub(crate) fn admits(&self, column: &Column, row: usize) -> bool {
        if column.is_null(row) {
            return self.nullable;
        }
        let mut children = column.children().iter().enumerate();
        let admits =
            |index, child, row| self.part(index).is_some_and(|part| part.admits(child, row));
        match &self.form {
            Form::Array(_) | Form::Map(_) => children.all(|(index, child)| {
                column.item_range(row).all(|item| admits(index, child, item))
            }),
            Form::Struct(_) => children.all(|(index, child)| admits(index, child, row)),
            Form::Union(_) => {
                let tag = column.union_tag(row);
                children.nth(tag + 1).is_some_and(|(_, child)| admits(tag, child, row))
            }
            _ => true,
        }
    }
}

/// The shape of a field. A type that holds itself is refused here, before it overflows the stack.
fn nested(shape: ShapeOf) -> Shape {
    thread_local!(static DEPTH: Cell<usize> = const { Cell::new(0) });
    let depth = DEPTH.replace(0);
    if depth > MAX_TYPE_DEPTH {
        crate::panic::raise(Error::new(
            "a type holds itself, which no SQL type can: use `#[udaf(state = serde)]` for such a state",
        ));
    }
    DEPTH.set(depth + 1);
    let shape = shape();
    DEPTH.set(depth);
    shape
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.form {
            Form::Exact(ty) => write!(f, "{ty}"),
            Form::Decimal => f.write_str("decimal"),
            Form::Text => f.write_str("string"),
            Form::Instant => f.write_str("timestamp"),
            Form::Variable(0) => f.write_str("T"),
            Form::Variable(index) => write!(f, "T{index}"),
            Form::Free => f.write_str("any"),
            Form::Array(element) => write!(f, "array<{element}>"),
            Form::Map(entry) => write!(f, "map<{},{}>", entry[0], entry[1]),
            Form::Struct(fields) => {
                write!(
                    f,
                    "struct<{}>",
                    join(fields.iter().map(|(name, shape)| format!("{name}:{shape}")), ",")
                )
            }
            Form::AnyStruct => f.write_str("struct"),
            Form::Union(_) => write!(f, "uniontype<{}>", join(self.parts(), ",")),
        }
    }
}
