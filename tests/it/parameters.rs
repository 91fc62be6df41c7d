//! Overloads, and the parameters that are more than a type.

use std::str::FromStr;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use udfkit::assert_sql;
use udfkit::prelude::*;

use crate::support::{printed, rows, type_of};

struct FloatFirst;
struct DoubleFirst;

#[udf]
impl FloatFirst {
    fn evaluate(x: f32) -> f32 {
        x
    }

    fn evaluate(x: f64) -> f64 {
        x
    }
}

#[udf]
impl DoubleFirst {
    fn evaluate(x: f64) -> f64 {
        x
    }

    fn evaluate(x: f32) -> f32 {
        x
    }
}

#[test]
fn the_order_of_overloads_decides_nothing() {
    assert_eq!(type_of("float_first(33554433), double_first(33554433)"), "double double");
    assert_eq!(type_of("float_first(NULL), double_first(NULL)"), "float float");
    assert_eq!(type_of("float_first('1'), double_first('1')"), "double double");
    assert_sql!("SELECT float_first(true)", "error: float_first(x double) -> double");
}

#[udf(T = [i32, i64, f64])]
fn squared<T: std::ops::Mul<Output = T> + Copy>(x: T) -> T {
    x * x
}

#[udf(T = [i32, &str], N = [i8, i64])]
fn nth_of<'a, T: Element<'a>, N: Into<i64>>(items: List<'a, T>, n: N) -> Option<T> {
    items.get(n.into().try_into().ok()?)
}

#[test]
fn one_body_serves_many_types() {
    assert_sql!("SELECT squared(3), squared(100000L), squared(1.5)", "9\t10000000000\t2.25");
    assert_sql!("SELECT nth_of(array(1, 2), 1Y), nth_of(array('a'), 0)", "2\ta");
    assert_eq!(squared(2_u8), 4);
}

#[udf]
fn product(first: f64, rest: Variadic<f64>) -> f64 {
    first * rest.iter().product::<f64>()
}

#[udf]
fn spelled(values: Variadic<Option<Value>>) -> Vec<Option<String>> {
    values.iter().map(|value| Some(value?.to_string())).collect()
}

#[test]
fn a_variadic_takes_any_number_of_arguments() {
    assert_sql!("SELECT product(2), product(2, 3L, '4'), product(2, NULL)", "2.0\t24.0\tNULL");
    assert_sql!(format!("SELECT product({})", ["1"; 300].join(",")), "1.0");
    assert_sql!("SELECT spelled(1, NULL, array(true)), spelled()", r#"["1",null,"[true]"]  []"#);
}

macro_rules! many_parameters {
    ($($name:ident)*) => {
        #[udf]
        fn sum_of_forty($($name: i32),*) -> i32 {
            0 $(+ $name)*
        }
    };
}

many_parameters!(a b c d e f g h i j k l m n o p q r s t a2 b2 c2 d2 e2 f2 g2 h2 i2 j2 k2 l2 m2 n2 o2 p2 q2 r2 s2 t2);

#[test]
fn there_is_no_limit_on_parameters() {
    assert_sql!(format!("SELECT sum_of_forty({}) FROM {}", ["x"; 40].join(","), rows("2")), 80);
}

#[udf]
fn or_else(x: Option<i32>, other: Lazy<i32>) -> Result<Option<i32>> {
    if x.is_some() { Ok(x) } else { other.get() }
}

#[udf]
fn swallows(x: Lazy<i32>) -> i32 {
    x.get().ok().flatten().unwrap_or(0)
}

#[test]
fn a_lazy_argument_is_computed_only_on_demand_and_its_failure_is_final() {
    let from = rows("1, NULL, 3");
    assert_sql!(format!("SELECT or_else(x, port(if(x > 0, 'bad', '7'))) FROM {from}"), "1\n7\n3");
    assert_sql!(
        format!("SELECT swallows(port(concat('x', x))) FROM {from}"),
        "error: invalid digit"
    );
}

static PARSES: AtomicUsize = AtomicUsize::new(0);

struct Counted(i32);

impl FromStr for Counted {
    type Err = std::num::ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        PARSES.fetch_add(1, Relaxed);
        text.parse().map(Self)
    }
}

#[udf]
fn plus_parsed(x: i32, y: Parsed<Counted>) -> i32 {
    x + y.0
}

#[udf]
fn last_of_four(bytes: Parsed<[u8; 4], [u8]>) -> i32 {
    bytes[3].into()
}

#[test]
fn text_is_parsed_once_for_each_value() {
    let from = rows("1, 2, 1, 2");
    assert_eq!(printed(&format!("SELECT plus_parsed(x, '10') FROM {from}")), "11\n12\n11\n12\n");
    assert_eq!(PARSES.swap(0, Relaxed), 1);
    assert_eq!(printed(&format!("SELECT plus_parsed(0, x) FROM {from}")), "1\n2\n1\n2\n");
    assert_eq!(PARSES.load(Relaxed), 2);
    assert_sql!("SELECT plus_parsed(1, 'x')", "error: argument 2: invalid digit");
    assert_sql!("SELECT last_of_four(unhex('01020304'))", 4);
}
