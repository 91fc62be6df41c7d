//! What each of the three attributes takes.

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Scalar,
    Aggregate,
    Table,
}

impl Kind {
    pub const ALL: [Self; 3] = [Self::Scalar, Self::Aggregate, Self::Table];

    pub fn attribute(self) -> &'static str {
        match self {
            Self::Scalar => "#[udf]",
            Self::Aggregate => "#[udaf]",
            Self::Table => "#[udtf]",
        }
    }

    pub fn options(self) -> &'static [&'static str] {
        match self {
            Self::Scalar => {
                &["name", "aliases", "class", "volatile", "return_type", "argument_types", "crate"]
            }
            Self::Aggregate => {
                &["name", "aliases", "class", "state", "return_type", "argument_types", "crate"]
            }
            Self::Table => {
                &["name", "aliases", "class", "volatile", "columns", "argument_types", "crate"]
            }
        }
    }

    /// The method that takes the SQL arguments, and may be overloaded.
    pub fn row_method(self) -> &'static str {
        self.methods()[0]
    }

    /// The methods that an `impl` must have.
    pub fn required_methods(self) -> &'static [&'static str] {
        &self.methods()[..if self == Self::Aggregate { 3 } else { 1 }]
    }

    pub fn methods(self) -> &'static [&'static str] {
        match self {
            Self::Scalar => &[
                "evaluate",
                "evaluate_batch",
                "initialize",
                "return_type",
                "argument_types",
                "display",
            ],
            Self::Aggregate => &[
                "iterate",
                "merge",
                "terminate",
                "initialize",
                "migrate",
                "return_type",
                "argument_types",
                "display",
            ],
            Self::Table => {
                &["process", "close", "initialize", "columns", "argument_types", "display"]
            }
        }
    }
}

/// How a method is written.
pub fn example(method: &str) -> &'static str {
    match method {
        "evaluate" => "fn evaluate(x: i32) -> i32",
        "evaluate_batch" => "fn evaluate_batch(batch: &Batch) -> Option<Column>",
        "iterate" => "fn iterate(&mut self, x: f64)",
        "merge" => "fn merge(&mut self, other: Self)",
        "terminate" => "fn terminate(&self) -> f64",
        "migrate" => "fn migrate(old: OldState) -> Self",
        "process" => "fn process(&mut self, x: i32) -> impl Iterator<Item = i32>",
        "close" => "fn close(&mut self) -> impl Iterator<Item = i32>",
        "initialize" => "fn initialize(call: &Call) -> Result<Self>",
        "return_type" => "fn return_type(call: &Call) -> Result<SqlType>",
        "argument_types" => "fn argument_types(call: &Call) -> Result<Vec<SqlType>>",
        "columns" => "fn columns(call: &Call) -> Result<Vec<(String, SqlType)>>",
        _ => "fn display(args: &[&str]) -> String",
    }
}
