"""Targets that hold the rows of several members, and options that name no member at all."""

import pytest

from support.outfile import Entry
from support.replaying import (COLUMNS, ROOMY, apply, change_file, contents, entry, journal,
                               refusal, remove, target, update, warnings)

ANNA, BOB, RICHER = (1, "ANNA", 10), (2, "BOB", 20), (1, "ANNA", 11)
SHARED = "part text, id integer, name text, amount integer, rrn bigint"

# How the journal table tells its rows apart: the column's options, the table's, and a header field.
TELLERS = {"constant": ({"constant": "EAST"}, {"member": "EAST"}, "jombr"),
           "jombr": ({"source": "jombr"}, {}, "jombr"),
           "jolib": ({"source": "jolib"}, {}, "jolib"),
           "joobj": ({"source": "joobj"}, {"object": "EAST"}, "joobj")}
FINDERS = {"primary key": (", PRIMARY KEY (part, id)", {}),
           "named key": ("", {"key": ["id", "part"]}),
           "rrn": (", PRIMARY KEY (part, rrn)", {"rrn_column": "rrn"})}


def declare(db, entries, teller="jombr", **options):
    column, table, _ = TELLERS[teller]
    journal(db, entries, ROOMY, [("part", "text", column), *COLUMNS], **{**table, **options})


def fill(db, constraints="", parts=("EAST", "WEST")):
    target(db, [(part, *row, row[0]) for part in parts for row in (ANNA, BOB)],
           SHARED + constraints)


def rows_of(db, part):
    return db.rows("SELECT id, name, amount FROM t WHERE part = %s ORDER BY id", part)


@pytest.mark.parametrize("finder", FINDERS)
@pytest.mark.parametrize("teller", TELLERS)
def test_a_clear_deletes_only_its_own_members_rows(db, teller, finder):
    constraints, arguments = FINDERS[finder]
    east = {TELLERS[teller][2]: "EAST"}
    declare(db, [Entry("F CR", **east), entry("PT", 1, RICHER, **east)], teller)
    fill(db, constraints)
    assert apply(db, **arguments)[:3] == (1, 0, 2)
    assert (rows_of(db, "EAST"), rows_of(db, "WEST"), warnings(db)) == ([RICHER], [ANNA, BOB], [])
    assert "a clear cannot be undone" in refusal(db, "remove", **arguments)


@pytest.mark.parametrize("finder", FINDERS)
@pytest.mark.parametrize("teller", TELLERS)
def test_rows_are_changed_and_restored_within_their_member(db, teller, finder):
    constraints, arguments = FINDERS[finder]
    east = {TELLERS[teller][2]: "EAST"}
    declare(db, [*update(1, ANNA, RICHER, **east), entry("DL", 2, BOB, **east)], teller)
    fill(db, constraints)
    assert apply(db, **arguments)[:3] == (0, 1, 1)
    assert (rows_of(db, "EAST"), rows_of(db, "WEST")) == ([RICHER], [ANNA, BOB])
    assert remove(db, **arguments) == (1, 1, 0)
    assert rows_of(db, "EAST") == rows_of(db, "WEST") == [ANNA, BOB]


@pytest.mark.parametrize("teller", ["constant", "jombr"])
def test_a_delete_with_no_image_never_takes_another_members_row(db, teller):
    declare(db, [entry("DL", 1, jombr="EAST")], teller)
    fill(db, parts=["WEST"])
    assert "the row is not in the target" in refusal(db, rrn_column="rrn")
    fill(db)
    apply(db, rrn_column="rrn")
    assert (rows_of(db, "EAST"), rows_of(db, "WEST")) == ([BOB], [ANNA, BOB])


def test_one_clear_after_another(db):
    declare(db, [Entry("F CR", jombr="EAST"), Entry("F CR", jombr="WEST")])
    fill(db, ", PRIMARY KEY (part, id)", ["EAST", "NORTH", "WEST"])
    assert apply(db)[:3] == (0, 0, 4)
    assert db.column("SELECT DISTINCT part FROM t") == ["NORTH"]


@pytest.mark.parametrize("teller, options, left", [
    ("jombr", {}, []), ("jombr", {"member": "EAST"}, ["WEST"]), ("constant", {}, ["WEST"]),
    ("jolib", {}, ["WEST"])])
def test_a_truncate_clears_every_member_that_the_journal_table_follows(db, teller, options, left):
    declare(db, change_file(members=["EAST", "WEST"], jolib="EAST"), teller, **options)
    fill(db, ", PRIMARY KEY (part, id)")
    apply(db)
    assert db.column("SELECT DISTINCT part FROM t") == left


def test_a_truncate_is_no_second_member_but_can_be_a_second_library(db):
    declare(db, [entry("PT", 3, (3, "CY", 0), jombr="EAST"), *change_file(jolib="TEST")])
    fill(db, ", PRIMARY KEY (part, id)")
    assert "(D CG): the entry is for a second library" in refusal(db)


def test_a_clear_that_names_no_member(db):
    declare(db, [Entry("F CR", jombr=None)])
    fill(db, ", PRIMARY KEY (part, id)")
    assert "does not say whose rows to clear" in refusal(db)
    declare(db, [Entry("F CR", jombr=None)], member="EAST")
    apply(db)
    assert db.column("SELECT DISTINCT part FROM t") == ["WEST"]


