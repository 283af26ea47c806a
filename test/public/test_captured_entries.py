"""Journal entries from a real IBM i, in outfile headers of our making."""

import csv

import pytest

from support.outfile import Entry, every_form
from support.replaying import (apply, change_file, contents, journal, refusal, remove,
                               restart_journaling, target)

ID = ("id", "integer", {"syntax": "B", "length": 4})
TEMPORAL = [ID, ("d", "date", {"syntax": "C", "length": 10}),
            ("t", "time", {"syntax": "C", "length": 8}),
            *[(f"ts{n}", "timestamp", {"syntax": "C", "length": n}) for n in (19, 23, 26, 29)]]
ROOMY = [form for form in every_form() if form.type >= 3 and form.options["entdtalen"]]


@pytest.fixture
def captured(public_data):
    """The entries, by their source."""
    with open(public_data / "ibmi-entries/entries.tsv", newline="") as file:
        lines = list(csv.DictReader(file, delimiter="\t"))
    return {source: [Entry(f"{line['code']} {line['type']}", bytes.fromhex(line["esd_hex"]),
                           line["nvi"], joseqn=int(line["seq"]), joobj=line["object"],
                           joctrr=int(line["rrn"]), joflag=line["flag"], joccid=int(line["ccid"]))
                     for line in lines if line["source"] == source]
            for source in {line["source"] for line in lines}}


def test_captured_dates_and_nulls(db, captured):
    leap, old, first, last = ("2024-02-29 23:59:59", "1969-12-31 23:59:59", "0001-01-01 00:00:00",
                              "9999-12-31 23:59:59")
    one = (1, "2024-02-29", "23:59:59", leap, f"{leap}.123", f"{leap}.123456", f"{leap}.123456")
    two = (2, *[None] * 6)
    wanted = [
        (59, *one), (60, *two),
        (61, 3, "1969-12-31", "00:00:00", old, f"{old}.999", *[f"{old}.999999"] * 2),
        (62, 4, "0001-01-01", "24:00:00", *[first] * 4),
        (63, 5, "9999-12-31", "12:34:56", last, f"{last}.999", *[f"{last}.999999"] * 2),
        (64, *one),
        (65, 1, "2000-02-29", "01:02:03", *one[3:5], "2000-02-29 01:02:03.654321", one[6]),
        (67, *two)]
    for form in ROOMY:
        journal(db, captured["temporal"], form, [("joseqn", "integer"), *TEMPORAL], object="M")
        assert db.rows("SELECT joseqn, id, d::text, t::text, ts19::text, ts23::text,"
                       " ts26::text, ts29::text FROM j") == wanted, form


def test_captured_changes(db, captured):
    journal(db, captured["temporal"], ROOMY[-1], TEMPORAL, object="M")
    assert db.rows("SELECT sequence, operation, rrn, (before).id, (after).id, changed_columns "
                   "FROM obs_journal_changes(NULL::j)") == [
        *[(58 + n, "insert", n, None, n, None) for n in range(1, 6)],
        (65, "update", 1, 1, 1, ["d", "t", "ts26"]), (67, "delete", 2, 2, None, None)]
    target(db, columns="LIKE j, PRIMARY KEY (id)")
    assert apply(db)[:3] == (5, 1, 1)
    assert db.rows("SELECT id, d::text FROM t ORDER BY id") == [
        (1, "2000-02-29"), (3, "1969-12-31"), (4, "0001-01-01"), (5, "9999-12-31")]
    assert (remove(db), contents(db)) == ((1, 1, 5), [])


def test_captured_rollbacks(db, captured):
    def read(form, source, name):
        journal(db, captured[source], form, [("joseqn", "integer"), ("joentt", "text"), ID],
                object=name)
        return db.rows("SELECT * FROM j")

    for form in every_form():
        undone = read(form, "initial", "DR")
        assert [each for each in undone if each[2] is not None] == [
            (155, "UR", 3), (156, "UR", 2), (157, "UR", 1), (158, "DR", 200)]
        assert read(form, "initial", "DS") == [
            (159, "RB", None), (161, "BC", None), (162, "SC", None), (163, "PT", 300),
            (169, "DL", 1), (174, "PX", 301), (175, "SB", None), (176, "PX", 302),
            (177, "DR", 302), (178, "SU", None)]
        assert read(form, "required-int-1", "NATREAD") == [(16, "PT", 1)]


def test_captured_transactions(db, captured):
    changes = "SELECT operation, rrn, (before).id, (after).id FROM obs_journal_changes(NULL::j, %s)"
    journal(db, captured["initial"], columns=[ID], object="DR")
    assert db.rows(changes, True) == []
    assert db.rows(changes, False) == [*[("insert", n, None, n) for n in (3, 2, 1)],
                                       ("delete", 4, 200, None)]

    # The capture ends inside a cycle, after a rollback to a savepoint.
    journal(db, captured["initial"], columns=[ID], object="DS")
    target(db, [(1,)], "id integer PRIMARY KEY")
    assert (apply(db)[4], contents(db)) == (162, [(1,)])
    journal(db, [*captured["initial"], Entry("C CM", joccid=162)], columns=[ID], object="DS")
    assert (apply(db)[:3], contents(db)) == ((3, 0, 2), [(300,), (301,)])


@pytest.mark.parametrize("form", [form for form in ROOMY if form.type >= 4], ids=repr)
def test_a_clear_among_captured_entries(db, captured, form):
    """The clear is of our making, with the 4,500 bytes of a real D CG; the rest is captured."""
    def export(at, *ending):
        entries = list(captured["initial"])
        place = [each.fields["joseqn"] for each in entries].index(at)
        entries[place:place] = change_file(length=4500, joobj="DS", joccid=162)
        journal(db, [*entries, *ending], form, [ID], object="DS")
        target(db, [(1,), (7,)], "id integer PRIMARY KEY")

    # The captured rollback to a savepoint, entry 178, comes after this clear.
    export(174, Entry("C CM", joccid=162))
    assert "(D CG): the file was emptied, but a later rollback" in refusal(db)
    export(174, *restart_journaling(joobj="DS"), Entry("C RB", joccid=162))
    assert (apply(db)[:3], contents(db)) == ((0, 0, 0), [(1,), (7,)])

    journal(db, [*captured["initial"], *change_file(length=4500, joobj="DS", joccid=162),
                 Entry("C CM", joccid=162)], form, [ID], object="DS")
    assert (apply(db)[:3], contents(db)) == ((3, 0, 5), [])
