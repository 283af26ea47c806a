"""What obs_migrate loads, rejects, creates and records."""

import gzip
import hashlib

import pytest

from support.layouts import cobol, statement
from support.legacy_bytes import blocks, descriptor, segments
from support.migrating import (ACCOUNT, account, account_rows, accounts, add_trigger, call,
                               failures,
                               import_family, ledger, migrate, rejects, statuses)

NUMBERS = range(1, 701)


def keys(db, table):
    return db.column("SELECT pg_get_constraintdef(oid) FROM pg_constraint WHERE contype <> 'n' AND "
                     "conrelid = %s::regclass ORDER BY contype", f"new.{table}")


@pytest.mark.parametrize("workers", [0, 2])
def test_a_table_is_created_loaded_and_entered(db, workers):
    data = accounts(NUMBERS)
    db.table("a", ACCOUNT, data, key="id")
    db.table("layout_only", ACCOUNT, filename=None)
    db.table("journal", [("joseqn", "bigint")], b"", format="journal", outfilfmt="*TYPE5")
    db.execute("COMMENT ON FOREIGN TABLE a IS 'it''s old'; COMMENT ON COLUMN a.name IS 'who'")
    migrate(db, workers=workers)
    assert "records loaded: 700" in db.notices[-1]
    assert db.rows("SELECT * FROM new.a ORDER BY id") == account_rows(NUMBERS)
    assert ledger(db) == {("a", "a.dat"): ("verified", 700, 700, 0, 0, 0)}
    assert db.rows("SELECT sha256, file_bytes, problem, started_at <= finished_at "
                   "FROM new.obs_loads"
                   ) == [(hashlib.sha256(data).hexdigest(), len(data), None, True)]
    assert keys(db, "a") == ["PRIMARY KEY (id)"]
    assert db.rows("SELECT obj_description(oid), col_description(oid, 2) FROM pg_class "
                   "WHERE oid = 'new.a'::regclass") == [("it's old", "who")]
    assert db.value("SELECT count(*) FROM pg_stats "
                    "WHERE (schemaname, tablename) = ('new', 'a')") == 3
    assert db.value("SELECT count(*) FROM new.obs_stretches") == 12
    assert db.value("SELECT count(*) FROM pg_locks WHERE locktype = 'object' AND objsubid = 1 "
                    "AND pid = pg_backend_pid()") == 0

    before = db.rows("TABLE new.obs_loads")
    migrate(db, workers=workers)
    assert "verified before: 1" in db.notices[-1]
    assert db.value("SELECT count(*) FROM new.a") == 700
    assert [row[:13] for row in db.rows("TABLE new.obs_loads")] == [row[:13] for row in before]


def spanned(records):
    return blocks([piece for record in records for piece in segments(record, 11)], 90)


FRAMINGS = {
    "rdw": ({"record_format": "rdw"}, lambda rs: b"".join(descriptor(len(r)) + r for r in rs)),
    "bdw": ({"record_format": "bdw"}, spanned),
    "envelope": ({"header_bytes": 3, "trailer_bytes": 2}, lambda rs: b"HDR" + b"".join(rs) + b"TR"),
    "gzip": ({"compression": "gzip"}, lambda rs: b"".join(rs)),
    "program": ({"filename": None}, lambda rs: b"".join(rs)),
}


@pytest.mark.parametrize("workers", [0, 1])
@pytest.mark.parametrize("framing", FRAMINGS)
def test_each_way_to_hold_records(db, framing, workers):
    options, frame = FRAMINGS[framing]
    data = frame([account(number, bad=number % 100 == 0) for number in NUMBERS])
    path = db.write("a.dat", gzip.compress(data) if framing == "gzip" else data)
    if framing == "program":
        options = {**options, "program": f"echo run >>{db.folder}/runs; cat {path}"}
    db.table("a", ACCOUNT, **options)
    migrate(db, workers=workers, reject_limit=7)
    assert db.rows("SELECT * FROM new.a ORDER BY id") == account_rows(n for n in NUMBERS if n % 100)
    assert list(ledger(db).values()) == [("verified", 700, 693, 7, 0, 0)]
    assert db.value("SELECT sha256 FROM new.obs_loads") == hashlib.sha256(data).hexdigest()
    assert framing != "program" or (db.folder / "runs").read_text() == "run\n"


