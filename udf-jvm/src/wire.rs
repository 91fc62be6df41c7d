//! How types and values are encoded between Java and Rust; `Wire.java` is the other end.
//!
//! Numbers are little-endian. A value is the byte 0 for NULL, or 1 and then:
//!
//! | type | bytes |
//! |---|---|
//! | boolean, numbers | the number |
//! | decimal | the unscaled `i128`, and its scale as a `u8` |
//! | string, binary | a `u32` length, and the bytes |
//! | date | `i32` days since 1970 |
//! | timestamp | `i64` seconds since 1970 on the wall clock, and `u32` nanoseconds |
//! | array, map | a `u32` count, and the values; a map's keys and values alternate |
//! | struct | each field's value |
//! | uniontype | a `u8` tag, and the value |

use udfkit_core::{Column, Days, Decimal, Error, Moment, Result, SqlType};

/// The version of the requests, the replies and this encoding. `Library.java` has the same number.
pub const PROTOCOL: i32 = 1;

/// How deep types may nest.
const MAX_DEPTH: usize = 100;

/// The types in the order of their codes, which is that of `SqlType.Kind` in Java.
const KINDS: [&str; 19] = [
    "void",
    "boolean",
    "tinyint",
    "smallint",
    "int",
    "bigint",
    "float",
    "double",
    "decimal",
    "string",
    "char",
    "varchar",
    "binary",
    "date",
    "timestamp",
    "array",
    "map",
    "struct",
    "uniontype",
];

/// What is left of a request or a partial state.
pub struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    #[inline(always)]
    fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        let (head, rest) = self.0.split_first_chunk().ok_or_else(malformed)?;
        self.0 = rest;
        Ok(*head)
    }

    #[inline(always)]
    pub fn byte(&mut self) -> Result<u8> {
        self.array().map(u8::from_le_bytes)
    }

    #[inline(always)]
    pub fn flag(&mut self) -> Result<bool> {
        Ok(self.byte()? != 0)
    }

    #[inline(always)]
    pub fn count(&mut self) -> Result<usize> {
        Ok(u32::from_le_bytes(self.array()?) as usize)
    }

    #[inline(always)]
    pub fn bytes(&mut self) -> Result<&'a [u8]> {
        let length = self.count()?;
        self.0.split_off(..length).ok_or_else(malformed)
    }

    pub fn string(&mut self) -> Result<String> {
        Ok(String::from_utf8_lossy(self.bytes()?).into_owned())
    }

    /// A count, and that many items.
    pub fn list<T, C: FromIterator<T>>(
        &mut self,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<C> {
        (0..self.count()?).map(|_| item(self)).collect()
    }

    /// A kind's code, a size and a scale, and a list of children with their names.
    pub fn sql_type(&mut self) -> Result<SqlType> {
        self.nested_type(0)
    }

    fn nested_type(&mut self, depth: usize) -> Result<SqlType> {
        if depth > MAX_DEPTH {
            return Err(Error::new(format_args!("a type nests more than {MAX_DEPTH} deep")));
        }
        let kind = *KINDS.get(usize::from(self.byte()?)).ok_or_else(malformed)?;
        let (size, scale) = (self.count()?, self.count()?);
        let children: Vec<_> =
            self.list(|child| Ok((child.string()?, child.nested_type(depth + 1)?)))?;
        Ok(match (kind, &children[..]) {
            ("decimal", []) => SqlType::decimal(size.try_into()?, scale.try_into()?)?,
            ("char", []) => SqlType::Char(size.try_into()?),
            ("varchar", []) => SqlType::Varchar(size.try_into()?),
            ("array", [(_, element)]) => SqlType::array(element.clone()),
            ("map", [(_, key), (_, value)]) => SqlType::map(key.clone(), value.clone()),
            ("struct", _) => SqlType::Struct(children),
            ("uniontype", _) => SqlType::Union(children.into_iter().map(|(_, ty)| ty).collect()),
            _ => kind.parse()?,
        })
    }

    /// Appends the next value to a column of its type.
    #[inline(always)]
    pub fn value(&mut self, column: &mut Column) -> Result<()> {
        if !self.flag()? {
            column.push_null();
            return Ok(());
        }
        match column.sql_type() {
            SqlType::Int => column.push(i32::from_le_bytes(self.array()?)),
            SqlType::BigInt => column.push(i64::from_le_bytes(self.array()?)),
            SqlType::Double => column.push(f64::from_le_bytes(self.array()?)),
            SqlType::String => push_text(column, self.bytes()?),
            _ => self.rarer_value(column),
        }
    }

    fn rarer_value(&mut self, column: &mut Column) -> Result<()> {
        match column.sql_type() {
            SqlType::Boolean => column.push(self.flag()?),
            SqlType::TinyInt => column.push(i8::from_le_bytes(self.array()?)),
            SqlType::SmallInt => column.push(i16::from_le_bytes(self.array()?)),
            SqlType::Float => column.push(f32::from_le_bytes(self.array()?)),
            SqlType::Decimal(..) => {
                column.push(Decimal::new(i128::from_le_bytes(self.array()?), self.byte()?))
            }
            SqlType::Char(_) | SqlType::Varchar(_) => push_text(column, self.bytes()?),
            SqlType::Binary => column.push(self.bytes()?),
            SqlType::Date => column.push(Days(i32::from_le_bytes(self.array()?))),
            SqlType::Timestamp => {
                let moment = Moment::new(
                    i64::from_le_bytes(self.array()?),
                    u32::from_le_bytes(self.array()?),
                );
                column.push(moment.ok_or("a timestamp is outside the years 0 to 9999")?)
            }
            SqlType::Array(_) | SqlType::Map(..) => {
                let count = self.count()?;
                column.push_nested(|children| (0..count).try_for_each(|_| self.row(children)))
            }
            SqlType::Struct(_) => column.push_nested(|fields| self.row(fields)),
            SqlType::Union(_) => column.push_nested(|children| self.union(children)),
            _ => Err(malformed()),
        }
    }

    fn row(&mut self, columns: &mut [Column]) -> Result<()> {
        for column in columns {
            self.value(column)?;
        }
        Ok(())
    }

    fn union(&mut self, children: &mut [Column]) -> Result<()> {
        let tag = self.byte()?;
        let [tags, choices @ ..] = children else { return Err(malformed()) };
        tags.push(i8::try_from(tag)?)?;
        self.value(choices.get_mut(usize::from(tag)).ok_or_else(malformed)?)?;
        (0..)
            .zip(choices)
            .filter(|(index, _)| *index != tag)
            .for_each(|(_, other)| other.push_null());
        Ok(())
    }
}

