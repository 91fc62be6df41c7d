//! `format_number`, with the patterns of Java's `DecimalFormat`.

use std::borrow::Cow;
use std::str::FromStr;

use udfkit::prelude::*;

use super::digits::{Digits, Layout};

/// Java writes no more places of a double than this.
const MAX_PLACES: i32 = 340;

struct FormatNumber;

/// Writes a number with commas and so many decimal places (at most 340), or in a pattern of Java's
/// `DecimalFormat`. A tie rounds to the even digit.
///
/// ```sql
/// SELECT format_number(1234567.891, 2), format_number(0.256, '0.0%');
/// -- 1,234,567.89	25.6%
/// ```
#[udf(N = [i64, Decimal, f64], argument_types = widen_integers)]
impl FormatNumber {
    fn evaluate<N: Number>(number: N, places: i32, out: &mut Text) -> Result<()> {
        if places < 0 {
            return Err(Error::new("the number of decimal places is negative"));
        }
        let places = places.min(MAX_PLACES);
        let layout = Layout {
            least_whole_digits: 1,
            least_places: places as usize,
            group: 3,
            always_point: false,
        };
        let affixes = [Affixes::default(), Affixes { prefix: "-".into(), ..Affixes::default() }];
        NumberPattern { affixes, layout, places, power: 0, exponent: None }.write(number, out)
    }

    fn evaluate<N: Number>(
        number: N,
        pattern: Parsed<NumberPattern>,
        out: &mut Text,
    ) -> Result<()> {
        pattern.write(number, out)
    }
}

/// Hive converts neither a string to the number, nor a number to the pattern.
fn widen_integers(call: &Call) -> Result<Vec<SqlType>> {
    let or_integer = |ty: &SqlType, integer| if ty.is_integer() { integer } else { ty.clone() };
    match call.types() {
        [number, _] if number.is_string() => Err(Error::new("the first argument must be a number")),
        [_, places] if places.is_numeric() && !places.is_integer() => {
            Err(Error::new("the second argument must be a whole number or a pattern"))
        }
        [SqlType::Float, places] => Ok(vec![SqlType::Double, or_integer(places, SqlType::Int)]),
        [number, places] => {
            Ok(vec![or_integer(number, SqlType::BigInt), or_integer(places, SqlType::Int)])
        }
        types => Ok(types.to_vec()),
    }
}

trait Number: Copy {
    fn is_negative(self) -> bool;

    /// The number's digits, or else the text that stands for it, such as NaN's.
    fn digits(self) -> Result<Digits, &'static str>;

    /// More exact digits, for when `digits` lies halfway between two roundings.
    fn precise(self) -> Option<Digits> {
        None
    }
}

impl Number for Decimal {
    fn is_negative(self) -> bool {
        self.unscaled() < 0
    }

    fn digits(self) -> Result<Digits, &'static str> {
        Ok(Digits::of_decimal(self))
    }
}

impl Number for i64 {
    fn is_negative(self) -> bool {
        self < 0
    }

    fn digits(self) -> Result<Digits, &'static str> {
        Decimal::from(self).digits()
    }
}

impl Number for f64 {
    fn is_negative(self) -> bool {
        self.is_sign_negative() && !self.is_nan()
    }

    fn digits(self) -> Result<Digits, &'static str> {
        match self {
            _ if self.is_nan() => Err("\u{fffd}"),
            _ if self.is_infinite() => Err("∞"),
            _ => Ok(Digits::shortest(self)),
        }
    }

    fn precise(self) -> Option<Digits> {
        Some(Digits::precise(self))
    }
}

struct NumberPattern {
    /// For positive numbers, and for negative ones.
    affixes: [Affixes; 2],
    layout: Layout,
    places: i32,
    /// 2 for a percentage.
    power: i32,
    exponent: Option<Exponent>,
}

#[derive(Default, PartialEq)]
struct Affixes {
    prefix: Cow<'static, str>,
    suffix: Cow<'static, str>,
}

#[derive(Clone, Copy)]
struct Exponent {
    width: usize,
    /// The most digits to show.
    significant: i32,
    /// The exponent is a multiple of this, as 3 in `##0.0E0`.
    step: i32,
}

