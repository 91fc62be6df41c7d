//! Strings and binaries.

use std::borrow::Cow;

use super::{Ret, UdfType, returnable};
use crate::column::{ByteReader, Tag, TextReader};
use crate::{Column, Form, Result, Shape, SqlType, Str};

macro_rules! byte_type {
    ($ty:ty => $at:ty, $reader:ident, $form:expr, $read:expr, $write:expr $(, $item:item)*) => {
        impl UdfType for $ty {
            type At<'a> = $at;
            type Reader<'a> = $reader<'a>;
            $($item)*

            fn shape() -> Shape {
                $form.into()
            }

            #[inline(always)]
            fn reader<'a>(column: &'a Column) -> Self::Reader<'a> {
                $reader::new(column.storage.strings())
            }

            #[inline(always)]
            fn read<'a>(reader: Self::Reader<'a>, row: usize) -> Self::At<'a> {
                $read(reader, row).into()
            }

            #[inline(always)]
            fn write(&self, out: &mut Column) -> Result<()> {
                $write(out, self)
            }
        }
    };
}

#[inline(always)]
fn read_str(reader: TextReader<'_>, row: usize) -> &str {
    reader.text(row).as_str()
}

#[inline(always)]
fn write_text(out: &mut Column, text: &Str<'_>) -> Result<()> {
    out.strings_of(Tag::Text)?.push_text(*text)
}

#[inline(always)]
fn write_str(out: &mut Column, text: &str) -> Result<()> {
    out.strings_of(Tag::Text)?.push_str(text)
}

#[inline(always)]
fn write_built(out: &mut Column, text: &str) -> Result<()> {
    out.strings_of(Tag::Text)?.push_built(text)
}

#[inline(always)]
fn write_binary(out: &mut Column, bytes: &[u8]) -> Result<()> {
    out.strings_of(Tag::Binary)?.push_binary(bytes)
}

const BINARY: Form = Form::Exact(SqlType::Binary);

byte_type!(&str => &'a str, TextReader, Form::Text, read_str, write_str);
byte_type!(Str<'_> => Str<'a>, TextReader, Form::Text, TextReader::text, write_text);
byte_type!(Cow<'_, str> => Cow<'a, str>, TextReader, Form::Text, read_str, write_str);
byte_type!(String => String, TextReader, Form::Text, read_str, write_built, fn heap_size(&self) -> usize { self.capacity() });
byte_type!(&[u8] => &'a [u8], ByteReader, BINARY, ByteReader::bytes, write_binary);
byte_type!(Cow<'_, [u8]> => Cow<'a, [u8]>, ByteReader, BINARY, ByteReader::bytes, write_binary);
byte_type!(Vec<u8> => Vec<u8>, ByteReader, BINARY, ByteReader::bytes, write_binary, fn heap_size(&self) -> usize { self.capacity() });

returnable!([] & str, const IS_SLICE: bool = true;);
returnable!([] Str<'_>, const IS_SLICE: bool = true;);
returnable!([] Cow<'_, str>, const IS_SLICE: bool = true;);
returnable!([] String);
returnable!([] & [u8]);
returnable!([] Cow<'_, [u8]>);
returnable!([] Vec<u8>);

impl<const N: usize> Ret for [u8; N] {
    type Lane = u8;

    fn result_shape() -> Shape {
        BINARY.into()
    }

    #[inline]
    fn put(self, out: &mut Column) -> Result<()> {
        write_binary(out, &self)
    }
}
