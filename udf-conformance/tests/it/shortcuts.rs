//! Algorithms that take a shortcut, against the plain ones, on seeded input.

use std::sync::Arc;

use arrow_array::{ArrayRef, Float64Array, Int64Array, RecordBatch, StringArray};
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};
use udfkit_eval::Session;

use crate::properties::{assert_column, edit_distance};

fn session<const N: usize>(columns: [ArrayRef; N]) -> Session {
    let batch = RecordBatch::try_from_iter(["a", "b"].into_iter().zip(columns)).unwrap();
    let mut session = Session::new().unwrap();
    session.set("udfkit.threads", "1");
    session.add_table("t", [batch]).unwrap();
    session
}

fn texts(texts: &[String]) -> ArrayRef {
    Arc::new(StringArray::from_iter_values(texts))
}

fn random_text(rng: &mut StdRng, alphabet: &str, longest: usize) -> String {
    let alphabet: Vec<char> = alphabet.chars().collect();
    (0..rng.random_range(0..=longest)).map(|_| alphabet.choose(rng).unwrap()).collect()
}

fn random_json(rng: &mut StdRng, depth: usize) -> Value {
    match rng.random_range(if depth == 0 { 0..4 } else { 0..8 }) {
        0 => json!(rng.random_range(-120..120)),
        1 => [json!(null), json!(true), json!(false), json!(0.25)].choose(rng).unwrap().clone(),
        2 | 3 => json!(random_text(rng, "aaaaé]}\"\\\n", 24)),
        4 => (0..rng.random_range(0..4)).map(|_| random_json(rng, depth - 1)).collect(),
        _ => ["a", "b", "c\""].into_iter().map(|key| (key, random_json(rng, depth - 1))).collect(),
    }
}

#[test]
fn json_is_read_as_serde_json_reads_it() {
    let rng = &mut StdRng::seed_from_u64(1);
    let values: Vec<_> = (0..600).map(|_| json!({"a": random_json(rng, 3), "b": 1})).collect();
    let documents: Vec<_> = values.iter().map(|value| format!("{value:#}")).collect();
    let mut whole = session([texts(&documents)]);
    assert_column(&mut whole, "get_json_object(a, '$')", values.iter().map(Value::to_string));
    let inner = values.iter().map(|value| match &value["a"]["b"] {
        Value::Null => "NULL".to_owned(),
        Value::String(text) => text.replace('\n', "~"),
        other => other.to_string(),
    });
    let not_in_array = "if(get_json_object(a, '$.a') LIKE '[%', NULL, get_json_object(a, '$.a.b'))";
    assert_column(&mut whole, &format!(r"replace({not_in_array}, '\n', '~')"), inner);

    // Hive forgives bad escapes and raw line breaks in a string, so these documents have neither.
    let damage = |value: &Value| {
        let mut chars: Vec<_> = value.to_string().replace('\\', "").chars().collect();
        let at = rng.random_range(1..chars.len());
        chars
            .splice(at..at + rng.random_range(0..2), random_text(rng, "{}[],:\"-.0e 1", 1).chars());
        String::from_iter(chars)
    };
    let damaged: Vec<_> = values.iter().cycle().take(3000).map(damage).collect();
    let is_valid = damaged.iter().map(|text| {
        let mut values =
            serde_json::Deserializer::from_str(text).into_iter::<serde::de::IgnoredAny>();
        values.next().is_some_and(|first| first.is_ok()).to_string()
    });
    assert_column(&mut session([texts(&damaged)]), "get_json_object(a, '$') IS NOT NULL", is_valid);
}

