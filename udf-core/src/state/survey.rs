//! Walks a serde state, to estimate its memory or to note its fields and their types.

use std::borrow::Cow;
use std::fmt;

use serde::ser::{self, Serializer};
use serde::{Deserialize, Serialize};

use super::layout::{extend_path, place};
use crate::error::bail;
use crate::types::join;

/// The bytes that a collection or a string takes apart from its contents.
const HEADER: usize = 3 * size_of::<usize>();

/// A survey follows values this deep, and tells this many of a tuple's items apart.
const MAX_DEPTH: u8 = 32;
const MAX_ITEMS: u8 = 32;

/// The sorts of value that a survey tells apart. Their order is a stored format.
const SORTS: [&str; 23] = [
    "bool", "char", "f32", "f64", "i8", "i16", "i32", "i64", "i128", "u8", "u16", "u32", "u64",
    "u128", "a string", "bytes", "()", "a list", "a map", "a tuple", "a struct", "an enum", "None",
];

const fn sort(name: &str) -> u32 {
    let mut index = 0;
    while !SORTS[index].eq_ignore_ascii_case(name) {
        index += 1;
    }
    1 << index
}

/// The memory that a state owns. Its encoded length would not do, as small numbers shrink.
pub(super) fn heap_size(state: &impl Serialize) -> usize {
    let mut counter = Counter(0);
    // A state that cannot be written fails when it is; until then, count as far as it goes.
    let _ = state.serialize(Walk::of(&mut counter));
    counter.0
}

/// The places within a value, and the sorts of value that were met at each.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Survey {
    /// A bit for each of [`SORTS`].
    sorts: u32,
    /// In order of their steps.
    parts: Vec<(Step, Survey)>,
    #[serde(skip)]
    depth: Depth,
}

/// How deep a survey's place lies. It is no part of what the survey says.
#[derive(Debug, Default)]
struct Depth(u8);

impl PartialEq for Depth {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// The way from a value to one of its parts. The short names keep stored states small.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
enum Step {
    #[serde(rename = "f")]
    Field(Cow<'static, str>),
    #[serde(rename = "v")]
    Variant(Cow<'static, str>),
    /// A tuple's item; a list's elements as 0; a map's keys as 0, and its values as 1.
    #[serde(rename = "i")]
    Item(u8),
}

impl Survey {
    pub(super) fn of(state: &impl Serialize) -> Self {
        let mut survey = Self::default();
        // Writing the state reports any failure.
        let _ = state.serialize(Walk::of(&mut survey));
        survey
    }

    /// Fails, naming the change, if reading a state lost a field or changed a type. This is the
    /// stored state's survey, and `read` that of what it was read as.
    pub(super) fn check_read_as(&self, read: &Self, path: &str) -> crate::Result<()> {
        let [stored, now] = [self, read].map(|survey| survey.sorts & !const { sort("None") });
        if stored != 0 && now != 0 && stored & now == 0 {
            bail!("{} was {}, and is now {}", place(path), spell(stored), spell(now));
        }
        self.parts.iter().try_for_each(|(step, part)| {
            let path = match step {
                Step::Field(name) | Step::Variant(name) => extend_path(path, name),
                Step::Item(_) => format!("{path}[]"),
            };
            match (read.parts.iter().find(|(other, _)| other == step), step) {
                (Some((_, read)), _) => part.check_read_as(read, &path),
                (None, Step::Field(_)) => bail!("the field `{path}` was removed or renamed"),
                (None, _) => Ok(()),
            }
        })
    }
}

fn spell(sorts: u32) -> String {
    join((0..SORTS.len()).filter(|bit| sorts >> bit & 1 == 1).map(|bit| SORTS[bit]), " or ")
}

/// Is told of each value that serde writes at one place in a state.
trait Visitor {
    fn meet(&mut self, sort: u32, bytes: usize);
    fn part(&mut self, step: Step) -> &mut Self;
}

struct Counter(usize);

impl Visitor for Counter {
    fn meet(&mut self, _: u32, bytes: usize) {
        self.0 += bytes;
    }

    fn part(&mut self, _: Step) -> &mut Self {
        self
    }
}

impl Visitor for Survey {
    fn meet(&mut self, sort: u32, _: usize) {
        self.sorts |= sort;
    }

    fn part(&mut self, step: Step) -> &mut Self {
        if self.depth.0 == MAX_DEPTH {
            return self;
        }
        let at = self.parts.binary_search_by(|(known, _)| known.cmp(&step)).unwrap_or_else(|at| {
            self.parts
                .insert(at, (step, Self { depth: Depth(self.depth.0 + 1), ..Self::default() }));
            at
        });
        &mut self.parts[at].1
    }
}

/// A serializer that only tells its visitor what it meets.
struct Walk<'a, V> {
    visitor: &'a mut V,
    /// The number of the tuple's next item.
    next_item: u8,
}

type Walked<T = ()> = Result<T, fmt::Error>;
type Name = &'static str;

impl<'a, V: Visitor> Walk<'a, V> {
    fn of(visitor: &'a mut V) -> Self {
        Self { visitor, next_item: 0 }
    }

