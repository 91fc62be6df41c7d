//! What Java reads after a request: numbers, and the addresses of the buffers of results.

use arrow_array::Array;
use arrow_array::cast::AsArray;
use arrow_buffer::Buffer;
use arrow_schema::DataType;
use udfkit_core::{Context, Result};

use super::Layout;

/// Its addresses hold until it is cleared.
#[derive(Default)]
pub struct Reply {
    words: Vec<i64>,
    buffers: Vec<Buffer>,
}

impl Reply {
    pub fn clear(&mut self) -> &mut Self {
        self.words.clear();
        self.buffers.clear();
        self
    }

    pub fn address(&self) -> i64 {
        self.words.as_ptr() as i64
    }

    pub fn number(&mut self, number: usize) -> &mut Self {
        self.words.push(number as i64);
        self
    }

    /// The buffer's address, or 0.
    pub fn buffer(&mut self, buffer: Option<Buffer>) -> &mut Self {
        self.words.push(buffer.as_ref().map_or(0, |buffer| buffer.as_ptr() as i64));
        self.buffers.extend(buffer);
        self
    }

    /// The size of all the buffers so far.
    pub fn bytes(&self) -> usize {
        self.buffers.iter().map(Buffer::len).sum()
    }

    /// What `Column.attach` reads for a column without children: its validity, values and bytes.
    pub fn flat(&mut self, array: &dyn Array) -> &mut Self {
        let mut buffers = match array.as_boolean_opt() {
            Some(booleans) => vec![booleans.values().sliced()],
            None => array.to_data().buffers().to_vec(),
        }
        .into_iter();
        self.validity(array).buffer(buffers.next()).buffer(buffers.next())
    }

    fn validity(&mut self, array: &dyn Array) -> &mut Self {
        let nulls = array.logical_nulls().filter(|nulls| nulls.null_count() > 0);
        self.buffer(nulls.map(|nulls| nulls.inner().sliced()))
    }

    /// What `Column.attach` reads for any column, and then for each of its children.
    pub fn column(&mut self, array: &dyn Array, layout: &Layout, context: &Context) -> Result<()> {
        if let Some(clock) = layout.clock {
            self.validity(array).buffer(Some(clock.export(array, context)?)).buffer(None);
            return Ok(());
        }
        self.flat(array);
        let children = match array.data_type() {
            DataType::List(_) => std::slice::from_ref(array.as_list::<i32>().values()),
            DataType::Map(..) => array.as_map().entries().columns(),
            DataType::Struct(_) => array.as_struct().columns(),
            _ => &[],
        };
        let mut children = children.iter().zip(&layout.children);
        children.try_for_each(|(child, layout)| self.column(child, layout, context))
    }
}
