//! Decimals, the spellings of numbers, and casts.

use std::hash::{BuildHasher, RandomState};

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use udfkit::prelude::*;
use udfkit::{Context, text};
use udfkit_core::Conversion;

fn decimal(text: &str) -> Decimal {
    text.parse().unwrap()
}

fn random_decimal(rng: &mut StdRng, most_digits: u32, most_scale: u8) -> Decimal {
    let limit = 10_i128.pow(rng.random_range(1..=most_digits)) - 1;
    Decimal::new(rng.random_range(-limit..=limit), rng.random_range(0..=most_scale))
}

#[test]
fn decimals_survive_text_and_keep_their_order() {
    let (mut rng, hasher) = (StdRng::seed_from_u64(1), RandomState::new());
    for _ in 0..2000 {
        let [a, b] = [(); 2].map(|()| random_decimal(&mut rng, 38, 38));
        let read = decimal(&a.to_string());
        assert_eq!((read.unscaled(), read.scale()), (a.unscaled(), a.scale()));
        assert_eq!(a.to_f64(), a.to_string().parse::<f64>().unwrap());
        assert_eq!(hasher.hash_one(a), hasher.hash_one(a.normalized()));
        if a.to_f64() != b.to_f64() {
            assert_eq!(a < b, a.to_f64() < b.to_f64(), "{a} and {b}");
        }
    }
}

#[test]
fn decimal_arithmetic_undoes_itself_while_it_is_exact() {
    let mut rng = StdRng::seed_from_u64(2);
    for _ in 0..2000 {
        let [a, b] = [(); 2].map(|()| random_decimal(&mut rng, 18, 18));
        assert_eq!(a + b - b, a);
        if b != Decimal::default() {
            assert_eq!(a * b / b, a, "{a} and {b}");
            assert_eq!((a - a % b) % b, Decimal::default(), "{a} and {b}");
            assert!((a % b).abs() < b.abs(), "{a} and {b}");
        }
    }
}

#[test]
fn decimals_round_past_38_digits_and_refuse_what_is_too_large() {
    let nines = "9".repeat(38);
    assert_eq!(decimal(&format!("0.{nines}5")), Decimal::from(1));
    assert_eq!(decimal(&format!("{nines}.4")), decimal(&nines));
    assert_eq!(decimal("1e-2147483648"), Decimal::default());
    assert_eq!(decimal(&nines).checked_add(decimal("0.4")), Some(decimal(&nines)));
    assert_eq!(decimal(&nines).checked_add(decimal("0.5")), None);
    assert_eq!(decimal(&nines).round(-1, Rounding::HalfUp), None);
    assert_eq!(decimal("5").round(i32::MIN, Rounding::HalfUp), Some(Decimal::default()));
    assert_eq!((decimal("2") / decimal("3")).to_string(), format!("0.{}7", "6".repeat(37)));
    assert_eq!(format!("{:>8.2}|{:.1}", decimal("-1.005"), decimal("3")), "   -1.01|3.0");
    for wrong in ["", ".", "-", "1e", "1e38", "1e2147483647", "1.2.3", &format!("{nines}.5")] {
        assert!(wrong.parse::<Decimal>().is_err(), "{wrong}");
    }
}

#[test]
fn floats_read_back_from_javas_spelling() {
    let mut rng = StdRng::seed_from_u64(3);
    for _ in 0..5000 {
        let wide = f64::from_bits(rng.random());
        let plain = rng.random_range(-1.0..1.0) * 10_f64.powi(rng.random_range(-8..22));
        for value in [wide, plain].into_iter().filter(|value| value.is_finite()) {
            let (mut double, mut float) = (String::new(), String::new());
            text::write_double(value, &mut double).unwrap();
            text::write_float(value as f32, &mut float).unwrap();
            assert_eq!(text::parse_double(&double), Some(value), "{double}");
            assert_eq!(text::parse_float(&float), Some(value as f32), "{float}");
            assert_eq!(double.contains('E'), !(1e-3..1e7).contains(&value.abs()), "{double}");
        }
    }
}

/// The rows of `column` as `to`, in Hive's text.
fn cast(column: &Column, to: &str, context: &Context) -> Result<Vec<String>> {
    let to = to.parse()?;
    let mut out = Column::new(&to);
    let conversion = Conversion::new(column.sql_type(), &to, context).ok_or("no such cast")?;
    conversion.apply(column, &mut out)?;
    let text = |value: Option<AnyType>| value.map_or("NULL".into(), |value| value.to_string());
    Ok(out.iter().map(text).collect())
}

#[test]
fn nested_values_are_cast_element_by_element() -> Result<()> {
    let context = Context::default();
    let pairs = [Some(vec![("7", 1), ("x", 2)]), None];
    let pairs = Column::from_values(&"array<struct<a:string,b:int>>".parse()?, pairs)?;
    assert_eq!(
        cast(&pairs, "array<struct<B:double,a:int>>", &context)?,
        [r#"[{"b":1.0,"a":7},{"b":2.0,"a":null}]"#, "NULL"]
    );
    assert!(cast(&pairs, "array<struct<a:int,c:int>>", &context).is_err());
    Ok(())
}

#[test]
fn a_cast_of_maps_keeps_their_keys_present_and_distinct() -> Result<()> {
    let map = |keys: [&str; 2]| {
        let maps = [Some(MapOf(keys.into_iter().zip([1, 2]))), None];
        let maps = Column::from_values(&"map<string,int>".parse()?, maps)?;
        cast(&maps, "map<int,bigint>", &Context::default())
    };
    assert_eq!(map(["7", "8"])?, ["{7:1,8:2}", "NULL"]);
    assert_eq!(map(["7", "07"])?, ["{7:2}", "NULL"]);
    assert!(map(["7", "x"]).unwrap_err().to_string().contains("key"));
    Ok(())
}

#[test]
fn timestamps_are_numbers_in_the_sessions_zone() -> Result<()> {
    let mut context = Context::default();
    context.config.insert("hive.local.time.zone".into(), "Europe/Paris".into());
    // In winter, in the hour that spring skips, and in the one that autumn repeats:
    // that is the earlier of the two, as in Spark.
    let times = ["1970-01-01 01:00:00", "2021-03-28 02:30:00", "2021-10-31 02:30:00"];
    let times = Column::from_values(&SqlType::Timestamp, times.map(text::parse_timestamp))?;
    assert_eq!(cast(&times, "bigint", &context)?, ["0", "1616895000", "1635640200"]);
    let seconds = Column::from_values(&SqlType::Double, [0.5, 1e300])?;
    assert_eq!(cast(&seconds, "timestamp", &context)?, ["1970-01-01 01:00:00.5", "NULL"]);
    Ok(())
}
