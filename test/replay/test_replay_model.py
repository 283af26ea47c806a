"""Replays of random interleaved transactions, against the table that a model system kept."""

import random
from datetime import timedelta

import pytest

from support.journal_model import MEMBERS, SLOTS, System, member_of
from support.outfile import Outfile
from support.replaying import (COLUMNS, FORM, HARMLESS, ROOMY, apply, journal, refusal, remove,
                               target, warnings)

# The first two can tell a clear from an ALTER, and the first four can show NULL.
FORMS = [ROOMY, Outfile(5, 109), Outfile(5), Outfile(3, "*CALC", 3), Outfile(2, 14), Outfile(1)]
SEEDS = range(10)
FATES = ("CM", "CM", "RB", "alone")


class Replica:
    """The table t, followed by key or by RRN."""

    def __init__(self, db, by, form=FORM):
        self.db, self.form, self.by_rrn = db, form, by == "rrn"
        self.arguments = {"rrn_column": "rrn" if self.by_rrn else None,
                          "assume_not_null": form.type <= 2}

    def load(self, table):
        target(self.db, self._rows(table), "id integer PRIMARY KEY, name text UNIQUE, "
               "amount integer" + ", rrn bigint UNIQUE" * self.by_rrn)

    def _rows(self, table):
        return sorted((*row, rrn) if self.by_rrn else row for rrn, row in table.items())

    def export(self, entries):
        journal(self.db, entries, self.form)

    def apply(self, **arguments):
        return apply(self.db, **self.arguments, **arguments)

    def remove(self, since, **arguments):
        return remove(self.db, since, **self.arguments, **arguments)

    def check(self, table):
        assert self.db.rows("SELECT * FROM t ORDER BY id") == self._rows(table)


class SharedReplica(Replica):
    """The table t with the rows of every member, which the column "member" tells apart."""

    def load(self, table):
        target(self.db, self._rows(table),
               "id integer, name text, amount integer, member text, rrn bigint, "
               "PRIMARY KEY (member, id), UNIQUE (member, name), UNIQUE (member, rrn)")

    def _rows(self, table):
        return [(*row, member_of(slot), slot % SLOTS if self.by_rrn else None)
                for slot, row in table.items()]

    def export(self, entries, member=None):
        """With a member, the journal table is for that one alone, and has it as a constant."""
        column = ("member", "text", {"constant": member} if member else {"source": "jombr"})
        journal(self.db, entries, self.form, [*COLUMNS, column], member=member)

    def check(self, table):
        assert set(self.db.rows("SELECT * FROM t")) == set(self._rows(table))


def begin(db, by, seed, length=500, truncates=FATES, **options):
    form = FORMS[seed % (4 if options.get("images") == "minimized" else len(FORMS))]
    system = System(seed, length, nulls=form.type >= 3,
                    truncates=truncates if form in FORMS[:2] else (), **options)
    replica = Replica(db, by, form)
    replica.load(system.initial)
    replica.export(system.entries)
    return system, replica


def counts(effects):
    return tuple(sum(effect.counts[i] for effect in effects) for i in range(3))


def sequence(system, index):
    return system.entries[index].fields["joseqn"]


def cut(system, time):
    """How many effects come before the first that reaches the time."""
    return next((i for i, effect in enumerate(system.effects) if effect.time >= time),
                len(system.effects))


def table_before(system, effect):
    return system.effects[effect - 1].table if effect else system.initial


def test_the_model_does_all_that_it_should():
    systems = [System(seed, 500, truncates=FATES) for seed in SEEDS]
    assert set().union(*(system.seen for system in systems)) >= {
        *HARMLESS, "F CE", "clear CM", "clear RB", "clear alone", "clear undone"}
    for system in systems:
        assert system.seen >= {"R PT", "R PX", "R UB", "R UP", "R DL", "R BR", "R UR", "R DR",
                               "C CM", "C RB", "C SB", "C SU", "key change", "RRN reuse"}
    assert sum("F CR" in system.seen and "J PR" in system.seen for system in systems) >= 5
    assert sum(system.live != system.committed for system in systems) >= 3
    assert {system.entries[change.index].kind for system in systems for effect in system.effects
            for change in effect.changes} >= {"R UR", "R DR", "F CR", "D CG"}


@pytest.mark.parametrize("by, images", [("key", "both"), ("rrn", "both"), ("rrn", "after"),
                                        ("rrn", "minimized")])
