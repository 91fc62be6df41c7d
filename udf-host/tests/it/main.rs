//! The host layer, as an engine's adapter uses it.

mod aggregates;
mod layouts;
mod scalars;
mod tables;

use std::sync::Arc;

use udfkit::arrow_array::{ArrayRef, Int64Array};
use udfkit::{ArrowArgument, CallSite, Column, Context, Datum, Registry, SqlType};

/// A call whose arguments are columns of the types of `data`.
fn site(name: &str, data: &[Datum]) -> CallSite {
    let column = |datum: &Datum| ArrowArgument::Column(datum.array().data_type().clone());
    let arguments: Vec<_> = data.iter().map(column).collect();
    let function = Registry::linked().unwrap().get(name).unwrap().clone();
    CallSite::bind_arrow(&*function, &arguments, &Context::default()).unwrap()
}

fn numbers(values: &[i64]) -> [Datum; 1] {
    [Datum::Array(Arc::new(Int64Array::from(values.to_vec())))]
}

fn read(array: &ArrayRef) -> Vec<Option<i64>> {
    Column::from_arrow(array, &SqlType::BigInt, &Context::default())
        .unwrap()
        .iter::<i64>()
        .collect()
}
