"""The shim that ships in the crate, the library for an older glibc, and JARs in the evaluator."""

import platform
import shutil
import subprocess
from pathlib import Path
from zipfile import ZipFile

import pytest
from conftest import TUTORIAL
from engines import CACHE, JARS, REPOSITORY

pytestmark = pytest.mark.packaging


def classes(jar: Path) -> dict[str, bytes]:
    with ZipFile(jar) as archive:
        return {name: archive.read(name) for name in archive.namelist() if name.endswith(".class")}


def test_the_shipped_shim_is_what_its_sources_build(tmp_path: Path) -> None:
    module = shutil.copytree(
        REPOSITORY / "udf-jvm/shim", tmp_path / "a/b", ignore=shutil.ignore_patterns("target")
    )
    subprocess.run(["mvn", "--batch-mode", "--quiet", "package"], cwd=module, check=True)
    built, shipped = (classes(root / "udf-cli/shim.jar") for root in (tmp_path, REPOSITORY))
    stale = [name for name in built | shipped if built.get(name) != shipped.get(name)]
    assert built and not stale, "run `mvn package` in udf-jvm/shim"
    assert {int.from_bytes(code[6:8]) for code in built.values()} == {52}, "Java 8 bytecode"


def load_with_glibc_2_17(jar: str, folder: Path) -> subprocess.CompletedProcess[str]:
    """Runs a program of that glibc, under its own loader, with the JAR's library bound at once."""
    with ZipFile(JARS / jar) as archive:
        (entry,) = (name for name in archive.namelist() if "/native/" in name)
        library = archive.extract(entry, folder)
    root = CACHE / f"glibc-2.17/{platform.machine()}-conda-linux-gnu/sysroot"
    command = [root / "lib64/ld-2.17.so", "--library-path", root / "lib64"]
    return subprocess.run(
        [*command, root / "usr/bin/getconf", "GNU_LIBC_VERSION"],
        env={"LD_PRELOAD": library, "LD_BIND_NOW": "1"},
        capture_output=True,
        text=True,
        check=False,
    )


def test_a_library_built_for_an_old_glibc_loads_there(tmp_path: Path) -> None:
    loaded = load_with_glibc_2_17("udfkit-tutorial.jar", tmp_path)
    assert (loaded.returncode, loaded.stdout, loaded.stderr) == (0, "glibc 2.17\n", "")


def test_a_plain_build_does_not(tmp_path: Path) -> None:
    assert "version `GLIBC_2." in load_with_glibc_2_17("engine-functions.jar", tmp_path).stderr


def evaluate(folder: Path, jar: str, *arguments: str) -> str:
    cargo = [
        "cargo",
        "run",
        "--quiet",
        f"--manifest-path={REPOSITORY / 'udf-cli/Cargo.toml'}",
        "--",
    ]
    command = [*cargo, "--hivevar", f"jar={JARS / jar}", *arguments]
    return subprocess.check_output(command, cwd=folder, encoding="utf-8")


def test_the_evaluator_runs_the_same_jar() -> None:
    printed = evaluate(TUTORIAL, "udfkit-tutorial.jar", "-i", "register.sql", "-f", "tutorial.sql")
    assert printed == (TUTORIAL / "expected.txt").read_text()


def test_the_evaluator_runs_the_script_and_finds_the_resources() -> None:
    query = "SELECT rs_bundled_word(2)"
    assert (
        evaluate(JARS, "engine-functions.jar", "-i", "engine-functions.sql", "-e", query)
        == "three\n"
    )
