//! Random values, and Arrow arrays of them in every layout, with poison wherever no row looks.

use std::sync::Arc;

use arrow_array::types::{Int16Type, Int32Type};
use arrow_array::*;
use arrow_buffer::{NullBuffer, OffsetBuffer};
use arrow_schema::{DataType, Field};
use rand::RngExt;
use rand::rngs::StdRng;
use udfkit::{SqlType, Value};

pub const POISON: i32 = i32::MIN + 7;
pub const POISON_TEXT: &str = "poison, which no function may see";

pub type Cells = Vec<Option<Value>>;

pub fn cells(ty: &SqlType, rows: usize, null_share: f64, random: &mut StdRng) -> Cells {
    let is_ascii = random.random_bool(0.5);
    (0..rows)
        .map(|_| {
            (!random.random_bool(null_share)).then(|| value(ty, null_share / 4.0, is_ascii, random))
        })
        .collect()
}

fn value(ty: &SqlType, null_share: f64, is_ascii: bool, random: &mut StdRng) -> Value {
    let length = |random: &mut StdRng, long: usize| {
        random.random_range(0..=long) / if random.random_bool(0.1) { 1 } else { 5 }
    };
    match ty {
        SqlType::Boolean => Value::Boolean(random.random()),
        SqlType::Int => Value::Int(random.random_range(-20..100)),
        SqlType::Double => Value::Double(f64::from(random.random_range(-400..400)) / 4.0),
        SqlType::String => {
            let alphabet = &[' ', 'a', 'B', 'z', 'é', '😀'][..if is_ascii { 4 } else { 6 }];
            Value::String(
                (0..length(random, 90))
                    .map(|_| alphabet[random.random_range(0..alphabet.len())])
                    .collect(),
            )
        }
        SqlType::Array(element) => {
            Value::Array(cells(element, length(random, 40), null_share, random))
        }
        SqlType::Struct(fields) => Value::Struct(
            fields
                .iter()
                .map(|(name, ty)| (name.clone(), cells(ty, 1, null_share, random).remove(0)))
                .collect(),
        ),
        other => unimplemented!("{other}"),
    }
}

fn poison(ty: &SqlType) -> Value {
    match ty {
        SqlType::Boolean => Value::Boolean(true),
        SqlType::Int => Value::Int(POISON),
        SqlType::Double => Value::Double(POISON.into()),
        SqlType::Array(element) => Value::Array(vec![Some(poison(element)), None]),
        SqlType::Struct(fields) => Value::Struct(
            fields.iter().map(|(name, ty)| (name.clone(), Some(poison(ty)))).collect(),
        ),
        _ => POISON_TEXT.into(),
    }
}

/// A slice of a longer array: plain, or a dictionary, or run-end encoded.
pub fn array(ty: &SqlType, cells: &[Option<Value>], random: &mut StdRng) -> ArrayRef {
    let [before, after] = [(); 2].map(|()| {
        vec![Some(poison(ty)); if random.random_bool(0.5) { 0 } else { random.random_range(1..70) }]
    });
    let padded = [&before, cells, &after].concat();
    let array: ArrayRef = match random.random_range(0..6) {
        0 => {
            let mut distinct: indexmap::IndexSet<_> = [Some(poison(ty))].into();
            // A NULL is a NULL key, or a key of a NULL.
            let key = |cell: &Option<Value>| {
                (cell.is_some() || random.random())
                    .then(|| distinct.insert_full(cell.clone()).0 as i16)
            };
            let keys = padded.iter().map(key).collect();
            Arc::new(DictionaryArray::<Int16Type>::new(
                keys,
                plain(ty, &Vec::from_iter(distinct), random),
            ))
        }
        1 if ty.is_primitive() && !padded.is_empty() => {
            let ends = Int32Array::from_iter_values(1..=padded.len() as i32);
            Arc::new(RunArray::<Int32Type>::try_new(&ends, &plain(ty, &padded, random)).unwrap())
        }
        _ => plain(ty, &padded, random),
    };
    array.slice(before.len(), cells.len())
}

fn plain(ty: &SqlType, cells: &[Option<Value>], random: &mut StdRng) -> ArrayRef {
    let nulls = (cells.contains(&None) || random.random())
        .then(|| cells.iter().map(Option::is_some).collect::<NullBuffer>());
    let values: Vec<Value> =
        cells.iter().map(|cell| cell.clone().unwrap_or_else(|| poison(ty))).collect();
    macro_rules! each {
        ($variant:ident) => {
            values.iter().map(|value| {
                if let Value::$variant(inner) = value { inner.clone() } else { unreachable!() }
            })
        };
    }
    let unmasked: ArrayRef = match (ty, random.random_range(0..3)) {
        (SqlType::Boolean, _) => Arc::new(BooleanArray::from_iter(each!(Boolean))),
        (SqlType::Int, _) => Arc::new(Int32Array::from_iter_values(each!(Int))),
        (SqlType::Double, _) => Arc::new(Float64Array::from_iter_values(each!(Double))),
        (SqlType::String, 0) => Arc::new(StringArray::from_iter_values(each!(String))),
        (SqlType::String, 1) => Arc::new(LargeStringArray::from_iter_values(each!(String))),
        (SqlType::String, _) => {
            let mut views = builder::StringViewBuilder::new()
                .with_fixed_block_size(random.random_range(20..4000));
            each!(String).for_each(|text| views.append_value(text));
            Arc::new(views.finish())
        }
        (SqlType::Array(element), layout) => {
            let items = array(element, &each!(Array).flatten().collect::<Vec<_>>(), random);
            let field = Arc::new(Field::new("element", items.data_type().clone(), true));
            let list = ListArray::new(
                field.clone(),
                OffsetBuffer::from_lengths(each!(Array).map(|items| items.len())),
                items,
                None,
            );
            let layouts = [DataType::List, DataType::LargeList, DataType::ListView];
            arrow_cast::cast(&list, &layouts[layout](field)).unwrap()
        }
        (SqlType::Struct(fields), _) => {
            let column = |(index, (name, ty)): (usize, &(String, SqlType))| {
                let column = array(
                    ty,
                    &each!(Struct).map(|fields| fields[index].1.clone()).collect::<Vec<_>>(),
                    random,
                );
                (Arc::new(Field::new(name, column.data_type().clone(), true)), column)
            };
            Arc::new(StructArray::from(fields.iter().enumerate().map(column).collect::<Vec<_>>()))
        }
        (other, _) => unimplemented!("{other}"),
    };
    make_array(unmasked.to_data().into_builder().nulls(nulls).build().unwrap())
}
