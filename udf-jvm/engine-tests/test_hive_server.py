"""A real HiveServer2, whose sessions each load the JAR, on MapReduce and on Tez."""

import os
from collections.abc import Iterator
from pathlib import Path

import pytest
from engines import JARS, QueryError
from hive_engine import HiveServer, registration, vector_calls

pytestmark = pytest.mark.hive

SESSIONS = 3
FUNCTIONS = ["greet", "checked_div", "running_total", "count_values", "series", "query_start"]


@pytest.fixture(scope="module")
def server(
    pytestconfig: pytest.Config, tmp_path_factory: pytest.TempPathFactory
) -> Iterator[HiveServer]:
    if pytestconfig.getoption("suite") != "hive4":
        pytest.skip("the server is Hive 4's")
    server = HiveServer("hive4", tmp_path_factory.mktemp("server"))
    server.start()
    try:
        script = registration(JARS / "engine-functions.jar", [f"rs_{name}" for name in FUNCTIONS])
        server.at_once([script] * SESSIONS)
        server.rows(
            "CREATE TABLE counts STORED AS ORC AS SELECT i + 1 AS n, i % 100 AS k"
            " FROM (SELECT rs_series(3000) AS (i, label)) t"
        )
        yield server
    finally:
        server.stop()


def listening_addresses(process: int) -> list[str]:
    """The process's listening TCP sockets, in the kernel's hexadecimal."""
    proc = Path(f"/proc/{process}")
    sockets = {os.path.basename(os.path.realpath(link)) for link in (proc / "fd").iterdir()}
    tables = [table for table in (proc / "net/tcp", proc / "net/tcp6") if table.exists()]
    rows = [line.split() for table in tables for line in table.read_text().splitlines()[1:]]
    return [row[1] for row in rows if row[3] == "0A" and f"socket:[{row[9]}]" in sockets]


def test_concurrent_sessions_keep_their_own_settings_and_state(server: HiveServer) -> None:
    queries = [
        "SELECT min(rs_greet(cast(n as string))), max(rs_running_total(2)) FROM counts",
        "SELECT rs_count_values(k), count(*) FROM counts LATERAL VIEW rs_series(2) s AS i, label",
        "SELECT rs_greet(cast(n as string)), n FROM counts WHERE n = 7",
    ]
    scripts = [[f"SET my.greeting=hi{session}", *queries * 2] for session in range(SESSIONS)]
    for session, rows in enumerate(server.at_once(scripts)):
        assert rows == [[f"hi{session} 1", "6000"], ["100", "6000"], [f"hi{session} 7", "7"]] * 2


def test_a_failure_leaves_the_other_sessions_alone(server: HiveServer) -> None:
    good = "SELECT sum(rs_checked_div(n, 1)) FROM counts"
    with pytest.raises(QueryError, match="checked_div.*division by zero"):
        server.at_once([["SELECT rs_checked_div(n, k) FROM counts"], [good]])
    assert server.at_once([[good]] * SESSIONS) == [[["4501500"]]] * SESSIONS


def test_tez_vectorises_maps_and_reducers(server: HiveServer) -> None:
    server.rows("SET hive.execution.engine=tez")
    groups = (
        "SELECT k, sum(coalesce(n, rs_checked_div(n, k))) AS total,"
        " max(rs_query_start(n)) AS began FROM counts GROUP BY k"
    )
    sql = (
        "SELECT sum(coalesce(total, rs_checked_div(total, k))),"
        f" max(abs(began - rs_query_start(total))) FROM ({groups}) t"
    )
    plan = server.vector_plan(sql)
    assert "Tez" in plan
    assert sorted(vector_calls(plan)) == ["rs_checked_div"] * 2 + ["rs_query_start"] * 2, plan
    assert server.row(sql) == ["4501500", "0"]
    mixed = "SELECT rs_count_values(k + i) FROM counts LATERAL VIEW rs_series(2) s AS i, label"
    assert server.row(mixed) == ["101"]
    with pytest.raises(QueryError, match="checked_div.*division by zero"):
        server.rows("SELECT sum(rs_checked_div(n, k)) FROM counts")
    server.rows("CREATE TEMPORARY FUNCTION max AS 'checks.CountValues'")
    with pytest.raises(QueryError, match="its own max.*hive.vectorized.execution.enabled"):
        server.rows("SELECT max(n) OVER (PARTITION BY k) FROM counts")

    (address,) = listening_addresses(server.process.pid)
    assert address.endswith(f"0100007F:{server.port:04X}")