#[test]
fn a_json_escape_may_stand_anywhere_in_a_window() {
    let values: Vec<_> =
        (0..140).map(|length| "é".repeat(length % 2) + &"x".repeat(length)).collect();
    let document = |value| format!(r#"{{"n":{},"a":"{value}\\\"\u0041","b":"z"}}"#, "7".repeat(70));
    let mut session = session([texts(&values.iter().map(document).collect::<Vec<_>>())]);
    let expected = values.iter().map(|value| format!(r#"{value}\"A"#));
    assert_column(&mut session, "get_json_object(a, '$.a')", expected.clone());
    assert_column(&mut session, "json_tuple(a, 'a', 'b')", expected.map(|value| value + "\tz"));
}

#[test]
fn a_repeated_json_key_hides_all_of_its_earlier_value() {
    let lasts = ["{}", "2", "[]", r#"{"b":3}"#];
    let documents = lasts.map(|last| format!(r#"{{"a":{{"b":1}},"a":{last}}}"#));
    let expected = ["NULL", "NULL", "NULL", "3"].map(String::from).into_iter();
    assert_column(&mut session([texts(&documents)]), "get_json_object(a, '$.a.b')", expected);
}

#[test]
fn a_host_of_any_length_ends_at_its_mark() {
    let hosts: Vec<_> = (1..100).map(|length| "h".repeat(length)).collect();
    for (before, after) in [("", ""), ("", "/a:b@c"), ("", "?@"), ("", ":80#x"), ("u:p@", "/")] {
        let urls: Vec<_> =
            hosts.iter().map(|host| format!("http://{before}{host}{after}")).collect();
        assert_column(&mut session([texts(&urls)]), "parse_url(a, 'HOST')", hosts.iter().cloned());
    }
}

#[test]
fn edit_distances_span_many_bands() {
    let rng = &mut StdRng::seed_from_u64(2);
    // The codes of these characters agree in some of their parts.
    let [a, b] = [(); 2].map(|()| [(); 12].map(|()| random_text(rng, "aáš䁡😡b", 700)));
    let distances = a.iter().zip(&b).map(|(a, b)| edit_distance(a, b).to_string());
    assert_column(&mut session([texts(&a), texts(&b)]), "levenshtein(a, b)", distances);
}

#[test]
fn strings_compare_by_their_bytes() {
    let rng = &mut StdRng::seed_from_u64(3);
    let [a, b] = [(); 2].map(|()| [(); 2000].map(|()| random_text(rng, "aaaaaaaaaaaaaa\0é", 12)));
    let orders = a.iter().zip(&b).map(|(a, b)| format!("{}\t{}\t{}", a < b, a == b, a == b));
    let mut session = session([texts(&a), texts(&b)]);
    assert_column(&mut session, "a < b, a = b, a <=> b", orders);
    let is_first = a.iter().zip(&b).map(|(a, b)| (a >= b).to_string());
    assert_column(&mut session, "sort_array(array(struct(a), struct(b)))[1].col1 = a", is_first);
}

#[test]
fn a_group_is_found_past_a_false_start() {
    let rng = &mut StdRng::seed_from_u64(4);
    let a = [(); 500].map(|()| random_text(rng, "aab1é", 30));
    for pattern in ["ab(1+)", "(ab|aab)1", "aa(b*)1", "^aa(.)", r"aa(1*)\b"] {
        let regex = regex::Regex::new(pattern).unwrap();
        let groups = a.iter().map(|a| regex.captures(a).map_or(String::new(), |all| all[1].into()));
        let call = format!("regexp_extract(a, '{}', 1)", pattern.replace('\\', r"\\"));
        assert_column(&mut session([texts(&a)]), &call, groups);
    }
}

#[test]
fn remainders_of_doubles_are_exact() {
    let rng = &mut StdRng::seed_from_u64(5);
    let special = [0.0, -0.0, 5e-324, 1e-310, 0.1, -3.0, f64::MAX, f64::INFINITY, f64::NAN];
    let mut pairs: Vec<_> = special.iter().flat_map(|&a| special.map(|b| (a, b))).collect();
    for _ in 0..3000 {
        let b = rng.random_range(-1.0..1.0) * 2_f64.powi(rng.random_range(-60..60));
        let multiple = b * (rng.random::<i64>() >> rng.random_range(8..63)) as f64;
        pairs.extend([multiple, multiple.next_up(), multiple.next_down()].map(|a| (a, b)));
    }
    let (a, b): (Vec<_>, Vec<_>) = pairs.iter().copied().unzip();
    let mut session = session([a, b].map(|side| Arc::new(Float64Array::from(side)) as ArrayRef));
    let remainders = pairs.iter().map(|&(a, b)| {
        let mut text = String::new();
        udfkit_core::text::write_double(a % b, &mut text).unwrap();
        if b == 0.0 { "NULL".into() } else { text }
    });
    assert_column(&mut session, "a % b", remainders);
}

#[test]
fn a_histogram_of_many_bins_joins_the_closest_bins_first() {
    let rng = &mut StdRng::seed_from_u64(6);
    for round in 0..20 {
        // Some rounds have many equal gaps.
        let grid = [1.0, 1e6][round % 2];
        let values = [(); 700].map(|()| (rng.random_range(0.0..1200.0_f64) * grid).round());
        let limit = rng.random_range(257..500);
        let mut bins = values.map(|x| (x, 1.0)).to_vec();
        bins.sort_by(|a, b| a.0.total_cmp(&b.0));
        loop {
            let gaps = bins.windows(2).map(|pair| pair[1].0 - pair[0].0).enumerate();
            let (at, gap) = gaps.min_by(|a, b| a.1.total_cmp(&b.1)).unwrap();
            if gap > 0.0 && bins.len() <= limit {
                break;
            }
            let ((a, b), y) = ((bins[at], bins[at + 1]), bins[at].1 + bins[at + 1].1);
            let x = if gap == 0.0 { a.0 } else { a.0 * (a.1 / y) + b.0 / y * b.1 };
            bins.splice(at..at + 2, [(x, y)]);
        }
        let counts = bins.iter().map(|bin| format!("{:.1}", bin.1)).collect::<Vec<_>>().join(",");
        let mut session = session([Arc::new(Float64Array::from(values.to_vec()))]);
        let call = format!("histogram_numeric(a, {limit}).y");
        assert_column(&mut session, &call, [format!("[{counts}]")].into_iter());
    }
}

#[test]
fn percentiles_of_many_rows_are_exact_whether_listed_or_counted() {
    const ROWS: i64 = 140_001;
    for distinct in [1000, ROWS] {
        let mut values: Vec<_> = (0..ROWS).map(|row| row * 7919 % distinct).collect();
        let mut session = session([Arc::new(Int64Array::from(values.clone()))]);
        values.sort_unstable();
        let [least, median, most] = [0, 70_000, 140_000].map(|rank| values[rank]);
        let expected = format!("[{least}.0,{median}.0,{most}.0]");
        assert_column(&mut session, "percentile(a, array(0, 0.5, 1))", [expected].into_iter());
    }
}

#[test]
fn a_set_keeps_its_order_as_it_grows() {
    let values = [5, 3, 5, 1, 9, 3, 7, 1, 2, 7, 5];
    let mut session = session([Arc::new(Int64Array::from(values.to_vec()))]);
    let expected = ["[5,3,1,9,7,2]\t[5.0,3.0,1.0,9.0,7.0,2.0]".to_owned()];
    assert_column(&mut session, "collect_set(a), collect_set(double(a))", expected.into_iter());
}

#[test]
fn floor_and_ceil_cast_as_rust_does() {
    let rng = &mut StdRng::seed_from_u64(16);
    let edges = [0.0, 0.5, 2_f64.powi(32), 2_f64.powi(63), f64::MAX, f64::INFINITY, f64::NAN];
    let mut sizes: Vec<f64> = edges.iter().flat_map(|&x| [x.next_down(), x, x.next_up()]).collect();
    sizes.extend((0..2000).map(|_| rng.random::<f64>() * 2_f64.powi(rng.random_range(0..66))));
    let numbers: Vec<_> = sizes.iter().flat_map(|&x| [x, -x]).collect();
    let mut session = session([Arc::new(Float64Array::from(numbers.clone()))]);
    assert_column(&mut session, "floor(a)", numbers.iter().map(|x| (x.floor() as i64).to_string()));
    assert_column(&mut session, "ceil(a)", numbers.iter().map(|x| (x.ceil() as i64).to_string()));
}
