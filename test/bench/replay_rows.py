"""The benchmark's rows for replaying a journal."""

from __future__ import annotations

import math
import statistics

from datasets import HEADER, IMAGE, JOURNAL, column_list
from measure import MOST_MEGABYTES, Bench, Work, agree, report, report_times
from rows import DECODE, row


def replay_once(bench: Bench, table: str) -> dict[str, tuple[float, float]]:
    """Seconds and megabytes for each function, whose results are checked."""
    bench.db.execute("DROP TABLE IF EXISTS replica;"
                     f"CREATE TABLE replica ({column_list(IMAGE)}, PRIMARY KEY (id))")
    start = bench.db.value(f"SELECT jotstp FROM {table}_csv LIMIT 1")
    changes = bench.footprint(f"SELECT count(*) FROM obs_journal_changes(NULL::{table})")
    agree("changes", changes[2],
          bench.db.rows(f"SELECT count(*) FROM {table}_csv WHERE joentt IN ('PT', 'UP', 'DL')"))
    apply = bench.footprint(f"SELECT * FROM obs_journal_apply('{table}', 'replica')")
    bench.check_rows("replica", f"{table}_final")
    remove = bench.footprint(f"SELECT * FROM obs_journal_remove('{table}', 'replica', '{start}')")
    agree("rows left by remove", bench.db.value("SELECT count(*) FROM replica"), 0)
    return {"changes": changes[:2], "apply": apply[:2], "remove": remove[:2]}


@row("replay", "short_journal", "journal")
def replay(bench: Bench) -> None:
    """Time may grow by a quarter more than n log n."""
    sizes = {table: bench.data.count(table) for table in ("short_journal", "journal")}
    runs = {table: [replay_once(bench, table) for _ in range(bench.runs)] for table in sizes}
    few, many = sizes.values()
    allowed = 1.25 * many * math.log(many) / (few * math.log(few))
    for function in runs["journal"][0]:
        times = []
        for table, entries in sizes.items():
            seconds, megabytes = zip(*(run[function] for run in runs[table]))
            times.append(statistics.median(seconds))
            report(f"obs_journal_{function}, {max(megabytes):+.0f} MB", f"{entries:,} entries",
                   f"{times[-1]:.3f} s", "", f"{entries / times[-1]:,.0f}/s",
                   f"<= {MOST_MEGABYTES} MB", max(megabytes) <= MOST_MEGABYTES)
        growth = times[1] / times[0]
        report(f"obs_journal_{function}, time at 10x", "n log n", "", "", f"{growth:.1f}x",
               f"<= {allowed:.1f}x", growth <= allowed)


def declare_library(bench: Bench, schema: str, data: str, objects: list[str]) -> Work:
    """Journal tables in a schema, and the sync of them into new, empty targets."""
    bench.db.execute(f"CREATE SCHEMA {schema}")
    for name in objects:
        bench.db.table(name.lower() + "_rows", HEADER + IMAGE, filename=bench.data.path(data),
                       **{**JOURNAL, "object": name})
        bench.db.execute(f"ALTER FOREIGN TABLE {name}_rows SET SCHEMA {schema}")
    return Work(f"SELECT * FROM obs_journal_sync('{schema}', 'synced')",
                "DROP SCHEMA IF EXISTS synced CASCADE; CREATE SCHEMA synced;" + "".join(
                    f"CREATE TABLE synced.{name}_rows ({column_list(IMAGE)}, PRIMARY KEY (id));"
                    for name in objects))


@row("sync", "journal")
def sync(bench: Bench) -> None:
    names = ", ".join(name for name, _, _ in IMAGE)
    files = [f"F{n:02}" for n in range(100)]
    new_replica = ("DROP TABLE IF EXISTS replica; "
                   f"CREATE TABLE replica ({column_list(IMAGE)}, PRIMARY KEY (id))")
    unchecked = Work(f"INSERT INTO replica SELECT {names} "
                     f"FROM (SELECT DISTINCT ON (id) {names}, joentt "
                     "FROM journal WHERE jocode = 'R' ORDER BY id, joseqn DESC) last "
                     "WHERE joentt <> 'DL'",
                     new_replica)
    one = declare_library(bench, "one_file", "journal", ["ACCOUNTS"])
    many = declare_library(bench, "many_files", "library", files)
    works = [(unchecked, "replica"),
             (Work("SELECT * FROM obs_journal_apply('journal', 'replica')", new_replica),
              "replica"),
             (one, "synced.accounts_rows"),
             (many,
              f"(SELECT * FROM ({' UNION ALL '.join(f'TABLE synced.{f}_rows' for f in files)}) u)")]
    for work, result in works:
        bench.seconds(work.prepare)
        _, megabytes, _ = bench.footprint(str(work.timed))
        bench.check_rows(result, "journal_final")
    peer, applied, synced, spread, listed, decoded = bench.medians(
        *(work for work, _ in works),
        Work("SELECT count(*) FROM obs_journal_changes(NULL::journal)"),
        Work(DECODE.format("journal")))
    report_times("obs_journal_apply", "unchecked INSERT", applied, peer, 2)
    report_times("obs_journal_sync", "unchecked INSERT", synced, peer, 2)
    report_times(f"obs_journal_sync, 100 files, {megabytes:+.0f} MB", "one file", spread, synced,
                 1.3)
    report_times("obs_journal_changes", "decode all", listed, decoded, 8)
    bench.db.execute("DROP SCHEMA one_file, many_files, synced CASCADE; DROP TABLE replica")
