//! The parts of the three kernels that a query does not show.

use arrow_array::{StringArray, StringViewArray};
use arrow_buffer::BooleanBuffer;
use udfkit_core::{Argument, Batch, Bound, Column, Context, ErrorKind, Groups, SqlType};
use udfkit_plugin::Library;

use crate::{function, probes};

pub fn bind(library: &Library, name: &str, ty: SqlType, context: &Context) -> Bound {
    function(library, name).bind(&[Argument::column(ty)], context).unwrap()
}

fn evaluate(bound: &Bound, input: Column) -> Column {
    let mut out = Column::new(&bound.plan.result_type);
    bound.scalar().unwrap().evaluate(&Batch::new(input.len(), &[input]), &mut out, None).unwrap();
    out
}

pub fn call(library: &Library, name: &str, texts: &[&str]) -> Column {
    let input = Column::from_values(&SqlType::String, texts).unwrap();
    evaluate(&bind(library, name, SqlType::String, &Context::default()), input)
}

pub fn numbers(values: impl IntoIterator<Item = i64>) -> Column {
    Column::from_values(&SqlType::BigInt, values).unwrap()
}

#[test]
fn the_data_is_not_copied_either_way() {
    let texts =
        StringArray::from(vec!["  a text that is too long for a view to hold  "; 100]).slice(1, 99);
    // A result that is kept for later rows is a copy.
    let config = [("udfkit.reuse_results".into(), "false".into())].into();
    let context = Context { string_views: true, config, ..Context::default() };
    let run = |name| {
        let input = Column::from_arrow(&texts, &SqlType::String, &context).unwrap();
        evaluate(&bind(&probes(), name, SqlType::String, &context), input)
    };
    assert_eq!(run("address").read::<i64>(0), Some(texts.value(0).as_ptr().addr() as i64));
    assert!(std::ptr::eq(run("stripped").read::<&str>(0).unwrap(), texts.value(0).trim()));
}

#[test]
fn the_plugin_keeps_no_input() {
    let (texts, context) = (StringArray::from(vec![" a ", "b"]), Context::default());
    let mut kernel = bind(&probes(), "stripped", SqlType::String, &context).scalar().unwrap();
    let (input, mut out) = (
        Column::from_arrow(&texts, &SqlType::String, &context).unwrap(),
        Column::new(&SqlType::String),
    );
    kernel.evaluate(&Batch::new(2, &[input]), &mut out, None).unwrap();
    assert_eq!(texts.values().strong_count(), 1);
}

#[test]
fn every_slice_of_each_flat_type_comes_back_whole() {
    for array in crate::raw::flat_arrays() {
        let ty = SqlType::from_arrow(array.data_type()).unwrap();
        let bound = bind(&probes(), "echo", ty.clone(), &Context::default());
        for (start, rows) in crate::raw::SLICES {
            let slice = array.slice(start, rows);
            let shared = Column::from_arrow(&slice, &ty, &Context::default()).unwrap();
            let owned = Column::from_values(&ty, (0..rows).map(|row| shared.get(row))).unwrap();
            for input in [shared, owned] {
                assert_eq!(*evaluate(&bound, input).take_arrow(), *slice, "{ty} {start} {rows}");
            }
        }
    }
}

#[test]
fn no_rows_give_no_rows() {
    assert!(call(&probes(), "stripped", &[]).is_empty());
}

#[test]
fn a_failure_keeps_its_row() {
    let mut kernel = bind(&probes(), "half", SqlType::Int, &Context::default()).scalar().unwrap();
    let input = [Column::from_values(&SqlType::Int, [4, 77, 0, 8]).unwrap()];
    let (batch, mut out, mut failed) =
        (Batch::new(4, &input), Column::new(&SqlType::Int), Vec::new());
    let error = kernel.evaluate(&batch, &mut out, None).unwrap_err();
    assert_eq!(error.row(), Some(1));
    assert!(
        error.row_values().unwrap().contains("77") && !error.to_string().contains("77"),
        "{error}"
    );
    kernel.evaluate(&batch, &mut out, Some(&mut failed)).unwrap();
    assert_eq!(
        (out.iter::<i32>().collect(), failed),
        (vec![Some(2), None, None, Some(4)], vec![1, 2])
    );
    let failures: Vec<_> =
        kernel.take_failures().iter().map(|error| (error.kind(), error.row())).collect();
    assert_eq!(failures, [(ErrorKind::Failed, Some(1)), (ErrorKind::Panicked, Some(2))]);
}

