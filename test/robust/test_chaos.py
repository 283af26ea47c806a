"""Random options and damaged files at every entry point give rows or a clean error.

OBS_CHAOS_SEEDS=100-300 runs those seeds instead of the usual few.
"""

import copy
import dataclasses
import os
from random import Random

import pytest

from entry_points import (JOURNAL, READING, WITHOUT_THE_FILE, WRITING, Watch, fill, is_instrumented,
                          status_kb)
from mischief import TYPES_SQL, VALUES, alteration, damaged, put_file, sound_table
from support.database import literal
from support.writing import drafts

FIRST, LAST = map(int, os.environ.get("OBS_CHAOS_SEEDS", "1-4").split("-"))
ENCODINGS = ["UTF8", "UTF8", "LATIN1", "EUC_JP", "UTF8", "SQL_ASCII"]
ENTRY_POINTS = {**JOURNAL, **READING, **WITHOUT_THE_FILE, **WRITING}


def conditions(random, table):
    place = random.randrange(len(table.rows[0]))
    value = literal(random.choice([random.choice(table.rows)[place], random.choice(VALUES)]))
    return random.choice([f"c{place} {test}" for test in (
        f"= {value}", f"< {value}", f"IN ({value}, NULL)", f"LIKE {value} || '%'", "IS NULL")])


def alter(watch, random, table):
    """Most changes that spoil the definition are taken back, or few cases would reach the data."""
    altered = dataclasses.replace(table, columns=copy.deepcopy(table.columns),
                                  options=dict(table.options))
    change = alteration(random, altered)
    watch.db.execute("BEGIN")
    keep = watch.run("ALTER", change) is not None and (
        random.random() < 0.03 or watch.run("obs_layout", WITHOUT_THE_FILE["obs_layout"]))
    watch.db.execute("COMMIT" if keep else "ROLLBACK")
    if keep:
        print(change[:200])
    return altered if keep else table


def new_case(watch, random, name):
    """Makes "t" and "heap" in a new schema. Returns (entry point, statement, input) to try."""
    db, table = watch.db, sound_table(random)
    path, data = put_file(random, db, f"{name}/t", table.data)
    db.execute(f"CREATE SCHEMA {name}; SET search_path = {name}, public")
    db.table("t", table.columns, filename=random.choice([path, path, path, f"{name}/t*"]),
             **table.options)
    db.execute("CREATE TABLE heap (LIKE t)")
    if table.options["format"] != "journal":
        watch.run("set-up", "INSERT INTO heap VALUES " + ", ".join(
            f"({', '.join(map(literal, row))})" for row in table.rows[:5]))
    for _ in range(random.choice([0, 1, 2, 3, 6, 20])):
        table = alter(watch, random, table)

    record = random.choice([table.records[0], damaged(random, table.records[0])])
    number = random.choice([1, 1, 2, len(table.records), 0, -1, 2**63 - 1])
    return [("filter", f"SELECT count(*) FROM t WHERE {conditions(random, table)}", b""),
            *((entry, fill(statement, path, record, number), data)
              for entry, statement in ENTRY_POINTS.items())]


def check_agreement(db, results):
    """What comes out is a value of its type, and the entry points do not contradict each other."""
    scan = results["scan"]
    if scan:
        shown = [row for (row,) in scan[:300]]
        assert db.column("SELECT unnest(%s::text[])::t::text", shown) == shown
    for other in (results["parallel scan"], results["parallel mode"]):
        assert (scan is None) == (other is None)
        assert scan is None or sorted(scan) == sorted(other)
    assert scan is not None or results["obs_check"] != [], "obs_check missed what stops a scan"


@pytest.mark.parametrize("seed", range(FIRST, LAST + 1))
def test_tables(new_db, seed):
    watch = Watch(new_db(encoding=ENCODINGS[seed % len(ENCODINGS)]))
    watch.db.execute(TYPES_SQL)
    for number in range(60):
        print(f"case {number}")
        case = new_case(watch, Random(f"{seed}/{number}"), f"case{number}")
        results = {}
        for entry, statement, stdin in case:
            results[entry] = watch.run(entry, statement, stdin)
            if entry == "obs_check":
                check_agreement(watch.db, results)
    assert drafts(watch.db) == []
    # Mischief that is always refused, or never, would test little.
    if seed <= 4:
        assert {(entry, ended) for entry in ["ALTER", "filter", *ENTRY_POINTS]
                for ended in (True, False)} - {("obs_probe", False)} <= set(watch.outcomes)


def test_memory_does_not_grow(db):
    watch = Watch(db)
    db.execute(TYPES_SQL)
    cases = {f"case{n}": new_case(watch, Random(n), f"case{n}") for n in range(25)}

    def memory_after(rounds):
        for name, case in [*cases.items()] * rounds:
            db.execute(f"SET search_path = {name}, public")
            for entry, statement, stdin in case:
                if not entry.startswith("parallel"):  # the workers' memory ends with them
                    db.execute("BEGIN")
                    watch.run(entry, statement, stdin)
                    db.execute("ROLLBACK")
        return (db.value("SELECT sum(used_bytes) FROM pg_backend_memory_contexts"),
                0 if is_instrumented() else status_kb(db.pid, "RssAnon"))

    (contexts, resident), (contexts_later, resident_later) = memory_after(2), memory_after(6)
    print(contexts, resident, contexts_later, resident_later)
    assert contexts_later - contexts < 16 * 1024
    assert resident_later - resident < 2048
