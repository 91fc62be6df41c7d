"""Times each function and its Java twin in one JVM, in turns, and prints the best time of each."""

import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from hetu_engine import JDK, Hetu

ROUNDS = 7
ROWS = 1_000_000
SOURCE = (
    "(SELECT a * 100 + b AS n, text FROM"
    " (SELECT a, concat('Dock Road ', CAST(a AS varchar)) AS text"
    " FROM UNNEST(sequence(1, 10000)) AS x(a))"
    f" CROSS JOIN UNNEST(sequence(1, {ROWS // 10_000})) AS y(b))"
)
# Each function's twin, and an expression in which {} stands for its name.
CASES = {
    "AutoAddOne": ("AutoAddOne", "{}(n)"),
    "ComputeShipping": ("ComputeShipping", "{}(CAST(n AS integer), n * 0.5e0)"),
    "GetMaxMarks": ("GetMaxMarks", "{}(n * 1e0, n * 0.5e0, 5e5, 1e6 - n)"),
    # The row's number keeps the engine from calling the function once for a run of equal texts.
    "my_lower": ("Lower", "length({}(if(n > 0, text)))"),
    "sunwg": ("Sunwg", "length({}(if(n > 0, text)))"),
}


def add_twins(functions: Path) -> None:
    classes = functions / "data/externalFunctions/twins"
    classes.mkdir()
    source = Path(__file__).with_name("Twins.java")
    subprocess.run([JDK / "javac", "-Xlint:all", "-Werror", "-d", classes, source], check=True)
    with (functions / "udf.properties").open("a") as properties:
        properties.writelines(f"java_{name} Twins${twin}\n" for name, (twin, _) in CASES.items())


def best_times(hetu: Hetu, expressions: list[str]) -> list[float]:
    """Nanoseconds a row for whole queries, which must all give one answer."""
    times: list[list[float]] = [[] for _ in expressions]
    answers = set()
    for _ in range(ROUNDS):
        for expression, own in zip(expressions, times, strict=True):
            start = time.perf_counter()
            answers.add(hetu.row(f"SELECT sum({expression}) FROM {SOURCE}")[0])
            own.append((time.perf_counter() - start) * 1e9 / ROWS)
    if len(answers) != 1:
        sys.exit(f"{expressions} disagree: {answers}")
    return [min(own) for own in times]


def race(hetu: Hetu) -> None:
    print(f"without a function: {best_times(hetu, ['n'])[0]:.0f} ns a row")
    print(f"{'function':16} {'Java ns':>8} {'Rust ns':>8} {'Java/Rust':>10}")
    ratios = []
    for name, (_, call) in CASES.items():
        java, rust = best_times(hetu, [call.format(f"java_{name}"), call.format(name)])
        ratios.append(java / rust)
        print(f"{name:16} {java:8.0f} {rust:8.0f} {java / rust:10.2f}", flush=True)
    print(f"geomean {statistics.geometric_mean(ratios):.2f}")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        functions = shutil.copytree(Path(sys.argv[1]), Path(scratch) / "functions")
        add_twins(functions)
        hetu = Hetu(Path(scratch), functions)
        hetu.options = []
        hetu.start()
        try:
            race(hetu)
        finally:
            hetu.stop()


if __name__ == "__main__":
    main()
