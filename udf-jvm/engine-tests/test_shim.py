"""Faults that no SQL provokes at will: `ShimChecks.java` calls our classes as Hive does."""

import re
import subprocess

import pytest
from engines import JARS
from hive_engine import Hive

pytestmark = pytest.mark.hive

# Without the second, the first also reports the signals that a background shell ignores.
JNI_CHECKS = ["-Xcheck:jni", "-XX:+AllowUserSignalHandlers"]


def check(engine: Hive, *arguments: str, options: tuple[str, ...] = ()) -> list[str]:
    jar = str(JARS / "engine-functions.jar")
    command = engine.java(*options, *JNI_CHECKS, "ShimChecks", jar, *arguments)
    printed = subprocess.check_output(command, cwd=engine.folder, encoding="utf-8")
    # The checks also warn of the JDK's own native code, with a stack trace.
    assert not re.search(r"WARNING.*\n\tat udfkit\.", printed)
    return [line for line in printed.splitlines() if not line.startswith(("WARNING", "\t"))]


def test_one_jar_works_through_two_class_loaders(engine: Hive) -> None:
    assert check(engine, "loaders") == ["first", "second"]


def test_a_reused_writable_leaks_no_old_bytes(engine: Hive) -> None:
    assert check(engine, "writables") == ["a long value", "z"]


def test_kryo_copies_an_initialised_function_to_another_jvm(engine: Hive) -> None:
    assert check(engine, "save", "function.kryo") == ["before"]
    assert check(engine, "restore", "function.kryo") == ["after"]


def test_hive_is_told_the_size_of_a_state(engine: Hive) -> None:
    estimable, small, large = check(engine, "estimate")
    assert estimable == "true"
    assert int(small) < 1000 and int(large) >= 80_000


def test_a_finished_state_can_be_updated_again(engine: Hive) -> None:
    assert check(engine, "resume") == ["1"] * 10 + ["2"] * 10 + ["3"] * 10


def test_xss_gives_a_function_more_stack(engine: Hive) -> None:
    assert check(engine, "stack", "4096", options=("-Xss16m",)) == ["4096"]


def test_a_host_without_a_library_is_told_what_to_build(engine: Hive) -> None:
    first, second = check(engine, "failure", options=("-Dos.arch=s390x",))
    assert "this host is linux-s390x, and the JAR was built for linux-" in first
    assert "udfkit package --target s390x-unknown-linux-gnu.2.17" in first
    assert second == first
