//! The aggregates that gather their values into an array.

use std::hash::Hash;

use udfkit::indexmap::IndexSet;
use udfkit::prelude::*;

type Set<T> = IndexSet<T, foldhash::fast::RandomState>;

#[derive(Default, UdfType)]
struct CollectList(Vec<Value>);

/// An array of the values that are not NULL.
///
/// ```sql
/// SELECT collect_list(x) FROM (SELECT explode(array(2, 1, NULL, 2)) AS x) t;
/// -- [2,1,2]
/// ```
#[udaf]
impl CollectList {
    fn iterate(&mut self, x: Any) {
        self.0.push(x.to_value());
    }

    fn merge(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    fn terminate(&self) -> &Vec<Value> {
        &self.0
    }
}

#[derive(Default, UdfType)]
struct NumberList<T>(Vec<T>);

#[udaf(name = "collect_list", T = [i32, i64, f32, f64])]
impl<T: Owned> NumberList<T> {
    fn iterate(&mut self, x: T) {
        self.0.push(x);
    }

    fn merge(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    fn terminate(&self) -> &Vec<T> {
        &self.0
    }
}

/// The strings end to end, which spares an allocation for each.
#[derive(Default, UdfType)]
struct StringList {
    text: String,
    lengths: Vec<i32>,
}

#[udaf(name = "collect_list")]
impl StringList {
    fn return_type(call: &Call) -> Result<SqlType> {
        Ok(SqlType::array(call.types()[0].clone()))
    }

    fn iterate(&mut self, x: &str) {
        self.text.push_str(x);
        self.lengths.push(x.len() as i32);
    }

    fn merge(&mut self, other: Self) {
        self.text.push_str(&other.text);
        self.lengths.extend(other.lengths);
    }

    fn terminate(&self) -> ListOf<impl Iterator<Item = &str>> {
        ListOf(self.lengths.iter().scan(self.text.as_str(), |rest, &length| {
            let first;
            (first, *rest) = rest.split_at(length as usize);
            Some(first)
        }))
    }
}

#[derive(Default, UdfType)]
struct CollectSet(Set<Value>);

/// An array of the distinct values that are not NULL, in the order that they first came.
///
/// ```sql
/// SELECT collect_set(x) FROM (SELECT explode(array(2, 1, NULL, 2)) AS x) t;
/// -- [2,1]
/// ```
#[udaf]
impl CollectSet {
    fn iterate(&mut self, x: Any) {
        if !self.0.contains(&x) {
            self.0.insert(x.to_value());
        }
    }

    fn merge(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    fn terminate(&self) -> &Set<Value> {
        &self.0
    }
}

#[derive(Default, UdfType)]
struct IntegerSet<T>(Set<T>);

#[udaf(name = "collect_set", T = [i32, i64])]
impl<T: Owned + Eq + Hash> IntegerSet<T> {
    fn iterate(&mut self, x: T) {
        self.0.insert(x);
    }

    fn merge(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    fn terminate(&self) -> &Set<T> {
        &self.0
    }
}
