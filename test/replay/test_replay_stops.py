"""Whatever stops a replay names the entry, and leaves the target as it was."""

import pytest

from support.outfile import START, Entry, Outfile
from support.replaying import (FORM, HARMLESS, OMITTED, TARGET, apply, contents, cycle, entry,
                               journal, kinds, refusal, remove, target, update, warnings)

ANNA, BOB, CY = (1, "ANNA", 10), (2, "BOB", 20), (3, "CY", 30)
WITH_RRN = TARGET + ", rrn bigint"


def stop(db, entries, function="apply", form=FORM, rows=(ANNA, BOB), **arguments):
    """Why a replay stops, when these entries follow a sound one. Its sequence number is 1."""
    first = entry("PT", 9, (9, "FIRST", 0))
    journal(db, [first, *entries], form)
    target(db, [(*row, row[0]) for row in [*rows, *[(9, "FIRST", 0)] * (function == "remove")]],
           WITH_RRN)
    return refusal(db, function, **arguments).removeprefix("22000 replay stopped at ")


STOPS = {"altered": "D CG", "changed with no entry for each": "F IZ MR AY RC; D DZ",
         "deleted": "F DM MD; D DT DF", "renamed or moved": "F MN MM; D FN FM",
         "journaling ended": "F EJ; D EF", "is not known": "R XX; F XX; D XX"}


@pytest.mark.parametrize("cause", STOPS)
def test_types_of_entry_that_stop(db, cause):
    for kind in kinds(STOPS[cause]):
        for function in ("apply", "remove"):
            for arguments in ({}, {"rrn_column": "rrn"}):
                why = stop(db, [Entry(kind)], function, **arguments)
                assert why.startswith(f"entry 2 ({kind}): ") and cause in why
        assert db.rows("SELECT operation, entry_type FROM obs_journal_changes(NULL::j)") == [
            ("insert", "PT"), ("other", kind[2:])]


@pytest.mark.parametrize("kind", ["F RG", "F RM"])
def test_a_reorganization_stops_only_a_replay_by_rrn(db, kind):
    assert stop(db, [Entry(kind)], rrn_column="rrn").startswith(f"entry 2 ({kind}): the member was")
    assert apply(db)[:3] == (1, 0, 0)


def test_types_of_entry_that_do_not_matter(db):
    harmless = HARMLESS + kinds("C BC EC SB SQ SU; J PR NR IN IA; T AF")
    journal(db, [*map(Entry, harmless), Entry("D CG", joobj="OTHER"),
                 Entry("U PT", entry("PT", 1, ANNA).data, joobj="ACCOUNTS")])
    target(db)
    assert apply(db)[:3] == remove(db) == (0, 0, 0)
    assert db.rows("SELECT * FROM obs_journal_changes(NULL::j, false)") == []
    assert warnings(db) == []


def test_a_changed_end_of_data_warns_once(db):
    entries = [entry("PT", 1, ANNA), Entry("F CE", joobj="OTHER"), Entry("F CE"), Entry("F CE"),
               entry("PT", 2, BOB)]
    journal(db, entries)
    target(db)
    position = apply(db, until=START.replace(second=3))[3]
    assert warnings(db) == []
    for run, result in (
            (lambda: apply(db, after_position=position)[:3], (1, 0, 0)),
            (lambda: db.column("SELECT entry_type FROM obs_journal_changes(NULL::j)"), ["PT"] * 2),
            (lambda: remove(db), (0, 0, 2))):
        assert run() == result
        (warning,) = warnings(db)
        assert "entry 3 (F CE)" in warning and "Entries of this type: 2." in warning


