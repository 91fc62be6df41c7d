//! Decodes what Java wrote.

use udfkit_core::{Column, Days, Decimal, Error, ErrorKind, Moment, Result, SqlType, Zone};

/// Bytes from Java, of which `rest` are still to be read.
#[derive(Clone, Copy)]
pub struct Reader<'a> {
    pub rest: &'a [u8],
    /// The zone whose wall clock an instant is read into.
    pub zone: &'a Option<Zone>,
}

impl<'a> Reader<'a> {
    #[inline(always)]
    pub fn new(bytes: &'a [u8], zone: &'a Option<Zone>) -> Self {
        Self { rest: bytes, zone }
    }

    #[inline(always)]
    pub fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        let (head, rest) = self.rest.split_first_chunk().ok_or_else(malformed)?;
        self.rest = rest;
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
        self.rest.split_off(..length).ok_or_else(malformed)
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
            SqlType::Date => column.push(Days(i32::from_le_bytes(self.array()?))),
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
            SqlType::String | SqlType::Char(_) | SqlType::Varchar(_) => {
                // Hosts pass on whatever a file held. Like Java, read what is not UTF-8 as U+FFFD.
                column.push(&*String::from_utf8_lossy(self.bytes()?))
            }
            SqlType::Binary => column.push(self.bytes()?),
            SqlType::Timestamp => column.push(self.moment()?),
            SqlType::Array(_) | SqlType::Map(..) => {
                let count = self.count()?;
                column.push_nested(|children| (0..count).try_for_each(|_| self.row(children)))
            }
            SqlType::Struct(_) => column.push_nested(|fields| self.row(fields)),
            SqlType::Union(_) => column.push_nested(|children| self.union(children)),
            _ => Err(malformed()),
        }
    }

    fn moment(&mut self) -> Result<Moment> {
        let moment =
            Moment::new(i64::from_le_bytes(self.array()?), u32::from_le_bytes(self.array()?));
        let moment = moment.ok_or("a timestamp is more than 262,000 years away")?;
        Ok(match (self.count()?, self.zone) {
            (1, Some(zone)) => moment.utc_to_local(zone),
            _ => moment,
        })
    }

    #[inline(always)]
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

#[cold]
fn malformed() -> Error {
    Error::new("the bytes from the host are malformed").with_kind(ErrorKind::HostMisuse)
}
