"""Real Hive, in a child process."""

import re
import socket
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from engines import CACHE, HERE, QUICK_START, Cell, Engine

# Hive 2 needs the first. Without the second, Hive answers a simple query in the client, row by row.
VECTORISED = {"hive.vectorized.execution.enabled": "true", "hive.fetch.task.conversion": "none"}


class Hive(Engine):
    """Hive's own Driver, with MapReduce inside its JVM, on Java 8."""

    main = "HiveShell"
    zone = "UTC"
    jvm_options: tuple[str, ...] = (*QUICK_START, "-Xmx2g")
    log_settings = HERE / "log4j2.properties"

    def sources(self) -> list[Path]:
        return sorted((HERE / "hive").glob("*.java"))

    def libraries(self) -> str:
        return (CACHE / f"{self.name}.classpath").read_text()

    def java(self, *arguments: str, jars: tuple[Path, ...] = ()) -> list[str]:
        """The command that runs a class of the folder `hive` with this Hive's libraries."""
        jdk = CACHE / "jdk-8/bin"
        libraries = self.libraries()
        classes = self.folder / "classes"
        newest = max(source.stat().st_mtime for source in self.sources())
        if not classes.exists() or classes.stat().st_mtime < newest:
            classes.mkdir(exist_ok=True)
            options = [
                "-proc:none",
                "-encoding",
                "UTF-8",
                "-Xlint:all,-path,-classfile,-deprecation",
                "-Werror",
            ]
            javac = [jdk / "javac", *options, "-cp", libraries, "-d", classes]
            subprocess.run([str(word) for word in javac + self.sources()], check=True)
            classes.touch()
        return [
            str(jdk / "java"),
            *self.jvm_options,
            f"-Duser.timezone={self.zone}",
            "-Dfile.encoding=UTF-8",
            f"-Djava.io.tmpdir={self.folder}",
            f"-Dlog4j.configurationFile={self.log_settings}",
            *("-cp", ":".join(map(str, [classes, *jars, libraries]))),
            *arguments,
        ]

    def settings(self) -> dict[str, str]:
        return {
            "javax.jdo.option.ConnectionURL": "jdbc:derby:metastore;create=true",
            "datanucleus.schema.autoCreateAll": "true",
            "hive.metastore.schema.verification": "false",
            "hive.metastore.warehouse.dir": f"{self.folder}/warehouse",
            "hive.exec.scratchdir": f"{self.folder}/scratch",
            "hive.query.results.cache.directory": f"{self.folder}/results-cache",
            "hadoop.tmp.dir": f"{self.folder}/hadoop",
            "mapreduce.jobtracker.staging.root.dir": f"{self.folder}/staging",
            "hive.execution.engine": "mr",
            "mapreduce.framework.name": "local",
            "hive.exec.submit.local.task.via.child": "false",
            "hive.exec.counters.pull.interval": "10",
            "mapreduce.task.io.sort.mb": "2",
            "hive.stats.autogather": "false",
            # Otherwise a second thread opens the embedded metastore, and closes it under the first.
            "hive.query.reexecution.stats.persist.scope": "query",
            "list.sink.output.formatter": "Cells",
        }

    def command(self) -> list[str]:
        return self.java(self.main, *(f"{key}={value}" for key, value in self.settings().items()))

    def register(self, jar: Path, functions: list[str]) -> None:
        for statement in registration(jar, functions):
            self.rows(statement)

    def value_of(self, key: str) -> str:
        return str(self.ask({"setting": key})["value"])

    @contextmanager
    def using(self, settings: dict[str, str]) -> Iterator[None]:
        """Changes the session's settings for a while."""
        before = {key: self.value_of(key) for key in settings}
        for key, value in settings.items():
            self.run(f"SET {key}={value}")
        try:
            yield
        finally:
            for key, value in before.items():
                self.run(f"SET {key}={value}")

    def vector_plan(self, sql: str) -> str:
        """What EXPLAIN VECTORIZATION says, with each expression."""
        rows = self.rows(f"EXPLAIN VECTORIZATION EXPRESSION {sql}")
        return "\n".join(str(row[0]) for row in rows)


def registration(jar: Path, functions: list[str]) -> list[str]:
    """The statements of a JAR's script that these functions need."""
    script = jar.with_suffix(".sql").read_text().replace(";", "").splitlines()
    wanted = [line for line in script if any(f"`{name}`" in line for name in functions)]
    return [f"ADD JAR {jar}", *wanted]


def vector_calls(plan: str) -> list[str]:
    """The functions that a plan runs as our vector expressions."""
    return re.findall(r"Rust(?:Call|Filter)\((\w+)", plan)


def is_vectorised(plan: str) -> bool:
    return "Execution mode: vectorized" in plan


class HiveServer(Hive):
    """Hive 4's HiveServer2 on 127.0.0.1, with JDBC sessions. A session may choose Tez."""

    main = "HiveServer"

    def __init__(self, name: str, folder: Path) -> None:
        super().__init__(name, folder)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]

    def sources(self) -> list[Path]:
        return [HERE / "hive/server/HiveServer.java"]

    def settings(self) -> dict[str, str]:
        settings = super().settings()
        del settings["list.sink.output.formatter"]
        return settings | {
            "hive.server2.thrift.bind.host": "127.0.0.1",
            "hive.server2.thrift.port": str(self.port),
            "hive.server2.webui.port": "0",
            "hive.server2.enable.doAs": "false",
            "hive.server2.logging.operation.enabled": "false",
            "hive.scheduled.queries.executor.enabled": "false",
            "hive.notification.event.poll.interval": "0",
            "hive.server2.materializedviews.registry.impl": "DUMMY",
            # Tez then runs its master and its tasks in this JVM, and opens no socket.
            "tez.local.mode": "true",
            "tez.local.mode.without.network": "true",
            "tez.runtime.optimize.local.fetch": "true",
            "tez.runtime.io.sort.mb": "8",
            "tez.staging-dir": f"{self.folder}/tez",
            "hive.user.install.directory": f"{self.folder}/user",
        }

    def at_once(self, scripts: list[list[str]]) -> list[list[list[Cell]]]:
        """Runs each script in the session of its position, all at once. Returns each one's rows."""
        rows: list[list[list[Cell]]] = self.ask(scripts)["rows"]
        return rows

    def rows(self, sql: str) -> list[list[Cell]]:
        return self.at_once([[sql]])[0]
