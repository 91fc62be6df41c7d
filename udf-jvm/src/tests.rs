//! Sites driven as the shim drives them, with no JVM. `udf-jvm/test` has the real hosts.

use std::cell::RefCell;

use udfkit_core::Registry;
use udfkit_core::prelude::*;

use crate::site::{
    EVALUATE, FINISH, Host, MERGE, OPEN, PROCESS, REPEAT_REPLY, Site, TAKE_STATE, UPDATE,
};
use crate::wire::{Reader, Writer};

#[udf(crate = udfkit_core)]
fn same(value: Any) -> Any {
    value
}

#[udf(crate = udfkit_core)]
fn or_else(number: Option<i32>, otherwise: Lazy<i32>) -> Result<Option<i32>> {
    number.map_or_else(|| otherwise.get(), |number| Ok(Some(number)))
}

#[udf(crate = udfkit_core)]
fn boom(_secret: &str) -> i32 {
    panic!("lost my head")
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

struct Shim {
    registry: Registry,
    emitted: RefCell<Vec<Vec<u8>>>,
}

impl Host for Shim {
    fn registry(&self) -> Result<&Registry> {
        Ok(&self.registry)
    }

    fn fetch(&self, argument: usize) -> Result<Vec<u8>> {
        Ok(int(100 + argument as i32))
    }

    fn emit(&self, rows: &[u8]) -> Result<()> {
        self.emitted.borrow_mut().push(rows.to_vec());
        Ok(())
    }
}

struct Opened(Site, Shim);

impl Opened {
    fn new(name: &str, types: &[&str]) -> Self {
        let mut request = Writer(vec![0]);
        request.bytes(name.as_bytes());
        request.flag(false);
        request.count(types.len());
        for ty in types {
            request.sql_type(&ty.parse().unwrap());
            request.flag(false);
        }
        request.count(0);
        request.count(0);
        request.flag(true);
        let shim = Shim { registry: Registry::linked().unwrap(), emitted: RefCell::default() };
        let mut opened = Self(Site::default(), shim);
        opened.send(OPEN, &request.0).unwrap();
        opened
    }

    fn send(&mut self, request: i32, input: &[u8]) -> Result<Vec<u8>, String> {
        self.send_with_room(request, input, 0)
    }

    /// Sends from a buffer that has `room` bytes to spare, and grows it if the reply needs that.
    fn send_with_room(
        &mut self,
        request: i32,
        input: &[u8],
        room: usize,
    ) -> Result<Vec<u8>, String> {
        let mut buffer = [input, &vec![0xff; room]].concat();
        let outcome = self.0.answer(request, &mut buffer, input.len(), &self.1);
        let (Ok(length) | Err(length)) = outcome;
        let fits = length <= buffer.len();
        buffer.resize(length, 0);
        if !fits {
            assert_eq!(self.0.answer(REPEAT_REPLY, &mut buffer, 0, &self.1), Ok(length));
        }
        if outcome.is_ok() { Ok(buffer) } else { Err(Reader(&buffer).string().unwrap()) }
    }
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
    let values: [(&str, &[u8]); 13] = [
        ("void", b"\0"),
        ("boolean", b"\x01\x01"),
        ("tinyint", b"\x01\xff"),
        ("smallint", b"\x01\x01\x80"),
        ("float", b"\x01\0\0\xc0\x3f"),
        ("decimal(5,2)", &decimal),
        ("varchar(3)", b"\x01\x04\0\0\0\xf0\x9f\x9a\x80"),
        ("binary", b"\x01\x01\0\0\0\xfe"),
        ("timestamp", b"\x01\xff\xff\xff\xff\xff\xff\xff\xff\x07\0\0\0"),
        ("array<date>", b"\x01\x02\0\0\0\0\x01\xfe\xff\xff\xff"),
        ("map<string,bigint>", b"\x01\x01\0\0\0\x01\x01\0\0\0k\0"),
        ("struct<a:double,b:char(2)>", b"\x01\0\x01\x01\0\0\0x"),
        ("uniontype<string,int>", b"\x01\x01\x01\x07\0\0\0"),
    ];
    for (ty, value) in values {
        let mut site = Opened::new("same", &[ty]);
        for end in 0..value.len() {
            assert!(site.send(EVALUATE, &value[..end]).unwrap_err().contains("malformed"), "{ty}");
        }
        assert_eq!(site.send(EVALUATE, value).unwrap(), value, "{ty}");
    }
}

#[test]
fn bytes_that_are_not_utf8_are_replaced() {
    let reply = Opened::new("same", &["string"]).send(EVALUATE, b"\x01\x02\0\0\0a\xfe");
    assert_eq!(reply.unwrap(), b"\x01\x04\0\0\0a\xef\xbf\xbd");
}

#[test]
fn strings_of_any_length_cross_whatever_follows_them() {
    let mut site = Opened::new("measured", &["string", "string"]);
    let endings: [&[u8]; 4] = [b"", "é".as_bytes(), b"\xfe", b"\xc3"];
    for (length, room) in (0..140).flat_map(|length| [(length, 0), (length, 30), (length, 300)]) {
        for ending in endings {
            let bytes = [&vec![b'a'; length], ending].concat();
            let read = String::from_utf8_lossy(&bytes);
            let expected = format!("{read}{read} {} {}", read.chars().count(), ending.is_empty());
            let reply = site.send_with_room(EVALUATE, &text(&bytes).repeat(2), room);
            assert_eq!(reply, Ok(text(expected.as_bytes())));
        }
    }
}

#[test]
fn a_table_functions_rows_are_also_an_array() {
    let mut site = Opened::new("series", &["int"]);
    let rows = [&[1, 2, 0, 0, 0, 1], &*int(0), &[1], &int(1)].concat();
    assert_eq!(site.send(EVALUATE, &int(2)), Ok(rows));
    assert_eq!(site.send(EVALUATE, &[0]), Ok(vec![1, 0, 0, 0, 0]));
}

#[test]
fn a_lazy_argument_is_fetched() {
    let mut site = Opened::new("or_else", &["int", "int"]);
    assert_eq!(site.send(EVALUATE, &int(5)), Ok(int(5)));
    assert_eq!(site.send(EVALUATE, &[0]), Ok(int(101)));
}

#[test]
fn a_panic_is_a_message_without_the_row() {
    let message =
        Opened::new("boom", &["string"]).send(EVALUATE, b"\x01\x03\0\0\0pin").unwrap_err();
    assert!(
        message.starts_with("boom: panicked") && message.ends_with("lost my head"),
        "{message}"
    );
}

#[test]
fn many_rows_are_emitted_in_bounded_pieces() {
    let mut site = Opened::new("series", &["int"]);
    let last = site.send(PROCESS, &int(50_000)).unwrap();
    let mut numbers = Column::new(&SqlType::Int);
    for piece in site.1.emitted.take().iter().chain([&last]) {
        assert!(piece.len() < 70_000);
        let mut rows = Reader(piece);
        while rows.flag().unwrap() {
            rows.value(&mut numbers).unwrap();
        }
    }
    assert!(numbers.iter::<i32>().flatten().eq(0..50_000));
}

#[test]
fn a_partial_state_moves_between_sites_and_has_a_version() {
    let slot = |slot: u32| slot.to_le_bytes().to_vec();
    let (mut first, mut second) = (Opened::new("total", &["int"]), Opened::new("total", &["int"]));
    first.send(UPDATE, &[slot(1), int(3), slot(0), int(9), slot(1), int(4)].concat()).unwrap();
    let mut state = first.send(TAKE_STATE, &slot(1)).unwrap();
    assert_eq!(first.send(FINISH, &slot(1)), Ok(int(0)));
    second.send(MERGE, &[&*slot(0), &state].concat()).unwrap();
    assert_eq!(second.send(FINISH, &slot(0)), Ok(int(7)));

    state[4] = 9;
    let refusal = second.send(MERGE, &[slot(0), state].concat()).unwrap_err();
    assert_eq!(refusal, "a partial state has version 9, and this library reads 1");
}
