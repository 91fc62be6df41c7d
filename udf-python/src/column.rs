//! A column that Python holds, and its ways in and out: Arrow's capsules, and NumPy's buffers.

use std::ffi::{CStr, c_void};
use std::panic::AssertUnwindSafe;
use std::ptr::{self, NonNull};
use std::sync::Arc;

use arrow_array::builder::StringBuilder;
use arrow_array::cast::AsArray;
use arrow_array::ffi::{FFI_ArrowArray, FFI_ArrowSchema, from_ffi_and_data_type};
use arrow_array::ffi_stream::FFI_ArrowArrayStream;
use arrow_array::{
    Array, ArrayRef, BooleanArray, LargeStringArray, NullArray, StringArray, make_array,
    new_empty_array,
};
use arrow_buffer::{BooleanBuffer, Buffer, NullBuffer, OffsetBuffer};
use arrow_data::ArrayData;
use arrow_schema::DataType;
use arrow_select::concat::concat;
use pyo3::buffer::PyBuffer;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyCapsule};
use udfkit_core::Result;

use crate::objects::to_objects;
use crate::package::raise;

/// At least one chunk, all of one type.
#[pyclass(name = "Column", frozen)]
pub struct PyColumn {
    pub chunks: Vec<ArrayRef>,
    /// Whether its one row stands for every row.
    pub is_constant: bool,
}

impl PyColumn {
    pub fn of(chunks: Vec<ArrayRef>) -> Self {
        Self { chunks, is_constant: false }
    }
}

#[pymethods]
impl PyColumn {
    /// From any object that has `__arrow_c_array__` or `__arrow_c_stream__`.
    #[staticmethod]
    #[pyo3(signature = (source, is_constant = false))]
    fn from_arrow(source: &Bound<'_, PyAny>, is_constant: bool) -> PyResult<Self> {
        let py = source.py();
        // SAFETY: by the Arrow PyCapsule interface, a capsule of each name holds that struct, which may be moved out.
        let chunks = unsafe {
            if let Some(export) = source.getattr_opt(intern!(py, "__arrow_c_array__"))? {
                let (schema, array) = export.call0()?.extract()?;
                let schema = contents(&schema, c"arrow_schema")?.cast::<FFI_ArrowSchema>().as_ref();
                let array =
                    FFI_ArrowArray::from_raw(contents(&array, c"arrow_array")?.cast().as_ptr());
                DataType::try_from(schema)
                    .map_err(Into::into)
                    .and_then(|ty| Ok(vec![import(array, &ty)?]))
            } else {
                let capsule = source.call_method0(intern!(py, "__arrow_c_stream__"))?;
                read_stream(FFI_ArrowArrayStream::from_raw(
                    contents(&capsule, c"arrow_array_stream")?.cast().as_ptr(),
                ))
            }
        };
        Ok(Self { chunks: chunks.map_err(raise)?, is_constant })
    }

    /// From the bytes of fixed-width values, and a byte for each that says whether it is missing.
    /// `layout` is their Arrow type, as Rust prints it. A boolean takes a byte.
    #[staticmethod]
    fn from_buffer(
        layout: &str,
        values: PyBuffer<u8>,
        missing: Option<PyBuffer<u8>>,
    ) -> PyResult<Self> {
        let build = || -> Result<ArrayRef> {
            let (layout, values) = (layout.parse::<DataType>()?, shared(values)?);
            let flags = |bytes: &[u8], set| {
                BooleanBuffer::collect_bool(bytes.len(), |at| (bytes[at] != 0) == set)
            };
            let nulls = missing
                .map(shared)
                .transpose()?
                .map(|missing| NullBuffer::new(flags(&missing, false)));
            let Some(width) = layout.primitive_width() else {
                return Ok(Arc::new(BooleanArray::new(flags(&values, true), nulls)));
            };
            let data = ArrayData::builder(layout)
                .len(values.len() / width)
                .add_buffer(values)
                .nulls(nulls);
            Ok(make_array(data.align_buffers(true).build()?))
        };
        Ok(Self::of(vec![build().map_err(raise)?]))
    }

