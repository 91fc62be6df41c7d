//! Authors' values that panic as they are dropped. A second panic during the first would abort the process.

use std::str::FromStr;
use std::sync::Arc;

use udfkit::arrow_array::{ArrayRef, StringArray};
use udfkit::prelude::*;
use udfkit::{Argument, CallSite, Context, Datum, ErrorKind, Groups, Registry};

#[derive(Default, UdfType)]
struct Bomb {
    count: i64,
}

impl Drop for Bomb {
    fn drop(&mut self) {
        panic!("dropped");
    }
}

#[udaf]
impl Bomb {
    fn iterate(&mut self, _: &str) {
        self.count += 1;
    }

    fn merge(&mut self, other: Self) {
        self.count += other.count;
    }

    fn terminate(&self) -> i64 {
        self.count
    }
}

impl FromStr for Bomb {
    type Err = String;

    fn from_str(_: &str) -> Result<Self, String> {
        Ok(Self { count: 1 })
    }
}

#[udf]
fn parses_bombs(bomb: Parsed<Bomb>) -> i64 {
    bomb.count
}

#[udf]
fn returns_bombs(_: &str) -> Vec<Bomb> {
    (0..3).map(|count| Bomb { count }).collect()
}

#[udtf]
fn yields_bombs(_: &str) -> Vec<Bomb> {
    (0..3).map(|count| Bomb { count }).collect()
}

#[udf]
fn throws_bomb(_: &str) -> i32 {
    std::panic::panic_any(Bomb::default())
}

fn site(name: &str) -> CallSite {
    let function = Registry::linked().unwrap().get(name).unwrap().clone();
    CallSite::bind(&*function, &[Argument::column(SqlType::String)], &Context::default()).unwrap()
}

fn texts(count: usize) -> [Datum; 1] {
    let texts: ArrayRef =
        Arc::new(StringArray::from_iter_values((0..count).map(|n| n.to_string())));
    [Datum::Array(texts)]
}

#[test]
fn many_states_are_dropped_in_each_way() -> Result<()> {
    for (site, merges_states) in [(site("bomb"), true), (site("bomb").distinct()?, false)] {
        let mut states = site.aggregate()?;
        states.update(&texts(6), 6, Groups::Each(&[0, 1, 2, 3, 4, 5]), 6, None)?;
        let partial = states.partial(0..6)?;
        let outcomes = [
            states.merge(&partial, Groups::One(0), 6).err(),
            states.results(0..6).err(),
            states.reset(1).err(),
            states.drop_first(3).err(),
        ];
        assert!(outcomes.iter().flatten().all(|error| error.kind() == ErrorKind::Panicked));
        assert_eq!(outcomes[0].is_some(), merges_states);
    }
    Ok(())
}

#[test]
fn parsed_arguments_are_dropped() -> Result<()> {
    // More than the cache keeps.
    let ones = site("parses_bombs").scalar()?.evaluate(&texts(600), 600, None, None)?;
    assert_eq!((ones.len(), ones.null_count()), (600, 0));
    Ok(())
}

#[test]
fn results_rows_and_payloads_fail_the_call() -> Result<()> {
    for name in ["returns_bombs", "throws_bomb"] {
        let error = site(name).scalar()?.evaluate(&texts(2), 2, None, None).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Panicked, "{error}");
    }
    let error =
        site("yields_bombs").table()?.process(&texts(2), 2, false, |_| Ok(true)).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Panicked, "{error}");
    Ok(())
}
