//! Overload resolution and implicit conversion.

use udfkit::prelude::*;
use udfkit::{Argument, Context, Registry};

use crate::bind;

/// Declares `$name` with these overloads, and `$reversed` with them in the other order.
macro_rules! overloads {
    ($name:ident $reversed:ident: $(($($ty:ty),*))*) => {
        overloads!(@declare $name $(($($ty),*))*);
        overloads!(@reverse $reversed [] $(($($ty),*))*);
    };
    (@reverse $name:ident [$($done:tt)*]) => { overloads!(@declare $name $($done)*); };
    (@reverse $name:ident [$($done:tt)*] $next:tt $($rest:tt)*) => { overloads!(@reverse $name [$next $($done)*] $($rest)*); };
    (@declare $name:ident $(($($ty:ty),*))*) => {
        struct $name;
        #[udf]
        impl $name {
            $(fn evaluate($(_: $ty),*) {})*
        }
    };
}

#[derive(UdfType)]
struct Point {
    x: f64,
    y: f64,
}

overloads!(Ranked Ranked2: (i32) (i64) (Decimal) (f64) (&str) (&[u8]));
overloads!(Floats Floats2: (f32) (f64));
overloads!(Affine Affine2: (f64) (&str));
overloads!(Crossed Crossed2: (i32, i64) (i64, i32));
overloads!(Listed Listed2: (List<i32>) (List<&str>) (Map<&str, f64>) (Point) (bool));
overloads!(Open Open2: (Any, Any) (i64, i64) (List<Any>, Any, Any<1>));
overloads!(Many Many2: (i32) (Variadic<i32>) (Variadic<&str>));

const CASES: &[(&str, &str, &str)] = &[
    ("ranked", "int", "int"),
    ("ranked", "tinyint", "int"),
    ("ranked", "bigint", "bigint"),
    ("ranked", "decimal(2,1)", "decimal(2,1)"),
    ("ranked", "float", "double"),
    ("ranked", "varchar(3)", "varchar(3)"),
    ("ranked", "date", "string"),
    ("ranked", "void", "int"),
    ("ranked", "boolean", "No matching method"),
    ("ranked", "int;int", "No matching method"),
    ("floats", "smallint", "float"),
    ("floats", "int", "double"),
    ("floats", "decimal(2,1)", "double"),
    ("floats", "string", "double"),
    ("floats", "void", "float"),
    ("affine", "int", "double"),
    ("affine", "char(2)", "char(2)"),
    ("crossed", "int;bigint", "int;bigint"),
    ("crossed", "int;int", "Ambiguous method"),
    ("crossed", "void;void", "int;bigint"),
    ("crossed", "bigint;bigint", "No matching method"),
    ("listed", "array<int>", "array<int>"),
    ("listed", "array<double>", "array<string>"),
    ("listed", "array<void>", "array<int>"),
    ("listed", "array<tinyint>", "Ambiguous method"),
    ("listed", "map<int,int>", "map<string,double>"),
    ("listed", "struct<Y:int,x:float>", "struct<x:double,y:double>"),
    ("listed", "struct<col1:int,col2:int>", "struct<x:double,y:double>"),
    ("listed", "struct<x:int,z:int>", "No matching method"),
    ("listed", "struct<x:int>", "No matching method"),
    ("listed", "string", "No matching method"),
    ("open", "int;int", "bigint;bigint"),
    ("open", "int;decimal(2,1)", "decimal(11,1);decimal(11,1)"),
    ("open", "int;string", "string;string"),
    ("open", "void;date", "date;date"),
    ("open", "int;boolean", "No matching method"),
    ("open", "array<int>;double;date", "array<double>;double;date"),
    ("many", "", ""),
    ("many", "tinyint;int", "int;int"),
    ("many", "int;double", "string;string"),
];

#[test]
fn hives_rules_pick_the_overload_in_either_order() {
    for (name, given, expected) in CASES.iter().flat_map(|&(name, given, expected)| {
        ["", "2"].map(|end| (format!("{name}{end}"), given, expected))
    }) {
        let outcome = match bind(&name, given) {
            Ok(bound) => bound
                .plan
                .parameter_types
                .iter()
                .map(SqlType::to_string)
                .collect::<Vec<_>>()
                .join(";"),
            Err(error) => error.to_string().split(" for ").next().unwrap().to_owned(),
        };
        assert_eq!(outcome, expected, "{name}({given})");
    }
}

#[test]
fn a_fixed_arity_wins_a_tie_with_a_variadic() {
    for name in ["many", "many2"] {
        assert_eq!(bind(name, "int").unwrap().plan.signature, format!("{name}(arg1 int) -> void"));
    }
}

#[test]
fn a_call_that_matches_nothing_lists_the_signatures() {
    assert_eq!(
        bind("floats", "boolean;int").unwrap_err().to_string(),
        "No matching method for floats with (boolean, int). Possible choices:\n  floats(arg1 float) -> void\n  floats(arg1 double) -> void"
    );
}

#[test]
fn an_unknown_name_suggests_the_nearest() {
    let message = |name| {
        Registry::linked().unwrap().bind(name, &[], &Context::default()).unwrap_err().to_string()
    };
    assert_eq!(message("RepeatEach"), "Invalid function `RepeatEach`. Did you mean `repeat_each`?");
    assert_eq!(message("crosed"), "Invalid function `crosed`. Did you mean `crossed`?");
    assert!(!message("qqqqqqqq").contains("Did you mean"));
}

#[udf]
fn lengths(list: List<Option<i64>>, map: Map<i32, Point>) -> (i64, i64) {
    (list.iter().count() as i64, map.iter().count() as i64)
}

#[test]
fn constants_with_no_value_fit_any_element_type() {
    let constant = |ty: &str, value| Column::from_values(&ty.parse().unwrap(), [value]).unwrap();
    let lengths = |items| {
        let list = constant("array<string>", Value::Array(items));
        let columns = [list, constant("map<string,string>", Value::Map(Vec::new()))];
        let arguments = columns.clone().map(Argument::constant);
        let bound = Registry::linked()?.bind("lengths", &arguments, &Context::default())?;
        let mut out = Column::new(&bound.plan.result_type);
        bound.scalar()?.evaluate(&Batch::new(1, &columns), &mut out, None)?;
        Result::<_>::Ok(out.iter::<(i64, i64)>().next().flatten())
    };
    assert_eq!(lengths(Vec::new()).unwrap(), Some((0, 0)));
    assert_eq!(lengths(vec![None, None]).unwrap(), Some((2, 0)));
    let error = lengths(vec![None, Some(Value::String("1".into()))]).unwrap_err().to_string();
    assert!(error.contains("with (array<string>, map<string,string>)"), "{error}");
}
