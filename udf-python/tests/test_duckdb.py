"""The extension, from Python and from DuckDB's command line."""

import logging
import os
import subprocess
import time

import duckdb
import engine_functions as rs
import my_udfs
import pytest
from conftest import UNSIGNED, connect, run_bare
from engines import CACHE, JARS

CALLS = ["rs_largest(BIGINT, 2)", "rs_largest(BIGINT, 3) AS largest_3", "rs_collect_list(BIGINT)"]


@pytest.fixture(scope="module")
def con():
    connection = connect(*CALLS, "rs_same(INT) AS named_same")
    my_udfs.duckdb.register(connection)
    connection.execute(
        "CREATE TABLE t AS SELECT range AS n, range % 7 AS k, nullif(range % 11, 3) AS x "
        "FROM range(300000)"
    )
    return connection


def rows(con, sql):
    return con.sql(sql).fetchall()


def test_overloads_and_conversions_are_hives(con):
    sql = "SELECT shout(12), shout(NULL), rs_or_zero(NULL), rs_substr('abc', n + 2) FROM range(1) t(n)"
    assert rows(con, sql) == [("12!", None, 0, "bc")]
    assert rows(con, "SELECT shout((SELECT 'a')), shout('b'::ENUM('a', 'b'))") == [("A!", "B!")]
    assert rows(con, "SELECT rs_or_zero(sum(n)) FROM range(4) t(n)") == [(6,)]
    assert rows(con, f"SELECT rs_concat({', '.join(['1'] * 50)})") == [("1" * 50,)]
    assert con.execute("SELECT rs_times(?, ?)", [2, 3]).fetchall() == [(6,)]


VALUES = {
    "BOOLEAN": "n % 2 = 0",
    "SMALLINT": "n",
    "DECIMAL(4,1)": "n % 100 / 2",
    "DECIMAL(9,2)": "-n",
    "DECIMAL(18,3)": "n",
    "DECIMAL(38,4)": "n::HUGEINT * -100000000000000000000",
    "VARCHAR": "repeat('é', n % 15)",
    "BLOB": "encode(repeat('b', n % 15))",
    "DATE": "DATE '2020-01-01' + n::INT",
    "TIMESTAMP_NS": "make_timestamp_ns(n)",
    "TIMESTAMPTZ": "to_timestamp(1698537600 + n * 2)",
    "VARCHAR[][]": "[[n::VARCHAR, NULL], NULL, list_transform(range(n % 4), lambda i: repeat('x', 20))]",
    "STRUCT(A INT, b VARCHAR[])": "{'A': nullif(n, 5), 'b': [n::VARCHAR]}",
    "MAP(VARCHAR, INT[])": "MAP {'z': [n], n::VARCHAR: NULL}",
}


@pytest.mark.parametrize("ty", VALUES)
def test_values_that_pass_through_are_unchanged(ty):
    rs.settings["hive.local.time.zone"] = "Europe/Paris"
    con = connect(f"rs_same({ty})", f"rs_collect_list({ty})")
    value = f"CASE WHEN n % 9 > 0 THEN ({VALUES[ty]})::{ty} END"
    con.execute(f"CREATE TABLE v AS SELECT n, {value} AS v FROM range(5000) t(n)")
    differs = "rs_same(v) IS DISTINCT FROM v OR typeof(rs_same(v)) <> typeof(v)"
    for source in (
        "v",
        "(FROM v WHERE n % 3 = 1)",
        "(SELECT a.v FROM v a, v b WHERE a.n = b.n % 50)",
    ):
        assert rows(con, f"SELECT count(*) FILTER ({differs}) FROM {source}") == [(0,)]
    lists = "SELECT rs_collect_list(v ORDER BY n) = list(v ORDER BY n) FILTER (v IS NOT NULL)"
    assert rows(con, f"SELECT DISTINCT * FROM ({lists} FROM v GROUP BY n % 2100 // 2)") == [(True,)]