impl NumberPattern {
    fn write(&self, number: impl Number, out: &mut Text) -> Result<()> {
        let affixes = &self.affixes[usize::from(number.is_negative())];
        out.push_str(&affixes.prefix);
        let round = |digits: Digits, places| {
            let precise = digits.is_tie(places).then(|| number.precise()).flatten();
            precise.map_or(digits, |precise| precise.shifted(self.power)).half_even(places)
        };
        match (number.digits().map(|digits| digits.shifted(self.power)), self.exponent) {
            (Err(text), _) => out.push_str(text),
            (Ok(digits), None) => round(digits, self.places).write(self.layout, out)?,
            (Ok(digits), Some(Exponent { width, significant, step })) => {
                let whole = if step > 1 { 1 } else { self.layout.least_whole_digits as i32 };
                let digits = round(digits, significant - 1 - digits.magnitude());
                let power = (digits.magnitude() + 1 - whole).div_euclid(step) * step;
                let power = if digits.is_zero() { 0 } else { power };
                let (digits, least_whole_digits) = (digits.shifted(-power), whole as usize);
                // The pattern's zeros count the least digits in all, wherever the point falls.
                let least = self.layout.least_whole_digits + self.layout.least_places;
                let shown = if digits.is_zero() { whole } else { digits.magnitude() + 1 };
                let least_places = least.saturating_sub(shown as usize);
                digits.write(
                    Layout { least_whole_digits, least_places, group: 0, ..self.layout },
                    out,
                )?;
                out.push_str(if power < 0 { "E-" } else { "E" });
                let layout = Layout { least_whole_digits: width, ..Layout::default() };
                Digits::of_decimal(power.into()).write(layout, out)?;
            }
        }
        out.push_str(&affixes.suffix);
        Ok(())
    }
}

impl FromStr for NumberPattern {
    type Err = Error;

    fn from_str(mut pattern: &str) -> Result<Self> {
        let bad = || Error::new("the number pattern is not of the form `#,##0.00`");
        let mut power = 0;
        let (positive, number) = subpattern(&mut pattern, &mut power).ok_or_else(bad)?;
        let negative = match pattern.strip_prefix(';') {
            Some(mut rest) => Some(subpattern(&mut rest, &mut 0).ok_or_else(bad)?.0),
            None if pattern.is_empty() => None,
            None => return Err(bad()),
        };
        let negative =
            negative.filter(|negative| *negative != positive).unwrap_or_else(|| Affixes {
                prefix: format!("-{}", positive.prefix).into(),
                suffix: positive.suffix.clone(),
            });

        let (number, exponent) =
            number.split_once('E').map_or((number, None), |(n, e)| (n, Some(e)));
        let (grouped, fraction) = number.split_once('.').unwrap_or((number, ""));
        let whole = grouped.replace(',', "");
        let (zeros, optional_places) =
            (whole.trim_start_matches('#'), fraction.trim_start_matches('0'));
        let only = |text: &str, wanted| text.chars().all(|c| c == wanted);
        let has_bad_exponent = exponent.is_some_and(|zeros| zeros.is_empty() || !only(zeros, '0'));
        if !only(zeros, '0')
            || !only(optional_places, '#')
            || grouped.ends_with(',')
            || has_bad_exponent
        {
            return Err(bad());
        }
        // Java reads `#.##` as `0.##`, and `.##` as `.0#`.
        let implies_zero = number.contains('.') && number.contains('#') && !number.contains('0');
        let layout = Layout {
            least_whole_digits: zeros.len().max(usize::from(implies_zero && !whole.is_empty())),
            least_places: (fraction.len() - optional_places.len())
                .max(usize::from(implies_zero && whole.is_empty())),
            group: grouped.rfind(',').map_or(0, |comma| grouped.len() - comma - 1),
            always_point: number.ends_with('.'),
        };
        let step = if whole.len() > zeros.len() { whole.len() as i32 } else { 1 };
        let significant = (whole.len() + fraction.len()).max(1) as i32;
        let exponent = exponent.map(|zeros| Exponent { width: zeros.len(), significant, step });
        Ok(Self {
            affixes: [positive, negative],
            layout,
            places: fraction.len() as i32,
            power,
            exponent,
        })
    }
}

/// Takes a prefix, the picture of the number, and a suffix.
fn subpattern<'a>(rest: &mut &'a str, power: &mut i32) -> Option<(Affixes, &'a str)> {
    let prefix = affix(rest, power)?.into();
    let number;
    (number, *rest) = rest.split_at(rest.find(|c| !"#0,.E".contains(c)).unwrap_or(rest.len()));
    Some((Affixes { prefix, suffix: affix(rest, power)?.into() }, number))
}

fn affix(rest: &mut &str, power: &mut i32) -> Option<String> {
    let (mut text, mut quoted) = (String::new(), false);
    while let Some(c) = rest.chars().next().filter(|&c| quoted || !"#0,.;".contains(c)) {
        *rest = &rest[c.len_utf8()..];
        match c {
            '\'' if rest.starts_with('\'') => *rest = &rest[1..],
            '\'' => {
                quoted = !quoted;
                continue;
            }
            '%' if !quoted => *power = 2,
            '‰' if !quoted => *power = 3,
            _ => {}
        }
        text.push(if c == '¤' && !quoted { '$' } else { c });
    }
    (!quoted).then_some(text)
}
