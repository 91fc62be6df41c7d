"""Two releases in one session, permanent functions, and the version that a query reads."""

import re
import subprocess
from zipfile import ZipFile

import pytest
from engines import JARS, REPOSITORY, Engine
from test_versions import fresh

__all__ = ["fresh"]

RELEASE = JARS / "udfkit-tutorial-0.1.0.jar"


@pytest.fixture(scope="module", autouse=True)
def versioned() -> None:
    udfkit = ["cargo", "run", "--quiet", "--package", "udfkit-cli", "--"]
    package = ["package", "--versioned", "--locked", "--profile", "dev", "-p", "udfkit-tutorial"]
    subprocess.run([*udfkit, *package], cwd=REPOSITORY, check=True)


def test_a_versioned_release_runs_beside_the_plain_one(fresh: Engine) -> None:
    plain = JARS / "udfkit-tutorial.jar"
    fresh.run(f"ADD JAR {plain}")
    fresh.run("CREATE TEMPORARY FUNCTION old_lower AS 'com.example.hive.udf.Lower'")
    fresh.run("CREATE TEMPORARY FUNCTION old_version AS 'udfkit_tutorial.UdfkitTutorialVersion'")
    script = RELEASE.with_suffix(".permanent.sql").read_text()
    assert "'com.example.hive.udf.v0_1_0.Lower'" in script
    for _ in range(2):
        fresh.script(script.replace("${hivevar:jar}", str(RELEASE)))

    calls = "old_lower('A'), my_lower_v0_1_0('B'), old_version(), udfkit_tutorial_version_v0_1_0()"
    *lowered, old, new = fresh.row(f"SELECT {calls}")
    assert lowered == ["a", "b"] and old != new
    for jar, version in ((plain, old), (RELEASE, new)):
        with ZipFile(jar) as archive:
            manifest = dict(
                re.findall(r"(.*): (.*)\r", archive.read("META-INF/MANIFEST.MF").decode())
            )
        assert version == f"{manifest['Implementation-Version']}+{manifest['Udfkit-Build']}"
