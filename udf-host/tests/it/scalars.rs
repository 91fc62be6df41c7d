use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use udfkit::arrow_array::types::Int8Type;
use udfkit::arrow_array::{BinaryArray, DictionaryArray, Int64Array};
use udfkit::arrow_schema::DataType;
use udfkit::prelude::*;
use udfkit::{ArrowArgument, CallSite, Context, Datum, ErrorKind, Registry};

use crate::{numbers, read, site};

#[udf]
fn quotient(x: i64, by: i64) -> Result<i64> {
    x.checked_div(by).ok_or_else(|| "no quotient".into())
}

static PARSES: AtomicUsize = AtomicUsize::new(0);

#[udf]
fn parsed(text: &str) -> Result<i64> {
    PARSES.fetch_add(1, Relaxed);
    Ok(text.parse()?)
}

#[test]
fn constants_may_be_left_out_and_failures_come_by_row() -> Result<()> {
    let twelve = ArrowArgument::Constant(Arc::new(Int64Array::from(vec![12])));
    let function = Registry::linked()?.get("quotient")?.clone();
    let site = CallSite::bind_arrow(
        &*function,
        &[twelve, ArrowArgument::Column(DataType::Int64)],
        &Context::default(),
    )?;
    let (mut scalar, mut failed, data) = (site.scalar()?, Vec::new(), numbers(&[4, 0, 6]));
    assert_eq!(
        read(&scalar.evaluate(&data, 3, None, Some(&mut failed))?),
        [Some(3), None, Some(2)]
    );
    assert_eq!(failed, [1]);
    assert_eq!(scalar.take_failures()[0].to_string(), "quotient: no quotient");

    let error = scalar.evaluate(&data, 3, None, None).unwrap_err();
    assert_eq!((error.kind(), error.row()), (ErrorKind::Failed, Some(1)));
    Ok(())
}

#[test]
fn a_dictionarys_values_are_each_computed_once() -> Result<()> {
    let dictionary = |texts: &[&'static str]| {
        [Datum::Array(Arc::new(texts.iter().copied().collect::<DictionaryArray<Int8Type>>()))]
    };
    let data = dictionary(&["1", "2", "1", "1"]);
    let mut scalar = site("parsed", &data).scalar()?;
    assert_eq!(read(&scalar.evaluate(&data, 4, None, None)?), [1, 2, 1, 1].map(Some));
    assert_eq!(PARSES.load(Relaxed), 2);
    let error = scalar.evaluate(&dictionary(&["1", "1", "x"]), 3, None, None).unwrap_err();
    assert_eq!(error.row(), Some(2));

    let (mut failed, data) = (Vec::new(), dictionary(&["x", "1", "x"]));
    assert_eq!(read(&scalar.evaluate(&data, 3, None, Some(&mut failed))?), [None, Some(1), None]);
    assert_eq!((failed, scalar.take_failures().len()), (vec![0, 2], 2));
    Ok(())
}

#[test]
fn a_batch_that_does_not_fit_the_call_is_refused() -> Result<()> {
    let [three] = numbers(&[1, 2, 3]);
    let binary = Datum::Array(Arc::new(BinaryArray::from(vec![&b"a"[..]; 3])));
    let good = [three.clone(), three.clone()];
    let mut scalar = site("quotient", &good).scalar()?;
    for (data, rows) in [(&[three, binary][..], 3), (&good[..1], 3), (&good[..], 5)] {
        let error = scalar.evaluate(data, rows, None, None).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::HostMisuse, "{error}");
    }
    assert_eq!(read(&scalar.evaluate(&good, 3, None, None)?), [Some(1); 3]);
    Ok(())
}
