//! `typeof`.

use udfkit::prelude::*;

struct TypeOf(String);

/// The name of a value's type.
///
/// ```sql
/// SELECT typeof(1), typeof(array('a')), typeof(NULL);
/// -- int	array<string>	void
/// ```
#[udf(name = "typeof")]
impl TypeOf {
    fn initialize(call: &Call) -> Result<Self> {
        Ok(Self(call.given_types()[0].to_string()))
    }

    fn evaluate(&self, _value: Option<AnyType>, out: &mut Text) {
        out.push_str(&self.0);
    }
}