def test_one_export(db, by, images):
    for seed in SEEDS:
        system, replica = begin(db, by, seed, images=images)
        *done, position, restart = replica.apply()
        replica.check(system.committed)
        assert tuple(done) == counts(system.effects), seed
        assert restart == sequence(system, system.restarts[-1]), seed
        assert len(warnings(db)) == ("F CE" in system.seen), seed

        assert replica.apply(after_position=position) == (0, 0, 0, position, restart), seed
        assert warnings(db) == []
        replica.check(system.committed)


@pytest.mark.parametrize("by", ["key", "rrn"])
def test_uncommitted_changes_too(db, by):
    for seed in SEEDS:
        system, replica = begin(db, by, seed, truncates=("CM", "alone"))

        # The model makes an update when it writes the before-image, and a clear needs its commit.
        while any(system.entries[i].kind != "C SC"
                  or "D CG" in (later.kind for later in system.entries[i:])
                  for i in system.unfinished):
            system, replica = begin(db, by, seed, len(system.entries) + 5, ("CM", "alone"))
        replica.apply(committed_only=False)
        replica.check(system.live)


@pytest.mark.parametrize("by", ["key", "rrn"])
@pytest.mark.parametrize("seed", SEEDS)
def test_nightly_exports(db, by, seed):
    system, replica = begin(db, by, seed)
    start, previous, position = 0, 0, None
    for end in [*sorted(random.Random(seed).sample(range(1, 500), 14)), 500]:
        if position:
            replica.export(system.entries[previous:end])
            assert "does not hold entry" in refusal(db, after_position=position,
                                                    **replica.arguments)

        replica.export(system.entries[start:end])
        *done, position, restart = replica.apply(after_position=position)
        replica.check(system.table_after(end))
        assert tuple(done) == counts([e for e in system.effects if previous <= e.index < end])
        assert replica.apply(after_position=position) == (0, 0, 0, position, restart)

        start = max(i for i in range(end) if sequence(system, i) == restart)
        assert start == system.restarts[end - 1]
        previous = end
    replica.check(system.committed)


@pytest.mark.parametrize("by", ["key", "rrn"])
def test_in_steps_of_time(db, by):
    for seed in SEEDS:
        system, replica = begin(db, by, seed)
        position = None
        for effect in sorted(random.Random(seed).sample(system.effects, 6)):
            *_, position, restart = replica.apply(after_position=position, until=effect.time)
            reached = cut(system, effect.time)
            replica.check(table_before(system, reached))
            last = system.effects[reached].index - 1
            assert restart == sequence(system, system.restarts[last] if last >= 0 else 0)
        replica.apply(after_position=position)
        replica.check(system.committed)


@pytest.mark.parametrize("by, images", [("key", "both"), ("rrn", "both"), ("rrn", "minimized")])
def test_remove(db, by, images):
    for seed in SEEDS:
        system, replica = begin(db, by, seed, clears=0, truncates=["RB"], images=images)
        early, late = (effect.time for effect in sorted(random.Random(seed).sample(
            system.effects[5:], 2)))
        first, second = cut(system, early), cut(system, late)

        position = replica.apply(until=late)[3]
        inserted, updated, deleted = counts(system.effects[first:second])
        assert replica.remove(early, through_position=position) == (deleted, updated, inserted)
        replica.check(table_before(system, first))

        for since, table in [(system.time + timedelta(seconds=1), system.committed),
                             (late, table_before(system, second)), ("-infinity", system.initial)]:
            replica.load(system.committed)
            replica.remove(since)
            replica.check(table)


def test_changes(db):
    for seed in SEEDS:
        system, _ = begin(db, "key", seed)
        wanted = sorted(
            (change.index, change.operation, system.entries[change.index].kind[2:],
             sequence(system, change.index),
             sequence(system, effect.index) if effect.index != change.index else None,
             system.entries[change.index].fields["jotstp"], change.slot,
             *(change.old or [None] * 3), *(change.new or [None] * 3),
             [name for name, old, new in zip(("id", "name", "amount"), change.old, change.new)
              if old != new] if change.operation == "update" else None)
            for effect in system.effects for change in effect.changes)
        assert db.rows("SELECT operation, entry_type, sequence, commit_sequence, changed_at, rrn,"
                       " (before).*, (after).*, changed_columns FROM obs_journal_changes(NULL::j)"
                       ) == [row[1:] for row in wanted], seed


@pytest.mark.parametrize("by, images", [("key", "both"), ("rrn", "both"), ("rrn", "after"),
                                        ("rrn", "minimized")])
