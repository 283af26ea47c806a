"""The benchmark's rows against DuckDB, on one thread over a Parquet copy of the same rows.

DuckDB runs as one process for all the queries. It times each itself, so neither its start nor the
pipe counts against it.
"""

from __future__ import annotations

import csv
import math
import os
import re
import shutil
import statistics
import subprocess
from decimal import Decimal
from pathlib import Path
from typing import Any

from datasets import ACCOUNT, FILES, Column
from measure import Bench, Work, agree, report, report_memory, report_ratio, report_times
from rows import FILTER, GROUP, JOIN, row
from support.database import literal

CITIES = "SELECT city, count(*), sum(balance), avg(rate) FROM {} GROUP BY 1"
TOTALS = "SELECT count(*), count(balance), sum(balance), sum(lim), sum(qty) FROM {}"
EITHER = "SELECT count(*) FROM {} WHERE status = 'X' OR balance > 99000"
CONTAINS = "SELECT count(*) FROM {} WHERE name LIKE '%ABC%'"
END = "-- end of the answer --"


class Duck:
    def __init__(self, program: str) -> None:
        self.process = subprocess.Popen([program, "-csv", "-noheader", "-bail"], text=True,
                                        stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.run("SET threads = 1")

    def run(self, statement: str) -> tuple[float, list[list[str]]]:
        """Its seconds, and its rows."""
        assert self.process.stdin and self.process.stdout
        self.process.stdin.write(f".timer on\n{statement};\n.print {END}\n")
        self.process.stdin.flush()
        lines: list[str] = []
        while (line := self.process.stdout.readline()).strip() != END:
            assert line, f"DuckDB failed on {statement}"
            lines.append(line)
        return float(re.findall(r"real ([\d.]+)", lines.pop())[0]), list(csv.reader(lines))

    def close(self) -> None:
        self.process.communicate("")


def find_duckdb() -> str | None:
    program = os.environ.get("OBS_DUCKDB") or shutil.which("duckdb")
    return program if program and Path(program).exists() else None


def add_parquet(duck: Duck, bench: Bench, name: str, columns: list[Column]) -> None:
    path = bench.data.path(name, "parquet")
    types = ", ".join(f"'{column}': '{type_name}'" for column, type_name, _ in columns)
    if not path.exists():
        duck.run(f"COPY (FROM read_csv({literal(bench.data.path(name, 'csv'))}, header = false, "
                 f"columns = {{{types}}})) TO {literal(path)}")
    duck.run(f"CREATE VIEW {name} AS FROM read_parquet({literal(path)})")


def same_value(ours: Any, theirs: str, exact: bool) -> bool:
    if ours is None or isinstance(ours, str):
        return (ours or "NULL") == (theirs or "NULL")
    return bool(ours == Decimal(theirs)) if exact else math.isclose(ours, float(theirs),
                                                                    rel_tol=1e-9)


def race(bench: Bench, duck: Duck, query: str, ours: str, theirs: str) -> tuple[float, float]:
    """Checks the answers. Only DuckDB's avg is a float, and is compared as one."""
    our_rows = bench.db.rows(query.format(ours) + " ORDER BY 1 NULLS LAST")
    their_rows = duck.run(query.format(theirs) + " ORDER BY 1 NULLS LAST")[1]
    agree(query, len(our_rows), len(their_rows))
    for own, other in zip(our_rows, their_rows):
        agree(f"{query}: {own} and {other}", True, all(
            same_value(a, b, "avg" not in query or place < 3) for place,
            (a, b) in enumerate(zip(own, other))))
    rounds = [(bench.seconds(query.format(ours)), duck.run(query.format(theirs))[0])
              for _ in range(2 * bench.runs + 1)]
    return statistics.median(a for a, _ in rounds), statistics.median(b for _, b in rounds)


@row("duckdb", "accounts", "picks", "rdw", "zoned", "journal")
def duckdb(bench: Bench) -> None:
    program = find_duckdb()
    if program is None:
        report("Skipped: no duckdb on PATH or in OBS_DUCKDB", "DuckDB", "", "", "")
        return
    duck = Duck(program)
    add_parquet(duck, bench, "accounts", ACCOUNT)
    add_parquet(duck, bench, "journal", FILES["journal"][2])
    duck.run("CREATE TABLE picks AS FROM (VALUES " + ", ".join(
        f"({n})" for n in bench.db.column("TABLE picks")) + ") AS given (id)")
    for label, query, target in [("Group by a number", GROUP, 1),
                                 ("Group by text, with avg", CITIES, 1),
                                 ("Control totals", TOTALS, 1),
                                 ("Hash join to 1,000 rows", JOIN, 2),
                                 ("Count, with OR", EITHER, 1)]:
        report_ratio(label, "DuckDB", *race(bench, duck, query, "accounts", "accounts"), target)
    report_times("Count, with LIKE '%ABC%'", "DuckDB",
                 *race(bench, duck, CONTAINS, "accounts", "accounts"), 1.5)
    for layout in ("zoned", "rdw", "journal"):
        for label, query in [("Group by a number", GROUP), ("Control totals", TOTALS)]:
            report_ratio(f"{label}, {layout}", "DuckDB", *race(
                bench, duck, query, layout, "journal" if layout == "journal" else "accounts"), None)
    duck.close()


@row("ignore", "accounts")
def ignore(bench: Bench) -> None:
    bench.db.table("tolerant", ACCOUNT, filename=bench.data.path("accounts"), on_error="ignore")
    bench.check_answers(FILTER.format("tolerant"), FILTER.format("accounts_csv"))
    report_times("Filter under on_error 'ignore'", "itself, under stop", *bench.medians(
        Work(FILTER.format("tolerant")), Work(FILTER.format("accounts"))), 3)


@row("groups_memory", "accounts", "tenfold")
def groups_memory(bench: Bench) -> None:
    def run(table: str, factor: int) -> tuple[float, float]:
        taken, megabytes, answer = bench.footprint(
            f"SELECT count(*), sum(n) FROM (SELECT count(*) AS n, sum(balance) FROM {table} "
            "WHERE id <= 1000000 GROUP BY id HAVING sum(balance) IS DISTINCT FROM 0.001) AS groups")
        groups = min(bench.data.count("accounts"), 1000000)
        agree("the groups", answer, [(groups, groups * factor)])
        return taken, megabytes
    report_memory("A million groups", run("accounts", 1), run("tenfold", 10))
