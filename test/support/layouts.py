"""Layouts written by their formats' columns, and what importing one gives."""

from __future__ import annotations

from typing import Any

from support.database import Database, identifier, options_clause


def _placed(*entries: tuple[int, Any]) -> str:
    """A line with each entry starting in its column, counted from 1."""
    line = ""
    for column, entry in entries:
        line = line.ljust(column - 1) + str(entry)
    return line.rstrip() + "\n"


def _storage(syntax: str, length: int, decimals: Any, semantic: str = "") -> list[tuple[int, Any]]:
    form = [(45, syntax)] if len(syntax) == 2 else [(46, semantic), (48, syntax)]
    return [*form, (49, f"{length:4}"), (54, f"{decimals:>2}")]


def table_card(name: str, character_set: str = "") -> str:
    return _placed((1, "H"), (7, "R"), (9, character_set), (64, name))


def h_card(name: str, syntax: str, length: int, decimals: Any = "", semantic: str = "",
           null: str = "", kind: str = "F") -> str:
    return _placed((1, "H"), (7, kind), (9, name), *_storage(syntax, length, decimals, semantic),
                   (64, null))


def input_card(record_format: str = "") -> str:
    return _placed((1, "I"), (7, "R"), (46, record_format))


def i_card(feeds: str, syntax: str, length: int, decimals: Any = "") -> str:
    return _placed((1, "I"), (7, "F"), (9, f"IN_{feeds}"), *_storage(syntax, length, decimals),
                   (64, feeds))


def v_card(name: str, value: str, part: Any = "") -> str:
    return _placed((1, "V"), (3, name), (20, part), (22, value))


def dds(name: str = "", length: Any = "", type_letter: str = "", decimals: Any = "",
        keywords: str = "", kind: str = "", ref: bool = False) -> str:
    return _placed((6, "A"), (17, kind), (19, name), (29, "R" * ref), (30, f"{length:>5}"),
                   (35, type_letter), (36, f"{decimals:>2}"), (45, keywords))


def cobol(*entries: str) -> str:
    """Lines of fixed form, from column 8."""
    return "".join(f"       {entry}\n" for entry in entries)


def source_member(layout: str, record_length: int = 92) -> bytes:
    """An IBM i source member sent in binary: each record begins with a number and a date."""
    return "".join(f"{number:04}00240229{line}".ljust(record_length)
                   for number, line in enumerate(layout.split("\n")[:-1], 1)).encode("cp037")


def statement(kind: str, layout: Any, only: str = "", **options: Any) -> str:
    return (f"IMPORT FOREIGN SCHEMA {kind} {only} FROM SERVER legacy INTO public "
            + options_clause({"layout": layout, **options}))


def load(db: Database, kind: str, layout: str | bytes, data: bytes | None = None,
         **options: Any) -> None:
    """Imports a layout's text as the table t, in place of any before."""
    db.execute("DROP FOREIGN TABLE IF EXISTS t")
    db.notices.clear()
    if data is not None:
        options["filename"] = db.write("t.dat", data)
    db.execute(statement(kind, db.write("T.layout", layout), **{"table": "t", **options}))


def refusal(db: Database, kind: str, layout: str | bytes, **options: Any) -> str:
    """Why a layout cannot be imported, from after the table's name."""
    error = db.error(statement(kind, db.write("T.layout", layout), **{"table": "t", **options}))
    assert error.message_primary == "1 layout cannot be imported"
    return error.message_detail.partition("(table t)")[2].lstrip(",: ")


def _pairs(options: list[str] | None) -> dict[str, str]:
    return dict(option.split("=", 1) for option in options or [])


def columns(db: Database, table: str = "t") -> dict[str, dict[str, str]]:
    """Each column's options, with its SQL type under "type"."""
    return {name: {"type": type_name, **_pairs(options)} for name, type_name, options in db.rows(
        "SELECT attname, format_type(atttypid, atttypmod), attfdwoptions FROM pg_attribute "
        "WHERE attrelid = %s::regclass AND attnum > 0 ORDER BY attnum", identifier(table))}


def table_options(db: Database, table: str = "t") -> dict[str, str]:
    return _pairs(db.value("SELECT ftoptions FROM pg_foreign_table WHERE ftrelid = %s::regclass",
                           identifier(table)))


def places(db: Database, table: str = "t") -> list[tuple[str, int, int]]:
    """The (name, offset, length) of each field."""
    return [(name, int(options["offset"]), int(options["length"]))
            for name, options in columns(db, table).items() if "offset" in options]


def records(db: Database, table: str = "t") -> list[dict[str, Any]]:
    cursor = db.execute(f"SELECT * FROM {identifier(table)}")
    names = [column.name for column in cursor.description]
    return [dict(zip(names, row)) for row in cursor]


def told(db: Database) -> str:
    """The notices and warnings since the last load()."""
    return "".join(db.notices)
