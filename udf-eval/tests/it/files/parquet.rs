//! STORED AS PARQUET.

use std::sync::Arc;

use arrow_array::types::Int32Type;
use arrow_array::{ArrayRef, Int64Array, ListArray, RecordBatch, StringArray};
use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::data_type::{Int96, Int96Type};
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;

use super::{ALL, Fixture, LENIENT};

/// Three rows in two row groups.
fn file() -> Vec<u8> {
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
    table("id INT", &file()).refuses(ALL, &["column `id`", "row 3", "bigint"]);
    table("name INT", &file()).refuses(ALL, &["row 1", "string"]);
    table("xs INT", &file()).refuses(ALL, &["array<int> cannot be read as int"]);
}

#[test]
fn a_missing_column_is_named() {
    table("nmae STRING", &file())
        .refuses(ALL, &["no column `nmae`", "id, name, xs"])
        .gives(LENIENT, &["NULL"; 3]);
}

#[test]
fn another_kind_of_file_is_refused() {
    for content in [&b""[..], b"1,a\n2,b\n3,c\n", &file()[..100]] {
        table("id BIGINT", content).refuses(ALL, &["cannot read", "whole Parquet file"]);
    }
}

#[test]
fn hives_timestamps_reach_the_year_9999() {
    const JULIAN_DAY: u32 = 5_373_484;
    let schema = parse_message_type("message hive { required int96 ts; }").unwrap();
    let mut writer =
        SerializedFileWriter::new(Vec::new(), schema.into(), Default::default()).unwrap();
    let mut group = writer.next_row_group().unwrap();
    let mut column = group.next_column().unwrap().unwrap();
    let value = Int96::from(vec![1_500_000_000, 0, JULIAN_DAY]);
    column.typed::<Int96Type>().write_batch(&[value], None, None).unwrap();
    column.close().unwrap();
    group.close().unwrap();
    table("ts TIMESTAMP", &writer.into_inner().unwrap()).gives(ALL, &["9999-12-31 00:00:01.5"]);
}