@pytest.mark.parametrize("clears", [0, 1])
def test_busy_rows_whose_changes_are_joined(db, by, images, clears):
    """Past 100 changes to a row, or 100 clears, not every change is written."""
    db.execute("SET work_mem = '64kB'")
    system, replica = begin(db, by, 12, 8000, FATES if clears else ["RB"], ids=6, clears=clears,
                            images=images)
    assert replica.apply()[:3] == counts(system.effects)
    replica.check(system.committed)
    if images != "after" and not clears:
        assert replica.remove("-infinity") == counts(system.effects)[::-1]
        replica.check(system.initial)


def export_ends(seed, length, count):
    return [*sorted(random.Random(seed).sample(range(1, length), count)), length]


@pytest.mark.parametrize("by, images", [("key", "both"), ("rrn", "both"), ("rrn", "after")])
@pytest.mark.parametrize("replays", [[None], MEMBERS], ids=["jombr", "constant"])
def test_several_members(db, by, images, replays):
    """One replay takes them all, or each has its own replay and position."""
    for seed in range(3):
        system = System(seed, 900, ids=8, images=images, members=3, truncates=FATES, clears=0.6)
        assert system.seen >= {"F CR", "D CG"}
        replica = SharedReplica(db, by, ROOMY)
        replica.load(system.initial)
        start, positions = 0, dict.fromkeys(replays)
        for end in export_ends(seed, 900, 5):
            for member in replays:
                replica.export(system.entries[start:end], member)
                positions[member] = replica.apply(after_position=positions[member])[3]
            replica.check(system.table_after(end))
            start = system.restarts[end - 1]
        assert all("end of a member's data" in warning for warning in warnings(db))


@pytest.mark.parametrize("by", ["key", "rrn"])
@pytest.mark.parametrize("clears", [0, 1])
def test_busy_rows_of_several_members(db, by, clears):
    """A clear ends the histories of its own member's rows, and of no others."""
    system = System(3, 16000, ids=3, members=3, clears=clears,
                    truncates=["CM", *["RB"] * 5] if clears else ["RB"])
    replica = SharedReplica(db, by, ROOMY)
    replica.load(system.initial)
    replica.export(system.entries)
    db.execute("CREATE TRIGGER idle BEFORE INSERT ON t FOR EACH ROW WHEN (false) "
               "EXECUTE FUNCTION suppress_redundant_updates_trigger()")
    assert replica.apply()[:3] == counts(system.effects)
    assert any("changes are joined" in notice for notice in db.notices)
    replica.check(system.committed)
    if not clears:
        assert replica.remove("-infinity") == counts(system.effects)[::-1]
        replica.check(system.initial)


def check_stop(system, replica, index, words):
    """The replay stops, but can be taken up to the time of this entry."""
    replica.load(system.initial)
    replica.export(system.entries)
    why = refusal(replica.db, **replica.arguments)
    assert all(each in why for each in words), why
    time = system.entries[index].fields["jotstp"]
    replica.apply(until=time)
    replica.check(table_before(system, cut(system, time)))


def test_a_rollback_to_a_savepoint_after_a_clear(db):
    kinds = set()
    for seed in SEEDS:
        system = System(seed, 2000, truncates=("CM", "RB"), doubts=True)
        kinds.add(system.entries[system.doubtful[0]].kind)
        check_stop(system, Replica(db, "key", ROOMY), system.doubtful[0], ["savepoint"])
    assert kinds == {"C CM", "F MD"}


@pytest.mark.parametrize("form", [FORM, Outfile(5), Outfile(5, 108), Outfile(3, "*CALC"),
                                  Outfile(2, 200), Outfile(1, "*CALC")], ids=repr)
def test_outfiles_that_cannot_show_a_clear(db, form):
    for seed in range(3):
        system = System(seed, 900, nulls=False, truncates=FATES)
        if form.type <= 3:
            index = [each.kind for each in system.entries].index("F EJ")
            words = ["(F EJ)", "OUTFILFMT(*TYPE5)"]
        else:
            index = next(effect.index for effect in system.effects for change in effect.changes
                         if system.entries[change.index].kind == "D CG")
            words = ["(D CG)", "ENTDTALEN"]
        check_stop(system, Replica(db, "key", form), index, words)


def test_a_long_journal(db):
    """Past 50,000 changes, all that can be joined are."""
    system = System(1, 260000, ids=100, clears=0.001)
    assert sum(len(effect.changes) for effect in system.effects) > 50000
    replica = Replica(db, "key")
    replica.export(system.entries)
    replica.load(system.initial)
    assert replica.apply()[:3] == counts(system.effects)
    replica.check(system.committed)
