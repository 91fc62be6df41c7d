//! Makes Python values of a function's results.

use arrow_array::cast::AsArray;
use arrow_array::types::*;
use arrow_array::{Array, ArrayRef};
use arrow_buffer::OffsetBuffer;
use arrow_schema::{DataType, TimeUnit};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};

use crate::package::helpers;

type Object<'py> = Bound<'py, PyAny>;

pub fn to_objects<'py>(py: Python<'py>, chunks: &[ArrayRef]) -> PyResult<Vec<Object<'py>>> {
    let mut objects = Vec::with_capacity(chunks.iter().map(|chunk| chunk.len()).sum());
    chunks.iter().try_for_each(|chunk| append(py, chunk, &mut objects))?;
    Ok(objects)
}

fn append<'py>(py: Python<'py>, array: &ArrayRef, out: &mut Vec<Object<'py>>) -> PyResult<()> {
    let nulls = array.logical_nulls();
    let mut each = |make: &dyn Fn(usize) -> PyResult<Object<'py>>| {
        for row in 0..array.len() {
            let is_null = nulls.as_ref().is_some_and(|nulls| nulls.is_null(row));
            out.push(if is_null { py.None().into_bound(py) } else { make(row)? });
        }
        Ok(())
    };
    macro_rules! plain {
        ($typed:expr) => {{
            let typed = $typed;
            each(&|row| typed.value(row).into_bound_py_any(py))
        }};
    }
    let part = |part: &ArrayRef| to_objects(py, std::slice::from_ref(part));
    let range =
        |offsets: &OffsetBuffer<i32>, row: usize| offsets[row] as usize..offsets[row + 1] as usize;
    match array.data_type() {
        DataType::Null => each(&|_| Ok(py.None().into_bound(py))),
        DataType::Boolean => plain!(array.as_boolean()),
        DataType::Int8 => plain!(array.as_primitive::<Int8Type>()),
        DataType::Int16 => plain!(array.as_primitive::<Int16Type>()),
        DataType::Int32 => plain!(array.as_primitive::<Int32Type>()),
        DataType::Int64 => plain!(array.as_primitive::<Int64Type>()),
        DataType::Float32 => plain!(array.as_primitive::<Float32Type>()),
        DataType::Float64 => plain!(array.as_primitive::<Float64Type>()),
        DataType::Utf8 => plain!(array.as_string::<i32>()),
        DataType::Utf8View => plain!(array.as_string_view()),
        DataType::Binary => plain!(array.as_binary::<i32>()),
        DataType::Decimal128(..) => each(&|row| {
            helpers(py).call_method1(
                "Decimal",
                (array.as_primitive::<Decimal128Type>().value_as_string(row),),
            )
        }),
        DataType::Date32 => each(&|row| {
            helpers(py).call_method1("make_date", (array.as_primitive::<Date32Type>().value(row),))
        }),
        DataType::Timestamp(unit, zone) => each(&|row| {
            let nanos = match unit {
                TimeUnit::Nanosecond => {
                    array.as_primitive::<TimestampNanosecondType>().value(row).into()
                }
                _ => i128::from(array.as_primitive::<TimestampMicrosecondType>().value(row)) * 1000,
            };
            helpers(py).call_method1("make_time", (nanos, zone.as_deref()))
        }),
        DataType::List(_) => {
            let lists = array.as_list::<i32>();
            let items = part(lists.values())?;
            each(&|row| Ok(PyList::new(py, &items[range(lists.offsets(), row)])?.into_any()))
        }
        DataType::Map(..) => {
            let maps = array.as_map();
            let (keys, values) = (part(maps.keys())?, part(maps.values())?);
            each(&|row| dict(py, range(maps.offsets(), row).map(|at| (&keys[at], &values[at]))))
        }
        DataType::Struct(fields) => {
            let names = fields
                .iter()
                .map(|field| field.name().into_bound_py_any(py))
                .collect::<PyResult<Vec<_>>>()?;
            let columns =
                array.as_struct().columns().iter().map(part).collect::<PyResult<Vec<_>>>()?;
            each(&|row| dict(py, names.iter().zip(columns.iter().map(|column| &column[row]))))
        }
        other => unreachable!("no result has the layout {other}"),
    }
}

fn dict<'a, 'py: 'a>(
    py: Python<'py>,
    mut entries: impl Iterator<Item = (&'a Object<'py>, &'a Object<'py>)>,
) -> PyResult<Object<'py>> {
    let dict = PyDict::new(py);
    entries.try_for_each(|(key, value)| dict.set_item(key, value))?;
    Ok(dict.into_any())
}
