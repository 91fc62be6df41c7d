//! The wheel format: its name, its metadata and its record of files.

use std::io::{Read, Seek, Write};

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine as _};
use cargo_metadata::semver::Version;
use sha2::{Digest, Sha256};
use udfkit_core::Result;

use crate::package::archive::Archive;
use crate::package::elf;

/// The library uses the stable interface of CPython 3.11, which later versions keep.
const INTERPRETER: &str = "cp311-abi3";
const OLDEST_PYTHON: &str = "3.11";

/// What a library may need and still be `manylinux`, less the version that ends each name.
const SYSTEM_LIBRARIES: [&str; 9] = [
    "ld-linux",
    "libc.",
    "libdl.",
    "libgcc_s.",
    "libm.",
    "libpthread.",
    "librt.",
    "libstdc++.",
    "libutil.",
];

pub struct Wheel<'a> {
    package: &'a str,
    version: String,
    summary: &'a str,
    tag: String,
}

impl<'a> Wheel<'a> {
    pub fn new(
        package: &'a str,
        version: &str,
        summary: &'a str,
        platform: &str,
        library: &[u8],
    ) -> Result<Self> {
        let tag = format!("{INTERPRETER}-{}", platform_tag(platform, library));
        Ok(Self { package, version: python_version(&version.parse()?), summary, tag })
    }

    pub fn file_name(&self) -> String {
        format!("{}-{}-{}.whl", self.package, self.version, self.tag)
    }

    pub fn start<W: Write + Seek>(&self, out: W) -> WheelFiles<'_, W> {
        WheelFiles { wheel: self, archive: Archive::new(out), record: String::new() }
    }
}

pub struct WheelFiles<'a, W: Write + Seek> {
    wheel: &'a Wheel<'a>,
    archive: Archive<W>,
    record: String,
}

impl<W: Write + Seek> WheelFiles<'_, W> {
    /// Adds a file of the package.
    pub fn add(&mut self, name: &str, mut contents: impl Read) -> Result<()> {
        let mut bytes = Vec::new();
        contents.read_to_end(&mut bytes)?;
        self.add_recorded(&format!("{}/{name}", self.wheel.package), &bytes)
    }

    fn add_recorded(&mut self, path: &str, bytes: &[u8]) -> Result<()> {
        let hash = BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(bytes));
        let is_plain = !path.contains([',', '"', '\r', '\n']);
        let cell =
            if is_plain { path.to_owned() } else { format!("\"{}\"", path.replace('"', "\"\"")) };
        self.record += &format!("{cell},sha256={hash},{}\n", bytes.len());
        self.archive.add(path, bytes)
    }

    pub fn finish(mut self) -> Result<()> {
        let Wheel { package, version, summary, tag } = self.wheel;
        let folder = format!("{package}-{version}.dist-info");
        let summary = summary.split_whitespace().collect::<Vec<_>>().join(" ");
        let metadata = format!(
            "Metadata-Version: 2.1\nName: {package}\nVersion: {version}\nSummary: {summary}\nRequires-Python: >={OLDEST_PYTHON}\n"
        );
        self.add_recorded(&format!("{folder}/METADATA"), metadata.as_bytes())?;
        let wheel =
            format!("Wheel-Version: 1.0\nGenerator: udfkit\nRoot-Is-Purelib: false\nTag: {tag}\n");
        self.add_recorded(&format!("{folder}/WHEEL"), wheel.as_bytes())?;
        let record = format!("{folder}/RECORD");
        self.archive.add(&record, format!("{}{record},,\n", self.record).as_bytes())?;
        self.archive.finish()
    }
}

fn platform_tag(platform: &str, library: &[u8]) -> String {
    let is_standard = |name: &String| SYSTEM_LIBRARIES.iter().any(|start| name.starts_with(start));
    match platform.replace("powerpc64le", "ppc64le").split_once('-').unwrap_or_default() {
        ("macos", "aarch64") => "macosx_11_0_arm64".into(),
        ("macos", processor) => format!("macosx_10_12_{processor}"),
        ("windows", processor) => {
            format!("win_{}", processor.replace("x86_64", "amd64").replace("aarch64", "arm64"))
        }
        (system, processor) => {
            let minor = elf::needed_glibc(library)
                .and_then(|version| version.split('.').nth(1)?.parse::<u32>().ok());
            match minor.filter(|_| {
                elf::needed_libraries(library).is_some_and(|names| names.iter().all(is_standard))
            }) {
                // On most processors, pip knows no older tag.
                Some(minor) => format!("manylinux_2_{}_{processor}", minor.max(17)),
                None => format!("{system}_{processor}"),
            }
        }
    }
}

/// Python has its own spelling of a pre-release, and takes any other word only after a `+`.
fn python_version(Version { major, minor, patch, pre, build }: &Version) -> String {
    let stages = [("alpha", "a"), ("beta", "b"), ("rc", "rc"), ("dev", ".dev")];
    let known = stages.into_iter().find_map(|(word, short)| {
        let number = pre.strip_prefix(word)?.trim_start_matches('.');
        Some(format!("{short}{}", if number.is_empty() { 0 } else { number.parse::<u64>().ok()? }))
    });
    let (stage, label) = known.map_or_else(
        || (if pre.is_empty() { "" } else { ".dev0" }.into(), pre.as_str()),
        |stage| (stage, ""),
    );
    let words: Vec<_> = [label, build]
        .iter()
        .flat_map(|text| text.split(['.', '-']))
        .filter(|word| !word.is_empty())
        .collect();
    format!(
        "{major}.{minor}.{patch}{stage}{}{}",
        if words.is_empty() { "" } else { "+" },
        words.join(".").to_lowercase()
    )
}

#[cfg(test)]
mod tests {
    #[test]
    fn versions_have_pythons_spelling() {
        let spell = |text: &str| super::python_version(&text.parse().unwrap());
        assert_eq!(
            ["1.2.3", "1.0.0-alpha.2", "1.0.0-rc1+a-B", "1.0.0-SNAPSHOT", "1.0.0-beta"].map(spell),
            ["1.2.3", "1.0.0a2", "1.0.0rc1+a.b", "1.0.0.dev0+snapshot", "1.0.0b0"]
        );
    }
}
