//! The Java function, and a copy of the port's JAR that can share a session with it.

use std::collections::HashSet;
use std::fs::{self, File};
use std::path::Path;

use udfkit_core::{Error, FunctionInfo, Result};
use zip::{ZipArchive, ZipWriter};

/// A `--java`.
#[derive(Clone, Debug, PartialEq)]
pub struct JavaClass {
    jars: Vec<String>,
    pub name: String,
}

impl JavaClass {
    pub fn parse(text: &str) -> Result<Self, String> {
        let (jars, name) = text.rsplit_once(':').unwrap_or(("", text));
        let is_identifier = |part: &str| {
            !part.is_empty() && part.chars().all(|c| c.is_alphanumeric() || "_$".contains(c))
        };
        if !name.split('.').all(is_identifier) || name.ends_with(".jar") {
            return Err("expected a JAR and a class, such as old.jar:com.acme.Slugify".into());
        }
        let jars = jars.split(',').filter(|jar| !jar.is_empty()).map(str::to_owned).collect();
        Ok(Self { jars, name: name.to_owned() })
    }
}

/// Spark reads a JAR's path as a URL, and keeps one JAR of each name. So local ones are copied.
pub fn jars_for_spark(classes: &[JavaClass], scratch: &Path) -> Result<Vec<String>> {
    let mut seen = HashSet::new();
    let jars = classes.iter().flat_map(|class| &class.jars).filter(|&jar| seen.insert(jar));
    let prepare = |(index, jar): (usize, &String)| {
        if jar.contains("://") {
            return Ok(jar.clone());
        }
        let copy = scratch.join(format!("java-{index}.jar"));
        fs::copy(jar, &copy).map_err(|error| Error::new(error).context(jar))?;
        ZipArchive::new(File::open(&copy)?).map_err(|error| Error::new(error).context(jar))?;
        Ok(copy.display().to_string())
    };
    jars.enumerate().map(prepare).collect()
}

/// A port often keeps its original's class name. With both on the class path, Spark would compare
/// one with itself. The comparison calls Rust without those classes, so they are left out.
pub fn copy_without_classes(jar: &Path, functions: &[FunctionInfo], copy: &Path) -> Result<()> {
    let classes = functions.iter().filter_map(|function| function.class.as_ref());
    let classes: HashSet<_> = classes.map(|class| class.replace('.', "/") + ".class").collect();
    let mut source = ZipArchive::new(File::open(jar)?)?;
    let mut target = ZipWriter::new(File::create(copy)?);
    for index in 0..source.len() {
        let entry = source.by_index_raw(index)?;
        if !classes.contains(&*entry.name()?) {
            target.raw_copy_file(entry)?;
        }
    }
    target.finish()?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_class_follows_the_last_colon() {
        let parsed = JavaClass::parse("hdfs://nn:8020/old.jar,lib.jar:a.Outer$Inner").unwrap();
        assert_eq!(parsed.jars, ["hdfs://nn:8020/old.jar", "lib.jar"]);
        assert_eq!(parsed.name, "a.Outer$Inner");
        assert!(JavaClass::parse("a.B").unwrap().jars.is_empty());
        for text in ["old.jar", "old.jar:", "old.jar:a.B' USING JAR 'c", "a..B"] {
            assert!(JavaClass::parse(text).is_err(), "{text}");
        }
    }
}
