//! What the loader takes, and what it says of the rest.

use std::fs;
use std::sync::Arc;

use udfkit_eval::Session;
use udfkit_plugin::Library;

use crate::{fails, fixture, patched_probes, prints, probes, session};

#[test]
fn a_file_that_is_no_library_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("libnone.so");
    fails(Library::load(&path), &["cannot load", "libnone.so", "No such file"]);
    fails(Library::load(folder.path()), &["not a file"]);
    for (content, cause) in [
        ("", "empty"),
        ("SELECT 'this is not a library';", "not a shared library"),
        ("!<arch>\n", "cdylib"),
    ] {
        fs::write(&path, content).unwrap();
        fails(Library::load(&path), &["libnone.so", cause]);
    }
}

#[test]
fn a_truncated_library_is_refused() {
    let bytes = fs::read(fixture("probes")).unwrap();
    for kept in [20, 64, 4096, bytes.len() / 2, bytes.len() - 1] {
        fails(Library::load_bytes(&bytes[..kept]), &["truncated"]);
    }
}

#[test]
fn a_library_without_the_macro_is_refused() {
    fails(
        Library::load_bytes(&patched_probes("udfkit_plugin_v2", "another_entry_v2")),
        &["not a udfkit plugin", "export_plugin!"],
    );
}

#[test]
fn another_version_is_refused_with_both_numbers() {
    let load = |symbol| Library::load_bytes(&patched_probes("udfkit_plugin_v2", symbol));
    fails(load("udfkit_plugin_v7"), &["version 7", "version 2", "upgrade the host"]);
    fails(load("udfkit_plugin_v1"), &["version 1", "version 2", "rebuild it"]);
}

#[test]
#[cfg(target_os = "linux")]
fn another_processor_is_refused() {
    const MACHINE: usize = 18;
    const RISC_V: u16 = 243;
    let mut bytes = fs::read(fixture("probes")).unwrap();
    bytes[MACHINE..][..2].copy_from_slice(&RISC_V.to_ne_bytes());
    fails(Library::load_bytes(&bytes), &["built for linux on riscv64", std::env::consts::ARCH]);
}

#[test]
fn the_same_bytes_load_once() {
    let again = Library::load(fixture("probes")).unwrap();
    assert!(Arc::ptr_eq(&again.functions()[0], &probes().functions()[0]));
}

#[test]
#[cfg(target_os = "linux")]
fn a_rebuilt_library_loads_afresh_and_the_old_one_lives_on() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("libprobes.so");
    fs::copy(fixture("probes"), &path).unwrap();
    let (mut old, mut renewed) = (Session::new().unwrap(), Session::new().unwrap());
    old.load_library(&path).unwrap();
    renewed.load_library(&path).unwrap();
    fs::write(&path, patched_probes("edition-one", "edition-two")).unwrap();
    renewed.load_library(&path).unwrap();
    prints(&mut renewed, "SELECT edition()", "edition-two");
    prints(&mut old, "SELECT edition()", "edition-one");
}

#[test]
fn a_thread_ends_cleanly_after_its_library_is_dropped() {
    let thread = std::thread::spawn(|| {
        let library = Library::load(fixture("probes")).unwrap();
        assert_eq!(
            crate::kernels::call(&library, "remembered", &["a", "b"]).iter::<i32>().last(),
            Some(Some(2))
        );
    });
    thread.join().unwrap();
    prints(&mut session(), "SELECT half(4)", "2");
}
