//! SQL types, and the Arrow types that stand for them.

use std::sync::Arc;

use arrow_array::*;
use arrow_schema::{DataType, Field, TimeUnit, UnionFields};
use udfkit::Context;
use udfkit::prelude::*;

fn in_zone(zone: &str) -> Context {
    Context {
        config: [("hive.local.time.zone".to_owned(), zone.to_owned())].into(),
        ..Context::default()
    }
}

fn first_cell(array: &dyn Array, context: &Context) -> Result<String> {
    let column = Column::from_arrow(array, &SqlType::from_arrow(array.data_type())?, context)?;
    Ok(format!("{} {}", column.sql_type(), column.get(0).unwrap()))
}

#[test]
fn types_print_as_they_parse() {
    for text in [
        "array<map<varchar(3),decimal(4,1)>>",
        "struct<>",
        "struct<1:int,`a b``,`:char(255)>",
        "uniontype<void,date>",
    ] {
        let ty: SqlType = text.parse().unwrap();
        assert_eq!(ty.to_string(), text);
        assert_eq!(rmp_serde::from_slice::<SqlType>(&rmp_serde::to_vec(&ty).unwrap()).unwrap(), ty);
    }
    assert_eq!(" Decimal ".parse::<SqlType>().unwrap(), SqlType::Decimal(10, 0));
}

#[test]
fn a_bad_type_says_why() {
    let deep = "array<".repeat(100_000);
    for (text, cause) in [
        ("decimal(39,0)", "from 1 to 38"),
        ("char(256)", "1 to 255"),
        ("long", "no type `long`"),
        ("array<int", "`,` or `>`"),
        (&deep, "100 deep"),
    ] {
        let message = text.parse::<SqlType>().unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn rare_layouts_are_normalised() {
    let alternatives = UnionFields::try_new(
        [5, 2],
        [Field::new("a", DataType::Int32, true), Field::new("b", DataType::Utf8, true)],
    )
    .unwrap();
    let children: Vec<ArrayRef> =
        vec![Arc::new(Int32Array::from(vec![1])), Arc::new(StringArray::from(vec!["x", "y"]))];
    let cases: [(&dyn Array, &str); 8] = [
        (&UInt64Array::from(vec![u64::MAX]), "decimal(20,0) 18446744073709551615"),
        (&UInt8Array::from(vec![255]), "smallint 255"),
        (
            &Decimal64Array::from(vec![12]).with_precision_and_scale(2, -2).unwrap(),
            "decimal(4,0) 1200",
        ),
        (&Date64Array::from(vec![-1]), "date 1969-12-31"),
        (&TimestampMillisecondArray::from(vec![-1]), "timestamp 1969-12-31 23:59:59.999"),
        (&TimestampSecondArray::from(vec![253_402_300_799]), "timestamp 9999-12-31 23:59:59"),
        (
            &FixedSizeListArray::from_iter_primitive::<types::Int8Type, _, _>(
                [Some([Some(1), None])],
                2,
            ),
            "array<tinyint> [1,null]",
        ),
        (
            &UnionArray::try_new(alternatives, vec![2].into(), Some(vec![1].into()), children)
                .unwrap(),
            r#"uniontype<int,string> {1:"y"}"#,
        ),
    ];
    for (array, expected) in cases {
        assert_eq!(first_cell(array, &Context::default()).unwrap(), expected);
    }
    assert!(
        first_cell(&Date32Array::from(vec![i32::MAX]), &Context::default())
            .unwrap_err()
            .to_string()
            .contains("outside the years")
    );
}

#[test]
fn an_instant_is_read_and_written_in_the_sessions_zone() {
    let (instant, context) =
        (TimestampMicrosecondArray::from(vec![0]).with_timezone("Asia/Tokyo"), in_zone("+02:00"));
    assert_eq!(first_cell(&instant, &context).unwrap(), "timestamp 1970-01-01 02:00:00");
    assert_eq!(
        first_cell(&TimestampMicrosecondArray::from(vec![0]), &context).unwrap(),
        "timestamp 1970-01-01 00:00:00"
    );
    let mut column = Column::from_arrow(&instant, &SqlType::Timestamp, &context).unwrap();
    assert_eq!(
        &*column.take_arrow_as(instant.data_type(), &context).unwrap(),
        &instant as &dyn Array
    );
    assert!(first_cell(&instant, &in_zone("Mars")).unwrap_err().to_string().contains("`Mars`"));
}

#[test]
fn a_timestamp_that_a_unit_cannot_hold_is_an_error() {
    for (moment, unit) in [
        (Moment::new(253_402_300_799, 0), TimeUnit::Nanosecond),
        (Moment::new(0, 1), TimeUnit::Microsecond),
    ] {
        let mut column = Column::from_values(&SqlType::Timestamp, [moment]).unwrap();
        assert!(
            column.take_arrow_as(&DataType::Timestamp(unit, None), &Context::default()).is_err()
        );
    }
}

#[test]
fn fine_timestamps_split_exactly_over_their_whole_range() {
    for (unit, per_second) in
        [(TimeUnit::Microsecond, 1_000_000), (TimeUnit::Nanosecond, 1_000_000_000)]
    {
        let powers = (0..63).flat_map(|bit| [1_i64 << bit, -(1 << bit)]);
        let near_seconds = powers.map(|ticks| ticks / per_second * per_second).flat_map(|whole| {
            [-1, 0, 1, per_second / 2 - 1, per_second / 2].map(|offset| whole + offset)
        });
        let ticks: Vec<i64> = near_seconds.chain([i64::MIN, i64::MAX]).collect();
        let array = Int64Array::from(ticks.clone()).into_data().into_builder();
        let array = make_array(array.data_type(DataType::Timestamp(unit, None)).build().unwrap());
        let mut column = Column::new(&SqlType::Timestamp);
        column.load(&array, &Context::default()).unwrap();
        for (moment, ticks) in column.iter::<Moment>().flatten().zip(ticks) {
            let nanos = ticks.rem_euclid(per_second) * (1_000_000_000 / per_second);
            assert_eq!(
                (moment.seconds(), i64::from(moment.nanos())),
                (ticks.div_euclid(per_second), nanos)
            );
        }
    }
}
