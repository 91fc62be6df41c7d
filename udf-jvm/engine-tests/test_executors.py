"""What shows only in long-lived executors: memory, shared files, and losing one."""

import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from engines import Engine

pytestmark = pytest.mark.spark

MEGABYTE = 1 << 20


def on_each_executor(engine: Engine, call: str) -> dict[str, int]:
    """The least value of a volatile call in each executor, by process id."""
    deadline = time.monotonic() + 120
    while time.monotonic() < deadline:
        rows = engine.rows(f"SELECT rs_process_id(), {call} FROM range(0, 16, 1, 16)")
        values = {str(pid): min(int(str(v)) for p, v in rows if p == pid) for pid, _ in rows}
        if len(values) == 2:
            return values
    pytest.fail("the second executor never ran a task")


def growth(engine: Engine, sql: str, answer: list[str]) -> int:
    """The most that a query adds to what Rust has allocated in an executor."""
    before = on_each_executor(engine, "rs_allocated_bytes()")
    assert engine.row(sql) == answer
    after = on_each_executor(engine, "rs_allocated_bytes()")
    return max(after[pid] - before[pid] for pid in before)


def test_native_memory_is_flat_over_a_thousand_tasks(engine: Engine) -> None:
    """Each task makes two kernels of a megabyte, one on each route, and an aggregate's."""
    source = "SELECT rs_ballast(id) + rs.rs_ballast(id) AS x FROM range(0, 1000, 1, 1000)"
    assert growth(engine, f"SELECT rs_count_values(x) FROM ({source})", ["1000"]) < MEGABYTE // 4


def test_native_memory_is_given_back_after_a_million_groups(engine: Engine) -> None:
    source = "SELECT rs_count_values(id) AS c FROM range(0, 1000000, 1, 2) GROUP BY id"
    assert growth(engine, f"SELECT sum(c) FROM ({source})", ["1000000"]) < MEGABYTE // 4


def test_a_shared_file_loads_once_in_each_executor(engine: Engine) -> None:
    sql = (
        "SELECT max(rs_bundled_word(id)), max(rs.rs_bundled_word(id + 1)) FROM range(0, 40, 1, 20)"
    )
    assert engine.row(sql) == ["two", "two"]
    loads = on_each_executor(engine, "rs_word_list_loads(rs_bundled_word(id))")
    assert list(loads.values()) == [1, 1]


def test_a_job_survives_the_loss_of_an_executor(engine: Engine) -> None:
    marker = engine.folder / "stalled"
    source = f"SELECT rs_stall_once(id, 7500, '{marker}') AS x FROM range(0, 10000, 1, 4)"
    with ThreadPoolExecutor(1) as background:
        answer = background.submit(engine.rows, f"SELECT rs_sum(x) FROM ({source}) GROUP BY x % 2")
        while not (marker.exists() and marker.read_text()):
            assert not answer.done(), answer.result()
            time.sleep(0.1)
        os.kill(int(marker.read_text()), signal.SIGKILL)
        assert sorted(answer.result()) == [["24995000"], ["25000000"]]
