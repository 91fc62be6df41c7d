//! The columns that every table has, and how their values are made.

use std::ops::RangeInclusive;

use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus;
use udfkit::prelude::*;

pub enum Source {
    Random(fn(&mut Maker) -> Value),
    /// A call over earlier columns.
    Derived(&'static str),
}
use Source::{Derived, Random};

/// Each column's name, type and values. A call made from a signature takes a type's first two.
pub const COLUMNS: &[(&str, &str, Source)] = &[
    ("flag", "boolean", Random(|m| m.random.random_bool(0.5).into())),
    ("flag2", "boolean", Random(|m| m.random.random_bool(0.3).into())),
    ("tiny", "tinyint", Random(|m| m.random.random::<i8>().into())),
    ("small", "smallint", Random(|m| m.random.random::<i16>().into())),
    ("whole", "int", Random(|m| m.random.random_range(-9_000..=30_000).into())),
    ("whole2", "int", Random(|m| m.random.random_range(1..=5_000).into())),
    ("few", "int", Random(|m| m.random.random_range(1..=20).into())),
    ("big", "bigint", Random(|m| m.random.random_range(0..1_i64 << 30).into())),
    ("seconds", "bigint", Random(|m| m.seconds().into())),
    ("single", "float", Random(|m| m.random.random_range(0.0..1e3_f32).into())),
    ("real", "double", Random(|m| m.random.random_range(0.0..1e5).into())),
    ("share", "double", Random(|m| m.random.random::<f64>().into())),
    ("price", "decimal(12,3)", Random(|m| m.decimal(3))),
    ("rate", "decimal(18,6)", Random(|m| m.decimal(6))),
    ("day", "date", Random(|m| m.time().date().into())),
    ("day2", "date", Random(|m| m.time().date().into())),
    ("time", "timestamp", Random(|m| m.time().into())),
    ("time2", "timestamp", Random(|m| m.time().into())),
    ("text", "string", Random(|m| m.join(" ", Maker::word).into())),
    ("text2", "string", Random(|m| m.join(" ", Maker::word).into())),
    ("word", "string", Random(|m| m.word().into())),
    ("list", "string", Random(|m| m.join(",", Maker::word).into())),
    ("pairs", "string", Random(|m| m.join(",", |m| m.word() + ":" + &m.word()).into())),
    ("url", "string", Random(|m| m.url().into())),
    ("json", "string", Random(|m| m.json().into())),
    ("digits", "string", Derived("string(big)")),
    ("real_text", "string", Derived("string(real)")),
    ("time_text", "string", Derived("string(time)")),
    ("hex", "string", Derived("hex(text)")),
    ("base64", "string", Derived("base64(bytes)")),
    ("bytes", "binary", Derived("binary(text)")),
    ("utf16", "binary", Derived("encode(text, 'UTF-16LE')")),
    ("cipher", "binary", Derived("aes_encrypt(text, 'sixteen byte key')")),
    ("numbers", "array<int>", Random(|m| Value::Array(m.several(|m| Some(m.number()))))),
    ("numbers2", "array<int>", Random(|m| Value::Array(m.several(|m| Some(m.number()))))),
    ("words", "array<string>", Derived("split(text2, ' ')")),
    ("counts", "map<string,int>", Random(|m| m.map())),
    ("record", "struct<name:string,size:int>", Random(Maker::record)),
    ("records", "array<struct<name:string,size:int>>", Random(|m| m.records())),
    ("choice", "uniontype<int,string>", Derived("create_union(1, whole, text)")),
    ("xml", "string", Random(|m| m.xml().into())),
];

pub fn find(name: &str) -> Option<usize> {
    COLUMNS.iter().position(|(column, ..)| *column == name)
}

pub struct Maker {
    pub random: Xoshiro256PlusPlus,
    /// How many words a text has, and how many items an array or a map.
    pub items: RangeInclusive<usize>,
    /// The share of letters that are not ASCII.
    pub foreign: f64,
}

impl Maker {
    fn word(&mut self) -> String {
        const FOREIGN: [char; 10] = ['é', 'Ö', 'ß', 'ñ', 'ж', 'Д', 'λ', '語', 'の', '🌿'];
        let Self { random, foreign, .. } = self;
        let length = random.random_range(2..=9);
        let letter = |_| match random.random::<f64>() {
            draw if draw < *foreign => FOREIGN[random.random_range(0..FOREIGN.len())],
            ..0.9 => random.random_range('a'..='z'),
            _ => random.random_range('A'..='Z'),
        };
        (0..length).map(letter).collect()
    }

    fn several<T>(&mut self, item: impl Fn(&mut Self) -> T) -> Vec<T> {
        (0..self.random.random_range(self.items.clone())).map(|_| item(self)).collect()
    }

    fn join(&mut self, separator: &str, item: impl Fn(&mut Self) -> String) -> String {
        self.several(item).join(separator)
    }

    fn number(&mut self) -> Value {
        self.random.random_range(0..100_000).into()
    }

    fn decimal(&mut self, scale: u8) -> Value {
        Decimal::new(self.random.random_range(1..10_i128.pow(2 * u32::from(scale) + 2)), scale)
            .into()
    }

    fn seconds(&mut self) -> i64 {
        self.random.random_range(0..2_000_000_000)
    }

    fn time(&mut self) -> NaiveDateTime {
        let millis = self.random.random_range(0..1000);
        Moment::new(self.seconds(), millis * 1_000_000).expect("a time in range").into()
    }

    fn url(&mut self) -> String {
        let (host, page, path) = (self.word(), self.number(), self.join("/", Self::word));
        format!("http://{host}.example.org/{path}/page/{page}?lang=en&find={}", self.word())
    }

    fn json(&mut self) -> String {
        let parts =
            self.join(",", |m| format!(r#"{{"name":"{}","size":{}}}"#, m.word(), m.number()));
        let (serial, name, note) = (self.number(), self.word(), self.word());
        format!(
            r#"{{"serial":{serial},"parts":[{parts}],"owner":{{"name":"{name}","rank":2.5}},"note":"{note}\n"}}"#
        )
    }

    fn xml(&mut self) -> String {
        let words = self.join("", |m| format!("<word>{}</word>", m.word()));
        format!(r#"<note size="{}">{words}</note>"#, self.number())
    }

    fn map(&mut self) -> Value {
        Value::Map(self.several(|m| (m.word().into(), Some(m.number()))))
    }

    fn record(&mut self) -> Value {
        let fields = [("name", self.word().into()), ("size", self.number())];
        Value::Struct(fields.map(|(name, value)| (name.into(), Some(value))).into())
    }

    fn records(&mut self) -> Value {
        Value::Array(self.several(|m| Some(m.record())))
    }
}