@pytest.mark.parametrize("on_error", ["stop", "ignore", "set_null"])
def test_bad_records_go_to_the_rejects_whatever_on_error_says(db, on_error):
    db.table("a", ACCOUNT, accounts(NUMBERS, bad={3, 500}), on_error=on_error, reject_limit=0)
    assert "2 of its 700 records are bad or unclaimed" in failures(db, reject_limit=1)
    assert db.value("SELECT to_regclass('new.a')") is None
    assert ledger(db) == {("a", "a.dat"): ("failed", 700, 0, 2, 0, 0)}
    migrate(db, reject_limit=2)
    assert rejects(db) == [("a", 3, "balance"), ("a", 500, "balance")]
    assert db.column("SELECT record_bytes FROM new.obs_rejects ORDER BY record_number") == [
        account(3, bad=True), account(500, bad=True)]
    assert ledger(db) == {("a", "a.dat"): ("verified", 700, 698, 2, 0, 0)}


def test_more_rejects_than_are_fetched_or_stored_at_once(db):
    db.execute("RESET obs_fdw.stretch_size; SET obs_fdw.stretch_size = '1MB'")
    db.table("a", ACCOUNT, accounts(range(1, 24001), bad=range(2, 24001, 2)))
    assert "12000 of its 24000" in failures(db) and "the first of them" in failures(db)
    assert 10000 < len(rejects(db)) < 10500
    migrate(db, reject_limit=12000)
    assert len(rejects(db)) == 12000
    assert db.column("SELECT id FROM new.a ORDER BY id") == list(range(1, 24001, 2))


def test_one_error_lists_every_failure_and_the_rest_is_loaded(db):
    db.table("cut", ACCOUNT, accounts(NUMBERS) + b"x")
    db.table("good", ACCOUNT, accounts(NUMBERS))
    db.table("missing", ACCOUNT)
    db.table("unmatched", ACCOUNT, filename="none*.dat")
    db.table("broken", [("a", "integer", {"syntax": "P"})], b"", key="gone")
    lines = failures(db).splitlines()
    assert len(lines) == 4
    for table, why in [("cut", "not a multiple"), ("missing", "does not exist"),
                       ("unmatched", "no file matches"), ("broken", "invalid definition")]:
        assert any(f'"{table}"' in line and why in line for line in lines), table
    assert sorted(statuses(db).values()) == ["failed"] * 4 + ["verified"]

    db.execute("DROP FOREIGN TABLE broken; DELETE FROM new.obs_loads WHERE table_name = 'broken'")
    assert len(failures(db).splitlines()) == 3
    for name in ("cut.dat", "missing.dat", "none1.dat"):
        db.write(name, accounts(NUMBERS))
    migrate(db)
    assert list(statuses(db).values()) == ["verified"] * 4


FAMILY = ["I00001", "L00010", "N00001", "I0000?", "L00020", "N00002", "I00003", "L0003?", "N00003",
          "L00040", "X00000", "L00050"]


@pytest.mark.parametrize("gap", [0, 300])
def test_a_family_is_accounted_together(db, gap):
    """With a gap, the rejected invoice is in an earlier batch than most of its items."""
    import_family(db, FAMILY[:4] + ["L00000"] * gap + FAMILY[4:])
    migrate(db, reject_limit=7 + gap, workers=1)
    later = [("f_item", 5, None), ("f_note", 6, None), ("f_item", 8, "amount"), ("f_note", 9, None),
             (None, 11, None), ("f_item", 12, "parent_record")]
    assert rejects(db) == [("f_invoice", 4, "num"), *(("f_item", 5 + n, None) for n in range(gap)),
                           *((table, number + gap, column) for table, number, column in later)]
    assert ledger(db) == {("f_invoice", "family.dat"): ("verified", 12 + gap, 2, 1, 8 + gap, 1),
                          ("f_item", "family.dat"): ("verified", 12 + gap, 2, 3 + gap, 6, 1),
                          ("f_note", "family.dat"): ("verified", 12 + gap, 1, 2, 8 + gap, 1)}
    assert keys(db, "f_note") == [
        "FOREIGN KEY (parent_record) REFERENCES new.f_item(record_number)",
        "PRIMARY KEY (record_number)"]


