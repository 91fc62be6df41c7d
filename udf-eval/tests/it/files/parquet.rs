//! STORED AS PARQUET.

use std::sync::Arc;

use arrow_array::types::Int32Type;
use arrow_array::{ArrayRef, DictionaryArray, Int64Array, ListArray, RecordBatch, StringArray};
use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::data_type::{DataType, Int96, Int96Type};
use parquet::file::metadata::KeyValue;
use parquet::file::properties::{EnabledStatistics, WriterProperties, WriterPropertiesBuilder};
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;

use super::{ALL, Fixture, VERBATIM};

/// Three rows in two row groups.
pub(super) fn file() -> Vec<u8> {
    let lists = [Some(vec![Some(1), None]), None, Some(vec![])];
    let batch = RecordBatch::try_from_iter([
        ("ID", Arc::new(Int64Array::from(vec![1, 2, 3_000_000_000])) as ArrayRef),
        ("name", Arc::new(StringArray::from(vec![Some("a"), None, Some("c")]))),
        ("xs", Arc::new(ListArray::from_iter_primitive::<Int32Type, _, _>(lists))),
    ])
    .unwrap();
    let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
    let mut writer = ArrowWriter::try_new(Vec::new(), batch.schema(), Some(properties)).unwrap();
    writer.write(&batch.slice(0, 2)).unwrap();
    writer.flush().unwrap();
    writer.write(&batch.slice(2, 1)).unwrap();
    writer.into_inner().unwrap()
}

fn written(batch: RecordBatch, properties: WriterPropertiesBuilder) -> Vec<u8> {
    let mut writer =
        ArrowWriter::try_new(Vec::new(), batch.schema(), Some(properties.build())).unwrap();
    writer.write(&batch).unwrap();
    writer.into_inner().unwrap()
}

/// The rows of JSON lines, with the types that Arrow finds in them, compressed with Brotli.
fn of_json(lines: &str) -> Vec<u8> {
    let (schema, _) = arrow_json::reader::infer_json_schema(lines.as_bytes(), None).unwrap();
    let mut batches =
        arrow_json::ReaderBuilder::new(schema.into()).build(lines.as_bytes()).unwrap();
    let brotli = Compression::BROTLI(Default::default());
    written(batches.next().unwrap().unwrap(), WriterProperties::builder().set_compression(brotli))
}

