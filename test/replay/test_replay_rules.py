"""Particular journals, targets, arguments and roles."""

from datetime import timedelta

import pytest

from support.outfile import START, Entry, Outfile
from support.replaying import (COLUMNS, FORM, OMITTED, TARGET, apply, call, contents, cycle, entry,
                               journal, refusal, remove, target, update)

ANNA, BOB = (1, "ANNA", 10), (2, "BOB", 20)
RICHER = (1, "ANNA", 11)


def test_a_rolled_back_delete_leaves_the_row(db):
    journal(db, cycle(1, [entry("DL", 1, ANNA), entry("UR", 1, ANNA)], "RB"))
    for committed_only, counts in ((True, (0, 0, 0)), (False, (1, 0, 1))):
        target(db, [ANNA])
        assert (apply(db, committed_only=committed_only)[:3], contents(db)) == (counts, [ANNA])


def test_file_order_holds_when_sequence_numbers_and_cycles_repeat(db):
    def numbered(entries):
        return [Entry(each.kind, each.data, each.nvi, **each.fields, joseqn=number)
                for number, each in enumerate(entries, 1)]

    journal(db, numbered(cycle(1, [entry("PT", 1, ANNA)]))
            + numbered(cycle(1, [entry("PT", 2, BOB), entry("DR", 2, BOB)], "RB"))
            + numbered(cycle(1, update(1, ANNA, RICHER))))
    target(db)
    assert (apply(db)[:3], contents(db)) == ((1, 1, 0), [RICHER])


def test_the_columns_of_a_change(db):
    entries = cycle(1, update(7, (1, OMITTED, 10), (OMITTED, OMITTED, None)))
    query = ("SELECT operation, entry_type, sequence, commit_sequence, changed_at, user_name, job, "
             "program, library, member, rrn, before::text, after::text, changed_columns "
             "FROM obs_journal_changes(NULL::j)")
    journal(db, entries)
    assert db.rows(query) == [("update", "UP", 3, 4, START + timedelta(seconds=3), "TELLER",
                               "QPADEV0001", "POSTING", "BANK", "ACCOUNTS", 7, "(1,,10)", "(1,,)",
                               ["amount"])]
    for form, profile in ((Outfile(1), "TELLER"), (FORM, None)):
        journal(db, [entry("PT", 1, ANNA, jouspf=profile)], form)
        assert db.rows(query)[0][5] == "CLERK"


def test_a_minimized_update_keeps_the_other_values(db):
    journal(db, update(1, (1, OMITTED, 10), (1, OMITTED, 11)))
    target(db, [ANNA])
    apply(db)
    assert contents(db) == [RICHER]


def test_an_export_that_ends_between_two_images(db):
    entries = [entry("PT", 1, ANNA), *update(1, ANNA, RICHER)]
    journal(db, entries[:2])
    target(db)
    *_, position, restart = apply(db)
    assert (restart, contents(db)) == (2, [ANNA]) and "held back" in db.notices[-1]
    journal(db, entries)
    assert (apply(db, after_position=position)[:3], contents(db)) == ((0, 1, 0), [RICHER])


def test_an_empty_export(db):
    journal(db, [])
    target(db)
    assert (apply(db), remove(db)) == ((0, 0, 0, None, None), (0, 0, 0))


def test_an_export_that_may_begin_too_late_is_pointed_out(db):
    journal(db, [Entry("C CM", joccid=77), entry("PT", 1, ANNA)])
    target(db)
    apply(db)
    assert "a transaction was open when the export began" in db.notices[-1]
    remove(db, START)
    assert any('begins later than "since"' in notice for notice in db.notices)


def test_positions(db):
    journal(db, [entry("PT", 1, ANNA, joseqn=1, jotstp=START)])
    target(db)
    position = apply(db)[3]
    assert "invalid journal position" in refusal(db, after_position="1")
    assert "was reached with committed_only" in refusal(db, after_position=position,
                                                        committed_only=False)
    journal(db, [entry("PT", 1, ANNA, joseqn=1, jotstp=START)] * 2)
    assert "names two entries" in refusal(db, after_position=position)
    for entries in ([], [entry("PT", 1, ANNA, joseqn=1)]):
        journal(db, entries)
        assert "does not hold entry 1" in refusal(db, "remove", through_position=position)


