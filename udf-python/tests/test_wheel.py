"""The wheel as a package, and the manual's examples, each with only its own engine installed."""

import base64
import csv
import hashlib
import os
import re
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest
from conftest import run_bare
from engines import CACHE, JARS, QUICK_START, REPOSITORY

SPARK = "python/lib/python3.11/site-packages"
EXAMPLES = [
    pytest.param(block, id=f"{page}-{number}")
    for page in ("python.md", "duckdb.md")
    for number, block in enumerate(
        re.findall(r"```pycon\n(.*?)```", (REPOSITORY / "docs" / page).read_text(), re.DOTALL)
    )
]


def wheel():
    return max(JARS.glob("my_udfs-0.1.0-*.whl"), key=lambda path: path.stat().st_mtime)


@pytest.mark.parametrize("block", EXAMPLES)
def test_the_manuals_examples(block, tmp_path):
    engines = re.findall(r"import (duckdb|pandas|polars|pyarrow)\b", block)
    (tmp_path / "example.txt").write_text(block)
    code = """
        import doctest, sys
        failed, tried = doctest.testfile("example.txt", False, optionflags=doctest.ELLIPSIS)
        sys.exit(failed or not tried)
    """
    run_bare(code, [f"only-{engine}" for engine in engines], tmp_path)


def test_the_wheel_is_tagged_and_recorded_and_needs_nothing():
    assert re.fullmatch(r"my_udfs-0\.1\.0-cp311-abi3-manylinux_2_\d+_\w+\.whl", wheel().name)
    with ZipFile(wheel()) as archive:
        assert b"Requires-Dist" not in archive.read("my_udfs-0.1.0.dist-info/METADATA")
        record = archive.read("my_udfs-0.1.0.dist-info/RECORD").decode().splitlines()
        hashes = {name: digest for name, digest, _ in csv.reader(record)}
        assert list(hashes) == archive.namelist()
        for name in archive.namelist()[:-1]:
            digest = base64.urlsafe_b64encode(hashlib.sha256(archive.read(name)).digest())
            assert hashes[name] == f"sha256={digest.decode().rstrip('=')}"


def test_packaging_again_gives_the_same_bytes():
    first, crate = wheel().read_bytes(), Path(os.environ["UDFKIT_TEMPLATE"])
    (crate / "src/lib.rs").touch()
    command = [os.environ["UDFKIT"], "package", "--profile", "dev", "--for", "python", "--locked"]
    subprocess.run(command, cwd=crate, check=True)
    assert wheel().read_bytes() == first


def test_a_type_checker_knows_the_functions(tmp_path):
    (tmp_path / "use.py").write_text(
        "import engine_functions, my_udfs\n"
        "reveal_type(my_udfs.shout('a'))\n"
        "reveal_type(my_udfs.words(['a']))\n"
        "reveal_type(engine_functions.rs_largest([1], 2))\n"
        "my_udfs.weighted_mean('a', {})\n"
    )
    command = [
        sys.executable,
        "-m",
        "mypy",
        "--python-executable",
        os.environ["UDFKIT_BARE_PYTHON"],
    ]
    found = subprocess.run(
        [*command, "use.py"],
        cwd=tmp_path,
        env={"PYTHONPATH": str(CACHE / "only-mypy")},
        capture_output=True,
        text=True,
        check=False,
    ).stdout.replace("builtins.", "")
    for ty in ("str | None", "list[list[str]]", "list[int] | None"):
        assert f'Revealed type is "{ty}"' in found, found
    assert set(re.findall(r"(\S+): error", found)) == {"use.py:5"}, found


@pytest.mark.parametrize("start", ["master('local[1]')", "remote('local[1]')"])
def test_spark_classic_and_connect(start, tmp_path):
    code = f"""
        import os, shutil, sys, importlib.util
        # A folder whose name would break SQL and a URI.
        home = os.path.abspath("it's 100% ${{x}}")
        shutil.copytree(importlib.util.find_spec("my_udfs").submodule_search_locations[0], home + "/my_udfs")
        sys.path.insert(0, home)
        os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable, JDK_JAVA_OPTIONS={" ".join(QUICK_START)!r})
        import my_udfs
        from pyspark.sql import SparkSession
        builder = SparkSession.builder.{start}.config("spark.ui.enabled", "false")
        spark = builder.config("spark.connect.grpc.binding.address", "127.0.0.1").getOrCreate()
        my_udfs.spark.register(spark)
        my_udfs.spark.register(spark, shout="yell")
        sql = "SELECT max(yell(word)), weighted_mean(3, 1), my_udfs_version() FROM words('a b')"
        print(*spark.sql(sql).first())
        spark.stop()
    """
    folders = [SPARK, "connect"] if "remote" in start else [SPARK]
    assert re.search(
        r"^B! 3\.0 0\.1\.0\+[0-9a-f]{16}$", run_bare(code, folders, tmp_path), re.MULTILINE
    )
