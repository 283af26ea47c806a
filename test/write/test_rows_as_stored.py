"""RETURNING, check options and triggers see a row as a scan will give it."""

import pytest

from support.writing import NUMBER

COLUMNS = [("s", "text", {"syntax": "C", "length": 3}),
           ("v", "numeric", {"syntax": "P", "length": 3, "decimals": 2}),
           ("k", "text", {"constant": "K"})]


def test_returning_gives_the_stored_row(db):
    db.table("t", COLUMNS, writable=True)
    assert db.rows("INSERT INTO t (s, v) VALUES ('', 1.5) RETURNING s, v::text, k") == [
        (None, "1.50", "K")]


def test_a_view_checks_the_stored_row(db):
    db.table("t", COLUMNS, writable=True)
    db.execute("CREATE VIEW v AS SELECT * FROM t WHERE s IS NOT NULL AND k = 'K' WITH CHECK OPTION")
    db.execute("INSERT INTO v (s, v) VALUES ('A', 1)")
    assert db.error("INSERT INTO v VALUES ('', 1, 'K')").sqlstate == "44000"


def test_an_after_trigger_sees_the_stored_row(db):
    db.table("t", COLUMNS, writable=True)
    db.execute("""CREATE FUNCTION say() RETURNS trigger LANGUAGE plpgsql
                  AS $$ BEGIN RAISE NOTICE '%', NEW; RETURN NEW; END $$;
                  CREATE TRIGGER say AFTER INSERT ON t FOR EACH ROW EXECUTE FUNCTION say();
                  INSERT INTO t (s, v) VALUES ('', 1)""")
    assert db.notices[-1] == "NOTICE:  (,1.00,K)\n"


@pytest.mark.parametrize("filename", ["t.dat", "t.gz"])
@pytest.mark.parametrize("record_format", ["fixed", "rdw", "bdw"])
def test_sources_are_returned_as_a_scan_gives_them(db, record_format, filename):
    db.table("t", [*NUMBER, ("record_number", "bigint"), ("record_offset", "bigint"),
                   ("file_name", "text"), ("record_bytes", "bytea")],
             filename=filename, record_format=record_format, writable=True)
    insert = "INSERT INTO t (n, record_number) SELECT generate_series(1, 5000), -1 RETURNING *"
    rows = db.rows(insert)
    db.execute("BEGIN")
    rows += db.rows(insert)
    db.execute(f"SAVEPOINT s; {insert}; ROLLBACK TO s")
    rows += db.rows(insert)
    db.execute("COMMIT")
    assert db.rows("SELECT * FROM t") == rows
