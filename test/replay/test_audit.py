"""obs_journal_audit where images are missing, minimized or bad."""

from support.outfile import Entry
from support.replaying import OMITTED, cycle, entry, update
from support.syncing import at, declare, export


def audit(db, columns, after=None):
    return db.rows(f"SELECT {columns} FROM obs_journal_audit('public', %s)", after)


def test_every_column_of_a_change(db):
    export(db, "a", cycle(1, update(7, (1, "A", 10), (1, "A", None))))
    declare(db, key="id, rrn")
    assert audit(db, "*") == [
        (f"4@{at(4):%Y%m%d%H%M%S%f}", 3, at(3), "TELLER", "QPADEV0001", "POSTING",
         "t", "ACCOUNTS", 7, "update", {"id": 1, "rrn": 7}, "amount", "10",
         None,
         None)]
    assert db.connect(db.role()).error("SELECT obs_journal_audit('public')").sqlstate == "42501"


def test_old_values_come_from_the_last_image(db):
    entries = [entry("PT", 1, (1, "A", 10)), entry("UP", 1, (OMITTED, "B", OMITTED)),
               entry("UP", 1, (1, "B", 11)), entry("DL", 1), entry("UP", 2, (2, "X", 0)),
               Entry("F RG"),
               entry("DL", 2)]
    export(db, "a", entries[:2])
    export(db, "b", entries[1:], first=2)
    declare(db, key="id")
    assert audit(db, "sequence, key->'id', column_name, old_value, new_value, problem IS NOT NULL",
                 audit(db, "commit_position")[0][0]) == [
        (2, 1, "name", "A", "B", False), (3, 1, "amount", "10", "11", False),
        (4, 1, "id", "1", None, False), (4, 1, "name", "B", None, False),
        (4, 1, "amount", "11", None, False),
        (5, 2, "id", None, "2", True), (5, 2, "name", None, "X", True),
        (5, 2, "amount", None, "0", True),
        (6, None, None, None, None, True),
        *((7, None, name, None, None, True) for name in ("id", "name", "amount"))]


def test_bad_fields_and_images_do_not_stop_it(db):
    good = entry("PT", 1, (1, "A", 10)).data
    export(db, "a",
           [Entry("R PT", good[:-1] + b"\xff", joctrr=1), Entry("R PT", good + b"x", joctrr=2),
            entry("PT", 3, (3, "C", 0))])
    declare(db, valid_through=at(2))
    found = audit(db, "sequence, column_name, new_value, problem")
    assert [row[:3] for row in found] == [(1, "id", "1"), (1, "name", "A"), (1, "amount", None),
                                          (2, None, None), (3, None, None)]
    assert "packed" in found[2][3] and "image" in found[3][3] and "no table takes" in found[4][3]