def test_tables_that_could_hide_a_change_are_refused(db):
    target(db)
    for name in ("a", "b"):
        db.write(f"{name}.jrn", b"")
    for options, why in (
            ({"columns": [("joentt", "text", {"match": "PT"}), *COLUMNS]}, "has match"),
            ({"invalid_text": "replace"}, "has invalid_text"),
            ({"format": "plain", "object": None, **dict.fromkeys(FORM.options.keys() - {"format"})},
             "is not a journal")):
        journal(db, [], **options)
        assert why in refusal(db) and why in refusal(db, "remove")
        assert why in db.error("SELECT obs_journal_changes(NULL::j)").message_primary
    db.table("j", COLUMNS, filename="*.jrn", **FORM.options, object="ACCOUNTS")
    assert "matches several files" in refusal(db)
    assert "not the row type" in db.error("SELECT obs_journal_changes(1)").message_primary


@pytest.mark.parametrize("columns, arguments, why", [
    ("id integer", {}, "has no primary key"),
    ("other integer PRIMARY KEY", {}, "has none of the image columns"),
    ("other integer PRIMARY KEY, id integer", {}, 'key column "other" is not in both'),
    ("id integer, file_name name", {"key": ["id"]}, '"file_name" has different types'),
    (TARGET, {"key": ["id", "id"]}, "named twice"),
    (TARGET, {"key": ["id", None]}, "must be the names of one or more columns"),
    (TARGET, {"key": ["id"], "rrn_column": "amount"}, "cannot both be given"),
    (TARGET, {"rrn_column": "none"}, "is not a column"),
    (TARGET, {"rrn_column": "id"}, "is a field of the journaled file"),
    (TARGET + ", rrn text", {"rrn_column": "rrn"}, "must have an integer type"),
    (TARGET + ", rrn smallint", {"rrn_column": "rrn"}, "does not fit the target"),
])
def test_targets_and_keys_that_do_not_suit(db, columns, arguments, why):
    journal(db, [entry("PT", 70000, ANNA)], columns=[("file_name", "text"), *COLUMNS])
    target(db, columns=columns)
    assert why in refusal(db, **arguments)


def test_other_bad_arguments(db):
    journal(db, [])
    target(db)
    assert "not an ordinary table" in db.error("SELECT obs_journal_apply('j', 'j')").message_primary
    assert "must not be NULL" in refusal(db, "remove", since=None)
    target(db, columns="name json")
    assert "cannot be sorted" in db.error(*call("apply", key=["name"])).message_primary


def test_columns_are_matched_by_name(db):
    odd = "na\"me'; --"
    journal(db, [entry("PT", 1, ANNA), *update(1, ANNA, (1, "ANN", 0))],
            columns=[("joseqn", "numeric"), COLUMNS[0], (odd, *COLUMNS[1][1:]), COLUMNS[2]])
    target(db, columns="\"na\"\"me'; --\" varchar(9), own text DEFAULT 'kept', joseqn numeric, "
           "twice bigint GENERATED ALWAYS AS (id * 2) STORED, "
           "id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY")
    apply(db)
    assert contents(db) == [("ANN", "kept", 3, 2, 1)]
    assert 'are left out: "amount"' in db.notices[-1]


def test_a_row_moves_between_partitions(db):
    journal(db, [entry("PT", 1, ANNA), *update(1, ANNA, BOB)])
    db.execute(f"CREATE TABLE t ({TARGET}) PARTITION BY LIST (id);"
               "CREATE TABLE one PARTITION OF t FOR VALUES IN (1);"
               "CREATE TABLE two PARTITION OF t FOR VALUES IN (2)")
    apply(db)
    assert db.rows("SELECT tableoid::regclass::text, * FROM t") == [("two", *BOB)]


