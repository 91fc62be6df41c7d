//! Timestamps in the hour that New York's clocks repeated on 2024-11-03.

use std::sync::Arc;

use udfkit::arrow_array::cast::AsArray;
use udfkit::arrow_array::types::TimestampMicrosecondType;
use udfkit::arrow_array::{Array, ArrayRef, TimestampMicrosecondArray};
use udfkit::chrono::{DateTime, TimeDelta, Utc};
use udfkit::prelude::*;
use udfkit::{ArrowArgument, CallSite, Context, Datum, Groups, Registry};

use crate::support::table;

/// 01:30, 01:45, and after the clocks went back 01:10 and 01:30.
const SECONDS: [i64; 4] = [1_730_611_800, 1_730_612_700, 1_730_614_200, 1_730_615_400];

fn instants(zone: &str) -> ArrayRef {
    Arc::new(
        TimestampMicrosecondArray::from_iter_values(SECONDS.map(|s| s * 1_000_000))
            .with_timezone(zone),
    )
}

#[udf]
fn unread(x: Any) -> Any {
    x
}

#[udf]
fn same_instant(x: DateTime<Utc>) -> DateTime<Utc> {
    x
}

#[udf]
fn epoch_of(x: DateTime<Utc>) -> i64 {
    x.timestamp()
}

#[udf]
fn hour_later(x: DateTime<Utc>) -> DateTime<Utc> {
    x + TimeDelta::hours(1)
}

fn in_new_york(query: &str) -> String {
    let mut session = table([("at", instants("UTC"))]);
    session
        .sql(&format!("SET hive.local.time.zone=America/New_York; {query}"))
        .unwrap()
        .to_hive_text()
}

#[test]
fn the_two_passes_stay_apart_and_in_order() {
    let all = SECONDS.map(|seconds| format!("{seconds}\n")).concat();
    for passed in ["at", "unread(at)", "same_instant(at)", "array(at)[0]", "coalesce(NULL, at)"] {
        assert_eq!(in_new_york(&format!("SELECT epoch_of({passed}) FROM t")), all, "{passed}");
    }
    assert_eq!(in_new_york("SELECT unix_timestamp(at) FROM t"), all);
    assert_eq!(in_new_york("SELECT epoch_of(at) FROM (SELECT at FROM t ORDER BY at) s"), all);
    let summary = "SELECT count(DISTINCT at), size(collect_set(at)), epoch_of(max(at)) FROM t";
    assert_eq!(in_new_york(summary), "4\t4\t1730615400\n");
}

#[test]
fn a_wall_clock_time_is_the_earlier_instant() {
    let first = "TIMESTAMP '2024-11-03 01:30:00'";
    let query =
        format!("SELECT epoch_of({first}), hour_later({first}), epoch_of(hour_later({first}))");
    assert_eq!(in_new_york(&query), "1730611800\t2024-11-03 01:30:00\t1730615400\n");
}

fn site(name: &str, argument: &ArrayRef) -> CallSite {
    let mut context = Context::default();
    context.config.insert("hive.local.time.zone".into(), "America/New_York".into());
    let function = Registry::linked().unwrap().get(name).unwrap().clone();
    CallSite::bind_arrow(
        &*function,
        &[ArrowArgument::Column(argument.data_type().clone())],
        &context,
    )
    .unwrap()
}

#[test]
fn an_arrow_host_gets_its_instants_back_with_their_zone() -> Result<()> {
    let given = instants("Asia/Tokyo");
    let data = [Datum::Array(given.clone())];
    assert_eq!(&site("unread", &given).scalar()?.evaluate(&data, 4, None, None)?, &given);
    let made = site("same_instant", &given).scalar()?.evaluate(&data, 4, None, None)?;
    assert_eq!(&made, &instants("America/New_York"));

    let collect = site("collect_list", &given);
    let (mut writer, mut reader) = (collect.aggregate()?, collect.aggregate()?);
    writer.update(&data, 4, Groups::One(0), 1, None)?;
    reader.restore(&writer.store(0..1)?, Groups::One(0), 1)?;
    let collected = reader.results(0..1)?.as_list::<i32>().value(0);
    assert_eq!(collected.as_primitive::<TimestampMicrosecondType>(), given.as_primitive());
    Ok(())
}
