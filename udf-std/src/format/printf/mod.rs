//! `printf`.

mod template;

use udfkit::prelude::*;
use udfkit::text::write_double;

use self::template::{Specifier, Template, Time};
use super::digits::{Digits, Layout};
use crate::coercion::require_primitives;
use crate::datetime::Zone;
use crate::java_text::push_java_text;

struct Printf(Zone);

/// Fills in a format string of `java.util.Formatter`.
///
/// ```sql
/// SELECT printf('%-4s|%05d|%,.2f', 'ab', 42, 1234.5);
/// -- ab  |00042|1,234.50
/// ```
#[udf(argument_types = require_primitives)]
impl Printf {
    fn initialize(call: &Call) -> Result<Self> {
        Ok(Self(Zone::of(call)?))
    }

    fn evaluate(
        &self,
        format: Parsed<Template>,
        arguments: Variadic<Option<AnyType>>,
        out: &mut Text,
    ) -> Result<()> {
        for (text, specifier) in &format.specifiers {
            out.push_str(text);
            let value = match specifier.argument {
                Some(place) if place < arguments.len() => arguments.get(place).flatten(),
                Some(_) => {
                    return Err(Error::new("the format wants more arguments than are given"));
                }
                None => None,
            };
            Field { specifier, value: value.map(|value| value.view()), zone: self.0 }.write(out)?;
        }
        out.push_str(&format.tail);
        Ok(())
    }
}

struct Field<'a> {
    specifier: &'a Specifier,
    value: Option<View<'a>>,
    zone: Zone,
}

