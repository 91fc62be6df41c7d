//! `udfkit package --for hetu`: a folder that HetuEngine's loader of Hive functions reads.

mod class;
mod overloads;

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use udfkit_core::{Error, Function, Result};
use udfkit_plugin::{Library, jar};
use zip::ZipArchive;

use self::overloads::Overload;
use super::archive::Contents;
use super::class_file::internal_name;
use super::output::Output;
use super::shim::Engines;

const PROPERTIES: &str = "udf.properties";
const JARS: &str = "data/externalFunctions";

/// Writes the folder `hetu`, lists what is left out of it, and returns its path.
pub fn write(
    output: &mut Output,
    name: &str,
    library: &Library,
    contents: &Contents,
) -> Result<PathBuf> {
    let package = jar::package(&contents.manifest.name);
    let (mut classes, mut registered) = (Vec::new(), BTreeMap::new());
    for function in library.functions() {
        let (info, overloads) = (function.info(), choose_overloads(&**function));
        if !overloads.is_empty() {
            let class = internal_name(info)?;
            classes.push((
                format!("{class}.class"),
                class::write(&class, &package, &info.name, &overloads),
            ));
            let names = info.names().filter(|name| is_one_word(name));
            registered.extend(names.map(|name| (name.to_owned(), class.replace('/', "."))));
        }
    }
    if classes.is_empty() {
        return Err(Error::new(format_args!("HetuEngine can run none of the functions of {name}")));
    }

    let folder = output.folder().join("hetu");
    let jar = output.add(&format!("hetu/{JARS}/{name}.jar"), |file| {
        contents.write(file, Engines::Hetu, &classes)
    })?;
    let mut lines = lines_of_other_jars(&folder, &jar)
        .map_err(|error| error.context(format_args!("cannot read {}", folder.display())))?;
    lines.extend(registered);
    // The loader takes a comment or a blank line for a faulty function.
    let lines: String = lines.iter().map(|(name, class)| format!("{name} {class}\n")).collect();
    output.add_bytes(&format!("hetu/{PROPERTIES}"), lines)?;
    let (kept, all) = (classes.len(), library.functions().len());
    eprintln!("Functions: {kept} of {all}, listed in {}", folder.join(PROPERTIES).display());
    Ok(folder)
}

/// Prints each signature that is left out, with the reason.
fn choose_overloads(function: &dyn Function) -> Vec<Overload> {
    let info = function.info();
    let mut kept = Vec::new();
    for signature in &info.signatures {
        let overloads = if is_one_word(&info.name) {
            overloads::of(function, signature)
        } else {
            Err(format!("a name in {PROPERTIES} is one word of ASCII"))
        };
        match overloads {
            Ok(overloads) => kept.extend(overloads),
            Err(reason) => eprintln!("Left out {}{signature}: {reason}", info.name),
        }
    }
    kept
}

fn is_one_word(name: &str) -> bool {
    name.bytes().all(|byte| byte.is_ascii_graphic())
}

/// The crates of a workspace share the folder, so packaging one keeps the functions of the others.
fn lines_of_other_jars(folder: &Path, own: &Path) -> Result<BTreeMap<String, String>> {
    let mut others = Vec::new();
    let jars = Some(folder.join(JARS)).filter(|jars| jars.exists());
    for entry in jars.map(fs::read_dir).transpose()?.into_iter().flatten() {
        let path = entry?.path();
        if path != own && path.extension().is_some_and(|extension| extension == "jar") {
            others.push(ZipArchive::new(File::open(path)?)?);
        }
    }
    let is_in_another = |class: &str| {
        let entry = format!("{}.class", class.replace('.', "/"));
        others.iter().any(|jar| jar.index_for_name(&entry).is_some())
    };
    let text = if others.is_empty() {
        String::new()
    } else {
        fs::read_to_string(folder.join(PROPERTIES))?
    };
    let lines = text.lines().filter_map(|line| line.split_once(' '));
    Ok(lines
        .filter(|(_, class)| is_in_another(class))
        .map(|(name, class)| (name.into(), class.into()))
        .collect())
}
