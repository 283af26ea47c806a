"""What a parent and a table's constraints demand of the rows that go to a file."""

import pytest

from support.plans import PARALLEL
from support.writing import NUMBER, numbers

KEY = ("k", "text", {"syntax": "C", "length": 1})


@pytest.fixture
def parent(db):
    db.table("ft", [*NUMBER, KEY], b"", writable=True)
    db.execute("""CREATE TABLE parent (k text, n integer) PARTITION BY LIST (k);
                  CREATE TABLE heap PARTITION OF parent DEFAULT;
                  ALTER TABLE parent ATTACH PARTITION ft FOR VALUES IN ('', 'b', 'c')""")


def test_row_policies_hold(db, parent):
    role = db.role()
    db.execute(f"""GRANT ALL ON parent TO {role}; ALTER TABLE parent ENABLE ROW LEVEL SECURITY;
                   CREATE POLICY reading ON parent FOR SELECT USING (true);
                   CREATE POLICY adding ON parent FOR INSERT WITH CHECK (k IN ('a', 'b'));
                   CREATE POLICY moving ON parent FOR UPDATE USING (true) WITH CHECK (k = 'c')""")
    user = db.connect(role)
    user.execute("INSERT INTO parent VALUES ('a', 1), ('b', 2)")
    assert user.error("INSERT INTO parent VALUES ('c', 3)").sqlstate == "42501"
    assert user.error("UPDATE parent SET k = 'b' WHERE k = 'a'").sqlstate == "42501"
    user.execute("UPDATE parent SET k = 'c' WHERE k = 'a'")
    assert db.rows("SELECT * FROM ft") == [(2, "b"), (1, "c")]


def test_an_empty_string_is_checked_as_the_null_that_it_becomes(db, parent):
    assert db.error("INSERT INTO parent VALUES ('', 1)").sqlstate == "23514"
    db.table("checked", [KEY], b"", writable=True)
    db.execute("ALTER TABLE checked ADD CHECK (k IS NOT NULL)")
    assert db.error("INSERT INTO checked VALUES ('')").sqlstate == "23514"


def test_a_constant_that_is_left_out_is_checked_as_itself(db, parent):
    db.table("site", [*NUMBER, ("k", "text", {"constant": "x"})], b"", writable=True)
    db.execute("ALTER TABLE parent ATTACH PARTITION site FOR VALUES IN ('x');"
               "INSERT INTO site (n) VALUES (1)")
    assert db.rows("SELECT * FROM parent") == [("x", 1)]


def test_generated_columns(db):
    def declare(kind):
        db.execute(f"""DROP FOREIGN TABLE IF EXISTS ft; CREATE FOREIGN TABLE ft (
            a integer OPTIONS (syntax 'B', length '4'),
            b integer OPTIONS (syntax 'B', length '4') GENERATED ALWAYS AS (a * 2) {kind}
            ) SERVER legacy OPTIONS (filename '{db.folder}/ft.dat', writable 'true')""")

    declare("STORED")
    db.execute("INSERT INTO ft VALUES (5)")
    assert (db.folder / "ft.dat").read_bytes() == numbers(5, 10)
    if db.connection.server_version >= 180000:
        declare("VIRTUAL")
        assert db.error("INSERT INTO ft VALUES (5)").message_hint == "Make it STORED."


def test_a_function_in_a_worker_does_not_miss_own_writes(db):
    db.table("ft", NUMBER, numbers(1), writable=True)
    db.execute(f"""CREATE TABLE heap AS SELECT generate_series(1, 10) AS n;
                   CREATE FUNCTION rows_in_file(integer) RETURNS bigint LANGUAGE plpgsql
                       STABLE PARALLEL SAFE AS 'BEGIN RETURN (SELECT count(*) FROM ft); END';
                   {PARALLEL}; SET parallel_leader_participation = off""")
    query = "SELECT count(*) FROM heap WHERE rows_in_file(n) = 1"
    other = db.connect()
    other.execute("BEGIN; INSERT INTO ft VALUES (2)")
    assert db.value(query) == 10
    other.execute("ROLLBACK")
    assert "a parallel worker cannot read" in db.error(
        f"INSERT INTO ft VALUES (2); {query}").message_primary
