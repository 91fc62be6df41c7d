//! The memory that `InputColumn.java` writes, and the Arrow array that it makes.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{
    Array, ArrayRef, BinaryArray, DictionaryArray, Int32Array, ListArray, MapArray, NullArray,
    StringArray, StructArray, make_array,
};
use arrow_buffer::{BooleanBuffer, Buffer, MutableBuffer, NullBuffer, OffsetBuffer, ScalarBuffer};
use arrow_data::ArrayData;
use arrow_schema::DataType;
use arrow_select::take::take;
use udfkit_core::{Context, Result};

use super::keys::Keys;
use super::{Layout, misuse};

pub struct Input {
    layout: Layout,
    /// One for each node of the layout, children before their parent.
    nodes: Vec<Blocks>,
    /// The number of texts, if they are a dictionary that the rows' codes point into.
    entries: Option<usize>,
    /// Made when a call first reads the rows.
    array: Option<ArrayRef>,
}

/// A node's validity bits, its values or offsets, its bytes, and its codes.
type Blocks = [Buffer; 4];

impl Input {
    pub fn new(layout: Layout) -> Self {
        let nodes = (0..layout.count()).map(|_| std::array::from_fn(|_| grown(&[], 0))).collect();
        Self { layout, nodes, entries: None, array: None }
    }

    /// The address of a block, once it has at least `size` bytes.
    pub fn block(&mut self, number: usize, size: usize) -> Result<i64> {
        let blocks = self.nodes.as_flattened_mut();
        let block = blocks.get_mut(number).ok_or_else(|| misuse("a block does not exist"))?;
        if size > block.len() {
            *block = grown(block, size);
        }
        Ok(block.as_ptr() as i64)
    }

    pub fn use_codes(&mut self, entries: usize) {
        self.entries = Some(entries);
    }

    /// Lets Java write again, and returns whether a block has moved: one does if a function kept a
    /// column that shares it.
    pub fn clear(&mut self) -> bool {
        (self.entries, self.array) = (None, None);
        let shared =
            self.nodes.as_flattened_mut().iter_mut().filter(|block| block.strong_count() > 1);
        shared.map(|block| *block = grown(block, block.len())).count() > 0
    }

    /// An array of at least `rows` rows.
    pub fn array(&mut self, rows: usize, context: &Context) -> Result<&ArrayRef> {
        let array = match self.array.take().filter(|array| array.len() >= rows) {
            Some(array) => array,
            None if let Some(entries) = self.entries => {
                let (codes, entries) = coded(&self.nodes[0], rows, entries)?;
                Arc::new(DictionaryArray::try_new(codes, Arc::new(text(entries)))?)
            }
            None => assemble(&self.layout, &self.nodes, rows, context)?,
        };
        Ok(self.array.insert(array))
    }

    /// The rows as they were written. Texts that are not UTF-8 stay as different as they are.
    pub fn keys(&self, rows: usize) -> Result<Keys> {
        let [blocks] = &self.nodes[..] else { return Err(misuse("a key is nested")) };
        Ok(match self.layout.data_type.primitive_width() {
            Some(width) => {
                let values = blocks[1].slice_with_length(0, rows * width);
                Keys::Integers { values, width, nulls: nulls(blocks, rows) }
            }
            None if let Some(entries) = self.entries => {
                let (codes, entries) = coded(blocks, rows, entries)?;
                Keys::Bytes(take(&entries, &codes, None)?.as_binary().clone())
            }
            None => Keys::Bytes(bytes(blocks, rows, nulls(blocks, rows))?),
        })
    }
}

/// A copy of `old`, with zeros after it up to `size`.
fn grown(old: &[u8], size: usize) -> Buffer {
    let mut block = MutableBuffer::from_len_zeroed(size);
    block[..old.len()].copy_from_slice(old);
    block.into()
}

/// `nodes` ends with those of `layout`.
fn assemble(layout: &Layout, nodes: &[Blocks], rows: usize, context: &Context) -> Result<ArrayRef> {
    let (blocks, mut below) = nodes.split_last().expect("a layout has a node");
    let mut children = |rows| {
        let assemble_child = |child: &Layout| {
            let own = below.split_off(..child.count()).expect("each child has its nodes");
            assemble(child, own, rows, context)
        };
        layout.children.iter().map(assemble_child).collect::<Result<Vec<_>>>()
    };
    let nulls = || nulls(blocks, rows);
    if let Some(clock) = layout.clock {
        let (pairs, _) = blocks[1].typed_data::<i64>().as_chunks();
        return clock.import(&pairs[..rows], nulls().as_ref(), context);
    }
    Ok(match &layout.data_type {
        DataType::Null => Arc::new(NullArray::new(rows)),
        DataType::Utf8 => Arc::new(text(bytes(blocks, rows, nulls())?)),
        DataType::Binary => Arc::new(bytes(blocks, rows, nulls())?),
        DataType::List(item) => {
            let (offsets, end) = offsets(blocks, rows);
            Arc::new(ListArray::try_new(item.clone(), offsets, children(end)?.remove(0), nulls())?)
        }
        DataType::Map(entries, _) => {
            let DataType::Struct(pair) = entries.data_type() else { unreachable!() };
            let (offsets, end) = offsets(blocks, rows);
            let pairs = StructArray::try_new(pair.clone(), children(end)?, None)?;
            Arc::new(MapArray::try_new(entries.clone(), offsets, pairs, nulls(), false)?)
        }
        DataType::Struct(fields) => {
            let columns = children(rows)?;
            Arc::new(StructArray::try_new_with_length(fields.clone(), columns, nulls(), rows)?)
        }
        fixed => {
            let data = ArrayData::builder(fixed.clone()).len(rows).nulls(nulls());
            make_array(data.add_buffer(blocks[1].clone()).build()?)
        }
    })
}

fn nulls([validity, ..]: &Blocks, rows: usize) -> Option<NullBuffer> {
    let nulls = NullBuffer::new(BooleanBuffer::new(validity.clone(), 0, rows));
    (nulls.null_count() > 0).then_some(nulls)
}

/// The rows' offsets, and the last of them.
fn offsets([_, values, ..]: &Blocks, rows: usize) -> (OffsetBuffer<i32>, usize) {
    let offsets = OffsetBuffer::new(ScalarBuffer::<i32>::new(values.clone(), 0, rows + 1));
    let end = offsets[rows] as usize;
    (offsets, end)
}

fn bytes(blocks: &Blocks, rows: usize, nulls: Option<NullBuffer>) -> Result<BinaryArray> {
    let (offsets, end) = offsets(blocks, rows);
    Ok(BinaryArray::try_new(offsets, blocks[2].slice_with_length(0, end), nulls)?)
}

/// The rows' codes, and the dictionary that they point into.
fn coded(blocks: &Blocks, rows: usize, entries: usize) -> Result<(Int32Array, BinaryArray)> {
    let codes = Int32Array::new(ScalarBuffer::new(blocks[3].clone(), 0, rows), nulls(blocks, rows));
    Ok((codes, bytes(blocks, entries, None)?))
}

/// Hosts pass on whatever a file held. Like Java, read what is not UTF-8 as U+FFFD.
fn text(bytes: BinaryArray) -> StringArray {
    StringArray::try_from_binary(bytes.clone())
        .unwrap_or_else(|_| bytes.iter().map(|value| value.map(String::from_utf8_lossy)).collect())
}
