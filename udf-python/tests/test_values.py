"""Python's own values and lists."""

import inspect
import logging
import os
import pickle
import signal
import threading
import time
from collections import namedtuple
from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal
from zoneinfo import ZoneInfo

import engine_functions as rs
import my_udfs
import pytest

PARIS = ZoneInfo("Europe/Paris")
VALUES = [
    None,
    True,
    -(2**63),
    2**70,
    -0.0,
    "é🚀\0",
    b"\xff",
    Decimal("-12.3400"),
    date(1, 1, 1),
    datetime(9999, 12, 31, 23, 59, 59, 999999),
    datetime(2023, 10, 29, 2, 30, tzinfo=PARIS, fold=1),
    datetime(2020, 1, 1, tzinfo=timezone(-timedelta(hours=3, minutes=30))),
    {"b": [1, None], "a": []},
    {"Name": "x", "n": 1},
]


@pytest.mark.parametrize("value", VALUES, ids=repr)
def test_a_value_that_passes_through_is_unchanged(value):
    expected = Decimal(value) if value == 2**70 else value
    assert repr(rs.rs_same(value)) == repr(expected)
    assert repr(rs.rs_same([value, None])) == repr([expected, None])


def test_each_kind_takes_values_and_lists():
    assert my_udfs.shout("a") == "A!"
    assert my_udfs.shout(("a", None)) == ["A!", None]
    assert my_udfs.shout([]) == []
    assert my_udfs.shout(range(2)) == ["0!", "1!"]
    assert my_udfs.weighted_mean([1, 3.0], weight=[1, 3]) == 2.5
    assert my_udfs.weighted_mean([], 1) is None
    assert my_udfs.words("a b") == ["a", "b"]
    assert my_udfs.words(["a b", None, ""]) == [["a", "b"], [], []]
    assert rs.rs_series(1) == [{"i": 0, "label": "#0"}]
    assert rs.rs_count_rows([5, 6, 7]) == [[], [], [3]]


def test_a_list_is_one_value_where_the_parameter_is_an_array():
    assert rs.rs_array_contains([1, 2], 2) is True
    assert rs.rs_array_contains([], 2) is False
    assert rs.rs_array_contains([[1], None, [2]], 2) == [False, False, True]
    assert rs.rs_array_contains([1, 2], [2, 3]) == [True, False]
    assert [rs.rs_size(it) for it in ([1, 2], [[1], []], {1: 2}, [{1: 2}])] == [2, [1, 0], 1, [1]]
    point = namedtuple("point", "x y")
    assert rs.rs_inline([point(1, "a")]) == [{"x": 1, "y": "a"}]


def test_constants_are_found_among_single_values():
    assert [rs.rs_times(n, k) for n, k in [(2, 3), (4, 3), (4, 5), (None, 5)]] == [6, 12, 20, None]
    assert rs.rs_largest([3, 9, 5], 2) == [9, 5]
    with pytest.raises(rs.ArgumentError, match="times: argument 2 must be a constant"):
        rs.rs_times([1], [2])


def test_integers_are_narrowed_only_if_they_fit():
    assert rs.rs_substr("abcdef", [2, 3], 2) == ["bc", "cd"]
    for start in (2**40, [1, 2**40]):
        with pytest.raises(rs.Error, match="argument 2 does not fit the int"):
            rs.rs_substr("abc", start)


def test_state_lasts_for_one_call():
    for _ in range(2):
        assert rs.rs_running_total(list(range(100_000)))[-1] == sum(range(100_000))


def test_a_failure_names_the_function_the_cause_and_the_row():
    with pytest.raises(rs.Error, match="^fail_at: reached the bad number$") as caught:
        rs.rs_fail_at(list(range(5000)), 4321)
    assert caught.value.row == 4321
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)
    with pytest.raises(rs.Error, match="panic_at: panicked.*lost my head"):
        rs.rs_panic_at(1, 1)
    with pytest.raises(rs.Error, match="forever: the rows from one input row pass the limit"):
        rs.rs_forever(0)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((), "No matching method for shout"),
        ((object(),), "shout: SQL has no type for Python's object"),
        ((["a", 1],), "shout: the values of a list are not all of one type"),
        (("\ud800",), "shout: .*surrogates"),
        ((Decimal("NaN"),), "shout: a number is not finite"),
        ((Decimal("1e999999999"),), "shout: a number is not finite, or has more than 38 digits"),
    ],
)
def test_wrong_arguments_are_type_errors(arguments, cause):
    with pytest.raises(TypeError, match=cause):
        my_udfs.shout(*arguments)


def test_lengths_keywords_and_nesting_are_checked():
    with pytest.raises(TypeError, match="one column has 1 rows, and another 2"):
        my_udfs.weighted_mean([1], [1, 2])
    with pytest.raises(TypeError, match=r"the keywords txt do not complete .*\(text\)"):
        my_udfs.shout(txt="a")
    endless = []
    endless.append(endless)
    with pytest.raises(TypeError, match="nest at most 100 deep"):
        rs.rs_same(endless)


def test_settings_and_resources():
    with pytest.raises(rs.Error, match="my.greeting is not set"):
        rs.rs_greet("Ann")
    for greeting in ("Hi", "Ho"):
        rs.settings["my.greeting"] = greeting
        assert rs.rs_greet("Ann") == f"{greeting} Ann"
    assert rs.rs_bundled_word(2) == "three"
    rs.settings["hive.local.time.zone"] = "Europe/Paris"
    later = rs.rs_hour_later(datetime(2023, 10, 29, 0, 30, tzinfo=UTC))
    assert (later.hour, later.fold, later.tzinfo) == (2, 1, PARIS)


def test_each_call_has_its_own_start():
    first = rs.rs_query_start(0)
    time.sleep(0.01)
    assert rs.rs_query_start(0) > first


def test_records_reach_logging_at_the_packages_level(caplog):
    with caplog.at_level(logging.INFO, "engine_functions"):
        rs.rs_say("100%")
    assert [(it.name, it.levelname, it.getMessage()) for it in caplog.records] == [
        ("engine_functions.scalars", "INFO", "said 100%"),
        ("engine_functions.scalars", "WARNING", "another thread said 100%"),
    ]


def test_python_runs_meanwhile_and_can_interrupt():
    """The call would take hours, and only Python code on another thread can end it."""
    text = "ab" * 20_000
    # A process that a shell started in the background ignores SIGINT.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        rs.rs_levenshtein([str(n) * 40 for n in range(100_000)], text)


def test_functions_look_like_pythons_own():
    assert my_udfs.shout.__doc__.startswith("The text in upper case")
    assert "shout(text string) -> string" in my_udfs.polars.shout.__doc__
    assert str(inspect.signature(my_udfs.weighted_mean)) == "(x, weight)"
    assert pickle.loads(pickle.dumps(my_udfs.shout)) is my_udfs.shout
    assert my_udfs.__version__ == "0.1.0"
