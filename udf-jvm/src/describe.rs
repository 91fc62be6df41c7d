//! What Java is told of the functions and of a plan: their serde forms, as `Tree.java` reads them.

use serde_json::to_value;
use udfkit_core::{Registry, Result};

use crate::call::CallSpec;
use crate::wire::Writer;

/// Each function's `FunctionInfo`, with its summary and its signatures as they print.
pub fn functions(registry: &Registry) -> Result<Vec<u8>> {
    let mut functions = Vec::new();
    for info in registry.functions().map(|function| function.info()) {
        let mut tree = to_value(info)?;
        tree["summary"] = info.summary().into();
        for (index, signature) in info.signatures.iter().enumerate() {
            tree["signatures"][index]["text"] = signature.to_string().into();
        }
        functions.push(tree);
    }
    let mut reply = Writer::default();
    reply.tree(&functions.into());
    Ok(reply.out)
}

/// The call's `Plan`, and then its result type as Java is to hold it.
pub fn plan(call: &CallSpec, registry: &Registry) -> Result<Vec<u8>> {
    let site = call.bind(registry)?;
    let mut reply = Writer::default();
    reply.tree(&to_value(site.plan())?);
    reply.java_type(&call.result_type(site.plan()));
    Ok(reply.out)
}
