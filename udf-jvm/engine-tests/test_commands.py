"""`udfkit diff` and `udfkit test --on`, on the crate of `udfkit new` with the ports of `ports/`."""

import json
import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest
from engines import CACHE, HERE, QUICK_START, REPOSITORY

pytestmark = pytest.mark.commands

TARGET = Path(os.environ.get("CARGO_TARGET_DIR", REPOSITORY / "target"))
UDFKIT = TARGET / "debug/udfkit"
SPARKS = {
    "3.5": CACHE / "spark3.5/pyspark",
    "4.0": CACHE / "spark4.0/pyspark",
    "4.3": next(CACHE.glob("python/lib/*/site-packages/pyspark")),
}
# A space, a quote and a pattern's brackets must all stay text.
OLD_JAR = "it's [old].jar"
HIVES_IF = ["--java", "org.apache.hadoop.hive.ql.udf.generic.GenericUDFIf"]


@dataclass
class Crate:
    folder: Path

    def run(self, *arguments: str | Path, spark: str = "4.3") -> subprocess.CompletedProcess[str]:
        """Runs the command, and checks that it leaves no file behind."""
        scratch = self.folder.with_name("temporary files")
        scratch.mkdir(exist_ok=True)
        before = set(self.folder.iterdir())
        options = " ".join(QUICK_START)
        environment = {
            "CARGO_TARGET_DIR": str(TARGET),
            "JAVA_TOOL_OPTIONS": options,
            "PATH": f"{CACHE / 'duckdb-cli/bin'}{os.pathsep}{os.environ['PATH']}",
            "PYTHONPATH": str(CACHE / "duckdb-cli"),
            "SPARK_HOME": str(self.spark_home(spark)),
            "SPARK_LOCAL_IP": "127.0.0.1",
            "TMPDIR": str(scratch),
        }
        done = subprocess.run(
            [UDFKIT, *arguments],
            cwd=self.folder,
            env=os.environ | environment,
            capture_output=True,
            encoding="utf-8",
            check=False,
        )
        assert set(self.folder.iterdir()) == before
        assert not list(scratch.glob("udfkit-*"))
        return done

    def spark_home(self, version: str) -> Path:
        """A local cluster works inside SPARK_HOME, so that is a folder of our own."""
        home = self.folder.with_name(f"spark{version}")
        if not home.exists():
            home.mkdir()
            (home / "RELEASE").touch()
            for name in ("bin", "jars"):
                (home / name).symlink_to(SPARKS[version] / name)
        return home


@pytest.fixture(scope="module")
def crate(tmp_path_factory: pytest.TempPathFactory) -> Crate:
    folder = tmp_path_factory.mktemp("commands") / "ports"
    subprocess.run(["cargo", "build", "--quiet", "-p", "udfkit-cli"], cwd=REPOSITORY, check=True)
    subprocess.run([UDFKIT, "new", folder], check=True)
    shutil.copy(REPOSITORY / "Cargo.lock", folder)
    shutil.copy(HERE / "ports/ports.rs", folder / "src")
    with (folder / "src/lib.rs").open("a") as source:
        source.write("mod ports;\n")
    with (folder / "Cargo.toml").open("a") as manifest:
        manifest.write("[profile.dev]\ndebug = false\n")
    classes = folder.with_name("classes")
    javac = ["javac", "-proc:none", "-Xlint:all,-classfile,-path", "-Werror", "-d", classes]
    sources = ["-cp", SPARKS["3.5"] / "jars/*", HERE / "ports/Originals.java"]
    subprocess.run([*javac, *sources], check=True)
    subprocess.run(["jar", "cf", folder / OLD_JAR, "-C", classes, "."], check=True)
    return Crate(folder)


@pytest.fixture(scope="module")
def jar(crate: Crate) -> str:
    packaged = crate.run("package", "--profile", "dev")
    assert packaged.returncode == 0, packaged.stderr
    return packaged.stdout.strip()


def pairs(*calls: str) -> list[str]:
    """Each call, after the --java of the class with its name."""
    classes = (f"{OLD_JAR}:com.acme.Originals${call.split('(')[0].title()}" for call in calls)
    return [part for pair in zip(classes, calls, strict=True) for part in ("--java", *pair)]


def reports(done: subprocess.CompletedProcess[str], count: int) -> list[str]:
    """Each call's report, without its title and its times."""
    timings = r"\ntime.*\n  Java   [\d.]+ s\n  Rust   [\d.]+ s\n  input  [\d.]+ s\n\n?"
    *found, rest = re.split(timings, done.stdout)
    assert (len(found), rest) == (count, ""), done.stdout + done.stderr
    return [report.split("\n", 1)[1] for report in found]


def example(heading: str, given: str, java: str, rust: str) -> str:
    return f"\n{heading}\n  input  {given}\n  Java   {java}\n  Rust   {rust}\n"


