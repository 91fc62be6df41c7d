"""The folder of `udfkit package --for hetu`, in openLooKeng."""

import shutil
from collections.abc import Iterator

import pytest
from engines import JARS, QueryError
from hetu_engine import Hetu
from test_packaging import evaluate

pytestmark = pytest.mark.hetu

NUMBERS = "UNNEST(sequence(1, 3000)) AS numbers(n)"


@pytest.fixture(scope="module")
def hetu(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Hetu]:
    folder = tmp_path_factory.mktemp("hetu")
    functions = shutil.copytree(JARS / "hetu", folder / "functions")
    (functions / "data/added.txt").write_text("from the data folder")
    engine = Hetu(folder, functions)
    engine.start()
    yield engine
    engine.stop()


def test_the_tutorial_answers(hetu: Hetu) -> None:
    answer = hetu.run(
        "SELECT AutoAddOne(1), AutoAddOne(BIGINT '1'), AutoAddOne(2147483647),"
        " my_lower('PÉREC'), ComputeShipping(11344, 2.0)"
    )
    assert answer.rows == [["2", "2", None, "pérec", "2.0"]]
    assert answer.types == ["integer", "bigint", "integer", "varchar", "double"]


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("boolean", "true"),
        ("tinyint", "-128"),
        ("smallint", "-32768"),
        ("integer", "-2147483648"),
        ("bigint", "9223372036854775807"),
        ("real", "-1.5"),
        ("double", "1.0E-300"),
        ("varchar", "é🚀" * 300),
    ],
    ids=lambda value: value[:8],
)
def test_each_type_and_its_null_cross(hetu: Hetu, kind: str, text: str) -> None:
    source = f"(VALUES (1, CAST('{text}' AS {kind})), (2, NULL)) AS t(i, x)"
    answer = hetu.run(f"SELECT rs_echo(x) FROM {source} ORDER BY i")
    assert (answer.types, answer.rows) == ([kind], [[text], [None]])


def test_binary_results_and_the_lists_that_the_loader_keeps_whole(hetu: Hetu) -> None:
    sql = "SELECT to_hex(rs_utf8_bytes('é')), rs_gap_positions(ARRAY[NULL, 0e0, NULL])"
    assert hetu.row(sql) == ["C3A9", "[0, 2]"]


def test_a_function_sees_null_numbers(hetu: Hetu) -> None:
    assert hetu.row(f"SELECT count(rs_or_zero(nullif(n, 7))) FROM {NUMBERS}") == ["3000"]


def test_a_variadic_function_takes_up_to_five(hetu: Hetu) -> None:
    calls = "rs_count_given(1), rs_count_given(1, NULL, 3, 4, 5)"
    assert hetu.row(f"SELECT {calls}") == ["1", "4"]


def test_files_are_found_in_the_jar_and_in_the_data_folder(hetu: Hetu) -> None:
    row = hetu.row("SELECT rs_bundled_word(2), rs_added_text(1)")
    assert row == ["three", "from the data folder"]


def test_a_failure_is_logged_and_shown_and_the_engine_goes_on(hetu: Hetu) -> None:
    for call, cause in [("fail_at", "reached the bad number"), ("panic_at", "lost my head")]:
        with pytest.raises(QueryError, match=cause):
            hetu.run(f"SELECT sum(rs_{call}(n, 2500)) FROM {NUMBERS}")
        assert cause in hetu.log.read_text()
    assert hetu.row(f"SELECT sum(rs_fail_at(n, 0)) FROM {NUMBERS}") == ["4501500"]


def test_the_zone_is_not_guessed(hetu: Hetu) -> None:
    with pytest.raises(QueryError, match="unknown in HetuEngine"):
        hetu.run("SELECT rs_zone_after_file(1)")


@pytest.mark.parametrize(
    ("overload", "reason"),
    [
        ("autoaddone(xs array<int>)", "NULL elements"),
        ("mapupper(", "cannot pass map<string,string>"),
        ("mean(", "only scalar"),
        ("words(", "only scalar"),
        ("rs_echo(x date)", "cannot pass date"),
        ("rs_or_blank(", "skips the call for a NULL string"),
        ("rs_sum_of_six(", "at most 5"),
        ("rs_or_else(", "lazy"),
        ("rs_process_id(", "deterministic"),
        ("rs_running_total(", "deterministic"),
        ("rs_line_at(", "no constants"),
        ("rs_query_start(", "query's start"),
        ("rs_split(", "elements of a returned array<string>"),
        ("rs_same(", "any type"),
    ],
)
def test_what_the_loader_would_get_wrong_is_listed(overload: str, reason: str) -> None:
    lines = (JARS / "hetu.log").read_text().splitlines()
    listed = [line for line in lines if line.startswith(f"Left out {overload}")]
    assert listed and all(reason in line for line in listed)


def test_what_is_left_out_cannot_be_called(hetu: Hetu) -> None:
    with pytest.raises(QueryError, match="not registered"):
        hetu.run("SELECT rs_or_blank('a')")
    with pytest.raises(QueryError, match="Unexpected parameters"):
        hetu.run("SELECT AutoAddOne(ARRAY[1])")


def test_the_evaluator_reads_the_same_folder() -> None:
    sql = "SELECT AutoAddOne(1), rs_echo('a')"
    assert evaluate(JARS, "", "--udf-dir", "hetu", "-e", sql) == "2\ta\n"
