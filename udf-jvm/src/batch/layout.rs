//! How Java holds a type's values: as Arrow does, but for timestamps of seconds and nanoseconds.

use arrow_array::{Array, ArrayRef};
use arrow_buffer::{Buffer, NullBuffer};
use arrow_schema::{DataType, Field, TimeUnit};
use udfkit_core::{Column, Context, Moment, Result, SqlType, TIMESTAMP_EXTENSION};

use crate::wire::{JavaType, Reader};

/// A type's Arrow layout, as a tree with a node for each of Java's columns.
pub struct Layout {
    pub data_type: DataType,
    /// Set where Arrow has a timestamp's exact form, which Java does not read.
    pub clock: Option<Clock>,
    /// A map's are its keys and its values.
    pub children: Vec<Layout>,
}

impl Layout {
    /// Reads whether Java's timestamps are microseconds, and a type. Arrow refuses a timestamp that
    /// is finer than its unit.
    pub fn read(details: &mut Reader) -> Result<Self> {
        Self::read_as(details, true)
    }

    /// As [`read`](Self::read), for results whose timestamps are cut to Java's unit.
    pub fn read_cutting(details: &mut Reader) -> Result<Self> {
        Self::read_as(details, false)
    }

    fn read_as(details: &mut Reader, uses_arrow_micros: bool) -> Result<Self> {
        let (has_micros, JavaType { sql, instants }) = (details.flag()?, details.java_type()?);
        let (mut instants, mut clocks) = (instants.into_iter(), Vec::new());
        let field = sql.to_field("", |leaf| {
            let is_instant = instants.next() == Some(true);
            if *leaf != SqlType::Timestamp {
                return None;
            }
            clocks.push(Clock { is_instant, has_micros });
            let zone = is_instant.then(|| "+00:00".into());
            (has_micros && uses_arrow_micros)
                .then_some(DataType::Timestamp(TimeUnit::Microsecond, zone))
        });
        Ok(Self::of(&field, &mut clocks.into_iter()))
    }

    fn of(field: &Field, clocks: &mut impl Iterator<Item = Clock>) -> Self {
        let data_type = field.data_type().clone();
        let children = match &data_type {
            DataType::List(item) => vec![Self::of(item, clocks)],
            DataType::Map(entries, _) => Self::of(entries, clocks).children,
            DataType::Struct(fields) => {
                fields.iter().map(|field| Self::of(field, clocks)).collect()
            }
            _ => Vec::new(),
        };
        let is_exact = field.extension_type_name() == Some(TIMESTAMP_EXTENSION);
        Self { data_type, clock: if is_exact { clocks.next() } else { None }, children }
    }

    /// The number of nodes.
    pub fn count(&self) -> usize {
        1 + self.children.iter().map(Self::count).sum::<usize>()
    }
}

/// How Java counts a timestamp: in UTC or on the wall clock, and in microseconds or as a pair of
/// seconds and nanoseconds.
#[derive(Clone, Copy)]
pub struct Clock {
    is_instant: bool,
    has_micros: bool,
}

impl Clock {
    /// The exact form of Java's pairs.
    pub fn import(
        self,
        pairs: &[[i64; 2]],
        nulls: Option<&NullBuffer>,
        context: &Context,
    ) -> Result<ArrayRef> {
        let zone = self.is_instant.then(|| context.zone()).transpose()?;
        let mut column = Column::new(&SqlType::Timestamp);
        for (row, &[seconds, nanos]) in pairs.iter().enumerate() {
            if nulls.is_some_and(|nulls| nulls.is_null(row)) {
                column.push_null();
                continue;
            }
            let moment = Moment::new(seconds, nanos.try_into()?)
                .ok_or("a timestamp lies outside the years -262,143 to 262,142")?;
            column.push(zone.as_ref().map_or(moment, |zone| moment.utc_to_local(zone)))?;
        }
        Ok(column.take_arrow())
    }

    /// Java's values for timestamps in their exact form.
    pub fn export(self, exact: &dyn Array, context: &Context) -> Result<Buffer> {
        let zone = self.is_instant.then(|| context.zone()).transpose()?;
        let mut column = Column::new(&SqlType::Timestamp);
        column.load(exact, context)?;
        let moments = column.iter::<Moment>().map(|moment| {
            let moment = moment.unwrap_or_default();
            let moment = zone.as_ref().map_or(moment, |zone| moment.local_to_utc(zone));
            [moment.seconds(), moment.nanos().into()]
        });
        let micros = |[seconds, nanos]: [i64; 2]| {
            seconds.saturating_mul(1_000_000).saturating_add(nanos / 1000)
        };
        Ok(if self.has_micros {
            moments.map(micros).collect()
        } else {
            moments.flatten().collect()
        })
    }
}
