"""Batching changes neither an answer nor which query fails, whatever the query."""

import random
from collections import Counter

import pytest
from test_batches import BY_ROW, mixed, probe  # noqa: F401 - `mixed` is a fixture.

pytestmark = [pytest.mark.spark, pytest.mark.usefixtures("mixed")]

COLUMNS = "k n x s word d ts ntz price wide flag bin items m rec gap".split()  # noqa: SIM905
WITHOUT_STAGES = [
    {"spark.sql.codegen.wholeStage": "false"},
    # The plan has its batch operators, but their generated code is thrown away.
    {"spark.sql.codegen.hugeMethodLimit": "1"},
]


class Queries:
    """Writes queries in which `@` stands for the prefix of our functions."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.may_fail = self.random.random() < 0.4

    def fill(self, templates, depth=0):
        """Picks a template, and writes a number for each `#`, a text for `$`, and a condition for `?`."""
        parts = {"#": self.number, "$": self.text, "?": self.condition}
        template = self.random.choice(templates)
        return "".join(parts[mark](depth + 1) if mark in parts else mark for mark in template)

    def number(self, depth):
        if depth > 1 and self.may_fail and self.random.random() < 0.15:
            # `n` is NULL in row 700, and the last row is past any limit.
            bad = self.random.choice([5, 700, 777, 1999])
            failing = [
                "@fail_at(id, {})",
                "@panic_at(id, {})",
                "if(id = {}, raise_error('no'), id)",
            ]
            return self.random.choice(failing).format(bad)
        if depth > 3 or depth > 1 and self.random.random() < 0.4:
            return self.random.choice(["id", "n", "k", "rec.userId"])
        ours = ["@abs(#)", "@or_zero(#)", "@byte_length($)", "@greatest(#, #)", "@size(items)"]
        guarded = ["CASE WHEN ? THEN # ELSE # END", "coalesce(n, #)", "@or_else(n, #)"]
        return self.fill([*ours, *ours, *guarded, "(n + #)", "(# % 7)", "@year(d)"], depth)

    def text(self, depth):
        if depth > 3 or depth > 1 and self.random.random() < 0.4:
            return self.random.choice(["s", "word"])
        ours = ["@lower($)", "@concat($, '-', $)", "@substr($, 2, 5)", "@upper($)"]
        return self.fill([*ours, "reverse(word)", "if(?, $, $)", "string(#)"], depth)

    def condition(self, depth):
        plain = ["flag", "id % 7 <> 0", "n IS NOT NULL", "id < 600"]
        if depth > 3:
            return self.random.choice(plain)
        return self.fill([*plain, "# > 3", "# % 2 = 0", "$ > 'c'", "(? OR ?)", "(? AND ?)"], depth)

    def columns(self):
        other = self.random.choice(COLUMNS)
        kinds = ["#", "#", "$", "$", other, f"@same({other})".replace("@same(gap)", "gap")]
        kinds += ["@split(word, 'o')", "@named_struct('a', #, 'b', $)", "@date_add(d, k)"]
        return ", ".join(self.fill(kinds) for _ in range(self.random.randint(1, 3)))

    def source(self):
        table = self.random.choice(["mixed", "mixed", "mixed_rows"])
        return table + self.fill(["", "", " WHERE ?", " WHERE ? AND # > 1 AND ?"])

    def joined(self):
        hint = self.random.choice(["BROADCAST", "MERGE", "SHUFFLE_HASH"])
        kind = self.random.choice(["", "LEFT", "FULL"])
        # Some keys match nothing, and the others match many rows.
        other = "(SELECT id % 4 AS key, id AS copy FROM range(0, 11, 1, 1)) other"
        return f"/*+ {hint}(other) */", f"mixed {kind} JOIN {other} ON k = key"

    def aggregates(self):
        ours = ["@sum(#)", "@count_nulls(#)", "@max($)", "@avg(x)", "@count_values(#)"]
        ours += ["@largest(#, 3)", "@sum(price)", "@count_values(DISTINCT #)", "@max(ts)"]
        ours += ["@fussy_sum(id, 777)"] * self.may_fail
        sparks = ["count(*)", "sum(#)", "min($)", "avg(price)", "approx_count_distinct(n)"]
        calls = [self.fill(ours + sparks) for _ in range(self.random.randint(0, 2))]
        calls.append(self.fill(ours))
        return ", ".join(call + self.fill(["", "", " FILTER (WHERE ?)"]) for call in calls)

    def keys(self):
        keys = [key for key in COLUMNS if key != "m"] + ["k", "k", "word", "@abs(k)"]
        return ", ".join(self.random.sample(sorted(set(keys)), self.random.choice([1, 1, 2])))

    def lateral(self):
        """Spark's parser takes no catalog's name here."""
        calls = [
            "rs_series(# % 4) t AS a, b",
            "rs_explode(items) t AS a",
            "rs_explode(m) t AS a, b",
        ]
        calls += ["rs_explode(@split($, 'a')) t AS a"]
        calls += ["rs_below_unless(id % 3, if(id = 701, 1, 9)) t AS a"] * self.may_fail
        return f"LATERAL VIEW {self.random.choice(['', 'OUTER'])} {self.fill(calls)}"

    def query(self, shape):
        limit = f"LIMIT {self.random.choice([2, 650, 900])}"
        keys, (hint, joined) = self.keys(), self.joined()
        shapes = [
            lambda: f"SELECT {self.columns()} FROM {self.source()}",
            lambda: f"SELECT {keys}, {self.aggregates()} FROM {self.source()} GROUP BY {keys}",
            lambda: (
                f"SELECT a, {self.columns()} FROM (SELECT * FROM {self.source()}) {self.lateral()}"
            ),
            lambda: f"SELECT {self.columns()} FROM {self.source()} {limit}",
            lambda: f"SELECT {hint} copy, {self.columns()} FROM {joined}",
            lambda: f"SELECT {self.aggregates()} FROM {self.source()}",
            lambda: f"SELECT k, {self.aggregates()} FROM {self.source()} GROUP BY ROLLUP(k, flag)",
            lambda: self.fill(["SELECT #, @sum(#) OVER (PARTITION BY k ORDER BY id) FROM mixed"]),
            lambda: f"SELECT id, a FROM mixed {self.lateral()} {limit}",
            lambda: f"SELECT {hint} {keys}, {self.aggregates()} FROM {joined} GROUP BY {keys}",
            lambda: self.fill([f"SELECT k, sum(#), max(#) FROM {self.source()} GROUP BY k"]),
            lambda: f"SELECT {self.columns()} FROM (SELECT * FROM mixed WHERE id < 1000 {limit})",
        ]
        return shapes[shape % len(shapes)]().replace("@", self.random.choice(["rs_", "rs.rs_"]))

    def settings(self):
        return {
            "spark.udfkit.batch.rows": self.random.choice(["4096", "4096", "7"]),
            "spark.udfkit.batch.aggregateBytes": self.random.choice(["1000000", "300"]),
            "spark.sql.adaptive.enabled": self.random.choice(["true", "false"]),
        }


def check(engine, seeds):
    """Returns how many queries failed, and how many each kind of batch took part in."""
    seen = Counter()
    for seed in seeds:
        queries = Queries(seed)
        sql, settings = queries.query(seed), queries.settings()
        batched, by_row = probe(engine, sql, settings), probe(engine, sql, settings | BY_ROW)
        failure = batched.get("failure") or by_row.get("failure") or ""
        assert batched.get("rows") == by_row.get("rows"), f"{seed}: {sql}\n{failure[:3000]}"
        assert queries.may_fail or not failure, f"{seed}: {sql}\n{failure[:3000]}"
        if failure:
            seen["failed"] += 1
            continue
        assert not by_row["metrics"]
        assert queries.may_fail or not batched["metrics"].get("failed rows"), f"{seed}: {sql}"
        seen.update(name for name, count in batched["metrics"].items() if count)
        # Spark itself evaluates more without generated stages, so a failing row may then matter.
        if seed % 5 == 0 and not queries.may_fail:
            plain = probe(engine, sql, settings | WITHOUT_STAGES[seed // 5 % 2])
            assert plain.get("rows") == by_row["rows"], f"{seed}: {sql}\n{plain}"
    return seen


@pytest.mark.core
def test_a_few_random_queries(engine):
    assert check(engine, range(12))["batches"] >= 6


def test_many_random_queries(engine):
    seen = check(engine, range(12, 96))
    for operator in ("RustBatch", "RustBatchAggregate", "RustBatchGenerate"):
        assert seen[f"{operator} over a scan"] and seen[f"{operator} over rows"], seen
    assert seen["failed"], seen