def test_edge_values_find_each_mistake(crate: Crate) -> None:
    calls = pairs("abbreviate(text)", "cents(price)", "fields(line)", "longest(text)")
    done = crate.run("diff", "--profile", "dev", "--rows", "400", *calls, spark="3.5")
    abbreviate, cents, fields, longest = reports(done, 4)
    assert done.returncode == 1
    # This port has its original's class name, so it could have been compared with itself.
    assert abbreviate.startswith("400 rows compared")
    assert re.search(r"only Rust fails: \d+ rows\n.*\n.*\n  Rust   error: .*boundary", abbreviate)
    assert re.search(r"the numbers differ: \d+ rows?\n  input  \(-", cents)
    assert '  input  (",")\n  Java   []\n  Rust   ["",""]\n' in fields
    assert re.search(r"the text differs: \d+ groups", longest)


def test_edge_values_of_every_type_pass_a_right_port(crate: Crate, jar: str) -> None:
    numbers = "a:tinyint,b:smallint,c:int,d:bigint,e:float,f:double,g:decimal(38,18)"
    others = "i:binary,j:varchar(2),k:array<array<boolean>>,`order`:map<int,string>"
    columns = f"text string, pick boolean, s struct<{numbers},{others}>, day date, at timestamp"
    columns += ", small decimal(1,1)"
    calls = [*pairs("shares(text)"), *HIVES_IF, "choose(pick, s, s)"]
    calls += [*HIVES_IF, "choose(true, concat(day, small), string(at))"]
    done = crate.run(
        "diff", "--load", jar, "--rows", "500", "--columns", columns, *calls, spark="4.0"
    )
    shares, *chosen = reports(done, 3)
    same = "500 rows compared, 0 different (floats within 1e-9)\n"
    assert shares.startswith(same + "\nboth fail, which is no difference")
    assert (chosen, done.returncode) == ([same, same], 0)


def test_a_file_is_compared_on_executors(crate: Crate, jar: str) -> None:
    rows = [
        *[("same", "abc", "a=1")] * 50,
        *[("bytes", "abc", "a=1&b"), ("bytes", "éé", "b=2"), (None, "boom", "end=1")],
        ("left out", "boom", "x"),
    ]
    folder = crate.folder / "it's [data]"
    folder.mkdir()
    for part in range(2):
        lines = (json.dumps(dict(zip("ktq", row, strict=True))) for row in rows[part::2])
        (folder / f"{part}.json").write_text("\n".join(lines))
    done = crate.run(
        *("diff", "--load", jar, "--input", folder.name, "--format", "json"),
        *("--where", "NOT k <=> 'left out' -- a comment", "--group-by", "k", "--tolerance", "0"),
        *pairs("longest(t)", "pairs(q)", "shares(concat(t, repeat(' ${x}', 9)))"),
        *("--java", f"{OLD_JAR}:com.acme.Originals$Pairs", "fields(q)"),
        *("--java", f"{OLD_JAR}:com.acme.Originals$Abbreviate", "fields(t)"),
        *("--java", "java.lang.String", "fields(t)"),
        *("--", "--master", "local-cluster[2,1,1024]"),
    )
    longest, table, shares, mistyped = reports(done, 4)
    assert longest.startswith("3 groups compared, 2 different")
    assert (
        '1 group\n  group  {"k":null}\n  input  ("boom")\n  Java   error: java.lang.Ill' in longest
    )
    assert re.search(r'{"k":"bytes"}\n.*\n  Java   "abc"\n  Rust   "éé"\n', longest)
    failure = "error: org.apache.hadoop.hive.ql.metadata.HiveException: not a pair"
    assert table == (
        "53 rows compared, 1 different (floats within 0e0)\n"
        + example("only Java fails: 1 row", '("a=1&b")', failure, '[{"key":"a","value":"1"}]')
        + "\nat close, the number of rows differs\n"
        + '  Java   [{"key":"closed","value":NULL}]\n  Rust   []\n'
    )
    assert "the numbers differ in []: 53 rows" in shares
    assert '"${x}":0.8999999999999999' in shares
    # Each has one row that fails.
    assert done.stdout.count("time, on 52 of the rows on which neither fails") == 2
    assert ": Java's is a table function, and Rust's is a scalar function" in done.stderr
    assert "cannot use java.lang.String: it is none of Hive's" in done.stderr
    assert done.stderr.endswith("error: not every call was compared\n")
    assert "the types differ\n  Java   string\n  Rust   array<string>\n" in mistyped


@pytest.mark.parametrize("engine", ["spark", "duckdb"])
def test_examples_run_in_the_engine(crate: Crate, engine: str) -> None:
    done = crate.run("test", "--on", engine, "--profile", "dev")
    outcomes = re.findall(
        r"^src/(\w+)\.rs:\d+: (ok|FAILED|CANNOT RUN|skipped)", done.stdout, re.MULTILINE
    )
    ports = ["ok", "ok", "ok", "FAILED", "CANNOT RUN", "skipped"]
    expected = [("lib", "ok")] * 3 + [("ports", outcome) for outcome in ports]
    assert outcomes == expected, done.stdout + done.stderr
    assert "expected:\n  -- a  2\nbut got:\n  -- a\t1\n" in done.stdout
    assert done.stdout.endswith("6 passed, 1 failed, 1 cannot run, 1 skipped\n")
    assert done.returncode == 1