@pytest.mark.parametrize("entries, why", [
    ([entry("PT", 3, CY, jolib="TEST")], "entry 2 (R PT): the entry is for a second library"),
    ([entry("PT", 3, CY, jombr="OLD")], "entry 2 (R PT): the entry is for a second library"),
    ([entry("PT", 3, CY, joobj="")], "entry 2 (R PT): the entry does not name its file"),
    ([entry("PT", 3, CY, joignapy="1")], "entry 2 (R PT): the entry is marked as not to be"),
    ([entry("PT", 3, ANNA)], "entry 2 (R PT): the row already exists"),
    (update(1, ANNA, (2, "ANNA", 10)), "entry 3 (R UP): the row already exists"),
    (update(3, CY, (3, "CY", 31)), "entry 3 (R UP): the row is not in the target"),
    ([entry("DL", 3, CY)], "entry 2 (R DL): the row is not in the target"),
    ([entry("DL", 1, ANNA)] * 2, "entry 3 (R DL): the row is not in the target"),
    (update(1, (1, "ANNA", 11), ANNA), "entry 3 (R UP): the target's row differs"),
    ([entry("DL", 1, (1, None, 10))], "entry 2 (R DL): the target's row differs"),
    ([entry("DL", 1)], "entry 2 (R DL): the before-image is missing"),
    ([entry("UP", 1, ANNA)], "entry 2 (R UP): the before-image is missing"),
    ([entry("UB", 1, ANNA), entry("DL", 1, ANNA)], "entry 2 (R UB): the after-image is missing"),
    (cycle(2, [entry("UB", 1, ANNA)]), "entry 3 (R UB): the after-image is missing"),
    ([entry("PT", 3, (None, "CY", 30))], "entry 2 (R PT): the key is missing"),
    (update(1, (OMITTED, OMITTED, 10), (OMITTED, OMITTED, 11)), "entry 3 (R UP): the key is miss"),
    ([entry("PT", 3, (3, OMITTED, 30))], "entry 2 (R PT): a value is missing"),
    (cycle(77, [entry("PT", 3, CY)])[1:], "entry 3 (C CM): the transaction began before"),
    ([entry("PT", 3, CY, joccid=77)], "entry 2 (R PT): the entry is in a transaction, but"),
    ([entry("PT", 3, CY, joccid=-1)], "entry 2 (R PT): the commit cycle is missing"),
    (update(-1, ANNA, ANNA), "entry 2 (R UB): the relative record number is missing"),
    ([entry("PT", 3, CY, joseqn=-1)], "the entry in record 2 (R PT): the sequence number is"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_stops_by_key(db, entries, why):
    assert stop(db, entries).startswith(why)


@pytest.mark.parametrize("entries, why", [
    ([entry("PX", 1, CY)], "entry 2 (R PX): the row already exists"),
    ([entry("DL", 3)], "entry 2 (R DL): the row is not in the target"),
    (update(2, ANNA, CY), "entry 3 (R UP): the target's row differs"),
    ([entry("DL", -1)], "entry 2 (R DL): the relative record number is missing"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_stops_by_rrn(db, entries, why):
    assert stop(db, entries, rrn_column="rrn").startswith(why)


@pytest.mark.parametrize("entries, why", [
    ([Entry("F CR")], "entry 2 (F CR): a clear cannot be undone"),
    ([entry("DL", 3)], "entry 2 (R DL): the before-image is missing"),
    ([entry("UP", 1, ANNA)], "entry 2 (R UP): the before-image is missing"),
    ([entry("DL", 1, ANNA)], "entry 2 (R DL): the row already exists"),
    ([entry("PT", 3, CY)], "entry 2 (R PT): the row is not in the target"),
    (update(1, ANNA, (1, "ANNA", 11)), "entry 3 (R UP): the target's row differs"),
    (update(1, (1, OMITTED, 5), ANNA), "entry 3 (R UP): a value is missing"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_stops_when_removing(db, entries, why):
    assert stop(db, entries, "remove", rrn_column="rrn").startswith(why)


def test_a_key_that_is_not_unique(db):
    assert stop(db, [entry("DL", 1, ANNA)], rows=[ANNA, (2, "ANNA", 10)], key=["name"]).startswith(
        "entry 2 (R DL): more than one row")


def test_the_difference_is_shown(db):
    assert ("""(id) = ('1'). Column "amount" is '10' in the target, and '11' in the journal."""
            in stop(db, [entry("DL", 1, (1, "ANNA", 11))]))


@pytest.mark.parametrize("bad", [
    Entry("R PT", b"\xee" * 14, "000"), Entry("R PT", entry("PT", 3, CY).data + b"\0", "000"),
    entry("PT", 3), entry("PT", 3, CY, jominesd="1")], ids=["field", "length", "none", "minimized"])
def test_a_bad_image_stops_whatever_on_error_says(db, bad):
    journal(db, [entry("PT", 1, ANNA), bad], on_error="ignore")
    target(db)
    why = refusal(db)
    assert why.startswith("22") and "entry 2 (R PT)" in why
    assert db.error("SELECT * FROM obs_journal_changes(NULL::j)").sqlstate.startswith("22")


@pytest.mark.parametrize("columns, row, why", [
    ("id integer PRIMARY KEY, amount smallint", (1, "A", 40000), "22003"),
    ("id integer PRIMARY KEY, name varchar(3)", (1, "ANNA", 1), "22001"),
    ("id real PRIMARY KEY", (2 ** 24 + 1, "A", 1), "would be rounded"),
    ("id integer PRIMARY KEY, name text NOT NULL", (1, None, 1), "23502"),
    ("id integer PRIMARY KEY, amount integer CHECK (amount > 0)", (1, "A", 0), "23514")])
def test_a_value_that_the_target_cannot_hold(db, columns, row, why):
    journal(db, [entry("PT", 9, (9, "OK", 9)), entry("PT", 1, row)])
    target(db, columns=columns)
    error = refusal(db)
    assert why in error and "entry 2 (R PT)" in error


def test_a_change_that_a_trigger_drops(db):
    target(db, [ANNA])
    db.execute("CREATE FUNCTION drop_it() RETURNS trigger LANGUAGE plpgsql "
               "AS 'BEGIN RETURN NULL; END'; CREATE TRIGGER dropping "
               "BEFORE INSERT OR UPDATE OR DELETE ON t FOR EACH ROW EXECUTE FUNCTION drop_it()")
    for entries in ([entry("PT", 2, BOB)], update(1, ANNA, (1, "ANN", 0)), [entry("DL", 1, ANNA)],
                    [Entry("F CR")]):
        journal(db, entries)
        assert "the target did not take the change" in refusal(db)


def test_what_is_skipped_or_not_reached_never_stops(db):
    entries = [Entry("D CG"), entry("PT", 1, ANNA), entry("PT", 2, BOB), Entry("F EJ")]
    target(db)
    journal(db, [Entry("J PR"), entries[1]])
    position = apply(db)[3]
    journal(db, entries)
    assert apply(db, after_position=position, until=START.replace(second=4))[:3] == (1, 0, 0)
    assert contents(db) == [ANNA, BOB]


@pytest.mark.parametrize("number", [1, 2])
def test_types_without_indicators(db, number):
    assert "cannot show NULL" in stop(db, [], form=Outfile(number))
    assert apply(db, assume_not_null=True)[:3] == (1, 0, 0)
    assert "cannot show NULL" in refusal(db, "remove")
    assert remove(db, assume_not_null=True) == (0, 0, 1)
