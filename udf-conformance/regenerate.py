#!/usr/bin/env python3
"""Asks Apache Hive the statements in files of cases, and stores its answers in them."""

import argparse
import json
import subprocess
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent


def read_cases(file: Path) -> list[dict[str, Any]]:
    """Reads a case a line. A line of bare SQL is a new case."""
    lines = [line for line in file.read_text(encoding="utf-8").split("\n") if line.strip()]
    return [json.loads(line) if line.startswith("{") else {"sql": line} for line in lines]


def ask_hive(statements: list[str]) -> list[dict[str, Any]]:
    """Runs all the statements in one JVM, which is slow to start."""
    oracle = subprocess.run(
        [HERE / "oracle" / "hive-oracle"],
        input="\n".join(statements),
        stdout=subprocess.PIPE,
        encoding="utf-8",
        check=True,
    )
    return [json.loads(line) for line in oracle.stdout.split("\n") if line]


def stored_line(case: dict[str, Any], answer: dict[str, Any]) -> str:
    """Keeps an error's kind but not its message, and the answer that udfkit gives on purpose."""
    stored = {key: value for key, value in answer.items() if key != "message"}
    if "udfkit" in case:
        stored["udfkit"] = case["udfkit"]
    return json.dumps(stored, ensure_ascii=False) + "\n"


def main() -> None:
    """Rewrites the files named, or all of them."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="default: cases/*.jsonl")
    files = parser.parse_args().files or sorted((HERE / "cases").glob("*.jsonl"))
    cases = [(file, case) for file in files for case in read_cases(file)]
    answers = ask_hive([case["sql"] for _, case in cases])
    lines: dict[Path, list[str]] = {file: [] for file in files}
    for (file, case), answer in zip(cases, answers, strict=True):
        lines[file].append(stored_line(case, answer))
    for file in files:
        file.write_text("".join(lines[file]), encoding="utf-8")


if __name__ == "__main__":
    main()
