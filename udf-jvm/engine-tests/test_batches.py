"""Spark's batches: that they run, where they must not, and that they do not show."""

import pytest
from engines import QueryError

pytestmark = [pytest.mark.spark, pytest.mark.usefixtures("mixed")]

BY_ROW = {"spark.udfkit.batch.enabled": "false"}
MEGABYTE = 1 << 20
MIXED = """
    SELECT id,
        int(nullif(id % 6, 5)) AS k,
        if(id % 7 = 0, NULL, xxhash64(id) % 1000) AS n,
        nullif(id % 13, 3) / 4 AS x,
        CASE id % 23 WHEN 0 THEN NULL WHEN 1 THEN '' WHEN 2 THEN concat('Größe ', id)
            ELSE initcap(substr(md5(string(id)), 1, id % 30)) END AS s,
        array('One', 'two', NULL, 'FOUR', 'banana')[id % 5] AS word,
        date_from_unix_date(int(nullif(id % 50, 9) * 300)) AS d,
        timestamp_micros(nullif(id % 40, 8) * 40000000000001) AS ts,
        timestamp_ntz'2024-03-10 01:30:00' + make_dt_interval(0, int(nullif(id % 9, 4))) AS ntz,
        CAST(nullif(id % 90, 7) / 8 - 3 AS DECIMAL(10, 2)) AS price,
        CAST((nullif(id % 9, 2) - 4) * 1234567890123456789012.3456 AS DECIMAL(32, 4)) AS wide,
        nullif(id % 5, 4) < 2 AS flag,
        unhex(hex(nullif(id % 300, 6))) AS bin,
        if(id % 11 = 0, NULL, slice(array(int(id), NULL, 3, 4), 1, int(id % 5))) AS items,
        if(id % 9 = 0, NULL, map('z', nullif(id, 4), string(id), 2)) AS m,
        if(id % 8 = 0, NULL, named_struct('userId', nullif(id % 10, 1), 'tags', array('a', NULL))) AS rec,
        make_dt_interval(int(id % 3)) AS gap
    FROM range(0, 2000, 1, 2)"""


@pytest.fixture(scope="session")
def mixed(engine):
    """The same rows of many types in Parquet, which is scanned in batches, and in a cache, which is not."""
    engine.run("CREATE TABLE IF NOT EXISTS mixed USING parquet AS " + MIXED)
    engine.run("CREATE OR REPLACE TEMPORARY VIEW mixed_rows AS " + MIXED)
    engine.run("CACHE TABLE mixed_rows")


def probe(engine, sql, settings=None):
    # Several batches in each of the scan's files.
    settings = {"spark.sql.parquet.columnarReaderBatchSize": "300"} | (settings or {})
    return engine.python(
        f"import batch_probe\nresult = batch_probe.run(spark, {sql!r}, {settings!r})"
    )


def metrics(engine, sql, settings=None):
    """The metrics of a batched query, whose rows must be those that it gives row by row."""
    batched, by_row = probe(engine, sql, settings), probe(engine, sql, (settings or {}) | BY_ROW)
    assert "failure" not in batched, batched["failure"]
    assert batched["rows"] == by_row.get("rows"), by_row
    return batched["metrics"]


@pytest.mark.core
@pytest.mark.parametrize(("table", "source"), [("mixed", "a scan"), ("mixed_rows", "rows")])
def test_every_type_crosses_in_batches(engine, rs, table, source):
    columns = "k n x s word d ts ntz price wide flag bin items m rec".split()  # noqa: SIM905
    calls = ", ".join(f"{rs}same({column})" for column in [*columns, "tinyint(k)", "float(x)"])
    zone = {"spark.sql.session.timeZone": "America/Los_Angeles"}
    found = metrics(engine, f"SELECT {calls}, gap, rec FROM {table}", zone)
    assert found[f"RustBatch over {source}"] and not found["failed rows"]


@pytest.mark.parametrize(
    "settings",
    [{"spark.sql.columnVector.offheap.enabled": "true"}, {"spark.sql.sources.useV1SourceList": ""}],
)
@pytest.mark.parametrize("kind", ["parquet", "orc"])
def test_other_vectors_are_read(engine, kind, settings):
    folder = engine.folder / f"vectors-{kind}"
    engine.run(
        f"INSERT OVERWRITE DIRECTORY '{folder}' USING {kind} SELECT n, s, items, m FROM mixed"
    )
    sql = f"SELECT rs_abs(n), rs_lower(s), rs_same(items), rs_same(m) FROM {kind}.`{folder}`"
    assert metrics(engine, sql, settings)["RustBatch over a scan"]


@pytest.mark.core
def test_a_function_sees_batches_until_they_are_turned_off(engine, rs):
    sql = f"SELECT max({rs}batch_size(id)) FROM range(0, 20000, 1, 1)"
    assert engine.row(sql) == ["4096"]
    with engine.setting("spark.udfkit.batch.rows", "100"):
        assert engine.row(sql) == ["100"]
    with engine.setting("spark.udfkit.batch.enabled", "false"):
        assert engine.row(sql) == ["1"]