@pytest.mark.parametrize(
    "query",
    [
        "SELECT {f}(x) FROM t",
        "SELECT {f}(x) FROM t WHERE n < 0",
        "SELECT k, {f}(x) FROM t GROUP BY ROLLUP (k)",
        "SELECT list_aggregate(range(n * 700), '{f}') FROM range(9) t(n)",
        "SELECT n, (SELECT {f}(x) FROM t WHERE k = o.n) FROM range(9) o(n)",
        "PIVOT (SELECT k, n % 9 AS m, x FROM t WHERE m <> k) ON k IN (1, 2) USING {f}(x)",
        "SELECT n, {f}(x ORDER BY -n) OVER (ORDER BY n ROWS 9 PRECEDING) FROM t WHERE n < 3000",
        "SELECT n % 100000, {f}(x) FROM t GROUP BY 1",
        "SELECT k, {f}(DISTINCT x), {f}(x) FILTER (k > 3), {f}(x ORDER BY n), {f}(2) FROM t GROUP BY k",
        "SELECT n, {f}(x) OVER (), {f}(x) OVER (PARTITION BY k) FROM t WHERE n < 9000",
        "SELECT n, {f}(x) OVER (ORDER BY n ROWS BETWEEN 300 PRECEDING AND 2 PRECEDING) FROM t WHERE n < 9000",
        "SELECT n, {f}(x) FILTER (k = 1) OVER (PARTITION BY n % 2 ORDER BY n) FROM t WHERE n < 9000",
        "SELECT n, {f}(DISTINCT x) OVER (ORDER BY n ROWS 5 PRECEDING) FROM t WHERE n < 9000",
        "SELECT n, {f}(x) OVER (ORDER BY n ROWS 5 PRECEDING EXCLUDE CURRENT ROW) FROM t WHERE n < 9000",
        "SELECT n, {f}(x) OVER (ROWS UNBOUNDED PRECEDING) FROM t WHERE n < 5000",
    ],
)
@pytest.mark.parametrize("name", ["sum", "count"])
def test_aggregates_equal_duckdbs_own(con, query, name):
    ours, theirs = (rows(con, query.format(f=f) + " ORDER BY ALL") for f in (f"rs_{name}", name))
    assert ours == theirs


def test_an_aggregate_keeps_the_order_of_a_window(con):
    sql = """SELECT rs_collect_list(n) OVER w = list(n) OVER w FROM t WHERE n < 3000
        WINDOW w AS (ORDER BY n ROWS BETWEEN 70 PRECEDING AND 40 FOLLOWING)"""
    assert set(rows(con, sql)) == {(True,)}


def test_named_constants(con):
    assert rows(con, "SELECT rs_largest(n, 2), largest_3(n, 3) FROM range(9) t(n)") == [
        ([8, 7], [8, 7, 6])
    ]
    assert rows(con, "SELECT rs_largest(n, 2) FROM t WHERE n < 0") == [([],)]


def test_states_are_freed(con):
    def held():
        rows(con, "SELECT count(c) FROM (SELECT rs_count_values(n) AS c FROM t GROUP BY n % 50000)")
        return rs.rs_allocated_bytes()

    assert held() + 100_000 > held()


def test_table_functions_are_lateral(con):
    source = "(VALUES (1, 'a b'), (2, NULL)) v(id, text)"
    assert rows(con, f"SELECT id, word FROM {source}, words(text) ORDER BY ALL") == [
        (1, "a"),
        (1, "b"),
    ]
    outer = f"SELECT id, word FROM {source} LEFT JOIN words(text) ON true WHERE id = 2"
    assert rows(con, outer) == [(2, None)]
    assert rows(con, "SELECT words('a b')") == [("a",), ("b",)]
    assert rows(con, "SELECT label, i FROM rs_series(2)") == [("#0", 0), ("#1", 1)]
    assert rows(con, "SELECT count(*), sum(i) FROM t, rs_series(k) WHERE n < 7000") == [
        (21000, 35000)
    ]


def test_a_function_with_state_has_one_instance_for_each_run(con):
    con.execute(
        "PREPARE totals AS SELECT max(total) FROM (SELECT rs_running_total(1) AS total FROM t)"
    )
    assert [con.execute("EXECUTE totals").fetchone() for _ in range(2)] == [(300_000,)] * 2


def test_a_prepared_statement_starts_anew(con):
    con.execute("PREPARE starts AS SELECT DISTINCT rs_query_start(0), rs_query_start(1) FROM t")
    ((first, beside),) = con.execute("EXECUTE starts").fetchall()
    time.sleep(0.01)
    assert first == beside < con.execute("EXECUTE starts").fetchone()[0]


def test_settings_zone_resources_and_logs(caplog):
    con = connect()
    rs.settings["my.greeting"] = "Hi"
    con.execute("SET TimeZone = 'Asia/Tokyo'")
    sql = "rs_greet('Ann'), rs_bundled_word(2), rs_spelt(TIMESTAMPTZ '2020-01-01 00:00Z'), rs_say('x')"
    with caplog.at_level(logging.INFO, "engine_functions"):
        assert rows(con, f"SELECT {sql}") == [("Hi Ann", "three", "2020-01-01 09:00:00.000", True)]
    assert "said x" in caplog.messages


