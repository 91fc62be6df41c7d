//! Each function's class for Hive and Spark, and the statements that register them. A class is never
//! told its SQL name, so each function needs its own, which passes the name to the shim.

use std::io::{Seek, Write};
use std::path::PathBuf;

use udfkit_core::{FunctionInfo, Kind, Result};
use udfkit_plugin::{Manifest, jar};

use super::archive::Contents;
use super::class_file::{
    ALOAD_0, ClassFile, Element, INVOKE_SPECIAL, RETURN, class_name, internal_name,
};
use super::output::Output;
use super::shim::Engines;

const DESCRIPTION: &str = "org/apache/hadoop/hive/ql/exec/Description";
const UDF_TYPE: &str = "org/apache/hadoop/hive/ql/udf/UDFType";
const VECTORIZED: &str = "org/apache/hadoop/hive/ql/exec/vector/VectorizedExpressions";
/// The classes of `VectorCalls.java`, in the order that Hive must try them.
const VECTOR_CALLS: &str =
    "Project0 Project1 Project2 Project3 Filter0 Filter1 Filter2 Filter3 Unmatched";

/// Writes the JAR and its scripts, whose names start with `stem`, and returns the JAR's path.
pub fn write(output: &mut Output, stem: &str, contents: &Contents) -> Result<PathBuf> {
    let manifest = contents.manifest;
    let jar = output.add(&format!("{stem}.jar"), |file| write_jar(file, contents))?;
    let sql = output.add_bytes(&format!("{stem}.sql"), session_script(manifest))?;
    output.add_bytes(&format!("{stem}.permanent.sql"), permanent_script(manifest))?;
    let count =
        manifest.functions.iter().filter(|function| !super::is_version_function(function)).count();
    eprintln!("Functions: {count}, registered by {}", sql.display());
    eprintln!("Spark catalog: {}.Catalog", jar::package(&manifest.name).replace('/', "."));
    Ok(jar)
}

pub fn write_jar(out: impl Write + Seek, contents: &Contents) -> Result<()> {
    let package = jar::package(&contents.manifest.name);
    let classes = contents.manifest.functions.iter().map(|function| class(function, &package));
    contents.write(out, Engines::HiveAndSpark, &classes.collect::<Result<Vec<_>>>()?)
}

/// Returns the name of the class's file, and its contents.
fn class(function: &FunctionInfo, package: &str) -> Result<(String, Vec<u8>)> {
    let name = internal_name(function)?;
    let base = match function.kind {
        Kind::Scalar => format!("{package}/hive/HiveScalar"),
        Kind::Aggregate => format!("{package}/hive/HiveAggregate"),
        Kind::Table => format!("{package}/hive/HiveTable"),
    };
    let mut class = ClassFile::new(&name, &base);
    let push_name = class.push_string(&function.name);
    let construct = class.invoke(INVOKE_SPECIAL, &base, "<init>", "(Ljava/lang/String;)V");
    class.method("<init>", "()V", 2, &[&[ALOAD_0], &*push_name, &construct, &[RETURN]].concat());

    // Hive puts the registered name in place of _FUNC_.
    let mut lines: Vec<_> =
        function.signatures.iter().map(|signature| format!("_FUNC_{signature}")).collect();
    lines.push(function.summary());
    let details = details(&function.doc);
    class.annotate(
        DESCRIPTION,
        &[
            ("name", Element::Text(&function.name)),
            ("value", Element::Text(lines.join("\n").trim_end())),
            ("extended", Element::Text(&details)),
        ],
    );
    class.annotate(UDF_TYPE, &[("deterministic", Element::Flag(!function.volatile))]);
    if function.kind == Kind::Scalar {
        let in_package = |call| format!("{package}/hive/VectorCalls${call}");
        let calls: Vec<_> = VECTOR_CALLS.split(' ').map(in_package).collect();
        class.annotate(VECTORIZED, &[("value", Element::Classes(&calls))]);
    }
    Ok((format!("{name}.class"), class.finish()))
}

/// What follows a doc comment's summary, as plain text. A code block is indented instead of fenced,
/// and Rust code loses the lines that rustdoc hides.
pub fn details(doc: &str) -> String {
    let is_fence = |line: &str| line.trim_start().starts_with("```");
    let mut language = None;
    let mut text = String::new();
    for line in doc.lines().skip_while(|line| !line.trim().is_empty() && !is_fence(line)) {
        let is_hidden = line.trim() == "#" || line.trim_start().starts_with("# ");
        match language {
            None if is_fence(line) => language = Some(line.trim().trim_start_matches('`')),
            None => text += &format!("{line}\n"),
            Some(_) if is_fence(line) => language = None,
            Some("" | "rust" | "no_run" | "ignore") if is_hidden => {}
            Some(_) => text += &format!("  {line}\n"),
        }
    }
    text.trim_matches('\n').to_owned()
}

fn session_script(manifest: &Manifest) -> String {
    let head = "in a session: pass --hivevar jar=PATH.\nADD JAR ${hivevar:jar};";
    script(manifest, head, |name, class| {
        format!("CREATE TEMPORARY FUNCTION {name} AS '{class}';\n")
    })
}

fn permanent_script(manifest: &Manifest) -> String {
    let head = "in the current database, in place of any of the same names:\n\
        -- pass --hivevar jar=URI, where every session can read the JAR.";
    script(manifest, head, |name, class| {
        format!(
            "DROP FUNCTION IF EXISTS {name};\nCREATE FUNCTION {name} AS '{class}' USING JAR '${{hivevar:jar}}';\n"
        )
    })
}

/// `register` gets each quoted name, with its class.
fn script(manifest: &Manifest, head: &str, register: impl Fn(&str, &str) -> String) -> String {
    let mut script =
        format!("-- Registers the functions of {} {} {head}\n", manifest.name, manifest.version);
    for function in &manifest.functions {
        for name in function.names() {
            script += &register(&format!("`{}`", name.replace('`', "``")), class_name(function));
        }
    }
    script
}

#[cfg(test)]
mod tests {
    #[test]
    fn details_have_no_fences_and_no_hidden_lines() {
        let doc =
            "Sums.\nWell.\n```sql\nSELECT 1\n# kept\n```\n\nIn Rust:\n```\n# use a;\nsum()\n```";
        assert_eq!(super::details(doc), "  SELECT 1\n  # kept\n\nIn Rust:\n  sum()");
    }
}