impl Field<'_> {
    fn write(&self, out: &mut Text) -> Result<()> {
        let start = out.len();
        let is_number = self.write_bare(0, out)?;
        if self.specifier.width == 0 {
            return Ok(());
        }
        let padding = self.specifier.width.saturating_sub(out.as_str()[start..].chars().count());
        if padding == 0 || self.specifier.has(b'-') {
            return out.push_repeated(" ", padding);
        }
        // The padding depends on the length, which is known only now, so the value is written again.
        out.truncate(start);
        let zeros = if is_number && self.specifier.has(b'0') { padding } else { 0 };
        out.push_repeated(" ", padding - zeros)?;
        self.write_bare(zeros, out).map(drop)
    }

    /// Writes the value with `zeros` before its digits, and says whether it has digits.
    fn write_bare(&self, zeros: usize, out: &mut Text) -> Result<bool> {
        let start = out.len();
        let is_number = self.convert(zeros, out)?.ok_or_else(|| {
            let conversion = char::from(self.specifier.conversion);
            Error::new(format!("%{conversion} does not suit its argument"))
        })?;
        if let Some(precision) = self.specifier.precision
            && (self.value.is_none() || b"sb".contains(&self.specifier.conversion))
        {
            out.truncate(start + Str::from(&out[start..]).split_at_char(precision).0.len());
        }
        if self.specifier.upper_case && out.as_str()[start..].contains(char::is_lowercase) {
            let upper = out.as_str()[start..].to_uppercase();
            out.truncate(start);
            out.push_str(&upper);
        }
        Ok(is_number)
    }

    /// `None` if the conversion does not take such a value.
    fn convert(&self, zeros: usize, out: &mut Text) -> Result<Option<bool>> {
        let written = match (self.specifier.conversion, &self.value) {
            (b'%', _) => out.write_char('%').ok(),
            (b'n', _) => out.write_char('\n').ok(),
            (b'b', None | Some(View::Boolean(false))) => out.write_str("false").ok(),
            (b'b', _) => out.write_str("true").ok(),
            (_, None) => out.write_str("null").ok(),
            // Hive hands Java's formatter a double in place of a decimal.
            (b's', Some(View::Decimal(number))) => write_double(number.to_f64(), out).ok(),
            (b's', Some(value)) => push_java_text(value, out).ok(),
            (b't', Some(value)) => self.time(value, out),
            (b'c', Some(value)) => integer(value)
                .and_then(|(code, _)| char::from_u32(code.try_into().ok()?))
                .map(|c| out.push(c)),
            (b'd' | b'x' | b'o', Some(value)) => {
                let written =
                    integer(value).map(|(number, bits)| self.integer(number, bits, zeros, out));
                return Ok(written.transpose()?.map(|()| true));
            }
            (_, Some(value)) => {
                return floating(value).map(|number| self.floating(number, zeros, out)).transpose();
            }
        };
        Ok(written.map(|()| false))
    }

    fn time(&self, value: &View, out: &mut Text) -> Option<()> {
        let local = match *value {
            View::Timestamp(timestamp) => timestamp.into(),
            View::Date(date) => NaiveDateTime::from(date).into(),
            View::BigInt(millis) => self.zone.at_millis(millis)?,
            _ => return None,
        };
        match self.specifier.time.as_ref()? {
            Time::Pattern(pattern) => pattern.write_local(local, self.zone, out),
            Time::Epoch(unit) => {
                let fraction = i64::from(local.nanos()) * unit / 1_000_000_000;
                out.push_str(
                    itoa::Buffer::new().format(self.zone.to_epoch(local) * unit + fraction),
                );
                Some(())
            }
        }
    }

    fn integer(&self, number: i64, bits: u32, zeros: usize, out: &mut Text) -> Result<()> {
        if self.specifier.conversion == b'd' {
            return self.signed(number < 0, zeros, out, |out| {
                Digits::of_decimal(number.into()).write(self.layout(0), out)
            });
        }
        let is_hex = self.specifier.conversion == b'x';
        if self.specifier.has(b'#') {
            out.push_str(if is_hex { "0x" } else { "0" });
        }
        out.push_repeated("0", zeros)?;
        let unsigned = number as u64 & u64::MAX >> (64 - bits);
        match (is_hex, self.specifier.upper_case) {
            (true, true) => write!(out, "{unsigned:X}"),
            (true, false) => write!(out, "{unsigned:x}"),
            (false, _) => write!(out, "{unsigned:o}"),
        }?;
        Ok(())
    }

    fn floating(&self, number: f64, zeros: usize, out: &mut Text) -> Result<bool> {
        if number.is_nan() {
            out.push_str("NaN");
            return Ok(false);
        }
        self.signed(number.is_sign_negative(), zeros, out, |out| {
            if number.is_infinite() {
                out.push_str("Infinity");
                return Ok(());
            }
            let precision = self.specifier.precision.unwrap_or(6);
            out.reserve(precision)?;
            let (digits, precision) = (Digits::shortest(number), precision as i32);
            let places = match self.specifier.conversion {
                b'f' => return digits.half_up(precision).write(self.layout(precision), out),
                b'e' => precision,
                _ => (precision - 1).max(0),
            };
            let digits = digits.half_up(places - digits.magnitude());
            let power = digits.magnitude();
            if self.specifier.conversion == b'g' && (-4..=places).contains(&power) {
                return digits.write(self.layout(places - power), out);
            }
            digits.shifted(-power).write(self.layout(places), out)?;
            write!(out, "e{power:+03}")?;
            Ok(())
        })?;
        Ok(number.is_finite())
    }

    fn signed(
        &self,
        negative: bool,
        zeros: usize,
        out: &mut Text,
        digits: impl FnOnce(&mut Text) -> Result<()>,
    ) -> Result<()> {
        let (before, after) = match negative {
            true if self.specifier.has(b'(') => ("(", ")"),
            true => ("-", ""),
            false if self.specifier.has(b'+') => ("+", ""),
            false if self.specifier.has(b' ') => (" ", ""),
            false => ("", ""),
        };
        out.push_str(before);
        out.push_repeated("0", zeros)?;
        digits(out)?;
        out.push_str(after);
        Ok(())
    }

    fn layout(&self, places: i32) -> Layout {
        Layout {
            least_whole_digits: 1,
            least_places: places as usize,
            group: if self.specifier.has(b',') { 3 } else { 0 },
            always_point: self.specifier.has(b'#'),
        }
    }
}

/// A whole number, and the bits of its type.
fn integer(value: &View) -> Option<(i64, u32)> {
    match *value {
        View::TinyInt(number) => Some((number.into(), 8)),
        View::SmallInt(number) => Some((number.into(), 16)),
        View::Int(number) => Some((number.into(), 32)),
        View::BigInt(number) => Some((number, 64)),
        _ => None,
    }
}

fn floating(value: &View) -> Option<f64> {
    match *value {
        View::Float(number) => Some(number.into()),
        View::Double(number) => Some(number),
        View::Decimal(number) => Some(number.to_f64()),
        _ => None,
    }
}