#[test]
fn an_aggregate_filters_merges_resets_and_drops() -> udfkit_core::Result<()> {
    let bound = bind(&probes(), "unique", SqlType::BigInt, &Context::default());
    let (mut partial, mut total) = (bound.aggregate()?, bound.aggregate()?);
    partial.resize(3)?;
    let filter = BooleanBuffer::from(vec![false, true, true, false, true, true]).slice(1, 5);
    partial.update(
        &Batch::new(5, &[numbers([1, 2, 3, 4, 5])]),
        Groups::Each(&[0, 1, 1, 2, 2]),
        Some(&filter),
    )?;
    let (mut states, mut out) = (Column::new(bound.plan.state_type.as_ref().unwrap()), numbers([]));
    partial.state(0..3, &mut states)?;
    total.resize(2)?;
    total.merge(&states, Groups::One(1))?;
    total.finish(0..2, &mut out)?;
    assert_eq!(out.values::<i64>(), [0, 4]);
    partial.reset(1)?;
    partial.drop_first(1)?;
    partial.finish(0..2, &mut out)?;
    assert_eq!(out.values::<i64>(), [0, 2]);
    Ok(())
}

#[test]
fn stored_states_are_restored_and_damaged_ones_refused() -> udfkit_core::Result<()> {
    let bound = bind(&probes(), "unique", SqlType::BigInt, &Context::default());
    let (mut before, mut after) = (bound.aggregate()?, bound.aggregate()?);
    let (mut stored, mut out) = (Column::new(&SqlType::Binary), numbers([]));
    before.resize(2)?;
    before.update(&Batch::new(3, &[numbers([1, 2, 3])]), Groups::Each(&[0, 1, 1]), None)?;
    before.store(0..2, &mut stored)?;
    after.resize(2)?;
    after.restore(&stored, Groups::Each(&[1, 0]))?;
    after.finish(0..2, &mut out)?;
    assert_eq!(out.values::<i64>(), [2, 1]);
    let damaged = Column::from_values(&SqlType::Binary, [&b"not a state"[..]])?;
    assert_eq!(after.restore(&damaged, Groups::One(0)).unwrap_err().kind(), ErrorKind::StoredState);
    Ok(())
}

#[test]
fn string_views_cross_as_arguments_and_as_constants() -> udfkit_core::Result<()> {
    let (texts, context) =
        (StringViewArray::from(vec![" a text that is too long for a view "]), Context::default());
    let views = Column::from_arrow(&texts, &SqlType::String, &context)?;
    let address = evaluate(&bind(&probes(), "address", SqlType::String, &context), views.clone());
    assert_eq!(address.values::<i64>(), [texts.value(0).as_ptr().addr() as i64]);
    let bound =
        function(&probes(), "stripped").bind(&[Argument::constant(views.clone())], &context)?;
    assert_eq!(evaluate(&bound, views).read::<&str>(0), Some(texts.value(0).trim()));
    Ok(())
}

#[test]
fn an_aggregate_reports_its_heap() -> udfkit_core::Result<()> {
    let mut kernel = bind(&probes(), "unique", SqlType::BigInt, &Context::default()).aggregate()?;
    kernel.resize(1)?;
    assert!(kernel.size() < 8_000);
    kernel.update(&Batch::new(10_000, &[numbers(0..10_000)]), Groups::One(0), None)?;
    assert!(kernel.size() >= 80_000, "{}", kernel.size());
    Ok(())
}

#[test]
fn a_sink_stops_or_fails_a_table_function() -> udfkit_core::Result<()> {
    let bound = bind(&probes(), "below", SqlType::BigInt, &Context::default());
    let input = [numbers([2, i64::MAX])];
    let (batch, mut seen) = (Batch::new(2, &input), Vec::new());
    let wants_more = bound.table()?.process(&batch, &mut |rows| {
        seen.extend(
            rows.parents.iter().copied().zip(rows.columns[0].values::<i64>().iter().copied()),
        );
        Ok(seen.len() < 4)
    })?;
    assert_eq!((wants_more, &seen[..4]), (false, &[(0, 0), (0, 1), (1, 0), (1, 1)][..]));
    crate::fails(
        bound.table()?.process(&batch, &mut |_| Err("the disk is full".into())),
        &["the disk is full"],
    );
    crate::fails(
        bound.table()?.process(&batch, &mut |_| panic!("the host's own")),
        &["the host's own"],
    );
    Ok(())
}
