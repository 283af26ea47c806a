"""The rows of the benchmark: what each needs, runs, checks and aims at."""

from __future__ import annotations

import filecmp
from typing import Callable

from datasets import ACCOUNT, column_list
from measure import Bench, Work, agree, report_memory, report_ratio, report_times
from support.database import literal

DECODE = "SELECT * FROM {} OFFSET 1e9"
FILTER = "SELECT count(*), max(name) FROM {} WHERE status = 'X' AND balance > 90000"
GROUP = "SELECT region, count(*), sum(balance) FROM {} GROUP BY 1"
JOIN = "SELECT count(*), sum(balance), max(name) FROM {} JOIN picks USING (id)"
THREE_FIELDS = "SELECT sum(f3), sum(f100), max(length(f197)) FROM {}"

Row = Callable[[Bench], None]
ROWS: dict[str, tuple[tuple[str, ...], Row]] = {}


def row(name: str, *needs: str) -> Callable[[Row], Row]:
    def register(function: Row) -> Row:
        ROWS[name] = (needs, function)
        return function
    return register


def decode_all(bench: Bench, label: str, table: str, target: float | None) -> None:
    bench.check_rows(table, f"{table}_csv")
    bench.compare(label, "file_fdw", Work(DECODE.format(table)),
                  Work(DECODE.format(f"{table}_csv")), target)


def query(bench: Bench, label: str, template: str, table: str, target: float | None) -> None:
    ours, theirs = template.format(table), template.format(f"{table}_csv")
    bench.check_answers(ours, theirs)
    bench.compare(label, "file_fdw", Work(ours), Work(theirs), target)


@row("decode", "accounts")
def decode(bench: Bench) -> None:
    decode_all(bench, "Decode all", "accounts", 12)


@row("filter", "accounts", "heap")
def filter_(bench: Bench) -> None:
    path = bench.data.path("accounts")

    def read_the_file() -> None:
        buffer = bytearray(512 * 1024)
        with open(path, "rb", buffering=0) as file:
            while file.readinto(buffer):
                pass

    queries = [FILTER.format(table) for table in ("accounts", "accounts_csv", "heap")]
    bench.check_answers(*queries)
    ours, csv, heap, read = bench.medians(*map(Work, queries), Work(read_the_file))
    report_ratio("Filter", "file_fdw", ours, csv, None)
    report_ratio("Filter", "a heap table", ours, heap, 8)
    report_times("Filter", "reading the file", ours, read, 2)


@row("group", "accounts")
def group(bench: Bench) -> None:
    query(bench, "Group", GROUP, "accounts", 6)


@row("join", "accounts", "picks")
def join(bench: Bench) -> None:
    query(bench, "Hash join to 1,000 rows", JOIN, "accounts", 8)


def empty_table(name: str) -> str:
    return f"DROP TABLE IF EXISTS {name}; CREATE UNLOGGED TABLE {name} ({column_list(ACCOUNT)})"


def copy_obs(bench: Bench, target: str, layout: str) -> str:
    path = bench.db.folder / "tenfold.dat" if layout == "tenfold" else bench.data.path(layout)
    return f"COPY {target} FROM {literal(path)} (FORMAT obs, LAYOUT '{layout}')"


def load(bench: Bench, label: str, ours: Work, target: float) -> None:
    csv = literal(bench.data.path("accounts", "csv"))
    times = bench.medians(ours, Work(f"COPY copied FROM {csv} (FORMAT csv)", empty_table("copied")))
    bench.check_rows("loaded", "accounts_csv")
    bench.db.execute("DROP TABLE loaded, copied")
    report_ratio(label, "COPY FROM a CSV", *times, target)


@row("migrate", "accounts")
def migrate(bench: Bench) -> None:
    load(bench, "Migrate", Work("CREATE UNLOGGED TABLE loaded AS SELECT * FROM accounts",
                                "DROP TABLE IF EXISTS loaded"), 3)


@row("copy", "accounts")
def copy(bench: Bench) -> None:
    load(bench, "COPY FROM (FORMAT obs)",
         Work(copy_obs(bench, "loaded", "accounts"), empty_table("loaded")), 1.5)


@row("write", "heap", "written")
def write(bench: Bench) -> None:
    written, csv = bench.db.folder / "written.dat", bench.db.folder / "written.csv"

    def remove_files() -> None:
        written.unlink(missing_ok=True)
        csv.unlink(missing_ok=True)

    theirs, ours = bench.medians(Work(f"COPY heap TO {literal(csv)} (FORMAT csv)", remove_files),
                                 Work("INSERT INTO written SELECT * FROM heap", remove_files))
    same = filecmp.cmp(written, bench.data.path("accounts"), shallow=False)
    remove_files()
    agree("the written file is the generator's", same, True)
    report_ratio("Write", "COPY TO a CSV", ours, theirs, 2)


@row("parallel", "accounts", "rdw")
def parallel(bench: Bench) -> None:
    workers = "SET LOCAL max_parallel_workers_per_gather = 1; "
    for table, framing in (("accounts", "fixed"), ("rdw", "rdw")):
        serial = GROUP.format(table)
        bench.check_answers(workers + serial, serial, GROUP.format("accounts_csv"))
        plan = "\n".join(bench.db.column(f"{workers}EXPLAIN (ANALYZE, TIMING off) {serial}"))
        label = "one worker" if "Workers Launched: 1" in plan else "NO WORKER RAN"
        bench.compare(f"Group, {framing}, {label}", "itself, serial", Work(workers + serial),
                      Work(serial), 1.6)


@row("seek", "accounts", "numbered")
def seek(bench: Bench) -> None:
    wanted = bench.data.count("accounts") * 3 // 4
    ours = f"SELECT id, name, balance FROM numbered WHERE record_number = {wanted}"
    bench.check_answers(ours, f"SELECT id, name, balance FROM accounts_csv WHERE id = {wanted}")
    bench.compare("WHERE record_number = n", "the filter scan", Work(ours),
                  Work(FILTER.format("accounts")), 50)


@row("journal", "journal")
def journal(bench: Bench) -> None:
    decode_all(bench, "Journal, TYPE5, decode all", "journal", 6)


@row("wide", "wide")
def wide(bench: Bench) -> None:
    query(bench, "200 fields, 3 read", THREE_FIELDS, "wide", None)


@row("accented", "accented")
def accented(bench: Bench) -> None:
    decode_all(bench, "Decode all, text with accents", "accented", None)


@row("mixed", "mixed")
def mixed(bench: Bench) -> None:
    decode_all(bench, "Decode all, mixed CCSID 939", "mixed", None)


@row("memory", "accounts", "tenfold", "written")
def memory(bench: Bench) -> None:
    """One run of each, as the larger takes long."""
    statements: dict[str, Callable[[str], str]] = {
        "Scan": lambda table: f"SELECT count(t) FROM {table} t",
        "Write": lambda table: f"INSERT INTO written SELECT * FROM {table}",
        # Every record is decoded, and few are kept, to spare the disk.
        "COPY FROM": lambda table: copy_obs(bench, "loaded", table) + " WHERE id % 100 = 0",
    }
    for label, statement in statements.items():
        runs = []
        for table, factor in (("accounts", 1), ("tenfold", 10)):
            bench.db.execute(empty_table("loaded"))
            taken, megabytes, answer = bench.footprint(statement(table))
            (bench.db.folder / "written.dat").unlink(missing_ok=True)
            count = bench.data.count("accounts") * factor
            agree(label, answer, [(count // 100 if label == "COPY FROM" else count,)])
            runs.append((taken, megabytes))
        report_memory(label, *runs)
