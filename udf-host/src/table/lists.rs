//! Gathers each input row's rows into a list, for a host whose functions give one value for each row.

use std::sync::Arc;

use arrow_array::{Array, ArrayRef, ListArray, StructArray, new_empty_array};
use arrow_buffer::OffsetBuffer;
use arrow_schema::{DataType, Field};
use arrow_select::concat::concat;
use udfkit_core::{Error, ErrorKind, MAX_VALUE_BYTES, Result};

use super::rows::fields_of;
use super::{ArrowTable, TableRows};
use crate::Datum;

impl ArrowTable {
    /// For each row, a list of structs: the rows that it gives. After the `is_last` batch, the rows
    /// from `close` join the last list. A list of more than [`MAX_VALUE_BYTES`] is an error.
    pub fn lists(&mut self, data: &[Datum], rows: usize, is_last: bool) -> Result<ListArray> {
        let (row_type, name) = (self.site.result_layout(), self.site.name().to_owned());
        let (mut lengths, mut parts) = (vec![0; rows], Vec::new());
        // The input row that gave the latest rows, and about how many bytes it has given.
        let (mut current, mut bytes) = (0, 0);
        let mut keep = |TableRows { rows: given, parents, columns }| {
            let last = rows.checked_sub(1).ok_or_else(|| {
                Error::new("its `close` gave rows, but there is no input row to hold them")
                    .context(&name)
            })?;
            let parents = parents.unwrap_or_else(|| vec![last as u32; given].into());
            parents.values().iter().for_each(|&parent| lengths[parent as usize] += 1);
            let part = StructArray::try_new(fields_of(&row_type), columns, None)?;
            match parents.values().last() {
                Some(&parent) if parent != current => (current, bytes) = (parent, 0),
                _ => bytes += part.to_data().get_slice_memory_size()?.max(given),
            }
            if bytes > MAX_VALUE_BYTES {
                let limit = MAX_VALUE_BYTES >> 20;
                let message = format!("the rows from one input row pass the limit of {limit} MiB");
                return Err(Error::new(message).with_kind(ErrorKind::Failed).context(&name));
            }
            parts.push(part);
            Ok(true)
        };
        self.process(data, rows, false, &mut keep)?;
        if is_last {
            self.close(&mut keep)?;
        }
        i32::try_from(lengths.iter().sum::<usize>())
            .map_err(|_| Error::new("one batch gave more than 2^31 rows").context(&name))?;
        let items = joined(&parts, &row_type)?;
        let item = Arc::new(Field::new_list_field(row_type, true));
        Ok(ListArray::try_new(item, OffsetBuffer::from_lengths(lengths), items, None)?)
    }
}

fn joined(parts: &[StructArray], ty: &DataType) -> Result<ArrayRef> {
    let parts: Vec<&dyn Array> = parts.iter().map(|part| part as _).collect();
    Ok(if parts.is_empty() { new_empty_array(ty) } else { concat(&parts)? })
}
