"""Foreign keys whose actions carry a replay's changes to other rows."""

import pytest

from support.outfile import Entry
from support.replaying import (TARGET, apply, contents, entry, journal, remove, target, update,
                               warnings)

ANNA, BOB = (1, "ANNA", 10), (2, "BOB", 20)
CHANGES = {"DELETE": [entry("DL", 1, ANNA)], "UPDATE": update(1, ANNA, (3, "ANNA", 10))}


def family(db, action="ON DELETE CASCADE"):
    """ANNA has a child, and BOB has none."""
    target(db, [ANNA, BOB])
    db.execute(f"CREATE TABLE child (id integer PRIMARY KEY, amount integer REFERENCES t {action});"
               "INSERT INTO child VALUES (7, 1)")


def cascaded(db):
    """The first lines of the warnings, all of which point to the cure."""
    found = warnings(db)
    assert all("obs_journal_sync" in warning.split("HINT:")[1] for warning in found)
    return [warning.splitlines()[0].removeprefix("WARNING:  the replay into ") for warning in found]


def test_a_parent_and_its_child_are_deleted_and_added_again(db):
    child = (7, "KID", 1)
    entries = [entry("DL", 1, child, joobj="CHILD"), entry("DL", 1, ANNA), entry("PT", 1, ANNA),
               entry("PT", 1, child, joobj="CHILD")]
    family(db)
    db.execute("BEGIN")
    journal(db, entries, object="CHILD")
    db.execute("SELECT obs_journal_apply('j', 'child')")
    assert cascaded(db) == []
    journal(db, entries)
    apply(db)
    assert cascaded(db) == ['"t" cascaded into "child"']


@pytest.mark.parametrize("action", ["CASCADE", "SET NULL", "SET DEFAULT"])
@pytest.mark.parametrize("event", CHANGES)
def test_every_action_that_changes_rows(db, event, action):
    family(db, f"ON {event} {action} DEFERRABLE INITIALLY DEFERRED")
    journal(db, CHANGES[event])
    apply(db)
    assert cascaded(db) == ['"t" cascaded into "child"']


def test_a_clear_and_an_undoing_cascade_too(db):
    family(db)
    for entries, run in (([entry("PT", 1, ANNA)], remove), ([Entry("F CR")], apply)):
        db.execute("INSERT INTO child VALUES (8, 2) ON CONFLICT DO NOTHING")
        journal(db, entries)
        run(db)
        assert cascaded(db) == ['"t" cascaded into "child"']


def test_no_warning_unless_a_row_is_reached(db):
    family(db, "ON DELETE CASCADE ON UPDATE CASCADE")
    journal(db, [*update(1, ANNA, (1, "ANN", 0)), entry("DL", 2, BOB), entry("PT", 2, BOB)])
    db.execute("BEGIN; UPDATE child SET id = 8")
    assert (apply(db)[:3], cascaded(db)) == ((1, 1, 1), [])


@pytest.mark.parametrize("replayed", ["t", "low"])
def test_through_partitions_on_both_sides(db, replayed):
    db.execute(f"CREATE TABLE t ({TARGET}) PARTITION BY RANGE (id);"
               "CREATE TABLE low PARTITION OF t FOR VALUES FROM (0) TO (10);"
               "CREATE TABLE child (parent integer REFERENCES t ON DELETE CASCADE)"
               "  PARTITION BY LIST (parent);"
               "CREATE TABLE children PARTITION OF child DEFAULT;"
               "CREATE TABLE note (parent integer REFERENCES low ON DELETE SET NULL);"
               "INSERT INTO t VALUES (1, 'ANNA', 10);"
               "INSERT INTO child VALUES (1); INSERT INTO note VALUES (1)")
    journal(db, CHANGES["DELETE"])
    db.execute("SELECT obs_journal_apply('j', %s)", replayed)
    assert sorted(cascaded(db)) == [f'"{replayed}" cascaded into "{name}"'
                                    for name in ("child", "note")]


def test_within_the_target(db):
    boss, clerk = (1, "BOSS", None), (2, "CLERK", 1)
    for entries, left, wanted in (
            ([entry("DL", 2, clerk), entry("DL", 1, boss)], [], []), ([Entry("F CR")], [], []),
            ([entry("DL", 1, boss), entry("PT", 1, boss)], [boss], ['"t" cascaded into "t"'])):
        target(db, [boss, clerk], TARGET + " REFERENCES t ON DELETE CASCADE")
        journal(db, entries)
        apply(db)
        assert (contents(db), cascaded(db)) == (left, wanted)


def test_in_a_subtransaction_by_a_role_that_cannot_see_the_child(db):
    family(db)
    journal(db, CHANGES["DELETE"])
    role = db.role()
    db.execute(f"GRANT SELECT ON j TO {role}; GRANT SELECT, DELETE ON t TO {role}")
    user = db.connect(role)
    user.execute("BEGIN; SAVEPOINT inside")
    apply(user)
    assert cascaded(user) == ['"t" cascaded into "child"']


def test_on_a_server_that_counts_no_rows(db):
    family(db)
    journal(db, CHANGES["DELETE"])
    db.execute("SET track_counts = off")
    apply(db)
    assert cascaded(db) == ['"t" may have cascaded into "child"']
