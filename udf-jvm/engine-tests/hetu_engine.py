"""openLooKeng, the open source of HetuEngine, in a child process."""

import subprocess
from pathlib import Path

from engines import CACHE, HERE, QUICK_START, Engine

JDK = CACHE / "jdk-8/bin"


class Hetu(Engine):
    """Its planner and operators on Java 8, with the functions of a packaged folder."""

    def __init__(self, folder: Path, functions: Path) -> None:
        super().__init__("hetu", folder)
        self.functions = functions
        self.options = QUICK_START

    def command(self) -> list[str]:
        libraries = (CACHE / "hetu.classpath").read_text()
        sources = sorted((HERE / "hetu").glob("*.java"))
        strict = ["-proc:none", "-Xlint:all,-path,-classfile", "-Werror"]
        javac = [JDK / "javac", *strict, "-cp", libraries, "-d", self.folder, *sources]
        subprocess.run([str(word) for word in javac], check=True)
        return [
            str(JDK / "java"),
            *self.options,
            "-Xmx1g",
            "-Dfile.encoding=UTF-8",
            f"-Djava.io.tmpdir={self.folder}",
            *("-cp", f"{self.folder}:{libraries}"),
            *("HetuShell", str(self.functions)),
        ]
