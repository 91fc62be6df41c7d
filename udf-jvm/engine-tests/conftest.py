"""Starts each engine once, with both JARs registered, and runs all its tests in that session."""

from collections.abc import Iterator
from pathlib import Path

import pytest
from engines import JARS, REPOSITORY, Engine, Spark
from hive_engine import Hive

TUTORIAL = REPOSITORY / "examples/tutorial"


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--suite", help="packaging, commands, or an engine such as spark3.5 or hive4")


def pytest_ignore_collect(collection_path: Path, config: pytest.Config) -> bool | None:
    """Other tests read the packaged JARs as they are imported, and `commands` runs without those."""
    is_other = collection_path.name != "test_commands.py"
    return True if config.getoption("suite") == "commands" and is_other else None


def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    """Keeps the suite's tests, and puts those that restart the engine last."""
    suite = config.getoption("suite")
    family = suite.rstrip("0123456789.")

    def families(item: pytest.Item) -> set[str]:
        marked = {mark.name for mark in item.iter_markers()} & {
            "commands",
            "packaging",
            "spark",
            "hive",
            "hetu",
        }
        return marked or {"spark", "hive"}

    items[:] = [item for item in items if family in families(item)]
    if family == "spark" and suite != "spark":
        items[:] = [item for item in items if item.get_closest_marker("core")]
    items.sort(key=lambda item: item.get_closest_marker("last") is not None)


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    """A test that takes `rs`, the prefix of our functions, runs on both of Spark's routes."""
    if "rs" in metafunc.fixturenames:
        catalog = pytest.param("rs.rs_", id="catalog", marks=pytest.mark.spark)
        metafunc.parametrize("rs", [pytest.param("rs_", id="class"), catalog])


def with_jar(script: Path, jar: str) -> str:
    return script.read_text().replace("${hivevar:jar}", str(JARS / jar))


@pytest.fixture(scope="session")
def engine(
    pytestconfig: pytest.Config, tmp_path_factory: pytest.TempPathFactory
) -> Iterator[Engine]:
    name = pytestconfig.getoption("suite")
    engine = (Spark if name.startswith("spark") else Hive)(name, tmp_path_factory.mktemp(name))
    engine.start()
    try:
        tutorial = with_jar(TUTORIAL / "register.sql", "udfkit-tutorial.jar")
        if isinstance(engine, Spark):
            # Spark has a `mean` of its own, which only these two changes let ours shadow.
            engine.run("SET spark.sql.functionResolution.sessionOrder=first")
            tutorial = tutorial.replace(
                "TEMPORARY FUNCTION mean", "OR REPLACE TEMPORARY FUNCTION mean"
            )
        engine.script(tutorial)
        engine.script(with_jar(JARS / "engine-functions.sql", "engine-functions.jar"))
        if isinstance(engine, Spark):
            engine.run("SET spark.sql.catalog.rs=udfkit.engine_functions.Catalog")
        load_tables(engine)
        yield engine
    finally:
        engine.stop()


def load_tables(engine: Engine) -> None:
    """`numbers` has n from 1 to 3,000 in three files, and `gap`: n, but NULL at each tenth."""
    parts = [range(first, 3001, 3) for first in (1, 2, 3)]
    for table, files in {"numbers": parts, "one_row": [range(1, 2)]}.items():
        folder = engine.folder / table
        folder.mkdir()
        for index, numbers in enumerate(files):
            lines = (f"{n},{n}\n" if n % 10 else f"{n},\\N\n" for n in numbers)
            (folder / f"part-{index}").write_text("".join(lines))
        engine.run(
            f"CREATE EXTERNAL TABLE {table} (n BIGINT, gap BIGINT)"
            f" ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' LOCATION '{folder}'"
        )


@pytest.fixture
def without_hives_optimizer(engine: Engine) -> Iterator[None]:
    engine.run("SET hive.cbo.enable=false")
    yield
    engine.run("SET hive.cbo.enable=true")
