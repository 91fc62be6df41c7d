//! The generated function reference.

use std::path::Path;
use std::{env, fs};

use udfkit_core::{FunctionInfo, Registry};
use udfkit_eval::function_reference;

#[test]
fn the_reference_is_current() {
    let registry = Registry::linked().unwrap();
    let page = function_reference("Built-in functions", registry.functions().map(|f| f.info()));
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs/functions.md");
    if env::var_os("UPDATE_DOCS").is_some() {
        fs::write(&path, &page).unwrap();
    }
    let is_current = fs::read_to_string(path).unwrap() == page;
    assert!(
        is_current,
        "to renew docs/functions.md: UPDATE_DOCS=1 cargo test -p udfkit-conformance"
    );
}

#[test]
fn an_authors_text_stays_text() {
    let trim = Registry::linked().unwrap().get("trim").unwrap().info().clone();
    let doc = "# <b>[a](b)</b> `List<T>`\n---\n\n```sql\nSELECT '````'";
    let page =
        function_reference("<i>", [&FunctionInfo { name: "a`b".into(), doc: doc.into(), ..trim }]);
    for part in [
        "# \\<i\\>\n",
        "### `` a`b ``\n",
        "\\# \\<b\\>\\[a\\](b)\\</b\\> `List<T>`\n\\---\n",
        "`````sql\nSELECT '````'\n`````\n",
    ] {
        assert!(page.contains(part), "{part} is not in:\n{page}");
    }
}
