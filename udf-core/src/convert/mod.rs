//! Hive's casts, from column to column.

mod number;
mod string;
mod time;

use crate::{AnyType, Column, Context, Element, Map, MapOf, Result, Ret, Shape, SqlType, Zone};

/// A planned cast from one type to another.
///
/// It does what `CAST` does: integers wrap, and a value that the new type cannot hold or a string
/// that does not parse becomes NULL. Nested types go element by element.
///
/// ```
/// use udfkit::{Column, Context, Conversion, SqlType};
///
/// let text = Column::from_values(&SqlType::String, ["12", "twelve"])?;
/// let cast = Conversion::new(&SqlType::String, &SqlType::Int, &Context::default()).unwrap();
/// let mut numbers = Column::new(&SqlType::Int);
/// cast.apply(&text, &mut numbers)?;
/// assert_eq!(numbers.iter::<i32>().collect::<Vec<_>>(), [Some(12), None]);
/// # Ok::<(), udfkit::Error>(())
/// ```
pub struct Conversion(Step);

type Step = Box<dyn Fn(&Column, &mut Column) -> Result<()> + Send + Sync>;

impl Conversion {
    /// Plans the cast, if Hive has one. Structs match their fields by name, in any case and order,
    /// or by position where they are named `col1`, `col2` and so on.
    pub fn new(from: &SqlType, to: &SqlType, cx: &Context) -> Option<Self> {
        use SqlType::*;
        let step = match (from, to) {
            _ if from == to => share(),
            (Void, _) => nulls(),
            (Array(from), Array(to)) => nested(vec![(0, Self::new(from, to, cx)?)]),
            (Map(from_key, from_value), Map(key, value)) => {
                let is_wider = from_key.common(key).as_ref() == Some(key);
                let keeps_keys =
                    from_key == key || (is_wider && (key.is_integer() || key.is_string()));
                map(keeps_keys, Self::new(from_key, key, cx)?, Self::new(from_value, value, cx)?)
            }
            (Struct(from), Struct(to)) if from.len() == to.len() => {
                let fields = to.iter().enumerate().map(|(position, (_, ty))| {
                    let source = source_of_field(from, to, position)?;
                    Some((source, Self::new(&from[source].1, ty, cx)?))
                });
                nested(fields.collect::<Option<_>>()?)
            }
            (Union(from), Union(to)) if from.len() == to.len() => {
                let alternatives = from.iter().zip(to).map(|(from, to)| Self::new(from, to, cx));
                let tag_and_alternatives = [Some(Self(share()))].into_iter().chain(alternatives);
                let parts = tag_and_alternatives.enumerate().map(|(at, part)| Some((at, part?)));
                nested(parts.collect::<Option<_>>()?)
            }
            (_, String | Char(_) | Varchar(_)) => string::print(from)?,
            (String | Char(_) | Varchar(_), _) => string::parse(from, to)?,
            (Date | Timestamp, _) | (_, Date | Timestamp) => time::plan(from, to, cx)?,
            _ => number::plan(from, to)?,
        };
        Some(Self(step))
    }

    /// Moves the timestamps that `shape` reads as instants from the wall clock of `zone` to UTC.
    pub(crate) fn instants(shape: Shape, zone: Zone) -> Self {
        Self(Box::new(move |input, out| {
            out.share(input);
            shape.shift_instants(out, &|local| local.local_to_utc(&zone));
            Ok(())
        }))
    }

    /// Replaces `out`, a column of the new type, with the cast rows of `input`.
    pub fn apply(&self, input: &Column, out: &mut Column) -> Result<()> {
        (self.0)(input, out)
    }
}

/// Which field of `from` fills the field of `to` at `position`.
pub(crate) fn source_of_field<A, B>(
    from: &[(String, A)],
    to: &[(String, B)],
    position: usize,
) -> Option<usize> {
    let find = |name: &str| from.iter().position(|(field, _)| field.eq_ignore_ascii_case(name));
    if to.iter().all(|(name, _)| find(name).is_some()) {
        return find(&to[position].0);
    }
    find(&crate::types::positional_name(position)).filter(|&source| source == position)
}

fn share() -> Step {
    Box::new(|input, out| {
        out.share(input);
        Ok(())
    })
}

fn nulls() -> Step {
    Box::new(|input, out| {
        out.clear();
        (0..input.len()).for_each(|_| out.push_null());
        Ok(())
    })
}

/// Casts a nested value. Each part is the index of a child of the input, and that child's cast.
fn nested(parts: Vec<(usize, Conversion)>) -> Step {
    Box::new(move |input, out| {
        out.share_own(input);
        let mut children = parts.iter().zip(&mut out.children);
        children
            .try_for_each(|((source, part), child)| part.apply(&input.children()[*source], child))
    })
}

/// Keys that change may become NULL, or equal, so then the maps are written anew.
fn map(keeps_keys: bool, keys: Conversion, values: Conversion) -> Step {
    let entries = nested(vec![(0, keys), (1, values)]);
    if keeps_keys {
        return entries;
    }
    Box::new(move |input, out| {
        let mut cast = Column::new(out.sql_type());
        entries(input, &mut cast)?;
        out.clear();
        let mut maps = cast.iter::<Map<Option<AnyType>, Option<AnyType>>>();
        maps.try_for_each(|map| out.push(map.map(MapOf)))
    })
}

/// Replaces `out` with a cast that may give NULL or text, a row at a time.
#[inline]
fn each_row<'a, T: Element<'a>, R: Ret>(
    input: &'a Column,
    out: &mut Column,
    cast: impl Fn(T) -> Option<R>,
) -> Result<()> {
    out.clear();
    input.iter::<T>().try_for_each(|value| out.push(value.and_then(&cast)))
}

/// The step that casts every row of type `$from` with `$cast`, which gives an `Option`.
macro_rules! by_row {
    ($from:ty, $cast:expr) => {
        Box::new(move |input: &Column, out: &mut Column| {
            $crate::convert::each_row::<$from, _>(input, out, $cast)
        }) as Step
    };
}
use by_row;
