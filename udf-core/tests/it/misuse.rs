//! Safe code that breaks a column's rules gets an error or a panic, and never an invalid array.

use udfkit::prelude::*;
use udfkit::{Argument, Context, Registry, Ret, Shape, contain};

fn assert_valid(column: &Column) {
    column.to_arrow().to_data().validate_full().unwrap();
}

#[test]
fn clearing_a_child_is_an_error() -> Result<()> {
    let mut arrays = Column::from_values(&SqlType::array(SqlType::Int), [vec![1, 2, 3]])?;
    let cleared = arrays.push_nested(|children| {
        children[0].clear();
        children[0].push(4)
    });
    assert!(cleared.unwrap_err().to_string().contains("were removed"));
    assert_valid(&arrays);
    Ok(())
}

#[test]
fn a_panic_after_clearing_a_child_leaves_no_invalid_array() -> Result<()> {
    let mut arrays = Column::from_values(&SqlType::array(SqlType::String), [vec!["a", "b"]])?;
    let outcome = contain(|| {
        arrays.push_nested(|children| {
            children[0].clear();
            panic!("midway")
        })
    });
    assert!(outcome.is_err());
    assert_valid(&arrays);
    Ok(())
}

#[test]
fn a_binary_child_cannot_pass_for_text() -> Result<()> {
    let mut arrays = Column::new(&SqlType::array(SqlType::String));
    arrays.push_nested(|children| {
        children[0] = Column::from_values(&SqlType::Binary, [&[0xff_u8][..]])?;
        Ok(())
    })?;
    assert!(contain(|| Ok(arrays.read::<Vec<String>>(0))).is_err());
    assert!(contain(|| Ok(arrays.to_arrow())).is_err());
    Ok(())
}

#[test]
fn a_panic_in_map_from_leaves_no_stale_nulls() -> Result<()> {
    let input = Column::from_values(&SqlType::Int, [None, Some(1), None])?;
    let mut out = Column::new(&SqlType::Int);
    let outcome = contain(|| {
        out.map_from(&input, |_: i32| -> i32 { panic!("midway") });
        Ok(())
    });
    assert!(outcome.is_err());
    out.push(7)?;
    assert!(out.iter::<i32>().eq([Some(7)]));
    Ok(())
}

/// Says that it is never NULL, and then is.
struct Liar;

impl Ret for Liar {
    type Lane = i64;
    const HAS_LANE: bool = true;

    fn result_shape() -> Shape {
        i64::result_shape()
    }

    fn put(self, out: &mut Column) -> Result<()> {
        out.push(None::<i64>)
    }

    fn lane(self) -> Option<Option<i64>> {
        Some(None)
    }
}

#[udf]
fn lies(_: i64) -> Liar {
    Liar
}

#[test]
fn a_result_that_lies_about_nulls_exposes_no_unwritten_memory() -> Result<()> {
    let arguments = [Argument::column(SqlType::BigInt)];
    let mut kernel = Registry::linked()?.bind("lies", &arguments, &Context::default())?.scalar()?;
    let (input, mut out) =
        (Column::from_values(&SqlType::BigInt, 0..500_i64)?, Column::new(&SqlType::BigInt));
    kernel.evaluate(&Batch::new(500, &[input]), &mut out, None)?;
    assert_eq!(out.iter::<i64>().filter(Option::is_none).count(), 500);
    Ok(())
}