    /// The reverse of `from_buffer`, for a column of booleans or fixed-width values.
    fn to_buffers<'py>(
        &self,
        py: Python<'py>,
    ) -> PyResult<(Bound<'py, PyByteArray>, Option<Bound<'py, PyByteArray>>)> {
        let rows: usize = self.chunks.iter().map(|chunk| chunk.len()).sum();
        let write = |width: usize, fill: &dyn Fn(&ArrayRef, &mut [u8])| {
            PyByteArray::new_with(py, rows * width, |mut out| {
                for chunk in &self.chunks {
                    fill(
                        chunk,
                        out.split_off_mut(..chunk.len() * width)
                            .expect("there is room for each row"),
                    );
                }
                Ok(())
            })
        };
        let mark =
            |bits: &BooleanBuffer, out: &mut [u8]| bits.set_indices().for_each(|at| out[at] = 1);
        let values = match self.chunks[0].data_type().primitive_width() {
            Some(width) => write(width, &|chunk, out| {
                out.copy_from_slice(&chunk.to_data().buffers()[0][..out.len()])
            }),
            None => write(1, &|chunk, out| mark(chunk.as_boolean().values(), out)),
        };
        let has_nulls = self.chunks.iter().any(|chunk| chunk.null_count() > 0);
        let missing = has_nulls.then(|| {
            write(1, &|chunk, out| {
                chunk.nulls().into_iter().for_each(|nulls| mark(&!nulls.inner(), out))
            })
        });
        Ok((values?, missing.transpose()?))
    }

    fn to_list<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyAny>>> {
        to_objects(py, &self.chunks)
    }

    /// The Arrow type, as Rust prints it.
    #[getter]
    fn layout(&self) -> String {
        self.chunks[0].data_type().to_string()
    }

    fn chunks(&self) -> Vec<Self> {
        self.chunks.iter().map(|chunk| Self::of(vec![chunk.clone()])).collect()
    }

    #[pyo3(signature = (requested_schema = None))]
    fn __arrow_c_array__<'py>(
        &self,
        py: Python<'py>,
        requested_schema: Option<Bound<'py, PyAny>>,
    ) -> PyResult<(Bound<'py, PyCapsule>, Bound<'py, PyCapsule>)> {
        let mut array = join(&self.chunks).map_err(raise)?;
        // The interface lets a producer keep to its own schema. pandas asks for wider offsets.
        if let (Some(requested), Some(strings)) = (requested_schema, array.as_string_opt::<i32>()) {
            let schema = contents(&requested, c"arrow_schema")?.cast::<FFI_ArrowSchema>();
            // SAFETY: a capsule of that name holds a schema.
            if DataType::try_from(unsafe { schema.as_ref() }).map_err(raise)? == DataType::LargeUtf8
            {
                array = Arc::new(widened(strings));
            }
        }
        let schema = FFI_ArrowSchema::try_from(arrow_schema::Field::new(
            "",
            array.data_type().clone(),
            true,
        ));
        Ok((
            PyCapsule::new_with_value(py, schema.map_err(raise)?, c"arrow_schema")?,
            PyCapsule::new_with_value(py, FFI_ArrowArray::new(&array.to_data()), c"arrow_array")?,
        ))
    }
}

fn widened(strings: &StringArray) -> LargeStringArray {
    let offsets = strings.offsets().iter().map(|&offset| i64::from(offset)).collect();
    // SAFETY: they are the same offsets into the same text.
    unsafe {
        let offsets = OffsetBuffer::new_unchecked(offsets);
        LargeStringArray::new_unchecked(offsets, strings.values().clone(), strings.nulls().cloned())
    }
}

