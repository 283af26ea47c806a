"""What obs_journal_sync does with exports, members, snapshots, rights and long runs of inserts."""

import itertools

import pytest

from support.outfile import Entry, Outfile
from support.replaying import COLUMNS, TARGET, change_file, cycle, entry, update
from support.syncing import at, declare, export, library, refusal, rows, sync


def inserts(numbers, **fields):
    return [entry("PT", n, (n, "N", n), **fields) for n in numbers]


@pytest.mark.parametrize("order", list(itertools.permutations("abc")))
def test_exports_are_ordered_by_their_overlap(db, order):
    """The numbers are reset and the clock goes back, both inside the second export."""
    entries = [entry("PT", n, (n, "N", n), joseqn=number, jotstp=at(second)) for n, (number, second)
               in enumerate([(7, 50), (8, 60), (9, 70), (1, 10), (2, 20), (3, 30)], 1)]
    library(db, [])
    for name, part in zip(order, (entries[:2], entries[1:5], entries[4:])):
        export(db, name, part)
    export(db, "within", entries[2:4])
    assert sync(db) == {"t": (6, 0, 0)} and sync(db) == {"t": (0, 0, 0)}


def test_exports_before_the_position_are_passed_over(db):
    library(db, inserts([1, 2]))
    sync(db)
    export(db, "second", inserts([2, 3, 4]), first=2)
    sync(db)
    export(db, "second", inserts([4, 5]), first=4)
    assert sync(db) == {"t": (1, 0, 0)}
    assert db.rows("SELECT table_name, restart_sequence, restart_at FROM new.obs_positions") == [
        ("t", 5, at(5))]
    assert sync(db, until=at(1)) == {"t": (0, 0, 0)} and sync(db) == {"t": (0, 0, 0)}


def test_a_table_joins_later_from_its_own_snapshot(db):
    entries = inserts([1]) + inserts([1, 2], joobj="KIDS") + inserts([2])
    library(db, entries)
    sync(db)
    assert "journaled files that have no table: KIDS" in db.notices[-1]
    declare(db, "kid", object="KIDS", valid_after=at(2))
    db.execute("CREATE TABLE new.kid (LIKE new.t INCLUDING ALL); INSERT INTO new.kid VALUES (1, "
               "'N', 1)")
    assert sync(db) == {"kid": (1, 0, 0), "t": (0, 0, 0)}


def test_notices_of_names(db):
    library(db, inserts([1]))
    declare(db, "typo", object="ACOUNTS", key="id")
    sync(db, create_missing=True)
    assert len(db.notices) == 1 and "nearest name in it is ACCOUNTS" in db.notices.pop()
    db.execute("DROP FOREIGN TABLE typo")
    export(db, "second", [*inserts([1]), Entry("J NR")])
    sync(db)
    export(db, "first", [Entry("J NR")] * 2, first=2)
    export(db, "second", [])
    assert sync(db) == {"t": (0, 0, 0)} and not db.notices


def test_a_snapshot_that_was_taken_as_a_journal(db):
    library(db, [entry("PX", rrn, row, joobj="COPY") for rrn, row in
                 [(1, (1, None, 10)), (2, (0, "", 0)), (3, (1, None, 10)), (4, (4, "D", None))]]
            + [entry("DL", 2, joobj="COPY")], object="COPY")
    db.execute("DROP TABLE new.t")
    assert sync(db, create_missing=True) == {"t": (4, 0, 1)}
    db.execute("DELETE FROM new.obs_positions;"
               "ALTER FOREIGN TABLE t OPTIONS (SET object 'ACCOUNTS', ADD valid_after "
               f"'{at(100)}')")
    export(db, "first",
           [entry("PT", 4, (4, "D", None)), entry("UP", 3, (3, "C", None)), entry("DL", 1),
            entry("PX", 2, (2, "B", 2))], first=100)
    sync(db)
    assert rows(db) == [(2, 2, "B", 2), (3, 3, "C", None), (4, 4, "D", None)]