@pytest.mark.parametrize("arguments", [{}, {"rrn_column": "rrn"}], ids=["key", "rrn"])
@pytest.mark.parametrize("teller", ["constant", "jombr"])
def test_a_member_column_outside_the_key(db, teller, arguments):
    """A row with NULL there, as from a snapshot, is cleared. One with another value is not."""
    rows = [("EAST", *ANNA, 1), (None, *BOB, 2)]
    declare(db, [Entry("F CR", jombr="EAST")] * 2, teller)
    target(db, rows, SHARED + ", PRIMARY KEY (id)")
    assert (apply(db, **arguments)[:3], warnings(db)) == ((0, 0, 2), [])

    target(db, [*rows, ("WEST", 3, "CY", 30, 1)], SHARED + ", PRIMARY KEY (id)")
    assert (apply(db, **arguments)[:3], contents(db)) == ((0, 0, 2), [("WEST", 3, "CY", 30, 1)])
    (warning,) = warnings(db)
    assert 'a clear kept the rows of target "t" that have another value in "part"' in warning


@pytest.mark.parametrize("part, constraints", [(None, ""), ("SNAPSHOT", ", UNIQUE (rrn)")])
def test_a_snapshot_need_not_know_its_member(db, part, constraints):
    declare(db, [*update(1, ANNA, RICHER, jombr="EAST"), entry("DL", 2, jombr="EAST")])
    fill(db, constraints, [part])
    db.execute("ALTER TABLE t ALTER id SET NOT NULL, ALTER id ADD GENERATED ALWAYS AS IDENTITY")
    apply(db, rrn_column="rrn")
    assert contents(db) == [("EAST", *RICHER, 1)]


def test_a_second_member_needs_jombr_in_the_key(db):
    declare(db, [entry("PT", 1, ANNA, jombr="EAST"), entry("PT", 2, BOB, jombr="WEST")])
    target(db, columns=SHARED + ", PRIMARY KEY (id)")
    assert "second library or member" in refusal(db)
    assert apply(db, key=["part", "id"])[:3] == (2, 0, 0)


def test_a_second_member_whose_only_change_tonight_is_a_clear(db):
    entries = [entry("PT", 1, ANNA), Entry("F CR", jombr="OLD")]
    journal(db, entries[:1])
    target(db)
    position = apply(db)[3]
    journal(db, entries)
    assert "(F CR): the entry is for a second library" in refusal(db, after_position=position)


def test_a_clear_of_one_partition_by_a_role_with_few_rights(db):
    declare(db, [Entry("F CR", jombr="EAST")], "constant")
    role = db.role()
    db.execute(f"CREATE TABLE t ({SHARED}, PRIMARY KEY (part, id)) PARTITION BY LIST (part);"
               "CREATE TABLE east PARTITION OF t FOR VALUES IN ('EAST');"
               "CREATE TABLE west PARTITION OF t DEFAULT;"
               "INSERT INTO t VALUES ('EAST', 1), ('WEST', 1);"
               f"GRANT SELECT ON j TO {role}; GRANT SELECT, DELETE ON t TO {role}")
    assert apply(db.connect(role))[:3] == (0, 0, 1)
    assert db.column("SELECT part FROM t") == ["WEST"]


def test_a_constant_that_cannot_be_compared_chooses_no_rows(db):
    journal(db, [Entry("F CR")], columns=[("tag", "json", {"constant": "{}"}), *COLUMNS])
    target(db, [("[]", 1)], "tag json, id integer PRIMARY KEY")
    assert apply(db)[:3] == (0, 0, 1)


POUND = "PAY$1".encode("cp037").ljust(10, b"\x40")  # X'5B' is the pound sign in CCSID 285


@pytest.mark.parametrize("option, field", [("object", "joobj"), ("library", "jolib"),
                                           ("member", "jombr")])
@pytest.mark.parametrize("change", [entry("PT", 1, ANNA), Entry("F CR")], ids=["PT", "CR"])
def test_a_name_in_the_wrong_ccsid_stops_a_replay(db, option, field, change):
    backup = Entry("D DW", **({} if option == "member" else {field: POUND}))
    entries = [backup, Entry(change.kind, change.data, change.nvi, **{field: POUND}),
               Entry("F CR", joobj="OTHER")]
    journal(db, entries, **{option: "PAY£1"})
    target(db, [BOB])
    for function in ("apply", "remove"):
        why = refusal(db, function)
        assert f'the {option} "PAY£1" of table "j" matches no entry in CCSID 37' in why
        assert 'reads as "PAY$1"' in why
    assert db.rows("SELECT * FROM obs_journal_changes(NULL::j)") == []
    assert "matches no entry in CCSID 37" in warnings(db)[0]

    for cure in ({option: "PAY£1", "ccsid": 285}, {option: "PAY$1"}):
        journal(db, entries, **cure)
        target(db, [BOB])
        assert (sum(apply(db)[:3]), db.notices) == (1, [])


def test_a_similar_name_may_be_another_file(db):
    """Both PAY#1 and PAY$1 can exist, so the position moves on."""
    journal(db, [entry("PT", 1, ANNA, joobj=POUND)], object="PAY#1")
    target(db)
    assert apply(db)[:3] == (0, 0, 0)
    assert 'reads as "PAY$1"' in warnings(db)[0]
    journal(db, [entry("PT", 1, ANNA, joobj=POUND), entry("PT", 1, BOB, joobj="PAY#1")],
            object="PAY#1")
    assert (apply(db)[:3], db.notices) == ((1, 0, 0), [])


def test_a_backup_does_not_hide_a_misspelt_member(db):
    journal(db, [Entry("D DW"), Entry("F CR")], member="ACOUNTS")
    target(db, [ANNA])
    assert apply(db)[:3] == (0, 0, 0) and "is to another file" in db.notices[-1]
