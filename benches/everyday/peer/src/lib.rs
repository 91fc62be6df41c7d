//! The everyday functions under arrow-udf. `../run` compiles this crate for the processor at hand.

macro_rules! functions {
    ($($signature:tt $peer:tt $function:item)*) => {
        $(#[arrow_udf::function($signature, output = $peer, visibility = "pub")] $function)*
    };
}

include!("../../functions/src/bodies.rs");
