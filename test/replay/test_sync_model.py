"""obs_journal_sync and obs_journal_audit against a model of a library, night after night."""

import gzip
import random
import re

import psycopg2
import pytest

from support.library_model import DEFAULT, PARENT, Library
from support.outfile import Outfile

FORM = Outfile(5, "*VARLEN 120", 20)
SYNC = "SELECT * FROM obs_journal_sync('public', 'new')"
ACTIONS = ["", "DEFERRABLE INITIALLY DEFERRED", "ON DELETE CASCADE ON UPDATE CASCADE",
           "ON DELETE RESTRICT ON UPDATE SET NULL"]


def declare(db, model, name, file, added=0):
    db.table(name, [("jombr", "text"), *model.columns(file, added)], filename="*.jrn*", object=file,
             key={"LOG": None, "HIST": "id"}.get(file, "id"), **FORM.options)


def create_targets(db, rng):
    db.execute("CREATE SCHEMA new")
    for file, first, key in [("CUST", "", "id"), ("ORD", "", "id"), ("LINE", "", "id"),
                             ("LOG", "rrn bigint,", "rrn"), ("HIST", "jombr text,", "jombr, id")]:
        refers = f"REFERENCES new.{PARENT[file]} {rng.choice(ACTIONS)}" if file in PARENT else ""
        parted = rng.random() < 0.3
        db.execute(f"CREATE TABLE new.{file} ({first} id int, up int {refers}, amount int, "
                   f"PRIMARY KEY ({key})) " + parted * f"PARTITION BY HASH ({key})")
        for n in range(2 * parted):
            db.execute(f"CREATE TABLE new.{file}{n} PARTITION OF new.{file} "
                       f"FOR VALUES WITH (MODULUS 2, REMAINDER {n})")


def state(db, model):
    return ({file: set(db.rows(f"TABLE new.{file}")) for file in model.added},
            db.value("SELECT to_regclass('new.obs_positions')")
            and sorted(db.rows("TABLE new.obs_positions")))


def sync_by_the_hints(db, model):
    """Does what the errors for an ALTER say, to the letter, until the call succeeds."""
    while True:
        before = state(db, model)
        try:
            return db.rows(SYNC)
        except psycopg2.errors.DataException as error:
            assert "the file was altered" in error.diag.message_primary, error
            assert state(db, model) == before
            hint = error.diag.message_hint
        if new := re.search(r"such as public\.(\w+)", hint):
            declare(db, model, new[1], new[1].split("_")[0].upper(), new[1].count("_2"))
        for statement in re.findall(r"ALTER .*?;", hint):
            db.execute(statement.replace("...", f"'{DEFAULT}'"))


def audit(db, after=None):
    rows = db.rows("SELECT commit_position, sequence, user_name, upper(split_part(table_name, "
                   "'_', 1)),"
                   " member, rrn, operation, column_name, old_value, new_value"
                   " FROM obs_journal_audit('public', %s)", after)
    return [row[1:] for row in rows], rows[-1][0] if rows else after


@pytest.mark.parametrize("seed", range(12))
def test_a_library_stays_in_step(db, seed):
    rng = random.Random(seed)
    model = Library(rng)
    create_targets(db, rng)
    db.execute(f"SET work_mem = '{rng.choice(['64kB', '4MB'])}'")
    for file in model.added:
        declare(db, model, file.lower(), file)

    def export(first):
        data = FORM.build(model.entries[first:])
        packed = rng.random() < 0.2
        return db.write(f"{rng.randrange(10 ** 9)}.jrn" + ".gz" * packed,
                        gzip.compress(data) if packed else data)

    first, nightly, position = 0, [], None
    for night in range(6):
        model.work(rng.choice([3, 60, 200]))
        if night > 0 and rng.random() < 0.4:
            last = len(model.entries) - 1
            model.work(20)
            late, before = export(last + 1), state(db, model)
            assert "gap between the exports" in db.error(SYNC).message_primary
            assert state(db, model) == before
            late.unlink()
        export(first)

        result = sync_by_the_hints(db, model)
        after = state(db, model)
        assert after[0] == {file: model.committed(file) for file in model.added}
        assert {row[1:4] for row in db.rows(SYNC)} == {(0, 0, 0)} and state(db, model) == after

        first = min([job.start for job in model.jobs if job.cycle], default=len(model.entries) - 1)
        restart = model.entries[first].fields
        assert {row[5:] for row in result} == {(restart["joseqn"], restart["jotstp"])}
        rows, position = audit(db, position)
        nightly += rows
    assert audit(db)[0] == nightly == model.audit
