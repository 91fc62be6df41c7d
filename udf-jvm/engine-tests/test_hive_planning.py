"""What Hive decides while it plans a query: its start, its time zone, and what to fold."""

import subprocess
import time

import pytest
from engines import JARS, QueryError
from hive_engine import VECTORISED, Hive

pytestmark = pytest.mark.hive


@pytest.mark.parametrize("vectorised", ["false", "true"])
def test_each_query_has_one_start_of_its_own(engine: Hive, vectorised: str) -> None:
    engine.run(f"CREATE TEMPORARY MACRO start_{vectorised}(x BIGINT) rs_query_start(x)")
    engine.run(f"CREATE TEMPORARY TABLE starts_{vectorised} STORED AS ORC AS SELECT n FROM numbers")
    columns = [
        "min(rs_query_start(n))",
        "max(rs_query_start(n + 1))",
        "rs_query_start(count(*))",
        "rs_query_start(1)",
        f"max(start_{vectorised}(n))",
        "rs_start_of_aggregate(n)",
        "unix_timestamp(current_timestamp()) * 1000 + cast(date_format(current_timestamp(), 'SSS') as int)",
    ]
    with engine.using(VECTORISED | {"hive.vectorized.execution.enabled": vectorised}):
        for _ in range(2):
            before = time.time_ns() // 1_000_000
            starts = engine.row(f"SELECT {', '.join(columns)} FROM starts_{vectorised}")
            assert len(set(starts)) == 1, starts
            assert int(starts[0]) >= before


def test_a_fetched_query_has_one_start_of_its_own(engine: Hive) -> None:
    view = "LATERAL VIEW rs_start_of_table(n) s AS first_seen"
    for _ in range(2):
        before = time.time_ns() // 1_000_000
        starts = engine.row(f"SELECT first_seen, rs_query_start(n) FROM one_row {view}")
        assert int(starts[0]) == int(starts[1]) >= before


@pytest.mark.parametrize("optimizer", ["true", "false"])
def test_a_failing_constant_call_fails_only_where_it_is_reached(
    engine: Hive, optimizer: str
) -> None:
    with engine.using({"hive.cbo.enable": optimizer}):
        assert engine.row("SELECT if(n > 0, 1, rs_checked_div(1, 0)) FROM one_row") == ["1"]
        # The optimizer finds these constants only after it has planned the call.
        inner = "SELECT n, gap, 0L AS zero FROM one_row WHERE n = 1"
        assert engine.row(f"SELECT if(gap > 0, 1, rs_checked_div(n, zero)) FROM ({inner}) t") == [
            "1"
        ]
        with pytest.raises(QueryError, match="checked_div.*division by zero"):
            engine.run("SELECT if(n > 1, 1, rs_checked_div(1, 0)) FROM one_row")


def test_a_constant_call_is_still_folded(engine: Hive) -> None:
    plan = str(engine.rows("EXPLAIN SELECT n + rs_checked_div(8642, 2) FROM numbers"))
    assert "4321" in plan


def test_an_empty_time_zone_is_the_jvms(engine: Hive) -> None:
    if engine.name == "hive2":
        pytest.skip("Hive 2 has no such setting")
    with engine.using({"hive.local.time.zone": ""}):
        assert engine.row("SELECT rs_from_unixtime(n) FROM one_row") == ["1970-01-01 00:00:01"]


def test_a_process_without_the_session_gets_the_planned_settings(engine: Hive) -> None:
    settings = ["my.greeting=hello", "hive.local.time.zone=Asia/Tokyo"]
    classes = ["engine_functions.RsGreet", "engine_functions.RsInstantAt"]
    jars = (JARS / "engine-functions.jar",)
    command = engine.java("WithoutSession", *settings, *classes, jars=jars)
    printed = subprocess.check_output(command, cwd=engine.folder, text=True)
    assert printed.splitlines() == ["hello 0", "1970-01-01 09:00:00"]
