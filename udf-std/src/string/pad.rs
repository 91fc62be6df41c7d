//! Repetition and padding.

use udfkit::prelude::*;

use crate::coercion::primitives_as;

/// A string, so many times.
///
/// ```sql
/// SELECT repeat('ab', 3);
/// -- ababab
/// ```
#[udf]
fn repeat(text: &str, times: i32, out: &mut Text) -> Result<()> {
    out.push_repeated(text, times.max(0) as usize)
}

/// So many spaces.
///
/// ```sql
/// SELECT concat('[', space(3), ']');
/// -- [   ]
/// ```
#[udf]
fn space(count: i32, out: &mut Text) -> Result<()> {
    repeat(" ", count, out)
}

fn texts_around_length(call: &Call) -> Result<Vec<SqlType>> {
    Ok(primitives_as(call, |place| (place != 1).then_some(SqlType::String)))
}

/// A string cut to a length, or filled to it on the left. NULL if the filler is empty.
///
/// ```sql
/// SELECT lpad('7', 3, '0');
/// -- 007
/// ```
#[udf(argument_types = texts_around_length)]
fn lpad(text: Str, length: i32, filler: Str, out: &mut Text) -> Result<Option<()>> {
    let Some((kept, missing)) = fit(text, length, filler)? else { return Ok(None) };
    fill(filler, missing, out)?;
    out.push_text(kept);
    Ok(Some(()))
}

/// A string cut to a length, or filled to it on the right. NULL if the filler is empty.
///
/// ```sql
/// SELECT rpad('hi', 5, 'ab');
/// -- hiaba
/// ```
#[udf(argument_types = texts_around_length)]
fn rpad(text: Str, length: i32, filler: Str, out: &mut Text) -> Result<Option<()>> {
    let Some((kept, missing)) = fit(text, length, filler)? else { return Ok(None) };
    out.push_text(kept);
    fill(filler, missing, out).map(Some)
}

/// What stays of `text`, and how many characters are missing.
#[inline(always)]
fn fit<'a>(text: Str<'a>, length: i32, filler: Str) -> Result<Option<(Str<'a>, usize)>> {
    if filler.is_empty() {
        return Ok(None);
    }
    let length = usize::try_from(length).map_err(|_| "the length is negative")?;
    let count = text.char_count();
    let kept = text.split_at_char(length).0;
    Ok(Some((kept, length.saturating_sub(count))))
}

#[inline(always)]
fn fill(filler: Str, count: usize, out: &mut Text) -> Result<()> {
    if filler.len() == 1 {
        return out.push_repeated(&filler, count);
    }
    let period = filler.char_count();
    out.push_repeated(&filler, count / period)?;
    out.push_text(filler.split_at_char(count % period).0);
    Ok(())
}
