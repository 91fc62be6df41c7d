//! `test_examples!` finds every `sql` block of a crate.

use std::fs;

use udfkit::prelude::*;
use udfkit_eval::testing::Caller;

use crate::support::assert_fails;

udfkit::test_examples!();

#[doc = concat!("```sql\nSELECT ", "documented_by_macro();\n-- 1\n```")]
#[udf]
fn documented_by_macro() -> i32 {
    1
}

/// Runs the examples of a crate that has these files, from the last of them.
fn test_crate(files: &[(&str, &str)]) {
    let package = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = package.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    let file = files[files.len() - 1].0;
    Caller { package: "made-up", folder: package.path(), krate: "made_up", file }
        .test_examples(None);
}

/// A block whose answer is wrong.
fn wrong(margin: &str, number: u8) -> String {
    format!("{margin} ```sql\n{margin} SELECT {number};\n{margin} -- 0\n{margin} ```\n")
}

#[test]
fn blocks_are_found_on_every_kind_of_item_and_in_every_module() {
    let root = format!(
        "{}#![doc = include_str!(\"../README.md\")]\n{}struct S {{\n{} x: i32 }}\n\
         mod a; mod b {{ pub mod c; }} #[path = \"other.rs\"] mod d; #[cfg(test)] mod tests;",
        wrong("//!", 1),
        wrong("///", 2),
        wrong("///", 3),
    );
    let files = [
        ("src/lib.rs", &*root),
        ("README.md", &wrong("", 4)),
        ("src/a.rs", "mod e;"),
        ("src/a/e/mod.rs", &format!("/**\n{} */ fn f() {{}}", wrong(" *", 5))),
        ("src/b/c.rs", &format!("m! {{\n{} f }}", wrong("///", 6))),
        ("src/other.rs", &wrong("//!", 7)),
        ("src/unused.rs", &wrong("//!", 8)),
        ("src/tests.rs", &format!("const TEXT: &str = \"\n{}\";", wrong("///", 9))),
    ];
    assert_fails(|| test_crate(&files), &["7 of 7 SQL examples failed", "src/lib.rs:6: SELECT 2;"]);
}

#[test]
fn a_crate_without_examples_fails() {
    let ignored =
        "/// ```sql,ignore\n/// SELECT 1;\n/// ```\n/// ```text\n/// x\n/// ```\nstruct S;";
    assert_fails(|| test_crate(&[("src/lib.rs", ignored)]), &["no ```sql block"]);
}

#[test]
fn a_block_is_a_script_with_results_and_comments() {
    let block = "```sql\n-- A comment.\nSET hivevar:n=2;\nSELECT ${n},\n-- Another.\n'a';\n-- 2  a\n\n\
                 SELECT explode(array('', 'b'));\n--\n-- b\nSELECT 1 WHERE ${n} = 1;\n```";
    let root = ("src/main.rs", "#![doc = include_str!(\"a.md\")]");
    test_crate(&[("src/a.md", block), root]);
    let has_rows = block.replace("= 1;", "= 2;");
    assert_fails(|| test_crate(&[("src/a.md", &has_rows), root]), &["expected: no rows"]);
}

#[test]
fn only_an_example_under_a_cfg_may_lack_its_function() {
    let right = "/// ```sql\n/// SELECT 0;\n/// -- 0\n/// ```\nstruct S;\n";
    let absent = "/// ```sql\n/// SELECT absent();\n/// ```\n";
    let gated = format!("{right}{absent}#[cfg(feature = \"x\")] fn absent() {{}}");
    test_crate(&[("src/lib.rs", &gated)]);
    let after = format!("#[cfg(test)] {right}{absent}fn absent() {{}}");
    assert_fails(|| test_crate(&[("src/lib.rs", &after)]), &["Invalid function `absent`"]);
}
