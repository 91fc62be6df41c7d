//! The JSON of this version of the interface, which libraries that are already built rely on. A
//! change that fails here needs a new version. The header does the same for the structs.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use udfkit_core::Plan;
use udfkit_plugin::Manifest;

use crate::probes;

/// `stored` can still be read, and all of it is still written. New fields may join it.
#[track_caller]
fn is_kept<T: Serialize + DeserializeOwned>(stored: &str) {
    fn holds(written: &Value, stored: &Value) -> bool {
        match (written, stored) {
            (Value::Object(written), Value::Object(stored)) => {
                stored.iter().all(|(key, stored)| {
                    written.get(key).is_some_and(|written| holds(written, stored))
                })
            }
            (Value::Array(written), Value::Array(stored)) => {
                written.len() == stored.len()
                    && written.iter().zip(stored).all(|(a, b)| holds(a, b))
            }
            _ => written == stored,
        }
    }
    let written = serde_json::to_value(serde_json::from_str::<T>(stored).unwrap()).unwrap();
    assert!(holds(&written, &serde_json::from_str(stored).unwrap()), "{written}");
}

#[test]
fn the_manifest_and_the_plan_keep_their_json() {
    is_kept::<Manifest>(include_str!("../json/manifest.json"));
    is_kept::<Plan>(include_str!("../json/plan.json"));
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
