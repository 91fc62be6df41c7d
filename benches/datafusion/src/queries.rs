//! Whole queries over a Parquet file, planning included, on every core.

use bench_harness::race;
use datafusion::arrow::array::RecordBatch;
use datafusion::error::Result;
use datafusion::parquet::arrow::ArrowWriter;
use datafusion::parquet::basic::Compression;
use datafusion::parquet::file::properties::WriterProperties;
use datafusion::prelude::{ParquetReadOptions, SessionContext};
use tempfile::NamedTempFile;
use tokio::runtime::Runtime;

use crate::calls::{check_equal, texts};
use crate::data::{self, Variant};
use crate::twins::QUERIES;
use crate::{print_heading, print_line};

const ROW_GROUPS: u64 = 8;
const GROUP_ROWS: usize = 125_000;

fn write_file() -> Result<NamedTempFile> {
    let file = NamedTempFile::with_suffix(".parquet")?;
    let variant = Variant { views: false, ascii: true, nulls: true };
    let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
    let schema = data::batch(variant, GROUP_ROWS, 0).schema();
    let mut writer = ArrowWriter::try_new(file.as_file(), schema, Some(properties))?;
    for seed in 0..ROW_GROUPS {
        writer.write(&data::batch(variant, GROUP_ROWS, seed))?;
        writer.flush()?;
    }
    writer.close()?;
    Ok(file)
}

pub fn run(sessions: &[SessionContext; 2]) -> Result<()> {
    let (runtime, file) = (Runtime::new()?, write_file()?);
    for ctx in sessions {
        let path = file.path().to_string_lossy();
        runtime.block_on(ctx.register_parquet("t", path, ParquetReadOptions::default()))?;
    }
    print_heading("Queries over a million rows of Parquet", "ms");
    for (name, twin) in QUERIES {
        let ours = || {
            runtime.block_on(async {
                udfkit_datafusion::sql(&sessions[0], twin.ours).await?.collect().await
            })
        };
        let theirs =
            || runtime.block_on(async { sessions[1].sql(twin.theirs).await?.collect().await });
        let cells = |batches: Vec<RecordBatch>| -> Vec<String> {
            let columns = 0..batches.first().map_or(0, RecordBatch::num_columns);
            columns.flat_map(|at| batches.iter().flat_map(move |b| texts(b.column(at)))).collect()
        };
        check_equal(&cells(ours()?), &cells(theirs()?)).map_err(|error| error.context(*name))?;
        let seconds = race([&mut || drop(ours().expect("it ran before")), &mut || {
            drop(theirs().expect("it ran before"))
        }]);
        print_line(name, seconds.map(|seconds| seconds * 1e3));
    }
    Ok(())
}
