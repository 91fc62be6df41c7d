//! Stored aggregate states, read by a later build of their function. Here each build has its own name.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use udfkit::arrow_array::{ArrayRef, BinaryArray, Float64Array};
use udfkit::prelude::*;
use udfkit::{
    Argument, ArrowAggregate, CallSite, Context, Datum, ErrorKind, Groups, Registry, assert_sql,
};

/// A mean whose state has `sum` and `weight`, and whatever else is given.
macro_rules! mean {
    ($name:ident, $derive:tt, [$($option:tt)*], { $($fields:tt)* } $(, $method:item)*) => {
        #[derive$derive]
        struct $name { $($fields)* }

        #[udaf($($option)*)]
        impl $name {
            fn iterate(&mut self, x: f64) {
                self.sum += x;
                self.weight += 1.0;
            }

            fn merge(&mut self, other: Self) {
                self.sum += other.sum;
                self.weight += other.weight;
            }

            fn terminate(&self) -> f64 {
                self.sum / f64::from(self.weight)
            }

            $($method)*
        }
    };
}

macro_rules! by_fields {
    ($name:ident $fields:tt $($method:item)*) => { mean!($name, (Default, UdfType), [], $fields $(, $method)*); };
}

macro_rules! by_serde {
    ($name:ident $fields:tt $($method:item)*) => {
        mean!($name, (Default, Serialize, Deserialize), [state = serde], $fields $(, $method)*);
    };
}

by_fields!(First { sum: f64, weight: f64 });
by_fields!(Swapped { weight: f64, sum: f64 });
by_fields!(WithOption { note: Option<String>, sum: f64, weight: f64 });
by_fields!(WithField { sum: f64, weight: f64, count: i64 });
by_fields!(Retyped { sum: f64, weight: f32 });
by_fields!(Migrated { count: i64, weight: f32, sum: f64 }
    fn migrate(old: First) -> Self {
        Self { count: 0, weight: old.weight as f32, sum: old.sum }
    }
);

by_serde!(SerdeFirst { sum: f64, weight: f64 });
by_serde!(SerdeSwapped { weight: f64, sum: f64 });
by_serde!(SerdeWithOption { note: Option<String>, sum: f64, weight: f64 });
by_serde!(SerdeWithField { sum: f64, weight: f64, count: i64 });
by_serde!(SerdeRetyped { sum: f64, weight: f32 });
by_serde!(SerdeMigrated { count: i64, weight: f32, sum: f64 }
    fn migrate(old: SerdeFirst) -> Self {
        Self { count: 0, weight: old.weight as f32, sum: old.sum }
    }
);

/// Its bytes are `tag`, and then the two numbers.
macro_rules! by_bytes {
    ($name:ident $tag:literal $($method:item)*) => {
        mean!($name, (Default), [state = bytes], { sum: f64, weight: f64 },
            fn to_bytes(&self) -> Vec<u8> {
                [&[$tag][..], &self.sum.to_le_bytes(), &self.weight.to_le_bytes()].concat()
            },
            fn from_bytes(bytes: &[u8]) -> Result<Self, &str> {
                let ([$tag], numbers) = bytes.split_at(1) else { return Err("another format") };
                let number = |at: usize| f64::from_le_bytes(numbers.as_chunks().0[at]);
                Ok(Self { sum: number(0), weight: number(1) })
            }
            $(, $method)*
        );
    };
}

by_bytes!(BytesFirst 1);
by_bytes!(BytesSecond 2);
by_bytes!(BytesMigrated 2
    fn migrate(old: Vec<u8>) -> Result<Self> {
        let BytesFirst { sum, weight } = BytesFirst::from_bytes(&old)?;
        Ok(Self { sum, weight })
    }
);

fn aggregate(name: &str) -> ArrowAggregate {
    let function = Registry::linked().unwrap().get(name).unwrap().clone();
    let site =
        CallSite::bind(&*function, &[Argument::column(SqlType::Double)], &Context::default());
    site.unwrap().aggregate().unwrap()
}

/// The state of the values 5, 10 and 15.
fn stored_by(name: &str) -> ArrayRef {
    let (mut writer, values) =
        (aggregate(name), Arc::new(Float64Array::from(vec![5.0, 10.0, 15.0])));
    writer.update(&[Datum::Array(values)], 3, Groups::One(0), 1, None).unwrap();
    writer.store(0..1).unwrap()
}

fn read_by(name: &str, stored: &ArrayRef) -> Result<f64> {
    let mut reader = aggregate(name);
    reader.restore(stored, Groups::One(0), 1)?;
    Ok(Column::from_arrow(&reader.results(0..1)?, &SqlType::Double, &Context::default())?.values()
        [0])
}

fn bytes(stored: &[u8]) -> ArrayRef {
    Arc::new(BinaryArray::from(vec![stored]))
}

#[track_caller]
fn assert_refused(name: &str, stored: &ArrayRef, change: &str) {
    let error = read_by(name, stored).unwrap_err();
    let message = error.to_string();
    assert_eq!(error.kind(), ErrorKind::StoredState, "{message}");
    assert!(message.starts_with(name) && message.contains(change), "{message}");
}