@pytest.mark.parametrize(
    ("sql", "cause"),
    [
        ("SELECT rs_fail_at(n, 5) FROM t", "fail_at: reached the bad number"),
        ("SELECT rs_panic_at(1, 1)", "panic_at: panicked"),
        ("SELECT rs_fussy_sum(n, 5) FROM t", "fussy_sum: summed the bad number"),
        ("SELECT shout([1])", "No matching method for shout"),
        ("SELECT shout(uuid())", "shout: Hive has no type for DuckDB's UUID"),
        ("SELECT rs_times(n, k) FROM t", "times: argument 2 must be a constant"),
        ("SELECT rs_largest(n, 5) FROM t", "largest: argument 2 must be a constant"),
        ("SELECT rs_same(1)", r"rs_same: its result's type .* engine_functions.duckdb.register\("),
        ("SELECT rs_pairs(n, n) FROM t GROUP BY k", "rs_pairs: its result's type"),
        ("SELECT named_same('a')", "rs_same: this call gives string"),
        ("SELECT col FROM rs_explode([1])", "rs_explode: its result's type"),
        ("SELECT rs_count() FROM t", "rs_count: .* without arguments"),
        ("SELECT rs_count(now())", "rs_count: .* the session's time zone"),
        (
            "FROM t, rs_count_rows(n)",
            "rs_count_rows: DuckDB cannot run a table function that has `close`",
        ),
        ("FROM rs_forever(0) LIMIT 1", "forever: the rows from one input row pass the limit"),
    ],
)
def test_failures_and_refusals_name_the_function(con, sql, cause):
    with pytest.raises(duckdb.Error, match=cause):
        rows(con, sql)
    assert rows(con, "SELECT shout('on')") == [("ON!",)]


def test_a_guarded_call_does_not_fail(con):
    assert rows(con, "SELECT count(CASE WHEN n <> 5 THEN rs_fail_at(n, 5) END) FROM t") == [
        (299999,)
    ]


@pytest.mark.parametrize(
    ("calls", "cause"),
    [
        (["rs_same AS lower"], "DuckDB already has `lower`. Rename each"),
        (["rs_same AS coalesce"], "DuckDB already has `coalesce`"),
        (["rs_sane(INT)"], "Did you mean `rs_same`"),
        (["rs_same(INTT)"], "`INTT` is neither a type nor a constant"),
        (["rs_same(1) AS a b"], "expected `name"),
        (CALLS[:1] + ["rs_largest(BIGINT, 3)"], "add `AS other_name`"),
    ],
)
def test_calls_that_cannot_be_named(calls, cause):
    with pytest.raises(duckdb.Error, match=cause):
        connect(*calls)


def test_registering_again(con):
    rs.duckdb.register(con.cursor(), CALLS[1])
    with pytest.raises(rs.Error, match="connect anew"):
        rs.duckdb.register(con, "rs_same(INT)")


@pytest.mark.parametrize("read_only", [False, True])
def test_a_file_gets_no_macros_and_is_freed(tmp_path, read_only):
    path = str(tmp_path / "it's.duckdb")
    duckdb.connect(path).close()
    con = duckdb.connect(path, config=UNSIGNED, read_only=read_only)
    my_udfs.duckdb.register(con)
    assert rows(con, "SELECT weighted_mean(1, 1), max(shout(word)) FROM words('a')") == [(1, "A!")]
    con.close()
    count = "SELECT count(*) FROM duckdb_functions() WHERE NOT internal"
    code = f"import duckdb; print(duckdb.connect({path!r}).execute({count!r}).fetchone())"
    assert run_bare(code, ["only-duckdb"], tmp_path) == "(0,)\n"


def test_a_connection_that_refuses_unsigned_extensions_is_told_what_to_do():
    with pytest.raises(my_udfs.Error, match='config={"allow_unsigned_extensions": True}'):
        my_udfs.duckdb.register(duckdb.connect())


def test_an_older_duckdb_is_refused(tmp_path):
    code = f"""
        import duckdb, my_udfs
        con = duckdb.connect(config={UNSIGNED})
        for load in (my_udfs.duckdb.register, lambda con: con.execute("LOAD '{JARS}/my_udfs.duckdb_extension'")):
            try:
                load(con)
            except Exception as error:
                print(error)
    """
    assert run_bare(code, ["duckdb-1"], tmp_path).count("needs DuckDB 2.0 or later") == 2


def test_the_command_line_has_the_extension_alone(tmp_path):
    variables = {
        "ENGINE_FUNCTIONS_CALLS": "rs_largest(BIGINT, 1); rs_greet AS hello",
        "ENGINE_FUNCTIONS_SETTINGS": "my.greeting=Hi",
        "TMPDIR": str(tmp_path),
    }
    sql = f"""LOAD '{JARS}/engine_functions.duckdb_extension';
        SELECT hello('Ann'), rs_bundled_word(2), rs_largest(i, 1), rs_say('x') FROM range(4) t(n), rs_series(n)"""
    command = [CACHE / "only-duckdb-cli/bin/duckdb", "-unsigned", "-csv", "-noheader", "-c", sql]
    done = subprocess.run(
        command, env=os.environ | variables, capture_output=True, text=True, check=False
    )
    assert done.stdout == "Hi Ann,three,[2],true\n", done.stderr
    assert "another thread said x" in done.stderr
    assert not list(tmp_path.iterdir())
