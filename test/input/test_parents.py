"""Fields that are read from an earlier record: from_record and across."""

import random

import pytest

from support.columns import char, digits, ebcdic, hidden, source
from support.plans import PARALLEL, SERIAL, foreign_scan
from support.writing import compress, frame

INVOICE = {"from_record": "kind=I", "across": "kind=L,M,N"}
ITEM = {"from_record": "kind=L,M", "across": "kind=N"}
NOTE = [char("kind", 1, 0, match="N"), digits("note", 7), source("r", "record_number"),
        digits("item", 7, 1, **ITEM), source("parent_record", "record_number", **ITEM),
        digits("invoice", 7, 1, **INVOICE)]


def declare(db, data, columns=NOTE, framing="fixed", **options):
    return db.table("notes", columns, data, format="plain", record_format=framing,
                    record_length=8, **options)


def families(count, seed):
    """Records, and the rows of the notes. Some families are longer than any buffer."""
    rng = random.Random(seed)
    records, rows = [], []

    def add(kind):
        records.append(ebcdic(f"{kind}{rng.randrange(10**7):07}"))
        return int(records[-1][1:].decode("cp037"))

    while len(records) < count:
        invoice = add("I")
        for _ in range(rng.randrange(4)):
            item, place = add(rng.choice("LM")), len(records)
            for _ in range(70000 if rng.random() < 0.0001 else rng.randrange(3)):
                rows.append(("N", add("N"), len(records), item, place, invoice))
        if rng.random() < 0.1:
            add("T")
    return records, rows


@pytest.mark.parametrize("framing, ending", [("fixed", ""), ("rdw", ""), ("bdw", ".gz")])
def test_parents_are_the_same_however_the_file_is_read(db, framing, ending):
    records, rows = families(220000, seed=3)
    declare(db, compress(frame(records, framing), ending), framing=framing,
            filename="notes.dat" + ending)
    middle = rows[len(rows) // 2]
    for setting in (SERIAL, PARALLEL):
        db.execute(setting)
        for condition, passes in [
                ("true", lambda row: True),
                ("note < 99999", lambda row: row[1] < 99999),
                (f"invoice = {middle[5]}", lambda row: row[5] == middle[5]),
                (f"r = {middle[2]}", lambda row: row == middle),
                (f"parent_record >= {middle[4]}", lambda row: row[4] >= middle[4])]:
            assert sorted(db.rows(f"SELECT * FROM notes WHERE {condition}")) == sorted(
                filter(passes, rows))
    assert foreign_scan(db, "SELECT * FROM notes", analyze=False)["Parallel Aware"] != bool(ending)
    assert db.value("SELECT value FROM obs_inspect('notes', %s) WHERE column_name = 'invoice'",
                    middle[2]) == str(middle[5])
    db.execute("ANALYZE notes")
    assert db.value("SELECT reltuples FROM pg_class WHERE relname = 'notes'") == len(rows)


@pytest.mark.parametrize("kinds, orphans", [("NILN", [1]), ("ILNINLN", [5]), ("IL?NLNILN", [4, 6]),
                                            ("ILTNILN", [4])])
def test_an_orphan_is_always_a_bad_record(db, kinds, orphans):
    data = ebcdic(*(f"{kind}{n:07}" for n, kind in enumerate(kinds, 1)))
    declare(db, data)
    for query in ("SELECT count(*) FROM notes", "SELECT note FROM notes",
                  "SELECT * FROM notes WHERE invoice = 12345",
                  "SELECT note FROM notes WHERE note = 98 OR note > 99"):
        error = db.error(query)
        assert "no parent record" in error.message_primary
        assert f"record {orphans[0]} " in error.context
    assert db.column("SELECT DISTINCT record_number FROM obs_check('notes') ORDER BY 1") == orphans
    declare(db, data, on_error="ignore")
    assert db.column("SELECT note FROM notes") == [
        n for n, kind in enumerate(kinds, 1) if kind == "N" and n not in orphans]
    assert f"{len(orphans)} bad record" in db.notices[-1]
    db.notices.clear()
    assert db.column("SELECT note FROM notes WHERE note > 99") == []
    assert f"{len(orphans)} bad record" in db.notices[-1]


def test_no_parent_comes_from_another_file_or_pass(db):
    db.write("n1", ebcdic("I0000001", "L0000002", "N0000003"))
    db.write("n2", ebcdic("N0000004"))
    declare(db, None, filename="n?", on_error="set_null")
    expected = [(3, 1), (4, None)]
    assert db.rows("SELECT note, invoice FROM notes") == expected
    assert db.rows("SELECT note, invoice FROM generate_series(1, 2) g, LATERAL "
                   "(SELECT * FROM notes WHERE note > g OFFSET 0) n") == 2 * expected


def test_a_bad_field_of_the_parent_makes_each_child_bad(db):
    declare(db, ebcdic("I00000?1", "L0000002", "N0000003", "N0000004"))
    assert db.rows("SELECT record_number, column_name, bytes FROM obs_check('notes')") == [
        (n, "invoice", ebcdic("00000?1")) for n in (3, 4)]


def test_a_hidden_type_field_and_ranges(db):
    declare(db, ebcdic("10000001", "50000002", "20000003", "70000004", "A0000005", "60000006"),
            [digits("child", 7, 1), digits("parent", 7, 1, from_record='kind="1" THRU "2"')],
            hidden_columns=hidden(char("kind", 1, 0, match='"5" THRU "9"')))
    assert db.rows("SELECT * FROM notes") == [(2, 1), (4, 3), (6, 3)]
