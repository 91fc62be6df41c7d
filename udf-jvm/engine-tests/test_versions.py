"""A second version of a JAR, which a class loader would pass over for the first."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from zipfile import ZipFile

import pytest
from engines import JARS, Engine, QueryError, Spark
from hive_engine import Hive

FIRST = JARS / "udfkit-tutorial.jar"
LOWER = "'com.example.hive.udf.Lower'"


@pytest.fixture
def fresh(pytestconfig: pytest.Config, tmp_path: Path) -> Iterator[Engine]:
    """An engine of the test's own, as a refused session stays refused."""
    name = pytestconfig.getoption("suite")
    engine = (Spark if name.startswith("spark") else Hive)(name, tmp_path)
    if isinstance(engine, Spark):
        engine.master = "local[1]"
    engine.start()
    yield engine
    engine.stop()


def write_other_version(path: Path, build: bytes | None) -> None:
    """Copies the JAR with another hash of its contents, or with none, as version 0.1.0 wrote them."""
    unfinished = path.with_suffix(".part")
    with ZipFile(FIRST) as first, ZipFile(unfinished, "w") as other:
        for name in first.namelist():
            contents = build if name.endswith("/build") else first.read(name)
            if contents is not None:
                other.writestr(name, contents)
    unfinished.replace(path)


def test_a_second_version_is_refused(fresh: Engine, tmp_path: Path) -> None:
    def call_from(jar: str, name: str) -> list[str | None]:
        fresh.run(f"CREATE TEMPORARY FUNCTION {name} AS {LOWER} USING JAR '{tmp_path / jar}'")
        return fresh.row(f"SELECT {name}('A')")

    for jar in ("v1.jar", "copy.jar"):
        shutil.copy(FIRST, tmp_path / jar)
    assert call_from("v1.jar", "one") == ["a"]
    assert call_from("copy.jar", "copied") == ["a"]

    write_other_version(tmp_path / "v1.jar", b"rebuilt")
    with pytest.raises(QueryError, match=r"v1\.jar has changed since it was loaded"):
        call_from("v1.jar", "rebuilt")
    (tmp_path / "v1.jar").unlink()
    shutil.copy(FIRST, tmp_path / "v1.jar")
    assert fresh.row("SELECT one('B')") == ["b"]

    write_other_version(tmp_path / "v2.jar", b"second" if isinstance(fresh, Spark) else None)
    refusal = r"v1\.jar is loaded, and would run in place of \S*v2\.jar.*Start a new session"
    with pytest.raises(QueryError, match=refusal):
        call_from("v2.jar", "two")
    if isinstance(fresh, Spark):
        fresh.run("SET spark.sql.catalog.rs=udfkit.udfkit_tutorial.Catalog")
        with pytest.raises(QueryError, match=refusal):
            fresh.run("SELECT rs.sunwg('A')")
