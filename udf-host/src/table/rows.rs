//! Turns a table function's output into Arrow arrays, with the rows that OUTER adds.

use arrow_array::builder::UInt32Builder;
use arrow_array::{ArrayRef, UInt32Array, new_null_array};
use arrow_schema::{DataType, Fields};
use arrow_select::take::take;
use udfkit_core::{Error, ErrorKind, Result, TableOutput};

use crate::CallSite;

/// A bounded batch of a table function's rows.
#[derive(Clone, Debug)]
pub struct TableRows {
    /// The number of rows.
    pub rows: usize,
    /// The input row that each row came from, in order. `None` for the rows from `close`.
    pub parents: Option<UInt32Array>,
    /// The function's columns.
    pub columns: Vec<ArrayRef>,
}

/// Exports the output of one input batch.
#[derive(Default)]
pub(super) struct Exporter {
    /// With OUTER, the input rows after the last one that gave a row.
    unseen: Option<std::ops::Range<u32>>,
}

impl Exporter {
    pub fn new(is_outer: bool, input_rows: usize) -> Result<Self> {
        Ok(Self { unseen: is_outer.then_some(0..u32::try_from(input_rows)?) })
    }

    pub fn export(&mut self, site: &CallSite, output: &mut TableOutput) -> Result<TableRows> {
        let rows = output.rows();
        let layouts = site.layout.as_ref().map(fields_of);
        let columns = output.columns.iter_mut().enumerate().map(|(at, column)| {
            let field = layouts.as_ref().and_then(|fields| fields.get(at));
            site.export(column, field.map(|field| field.data_type()))
        });
        let mut columns = columns.collect::<Result<Vec<_>>>()?;
        if output.parents.is_empty() {
            return Ok(TableRows { rows, parents: None, columns });
        }
        let Some(unseen) = &mut self.unseen else {
            return Ok(TableRows { rows, parents: Some(output.parents.clone().into()), columns });
        };
        let (parents, places) = with_childless(&output.parents, &mut unseen.start);
        if parents.len() > rows {
            for column in &mut columns {
                *column = take(column, &places, None)?;
            }
        }
        Ok(TableRows { rows: parents.len(), parents: Some(parents), columns })
    }

    /// OUTER's rows for the last input rows, up to the one on which the function failed, if it did.
    pub fn last_childless(
        &mut self,
        site: &CallSite,
        failure: Option<&Error>,
    ) -> Option<TableRows> {
        let mut childless = self.unseen.take()?;
        if let Some(error) = failure {
            // Any other error may have come before the function saw the earlier rows.
            let is_from_the_body = matches!(error.kind(), ErrorKind::Failed | ErrorKind::Panicked);
            childless.end = u32::try_from(error.row().filter(|_| is_from_the_body)?).ok()?;
        }
        let rows = Some(childless.len()).filter(|&rows| rows > 0)?;
        let fields = fields_of(&site.result_layout());
        let columns = fields.iter().map(|field| new_null_array(field.data_type(), rows)).collect();
        Some(TableRows { rows, parents: Some(childless.collect()), columns })
    }
}

pub(super) fn fields_of(layout: &DataType) -> Fields {
    match layout {
        DataType::Struct(fields) => fields.clone(),
        _ => Fields::empty(),
    }
}

/// `parents`, with the input rows from `unseen` on that they skip, and the place in `parents` of
/// each of these, which is NULL for one that was skipped.
fn with_childless(parents: &[u32], unseen: &mut u32) -> (UInt32Array, UInt32Array) {
    let mut all = Vec::with_capacity(parents.len());
    let mut places = UInt32Builder::with_capacity(parents.len());
    for (place, &parent) in (0..).zip(parents) {
        for childless in *unseen..parent {
            all.push(childless);
            places.append_null();
        }
        all.push(parent);
        places.append_value(place);
        *unseen = parent + 1;
    }
    (all.into(), places.finish())
}
