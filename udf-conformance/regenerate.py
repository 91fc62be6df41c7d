#!/usr/bin/env python3
"""Asks Apache Hive the statements in files of cases, and stores its answers in them."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
# The files whose names start so hold the functions that Hive 2.3 lacks.
HIVE_4_PREFIX = "hive4_"


def read_cases(file: Path) -> list[dict[str, Any]]:
    """Reads a case a line. A line of bare SQL is a new case."""
    lines = [line for line in file.read_text(encoding="utf-8").split("\n") if line.strip()]
    return [json.loads(line) if line.startswith("{") else {"sql": line} for line in lines]


def ask_hive_2(statements: list[str]) -> list[dict[str, Any]]:
    """Runs all the statements in one JVM, which is slow to start."""
    oracle = subprocess.run(
        [HERE / "oracle" / "hive-oracle"],
        input="\n".join(statements),
        stdout=subprocess.PIPE,
        encoding="utf-8",
        check=True,
    )
    return [json.loads(line) for line in oracle.stdout.split("\n") if line]


def ask_hive_4(statements: list[str]) -> list[dict[str, Any]]:
    """Runs the statements in the Hive 4 that `udf-jvm/test` installs."""
    cache = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "udfkit"
    os.environ.setdefault("UDFKIT_CACHE", str(cache))
    os.environ.setdefault("UDFKIT_JARS", "")
    sys.path.append(str(HERE.parent / "udf-jvm/engine-tests"))
    # These modules read the environment as they load.
    from engines import QueryError
    from hive_engine import Hive

    def answer(sql: str) -> dict[str, Any]:
        try:
            return {"sql": sql, **vars(hive.run(sql))}
        except QueryError as error:
            # Hive also calls it "Wrong arguments" when a call of constants fails on a value.
            is_refused = "UDFArgument" in str(error) and "HiveException" not in str(error)
            return {"sql": sql, "error": "wrong_arguments" if is_refused else "failed"}

    with tempfile.TemporaryDirectory() as folder:
        hive = Hive("hive4", Path(folder))
        hive.start()
        try:
            # The optimizer changes the types of literals.
            hive.run("SET hive.cbo.enable=false")
            return [answer(sql) for sql in statements]
        finally:
            hive.stop()


def stored_line(case: dict[str, Any], answer: dict[str, Any]) -> str:
    """Keeps an error's kind but not its message, and the answer that udfkit gives on purpose."""
    stored = {key: value for key, value in answer.items() if key != "message"}
    if "udfkit" in case:
        stored["udfkit"] = case["udfkit"]
    return json.dumps(stored, ensure_ascii=False) + "\n"


def rewrite(files: list[Path], ask: Callable[[list[str]], list[dict[str, Any]]]) -> None:
    """Stores one engine's answers in these files."""
    cases = [(file, case) for file in files for case in read_cases(file)]
    answers = ask([case["sql"] for _, case in cases])
    lines: dict[Path, list[str]] = {file: [] for file in files}
    for (file, case), answer in zip(cases, answers, strict=True):
        lines[file].append(stored_line(case, answer))
    for file in files:
        file.write_text("".join(lines[file]), encoding="utf-8")


def main() -> None:
    """Rewrites the files named, or all of them."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="default: cases/*.jsonl")
    files = parser.parse_args().files or sorted((HERE / "cases").glob("*.jsonl"))
    newer = [file for file in files if file.name.startswith(HIVE_4_PREFIX)]
    if older := [file for file in files if file not in newer]:
        rewrite(older, ask_hive_2)
    if newer:
        rewrite(newer, ask_hive_4)


if __name__ == "__main__":
    main()
