"""Each refusal of obs_journal_sync names its entry, changes nothing, and has a hint that works."""

import pytest

from support.outfile import Entry, Outfile
from support.replaying import COLUMNS, change_file, cycle, entry, update
from support.syncing import at, declare, export, library, position_in, refusal, rows, sync

A, B, C = (1, "A", 10), (2, "B", 20), (3, "C", 30)
INSERTS = [entry("PT", 1, A), entry("PT", 2, B), entry("PT", 3, C)]
IDLE = Entry("J NR")


def set_option(db, option, table="t"):
    db.execute(f"ALTER FOREIGN TABLE {table} OPTIONS ({option})")


def snapshot(db, second, *content, verb="ADD"):
    db.execute("TRUNCATE new.t; INSERT INTO new.t VALUES " + ", ".join(map(str, content)))
    set_option(db, f"{verb} valid_after '{at(second)}'")


def test_a_gap_between_exports(db):
    library(db, INSERTS[:1])
    export(db, "later", INSERTS[2:], first=3)
    words = refusal(db)
    assert "gap between the exports, after entry 1 (R PT)" in words
    assert "from entry 1 to entry 3" in words
    export(db, "missed", INSERTS)
    assert sync(db) == {"t": (3, 0, 0)}


def test_the_export_with_the_position_is_gone(db):
    library(db, INSERTS[:1])
    sync(db)
    export(db, "first", INSERTS[1:], first=2)
    assert 'does not hold entry 1, which the position of "t" names' in refusal(db)
    export(db, "first", INSERTS)
    assert sync(db) == {"t": (2, 0, 0)}


def test_spans_that_overlap(db):
    library(db, INSERTS, valid_through=at(2))
    declare(db, "u", target="t", valid_after=at(1))
    assert 'spans of journal tables "t" and "u" overlap' in refusal(db)
    set_option(db, f"SET valid_through '{at(1)}'")
    assert sync(db) == {"t": (1, 0, 0), "u": (2, 0, 0)}


@pytest.mark.parametrize("late, kind", [(INSERTS[2], "R PT"), (Entry("F CR"), "F CR")])
def test_a_change_that_no_table_takes(db, late, kind):
    library(db, [*INSERTS[:2], late], valid_through=at(2))
    words = refusal(db)
    assert f"entry 3 ({kind})" in words and "no table takes it" in words
    declare(db, "u", target="t", valid_after=at(2))
    sync(db)
    assert rows(db) == ([A, B, C] if kind == "R PT" else [])


@pytest.mark.parametrize("end", ["CM", "RB"])
def test_a_transaction_across_a_snapshot(db, end):
    library(db, [*cycle(1, INSERTS[:2], end), INSERTS[2]], valid_after=at(2))
    assert f"entry 4 (C {end})" in refusal(db)
    snapshot(db, 4, A, B, verb="SET")
    assert sync(db) == {"t": (1, 0, 0)}


def test_a_transaction_across_a_bound_that_ends_on_a_later_night(db):
    whole = cycle(1, INSERTS[:2])
    library(db, whole[:3], valid_through=at(2))
    declare(db, "u", target="t", valid_after=at(2))
    assert sync(db) == {"t": (0, 0, 0), "u": (0, 0, 0)}
    export(db, "second", whole)
    assert sync(db, accept=[position_in(refusal(db))]) == {"t": (1, 0, 0), "u": (1, 0, 0)}


def test_a_clock_set_back_across_a_snapshot(db):
    library(db, [IDLE, Entry("J NR", jotstp=at(50)), entry("PT", 1, A, jotstp=at(20)),
                 entry("PT", 2, B, jotstp=at(70))], valid_after=at(30))
    words = refusal(db)
    assert "entry 3 (R PT)" in words and "the clock was set back" in words
    snapshot(db, 60, A, verb="SET")
    assert sync(db) == {"t": (1, 0, 0)}


def test_a_first_export_that_begins_too_late(db):
    library(db, [], valid_after=at(1))
    export(db, "second", INSERTS[2:], first=3)
    words = refusal(db)
    assert "entry 3 (R PT)" in words and "begins after the valid_after" in words
    export(db, "first", INSERTS)
    assert sync(db) == {"t": (2, 0, 0)}


@pytest.mark.parametrize("cure", ["snapshot", "accept"])
@pytest.mark.parametrize("stop", [Entry("F MR"), Entry("R ZZ"), entry("DL", 9, (9, "Z", 0)),
                                  entry("PT", 7, (1, "AGAIN", 0)),
                                  Entry("R PT", b"\xff" * 14, joctrr=8)],
                         ids=["restore", "unknown", "no row", "exists", "bad field"])
