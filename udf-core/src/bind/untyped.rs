//! Hive types the elements of `array()`, `array(NULL)` and `map()` as strings, for want of a value
//! to go by. Where strings do not fit, they are taken for untyped NULLs, which fit any type.

use crate::{Argument, Column, SqlType};

/// The arguments with such constants retyped, or `None` if there is none. A kernel keeps its own
/// copy of a constant, so the host may go on giving the type that it knows.
pub(super) fn arguments(given: &[Argument]) -> Option<Vec<Argument>> {
    let retype = |argument: &Argument| {
        let constant = argument.constant.as_ref().filter(|value| *value.sql_type() == argument.ty);
        let Some(constant) = constant.map(retyped) else { return argument.clone() };
        Argument { text: argument.text.clone(), ..Argument::constant(constant) }
    };
    let untyped: Vec<_> = given.iter().map(retype).collect();
    untyped.iter().zip(given).any(|(new, old)| new.ty != old.ty).then_some(untyped)
}

fn retyped(column: &Column) -> Column {
    let part = |part: &Column| {
        let is_untyped =
            *part.sql_type() == SqlType::String && (0..part.len()).all(|row| part.is_null(row));
        if is_untyped { Column::nulls(&SqlType::Void, part.len()) } else { retyped(part) }
    };
    let parts: Vec<_> = column.children().iter().map(part).collect();
    let type_of = |place: usize| parts[place].sql_type().clone();
    let ty = match column.sql_type() {
        SqlType::Array(_) => SqlType::array(type_of(0)),
        SqlType::Map(..) => SqlType::map(type_of(0), type_of(1)),
        SqlType::Struct(fields) => {
            let names = fields.iter().map(|(name, _)| name.clone());
            SqlType::Struct(names.zip((0..parts.len()).map(type_of)).collect())
        }
        _ => return column.clone(),
    };
    let mut out = Column::new(&ty);
    out.share_own(column);
    out.children = parts;
    out
}
