//! Estimates the memory of a serde state. Its encoded length would not do: small numbers shrink.

use std::fmt;

use serde::ser::{self, Serialize, Serializer};

/// What a collection or a string takes before its contents.
const HEADER: usize = 3 * size_of::<usize>();

pub(super) fn heap_size(state: &impl Serialize) -> usize {
    let mut counter = Counter(0);
    // A state that cannot be written fails when it is; until then, count as far as it goes.
    let _ = state.serialize(&mut counter);
    counter.0
}

struct Counter(usize);

type Counted<T = ()> = Result<T, fmt::Error>;

impl Counter {
    fn add(&mut self, bytes: usize) -> Counted<&mut Self> {
        self.0 += bytes;
        Ok(self)
    }
}

macro_rules! leaves {
    ($($method:ident($($name:tt: $ty:ty),*) $bytes:expr;)*) => {$(
        fn $method(self, $($name: $ty),*) -> Counted {
            self.add($bytes).map(drop)
        }
    )*};
}

macro_rules! wrappers {
    ($($method:ident($($ty:ty),*);)*) => {$(
        fn $method<T: Serialize + ?Sized>(self, $(_: $ty,)* value: &T) -> Counted {
            value.serialize(self)
        }
    )*};
}

macro_rules! openers {
    ($($compound:ident $method:ident($($ty:ty),*) $bytes:expr;)*) => {$(
        type $compound = Self;

        fn $method(self, $(_: $ty),*) -> Counted<Self> {
            self.add($bytes)
        }
    )*};
}

type Name = &'static str;

impl Serializer for &mut Counter {
    type Ok = ();
    type Error = fmt::Error;

    leaves! {
        serialize_bool(_: bool) 1; serialize_char(_: char) 4; serialize_f32(_: f32) 4; serialize_f64(_: f64) 8;
        serialize_i8(_: i8) 1; serialize_i16(_: i16) 2; serialize_i32(_: i32) 4; serialize_i64(_: i64) 8; serialize_i128(_: i128) 16;
        serialize_u8(_: u8) 1; serialize_u16(_: u16) 2; serialize_u32(_: u32) 4; serialize_u64(_: u64) 8; serialize_u128(_: u128) 16;
        serialize_str(text: &str) HEADER + text.len(); serialize_bytes(bytes: &[u8]) HEADER + bytes.len();
        serialize_none() 8; serialize_unit() 0; serialize_unit_struct(_: Name) 0; serialize_unit_variant(_: Name, _: u32, _: Name) 1;
    }

    wrappers! {
        serialize_some(); serialize_newtype_struct(Name); serialize_newtype_variant(Name, u32, Name);
    }

    openers! {
        SerializeSeq serialize_seq(Option<usize>) HEADER;
        SerializeMap serialize_map(Option<usize>) HEADER;
        SerializeTuple serialize_tuple(usize) 0;
        SerializeStruct serialize_struct(Name, usize) 0;
        SerializeTupleStruct serialize_tuple_struct(Name, usize) 0;
        SerializeTupleVariant serialize_tuple_variant(Name, u32, Name, usize) 8;
        SerializeStructVariant serialize_struct_variant(Name, u32, Name, usize) 8;
    }

    fn is_human_readable(&self) -> bool {
        false
    }
}

macro_rules! compounds {
    ($($compound:ident $($method:ident($($ty:ty)?))*;)*) => {$(
        impl ser::$compound for &mut Counter {
            type Ok = ();
            type Error = fmt::Error;

            $(fn $method<T: Serialize + ?Sized>(&mut self, $(_: $ty,)? value: &T) -> Counted {
                value.serialize(&mut **self)
            })*

            fn end(self) -> Counted {
                Ok(())
            }
        }
    )*};
}

compounds! {
    SerializeSeq serialize_element();
    SerializeMap serialize_key() serialize_value();
    SerializeTuple serialize_element();
    SerializeStruct serialize_field(Name);
    SerializeTupleStruct serialize_field();
    SerializeTupleVariant serialize_field();
    SerializeStructVariant serialize_field(Name);
}
