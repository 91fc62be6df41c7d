//! Each of the crate's modules uses only those below it.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

/// From the bottom up.
const MODULES: &str = "allocator activity error panic cpu digits types context decimal time column \
    shape data text arrow whole convert encoding argument signature kernel function \
    call params state loops declare driver bind registry";

/// The code of a file, or of all the files in a folder, without comments.
fn code(path: &Path) -> String {
    if path.is_dir() {
        return fs::read_dir(path).unwrap().map(|entry| code(&entry.unwrap().path())).collect();
    }
    let text = fs::read_to_string(path).unwrap();
    text.lines().filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n")
}

/// The names that a path begins with: one, or those of a `{…}` list.
fn first_names(path: &str) -> Vec<&str> {
    let items = path
        .strip_prefix('{')
        .map_or(vec![path], |list| list[..list.find('}').unwrap()].split(',').collect());
    let is_end = |letter: char| !letter.is_alphanumeric() && letter != '_';
    items
        .into_iter()
        .filter_map(|item| item.trim().split(is_end).next())
        .filter(|name| !name.is_empty())
        .collect()
}

#[test]
fn no_module_uses_one_above_it() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let modules: Vec<_> = MODULES.split_whitespace().collect();
    assert_eq!(fs::read_dir(&source).unwrap().count(), modules.len() + 1, "list each module");

    let root = code(&source.join("lib.rs"));
    let mut levels: BTreeMap<_, _> = modules.iter().copied().zip(0..).collect();
    for export in root.split("pub use self::").skip(1) {
        let (module, names) = export.split_once("::").unwrap();
        let level = levels[module];
        levels.extend(first_names(names).into_iter().map(|name| (name, level)));
    }

    let mut upward = Vec::new();
    for (level, module) in modules.iter().enumerate() {
        let folder = source.join(module);
        let code = code(&if folder.is_dir() { folder } else { folder.with_extension("rs") });
        let used = code.split("crate::").skip(1).flat_map(first_names);
        upward.extend(
            used.filter(|name| levels[name] > level).map(|name| format!("{module} uses {name}")),
        );
    }
    assert!(upward.is_empty(), "{upward:#?}");
}
