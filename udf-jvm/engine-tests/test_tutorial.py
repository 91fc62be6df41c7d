"""The tutorial, and registering functions."""

import shutil

import pytest
from conftest import TUTORIAL
from engines import JARS, Engine, Spark


def test_tutorial_prints_the_expected_rows(engine: Engine) -> None:
    for table in ("students.txt", "dept.txt", "marks.csv", "orders.txt"):
        shutil.copy(TUTORIAL / table, engine.folder)
    if engine.name == "spark":
        # Spark's own array_contains gives NULL for a NULL array, where Hive's gives false.
        hives = "org.apache.hadoop.hive.ql.udf.generic.GenericUDFArrayContains"
        engine.run(f"CREATE OR REPLACE TEMPORARY FUNCTION array_contains AS '{hives}'")
    rows = engine.script((TUTORIAL / "tutorial.sql").read_text())
    lines = ["\t".join("NULL" if cell is None else cell for cell in row) for row in rows]
    expected = (TUTORIAL / "expected.txt").read_text().splitlines()
    assert lines == expected


@pytest.mark.spark
def test_the_tutorials_mean_is_ours(engine: Engine) -> None:
    assert ["Class: hiveudfs.Mean"] in engine.rows("DESCRIBE FUNCTION mean")


@pytest.mark.core
def test_describe_function_shows_the_docs(engine: Engine) -> None:
    text = "\n".join(
        str(line) for (line,) in engine.rows("DESCRIBE FUNCTION EXTENDED rs_byte_length")
    )
    assert "rs_byte_length(text string)" in text
    assert "Counts the bytes of `text`." in text
    assert "has four." in text


@pytest.mark.spark
@pytest.mark.core
def test_the_catalog_lists_its_functions(engine: Engine) -> None:
    assert ["rs.rs_byte_length"] in engine.rows("SHOW FUNCTIONS IN rs")


@pytest.mark.last
def test_a_permanent_function_outlives_a_restart(engine: Engine) -> None:
    jar = JARS / "udfkit-tutorial.jar"
    engine.run(f"CREATE FUNCTION kept AS 'com.example.hive.udf.Sunwg' USING JAR '{jar}'")
    engine.stop()
    if isinstance(engine, Spark):
        engine.master = "local[1]"
    engine.start()
    assert engine.row("SELECT kept('ABC')") == ["abcsunwg"]
