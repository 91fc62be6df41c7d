//! Any text, cast to one type and on to another. The first two bytes pick them.

#![no_main]

use libfuzzer_sys::fuzz_target;
use udfkit_core::Conversion;
use udfkit_core::{Column, Context, SqlType};

const ZONES: [&str; 3] = ["UTC", "America/New_York", "Pacific/Apia"];

fn pick(choice: u8) -> SqlType {
    use SqlType::*;
    let types = [
        Boolean,
        TinyInt,
        SmallInt,
        Int,
        BigInt,
        Float,
        Double,
        String,
        Char(3),
        Varchar(5),
        Binary,
        Date,
        Timestamp,
    ];
    let precision = choice % 38 + 1;
    let decimal = Decimal(precision, [0, precision / 2, precision][usize::from(choice) % 3]);
    types.get(usize::from(choice) % 20).cloned().unwrap_or(decimal)
}

fn cast(input: &Column, to: &SqlType, cx: &Context) -> Option<Column> {
    let mut output = Column::new(to);
    Conversion::new(input.sql_type(), to, cx)?.apply(input, &mut output).unwrap();
    assert_eq!(output.len(), input.len());
    Some(output)
}

fuzz_target!(|input: &[u8]| {
    let [first, second, text @ ..] = input else { return };
    let Ok(text) = str::from_utf8(text) else { return };
    let mut cx = Context::default();
    cx.config.insert("hive.local.time.zone".into(), ZONES[text.len() % 3].into());

    let mut value = Column::from_values(&SqlType::String, [text]).unwrap();
    for ty in [pick(*first), pick(*second)] {
        let Some(next) = cast(&value, &ty, &cx) else { return };
        value = next;
        // A value survives being written out.
        let spelt = cast(&value, &SqlType::String, &cx).unwrap();
        let again = cast(&spelt, &ty, &cx).unwrap();
        assert_eq!(format!("{value:?}"), format!("{again:?}"), "by way of {spelt:?}");
    }
});