def test_tables_that_are_left_out_still_claim_and_reject(db):
    import_family(db, FAMILY[:6])
    migrate(db, tables=["f_note"], reject_limit=1)
    assert ledger(db) == {("f_note", "family.dat"): ("verified", 6, 1, 1, 4, 0)}
    assert "once the parent has been migrated" in "".join(db.notices)
    migrate(db, reject_limit=3)
    assert len(keys(db, "f_note")) == 2 and len(rejects(db)) == 3


def test_a_parent_with_its_own_key_under_a_pattern(db):
    for day in (1, 2):
        db.write(f"day{day}.dat", f"I0000{day}L00010N00001".encode("cp037"))
    import_family(db, None, filename="day*.dat", key="num")
    migrate(db)
    assert keys(db, "f_invoice") == ["PRIMARY KEY (num)", "UNIQUE (file_name, record_number)"]
    assert "(file_name, parent_record)" in keys(db, "f_item")[0]
    db.write("day1.dat", "I00007L00011".encode("cp037"))
    migrate(db, reload=[db.folder / "day1.dat"])
    assert db.rows("SELECT num, amount FROM new.f_item i JOIN new.f_invoice p ON (p.file_name, "
                   "p.record_number) = (i.file_name, parent_record) ORDER BY 1") == [(2, 10),
                                                                                     (7, 11)]


@pytest.mark.parametrize("occurs_as", ["rows", "arrays"])
def test_records_with_tables_in_them(db, occurs_as):
    layout = cobol("01 R.", "  05 STOPS PIC 9.", "  05 LEG OCCURS 0 TO 9 DEPENDING ON STOPS.",
                   "    10 PARCELS PIC 9.",
                   "    10 WEIGHT PIC 99 OCCURS 0 TO 9 DEPENDING ON PARCELS.")
    data = db.write("r.dat", ("221234156" + "0" + "121?22") * 200)
    db.execute(statement("copybook", db.write("R.cpy", layout), filename=data, ccsid=819,
                         record_format="computed", occurs_as=occurs_as))
    migrate(db, reject_limit=200, workers=1)
    if occurs_as == "arrays":
        assert ledger(db) == {("r", "r.dat"): ("verified", 600, 400, 200, 0, 0)}
        assert db.value("SELECT weight FROM new.r WHERE stops = 2 LIMIT 1") == [[12, 34],
                                                                                [56, None]]
        return
    assert ledger(db)["r_weight", "r.dat"] == ("verified", 600, 400, 200, 0, 0)
    assert db.rows("SELECT count(*), sum(weight) FROM new.r_weight") == [(600, 200 * 102)]
    assert keys(db, "r_weight")[0] == (
        "FOREIGN KEY (record_number, leg_n) REFERENCES new.r_leg(record_number, leg_n)")


@pytest.mark.parametrize("data, named", [
    (accounts([1, 2, 3, 2]), "record 4 has (2)"),
    (accounts([1]) + b"\x80\0\0\0" + account(2)[4:], "record 2 has ()"),
])
def test_a_key_that_fails_names_rows(db, data, named):
    db.table("a", [*ACCOUNT, ("record_number", "bigint")], data, key="id")
    assert named in failures(db)
    assert list(statuses(db).values()) == ["failed"]
    db.execute("ALTER FOREIGN TABLE a OPTIONS (SET key 'record_number')")
    migrate(db)
    assert keys(db, "a") == ["PRIMARY KEY (record_number)"]
    assert db.value("SELECT count(*) FROM new.a") == len(data) // 17