@pytest.mark.parametrize(
    ("key", "value"), [("enabled", "no"), ("rows", "0"), ("aggregateBytes", "1g")]
)
def test_a_bad_setting_is_named(engine, key, value):
    with (
        engine.setting(f"spark.udfkit.batch.{key}", value),
        pytest.raises(QueryError, match=f"spark.udfkit.batch.{key} must be"),
    ):
        engine.run("SELECT rs_sum(id) FROM range(5)")


def test_a_guarded_call_is_not_made_ahead(engine):
    guarded = "if(id % 2 = 0, rs_batch_size(id), 1), id < 0 OR rs_batch_size(id + 1) = 1"
    assert engine.rows(f"SELECT DISTINCT {guarded} FROM range(100)") == [["1", "true"]]
    found = metrics(engine, "SELECT id FROM mixed WHERE id % 2 = 0 AND rs_fail_at(id, 5) > 9")
    assert found["rows from RustBatch"] == 1000 and not found["failed rows"]


@pytest.mark.core
@pytest.mark.parametrize("table", ["mixed", "mixed_rows"])
def test_a_row_fails_only_when_its_value_is_read(engine, table):
    # `n` is NULL in row 700, so Spark does not compute the other operand.
    for call in ("rs_fail_at(id, 700)", "rs_abs(if(id = 700, raise_error('no'), id))"):
        assert metrics(engine, f"SELECT n + {call} FROM {table}")["failed rows"] == 1
    with pytest.raises(QueryError, match="reached the bad number"):
        engine.run(f"SELECT n + rs_fail_at(id, 701) FROM {table}")


def test_rows_before_a_failure_are_given(engine):
    source = "range(0, 100, 1, 1) WHERE if(id = 10, raise_error('no'), true)"
    for call in ("rs_abs(id)", "rs_explode(array(id))"):
        code = f"""
            rows = spark.sql("SELECT {call} FROM {source}")._jdf.rdd().take(10)
            result = [row.getLong(0) for row in rows]"""
        assert engine.python(code) == list(range(10))
        with pytest.raises(QueryError, match="no"):
            engine.run(f"SELECT {call} FROM {source}")


def test_a_limit_does_not_wait_for_a_batch_to_fill(engine):
    rare = "SELECT rs_abs(i) FROM (SELECT rs_counting(id) AS i FROM range(1)) WHERE i < 3 LIMIT 2"
    assert engine.rows(rare) == [["0"], ["1"]]


def test_the_file_of_a_row_is_right(engine):
    metrics(engine, "SELECT rs_abs(id), input_file_name() FROM mixed WHERE id % 2 = 0")


def test_bytes_that_are_not_utf8_are_replaced_only_for_the_function(engine):
    # The halves of one character, which are valid only side by side.
    source = "(SELECT string(unhex(array('C3', 'A9', '41')[id % 3])) AS s FROM range(0, 30, 1, 1) SORT BY id)"
    sql = f"SELECT DISTINCT hex(s), hex(rs_same(s)) FROM {source} ORDER BY 1"
    assert engine.rows(sql) == [["41", "41"], ["A9", "EFBFBD"], ["C3", "EFBFBD"]]
    sql = f"SELECT hex(s), rs_count(s) FROM {source} GROUP BY s ORDER BY 1"
    assert engine.rows(sql) == [["41", "10"], ["A9", "10"], ["C3", "10"]]


def test_a_column_that_a_function_keeps_does_not_change(engine):
    assert engine.row("SELECT min(rs_kept_column(s)) FROM mixed") == ["0"]


def test_large_results_make_batches_small(engine):
    columns = "rs_repeat(string(id % 10), 100000) AS big, rs_allocated_bytes() AS held"
    sql = f"SELECT sum(length(big)), max(held) FROM (SELECT {columns} FROM range(0, 2000, 1, 1))"
    total, held = engine.row(sql)
    assert total == "200000000" and int(held) < 32 * MEGABYTE


@pytest.mark.core
def test_groups_are_flushed_at_the_memory_limit(engine, rs):
    sql = f"""SELECT sum(hash(*)) FROM (
        SELECT id % 5000, {rs}sum(id), count(*), max(string(id)), {rs}count_values(id % 3) FILTER (WHERE id > 9)
        FROM range(0, 40000, 1, 1) GROUP BY 1)"""
    assert metrics(engine, sql)["rows from RustBatchAggregate"] == 5000
    small = {"spark.udfkit.batch.aggregateBytes": "100000"}
    assert metrics(engine, sql, small)["rows from RustBatchAggregate"] > 20000


def test_an_aggregate_of_no_rows_has_its_one_row(engine):
    assert engine.row("SELECT rs_count_nulls(n), count(*) FROM mixed WHERE id % 2 = 2") == [
        "0",
        "0",
    ]


