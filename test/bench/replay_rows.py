"""The benchmark's rows for replaying a journal."""

from __future__ import annotations

import math
import statistics

from datasets import IMAGE, column_list
from measure import Bench, agree, report
from rows import row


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
                   f"{times[-1]:.3f} s", "", f"{entries / times[-1]:,.0f}/s")
        growth = times[1] / times[0]
        report(f"obs_journal_{function}, time at 10x", "n log n", "", "", f"{growth:.1f}x",
               f"<= {allowed:.1f}x", growth <= allowed)
