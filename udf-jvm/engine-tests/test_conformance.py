"""The standard library, packaged with the prefix `rs_`, gives the evaluator's answers."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator

import pytest
from conformance import Case, cases, pick, same_answer, split
from engines import HERE, JARS, Answer, Engine, QueryError
from hive_engine import VECTORISED, Hive, is_vectorised, vector_calls

FUNCTIONS = set(re.findall(r"`rs_(\w+)`", (JARS / "engine-functions.sql").read_text()))
TABLE_FUNCTIONS = {"explode", "posexplode", "inline", "stack", "json_tuple", "parse_url_tuple"}
CASES = list(cases(FUNCTIONS - {"cast"}))
CALLS_IN_A_SELECT = 60
UNORDERED = {"map_keys", "map_values", "collect_list", "collect_set"}
REFUSAL = "IllegalStateException|UDFArgument|SemanticException|AnalysisException|MapRedTask|udfkit"

# The arguments that must be constants, as they decide the result's type.
CONSTANTS = {
    "round": slice(1, 2),
    "bround": slice(1, 2),
    "named_struct": slice(0, None, 2),
    "stack": slice(0, 1),
}

# The optimizer changes the types of literals, such as 1L to 1.
pytestmark = pytest.mark.usefixtures("without_hives_optimizer")


def constants(case: Case) -> range:
    """Also a union, which Hive's `if` cannot pass on."""
    chosen = slice(None) if "create_union(" in "".join(case.arguments) else slice(0)
    return range(len(case.arguments))[CONSTANTS.get(case.function, chosen)]


def host_differences(*names: str) -> str:
    """A pattern for the statements that the file lists for any of these hosts."""
    lines = (HERE / "host-differences.txt").read_text().splitlines()
    listed = (line.split("\t") for line in lines if line and not line.startswith("#"))
    return "|".join(pattern for hosts, pattern in listed if set(names) & set(hosts.split()))


def loosely(answer: Answer, case: Case, engine: Engine) -> Answer:
    """Leaves out what no host keeps.

    That is a decimal's digits, which depend on which arguments are constants, and the order of a
    map or of collected rows.
    Spark's untyped NULL also stays void inside a collection, where Hive's becomes a string.
    """
    types = [re.sub(r"decimal\(\d+,\d+\)", "decimal", ty) for ty in answer.types]
    if engine.name == "spark":
        types = [ty.replace("void", "string") for ty in types]
    if not (types[-1].startswith("map") or case.function in UNORDERED):
        return Answer(types, answer.rows)
    rows = [
        [*row[:-1], row[-1] and ",".join(sorted(split(row[-1][1:-1], ",")))] for row in answer.rows
    ]
    return Answer(types, rows)


