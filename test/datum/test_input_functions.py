"""Types that are filled through their input functions, and fields decoded into other types."""

import pytest

from support.legacy_bytes import packed, text
from support.plans import PARALLEL

TYPES = """CREATE TYPE priced AS (gone int, label text, price numeric(5,2));
           ALTER TYPE priced DROP ATTRIBUTE gone;
           CREATE DOMAIN price AS numeric(5,2);
           CREATE FUNCTION small(int) RETURNS boolean LANGUAGE plpgsql PARALLEL SAFE AS
             $$ BEGIN IF $1 > 9 THEN RAISE 'too large'; END IF; RETURN true; END $$;
           CREATE DOMAIN digit AS int CHECK (small(VALUE))"""


def texts(db, type_name, *values, **options):
    db.table("t", [("v", type_name, {"syntax": "C", "length": 80})],
             b"".join(text(value, 80) for value in values), format="plain", **options)


def test_an_error_is_rolled_back_in_a_query_that_would_be_parallel(db):
    db.execute(TYPES)
    texts(db, "digit[]", "{1}", "{10}", "{2}", on_error="ignore")
    db.execute(f"CREATE TABLE big AS SELECT generate_series(1, 50000); {PARALLEL}")
    db.execute("""CREATE FUNCTION f() RETURNS text LANGUAGE plpgsql AS $$
                  DECLARE r record; seen text = '';
                  BEGIN
                    FOR r IN EXECUTE 'SELECT 1' LOOP
                      SELECT string_agg(v::text, '') || (SELECT count(*) FROM big) INTO seen FROM t;
                    END LOOP;
                    FOR r IN SELECT v, (SELECT count(*) FROM big) FROM t LOOP
                      seen = seen || r.v::text;
                    END LOOP;
                    RETURN seen;
                  END $$""")
    assert db.rows("SELECT v::text, (SELECT count(*) FROM big) FROM t") == [
        ("{1}", 50000), ("{2}", 50000)]
    assert db.value("SELECT f()") == "{1}{2}50000{1}{2}"


@pytest.mark.parametrize("type_name, good, bad", [
    ("tsvector", "a", "'a"), ("tsquery", "a", "a &"), ("ltree", "a.b", "a..b"),
    ("hstore", "a=>1", "a=>"), ("digit", "1", "10"), ("digit[]", "{1}", "{10}"),
    ("regclass", "pg_class", "nothing")])
def test_any_refusal_is_a_bad_field(db, type_name, good, bad):
    db.execute(TYPES)
    if type_name in ("ltree", "hstore"):
        db.execute(f"CREATE EXTENSION {type_name}")
    texts(db, type_name, good, bad, good)
    error = db.error("SELECT * FROM t")
    assert error.sqlstate.startswith("22") and "record 2" in error.context
    assert db.column("SELECT record_number FROM obs_check('t')") == [2]
    db.execute("ALTER FOREIGN TABLE t OPTIONS (on_error 'ignore')")
    assert db.value("SELECT count(*) FROM t") == 2


@pytest.mark.parametrize("type_name, kept, changed", [
    ("timestamptz", "2024-01-01 10:00:00.1234560+00", "2024-01-01 10:00:00.1234567+00"),
    ("timetz", "10:00:00.5+00", "10:00:00.0000001+00"),
    ("interval", "1.0000001 days", "1.0000001 s"),
    ("tsrange", "[2024-01-01 10:00:00.5,)", "[2024-01-01 10:00:00.1234567,)"),
    ("priced", "(a,1.01)", "(a,1.005)"), ("priced[]", '{"(a,)"}', '{"(a,1)","(b,1.005)"}'),
    ("price[]", "{1.500,NULL}", "{{1},{1.005}}"), ("numeric(5,2)[]", "{1.5}", "{1.005}"),
    ("money", "($1,000.50)", "(1.005)"), ("money[]", "{1.10}", "{0.001}"),
    ("name[]", "{a}", "{" + "a" * 64 + "}"), ('"char"[]', "{a}", "{ab}"),
    ("interval day", "30", "30.5"), ("interval day", "2 days", "2 days 1 hour"),
    ("interval year", "2", "2 years 1 month"), ("interval minute to second(0)", "1:30", "1:30.5"),
    ("interval day to hour", "3 4", "3 4:30")])
def test_what_an_input_function_would_change_is_a_bad_field(db, type_name, kept, changed):
    db.execute(TYPES)
    texts(db, type_name, kept, changed, on_error="set_null")
    literal = kept.replace("'", "''")
    assert db.column("SELECT v::text FROM t") == [
        db.value(f"SELECT '{literal}'::{type_name}::text"), None]


@pytest.mark.parametrize("declared, options, good, bad, target", [
    ("numeric(13,2)", {"syntax": "P"}, packed(125, 7), packed(1234567890123, 7), "real"),
    ("bigint", {"syntax": "P"}, packed(2**53, 9), packed(2**53 + 1, 9), "double precision"),
    ("text", {"syntax": "C"}, text("0.1", 9), text("16777217", 9), "real"),
    ("double precision", {"syntax": "F", "float_format": "ieee"},
     bytes.fromhex("3FB99999A0000000"), bytes.fromhex("3FF0000000000001"), "real"),
    ("time", {"syntax": "C"}, text("10:30:00", 8), text("103000", 8), "interval")])
def test_copy_keeps_the_declared_value_or_fails(db, declared, options, good, bad, target):
    path = db.table("t", [("v", declared, {**options, "length": len(good)})], good, format="plain")
    db.execute(f"SELECT obs_version(); CREATE TABLE heap (v {target})")
    load = f"COPY heap FROM '{path}' (FORMAT obs, LAYOUT 't')"
    db.execute(load)
    assert db.value(f"SELECT heap.v = t.v::{target} FROM heap, t")
    db.write("t.dat", bad)
    assert db.error(load).sqlstate.startswith("22")