@pytest.mark.core
def test_an_endless_table_function_stops_at_a_limit(engine):
    view = "SELECT id, i FROM mixed LATERAL VIEW rs_counting(id) t AS i"
    assert metrics(engine, f"{view} LIMIT 30000")["RustBatchGenerate over a scan"]
    assert engine.row(f"SELECT count(*) FROM ({view} LIMIT 30000)") == ["30000"]


def test_a_stateful_table_function_is_closed_once_for_each_partition(engine):
    sql = "SELECT rs_count_rows(id) FROM range(0, 10000, 1, 2)"
    assert engine.rows(sql) == [["5000"], ["5000"]]
    assert metrics(engine, sql)["RustBatchGenerate over rows"]


def test_a_join_may_give_more_rows_at_once_than_a_batch_holds(engine):
    joined = "FROM range(0, 2, 1, 1) a CROSS JOIN range(0, 9000, 1, 1) b"
    for selected in ("rs_concat(a.id, b.id)", "sum(rs_abs(a.id - b.id))", "rs_sum(a.id + b.id)"):
        assert metrics(engine, f"SELECT /*+ BROADCAST(b) */ {selected} {joined}")["batches"]


def test_equal_batched_subqueries_share_an_exchange_and_others_do_not(engine):
    def plan(second):
        side = "(SELECT k, rs_sum(rs_greatest(n, {})) AS total FROM mixed GROUP BY k)"
        sql = f"SELECT * FROM {side.format(1)} UNION ALL SELECT * FROM {side.format(second)}"
        metrics(engine, sql)
        with engine.setting("spark.sql.adaptive.enabled", "false"):
            return engine.row(f"EXPLAIN {sql}")[0]

    assert "ReusedExchange" in plan(1) and "ReusedExchange" not in plan(2)


@pytest.mark.core
def test_batches_run_from_any_thread_of_the_driver(engine):
    sizes = "SELECT rs_batch_size(id) AS size FROM range(0, 9, 1, 1)"
    sql = f"SELECT /*+ BROADCAST(sizes) */ max(id) FROM range(20) JOIN ({sizes}) sizes ON id = size"
    code = f"""
        from concurrent.futures import ThreadPoolExecutor
        query = spark.sql({sql!r})
        result = ThreadPoolExecutor(1).submit(query.collect).result()[0][0]"""
    with engine.setting("spark.sql.codegen.fallback", "false"):
        assert engine.python(code) == 9


def test_nanoseconds_are_cut_as_they_are_row_by_row(engine):
    finer = "concat('2024-11-03 01:30:00.12345678', id)"
    with engine.setting("spark.sql.session.timeZone", "America/Los_Angeles"):
        assert metrics(engine, f"SELECT rs_once({finer}) FROM range(9)")["batches"]
        assert metrics(engine, f"SELECT rs_to_utc_timestamp({finer}, 'CET') FROM range(9)")[
            "batches"
        ]


def test_one_task_frees_each_partitions_batch(engine):
    held = "SELECT /*+ COALESCE(1) */ rs_ballast(id) AS x, rs_allocated_bytes() AS held"
    sql = f"SELECT max(held) - min(held), sum(x) FROM ({held} FROM range(0, 50, 1, 50))"
    growth, total = engine.row(sql)
    assert total == "1225" and int(growth) < MEGABYTE // 2


@pytest.mark.core
@pytest.mark.parametrize("offheap", ["false", "true"])
def test_parquets_dictionaries_do_not_show(engine, rs, offheap):
    """The column has a stretch of NULLs, values that are not UTF-8, and then too many for a dictionary."""
    folder = engine.folder / f"dictionary-{offheap}"
    text = """CASE WHEN id BETWEEN 600 AND 1300 OR id % 7 = 0 THEN NULL WHEN id > 3000 THEN md5(string(id))
        ELSE array('One', '', 'Größe', string(x'ff'), string(x'fe'), '12')[id % 6] END"""
    engine.run(
        f"INSERT OVERWRITE DIRECTORY '{folder}' USING parquet OPTIONS ('parquet.dictionary.page.size' '500',"
        f" 'parquet.page.row.count.limit' '500') SELECT id, {text} AS s FROM range(0, 4000, 1, 1)"
    )
    source = f"FROM parquet.`{folder}`"
    for sql in (
        f"SELECT id, {rs}lower(s), {rs}length({rs}same(s)), {rs}concat(s, string(id)), hex(s) {source}",
        f"SELECT hex(s), {rs}count(id) FROM (SELECT s, {rs}count(s) AS id {source} GROUP BY s) GROUP BY s",
        f"SELECT id, n {source} LATERAL VIEW OUTER rs_stack(1, s) t AS n",
    ):
        found = metrics(engine, sql, {"spark.sql.columnVector.offheap.enabled": offheap})
        assert any(name.endswith("over a scan") for name in found) and not found["failed rows"]
