use std::sync::Arc;

use udfkit::arrow_array::{Array, StructArray, TimestampSecondArray};
use udfkit::arrow_schema::{DataType, TimeUnit};
use udfkit::prelude::*;
use udfkit::{Context, Datum, TIMESTAMP_EXTENSION, Zone};

use crate::site;

#[udf]
fn second_of<'a>(_: Any<'a>, second: Any<'a, 1>) -> Any<'a, 1> {
    second
}

#[udf]
fn next_second(time: Moment) -> Option<Moment> {
    Moment::new(time.seconds() + 1, 1)
}

#[test]
fn a_nested_timestamp_keeps_its_own_zone() -> Result<()> {
    let times = |zone: Option<&str>| {
        Arc::new(TimestampSecondArray::from(vec![7]).with_timezone_opt(zone)) as _
    };
    let pair =
        StructArray::try_from(vec![("local", times(None)), ("zoned", times(Some("+02:00")))])?;
    let data = [Datum::Array(times(Some("+09:00"))), Datum::Array(Arc::new(pair))];
    let DataType::Struct(fields) = site("second_of", &data).result_layout() else {
        panic!("no struct")
    };
    let micros =
        |zone: Option<&str>| DataType::Timestamp(TimeUnit::Microsecond, zone.map(Into::into));
    assert_eq!(
        [fields[0].data_type(), fields[1].data_type()],
        [&micros(None), &micros(Some("+02:00"))]
    );
    Ok(())
}

#[test]
fn a_timestamp_is_never_truncated() -> Result<()> {
    let data = [Datum::Array(Arc::new(TimestampSecondArray::from(vec![7])))];
    let error = site("next_second", &data).scalar()?.evaluate(&data, 1, None, None).unwrap_err();
    assert!(
        error
            .to_string()
            .starts_with("next_second: a timestamp is too far from 1970, or too precise")
    );
    Ok(())
}

#[test]
fn only_what_arrow_cannot_hold_has_the_extension_type() -> Result<()> {
    let new_york: Zone = "America/New_York".parse()?;
    let nanos = DataType::Timestamp(TimeUnit::Nanosecond, None);
    let data = [Datum::Array(udfkit::arrow_array::new_empty_array(&nanos))];
    let layout = site("next_second", &data).lossless_layouts(&[nanos])?.remove(0);
    let year_9000 = 221_845_392_000;
    for (moment, unit) in [
        (Moment::new(5, 1), Some(TimeUnit::Nanosecond)),
        (Moment::new(year_9000, 1000), Some(TimeUnit::Microsecond)),
        (Moment::new(year_9000, 1), None),
        (Moment::new(1_730_615_400, 0).map(|utc| utc.utc_to_local(&new_york)), None),
    ] {
        let (field, array) = layout.apply(&Column::from_values(&SqlType::Timestamp, [moment])?)?;
        match unit {
            Some(unit) => assert_eq!(array.data_type(), &DataType::Timestamp(unit, None)),
            None => assert_eq!(field.extension_type_name(), Some(TIMESTAMP_EXTENSION)),
        }
        let read = Column::from_arrow(&array, &SqlType::from_field(&field)?, &Context::default())?;
        assert_eq!(read.read::<Moment>(0), moment);
    }
    Ok(())
}

#[test]
fn timestamps_keep_their_value_in_any_layout_of_a_list() -> Result<()> {
    let ty = SqlType::array(SqlType::Timestamp);
    let times = Column::from_values(&ty, [vec![Moment::new(7, 0)]])?;
    let item = udfkit::arrow_schema::Field::new_list_field(
        DataType::Timestamp(TimeUnit::Second, None),
        true,
    );
    for layout in
        [DataType::LargeList(item.clone().into()), DataType::FixedSizeList(item.into(), 1)]
    {
        let array = times.clone().take_arrow_as(&layout, &Context::default())?;
        assert_eq!(
            &Column::from_arrow(&array, &ty, &Context::default())?.to_arrow(),
            &times.to_arrow()
        );
    }
    Ok(())
}
