"""Dates and timestamps in New York, where 2024-11-03 01:30 came twice, and before 1582."""

import re
from collections.abc import Iterator

import pytest
from engines import JARS, QueryError
from hive_engine import VECTORISED, Hive, vector_calls

pytestmark = pytest.mark.hive

ZONE = "America/New_York"
FIRST_PASS, SECOND_PASS = 1730611800, 1730615400
FUNCTIONS = ["same", "spelt", "collect_list", "explode", "instant_at", "seconds_at"]


@pytest.fixture(scope="module")
def new_york(engine: Hive, tmp_path_factory: pytest.TempPathFactory) -> Iterator[Hive]:
    """Hive 2 takes its zone from the JVM alone, so it needs a second one."""
    if engine.name != "hive2":
        with engine.using({"hive.local.time.zone": ZONE}):
            yield engine
        return
    hive = Hive(engine.name, tmp_path_factory.mktemp("new-york"))
    hive.zone = ZONE
    hive.start()
    try:
        hive.register(JARS / "engine-functions.jar", [f"rs_{name}" for name in FUNCTIONS])
        yield hive
    finally:
        hive.stop()


@pytest.fixture(scope="module")
def passes(new_york: Hive) -> None:
    """The table `passes` has the seconds of both."""
    new_york.run(
        "CREATE TEMPORARY TABLE passes STORED AS ORC AS"
        f" SELECT explode(array({FIRST_PASS}L, {SECOND_PASS}L)) AS seconds"
    )


@pytest.fixture(params=["rows", "vectors"])
def hive(request: pytest.FixtureRequest, new_york: Hive, passes: None) -> Iterator[Hive]:
    with new_york.using(VECTORISED if request.param == "vectors" else {}):
        yield new_york


def rows(hive: Hive, sql: str) -> list:
    if hive.value_of("hive.fetch.task.conversion") == "none":
        # Hive 4 copies a call into both branches of an `if` that it is compared with.
        assert len(vector_calls(hive.vector_plan(sql))) >= sql.count("rs_")
    return hive.rows(sql)


def test_an_instant_is_the_wall_clock_of_the_sessions_zone(hive: Hive) -> None:
    instant = "rs_instant_at(seconds)"
    sql = f"SELECT {instant}, rs_spelt({instant}), rs_seconds_at({instant}) FROM passes"
    # Since Hive 3, a timestamp is only its wall clock, which stands for the earlier instant.
    later = SECOND_PASS if hive.name == "hive2" else FIRST_PASS
    assert rows(hive, sql) == [
        ["2024-11-03 01:30:00", "2024-11-03 01:30:00.000", str(seconds)]
        for seconds in (FIRST_PASS, later)
    ]


def test_both_passes_of_a_repeated_hour_come_back(hive: Hive) -> None:
    if hive.name != "hive2":
        pytest.skip("only Hive 2's timestamps are instants")
    time = "cast(cast(seconds as double) as timestamp)"
    expected = [[str(FIRST_PASS)], [str(SECOND_PASS)]]
    assert rows(hive, f"SELECT cast(rs_same({time}) as bigint) FROM passes") == expected
    collected = (
        f"SELECT rs_explode(times) AS t FROM (SELECT rs_collect_list({time}) times FROM passes) a"
    )
    assert hive.rows(f"SELECT cast(t as bigint) FROM ({collected}) b") == expected


def test_a_time_that_the_zone_skipped_comes_back(hive: Hive) -> None:
    if hive.name == "hive2":
        pytest.skip("an instant is never in a gap")
    time = "if(seconds > 0, timestamp '2024-03-10 02:30:00', NULL)"
    assert rows(hive, f"SELECT rs_same({time}) FROM passes") == [["2024-03-10 02:30:00"]] * 2


def test_early_dates_come_back_and_are_read_as_hive_prints_them(hive: Hive) -> None:
    # Hive 2's calendar goes from 1582-10-04 to 1582-10-15.
    days = ["0001-01-01", "1500-03-01", "1582-10-04", "1883-11-18", "1582-10-10"]
    days = days[:-1] if hive.name == "hive2" else days
    values = [f"date '{day}'" for day in days] + [f"timestamp '{day} 11:22:33'" for day in days]
    texts = days + [f"{day} 11:22:33.000" for day in days]
    columns = [f"if(seconds > 0, {value}, {re.sub('[0-9]{4}', '2000', value)})" for value in values]
    # Each is compared in Hive, whose files would print it in a calendar of their own.
    calls = ", ".join(f"rs_same({column}) = {column}, rs_spelt({column})" for column in columns)
    expected = [cell for text in texts for cell in ("true", text)]
    assert rows(hive, f"SELECT {calls} FROM passes") == [expected] * 2


def test_a_date_before_christ_comes_back(hive: Hive) -> None:
    """400 days before the year 1, in a year that both calendars make a leap year."""
    day = "date_sub(date '0001-01-01', cast(seconds * 0 + 400 as int))"
    sql = f"SELECT datediff(rs_same({day}), {day}), rs_spelt({day}) FROM passes"
    assert rows(hive, sql) == [["0", "-0001-11-28"]] * 2


def test_a_julian_leap_day_is_refused(new_york: Hive) -> None:
    if new_york.name != "hive2":
        pytest.skip("only Hive 2 has the Julian calendar")
    with pytest.raises(QueryError, match="only the Julian calendar has"):
        new_york.run("SELECT rs_same(date '1500-02-29')")
