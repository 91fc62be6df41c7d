"""The ways in which a JAR reaches a Spark session, and the fall-back to its Hive classes."""

import socket
import zipfile
from collections.abc import Iterator
from pathlib import Path

import pytest
from conftest import with_jar
from engines import CACHE, JARS, QueryError, Spark

pytestmark = pytest.mark.spark

JAR = JARS / "engine-functions.jar"
# Spark's wrapper of a Hive class would give the field's name in lower case.
IS_NATIVE = "SELECT typeof({}(named_struct('userId', 1))) = 'struct<userId:int>'"


def started(name: str, folder: Path, settings: dict[str, str]) -> Iterator[Spark]:
    spark = Spark(name, folder, settings)
    spark.master = "local[1]"
    spark.start()
    yield spark
    spark.stop()


def in_session(engine: Spark, session: str, statements: list[str]) -> object:
    """Runs statements in another session, and returns the first value of the last."""
    return engine.python(f"""
        other = {session}
        result = [other.sql(statement).collect() for statement in {statements!r}][-1][0][0]
    """)


@pytest.fixture(scope="module")
def connect_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as unused:
        return int(unused.getsockname()[1])


@pytest.fixture(scope="module")
def with_jars(
    pytestconfig: pytest.Config, tmp_path_factory: pytest.TempPathFactory, connect_port: int
) -> Iterator[Spark]:
    """Spark without Hive support, started with `--jars`. The newest also serves Spark Connect."""
    name = pytestconfig.getoption("suite")
    settings = {"spark.sql.catalogImplementation": "in-memory", "spark.jars": str(JAR)}
    if name == "spark3.5":
        settings["spark.sql.extensions"] = "udfkit.engine_functions.Extensions"
    if name == "spark":
        settings["spark.plugins"] = "org.apache.spark.sql.connect.SparkConnectPlugin"
        settings["spark.connect.grpc.binding.address"] = "127.0.0.1"
        settings["spark.connect.grpc.binding.port"] = str(connect_port)
    yield from started(name, tmp_path_factory.mktemp("jars"), settings)


@pytest.mark.core
def test_jars_alone_gives_every_kind_its_name(with_jars: Spark) -> None:
    assert with_jars.row("SELECT rs_largest(rs_times(i, 2), 2) FROM rs_series(4)") == ["[6,4]"]
    assert with_jars.rows("SELECT i FROM range(1) LATERAL VIEW rs_forever(5) s LIMIT 1") == [["5"]]
    assert with_jars.row(IS_NATIVE.format("rs_same")) == ["true"]


@pytest.mark.core
def test_jars_takes_no_name_from_the_user(with_jars: Spark) -> None:
    statements = [
        "CREATE TEMPORARY FUNCTION rs_lower AS 'engine_functions.RsByteLength'",
        "CREATE FUNCTION rs_upper AS 'engine_functions.RsByteLength'",
        "SELECT rs_lower('ABC') + rs_upper('de')",
    ]
    assert in_session(with_jars, "spark.newSession()", statements) == 5


@pytest.mark.core
def test_a_second_jars_script_needs_no_hive_support(with_jars: Spark) -> None:
    with_jars.run(f"ADD JAR {JARS / 'udfkit-tutorial.jar'}")
    with_jars.run("CREATE TEMPORARY FUNCTION suffixed AS 'com.example.hive.udf.Sunwg'")
    assert with_jars.row("SELECT rs_byte_length(suffixed('ABC'))") == ["8"]


@pytest.mark.core
def test_an_aggregate_observes_a_data_frame(with_jars: Spark) -> None:
    observed = with_jars.python("""
        from pyspark.sql import Observation, functions
        seen = Observation()
        spark.range(0, 5, 1, 2).observe(seen, functions.expr("rs_sum(id) AS total")).collect()
        result = seen.get
    """)
    assert observed == {"total": 10}


def test_a_connect_client_adds_a_jar_of_its_own(with_jars: Spark, connect_port: int) -> None:
    client = f"""
from pyspark.sql import SparkSession, functions
spark = SparkSession.builder.remote("sc://127.0.0.1:{connect_port}").getOrCreate()
spark.addArtifact({str(JARS / "udfkit-tutorial.jar")!r})
spark.sql("CREATE TEMPORARY FUNCTION suffixed AS 'com.example.hive.udf.Sunwg'")
frame = spark.range(1).select(functions.call_function("suffixed", functions.expr("rs_hex(id + 171)")))
frame.explain(True)
print(frame.columns, frame.first()[0])
"""
    output = with_jars.python(f"""
        import os, subprocess, sys
        paths = {{"PYTHONPATH": {str(CACHE / "connect")!r}}}
        run = subprocess.run([sys.executable, "-c", {client!r}], env=os.environ | paths, capture_output=True)
        result = (run.stdout + run.stderr).decode()
    """)
    assert "['suffixed(rs_hex((id + 171)))'] absunwg" in output
    assert "HiveGenericUDF" not in output


