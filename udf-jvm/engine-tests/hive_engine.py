"""Real Hive, in a child process."""

import subprocess

from engines import CACHE, HERE, QUICK_START, Engine


class Hive(Engine):
    """Hive's own Driver, with MapReduce inside its JVM, on Java 8."""

    def java(self, *arguments: str) -> list[str]:
        """The command that runs a class of the folder `hive` with this Hive's libraries."""
        jdk = CACHE / "jdk-8/bin"
        libraries = (CACHE / f"{self.name}.classpath").read_text()
        classes = self.folder / "classes"
        if not classes.exists():
            classes.mkdir()
            sources = sorted((HERE / "hive").glob("*.java"))
            options = [
                "-proc:none",
                "-encoding",
                "UTF-8",
                "-Xlint:all,-path,-classfile,-deprecation",
                "-Werror",
            ]
            javac = [jdk / "javac", *options, "-cp", libraries, "-d", classes]
            subprocess.run([str(word) for word in javac + sources], check=True)
        return [
            str(jdk / "java"),
            *QUICK_START,
            "-Xmx2g",
            "-Duser.timezone=UTC",
            "-Dfile.encoding=UTF-8",
            f"-Djava.io.tmpdir={self.folder}",
            f"-Dlog4j.configurationFile={HERE / 'log4j2.properties'}",
            *("-cp", f"{classes}:{libraries}"),
            *arguments,
        ]

    def command(self) -> list[str]:
        return self.java(
            "HiveShell",
            "javax.jdo.option.ConnectionURL=jdbc:derby:metastore;create=true",
            "datanucleus.schema.autoCreateAll=true",
            "hive.metastore.schema.verification=false",
            f"hive.metastore.warehouse.dir={self.folder}/warehouse",
            f"hive.exec.scratchdir={self.folder}/scratch",
            f"hadoop.tmp.dir={self.folder}/hadoop",
            f"mapreduce.jobtracker.staging.root.dir={self.folder}/staging",
            "hive.execution.engine=mr",
            "mapreduce.framework.name=local",
            "hive.exec.submit.local.task.via.child=false",
            "hive.exec.counters.pull.interval=10",
            "mapreduce.task.io.sort.mb=2",
            "hive.stats.autogather=false",
            # Otherwise a second thread opens the embedded metastore, and closes it under the first.
            "hive.query.reexecution.stats.persist.scope=query",
            "list.sink.output.formatter=Cells",
        )
