"""TRUNCATE, fast DELETE and ALTER, which write the same six entries."""

import pytest

from support.outfile import START, Entry, Outfile, every_form
from support.replaying import (FAST_DELETE, ROOMY, TRUNCATE, apply, change_file, contents, cycle,
                               entry, journal, refusal, remove, restart_journaling, target)

ANNA, BOB, CY = (1, "ANNA", 10), (2, "BOB", 20), (3, "CY", 30)
SAVEPOINT, BACK_TO_SAVEPOINT = Entry("C SB"), Entry("C SU")


def begin(db, entries, form=ROOMY):
    journal(db, entries, form)
    target(db, [ANNA, BOB])


def listing(db, committed_only=True):
    return db.rows("SELECT operation, entry_type FROM obs_journal_changes(NULL::j, %s)",
                   committed_only)


@pytest.mark.parametrize("subtype", [TRUNCATE, FAST_DELETE])
def test_a_clear_is_replayed(db, subtype):
    reload = [*change_file(subtype), entry("PT", 1, (1, "NEW", 0))]
    for entries in (reload, cycle(1, reload)):
        for committed_only in (True, False):
            begin(db, entries)
            assert apply(db, committed_only=committed_only)[:3] == (1, 0, 2)
            assert contents(db) == [(1, "NEW", 0)]
            assert listing(db, committed_only) == [("truncate", "CG"), ("insert", "PT")]
        assert "(D CG): a clear cannot be undone" in refusal(db, "remove")


def test_every_form_replays_a_clear_or_says_what_it_lacks(db):
    for form in [*every_form(), Outfile(5, 108), Outfile(5, 109), Outfile(4, "*VARLEN 108"),
                 Outfile(4, "*VARLEN 109")]:
        entries = cycle(1, change_file(length=4500))
        begin(db, entries, form)
        if form.type <= 3:
            why = refusal(db, assume_not_null=True)
            assert "(F EJ): journaling ended" in why and "OUTFILFMT(*TYPE5)" in why, form
        elif form.data_room(entries) < 109:
            why = refusal(db)
            assert "(D CG)" in why and "ENTDTALEN of at least 109" in why, form
        else:
            assert (apply(db)[:3], contents(db)) == ((0, 0, 2), []), form


@pytest.mark.parametrize("subtype, words", [*((each, "layout may have changed") for each in "012"),
                                            *((each, "ENTDTALEN") for each in "49 ")])
def test_any_other_change_to_the_file_stops(db, subtype, words):
    begin(db, cycle(1, change_file(subtype)))
    for function in ("apply", "remove"):
        why = refusal(db, function)
        assert "entry 7 (D CG)" in why and words in why
    assert listing(db) == [("other", "CG")]

    begin(db, cycle(1, [*change_file(subtype), *restart_journaling()], "RB"))
    assert apply(db)[:3] == (0, 0, 0)


def test_a_clear_waits_for_its_commit(db):
    entries = [Entry("J PR"), *cycle(2, [*change_file(), entry("PT", 1, CY)])]
    for end in range(2, len(entries)):
        begin(db, entries[:end])
        *_, position, restart = apply(db)
        assert (restart, contents(db)) == (2, [ANNA, BOB])
        journal(db, entries, ROOMY)
        *done, position, _ = apply(db, after_position=position)
        assert (done, contents(db)) == ([1, 0, 2], [CY])
        assert (apply(db, after_position=position)[:3], contents(db)) == ((0, 0, 0), [CY])


def test_a_row_added_outside_the_transaction_outlives_the_clear_before_it(db):
    entries = cycle(1, [*change_file(), entry("PT", 1, CY, joccid=0)])
    begin(db, entries[:-1])
    position = apply(db)[3]
    assert contents(db) == [ANNA, BOB, CY]
    journal(db, entries, ROOMY)
    position = apply(db, after_position=position)[3]
    assert contents(db) == [CY]
    assert apply(db, after_position=position)[:3] == (0, 0, 0)


def test_a_clear_that_is_rolled_back_leaves_the_rows(db):
    begin(db, cycle(1, [*change_file(), *restart_journaling()], "RB"))
    assert apply(db)[:3] == apply(db, committed_only=False)[:3] == remove(db) == (0, 0, 0)
    assert contents(db) == [ANNA, BOB]
    assert (listing(db), listing(db, False)) == ([], [("truncate", "CG")])


def test_uncommitted_changes_never_include_a_clear_that_may_not_last(db):
    reload = [*change_file(), entry("PT", 1, CY)]
    begin(db, cycle(1, [*reload, entry("DR", 1, CY), *restart_journaling()], "RB"))
    assert "transaction that was rolled back" in refusal(db, committed_only=False)
    assert apply(db)[:3] == (0, 0, 0)
    for entries in (cycle(1, reload, None), cycle(1, reload)[1:-1]):
        begin(db, entries)
        assert "transaction that has not ended" in refusal(db, committed_only=False)
    assert "no entries of code C" in refusal(db)
    begin(db, change_file(joccid=-1))
    for committed_only in (True, False):
        assert "the commit cycle is missing" in refusal(db, committed_only=committed_only)


@pytest.mark.parametrize("undoing", [[], [*restart_journaling(), Entry("F MD", joccid=0)]])
def test_a_later_rollback_to_a_savepoint_puts_a_clear_in_doubt(db, undoing):
    begin(db, cycle(1, [SAVEPOINT, *change_file(), BACK_TO_SAVEPOINT, *undoing]))
    for function, arguments in (("apply", {}), ("apply", {"committed_only": False}),
                                ("remove", {})):
        assert "entry 8 (D CG): the file was emptied, but a later rollback" in refusal(
            db, function, **arguments)
    assert listing(db)[0] == ("other", "CG")


def test_other_rollbacks_to_a_savepoint_do_not(db):
    for entries in (
            cycle(1, [SAVEPOINT, BACK_TO_SAVEPOINT, *change_file(), SAVEPOINT, Entry("C SQ")]),
            cycle(1, [*change_file(), *cycle(8, [SAVEPOINT, BACK_TO_SAVEPOINT])]),
            # The same cycle's id again, as after a sequence reset
            cycle(1, change_file()) + cycle(1, [SAVEPOINT, BACK_TO_SAVEPOINT])):
        begin(db, entries)
        assert (apply(db)[:3], contents(db)) == ((0, 0, 2), [])


def test_a_real_gap_in_the_journal_still_stops(db):
    begin(db, restart_journaling(joignapy="0"))
    assert "entry 1 (F EJ): journaling ended" in refusal(db)


def test_an_export_without_code_d_cannot_hide_a_clear(db):
    begin(db, [each for each in cycle(1, change_file()) if each.kind[0] != "D"])
    assert "no entries of code D" in refusal(db)
    assert apply(db, until=START)[:3] == (0, 0, 0)


def test_another_file_is_cleared(db):
    begin(db, cycle(1, change_file(joobj="OTHER")))
    assert (apply(db)[:3], contents(db)) == ((0, 0, 0), [ANNA, BOB])