/// Hosts pass on whatever bytes a file held. Like Java, we read what is not UTF-8 as U+FFFD.
#[inline]
fn push_text(column: &mut Column, bytes: &[u8]) -> Result<()> {
    match simdutf8::basic::from_utf8(bytes) {
        Ok(text) => column.push(text),
        Err(_) => column.push(&*String::from_utf8_lossy(bytes)),
    }
}

#[cold]
fn malformed() -> Error {
    Error::new("the bytes from the host are malformed")
}

/// A reply or a partial state in the making.
#[derive(Default)]
pub struct Writer(pub Vec<u8>);

impl Writer {
    #[inline(always)]
    pub fn raw<const N: usize>(&mut self, bytes: [u8; N]) {
        self.0.extend_from_slice(&bytes);
    }

    #[inline(always)]
    pub fn flag(&mut self, flag: bool) {
        self.0.push(flag.into());
    }

    #[inline(always)]
    pub fn count(&mut self, count: usize) {
        self.raw((count as u32).to_le_bytes());
    }

    #[inline(always)]
    pub fn bytes(&mut self, bytes: &[u8]) {
        self.count(bytes.len());
        self.0.extend_from_slice(bytes);
    }

    pub fn sql_type(&mut self, ty: &SqlType) {
        let (size, scale, children): (usize, usize, Vec<(&str, &SqlType)>) = match ty {
            &SqlType::Decimal(precision, scale) => (precision.into(), scale.into(), vec![]),
            &SqlType::Char(length) => (length.into(), 0, vec![]),
            &SqlType::Varchar(length) => (length.into(), 0, vec![]),
            SqlType::Array(element) => (0, 0, vec![("", element)]),
            SqlType::Map(key, value) => (0, 0, vec![("", key), ("", value)]),
            SqlType::Struct(fields) => {
                (0, 0, fields.iter().map(|(name, ty)| (&**name, ty)).collect())
            }
            SqlType::Union(choices) => (0, 0, choices.iter().map(|ty| ("", ty)).collect()),
            _ => (0, 0, vec![]),
        };
        let spelling = ty.to_string();
        let kind = spelling.split(['(', '<']).next();
        self.0.extend((0..).zip(KINDS).find(|&(_, name)| Some(name) == kind).map(|(code, _)| code));
        [size, scale, children.len()].into_iter().for_each(|number| self.count(number));
        for (name, child) in children {
            self.bytes(name.as_bytes());
            self.sql_type(child);
        }
    }

    #[inline(always)]
    pub fn value(&mut self, column: &Column, row: usize) {
        let is_null = column.is_null(row);
        self.flag(!is_null);
        if is_null {
            return;
        }
        match column.sql_type() {
            SqlType::Int | SqlType::Float | SqlType::Date => {
                self.raw(column.values::<u32>()[row].to_le_bytes())
            }
            SqlType::BigInt | SqlType::Double => {
                self.raw(column.values::<u64>()[row].to_le_bytes())
            }
            SqlType::Boolean | SqlType::TinyInt => self.raw([column.values::<u8>()[row]]),
            SqlType::String | SqlType::Char(_) | SqlType::Varchar(_) => {
                self.bytes(column.read::<&str>(row).unwrap_or_default().as_bytes());
            }
            _ => self.rarer_value(column, row),
        }
    }

    fn rarer_value(&mut self, column: &Column, row: usize) {
        match *column.sql_type() {
            SqlType::SmallInt => self.raw(column.values::<u16>()[row].to_le_bytes()),
            SqlType::Decimal(_, scale) => {
                self.raw(column.values::<i128>()[row].to_le_bytes());
                self.raw([scale]);
            }
            SqlType::Binary => self.bytes(column.read(row).unwrap_or_default()),
            SqlType::Timestamp => {
                let moment: Moment = column.read(row).expect("the row is not NULL");
                self.raw(moment.seconds().to_le_bytes());
                self.raw(moment.nanos().to_le_bytes());
            }
            SqlType::Array(_) | SqlType::Map(..) => {
                let items = column.item_range(row);
                self.count(items.len());
                items.for_each(|item| self.row(column.children(), item));
            }
            SqlType::Union(_) => {
                let tag = column.children()[0].values::<u8>()[row];
                self.raw([tag]);
                self.value(&column.children()[usize::from(tag) + 1], row);
            }
            _ => self.row(column.children(), row),
        }
    }

    /// The value at `row` of each column.
    pub fn row(&mut self, columns: &[Column], row: usize) {
        for column in columns {
            self.value(column, row);
        }
    }
}
