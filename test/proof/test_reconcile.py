"""obs_reconcile: counts, totals and what counts as the same value."""

import random
from decimal import Decimal

import pytest

from support.legacy_bytes import packed
from support.migrating import ACCOUNT, accounts


def reconcile(session, source="s", target="t"):
    return session.rows("SELECT * FROM obs_reconcile(%s, %s)", source, target)


def test_counts_and_totals(db):
    db.table("s", [*ACCOUNT, ("record_number", "bigint"), ("kind", "text", {"constant": "A"})],
             accounts(range(1, 1001)))
    db.execute("CREATE TABLE t AS SELECT 1 AS more, balance, name, id FROM s ORDER BY random()")
    assert reconcile(db) == [
        (None, 1000, 1000, None, None, True), ("id", 1000, 1000, 500500, 500500, True),
        ("name", 1000, 1000, None, None, True),
        ("balance", 1000, 1000, Decimal("125125.00"), Decimal("125125.00"), True),
        ("kind", 1000, None, None, None, False)]
    assert str(reconcile(db)[3][3]) == str(reconcile(db)[3][4]) == "125125.00"
    db.execute("ALTER FOREIGN TABLE s OPTIONS (ADD key 'record_number')")
    assert reconcile(db)[4] == ("record_number", 1000, None, 500500, None, False)


@pytest.mark.parametrize("source, target, agrees", [
    ("1.50::numeric(5,2)", "1.5", True), ("1.50::numeric(5,2)", "1.501", False),
    ("1.5", "-1.5", False), ("7", "7::bigint", True), ("7", "7.0", True), ("7", "7.4", False),
    ("7.0", "7::smallint", True), ("7", "2::bigint ^ 40", False), ("-1::int2", "-1::int8", True),
    ("1e30", "1000000000000000000000000000000.00", True), ("1e30", "-1e30", False),
    ("1.000001", "1.0000010", True), ("'NaN'::numeric", "'NaN'::numeric", True),
    ("9223372036854775807", "9223372036854775807.0", True),
    ("7", "'7'::text", True), ("7", "'07'::text", False), ("7", "'seven'::text", False),
    ("'07'::text", "7", False), ("'a'::text", "'a'::char(5)", True),
    ("'a'::text", "'a '::text", False),
    ("'a'::char(3)", "'a'::varchar", True), ("''::text", "NULL::text", False),
    ("0::float8", "'-0'::float8", True), ("0.5::float4", "0.5::float8", True),
    ("0.1::float4", "0.1::float8", False), ("0.25", "0.25::float8", True),
    ("date '2024-02-29'", "timestamp '2024-02-29'", True),
    ("date '2024-02-29'", "timestamp '2024-02-29 00:00:01'", False),
    ("ARRAY[1.50, NULL]", "ARRAY[1.5, NULL]", True), ("ARRAY[1, 2]", "ARRAY[2, 1]::int8[]", False),
    ("ARRAY[1, 2]", "ARRAY[[1, 2]]", False), ("ARRAY[1]", "ARRAY[1.0]", True),
    ("'{\"a\": 1}'::jsonb", "'{\"a\":1}'::jsonb", True),
    ("'\\x00'::bytea", "'\\x0000'::bytea", False),
    ("repeat('long', 99999)", "repeat('long', 99999)", True), ("0", "NULL::int", False),
    ("point(1, 2)", "point(1, 2)", True), ("true", "false", False),
])
def test_what_is_equal(db, source, target, agrees):
    db.execute(f"CREATE VIEW s AS SELECT {source} AS v; CREATE TABLE t AS SELECT {target} AS v")
    assert [row[5] for row in reconcile(db)] == [agrees, agrees]
    assert (db.rows("SELECT * FROM obs_diff('s', 't')") == []) == agrees


@pytest.mark.parametrize("format_, agrees", [("osb", True), ("plain", False)])
def test_the_empty_string_against_osb(db, format_, agrees):
    db.table("f", ACCOUNT[1:2], b"\x40" * 8, format=format_)
    db.execute(f"CREATE TABLE t AS SELECT {repr('') if agrees else 'NULL'}::text AS name")
    assert reconcile(db, "f", "t")[1][5] == reconcile(db, "t", "f")[1][5] == agrees


@pytest.mark.parametrize("batches", ["on", "off"])
def test_totals_are_exact_at_any_size(db, batches):
    rng = random.Random(1)
    numbers = [rng.randrange(-10 ** rng.choice([3, 17, 18, 19, 31]) + 1, 10 ** 18)
               for _ in range(2000)]
    db.table("s", [("wide", "numeric", {"syntax": "P", "length": 16, "decimals": 2}),
                   ("near", "numeric(19,3)", {"syntax": "P", "length": 10})],
             b"".join(packed(n, 16) + packed(abs(n) % 10 ** 19, 10) for n in numbers))
    db.execute(f"CREATE TABLE t AS TABLE s; SET obs_fdw.enable_batch_decoders = {batches}")
    assert db.rows("SELECT source_total::text, target_total::text, agrees FROM obs_reconcile('s', "
                   "'t') OFFSET 1") == [(total, total, True) for total in db.rows(
                       "SELECT sum(wide)::text, sum(near)::text FROM t")[0]]


def test_on_error_partitions_and_no_rows(db):
    db.table("s", ACCOUNT, accounts(range(1, 11), bad={4}))
    db.execute("CREATE TABLE t (LIKE s) PARTITION BY LIST (id)")
    assert "record 4" in db.error("SELECT obs_reconcile('s', 't')").context
    db.execute("ALTER FOREIGN TABLE s OPTIONS (ADD on_error 'ignore')")
    assert reconcile(db)[1] == ("id", 9, 0, 51, None, False)
    assert "1 bad record" in db.notices[-1]
    db.execute("ALTER TABLE t ATTACH PARTITION s DEFAULT")
    assert all(row[5] for row in reconcile(db))


def test_rights_and_row_security(db):
    role = db.role()
    db.table("s", ACCOUNT, accounts(range(1, 11)))
    db.execute(f"CREATE TABLE t AS TABLE s; GRANT SELECT ON t TO {role};"
               "ALTER TABLE t ENABLE ROW LEVEL SECURITY; CREATE POLICY p ON t USING (id < 4)")
    session = db.connect(role)
    for function in ("obs_reconcile", "obs_diff"):
        assert session.error(f"SELECT {function}('s', 't')").sqlstate == "42501"
        assert session.error(f"SELECT {function}('t', 's')").sqlstate == "42501"
    db.execute(f"GRANT SELECT (id, name, balance) ON s TO {role}")
    assert reconcile(session)[1] == ("id", 10, 3, 55, 6, False)