/// Two columns whose names differ only in case.
pub(super) fn twins() -> Vec<u8> {
    of_json(r#"{"Ab":1,"AB":2}"#)
}

fn table(columns: &str, content: &[u8]) -> Fixture {
    Fixture::new(&format!("({columns}) STORED AS PARQUET"), content)
}

#[test]
fn columns_match_by_name_and_widen() {
    table("xs ARRAY<BIGINT>, name STRING, id BIGINT", &file())
        .gives(ALL, &["[1,null] | a | 1", "NULL | NULL | 2", "[] | c | 3000000000"])
        .gives("SELECT count(*) FROM t", &["3"]);
}

#[test]
fn a_value_is_never_narrowed_in_silence() {
    table("id INT", &file()).refuses(ALL, &["column `id`", "does not fit int", "bigint"]);
    table("name INT", &file()).refuses(ALL, &["does not fit int", "string"]);
    table("xs INT", &file()).refuses(ALL, &["array<int> cannot be read as int"]);
}

#[test]
fn a_struct_may_have_fewer_or_more_fields_than_the_files() {
    let file = of_json("{\"s\":[{\"A\":1,\"b\":\"x\"}]}\n{}");
    table("s ARRAY<STRUCT<a:INT>>", &file).gives(ALL, &[r#"[{"a":1}]"#, "NULL"]);
    table("s ARRAY<STRUCT<c:TIMESTAMP,b:STRING,a:BIGINT>>", &file)
        .gives(ALL, &[r#"[{"c":null,"b":"x","a":1}]"#, "NULL"]);
    table("s ARRAY<STRUCT<z:INT>>", &file).refuses(ALL, &["cannot be read as struct<z:int>"]);
}

#[test]
fn lists_that_are_all_empty_fit_any_item() {
    table("xs ARRAY<STRUCT<a:INT>>", &of_json(r#"{"xs":[]}"#)).gives(ALL, &["[]"]);
}

#[test]
fn a_name_that_two_columns_have_in_other_cases_is_refused() {
    table("ab INT", &twins()).refuses(ALL, &["two columns are named `ab`"]);
    table("a INT", &of_json(r#"{"A":1,"a":2}"#)).gives(ALL, &["2"]);
}

/// Without statistics, only the dictionary shows how long the values are.
#[test]
fn long_strings_come_in_small_batches() {
    let text = "x".repeat(300_000);
    let strings: ArrayRef = Arc::new(DictionaryArray::<Int32Type>::from_iter([&*text; 200]));
    for statistics in [EnabledStatistics::None, EnabledStatistics::Chunk] {
        let batch = RecordBatch::try_from_iter([("s", strings.clone())]).unwrap();
        let file = written(batch, WriterProperties::builder().set_statistics_enabled(statistics));
        let mut table = table("s STRING", &file);
        let batches = table.session.stream("SELECT length(s) FROM t").unwrap();
        let rows: Vec<_> = batches.map(|batch| batch.unwrap().num_rows()).collect();
        assert_eq!(rows.iter().sum::<usize>(), 200);
        assert!(rows.iter().all(|&rows| rows < 100), "{rows:?}");
    }
}

#[test]
fn a_missing_column_is_named() {
    table("nmae STRING", &file())
        .refuses(ALL, &["no column `nmae`", "id, name, xs"])
        .gives(VERBATIM, &["NULL"; 3]);
}

#[test]
fn another_kind_of_file_is_refused() {
    for content in [&b""[..], b"1,a\n2,b\n3,c\n", &file()[..100]] {
        table("id BIGINT", content).refuses(ALL, &["cannot read", "whole Parquet file"]);
    }
}

/// A file of one column, with these entries in its footer.
fn one_column<T: DataType>(field: &str, footer: &[(&str, &str)], values: &[T::T]) -> Vec<u8> {
    let schema = parse_message_type(&format!("message m {{ {field}; }}")).unwrap();
    let mut writer =
        SerializedFileWriter::new(Vec::new(), schema.into(), Default::default()).unwrap();
    for &(key, value) in footer {
        writer.append_key_value_metadata(KeyValue::new(key.into(), value.to_owned()));
    }
    let mut group = writer.next_row_group().unwrap();
    let mut column = group.next_column().unwrap().unwrap();
    let levels = field.starts_with("repeated").then(|| [1, 0].map(|n| vec![n; values.len()]));
    let [defined, repeated] = [0, 1].map(|n| levels.as_ref().map(|levels| &levels[n][..]));
    column.typed::<T>().write_batch(values, defined, repeated).unwrap();
    column.close().unwrap();
    group.close().unwrap();
    writer.into_inner().unwrap()
}

fn int96(julian_day: u32, nanos: u64) -> Int96 {
    Int96::from(vec![nanos as u32, (nanos >> 32) as u32, julian_day])
}

#[test]
fn hives_timestamps_reach_the_year_9999() {
    let file =
        one_column::<Int96Type>("required int96 ts", &[], &[int96(5_373_484, 1_500_000_000)]);
    table("ts TIMESTAMP", &file).gives(ALL, &["9999-12-31 00:00:01.5"]);
}

/// The stored numbers are those that Hive 4.0.1 computes for the expected values.
#[test]
fn hives_timestamps_are_read_in_the_writers_zone_and_calendar() {
    let footer = [("writer.time.zone", "America/New_York"), ("writer.date.proleptic", "true")];
    let stored = [
        int96(1_721_424, 60_962_000_000_000),
        int96(2_460_493, 57_600_500_000_000),
        int96(2_524_775, 57_600_000_000_000),
    ];
    let written = ["0001-01-01 12:00:00", "2024-07-01 12:00:00.5", "2200-07-01 12:00:00"];
    table("ts TIMESTAMP", &one_column::<Int96Type>("required int96 ts", &footer, &stored))
        .gives(ALL, &written)
        .gives("SET hive.local.time.zone=Asia/Tokyo; SELECT * FROM t", &written);
    table("ts ARRAY<TIMESTAMP>", &one_column::<Int96Type>("repeated int96 ts", &footer, &stored))
        .gives("SELECT ts[0] FROM t", &written);
}

#[test]
fn hives_dates_are_read_in_the_writers_calendar() {
    let dates = |is_proleptic| {
        let stored = [-719_164, -682_945, -354_222, -141_428, -141_427];
        let footer = [("writer.date.proleptic", is_proleptic)];
        let field = "required int32 d (DATE)";
        table("d DATE", &one_column::<parquet::data_type::Int32Type>(field, &footer, &stored))
    };
    dates("false")
        .gives(ALL, &["0001-01-01", "0100-03-01", "1000-02-28", "1582-10-04", "1582-10-15"]);
    dates("true").gives("SELECT d FROM t LIMIT 3, 1", &["1582-10-14"]);
}

#[test]
fn sparks_timestamps_are_instants() {
    let footer = [("org.apache.spark.version", "4.0.0")];
    let file = one_column::<Int96Type>("required int96 ts", &footer, &[int96(2_440_588, 0)]);
    table("ts TIMESTAMP", &file)
        .gives(ALL, &["1970-01-01 00:00:00"])
        .gives("SET hive.local.time.zone=Asia/Tokyo; SELECT * FROM t", &["1970-01-01 09:00:00"]);
}

#[test]
fn the_row_groups_count_the_rows_and_not_the_footer() {
    let mut file = one_column::<parquet::data_type::Int32Type>("required int32 n", &[], &[7; 6]);
    // In Thrift's compact encoding: the file's row count, 6, and the start of its row groups.
    let count = file.windows(4).position(|bytes| bytes == [0x16, 12, 0x19, 0x1c]).unwrap();
    file[count + 1] = 0;
    table("n INT", &file)
        .gives("SELECT sum(n) FROM t", &["42"])
        .gives("SELECT count(*) FROM t", &["6"]);
}
