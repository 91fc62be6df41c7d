//! Runs a table function over the record batches of one partition.

use std::fmt;
use std::sync::Arc;

use datafusion::arrow::array::{RecordBatch, RecordBatchOptions};
use datafusion::arrow::datatypes::{Schema, SchemaRef};
use udfkit_core::Result;
use udfkit_host::{Datum, Lateral, LateralRows};

use crate::binding::Binding;

/// Where an output column comes from.
pub(super) enum Source {
    Carried(usize),
    Function(usize),
}

/// What the operator does to each partition. Its input is the varying arguments, then the carried columns.
pub(super) struct Expand {
    pub binding: Arc<Binding>,
    pub sources: Vec<Source>,
    pub schema: SchemaRef,
    pub is_outer: bool,
}

impl Expand {
    fn batch(&self, output: &LateralRows) -> Result<RecordBatch> {
        let column = |source: &Source| match *source {
            Source::Carried(at) => output.carried[at].clone(),
            Source::Function(at) => output.columns[at].clone(),
        };
        let options = RecordBatchOptions::new().with_row_count(Some(output.rows));
        let columns = self.sources.iter().map(column).collect();
        Ok(RecordBatch::try_new_with_options(self.schema.clone(), columns, &options)?)
    }
}

impl fmt::Debug for Expand {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{:?}", if self.is_outer { "OUTER " } else { "" }, self.binding.site)
    }
}

/// Hands a batch on, and returns whether more are wanted.
type Consumer = Box<dyn FnMut(RecordBatch) -> bool + Send>;

pub(super) struct Partition {
    expand: Arc<Expand>,
    lateral: Lateral,
    send: Consumer,
}

impl Partition {
    pub fn new(expand: Arc<Expand>, input: &Schema, send: Consumer) -> Result<Self> {
        let carried = input.fields()[expand.binding.varying.len()..].iter();
        let lateral = Lateral::new(
            &expand.binding.site,
            expand.is_outer,
            carried.map(|field| field.data_type()),
        )?;
        Ok(Self { expand, lateral, send })
    }

    /// Returns whether more rows are wanted.
    pub fn process(&mut self, input: &RecordBatch) -> Result<bool> {
        let Self { expand, lateral, send } = self;
        let mut columns = input.columns().iter();
        let data = expand
            .binding
            .data(|_| Ok(Datum::Array(columns.next().ok_or("too few columns")?.clone())))?;
        lateral.process(&data, input.num_rows(), columns.as_slice(), |rows| {
            Ok(send(expand.batch(&rows)?))
        })
    }

    pub fn close(mut self) -> Result<()> {
        self.lateral.close(|rows| Ok((self.send)(self.expand.batch(&rows)?))).map(drop)
    }
}