#[test]
fn reordered_fields_a_new_option_and_a_migration_read_a_state_whole() {
    for prefix in ["", "serde_"] {
        let stored = stored_by(&format!("{prefix}first"));
        for reader in ["first", "swapped", "with_option", "migrated"] {
            assert_eq!(
                read_by(&format!("{prefix}{reader}"), &stored).unwrap(),
                10.0,
                "{prefix}{reader}"
            );
        }
        let migrated = format!("{prefix}migrated");
        assert_eq!(read_by(&migrated, &stored_by(&migrated)).unwrap(), 10.0);
    }
}

#[test]
fn a_state_of_its_own_bytes_is_read_by_from_bytes_or_else_migrated() {
    assert_sql!("SELECT bytes_first(x) FROM (SELECT explode(array(1, 2, 6)) AS x) t", "3.0");
    let stored = stored_by("bytes_first");
    assert_eq!(read_by("bytes_first", &stored).unwrap(), 10.0);
    assert_refused("bytes_second", &stored, "`from_bytes`: another format");
    assert_refused("bytes_first", &stored_by("serde_first"), "`state = serde`");
    for stored in [stored, stored_by("bytes_migrated")] {
        assert_eq!(read_by("bytes_migrated", &stored).unwrap(), 10.0);
    }
}

#[test]
fn any_other_change_is_refused_by_name() {
    for prefix in ["", "serde_"] {
        let named = |name| format!("{prefix}{name}");
        assert_refused(&named("with_field"), &stored_by(&named("first")), "`count`");
        assert_refused(&named("retyped"), &stored_by(&named("first")), "`weight`");
        assert_refused(&named("first"), &stored_by(&named("with_field")), "`count`");
    }
    assert_refused("serde_first", &stored_by("first"), "state = serde");
    assert_refused("first", &stored_by("serde_first"), "state = serde");
}

#[test]
fn version_1_is_read_by_position_in_the_oldest_declared_layout() {
    let version_1 = [&[1, 1, 1][..], &30_f64.to_le_bytes(), &[1], &3_f64.to_le_bytes()].concat();
    assert_eq!(read_by("first", &bytes(&version_1)).unwrap(), 10.0);
    assert_eq!(read_by("migrated", &bytes(&version_1)).unwrap(), 10.0);
    assert_refused("with_field", &bytes(&version_1), "no description");
}

#[test]
fn version_2_keeps_its_bytes() {
    let double = [&b"="[..], &6_u32.to_le_bytes(), b"double"].concat();
    let field =
        |name: &str| [&(name.len() as u32).to_le_bytes(), name.as_bytes(), &double].concat();
    let layout = [&b"s"[..], &2_u32.to_le_bytes(), &field("sum"), &field("weight")].concat();
    let version_2 =
        [&[2][..], &layout, &[1, 1], &30_f64.to_le_bytes(), &[1], &3_f64.to_le_bytes()].concat();
    assert_eq!(&stored_by("first"), &bytes(&version_2));
}

#[test]
fn a_state_that_is_cut_short_or_from_a_later_release_is_refused() {
    for name in ["first", "serde_first"] {
        let stored = stored_by(name);
        let whole = stored.as_any().downcast_ref::<BinaryArray>().unwrap().value(0);
        (1..whole.len()).for_each(|length| assert_refused(name, &bytes(&whole[..length]), ""));
    }
    assert_refused("first", &bytes(&[3, 0]), "version 3");
}

#[derive(Default, UdfType)]
struct PairsByFields(Vec<(Value, Value)>);

#[udaf]
impl PairsByFields {
    fn iterate(&mut self, key: Any, value: Any<1>) {
        self.0.push((key.to_value(), value.to_value()));
    }

    fn merge(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    fn terminate(&self) -> MapOf<impl Iterator<Item = (&Value, &Value)>> {
        MapOf(self.0.iter().map(|(key, value)| (key, value)))
    }
}

#[derive(Default, Serialize, Deserialize)]
struct PairsBySerde(BTreeMap<Value, Value>);

#[udaf(state = serde)]
impl PairsBySerde {
    fn iterate(&mut self, key: Any, value: Any<1>) {
        self.0.insert(key.to_value(), value.to_value());
    }

    fn merge(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    fn terminate(&self) -> &BTreeMap<Value, Value> {
        &self.0
    }
}

/// `assert_sql!` also sends each aggregate's state through its partial form.
#[test]
fn each_value_in_a_state_keeps_its_own_type() {
    for gather in ["pairs_by_fields", "pairs_by_serde"] {
        let check =
            |arguments: &str, map: &str| assert_sql!(&format!("SELECT {gather}({arguments})"), map);
        check("CAST(1 AS decimal(10,0)), 2.75", "{1:2.75}");
        check("'a', 7", r#"{"a":7}"#);
        check("1.5D, array(named_struct('x', DATE '2024-02-29'))", r#"{1.5:[{"x":"2024-02-29"}]}"#);
        check(
            "true, map('k', TIMESTAMP '0001-01-01 00:00:00.000000001')",
            r#"{true:{"k":"0001-01-01 00:00:00.000000001"}}"#,
        );
    }
}
