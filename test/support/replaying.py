"""The journaled file BANK/ACCOUNTS of the replay tests: its images, its journal and its copy."""

from __future__ import annotations

from typing import Any, Iterable, Optional

from support.database import Database, Session
from support.legacy_bytes import binary, packed, text
from support.outfile import Entry, Outfile

# Stands in a row for a field that *FLDBDY leaves out.
OMITTED = ...

Row = tuple[Any, Any, Any]
COLUMNS = [("id", "integer", {"syntax": "B", "length": 4}),
           ("name", "text", {"syntax": "C", "length": 6}),
           ("amount", "integer", {"syntax": "P", "length": 4})]
TARGET = "id integer PRIMARY KEY, name text, amount integer"
FORM = Outfile(4, "*VARLEN 20", 3)


def entry(kind: str, rrn: int, row: Optional[Row] = None, **fields: Any) -> Entry:
    """An entry of code R. A null field holds bytes that are no value."""
    if row is None:
        return Entry(f"R {kind}", joctrr=rrn, **fields)
    image = b"".join(b"\xee" * length if value is None
                     else encode(default if value is OMITTED else value, length)
                     for value, encode, length, default
                     in zip(row, (binary, text, packed), (4, 6, 4), (0, "", 0)))
    nvi = "".join("1" if value is None else "9" if value is OMITTED else "0" for value in row)
    return Entry(f"R {kind}", image, nvi,
                 **{"joctrr": rrn, "jominesd": "2" if "9" in nvi else "0", **fields})


def update(rrn: int, old: Row, new: Row, **fields: Any) -> list[Entry]:
    return [entry("UB", rrn, old, **fields), entry("UP", rrn, new, **fields)]


def cycle(number: int, entries: Iterable[Entry], end: Optional[str] = "CM") -> list[Entry]:
    """A transaction around these entries, to stand at this sequence number."""
    whole = [Entry("C SC"), *entries, *([Entry(f"C {end}")] if end else [])]
    return [Entry(each.kind, each.data, each.nvi, **{"joccid": number, **each.fields})
            for each in whole]


def journal(db: Database, entries: Iterable[Entry], form: Outfile = FORM,
            columns: Any = COLUMNS, **options: Any) -> None:
    """Declares the journal j."""
    db.table("j", columns, form.build(entries), **{**form.options, "object": "ACCOUNTS", **options})


def target(db: Session, rows: Iterable[tuple[Any, ...]] = (), columns: str = TARGET) -> None:
    """Makes the table t anew."""
    db.execute(f"DROP TABLE IF EXISTS t; CREATE TABLE t ({columns})")
    rows = list(rows)
    if rows:
        db.execute("INSERT INTO t VALUES " + ", ".join(["%s"] * len(rows)), *rows)


def contents(db: Session) -> list[tuple[Any, ...]]:
    return db.rows("SELECT * FROM t ORDER BY t")


def call(function: str, **arguments: Any) -> tuple[Any, ...]:
    """A statement and its parameters, for "apply" or "remove" from j to t."""
    named = "".join(f", {name} => %s" for name in arguments)
    return (f"SELECT * FROM obs_journal_{function}('j', 't'{named})", *arguments.values())


def apply(db: Session, **arguments: Any) -> tuple[Any, ...]:
    return db.rows(*call("apply", **arguments))[0]


def remove(db: Session, since: Any = "-infinity", **arguments: Any) -> tuple[Any, ...]:
    return db.rows(*call("remove", since=since, **arguments))[0]


def refusal(db: Session, function: str = "apply", **arguments: Any) -> str:
    """All the words of an error that must leave the target as it was."""
    if function == "remove":
        arguments.setdefault("since", "-infinity")
    before = contents(db)
    error = db.error(*call(function, **arguments))
    assert contents(db) == before
    assert not error.sqlstate.startswith("XX"), error.message_primary
    return (f"{error.sqlstate} {error.message_primary} {error.message_detail} "
            f"{error.message_hint} {error.context}")
