//! Makes an array of Python values. The shapes that a function takes settle what is ambiguous.

use std::mem::discriminant;
use std::sync::Arc;

use arrow_array::builder::StringBuilder;
use arrow_array::*;
use arrow_buffer::{NullBuffer, OffsetBuffer};
use arrow_schema::{DataType, Field};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyBytes, PyDict, PyFloat, PyInt, PyList, PyString, PyTuple};
use udfkit_core::{Decimal, Form, Shape, SqlType};

use crate::package::{helpers, raise};

const MAX_DEPTH: usize = 100;

type Object<'py> = Bound<'py, PyAny>;

enum Item<'py> {
    Null,
    Boolean(bool),
    Integer(i64),
    Decimal(Box<Decimal>),
    Float(f64),
    Text(Bound<'py, PyString>),
    Bytes(Bound<'py, PyBytes>),
    Date(i32),
    /// Microseconds since 1970, on the clock and as an instant in a zone.
    Time(i64),
    Instant(Box<(i64, String)>),
    List(Object<'py>),
    Dict(Bound<'py, PyDict>),
}

/// A named tuple is none.
fn is_sequence(value: &Object<'_>) -> bool {
    value.is_instance_of::<PyList>() || value.is_exact_instance_of::<PyTuple>()
}

fn takes_struct(shapes: &[&Shape]) -> bool {
    shapes.iter().any(|shape| matches!(shape.form, Form::Struct(_) | Form::AnyStruct))
}

fn parts<'a>(shapes: &[&'a Shape], part: impl Fn(&'a Form) -> Option<&'a Shape>) -> Vec<&'a Shape> {
    shapes.iter().filter_map(|shape| part(&shape.form)).collect()
}

fn elements<'a>(shapes: &[&'a Shape]) -> Vec<&'a Shape> {
    parts(shapes, |form| if let Form::Array(element) = form { Some(element) } else { None })
}

/// Whether an argument is a column: a list that is nested deeper than its parameter.
pub fn holds_rows(value: &Object<'_>, shapes: &[&Shape]) -> PyResult<bool> {
    if !is_sequence(value) {
        return Ok(false);
    }
    let inner = elements(shapes);
    let takes_dict =
        |shape: &&&Shape| matches!(shape.form, Form::Map(_) | Form::Struct(_) | Form::AnyStruct);
    let dict_count = shapes.iter().filter(takes_dict).count();
    if inner.is_empty() || inner.len() + dict_count < shapes.len() {
        return Ok(!(value.is_instance_of::<PyTuple>() && takes_struct(shapes)));
    }
    for item in value.try_iter()? {
        let item = item?;
        if holds_rows(&item, &inner)? || (dict_count > 0 && item.is_instance_of::<PyDict>()) {
            return Ok(true);
        }
    }
    Ok(false)
}

pub fn to_array(values: &[Object<'_>], shapes: &[&Shape]) -> PyResult<ArrayRef> {
    array(values, shapes, 0)
}

fn item<'py>(value: &Object<'py>, shapes: &[&Shape]) -> PyResult<Item<'py>> {
    Ok(if let Ok(text) = value.cast_exact::<PyString>() {
        Item::Text(text.clone())
    } else if let Ok(number) = value.cast_exact::<PyFloat>() {
        Item::Float(number.value())
    } else if value.is_exact_instance_of::<PyInt>()
        && let Ok(number) = value.extract()
    {
        Item::Integer(number)
    } else if value.is_none() {
        Item::Null
    } else if let Ok(truth) = value.cast::<PyBool>() {
        Item::Boolean(truth.is_true())
    } else if let Ok(bytes) = value.cast::<PyBytes>() {
        Item::Bytes(bytes.clone())
    } else if let Ok(dict) = value.cast::<PyDict>() {
        Item::Dict(dict.clone())
    } else if is_sequence(value) && !(value.is_instance_of::<PyTuple>() && takes_struct(shapes)) {
        Item::List(value.clone())
    } else {
        let (kind, plain): (String, Object<'py>) =
            helpers(value.py()).call_method1("simplify", (value,))?.extract()?;
        match &*kind {
            "date" => Item::Date(plain.extract()?),
            "time" => Item::Time(plain.extract()?),
            "instant" => Item::Instant(Box::new(plain.extract()?)),
            "decimal" => Item::Decimal(Box::new(decimal(plain.extract()?)?)),
            _ => item(&plain, shapes)?,
        }
    })
}

