//! Undoes what Hive does to dates and timestamps when it writes Parquet.

use std::sync::Arc;

use arrow_array::ArrayRef;
use arrow_array::cast::AsArray;
use arrow_array::types::{Date32Type, TimestampMicrosecondType};
use arrow_schema::{DataType, TimeUnit};
use parquet::basic::Type;
use parquet::file::metadata::FileMetaData;
use udfkit_core::{Context, Moment, Result, Zone};

/// 1582-10-15, in days since 1970. Hive counts earlier days in the Julian calendar.
const FIRST_GREGORIAN_DAY: i64 = -141_427;
/// 0000-03-01 of the Julian calendar. Each century from there ends with a leap day.
const JULIAN_ORIGIN: i64 = -719_470;
const MICROS_A_DAY: i64 = 86_400_000_000;

/// What the footer of a file from Hive says about its dates and timestamps.
pub(super) struct HiveTimes {
    has_julian_dates: bool,
    /// The zone from which the writer moved its INT96 timestamps to UTC.
    zone: Option<Zone>,
}

impl HiveTimes {
    pub fn of(file: &FileMetaData) -> Result<Self> {
        let pairs = || file.key_value_metadata().into_iter().flatten();
        let value = |key| pairs().find(|pair| pair.key == key)?.value.as_deref();
        let leaves = file.schema_descr().columns();
        let has_int96 = leaves.iter().any(|leaf| leaf.physical_type() == Type::INT96);
        let zone = value("writer.time.zone").filter(|_| has_int96).map(|name| {
            let config = [("hive.local.time.zone".to_owned(), name.to_owned())].into();
            Context { config, ..Context::default() }.zone()
        });
        let has_julian_dates = value("writer.date.proleptic") == Some("false");
        Ok(Self { has_julian_dates, zone: zone.transpose()? })
    }

    /// The values that Hive was given, for an array that is not nested.
    pub fn restore(&self, leaf: &ArrayRef) -> ArrayRef {
        match (leaf.data_type(), &self.zone) {
            (DataType::Date32, _) if self.has_julian_dates => {
                let date = |day: i32| day + calendar_gap(day.into()) as i32;
                Arc::new(leaf.as_primitive::<Date32Type>().unary::<_, Date32Type>(date))
            }
            (DataType::Timestamp(TimeUnit::Microsecond, None), Some(zone)) => {
                let stored = leaf.as_primitive::<TimestampMicrosecondType>();
                Arc::new(stored.unary::<_, TimestampMicrosecondType>(|micros| {
                    let utc = micros + calendar_gap(micros.div_euclid(MICROS_A_DAY)) * MICROS_A_DAY;
                    let seconds = utc.div_euclid(1_000_000);
                    let local = Moment::new(seconds, 0).map(|utc| utc.utc_to_local(zone).seconds());
                    utc.saturating_add((local.unwrap_or(seconds) - seconds) * 1_000_000)
                }))
            }
            _ => leaf.clone(),
        }
    }
}

/// The days from `day`, as Hive counts it, to the Gregorian day of the same year, month and day.
fn calendar_gap(day: i64) -> i64 {
    let centuries = (day - JULIAN_ORIGIN).div_euclid(36_525);
    if day < FIRST_GREGORIAN_DAY { 2 - centuries + centuries.div_euclid(4) } else { 0 }
}
