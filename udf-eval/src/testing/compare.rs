//! Whether two runs agree, allowing for what a right function may vary.

use udfkit_core::{Result, Value};

/// How often a reference is run again before it is believed to be repeatable.
const REPEATS: usize = 24;

#[derive(Clone, Copy)]
pub(super) enum Precision {
    Exact,
    /// Floats may differ as sums in another order do.
    Rounding,
    /// All numbers may differ by this share of the larger.
    Within(f64),
}

pub(super) enum Verdict {
    Agrees,
    Differs,
    /// The reference does not even agree with itself.
    Unrepeatable,
}

impl Precision {
    /// Judges `got` by `reference`, which `again` computes anew. Where the reference itself lists things
    /// in any order, as a hash table does, order does not count.
    pub fn judge(
        self,
        got: &Option<Value>,
        reference: &Option<Value>,
        again: impl Fn() -> Result<Option<Value>>,
    ) -> Verdict {
        if self.agree(got, reference) {
            return Verdict::Agrees;
        }
        let Ok(repeats) = (0..REPEATS).map(|_| again()).collect::<Result<Vec<_>>>() else {
            return Verdict::Unrepeatable;
        };
        let is_reordered = |other: &Option<Value>| self.agree(&sorted(other), &sorted(reference));
        if repeats.iter().all(|repeat| repeat == reference) {
            Verdict::Differs
        } else if !repeats.iter().all(is_reordered) {
            Verdict::Unrepeatable
        } else if is_reordered(got) {
            Verdict::Agrees
        } else {
            Verdict::Differs
        }
    }

    fn agree(self, a: &Option<Value>, b: &Option<Value>) -> bool {
        let (Some(a), Some(b)) = (a, b) else { return a == b };
        let all = |a: Vec<Option<Value>>, b: Vec<Option<Value>>| {
            a.len() == b.len() && a.iter().zip(&b).all(|(a, b)| self.agree(a, b))
        };
        a == b
            || match (self, a, b) {
                (Self::Exact, ..) => false,
                (Self::Rounding, &Value::Float(a), &Value::Float(b)) => {
                    is_near(a.into(), b.into(), 1e-5, 1e-4)
                }
                (Self::Rounding, &Value::Double(a), &Value::Double(b)) => is_near(a, b, 1e-9, 1e-7),
                (Self::Within(share), ..) if let Some((a, b)) = number(a).zip(number(b)) => {
                    is_near(a, b, share, 1e-7)
                }
                _ => parts(a).zip(parts(b)).is_some_and(|(a, b)| all(a, b)),
            }
    }
}

fn is_near(a: f64, b: f64, share: f64, floor: f64) -> bool {
    (a - b).is_finite() && (a - b).abs() <= floor.max(share * a.abs().max(b.abs()))
}

fn number(value: &Value) -> Option<f64> {
    (!matches!(value, Value::String(_) | Value::Binary(_)))
        .then(|| value.to_string().parse().ok())?
}

/// What a nested value holds, with a map's entries in the order of their keys.
fn parts(value: &Value) -> Option<Vec<Option<Value>>> {
    match value.clone() {
        Value::Array(items) => Some(items),
        Value::Struct(fields) => Some(fields.into_iter().map(|(_, field)| field).collect()),
        Value::Union(tag, value) => {
            Some(vec![Some(tag.to_string().into()), value.map(|value| *value)])
        }
        Value::Map(mut entries) => {
            entries.sort();
            Some(entries.into_iter().flat_map(|(key, value)| [Some(key), value]).collect())
        }
        _ => None,
    }
}

/// The value with every array in it sorted. It serves only for comparing, as maps lose their shape.
fn sorted(value: &Option<Value>) -> Option<Value> {
    let value = value.as_ref()?;
    let Some(parts) = parts(value) else { return Some(value.clone()) };
    let mut parts: Vec<_> = parts.iter().map(sorted).collect();
    if matches!(value, Value::Array(_)) {
        parts.sort();
    }
    Some(Value::Array(parts))
}