def test_a_target_of_the_users_own(db):
    db.table("a", [*ACCOUNT, ("record_number", "bigint")], accounts(NUMBERS), key="id")
    db.table("z_names", ACCOUNT[:2], accounts(NUMBERS), record_length=17)
    db.execute("""
        CREATE TABLE new.z_names (name varchar(8) PRIMARY KEY, id numeric);
        CREATE TABLE new.a (n bigint GENERATED ALWAYS AS IDENTITY, gone int,
            name char(8), id bigint,
                            balance numeric GENERATED ALWAYS AS (id * 0.25) STORED, seen bool,
                            owner text REFERENCES new.z_names) PARTITION BY HASH (id);
        ALTER TABLE new.a DROP gone;
        CREATE TABLE new.a0 PARTITION OF new.a FOR VALUES WITH (MODULUS 2, REMAINDER 0);
        CREATE TABLE new.a1 PARTITION OF new.a FOR VALUES WITH (MODULUS 2, REMAINDER 1)""")
    add_trigger(db, "new.a", "NEW.seen = true; NEW.owner = NEW.name")
    migrate(db, workers=2)
    assert db.rows("SELECT id, name::text, balance FROM new.a WHERE seen ORDER BY id"
                   ) == account_rows(NUMBERS)
    assert not any("PRIMARY" in key for key in keys(db, "a"))


@pytest.mark.parametrize("target, why", [
    ("CREATE UNLOGGED TABLE new.a (LIKE a)", "unlogged"),
    ("CREATE TABLE new.a (LIKE a) PARTITION BY LIST (id);"
     "CREATE UNLOGGED TABLE new.p PARTITION OF new.a DEFAULT", "unlogged"),
    ("CREATE VIEW new.a AS SELECT * FROM a WHERE false", "not an ordinary table"),
    ("CREATE TABLE new.a (id int, name text)", 'no column "balance"'),
    ("CREATE TABLE new.a AS SELECT * FROM a LIMIT 1", "must start empty"),
    ("CREATE TABLE new.a (LIKE a, CHECK (id <> 333))", "line 333"),
    ("CREATE TABLE new.a (id int, name varchar(3), balance numeric)", "record 100"),
    ("CREATE TABLE new.a (LIKE a, UNIQUE (balance) INITIALLY DEFERRED);"
     "ALTER TABLE new.a ALTER balance TYPE int", "duplicate key"),
])
def test_targets_that_are_refused(db, target, why):
    db.table("a", ACCOUNT, accounts(NUMBERS))
    db.execute(target)
    assert why in failures(db, workers=1)
    assert why in db.value("SELECT problem FROM new.obs_loads WHERE status = 'failed'")


@pytest.mark.parametrize("statement_, sqlstate", [
    ("BEGIN; " + call(), "25001"),
    ("SELECT 1; " + call(), "25001"),
    (f"DO $$ BEGIN {call()}; EXCEPTION WHEN division_by_zero THEN NULL; END $$", "25001"),
    (call(tables=["b"]), "42P01"),
    (call(workers=-1), "22023"),
    ("CALL obs_migrate('public', 'public')", "22023"),
    ("CALL obs_migrate('public', NULL)", "22004"),
    ("CALL obs_migrate('public', 'new', '{NULL}')", "22004"),
])
def test_calls_that_are_refused_do_nothing(db, statement_, sqlstate):
    db.table("a", ACCOUNT, accounts(NUMBERS))
    assert db.error(statement_).sqlstate == sqlstate
    db.execute("ROLLBACK")
    assert db.value("SELECT count(*) FROM pg_class WHERE relnamespace = 'new'::regnamespace") == 0


def test_from_a_procedure_under_serializable_with_odd_names(db):
    name = 'it\'s "a"; --'
    db.table(name, [("I d", *ACCOUNT[0][1:]), *ACCOUNT[1:]], accounts(NUMBERS), key='"I d"',
             filename="o'k \\ %s.dat")
    db.execute('CREATE SCHEMA "New""s"; SET default_transaction_isolation = serializable')
    db.execute("""DO $$ BEGIN FOR i IN 1..2 LOOP
                  CALL obs_migrate('public', '"New""s"', workers => 2); END LOOP; END $$""")
    assert db.rows('SELECT table_name, status, loaded FROM "New""s".obs_loads') == [
        (name, "verified", 700)]


def test_the_ledger_has_replica_identities(db):
    db.table("a", ACCOUNT, b"")
    migrate(db)
    assert ledger(db) == {("a", "a.dat"): ("verified", 0, 0, 0, 0, 0)}
    assert db.column("SELECT relname FROM pg_class JOIN pg_index ON indrelid = oid "
                     "AND indisprimary "
                     "WHERE relnamespace = 'new'::regnamespace ORDER BY 1") == [
        "obs_loads", "obs_rejects", "obs_stretches", "obs_tables"]
