//! Kernels driven as the shim drives them, with no JVM. `udf-jvm/test` has the real hosts.

use std::cell::RefCell;

use udfkit_core::Registry;
use udfkit_core::prelude::*;

use crate::call::CallSpec;
use crate::kernel::{Callbacks, Kernel};
use crate::wire::{JavaType, Reader, Writer};

#[udf(crate = udfkit_core)]
fn same(value: Any) -> Any {
    value
}

#[udf(crate = udfkit_core)]
fn or_else(number: Option<i32>, otherwise: Lazy<i32>) -> Result<Option<i32>> {
    number.map_or_else(|| otherwise.get(), |number| Ok(Some(number)))
}

#[udf(crate = udfkit_core)]
fn measured(first: Str, second: Str) -> String {
    format!("{first}{second} {} {}", first.char_count(), second.is_ascii())
}

#[udtf(crate = udfkit_core, columns = ["i"])]
fn series(length: i32) -> impl Iterator<Item = i32> {
    0..length
}

#[derive(Default, UdfType)]
#[udf(crate = udfkit_core)]
struct Total {
    sum: i32,
}

#[udaf(crate = udfkit_core)]
impl Total {
    fn iterate(&mut self, number: i32) {
        self.sum += number;
    }

    fn merge(&mut self, other: Self) {
        self.sum += other.sum;
    }

    fn terminate(&self) -> i32 {
        self.sum
    }
}

#[derive(Default)]
struct Java {
    emitted: RefCell<Vec<Vec<u8>>>,
}

impl Callbacks for Java {
    fn fetch(&self, argument: usize) -> Result<Vec<u8>> {
        Ok(int(100 + argument as i32))
    }

    fn emit(&self, rows: &[u8]) -> Result<()> {
        self.emitted.borrow_mut().push(rows.to_vec());
        Ok(())
    }
}

/// Opens a call without constants, for a host that has instants and is in New York.
fn open(name: &str, types: &[&str]) -> Kernel {
    let (log_level, distinct, has_instants, files, texts) = (0, false, true, 0, 0);
    let mut call = Writer::new(vec![log_level], None);
    call.bytes(name.as_bytes());
    call.flag(distinct);
    call.flag(has_instants);
    call.count(1);
    call.bytes(b"hive.local.time.zone");
    call.bytes(b"America/New_York");
    call.count(files);
    call.count(types.len());
    for ty in types {
        call.java_type(&JavaType { sql: ty.parse().unwrap(), instants: Vec::new() });
        call.flag(false);
    }
    call.count(texts);
    Kernel::open(&CallSpec::read(&call.out).unwrap(), true, &Registry::linked().unwrap()).unwrap()
}

/// Runs an operation on a wire that holds `request`, and grows the wire if the reply needs that.
fn reply(
    kernel: &mut Kernel,
    request: &[u8],
    operation: impl FnOnce(&mut Kernel, &mut [u8]) -> Result<usize>,
) -> Result<Vec<u8>, String> {
    let mut wire = request.to_vec();
    let length = operation(kernel, &mut wire).map_err(|error| error.to_string())?;
    wire.resize(length, 0);
    if length > request.len() {
        assert_eq!(kernel.copy_reply(&mut wire).unwrap(), length);
    }
    Ok(wire)
}

fn evaluate(kernel: &mut Kernel, row: &[u8]) -> Result<Vec<u8>, String> {
    reply(kernel, row, |kernel, wire| kernel.evaluate(wire, &Java::default()))
}

fn text(bytes: &[u8]) -> Vec<u8> {
    [&[1], &(bytes.len() as u32).to_le_bytes()[..], bytes].concat()
}

fn int(value: i32) -> Vec<u8> {
    [&[1], &value.to_le_bytes()[..]].concat()
}

#[test]
fn every_type_crosses_and_no_prefix_of_it_does() {
    let decimal = [&[1], &(-125_i128).to_le_bytes()[..], &[2]].concat();
    let values: [(&str, &[u8]); 12] = [
        ("void", b"\0"),
        ("boolean", b"\x01\x01"),
        ("tinyint", b"\x01\xff"),
        ("smallint", b"\x01\x01\x80"),
        ("float", b"\x01\0\0\xc0\x3f"),
        ("decimal(5,2)", &decimal),
        ("varchar(3)", b"\x01\x04\0\0\0\xf0\x9f\x9a\x80"),
        ("binary", b"\x01\x01\0\0\0\xfe"),
        ("array<date>", b"\x01\x02\0\0\0\0\x01\xfe\xff\xff\xff"),
        ("map<string,bigint>", b"\x01\x01\0\0\0\x01\x01\0\0\0k\0"),
        ("struct<a:double,b:char(2)>", b"\x01\0\x01\x01\0\0\0x"),
        ("uniontype<string,int>", b"\x01\x01\x01\x07\0\0\0"),
    ];
    for (ty, value) in values {
        let mut kernel = open("same", &[ty]);
        for end in 0..value.len() {
            assert!(
                evaluate(&mut kernel, &value[..end]).unwrap_err().contains("malformed"),
                "{ty}"
            );
        }
        assert_eq!(evaluate(&mut kernel, value).unwrap(), value, "{ty}");
    }
}

