//! What the test kit blames when an aggregate's state does not travel.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};
use udfkit::prelude::*;
use udfkit_eval::assert_sql;

/// A count that serde cannot write when it is 13, and cannot read when it is 14.
#[derive(Default)]
struct Unlucky(i64);

impl Serialize for Unlucky {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        if self.0 == 13 { Err(ser::Error::custom("no thirteen")) } else { self.0.serialize(out) }
    }
}

impl<'de> Deserialize<'de> for Unlucky {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let count = i64::deserialize(input)?;
        if count == 14 { Err(de::Error::custom("no fourteen")) } else { Ok(Self(count)) }
    }
}

#[udaf(name = "tallied", state = serde)]
impl Unlucky {
    fn iterate(&mut self, n: i64) {
        self.0 += n;
    }

    fn merge(&mut self, other: Self) {
        self.0 += other.0;
    }

    fn terminate(&self) -> i64 {
        self.0
    }
}

#[derive(Default, UdfType)]
struct Forgetful(i64);

#[udaf(name = "tallied")]
impl Forgetful {
    fn iterate(&mut self, _: bool) {
        self.0 += 1;
    }

    fn merge(&mut self, _: Self) {}

    fn terminate(&self) -> i64 {
        self.0
    }
}

fn failure(sql: &str, expected: i64) -> String {
    let panic = std::panic::catch_unwind(|| assert_sql!(sql, expected)).unwrap_err();
    *panic.downcast().unwrap()
}

#[test]
fn a_state_that_cannot_be_written_or_read_is_no_fault_of_merge() {
    assert_sql!("SELECT tallied(100)", 100);
    for (n, cause) in [(13, "no thirteen"), (14, "no fourteen")] {
        let message = failure(&format!("SELECT tallied({n})"), n);
        assert!(message.contains("cannot travel") && message.contains(cause), "{message}");
        assert!(!message.contains("`merge` is wrong") && !message.contains("sketch"), "{message}");
    }
}

#[test]
fn the_overload_that_ran_is_named() {
    let message = failure("SELECT tallied(13)", 13);
    assert!(message.contains("(it::kit::Unlucky)"), "{message}");
    let message = failure("SELECT tallied(true)", 1);
    assert!(message.contains("(it::kit::Forgetful): `merge` is wrong"), "{message}");
}