def test_triggers_see_each_change_until_a_row_has_had_a_hundred(db):
    db.execute("CREATE SEQUENCE seen; CREATE FUNCTION see() RETURNS trigger LANGUAGE plpgsql "
               "AS $$BEGIN PERFORM nextval('seen'); RETURN NULL; END$$")
    for count, seen in ((100, 100), (300, 200)):
        target(db, [(1, "A", 0)])
        db.execute("CREATE TRIGGER seeing AFTER UPDATE ON t FOR EACH ROW EXECUTE FUNCTION see()")
        journal(db, [each for n in range(count)
                     for each in update(1, (1, "A", n), (1, "A", n + 1))])
        assert (apply(db)[1], contents(db)) == (count, [(1, "A", count)])
        assert db.value("SELECT currval('seen')") == seen
        assert any("do not see every change" in notice for notice in db.notices) == (count > 100)


def test_a_target_that_refers_to_itself(db):
    """Row 1 is busy, so its changes are joined, but none may move past the row that it names."""
    busy = [each for n in range(150)
            for each in update(1, (1, str(n), None), (1, str(n + 1), None))]
    journal(db, [entry("PT", 1, (1, "0", None)), *busy, entry("PT", 2, (2, "B", None)),
                 *update(1, (1, "150", None), (1, "150", 2))])
    target(db, columns=TARGET + " REFERENCES t")
    apply(db)
    assert contents(db) == [(1, "150", 2), (2, "B", None)]


def test_a_large_target_needs_an_index(db):
    journal(db, [entry("PT", n, (-n, "NEW", 0)) for n in range(1, 501)])
    target(db, columns="id integer, name text, amount integer")
    db.execute("ALTER TABLE t SET (fillfactor = 10);"
               "INSERT INTO t SELECT generate_series(1, 30000)")
    assert "Create an index on (id)" in refusal(db, key=["id"])
    db.execute("CREATE INDEX ON t (id)")
    assert apply(db, key=["id"])[0] == 500


def test_privileges(db):
    journal(db, update(1, RICHER, ANNA))
    target(db, [ANNA])
    role = db.role()
    user = db.connect(role)
    for grant in ("SELECT (id) ON j", "SELECT ON j", "SELECT ON t"):
        db.execute(f"GRANT {grant} TO {role}")
        assert user.error(*call("remove", since="-infinity")).sqlstate == "42501"
    db.execute(f"GRANT UPDATE ON t TO {role}; ALTER TABLE t ENABLE ROW LEVEL SECURITY")
    assert "the row is not in the target" in refusal(user, "remove")
    db.execute("CREATE POLICY everything ON t USING (true)")
    assert (remove(user), contents(db)) == ((0, 1, 0), [RICHER])


def test_other_writers_wait_for_a_replay(db):
    journal(db, [entry("PT", 1, ANNA)])
    target(db)
    db.execute("BEGIN")
    apply(db)
    assert db.connect().error("SET lock_timeout = 50; INSERT INTO t VALUES (2)").sqlstate == "55P03"


def test_an_export_of_other_files_only_is_pointed_out(db):
    journal(db, cycle(1, [entry("PT", 1, ANNA)]), object="ACOUNTS")
    target(db)
    assert apply(db)[:3] == (0, 0, 0) and "is to another file" in db.notices[-1]


def test_a_restored_row_replaces_one_that_is_there(db):
    journal(db, [entry("UR", 1, ANNA), entry("UR", 2, BOB)])
    target(db, [RICHER])
    assert (apply(db)[:3], contents(db)) == ((1, 1, 0), [ANNA, BOB])
    journal(db, [entry("UR", 3, (3, OMITTED, 0))])
    assert "a value is missing" in refusal(db)


def test_joined_changes_still_meet_the_target(db):
    busy = [each for n in range(150) for each in update(1, (1, "A", n), (1, "A", n + 1))]
    journal(db, [entry("PT", 1, (1, "A", 0)), *busy])
    target(db, columns=TARGET + " CHECK (amount < 150)")
    assert "changes to one row from journal entry" in refusal(db)
    target(db, columns=TARGET + ", twice integer GENERATED ALWAYS AS (amount * 2) STORED UNIQUE")
    db.execute("CREATE UNIQUE INDEX ON t (lower(name))")
    assert (apply(db)[:3], contents(db)) == ((1, 150, 0), [(1, "A", 150, 300)])
