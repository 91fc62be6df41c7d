//! `udfkit package --for python`: a wheel for each platform, which needs no other package.

mod names;
mod stubs;
mod wheel;

use std::io::Cursor;
use std::path::PathBuf;

use serde_json::json;
use udfkit_core::{FunctionInfo, Result};
use udfkit_plugin::{Manifest, jar};

use self::wheel::Wheel;
use super::archive::Contents;
use super::class_file::class_name;
use super::output::Output;
use super::{Libraries, duckdb, functions, is_version_function};
use crate::build::Crate;

macro_rules! sources {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../../../wheel/", $name)))),*] };
}

/// The Python half of every wheel.
const SOURCES: [(&str, &str); 11] = sources![
    "__init__.py",
    "_calls.py",
    "_expressions.py",
    "_library.py",
    "_native.pyi",
    "_numpy.py",
    "_pandas.py",
    "_values.py",
    "duckdb.py",
    "polars.py",
    "spark.py"
];

/// One of a function's names, as Python has it.
struct Export<'a> {
    python_name: String,
    sql_name: &'a str,
    function: &'a FunctionInfo,
    docstring: String,
}

/// `for_jvm` makes the JAR that goes inside, and `modules` has the libraries that Python loads.
pub fn write(
    output: &mut Output,
    source: &Crate,
    for_jvm: &Contents,
    modules: &Libraries,
) -> Result<PathBuf> {
    let manifest = for_jvm.manifest;
    let (package, library_name) = (names::package(&manifest.name)?, duckdb::file_name(manifest)?);
    let exports = exports(manifest);
    let mut jar = Cursor::new(Vec::new());
    functions::write_jar(&mut jar, for_jvm)?;
    let generated = [
        ("_library.json", description(manifest, source, &exports)),
        ("__init__.pyi", stubs::of_package(&exports)),
        ("polars.pyi", stubs::of_expressions(&exports)),
        ("py.typed", String::new()),
    ];

    let mut own = None;
    for (platform, module) in modules {
        let wheel = Wheel::new(package, &manifest.version, source.description(), platform, module)?;
        let path = output.add(&wheel.file_name(), |file| {
            let mut files = wheel.start(file);
            let texts =
                SOURCES.into_iter().chain(generated.iter().map(|(name, text)| (*name, &**text)));
            for (name, text) in texts {
                files.add(name, text.as_bytes())?;
            }
            files.add(&library_name, &*duckdb::extension(module, platform, manifest))?;
            files.add(&format!("{package}.jar"), &**jar.get_ref())?;
            for (name, resource) in for_jvm.resources {
                files.add(&format!("resources/{name}"), std::fs::File::open(resource)?)?;
            }
            files.finish()
        })?;
        own = own.or((*platform == jar::this_platform()).then_some(path));
    }
    Ok(own.expect("this machine always gets a library"))
}

fn exports(manifest: &Manifest) -> Vec<Export<'_>> {
    let functions = manifest.functions.iter().filter(|function| !is_version_function(function));
    let named = functions.flat_map(|function| function.names().map(move |name| (name, function)));
    let is_taken = |name: &str| {
        manifest.functions.iter().any(|function| function.names().any(|own| own == name))
    };
    let export = |(sql_name, function): (_, &'_ FunctionInfo)| {
        let python_name = names::function(sql_name, is_taken);
        let signatures: String = function
            .signatures
            .iter()
            .map(|signature| format!("\n    {sql_name}{signature}"))
            .collect();
        let parts =
            [function.summary(), functions::details(&function.doc), format!("In SQL:{signatures}")];
        (
            python_name,
            parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n"),
        )
    };
    named
        .map(|(sql_name, function)| {
            let (python_name, docstring) = export((sql_name, function));
            Export { python_name, sql_name, function, docstring }
        })
        .collect()
}

/// What `_library.py` reads.
fn description(manifest: &Manifest, source: &Crate, exports: &[Export]) -> String {
    let function = |Export { python_name, sql_name, function, docstring }: &Export| {
        let parameters = function.signatures.iter().map(|signature| {
            signature
                .parameters
                .iter()
                .filter(|it| !it.is_variadic)
                .map(|it| names::parameter(&it.name))
                .collect::<Vec<_>>()
        });
        json!({
            "name": python_name,
            "sql_name": sql_name,
            "kind": function.kind.to_string(),
            "is_pure": function.pure,
            "is_variadic": function.signatures.iter().any(|signature| signature.is_variadic()),
            "doc": docstring,
            "parameters": parameters.collect::<Vec<_>>(),
        })
    };
    let classes = manifest.functions.iter().flat_map(|function| {
        function.names().map(|name| (name.to_owned(), json!(class_name(function))))
    });
    let description = json!({
        "version": manifest.version,
        "doc": source.description(),
        "functions": exports.iter().map(function).collect::<Vec<_>>(),
        "classes": classes.collect::<serde_json::Map<_, _>>(),
    });
    format!("{description:#}\n")
}
