"""Every way into the extension's code, and a watch on how each call ends.

The statements work on the foreign table "t", its file, and an ordinary table "heap" like it.
"""

from __future__ import annotations

import collections
import contextlib
import io
import os
import signal
import threading
from pathlib import Path
from typing import Any, Iterator

import psycopg2

from support.database import Database, literal
from support.plans import PARALLEL

READING = {
    "scan": "SELECT t::text FROM t",
    "parallel scan": f"{PARALLEL.replace('SET', 'SET LOCAL')}; SELECT t::text FROM t",
    "parallel mode": f"{PARALLEL.replace('SET', 'SET LOCAL')}; SELECT t::text FROM t "
                     "WHERE (SELECT count(*) FROM pg_catalog.pg_attribute) > 0",
    "ANALYZE": "ANALYZE t",
    "obs_check": "SELECT * FROM obs_check('t')",
    "obs_inspect": "SELECT * FROM obs_inspect('t', {number})",
    "obs_probe": "SELECT * FROM obs_probe({path})",
    "COPY FROM": "COPY heap FROM {path} (FORMAT obs, LAYOUT 't')",
    "COPY TO": "COPY t TO {output}",
}
JOURNAL = {
    "obs_journal_changes": "SELECT c::text FROM obs_journal_changes(NULL::t) AS c",
    "obs_journal_apply":
        "SELECT * FROM obs_journal_apply('t', 'heap', '{{c0}}', assume_not_null => true)",
    "obs_journal_remove": "SELECT * FROM obs_journal_remove('t', 'heap', '2000-01-01', '{{c0}}', "
                          "assume_not_null => true)",
}
WITHOUT_THE_FILE = {
    "obs_layout": "SELECT * FROM obs_layout('t')",
    "obs_decode": "SELECT obs_decode(NULL::t, {record})::text",
    "COPY FROM STDIN": "COPY heap FROM STDIN (FORMAT obs, LAYOUT 't')",
    "COPY TO, FORMAT obs": "COPY heap TO {output} (FORMAT obs, LAYOUT 't')",
}
WRITING = {
    "INSERT": "INSERT INTO t SELECT * FROM heap",
    "TRUNCATE": "TRUNCATE t",
}

# Seconds after which a statement has hung. None of them needs one on an idle machine.
PATIENCE = 120


def fill(statement: str, path: Path, record: bytes = b"", number: int = 2) -> str:
    return statement.format(path=literal(path), output=literal(path.with_name("output")),
                            record=literal("\\x" + record.hex()), number=number)


def status_kb(pid: int, item: str) -> int:
    """A figure of /proc/PID/status, such as RssAnon or VmHWM."""
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(item + ":"))


def is_instrumented() -> bool:
    """Whether a sanitizer or valgrind, which both hold on to freed memory, runs the server."""
    return "OBS_SERVER_PREFIX" in os.environ


class Watch:
    """Runs statements that may succeed or fail cleanly, and fails the test on anything else."""

    def __init__(self, db: Database) -> None:
        self.db = db
        self.outcomes: collections.Counter[tuple[str, bool]] = collections.Counter()
        self.error: Any = None  # the diagnostics of the last statement, if it failed
        db.execute("SELECT obs_version()")

    @contextlib.contextmanager
    def _deadline(self) -> Iterator[None]:
        """A hang may be deaf to statement_timeout, so this ends our own backend from outside."""
        timer = threading.Timer(PATIENCE, os.kill, (self.db.pid, signal.SIGKILL))
        timer.start()
        try:
            yield
        finally:
            timer.cancel()

    def open_files(self) -> list[str]:
        links = []
        for descriptor in Path(f"/proc/{self.db.pid}/fd").iterdir():
            with contextlib.suppress(FileNotFoundError):
                links.append(os.readlink(descriptor))
        return [link for link in links if link.startswith(str(self.db.folder.resolve()))]

    def run(self, name: str, statement: str, stdin: bytes = b"") -> list[Any] | None:
        """Returns the rows, or None after a clean error."""
        rows, self.error = None, None
        cursor = self.db.connection.cursor()
        try:
            with self._deadline():
                if " FROM STDIN " in statement:
                    cursor.copy_expert(statement, io.BytesIO(stdin))
                else:
                    cursor.execute(statement)
            rows = cursor.fetchall() if cursor.description else []
        except psycopg2.Error as error:
            assert error.pgcode, f"a crash or a hang in {statement[:2000]}: {error}"
            # Internal errors, lack of memory and a broken protocol are never the input's fault.
            assert error.pgcode[:2] not in ("XX", "53", "08"), f"{statement[:2000]}: {error}"
            self.error = error.diag
        assert self.open_files() == [], statement[:2000]
        self.db.notices.clear()
        self.outcomes[name, rows is not None] += 1
        return rows