#[test]
fn bytes_that_are_not_utf8_are_replaced() {
    let reply = evaluate(&mut open("same", &["string"]), b"\x01\x02\0\0\0a\xfe");
    assert_eq!(reply.unwrap(), b"\x01\x04\0\0\0a\xef\xbf\xbd");
}

#[test]
fn strings_of_any_length_cross_whatever_follows_them() {
    let mut kernel = open("measured", &["string", "string"]);
    let endings: [&[u8]; 4] = [b"", "é".as_bytes(), b"\xfe", b"\xc3"];
    for (length, room) in (0..140).flat_map(|length| [(length, 0), (length, 30), (length, 300)]) {
        for ending in endings {
            let bytes = [&vec![b'a'; length], ending].concat();
            let read = String::from_utf8_lossy(&bytes);
            let expected = format!("{read}{read} {} {}", read.chars().count(), ending.is_empty());
            let reply = evaluate(&mut kernel, &[text(&bytes).repeat(2), vec![0xff; room]].concat());
            assert_eq!(reply, Ok(text(expected.as_bytes())));
        }
    }
}

#[test]
fn a_table_functions_rows_are_also_an_array() {
    let mut kernel = open("series", &["int"]);
    let rows = [&[1, 2, 0, 0, 0, 1], &*int(0), &[1], &int(1)].concat();
    assert_eq!(evaluate(&mut kernel, &int(2)), Ok(rows));
    assert_eq!(evaluate(&mut kernel, &[0]), Ok(vec![1, 0, 0, 0, 0]));
}

#[test]
fn a_lazy_argument_is_fetched() {
    let mut kernel = open("or_else", &["int", "int"]);
    assert_eq!(evaluate(&mut kernel, &int(5)), Ok(int(5)));
    assert_eq!(evaluate(&mut kernel, &[0]), Ok(int(101)));
}

#[test]
fn a_timestamp_returns_as_wall_clock_time_with_its_offset() {
    let timestamp = |seconds: i64, last: i32| {
        [&[1], &seconds.to_le_bytes()[..], &7_u32.to_le_bytes(), &last.to_le_bytes()].concat()
    };
    let (instant, wall_clock, summer) = (1, 0, -4 * 3600);
    let winter = summer - 3600;
    let mut kernel = open("same", &["timestamp"]);
    // 01:30 on 3 November 2024 came twice in New York.
    let (first, half_past_one) = (1_730_611_800, 1_730_597_400);
    assert_eq!(
        evaluate(&mut kernel, &timestamp(first + 3600, instant)),
        Ok(timestamp(half_past_one, winter))
    );
    assert_eq!(
        evaluate(&mut kernel, &timestamp(first, instant)),
        Ok(timestamp(half_past_one, summer))
    );
    assert_eq!(
        evaluate(&mut kernel, &timestamp(half_past_one, wall_clock)),
        Ok(timestamp(half_past_one, summer))
    );
}

#[test]
fn many_rows_are_emitted_in_bounded_pieces() {
    let mut kernel = open("series", &["int"]);
    let java = Java::default();
    let last =
        reply(&mut kernel, &int(50_000), |kernel, wire| kernel.process(wire, &java)).unwrap();
    let mut numbers = Column::new(&SqlType::Int);
    for piece in java.emitted.take().iter().chain([&last]) {
        assert!(piece.len() < 70_000);
        let mut rows = Reader::new(piece, &None);
        while rows.flag().unwrap() {
            rows.value(&mut numbers).unwrap();
        }
    }
    assert!(numbers.iter::<i32>().flatten().eq(0..50_000));
}

#[test]
fn rows_are_given_when_asked_for_and_may_be_abandoned() {
    let mut kernel = open("series", &["int"]);
    let next_rows = |kernel: &mut Kernel| reply(kernel, &[], Kernel::next_rows).unwrap();
    kernel.start_row(&mut int(i32::MAX)).unwrap();
    assert!(next_rows(&mut kernel).starts_with(&[&[1], &*int(0), &[1], &int(1)].concat()));
    kernel.start_row(&mut int(1)).unwrap();
    assert_eq!(next_rows(&mut kernel), [&[1], &*int(0), &[0]].concat());
    assert!(next_rows(&mut kernel).is_empty());
}

#[test]
fn a_stored_state_moves_between_kernels() {
    let slot = |slot: u32| slot.to_le_bytes().to_vec();
    let finish =
        |kernel: &mut Kernel, slot| reply(kernel, &[], |kernel, wire| kernel.finish(slot, wire));
    let (mut first, mut second) = (open("total", &["int"]), open("total", &["int"]));
    let rows = [slot(1), int(3), slot(0), int(9), slot(1), int(4)].concat();
    first.aggregate().unwrap().update(&rows).unwrap();
    let stored = first.aggregate().unwrap().store(1).unwrap().to_vec();
    assert_eq!(finish(&mut first, 1), Ok(int(0)));
    second.aggregate().unwrap().merge(0, &stored).unwrap();
    assert_eq!(finish(&mut second, 0), Ok(int(7)));
}