    fn meet(self, sort: u32, bytes: usize) -> Walked<Self> {
        self.visitor.meet(sort, bytes);
        Ok(self)
    }

    fn variant(self, name: Name) -> Self {
        self.visitor.meet(const { sort("an enum") }, 1);
        Self::of(self.visitor.part(Step::Variant(name.into())))
    }

    fn next_item(&mut self) -> Step {
        self.next_item = (self.next_item + 1).min(MAX_ITEMS);
        Step::Item(self.next_item - 1)
    }
}

/// Each method notes a sort and its bytes, inside the enum's `$variant` if it names one.
macro_rules! methods {
    ($($method:ident($($name:tt: $ty:ty),*) $(in $variant:ident)? $(-> $compound:ident)? = $sort:literal, $bytes:expr;)*) => {$(
        $(type $compound = Self;)?

        fn $method(self, $($name: $ty),*) -> Walked<methods!(@result $($compound)?)> {
            self$(.variant($variant))?.meet(const { sort($sort) }, $bytes).map(methods!(@finish $($compound)?))
        }
    )*};
    (@result) => { () };
    (@result $compound:ident) => { Self };
    (@finish) => { drop };
    (@finish $compound:ident) => { std::convert::identity };
}

impl<V: Visitor> Serializer for Walk<'_, V> {
    type Ok = ();
    type Error = fmt::Error;

    methods! {
        serialize_bool(_: bool) = "bool", 1; serialize_char(_: char) = "char", 4;
        serialize_f32(_: f32) = "f32", 4; serialize_f64(_: f64) = "f64", 8;
        serialize_i8(_: i8) = "i8", 1; serialize_i16(_: i16) = "i16", 2; serialize_i32(_: i32) = "i32", 4;
        serialize_i64(_: i64) = "i64", 8; serialize_i128(_: i128) = "i128", 16;
        serialize_u8(_: u8) = "u8", 1; serialize_u16(_: u16) = "u16", 2; serialize_u32(_: u32) = "u32", 4;
        serialize_u64(_: u64) = "u64", 8; serialize_u128(_: u128) = "u128", 16;
        serialize_str(text: &str) = "a string", HEADER + text.len();
        serialize_bytes(bytes: &[u8]) = "bytes", HEADER + bytes.len();
        serialize_none() = "None", 8; serialize_unit() = "()", 0; serialize_unit_struct(_: Name) = "()", 0;
        serialize_unit_variant(_: Name, _: u32, name: Name) in name = "()", 0;
        serialize_seq(_: Option<usize>) -> SerializeSeq = "a list", HEADER;
        serialize_map(_: Option<usize>) -> SerializeMap = "a map", HEADER;
        serialize_tuple(_: usize) -> SerializeTuple = "a tuple", 0;
        serialize_tuple_struct(_: Name, _: usize) -> SerializeTupleStruct = "a tuple", 0;
        serialize_struct(_: Name, _: usize) -> SerializeStruct = "a struct", 0;
        serialize_tuple_variant(_: Name, _: u32, name: Name, _: usize) in name -> SerializeTupleVariant = "a tuple", 7;
        serialize_struct_variant(_: Name, _: u32, name: Name, _: usize) in name -> SerializeStructVariant = "a struct", 7;
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Walked {
        value.serialize(self)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: Name, value: &T) -> Walked {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: Name,
        _: u32,
        name: Name,
        value: &T,
    ) -> Walked {
        value.serialize(self.variant(name))
    }

    fn is_human_readable(&self) -> bool {
        false
    }
}

/// Implements serde's traits for compound values, whose parts are walked by the method `$step`.
macro_rules! compounds {
    ($($compound:ident $($method:ident($($name:ident)?) $step:expr),*;)*) => {$(
        impl<V: Visitor> ser::$compound for Walk<'_, V> {
            type Ok = ();
            type Error = fmt::Error;

            $(fn $method<T: Serialize + ?Sized>(&mut self, $($name: Name,)? value: &T) -> Walked {
                let step = ($step)(&mut *self);
                value.serialize(Walk::of(self.visitor.part(step)))
            })*

            fn end(self) -> Walked {
                Ok(())
            }
        }
    )*};
}

compounds! {
    SerializeSeq serialize_element() |_| Step::Item(0);
    SerializeMap serialize_key() |_| Step::Item(0), serialize_value() |_| Step::Item(1);
    SerializeTuple serialize_element() Self::next_item;
    SerializeTupleStruct serialize_field() Self::next_item;
    SerializeTupleVariant serialize_field() Self::next_item;
    SerializeStruct serialize_field(name) |_| Step::Field(name.into());
    SerializeStructVariant serialize_field(name) |_| Step::Field(name.into());
}