@pytest.mark.core
def test_a_new_session_is_native_from_its_first_call(engine: Spark) -> None:
    statements = ["CREATE TEMPORARY FUNCTION again AS 'checks.Same'", IS_NATIVE.format("again")]
    assert in_session(engine, "spark.newSession()", statements) is True


@pytest.mark.core
def test_permanent_functions_are_native(engine: Spark) -> None:
    engine.run(f"CREATE FUNCTION lasting AS 'checks.Same' USING JAR '{JAR}'")
    engine.run(f"CREATE FUNCTION lasting_rows AS 'engine_functions.RsSeries' USING JAR '{JAR}'")
    assert engine.rows("SELECT i FROM lasting_rows(2)") == [["0"], ["1"]]
    engine.run(f"CREATE VIEW lasting_view AS {IS_NATIVE.format('lasting')} AS is_native")
    assert in_session(engine, "spark.newSession()", ["SELECT * FROM lasting_view"]) is True


@pytest.mark.core
def test_the_first_query_of_a_session_may_use_the_catalog(
    pytestconfig: pytest.Config, tmp_path: Path
) -> None:
    name = pytestconfig.getoption("suite")
    for spark in started(name, tmp_path, {}):
        spark.python("import builtins; builtins.early = spark.newSession(); early.sql('SELECT 1')")
        spark.run(f"ADD JAR {JAR}")
        spark.run("SET spark.sql.catalog.rs=udfkit.engine_functions.Catalog")
        sql = "SELECT rs.rs_largest(id, 2) FROM range(4)"
        if name == "spark3.5":
            with pytest.raises(QueryError, match="run the query again"):
                spark.run(sql)
        assert spark.row(sql) == ["[3,2]"]

        # A session that was open before the JAR came meets it only while it analyses a call.
        spark.run("CREATE TEMPORARY FUNCTION rs_same AS 'checks.Same'")
        statements = [
            "CREATE TEMPORARY FUNCTION rs_same AS 'checks.Same'",
            "SELECT string(rs_same(date '1582-10-10' + int(id))) FROM range(1)",
        ]
        assert in_session(spark, "early", statements) == "1582-10-10"
        assert in_session(spark, "early", [IS_NATIVE.format("rs_same")]) is True


@pytest.fixture(scope="module")
def unlinked(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Spark]:
    """Spark with a JAR whose expressions call a method that it does not have."""
    folder = tmp_path_factory.mktemp("unlinked")
    jar = folder / JAR.name
    with zipfile.ZipFile(JAR) as whole, zipfile.ZipFile(jar, "w") as broken:
        for name in whole.namelist():
            content = whole.read(name)
            if name.endswith("/RustScalar.class"):
                content = content.replace(b"addReferenceObj", b"addReferenceOld")
            broken.writestr(name, content)
    for spark in started("spark", folder, {}):
        spark.script(with_jar(JARS / "engine-functions.sql", str(jar)))
        spark.run("SET spark.sql.catalog.rs=udfkit.engine_functions.Catalog")
        yield spark


def test_the_hive_classes_run_where_the_internals_do_not_link(unlinked: Spark, rs: str) -> None:
    rows = "rs_series(id)" if rs == "rs_" else "inline(rs.rs_series(id))"
    sql = f"SELECT {rs}sum({rs}or_zero(i)) FROM range(4) LATERAL VIEW {rows} s"
    assert unlinked.row(sql) == ["4"]
    assert ("HiveGenericUDF" in str(unlinked.rows(f"EXPLAIN {sql}"))) == (rs == "rs_")
    (line,) = [line for line in unlinked.log.read_text().splitlines() if "Hive classes" in line]
    assert "addReferenceOld" in line


@pytest.mark.parametrize(
    "value",
    [
        "timestamp_ntz '2024-03-10 02:30:00'",
        "collate('a', 'UTF8_LCASE')",
        "named_struct('userId', 1)",
        "array(date '1582-10-10' + int(id))",
        "map('z', id, 'a', id)",
    ],
)
def test_the_hive_classes_refuse_what_they_would_alter(unlinked: Spark, value: str) -> None:
    with pytest.raises(QueryError, match="would alter"):
        unlinked.run(f"SELECT rs_same({value}) FROM range(1)")
    texts = f"string(rs.rs_same({value})), typeof(rs.rs_same({value}))"
    assert unlinked.row(f"SELECT {texts} FROM range(1)") == unlinked.row(
        f"SELECT string({value}), typeof({value}) FROM range(1)"
    )


def test_the_hive_classes_pass_what_they_do_not_alter(unlinked: Spark) -> None:
    calls = "rs_same(date '2020-02-29' + int(id)), unix_seconds(rs_same(timestamp_seconds(id + 1730615400)))"
    with unlinked.setting("spark.sql.session.timeZone", "America/New_York"):
        assert unlinked.row(f"SELECT {calls} FROM range(1)") == ["2020-02-29", "1730615400"]
