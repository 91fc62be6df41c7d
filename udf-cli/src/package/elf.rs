//! What a library for Linux needs of the system that loads it.

use object::Endianness;
use object::read::elf::{Dyn, ElfFile64};

/// The newest glibc version that the library names; none unless it is for 64-bit GNU/Linux.
pub fn needed_glibc(library: &[u8]) -> Option<String> {
    let elf = ElfFile64::<Endianness>::parse(library).ok()?;
    let (endian, sections) = (elf.endian(), elf.elf_section_table());
    let (mut files, link) = sections.gnu_verneed(endian, library).ok()??;
    let strings = sections.strings(endian, library, link).ok()?;
    let mut versions = Vec::new();
    while let Some((_, mut needs)) = files.next().ok()? {
        while let Some(need) = needs.next().ok()? {
            let name = str::from_utf8(need.name(endian, strings).ok()?).ok()?;
            versions.extend(name.strip_prefix("GLIBC_"));
        }
    }
    let numbers = |version: &&str| version.split('.').map(|n| n.parse().ok()).collect();
    versions.into_iter().max_by_key::<Vec<Option<u32>>, _>(numbers).map(str::to_owned)
}

/// The shared libraries that it links against.
pub fn needed_libraries(library: &[u8]) -> Option<Vec<String>> {
    let elf = ElfFile64::<Endianness>::parse(library).ok()?;
    let (endian, sections) = (elf.endian(), elf.elf_section_table());
    let (entries, link) = sections.dynamic(endian, library).ok()??;
    let strings = sections.strings(endian, library, link).ok()?;
    let needed = entries.iter().filter(|entry| entry.tag(endian) == object::elf::DT_NEEDED);
    needed
        .map(|entry| Some(String::from_utf8_lossy(entry.string(endian, strings).ok()?).into()))
        .collect()
}
