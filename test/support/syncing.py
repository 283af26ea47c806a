"""Exports in a folder, journal tables in public and targets in new, for obs_journal_sync."""

import re
from datetime import timedelta

from support.outfile import START, Entry
from support.replaying import COLUMNS, ROOMY, TARGET


def at(second):
    return START + timedelta(seconds=second)


def export(db, name, entries, first=1, form=ROOMY):
    """Entry n has the sequence number n and the time at(n), unless it has its own."""
    return db.write(f"{name}.jrn", form.build(
        Entry(each.kind, each.data, each.nvi, **{"joseqn": n, "jotstp": at(n), **each.fields})
        for n, each in enumerate(entries, first)))


def declare(db, name="t", columns=COLUMNS, form=ROOMY, **options):
    db.table(name, columns,
             **{**form.options, "filename": "*.jrn", "object": "ACCOUNTS", **options})


def library(db, entries, columns=TARGET, **options):
    """One export, the journal table t and its target."""
    export(db, "first", entries)
    declare(db, **options)
    db.execute(f"CREATE SCHEMA new; CREATE TABLE new.t ({columns})")


def call(**arguments):
    named = "".join(f", {name} => %s" for name in arguments)
    return f"SELECT * FROM obs_journal_sync('public', 'new'{named})", *arguments.values()


def sync(db, **arguments):
    """The counts for each table."""
    return {row[0]: row[1:4] for row in db.rows(*call(**arguments))}


def rows(db, table="t"):
    return db.rows(f"SELECT * FROM new.{table} AS each ORDER BY each")


def everything(db):
    return {table: rows(db, table) for table in db.column(
        "SELECT tablename FROM pg_tables WHERE schemaname = 'new'")}


def refusal(db, **arguments):
    """All the words of an error that must leave targets and positions as they were."""
    before = everything(db)
    error = db.error(*call(**arguments))
    assert everything(db) == before and not error.sqlstate.startswith("XX"), error.message_primary
    return f"{error.message_primary} {error.message_detail} {error.message_hint} {error.context}"


def position_in(words):
    return re.search(r"position (\d+@\d+)", words)[1]
