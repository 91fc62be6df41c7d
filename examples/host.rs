//! A small host: it runs a function of each kind over Arrow arrays. See `docs/hosts.md`.

use std::sync::Arc;

use udfkit::arrow_array::{ArrayRef, StringArray};
use udfkit::{ArrowArgument, CallSite, Context, Datum, Groups, Kind, Registry, Result};

/// The first column of `SELECT name(column)`, in batches.
fn select(registry: &Registry, name: &str, column: &ArrayRef) -> Result<Vec<ArrayRef>> {
    let function = registry.get(name)?;
    let arguments = [ArrowArgument::Column(column.data_type().clone())];
    let site = CallSite::bind_arrow(&**function, &arguments, &Context::default())?;
    let (data, rows) = ([Datum::Array(column.clone())], column.len());
    match function.info().kind {
        Kind::Scalar => Ok(vec![site.scalar()?.evaluate(&data, rows, None, None)?]),
        Kind::Aggregate => {
            let (mut worker, mut total) = (site.aggregate()?, site.aggregate()?);
            worker.update(&data, rows, Groups::One(0), 1, None)?;
            total.merge(&worker.partial(0..1)?, Groups::One(0), 1)?;
            Ok(vec![total.results(0..1)?])
        }
        Kind::Table => {
            let (mut table, mut batches) = (site.table()?, Vec::new());
            let mut keep = |output: udfkit::TableRows| {
                batches.push(output.columns[0].clone());
                Ok(true)
            };
            table.process(&data, rows, false, &mut keep)?;
            table.close(keep)?;
            Ok(batches)
        }
    }
}

#[udfkit::udtf]
fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(' ')
}

fn texts(values: &[&str]) -> ArrayRef {
    Arc::new(StringArray::from(values.to_vec()))
}

fn main() -> Result<()> {
    let registry = Registry::linked()?;
    for name in ["upper", "max", "words"] {
        println!("{name}: {:?}", select(&registry, name, &texts(&["green tea", "jam"]))?);
    }
    Ok(())
}

#[test]
fn runs_each_kind() -> Result<()> {
    let run = |name| select(&Registry::linked()?, name, &texts(&["green tea", "jam"]));
    assert_eq!(run("upper")?, [texts(&["GREEN TEA", "JAM"])]);
    assert_eq!(run("max")?, [texts(&["jam"])]);
    assert_eq!(run("words")?, [texts(&["green", "tea", "jam"])]);
    Ok(())
}