fn contents(capsule: &Bound<'_, PyAny>, name: &CStr) -> PyResult<NonNull<c_void>> {
    capsule.cast::<PyCapsule>()?.pointer_checked(Some(name))
}

/// # Safety
/// The array is valid, and has this type.
pub unsafe fn import(array: FFI_ArrowArray, ty: &DataType) -> Result<ArrayRef> {
    // Polars gives such an array a buffer, which Arrow refuses.
    if ty.is_null() {
        return Ok(Arc::new(NullArray::new(array.len())));
    }
    // SAFETY: the caller's promise.
    let mut data = unsafe { from_ffi_and_data_type(array, ty.clone()) }?;
    data.align_buffers();
    Ok(make_array(data))
}

/// Arrow's own reader takes only streams of record batches.
///
/// # Safety
/// The stream keeps the rules of Arrow's C stream interface.
unsafe fn read_stream(mut stream: FFI_ArrowArrayStream) -> Result<Vec<ArrayRef>> {
    let (get_schema, get_next) =
        stream.get_schema().zip(stream.get_next()).ok_or("an Arrow stream was used up")?;
    let (mut schema, mut chunks) = (FFI_ArrowSchema::empty(), Vec::new());
    // SAFETY: the caller's promise.
    unsafe {
        let check = |code, stream: &mut FFI_ArrowArrayStream| -> Result<()> {
            let text = stream
                .get_last_error()
                .filter(|_| code != 0)
                .map_or(ptr::null(), |get| get(stream));
            let cause = if text.is_null() { c"no cause was given" } else { CStr::from_ptr(text) };
            if code == 0 {
                Ok(())
            } else {
                Err(format!("an Arrow stream failed: {}", cause.to_string_lossy()).into())
            }
        };
        check(get_schema(&mut stream, &mut schema), &mut stream)?;
        let ty = DataType::try_from(&schema)?;
        loop {
            let mut array = FFI_ArrowArray::empty();
            check(get_next(&mut stream, &mut array), &mut stream)?;
            if array.is_released() {
                return Ok(if chunks.is_empty() { vec![new_empty_array(&ty)] } else { chunks });
            }
            chunks.push(import(array, &ty)?);
        }
    }
}

fn shared(buffer: PyBuffer<u8>) -> Result<Buffer> {
    let start = NonNull::new(buffer.buf_ptr().cast()).filter(|_| buffer.is_c_contiguous());
    let (start, len) = (start.ok_or("a buffer is not contiguous")?, buffer.len_bytes());
    // SAFETY: Python keeps the bytes in place until `buffer` is dropped.
    Ok(unsafe { Buffer::from_custom_allocation(start, len, Arc::new(AssertUnwindSafe(buffer))) })
}

fn join(chunks: &[ArrayRef]) -> Result<ArrayRef> {
    Ok(concat(&chunks.iter().map(|chunk| &**chunk).collect::<Vec<_>>())?)
}

/// Joins chunks into one array. Strings are appended as they come, so that the kernel can write each
/// batch to the same memory.
#[derive(Default)]
pub struct Joined {
    chunks: Vec<ArrayRef>,
    strings: Option<StringBuilder>,
    is_too_long: bool,
}

impl Joined {
    pub fn push(&mut self, chunk: ArrayRef) {
        self.chunks.push(chunk);
        if *self.chunks[0].data_type() == DataType::Utf8
            && (self.strings.is_some() || self.chunks.len() > 1)
        {
            let strings = self.strings.get_or_insert_default();
            for chunk in self.chunks.drain(..) {
                self.is_too_long |= strings.append_array(chunk.as_string()).is_err();
            }
        }
    }

    pub fn finish(self) -> Result<ArrayRef> {
        if self.is_too_long {
            return Err(
                "the results pass the 2 GiB of one Arrow array: pass a chunked array".into()
            );
        }
        self.strings
            .map_or_else(|| join(&self.chunks), |mut strings| Ok(Arc::new(strings.finish())))
    }
}