def test_an_entry_that_stops_the_call(db, stop, cure):
    library(db, INSERTS[:1])
    sync(db)
    export(db, "second", [INSERTS[0], stop, *update(1, A, (1, "NEW", 11)), INSERTS[1]])
    words = refusal(db)
    assert f"entry 2 ({stop.kind})" in words
    if cure == "snapshot":
        snapshot(db, 2, A)
    assert sync(db, accept=[position_in(words)] * (cure == "accept")) == {"t": (1, 1, 0)}
    assert rows(db) == [(1, "NEW", 11), B] and sync(db) == {"t": (0, 0, 0)}


def test_accept_passes_over_nothing_that_can_be_applied(db):
    library(db, INSERTS)
    assert sync(db, accept=[f"2@{at(2):%Y%m%d%H%M%S%f}"]) == {"t": (3, 0, 0)}
    assert "invalid journal position" in refusal(db, accept=["2"])


@pytest.mark.parametrize("prefix, left", [("", [B]), ("skip:", [A, B])])
def test_a_doubtful_clear(db, prefix, left):
    library(db, [INSERTS[0], *cycle(2, [*change_file(), Entry("C SU")]), INSERTS[1]])
    words = refusal(db)
    assert "entry 8 (D CG)" in words and "skip:" in words
    sync(db, accept=[prefix + position_in(words)])
    assert rows(db) == left


def test_an_alter_that_changes_no_layout(db):
    library(db, [INSERTS[0], *change_file("2"), INSERTS[1]])
    words = refusal(db)
    assert "entry 7 (D CG)" in words and f"ADD valid_through '{at(7)}'" in words
    assert sync(db, accept=[position_in(words)]) == {"t": (2, 0, 0)}


def test_an_alter_while_the_target_is_being_created(db):
    wide = entry("PT", 2, B)
    library(db, [INSERTS[0], *change_file("0"), Entry("R PT", wide.data + b"\xe7", joctrr=2)],
            valid_through=at(7), key="id")
    declare(db, "u", [*COLUMNS, ("flag", "text", {"syntax": "C", "length": 1})], target="t",
            valid_after=at(7), key="id")
    db.execute("DROP TABLE new.t")
    assert "create_missing => true" in refusal(db)
    words = refusal(db, create_missing=True)
    assert "entry 7 (D CG)" in words and f"until => '{at(7)}'" in words
    sync(db, create_missing=True, until=at(7))
    db.execute("ALTER TABLE new.t ADD COLUMN flag text DEFAULT 'D'")
    sync(db)
    assert rows(db) == [(*A, "D"), (*B, "X")]


def test_a_foreign_key_that_the_files_do_not_meet(db):
    library(db, [INSERTS[0], entry("PT", 1, (5, "KID", 1), joobj="KIDS"), entry("DL", 1, A)])
    declare(db, "kid", object="KIDS")
    db.execute("CREATE TABLE new.kid (id int PRIMARY KEY, name text, amount int REFERENCES new.t "
               "ON DELETE CASCADE)")
    words = refusal(db)
    assert "violates foreign key" in words and "entry 3 (R DL)" in words
    assert sync(db, until=at(3)) == {"t": (1, 0, 0), "kid": (1, 0, 0)}
    export(db, "second", [entry("DL", 1, A), entry("DL", 1, (5, "KID", 1), joobj="KIDS")], first=3)
    assert sync(db) == {"t": (0, 0, 1), "kid": (0, 0, 1)}


def test_a_cascade_that_comes_back_through_another_table(db):
    library(db, INSERTS)
    declare(db, "kid", object="KIDS")
    db.execute("CREATE TABLE new.own (id int PRIMARY KEY REFERENCES new.t ON DELETE CASCADE);"
               "CREATE TABLE new.kid (id int PRIMARY KEY REFERENCES new.own ON DELETE CASCADE)")
    assert 'could cascade through "own" into "kid"' in refusal(db)
    db.execute("ALTER TABLE new.own DROP CONSTRAINT own_id_fkey, ADD FOREIGN KEY (id) "
               "REFERENCES new.t")
    assert sync(db)["t"] == (3, 0, 0)


@pytest.mark.parametrize("options, why", [
    ({"filename": "other.jrn", "object": "KIDS"}, "do not name the same files"),
    ({"form": Outfile(5), "object": "KIDS"}, "do not describe their files alike"),
    ({"object": "KIDS", "target": "t"}, "does not tell their rows apart"),
    ({"object": "KIDS"}, 'has no table "u"'),
])
def test_tables_that_do_not_go_together(db, options, why):
    library(db, INSERTS)
    declare(db, "u", **options)
    assert why in refusal(db)