@pytest.mark.parametrize("apart", ["jombr", "constant"])
def test_a_clear_deletes_one_member_and_a_label_does_not_limit_it(db, apart):
    library(db, inserts([1], jombr="A") + inserts([1], jombr="B") + [Entry("F CR", jombr="A")],
            "part text, loaded text, id int, name text, amount int, PRIMARY KEY (part, id)")
    db.execute("DROP FOREIGN TABLE t; INSERT INTO new.t VALUES ('A', 'earlier', 9, '', 0)")
    for member in "AB":
        part = {"source": "jombr"} if apart == "jombr" else {"constant": member}
        declare(db, member.lower(),
                [("part", "text", part), ("loaded", "text", {"constant": "now"}),
                 *COLUMNS], member=member, target="t", key="id")
    assert sync(db) == {"a": (1, 0, 2), "b": (1, 0, 0)}
    assert rows(db) == [("B", "now", 1, "N", 1)]
    export(db, "second", [Entry("F CR", jombr="A"), *cycle(4, change_file(members="AB"))], first=3)
    sync(db)
    assert rows(db) == []


def test_updates_whose_images_lie_apart(db):
    one, two = update(1, (1, "N", 1), (1, "X", 1)), update(2, (2, "N", 2), (2, "Y", 2))
    library(db, [*inserts([1, 2]), one[0], two[0], one[1]])
    assert sync(db) == {"t": (2, 1, 0)}
    export(db, "second", [two[0], one[1], two[1]], first=4)
    assert sync(db) == {"t": (0, 1, 0)} and rows(db) == [(1, "X", 1), (2, "Y", 2)]


@pytest.mark.parametrize("fault, words", [
    ("INSERT INTO new.t VALUES (150, '', 0)", "already exists"),
    ("ALTER TABLE new.t ADD CHECK (id <> 150)", "check constraint"),
    ("CREATE UNIQUE INDEX ON new.t (amount); INSERT INTO new.t VALUES (0, '', 150)",
     "duplicate key"),
])
def test_a_long_run_of_inserts_stops_at_the_right_entry(db, fault, words):
    library(db, inserts(range(1, 300)))
    db.execute(fault)
    error = refusal(db)
    assert words in error and "entry 150 (R PT)" in error


def test_children_before_their_parents_with_few_rights_and_a_trigger(db):
    kids = [entry("PT", n, (n, "KID", n), joobj="KIDS") for n in range(1, 200)]
    library(db, kids + inserts(range(1, 200)) + [entry("DL", 5, (5, "N", 5)),
                                                 entry("DL", 5, (5, "KID", 5), joobj="KIDS")])
    declare(db, "kid", object="KIDS")
    role = db.role()
    db.execute(f"""CREATE TABLE new.kid ({TARGET} REFERENCES new.t ON DELETE CASCADE);
        CREATE TABLE new.seen (n serial, what text);
        CREATE FUNCTION see() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER AS $$ BEGIN
            INSERT INTO new.seen (what) VALUES (TG_TABLE_NAME); RETURN NULL; END $$;
        CREATE TRIGGER see AFTER DELETE ON new.t FOR EACH ROW EXECUTE FUNCTION see();
        CREATE TRIGGER see AFTER DELETE ON new.kid FOR EACH ROW EXECUTE FUNCTION see();
        GRANT ALL ON SCHEMA new TO {role}; GRANT SELECT, INSERT ON new.t, new.kid TO {role}""")
    session = db.connect(role)
    for grant in ("SELECT ON t, kid", "DELETE ON new.t, new.kid"):
        assert session.error("SELECT obs_journal_sync('public', 'new')").sqlstate == "42501"
        db.execute(f"GRANT {grant} TO {role}")
    assert sync(session) == {"kid": (199, 0, 1), "t": (199, 0, 1)}
    assert rows(db, "seen") == [(1, "t"), (2, "kid")]
    db.execute("DELETE FROM new.t")
    assert rows(db, "kid") == []


def test_row_security_holds_for_a_run_of_inserts(db):
    library(db, inserts(range(1, 200)))
    role = db.role()
    db.execute(f"""GRANT ALL ON SCHEMA new TO {role}; GRANT ALL ON t, new.t TO {role};
                   ALTER TABLE new.t ENABLE ROW LEVEL SECURITY;
                   CREATE POLICY p ON new.t USING (id < 99)""")
    assert "row-level security" in refusal(db.connect(role))


def test_type2_needs_its_dates_and_the_word_on_nulls(db):
    form = Outfile(2, 20, job_date_format="*DMY")
    library(db, [], form=form, valid_after=at(1))
    export(db, "first", inserts([1, 2]), form=form)
    export(db, "second", inserts([2, 3]), first=2, form=form)
    assert "cannot show NULL" in refusal(db)
    assert sync(db, assume_not_null=True) == {"t": (2, 0, 0)}
    assert db.value("SELECT restart_at FROM new.obs_positions") == at(3)
