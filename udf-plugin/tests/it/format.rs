//! Version 1 of the interface, which libraries that are already built rely on. A change that fails
//! here needs a new `abi::VERSION`.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use udfkit_core::Plan;
use udfkit_plugin::Manifest;
use udfkit_plugin::abi::{self, BindRequest};

use crate::probes;

/// `stored` can still be read, and all of it is still written.
#[track_caller]
fn is_kept<T: Serialize + DeserializeOwned>(stored: Value) {
    let read: T = serde_json::from_value(stored.clone()).unwrap();
    assert_eq!(serde_json::to_value(read).unwrap(), stored);
}

#[test]
fn the_messages_keep_their_json() {
    let function = json!({
        "name": "f", "aliases": ["g"], "class": "a.F", "kind": "aggregate", "doc": "Text.",
        "signatures": [{"parameters": [["x", "int"]], "variadic": false, "result": "int"}],
        "volatile": false, "builtin": false, "origin": "a::F",
    });
    is_kept::<Manifest>(json!({"name": "a", "version": "1.2.3", "functions": [function]}));
    let context = json!({"config": {"key": "value"}, "files": ["/data"], "string_views": true});
    is_kept::<BindRequest>(
        json!({"function": 0, "arguments": [["map<string,int>", "m"]], "context": context, "log_level": 2}),
    );
    is_kept::<Plan>(json!({
        "signature": "f(x int) -> int", "parameter_types": ["int"], "result_type": "decimal(10,2)", "state_type": "binary",
        "lazy": [false], "sees_null": [false], "pure": true, "stateful": false, "string_views": false, "display": null,
    }));
}

#[test]
#[cfg(target_pointer_width = "64")]
fn the_structs_keep_their_sizes() {
    let sizes = [
        size_of::<abi::Interface>(),
        size_of::<abi::RawColumn>(),
        size_of::<abi::RawBatch>(),
        size_of::<abi::RawGroups>(),
        size_of::<abi::RawRows>(),
        size_of::<abi::LazyValue>(),
        size_of::<abi::Status>(),
    ];
    assert_eq!((abi::VERSION, sizes), (1, [112, 160, 48, 24, 72, 176, 32]));
}

#[test]
fn the_manifest_lists_the_crates_functions_and_no_built_ins() {
    let library = probes();
    let Manifest { name, version, functions } = library.manifest();
    assert_eq!(
        (name.as_str(), version.as_str()),
        ("udfkit_probes_plugin", env!("CARGO_PKG_VERSION"))
    );
    assert!(functions.iter().all(|info| info.origin.starts_with("udfkit_probes_plugin::")));
    assert_eq!(library.class("com.example.Echo").unwrap().info().aliases, ["same"]);
    let or_else = library.class("udfkit_probes_plugin.OrElse").unwrap().info();
    assert_eq!(or_else.summary(), "`first`, or else `second`, which is computed only then.");
    assert_eq!(or_else.signatures[0].to_string(), "(first string, second string) -> string");
}
