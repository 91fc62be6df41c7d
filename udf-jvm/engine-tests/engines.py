"""Real Hive and Spark, started on this machine's loopback, behind one interface."""

import json
import os
import subprocess
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
REPOSITORY = HERE.parent.parent
# The `test` script fills the cache and packages the JARs.
CACHE = Path(os.environ["UDFKIT_CACHE"])
JARS = Path(os.environ["UDFKIT_JARS"])
# These JVMs live for a minute or two, so a quick start beats peak speed.
QUICK_START = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData"]

Cell = str | None


class QueryError(Exception):
    """The engine refused or failed a statement."""


@dataclass
class Answer:
    """Types and values in Hive's spelling, with binary as hex."""

    types: list[str]
    rows: list[list[Cell]]


class Engine(ABC):
    """A session in a child process, which answers a line of JSON with a line of JSON.

    Its metastore, warehouse and log are in `folder`.
    """

    def __init__(self, name: str, folder: Path) -> None:
        self.name = name
        self.folder = folder
        self.log = folder / "engine.log"

    @abstractmethod
    def command(self) -> list[str]: ...

    def start(self) -> None:
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                self.command(),
                cwd=self.folder,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                encoding="utf-8",
            )

    def stop(self) -> None:
        self.process.communicate(timeout=120)

    def ask(self, request: object) -> dict[str, Any]:
        assert self.process.stdin and self.process.stdout
        print(json.dumps(request), file=self.process.stdin, flush=True)
        line = self.process.stdout.readline()
        assert line, f"{self.name} died:\n{self.log.read_text()[-4000:]}"
        answer: dict[str, Any] = json.loads(line)
        if "error" in answer:
            frames = ("\tat ", "\t... ")
            lines = [line for line in answer["error"].splitlines() if not line.startswith(frames)]
            raise QueryError("\n".join(lines))
        return answer

    def run(self, sql: str) -> Answer:
        answer = self.ask(sql)
        return Answer(answer.get("types", []), answer.get("rows", []))

    def rows(self, sql: str) -> list[list[Cell]]:
        return self.run(sql).rows

    def row(self, sql: str) -> list[Cell]:
        (row,) = self.rows(sql)
        return row

    @contextmanager
    def setting(self, key: str, value: str) -> Iterator[None]:
        """Sets a key that is otherwise at its default."""
        self.run(f"SET {key}={value}")
        try:
            yield
        finally:
            self.run(f"RESET {key}")

    def script(self, text: str) -> list[list[Cell]]:
        """Runs statements that each end a line with a semicolon; returns all their rows."""
        code = "\n".join(line for line in text.splitlines() if not line.startswith("--")) + "\n"
        statements = [part.strip() for part in code.split(";\n") if part.strip()]
        return [row for statement in statements for row in self.rows(statement)]


class Spark(Engine):
    """Spark with Hive support. The newest has a driver and two executors, each in its own JVM."""

    def __init__(self, name: str, folder: Path, settings: dict[str, str] | None = None) -> None:
        super().__init__(name, folder)
        self.master = "local-cluster[2,1,1024]" if name == "spark" else "local[2]"
        self.settings = settings or {}

    def command(self) -> list[str]:
        options = " ".join([*QUICK_START, f"-Djava.io.tmpdir={self.folder}"])
        # An older PySpark has a folder of its own, which hides the newest.
        path = [] if self.name == "spark" else ["env", f"PYTHONPATH={CACHE / self.name}"]
        shell = [str(CACHE / "python/bin/python"), "-B", str(HERE / "spark_shell.py")]
        return [*path, *shell, self.master, options, json.dumps(self.settings)]

    def python(self, code: str) -> Any:
        """Runs code that has the session as `spark`, and returns what it assigns to `result`."""
        return self.ask({"python": code})["result"]
