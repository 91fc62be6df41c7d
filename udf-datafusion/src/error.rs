//! Carries a function's error through DataFusion, with its kind.

use std::fmt;

use datafusion::error::DataFusionError;
use udfkit_core::Error;

#[derive(Debug)]
struct FunctionError(Error);

impl fmt::Display for FunctionError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl std::error::Error for FunctionError {}

pub(crate) fn external(error: Error) -> DataFusionError {
    DataFusionError::External(Box::new(FunctionError(error)))
}

/// The error of a udfkit function that made a query fail, if one did.
pub fn cause(error: &DataFusionError) -> Option<&Error> {
    let DataFusionError::External(root) = error.find_root() else { return None };
    root.downcast_ref().map(|FunctionError(error)| error)
}
