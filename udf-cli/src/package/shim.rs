//! Copies the compiled Java shim into a crate's own Java package.

use std::io::{Cursor, Read};

use udfkit_core::Result;
use zip::ZipArchive;

use super::class_file;

/// What `mvn package` builds from `udf-jvm/shim`.
pub const SHIM: &[u8] = include_bytes!("../../shim.jar");
const SHIM_PACKAGE: &str = "udfkit/shim";
/// The text in `Versions.java` that stands for the id of the JAR's contents.
const BUILD_PLACEHOLDER: &str = "@udfkit.build@";

/// The classes of Scala 2.13 that Spark's signatures name, and what 2.12 has in their place.
const SCALA_2_12: [(&str, &str); 3] = [
    ("scala/collection/immutable/Seq", "scala/collection/Seq"),
    ("scala/collection/immutable/IndexedSeq", "scala/collection/IndexedSeq"),
    ("scala/collection/IterableOnce", "scala/collection/TraversableOnce"),
];

/// The engines that a JAR is for.
#[derive(Clone, Copy, PartialEq)]
pub enum Engines {
    HiveAndSpark,
    Hetu,
}

impl Engines {
    fn need(self, entry: &str) -> bool {
        let is_in = |package: &str| entry.starts_with(&format!("{SHIM_PACKAGE}/{package}/"));
        is_in("runtime") || is_in("hetu") == (self == Self::Hetu)
    }
}

/// The shim's classes and service files, as names and contents for the JAR. The package `spark`
/// comes twice: as compiled, for Scala 2.13, and as `spark212`.
pub fn entries(package: &str, build: &str, engines: Engines) -> Result<Vec<(String, Vec<u8>)>> {
    let mut shim = ZipArchive::new(Cursor::new(SHIM))?;
    let mut entries = Vec::new();
    let relocate = |text: &str| rename_package(text, SHIM_PACKAGE, package);
    for index in 0..shim.len() {
        let mut entry = shim.by_index(index)?;
        let name = entry.name()?.to_string();
        if !engines.need(&name) {
            continue;
        }
        let mut bytes = Vec::new();
        entry.read_to_end(&mut bytes)?;
        if name.ends_with(".class") {
            let own = |text: &str| relocate(text).replace(BUILD_PLACEHOLDER, build);
            entries.push((relocate(&name), class_file::rename(&bytes, own)?));
            if for_scala_2_12(&name) != name {
                let twin = |text: &str| relocate(&for_scala_2_12(text));
                entries.push((twin(&name), class_file::rename(&bytes, twin)?));
            }
        } else if name.starts_with("META-INF/services/") && entry.is_file() {
            entries.push((name, relocate(str::from_utf8(&bytes)?).into_bytes()));
        }
    }
    Ok(entries)
}

fn for_scala_2_12(text: &str) -> String {
    let spark = format!("{SHIM_PACKAGE}/spark");
    let text = rename_package(text, &spark, &format!("{spark}212"));
    SCALA_2_12.iter().fold(text, |text, (new, old)| rename_class(&text, new, old))
}

/// Renames a package where it is spelt with slashes, and where with dots.
fn rename_package(text: &str, from: &str, to: &str) -> String {
    let (from, to) = (format!("{from}/"), format!("{to}/"));
    text.replace(&from, &to).replace(&from.replace('/', "."), &to.replace('/', "."))
}

/// Renames a class that is the whole text or part of a descriptor, but no class with a longer name.
fn rename_class(text: &str, from: &str, to: &str) -> String {
    if text == from {
        return to.to_owned();
    }
    text.replace(&format!("L{from};"), &format!("L{to};"))
        .replace(&format!("L{from}<"), &format!("L{to}<"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_twin_renames_whole_classes_only() {
        assert_eq!(
            for_scala_2_12(
                "(Lscala/collection/IterableOnce;Lscala/collection/IterableOnceOps;)Ludfkit/shim/spark/A;"
            ),
            "(Lscala/collection/TraversableOnce;Lscala/collection/IterableOnceOps;)Ludfkit/shim/spark212/A;"
        );
        assert_eq!(for_scala_2_12("udfkit.shim.spark.A"), "udfkit.shim.spark212.A");
    }

    /// A class's constants name every class that it links against, however the source spelt it.
    #[test]
    fn each_engines_package_uses_only_runtime() {
        let forbidden: [(&str, &[&str]); 4] = [
            ("runtime", &["own/hive/", "own/spark/", "own/hetu/", "org/apache/", "scala/"]),
            ("hive", &["own/spark/", "own/hetu/", "org/apache/spark/", "scala/"]),
            ("spark", &["own/hive/", "own/hetu/", "org/apache/hadoop/hive/"]),
            ("hetu", &["own/hive/", "own/spark/", "org/apache/", "scala/"]),
        ];
        let entries = [Engines::HiveAndSpark, Engines::Hetu]
            .map(|engines| entries("own", "", engines).unwrap())
            .concat();
        for (package, others) in forbidden {
            let prefix = format!("own/{package}/");
            assert!(entries.iter().any(|(name, _)| name.starts_with(&prefix)));
            for (name, class) in entries.iter().filter(|(name, _)| name.starts_with(&prefix)) {
                let text = String::from_utf8_lossy(class);
                for other in others {
                    assert!(!text.contains(other), "{name} uses {other}");
                }
            }
        }
    }
}
