//! Instants in the hour that New York's clocks repeated on 2024-11-03.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::TimestampNanosecondType;
use arrow_array::{ArrayRef, RecordBatch, TimestampMicrosecondArray};
use udfkit::chrono::{DateTime, Utc};
use udfkit::prelude::*;
use udfkit_eval::Session;

use crate::support::run;

/// 01:30 and 01:45 in summer time, and then 01:10 and 01:30 in winter time, in seconds since 1970.
const IN_ORDER: [i64; 4] = [1_730_611_800, 1_730_612_700, 1_730_614_200, 1_730_615_400];
const STORED: [i64; 5] = [IN_ORDER[3], IN_ORDER[0], IN_ORDER[2], IN_ORDER[1], IN_ORDER[3]];
/// 2024-03-10 02:30 as wall-clock time, which New York's clocks skipped.
const SKIPPED: i64 = 1_710_037_800;

#[udf]
fn same_value(value: Any) -> Any {
    value
}

#[udf]
fn same_moment(time: Moment) -> Moment {
    time
}

#[udf]
fn instant_at(seconds: i64) -> Option<DateTime<Utc>> {
    DateTime::from_timestamp(seconds, 0)
}

/// Runs `check` on a table `t` in memory, and on the same in Parquet.
fn in_new_york(check: impl Fn(&mut Session)) {
    let micros = |seconds: [i64; 5]| {
        TimestampMicrosecondArray::from_iter_values(seconds.map(|s| s * 1_000_000))
    };
    let batch = RecordBatch::try_from_iter([
        ("ts", Arc::new(micros(STORED).with_timezone("UTC")) as ArrayRef),
        ("wall", Arc::new(micros([SKIPPED; 5]))),
    ]);
    let (batch, mut session) = (batch.unwrap(), Session::new().unwrap());
    session.add_table("t", [batch.clone()]).unwrap();
    session.set("hive.local.time.zone", "America/New_York");
    check(&mut session);

    #[cfg(feature = "formats")]
    {
        let folder = tempfile::TempDir::new().unwrap();
        let file = std::fs::File::create(folder.path().join("data")).unwrap();
        let mut writer = parquet::arrow::ArrowWriter::try_new(file, batch.schema(), None).unwrap();
        // Two row groups, so that aggregates merge partial states.
        for part in [batch.slice(0, 2), batch.slice(2, 3)] {
            writer.write(&part).and_then(|()| writer.flush()).unwrap();
        }
        writer.close().unwrap();
        let table = "t (ts TIMESTAMP, wall TIMESTAMP) STORED AS PARQUET";
        let path = folder.path().display();
        session.sql(&format!("DROP TABLE t; CREATE TABLE {table} LOCATION '{path}'")).unwrap();
        check(&mut session);
    }
}

/// The zone and the seconds of the timestamps in the first column, or in its arrays.
fn seconds(batches: &[RecordBatch]) -> (Option<String>, Vec<i64>) {
    let (mut zone, mut seconds) = (None, Vec::new());
    for column in batches.iter().map(|batch| batch.column(0)) {
        let times = column.as_list_opt::<i32>().map_or(column, |lists| lists.values());
        let times = times.as_primitive::<TimestampNanosecondType>();
        zone = times.timezone().map(str::to_owned);
        seconds.extend(times.values().iter().map(|nanos| nanos / 1_000_000_000));
    }
    (zone, seconds)
}

#[test]
fn the_two_passes_stay_apart() {
    in_new_york(|session| {
        for (sql, expected) in [
            ("SELECT count(*) FROM (SELECT DISTINCT ts FROM t) u", "4"),
            ("SELECT count(DISTINCT ts), size(collect_set(ts)) FROM t", "4 4"),
            ("SELECT minute(ts), count(*) FROM t GROUP BY ts", "30 1|45 1|10 1|30 2"),
            ("SELECT count(*) FROM t GROUP BY array(ts), 'a' || minute(ts)", "1|1|1|2"),
            ("SELECT min(ts) = max(ts), min(ts) < max(ts) FROM t", "false true"),
            ("SELECT unix_timestamp(max(ts)) - unix_timestamp(min(ts)) FROM t", "3600"),
        ] {
            assert_eq!(run(session, sql), expected, "{sql}");
        }
    });
}

#[test]
fn instants_come_back_unchanged_and_sort_by_time() {
    in_new_york(|session| {
        for (sql, expected) in [
            ("SELECT ts FROM t", &STORED[..]),
            ("SELECT same_value(ts) FROM t", &STORED),
            ("SELECT same_moment(ts) FROM t", &STORED),
            ("SELECT coalesce(NULL, if(true, ts, NULL)) FROM t", &STORED),
            ("SELECT collect_list(ts) FROM t", &STORED),
            ("SELECT x FROM t LATERAL VIEW explode(array(ts)) v AS x", &STORED),
            ("SELECT ts FROM t WHERE false UNION ALL SELECT ts FROM t", &STORED),
            ("SELECT DISTINCT ts FROM t ORDER BY ts", &IN_ORDER),
            ("SELECT ts FROM t GROUP BY ts", &IN_ORDER),
            ("SELECT sort_array(collect_set(ts)) FROM t", &IN_ORDER),
            ("SELECT max(ts) FROM t", &IN_ORDER[3..]),
            ("SELECT instant_at(1730615400)", &IN_ORDER[3..]),
        ] {
            let expected = (Some("America/New_York".to_owned()), expected.to_vec());
            assert_eq!(seconds(session.sql(sql).unwrap().batches()), expected, "{sql}");
            let streamed: Vec<_> = session.stream(sql).unwrap().map(Result::unwrap).collect();
            assert_eq!(seconds(&streamed), expected, "{sql}");
        }
    });
}

#[test]
fn wall_clock_time_gains_no_zone() {
    in_new_york(|session| {
        for sql in ["SELECT wall FROM t LIMIT 1", "SELECT max(wall) FROM t WHERE ts > wall"] {
            assert_eq!(
                seconds(session.sql(sql).unwrap().batches()),
                (None, vec![SKIPPED]),
                "{sql}"
            );
        }
    });
}

#[test]
fn a_result_that_no_arrow_timestamp_holds_can_be_a_table_again() {
    let (mut session, time) = (Session::new().unwrap(), "9999-12-31 00:00:00.000000001");
    let rows = session.sql(&format!("SELECT timestamp '{time}' AS ts")).unwrap();
    session.add_table("t", rows.batches()).unwrap();
    assert_eq!(run(&mut session, "SELECT ts FROM t"), time);
}
