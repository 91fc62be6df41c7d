"""`udf-python/test` has installed two wheels: `my_udfs` from `udfkit new`, and `engine_functions`."""

import os
import subprocess
import textwrap

import duckdb
import engine_functions
import pytest
from engines import CACHE

UNSIGNED = {"allow_unsigned_extensions": True}


@pytest.fixture(autouse=True)
def no_settings():
    yield
    engine_functions.settings.clear()


def connect(*calls, database=":memory:", **options):
    connection = duckdb.connect(database, config={**UNSIGNED, "threads": 4}, **options)
    engine_functions.duckdb.register(connection, *calls)
    return connection


def run_bare(code, folders, cwd, **options):
    """Runs code in an environment that has only the wheels, and those folders of the cache."""
    path = os.pathsep.join(str(CACHE / folder) for folder in folders)
    done = subprocess.run(
        [os.environ["UDFKIT_BARE_PYTHON"], "-B", "-c", textwrap.dedent(code)],
        env={**os.environ, "PYTHONPATH": path},
        cwd=cwd,
        capture_output=True,
        encoding="utf-8",
        check=False,
        **options,
    )
    assert done.returncode == 0, done.stdout + done.stderr[-4000:]
    return done.stdout
