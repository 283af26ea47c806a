"""The journaled file BANK/ACCOUNTS of the replay tests: its images, its journal and its copy."""

from __future__ import annotations

from typing import Any, Iterable, Optional, Sequence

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

# An outfile that can tell a clear from an ALTER, and the subtypes of D CG that are clears.
ROOMY = Outfile(4, "*VARLEN 120", 3)
FAST_DELETE, TRUNCATE = "3", "8"


def kinds(listing: str) -> list[str]:
    """["F OP", "F CL", "D CT"] from "F OP CL; D CT"."""
    return [f"{part.split()[0]} {each}" for part in listing.split(";") for each in part.split()[1:]]


# The entries for a file that change no rows.
HARMLESS = kinds("R IL; F JM OP CL MS CB IT MC SS DE JP EP FD JC IU CH; "
                 "D JF CT DH AC DC TC TD GT RV DW LF JC ZB OW TG ID")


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


def restart_journaling(members: Sequence[str] = ("ACCOUNTS",), **fields: Any) -> list[Entry]:
    """The four entries that a clear, an ALTER and the rollback of either write, in no cycle."""
    flagged = {"joccid": 0, "joignapy": "1", **fields}
    return [*(Entry("F EJ", jombr=name, **flagged) for name in members),
            Entry("D EF", **flagged), Entry("D JF", **flagged),
            *(Entry("F JM", jombr=name, **flagged) for name in members)]


def change_file(subtype: str = TRUNCATE, members: Sequence[str] = ("ACCOUNTS",),
                length: int = 130, **fields: Any) -> list[Entry]:
    """The six entries of a clear or an ALTER. Only the last, D CG, can be in a cycle."""
    data = (text("ACCOUNTS  BANK", 30).ljust(108, b"\0") + text(subtype, 1)).ljust(length, b"\0")
    names = {name: value for name, value in fields.items() if name != "joccid"}
    return [*(Entry("F CH", text(subtype, 1), jombr=name, joccid=0, **names) for name in members),
            *restart_journaling(members, **names), Entry("D CG", data, **fields)]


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


def warnings(db: Session) -> list[str]:
    """The warnings since the last call, each with its detail and hint."""
    found = [notice for notice in db.notices if notice.startswith("WARNING")]
    db.notices.clear()
    return found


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
