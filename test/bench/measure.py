"""Timing, memory, the check that answers agree, and the report's lines."""

from __future__ import annotations

import re
import statistics
import time
from dataclasses import dataclass
from typing import Any, Callable, Union

from datasets import Datasets
from support.database import Session

MOST_MEGABYTES = 32

# A statement, or a function.
Action = Union[str, Callable[[], Any]]


class Disagreement(Exception):
    pass


def agree(what: str, ours: Any, theirs: Any) -> None:
    if ours != theirs:
        raise Disagreement(f"{what}: {str(ours)[:200]} is not {str(theirs)[:200]}")


@dataclass
class Work:
    """What is timed, after a preparation that is not."""
    timed: Action
    prepare: Action = "SELECT"


def report(work: str, against: str, ours: str, theirs: str, figure: str, target: str = "",
           met: bool | None = None) -> None:
    verdict = {True: "met", False: "MISSED", None: ""}[met]
    print(f"{work:<42}{against:<19}{ours:>10}{theirs:>10}{figure:>13}{target:>10}  {verdict}"
          .rstrip(), flush=True)


class Bench:
    def __init__(self, data: Datasets, runs: int, verbose: bool) -> None:
        self.data = data
        self.db = data.db
        self.runs = runs
        self.verbose = verbose
        self._checksums: dict[str, Any] = {}

    def seconds(self, action: Action, session: Session | None = None) -> float:
        start = time.perf_counter()
        if isinstance(action, str):
            (session or self.db).execute(action)
        else:
            action()
        taken = time.perf_counter() - start
        if self.verbose:
            print(f"    {taken:9.4f} s  {getattr(action, '__name__', action)}", flush=True)
        return taken

    def medians(self, *works: Work) -> list[float]:
        """The works take turns, so that a noisy spell falls on all. The first round warms up."""
        def once(work: Work) -> float:
            self.seconds(work.prepare)
            return self.seconds(work.timed)

        rounds = [[once(work) for work in works] for _ in range(self.runs + 1)]
        return [statistics.median(times[1:]) for times in zip(*rounds)]

    def compare(self, label: str, against: str, ours: Work, theirs: Work,
                target: float | None) -> None:
        report_ratio(label, against, *self.medians(ours, theirs), target)

    def checksum(self, table: str) -> Any:
        """A digest of every value in the table, whatever the order of its rows."""
        return self.db.rows(f"SELECT count(*), sum(hashtextextended(t::text, 0)) FROM {table} t")

    def check_rows(self, table: str, reference: str) -> None:
        if reference not in self._checksums:
            self._checksums[reference] = self.checksum(reference)
        agree(f"{table} and {reference}", self.checksum(table), self._checksums[reference])

    def check_answers(self, *queries: str) -> None:
        first, *others = (sorted(self.db.rows(query)) for query in queries)
        for query, answer in zip(queries[1:], others):
            agree(query, first, answer)

    def footprint(self, statement: str) -> tuple[float, float, list[Any]]:
        """Seconds, the most MB beyond idle, and the answer, in a new backend.

        Shared buffers are left out: they count as resident in every backend that touches them.
        """
        session = self.db.connect()
        session.execute("SELECT obs_version()")

        def kilobytes(field: str) -> int:
            status = session.value("SELECT pg_read_file('/proc/self/status')")
            sizes = dict(re.findall(r"(\w+):\s+(\d+) kB", status))
            return int(sizes[field]) - int(sizes["RssShmem"])

        idle = kilobytes("VmRSS")
        start = time.perf_counter()
        cursor = session.execute(statement)
        taken = time.perf_counter() - start
        peak = kilobytes("VmHWM")
        answer = cursor.fetchall() if cursor.description else [(cursor.rowcount,)]
        session.close()
        return taken, (peak - idle) / 1024, answer


def report_ratio(label: str, against: str, ours: float, theirs: float,
                 target: float | None) -> None:
    report(label, against, f"{ours:.4f} s", f"{theirs:.3f} s", f"{theirs / ours:.2f}x",
           f"{target}x" if target else "", theirs / ours >= target if target else None)


def report_times(label: str, against: str, ours: float, theirs: float, most: float) -> None:
    """For a target that allows so many times the peer's time."""
    report(label, against, f"{ours:.4f} s", f"{theirs:.3f} s", f"{ours / theirs:.2f}x time",
           f"<= {most}x", ours / theirs <= most)


def report_memory(label: str, once: tuple[float, float], tenfold: tuple[float, float]) -> None:
    """Seconds and megabytes at two sizes. Time may grow by a quarter more than the job."""
    for factor, (taken, megabytes) in ((1, once), (10, tenfold)):
        report(f"{label}, memory at {factor}x the size", "an idle backend", f"{taken:.3f} s", "",
               f"{megabytes:+.1f} MB", f"<= {MOST_MEGABYTES} MB", megabytes <= MOST_MEGABYTES)
    growth = tenfold[0] / once[0]
    report(f"{label}, time at 10x the size", "its time at 1x", "", "", f"{growth:.1f}x",
           "<= 12.5x", growth <= 12.5)