fn decimal(text: &str) -> PyResult<Decimal> {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    let unscaled = format!("{whole}{fraction}").parse::<i128>().ok();
    let unscaled = unscaled
        .filter(|unscaled| unscaled.unsigned_abs() < 10_u128.pow(38) && fraction.len() <= 38);
    let unscaled = unscaled.ok_or_else(|| {
        PyTypeError::new_err("a number is not finite, or has more than 38 digits")
    })?;
    Ok(Decimal::new(unscaled, fraction.len() as u8))
}

/// The item whose kind holds all the others: whole numbers may stand among decimals and floats.
fn widest<'a, 'py>(items: &'a [Item<'py>]) -> Option<&'a Item<'py>> {
    items.iter().try_fold(&Item::Null, |widest, item| match (widest, item) {
        (Item::Null, _) | (Item::Integer(_), Item::Decimal(_) | Item::Float(_)) => Some(item),
        (_, Item::Null) | (Item::Decimal(_) | Item::Float(_), Item::Integer(_)) => Some(widest),
        _ => (discriminant(widest) == discriminant(item)).then_some(widest),
    })
}

fn array(values: &[Object<'_>], shapes: &[&Shape], depth: usize) -> PyResult<ArrayRef> {
    if depth > MAX_DEPTH {
        return Err(PyTypeError::new_err(format!("values nest at most {MAX_DEPTH} deep")));
    }
    let mut items = Vec::with_capacity(values.len());
    for value in values {
        items.push(item(value, shapes)?);
    }
    macro_rules! each {
        ($($kind:pat => $value:expr),*) => {
            items.iter().map(|item| match item { $($kind => Some($value),)* _ => None })
        };
    }
    let widest = widest(&items)
        .ok_or_else(|| PyTypeError::new_err("the values of a list are not all of one type"))?;
    let nulls =
        || Some(items.iter().map(|item| !matches!(item, Item::Null)).collect::<NullBuffer>());
    Ok(match widest {
        Item::Null => Arc::new(NullArray::new(items.len())),
        Item::Boolean(_) => Arc::new(each!(Item::Boolean(truth) => *truth).collect::<BooleanArray>()),
        Item::Integer(_) => Arc::new(each!(Item::Integer(number) => *number).collect::<Int64Array>()),
        Item::Float(_) => Arc::new(
            each!(Item::Float(number) => *number, Item::Integer(number) => *number as f64).collect::<Float64Array>(),
        ),
        Item::Decimal(_) => decimals(
            each!(Item::Decimal(number) => **number, Item::Integer(number) => Decimal::new((*number).into(), 0)).collect(),
        )?,
        Item::Text(_) => texts(each!(Item::Text(text) => text))?,
        Item::Bytes(_) => Arc::new(each!(Item::Bytes(bytes) => bytes.as_bytes()).collect::<LargeBinaryArray>()),
        Item::Date(_) => Arc::new(each!(Item::Date(days) => *days).collect::<Date32Array>()),
        Item::Time(_) => Arc::new(each!(Item::Time(micros) => *micros).collect::<TimestampMicrosecondArray>()),
        Item::Instant(first) => {
            let micros = each!(Item::Instant(instant) => instant.0).collect::<TimestampMicrosecondArray>();
            Arc::new(micros.with_timezone(&*first.1))
        }
        Item::List(_) => {
            let (mut all, mut lengths) = (Vec::new(), Vec::new());
            for list in each!(Item::List(list) => list) {
                let before = all.len();
                all.extend(list.map(|list| list.extract::<Vec<Object<'_>>>()).transpose()?.into_iter().flatten());
                lengths.push(all.len() - before);
            }
            let values = array(&all, &elements(shapes), depth + 1)?;
            let item = Field::new_list_field(values.data_type().clone(), true);
            Arc::new(ListArray::new(item.into(), OffsetBuffer::from_lengths(lengths), values, nulls()))
        }
        Item::Dict(first) if is_record(first, shapes)? => structs(&each!(Item::Dict(dict) => dict).collect::<Vec<_>>(), shapes, nulls(), depth)?,
        Item::Dict(_) => maps(&each!(Item::Dict(dict) => dict).collect::<Vec<_>>(), shapes, nulls(), depth)?,
    })
}

fn texts<'a, 'py: 'a>(
    texts: impl ExactSizeIterator<Item = Option<&'a Bound<'py, PyString>>>,
) -> PyResult<ArrayRef> {
    let mut array = StringBuilder::with_capacity(texts.len(), 16 * texts.len() + 64);
    for text in texts {
        let text = text.map(|text| text.to_str()).transpose()?;
        i32::try_from(array.values_slice().len() + text.map_or(0, str::len))
            .map_err(|_| PyTypeError::new_err("a list holds at most 2 GiB of text"))?;
        array.append_option(text);
    }
    Ok(Arc::new(array.finish()))
}

fn decimals(numbers: Vec<Option<Decimal>>) -> PyResult<ArrayRef> {
    let most = |digits: fn(&Decimal) -> u8| numbers.iter().flatten().map(digits).max().unwrap_or(0);
    let scale = most(|number| number.scale());
    let precision =
        (most(|number| number.precision().saturating_sub(number.scale())) + scale).max(1);
    let ty = SqlType::decimal(precision, scale).map_err(raise)?;
    Ok(udfkit_core::Column::from_values(&ty, numbers).map_err(raise)?.take_arrow())
}

/// Where any type will do, a dict is a map, unless only a struct can hold its values.
fn is_record(dict: &Bound<'_, PyDict>, shapes: &[&Shape]) -> PyResult<bool> {
    if takes_struct(shapes) || shapes.iter().any(|shape| matches!(shape.form, Form::Map(_))) {
        return Ok(takes_struct(shapes));
    }
    let mut kinds = Vec::new();
    for value in dict.values().iter().filter(|value| !value.is_none()) {
        kinds.push(discriminant(&item(&value, &[])?));
    }
    Ok(kinds.iter().any(|kind| *kind != kinds[0]))
}

fn structs(
    dicts: &[Option<&Bound<'_, PyDict>>],
    shapes: &[&Shape],
    nulls: Option<NullBuffer>,
    depth: usize,
) -> PyResult<ArrayRef> {
    let py = dicts.iter().flatten().next().expect("one is a dict").py();
    let names = PyDict::new(py);
    dicts.iter().flatten().try_for_each(|dict| names.update(dict.as_mapping()))?;
    let (mut fields, mut columns) = (Vec::new(), Vec::new());
    for (at, key) in names.keys().iter().enumerate() {
        let name: String = key.extract()?;
        let value = |dict: &Option<&Bound<'_, PyDict>>| {
            Ok(dict
                .map(|dict| dict.get_item(&key))
                .transpose()?
                .flatten()
                .map_or_else(|| py.None(), Bound::unbind)
                .into_bound(py))
        };
        let wanted = parts(shapes, |form| {
            let Form::Struct(fields) = form else { return None };
            let named = fields.iter().find(|(field, _)| field.eq_ignore_ascii_case(&name));
            named.or(fields.get(at)).map(|(_, shape)| shape)
        });
        let column =
            array(&dicts.iter().map(value).collect::<PyResult<Vec<_>>>()?, &wanted, depth + 1)?;
        fields.push(Field::new(name, column.data_type().clone(), true));
        columns.push(column);
    }
    Ok(Arc::new(
        StructArray::try_new_with_length(fields.into(), columns, nulls, dicts.len())
            .map_err(raise)?,
    ))
}

fn maps(
    dicts: &[Option<&Bound<'_, PyDict>>],
    shapes: &[&Shape],
    nulls: Option<NullBuffer>,
    depth: usize,
) -> PyResult<ArrayRef> {
    let (keys, values): (Vec<_>, Vec<_>) =
        dicts.iter().flatten().flat_map(|dict| dict.iter()).unzip();
    if keys.iter().any(|key| key.is_none()) {
        return Err(PyTypeError::new_err("a map's key is None"));
    }
    let part = |at: usize| {
        parts(shapes, |form| if let Form::Map(entry) = form { Some(&entry[at]) } else { None })
    };
    let columns = vec![array(&keys, &part(0), depth + 1)?, array(&values, &part(1), depth + 1)?];
    let field = |name, at: usize| Field::new(name, columns[at].data_type().clone(), at == 1);
    let pairs = StructArray::try_new(
        vec![field("key", 0), field("value", 1)].into(),
        columns.clone(),
        None,
    )
    .map_err(raise)?;
    let entries = Field::new("entries", DataType::clone(pairs.data_type()), false);
    let offsets =
        OffsetBuffer::from_lengths(dicts.iter().map(|dict| dict.map_or(0, |dict| dict.len())));
    Ok(Arc::new(MapArray::try_new(entries.into(), offsets, pairs, nulls, false).map_err(raise)?))
}