def mismatches(
    engine: Engine, batch: list[Case], select: Callable[[list[Case]], str]
) -> Iterator[str]:
    """Runs cases in one statement, and splits it only if that fails."""
    try:
        given = engine.run(select(batch))
    except QueryError as error:
        if len(batch) > 1:
            yield from mismatches(engine, batch[: len(batch) // 2], select)
            yield from mismatches(engine, batch[len(batch) // 2 :], select)
        # Hive keeps the cause of a failure in MapReduce to its log.
        elif batch[0].answer or not re.search(REFUSAL, str(error)):
            yield f"{batch[0].sql}\n    failed: {str(error)[:300]!r}"
        return
    keys = len(batch[0].keys)
    for index, case in enumerate(batch, keys):
        own = pick(given, keys, index) if len(batch) > 1 else given
        if not case.answer or not same_answer(
            *(loosely(a, case, engine) for a in (own, case.answer))
        ):
            yield f"{case.sql}\n    gave {own}\n    not  {case.answer}"


def check(
    engine: Engine,
    chosen: list[Case],
    select: Callable[[list[Case]], str],
    width: int = CALLS_IN_A_SELECT,
    at_least: int = 500,
) -> None:
    skipped = host_differences(engine.name)
    batches: dict[tuple[object, ...], list[Case]] = defaultdict(list)
    for number, case in enumerate(case for case in chosen if not re.search(skipped, case.sql)):
        if not case.answer or case.function in TABLE_FUNCTIONS or "DISTINCT" in case.sql.upper():
            batches[number,].append(case)
        else:
            batches[len(case.answer.rows), case.source, *case.keys].append(case)
    wrong = [
        mismatch
        for batch in batches.values()
        for start in range(0, len(batch), width)
        for mismatch in mismatches(engine, batch[start : start + width], select)
    ]
    assert len(chosen) > at_least
    if wrong:
        pytest.fail(f"{len(wrong)} of {len(chosen)} cases:\n" + "\n".join(wrong), pytrace=False)


def test_cases_as_written(engine: Engine) -> None:
    def select(batch: list[Case]) -> str:
        calls = [f"rs_{case.function}({', '.join(case.arguments)})" for case in batch]
        return f"SELECT {', '.join(batch[0].keys + calls)}{batch[0].source}"

    check(engine, CASES, select)


def test_cases_from_columns(engine: Engine, rs: str) -> None:
    def call(case: Case) -> str:
        arguments = (
            argument if index in constants(case) else f"if(n = 1, {argument}, NULL)"
            for index, argument in enumerate(case.arguments)
        )
        return f"{rs}{case.function}({', '.join(arguments)})"

    def fits_the_route(case: Case) -> bool:
        return rs == "rs_" or not (constants(case) or case.function in TABLE_FUNCTIONS)

    chosen = [case for case in CASES if case.answer and not case.source and fits_the_route(case)]
    check(engine, chosen, lambda batch: f"SELECT {', '.join(map(call, batch))} FROM one_row")


def store_arguments(engine: Hive, chosen: list[Case]) -> dict[str, tuple[str, str]]:
    """Makes the ORC table `arguments`: a row of values, with n = 1, and a row of NULLs.

    Returns the column and the type of each argument that a table can hold.
    """
    texts = list(dict.fromkeys(text for case in chosen for text in case.arguments))
    types = engine.run(f"SELECT {', '.join(texts)} FROM one_row").types
    stored = {
        text: (f"c{number}", ty)
        for number, (text, ty) in enumerate(zip(texts, types, strict=True))
        if not re.search("void|uniontype|interval", ty)
    }
    columns = ", ".join(f"if(n = 1, {text}, NULL) AS {name}" for text, (name, _) in stored.items())
    with engine.using({"hive.vectorized.execution.enabled": "false"}):
        engine.run(
            "CREATE TEMPORARY TABLE arguments STORED AS ORC"
            " TBLPROPERTIES ('orc.compress'='NONE', 'orc.compress.size'='4096')"
            f" AS SELECT n, {columns} FROM numbers WHERE n IN (1, 4)"
        )
    return stored


@pytest.mark.hive
def test_cases_in_vectors(engine: Hive) -> None:
    skipped = host_differences(engine.name, "orc", f"{engine.name}-orc")
    chosen = [
        case
        for case in CASES
        if case.answer and not case.source and case.function not in TABLE_FUNCTIONS
        if not re.search(skipped, case.sql)
    ]
    stored = store_arguments(engine, chosen)

    def columns(case: Case) -> dict[int, tuple[str, str]]:
        arguments = enumerate(case.arguments)
        return {
            i: stored[text] for i, text in arguments if text in stored and i not in constants(case)
        }

    def route(case: Case) -> str:
        types = " ".join([*(ty for _, ty in columns(case).values()), *case.answer.types])
        if not columns(case) or not all(text in stored for text in case.arguments):
            return "any"
        if re.search("void|uniontype", types) or (engine.name == "hive2" and "<" in types):
            return "any"
        if len(case.arguments) <= 3:
            return "ours"
        return "any" if "decimal" in types else "adaptor"

    def select(batch: list[Case]) -> str:
        calls = []
        for case in batch:
            names = {i: name for i, (name, _) in columns(case).items()}
            arguments = (names.get(i, text) for i, text in enumerate(case.arguments))
            calls.append(f"rs_{case.function}({', '.join(arguments)})")
        sql = f"SELECT {', '.join(calls)} FROM arguments WHERE n = 1"
        if route(batch[0]) != "any":
            plan = engine.vector_plan(sql)
            assert is_vectorised(plan), re.findall("notVectorizedReason.{,500}", plan)
            assert len(vector_calls(plan)) == (len(batch) if route(batch[0]) == "ours" else 0)
        return sql

    with engine.using(VECTORISED):
        for name, at_least in {"ours": 500, "adaptor": 10, "any": 10}.items():
            check(engine, [case for case in chosen if route(case) == name], select, 400, at_least)
