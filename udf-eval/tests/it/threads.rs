//! Tables of many splits, against the same work done in plain Rust.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::Arc;

use arrow_array::{ArrayRef, Int32Array, RecordBatch, StringArray};
use udfkit_eval::{RowStream, Session};

use crate::support::run;

const ROWS: i32 = 3000;

/// Keys of every length around those at which the group table changes its ways.
fn key(n: i32) -> String {
    format!("{}{}", "k".repeat((n * 7 % 20) as usize), n * 11 % 3)
}

fn session(threads: &str) -> Session {
    let batch = |first: i32| {
        let n: ArrayRef = Arc::new(Int32Array::from_iter_values(first..first + 25));
        let k: ArrayRef = Arc::new(StringArray::from_iter_values((first..first + 25).map(key)));
        RecordBatch::try_from_iter([("n", n), ("k", k)]).unwrap()
    };
    let mut session = Session::new().unwrap();
    session.add_table("many", (0..ROWS).step_by(25).map(batch).collect::<Vec<_>>()).unwrap();
    session.set("udfkit.threads", threads);
    session
}

fn check(sql: &str, expected: impl IntoIterator<Item = impl ToString>) {
    let expected: Vec<_> = expected.into_iter().map(|row| row.to_string()).collect();
    for threads in ["1", "2", "7"] {
        assert_eq!(run(&mut session(threads), sql), expected.join("|"), "{sql} on {threads}");
    }
}

#[test]
fn rows_come_in_table_order() {
    check("SELECT n FROM many WHERE n % 3 = 0", (0..ROWS).step_by(3));
    check("SELECT n FROM many LIMIT 1990, 20", 1990..2010);
    check("SELECT DISTINCT n div 70 FROM many", 0..=(ROWS - 1) / 70);
}

#[test]
fn text_made_on_many_threads_is_that_of_the_rows() {
    let (mut session, mut text) = (session("3"), String::new());
    let sql = "SELECT n, nullif(k, '0'), array(n / 8), cast(k AS char(3)) FROM many";
    let write = |stream: RowStream| {
        let rows = stream.write_hive_text(|part| Ok(write!(text, "{part}")?))?;
        assert_eq!(rows, ROWS as usize);
        Ok(())
    };
    session.run_script(sql, write).unwrap();
    assert!(text.starts_with("0\tNULL\t[0.0]\t0  \n1\tkkkkkkk2\t[0.125]\tkkk\n"), "{text:.99}");
    assert_eq!(text, session.sql(sql).unwrap().to_hive_text());
}

#[test]
fn aggregates_see_table_order() {
    let mut groups = BTreeMap::<String, Vec<i32>>::new();
    (0..ROWS).for_each(|n| groups.entry(key(n)).or_default().push(n));
    let lists = groups.iter().map(|(k, ns)| format!("{k} {}", format!("{ns:?}").replace(' ', "")));
    check("SELECT k, collect_list(n) FROM many GROUP BY k", lists);
    check("SELECT count(DISTINCT k), count(*) FROM many", [format!("{} {ROWS}", groups.len())]);
    check("SELECT count(*) FROM (SELECT 1 FROM many GROUP BY k, n % 2) s", [groups.len()]);
    check("SELECT sum(n) FROM many GROUP BY n % 1000", (0..1000).map(|n| 3 * n + 3000));
}

#[test]
fn splits_of_nearly_all_distinct_keys_give_the_same_groups() {
    // Each key comes twice, far apart.
    let rows =
        "(SELECT n * 24 + pos AS m FROM many LATERAL VIEW posexplode(split(space(23), ' ')) v) s";
    let half = ROWS * 12;
    for key in ["m % 36000", "concat('a key of many bytes ', m % 36000)"] {
        let pairs = format!(
            "SELECT collect_list(m) ms, count(*) n, sum(2) two, max(m) FROM {rows} GROUP BY {key}"
        );
        let sql = format!(
            "SELECT count(*) FROM ({pairs}) p WHERE ms[1] = ms[0] + {half} AND n = 2 AND two = 4"
        );
        assert_eq!(run(&mut session("2"), &sql), half.to_string());
    }
}

#[test]
fn sums_of_doubles_do_not_depend_on_the_threads() {
    let sql = "SELECT sum(1 / (n + 1)) FROM many";
    check(sql, [run(&mut session("3"), sql)]);
}

#[test]
fn sorts_are_stable_with_and_without_a_limit() {
    let mut sorted: Vec<i32> = (0..ROWS).collect();
    sorted.sort_by_key(|&n| std::cmp::Reverse(key(n)));
    check("SELECT n FROM many ORDER BY k DESC", &sorted);
    check("SELECT n FROM many ORDER BY k DESC LIMIT 3", &sorted[..3]);
    check("SELECT n FROM many ORDER BY k DESC LIMIT 60, 40", &sorted[60..100]);
}

#[test]
fn volatile_and_stateful_functions_see_every_row_in_order() {
    check("SELECT count(*) FROM many WHERE counter() = n + 1", [ROWS]);
    check("SELECT max(counter()) FROM many", [ROWS]);
    check("SELECT row_count(n) FROM many", [ROWS]);
}

#[test]
fn a_limit_stops_every_thread_and_hides_later_failures() {
    check("SELECT m FROM many LATERAL VIEW naturals(n) v AS m WHERE m < 2 LIMIT 2", 0..2);
    check("SELECT n FROM many WHERE twelfth(n - 500) < 1 LIMIT 2", 0..2);
    let failure = session("7").sql("SELECT sum(twelfth(n - 2000)) FROM many").unwrap_err();
    assert!(failure.to_string().contains("zero"), "{failure}");
}

#[test]
fn an_endless_query_is_cancelled_or_dropped() {
    let endless = "SELECT count(*) FROM many LATERAL VIEW naturals(n) v AS m";
    let mut session = session("2");
    let sparse = "SELECT m FROM many LATERAL VIEW naturals(n) v AS m WHERE m = 0";
    assert_eq!(session.stream(sparse).unwrap().next().unwrap().unwrap().num_rows(), 1);

    let mut stream = session.stream(endless).unwrap();
    session.monitor().cancel();
    assert!(stream.next().unwrap().unwrap_err().to_string().contains("cancelled"));

    assert_eq!(run(&mut session, "SELECT count(n) FROM many"), "3000");
    let (read, total) = session.monitor().progress();
    assert!(read == total && total > 0);
}
