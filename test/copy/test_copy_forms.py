"""COPY with FORMAT obs in both directions, and COPY TO from a foreign table."""

import gzip
from datetime import date
from decimal import Decimal

import psycopg2
import pytest

from support.outfile import Entry, Outfile
from support.writing import NUMBER, contents, copy_in, copy_out, frame, numbers

COLUMNS = [("id", "integer", "syntax 'B', length '2'"), ("name", "text", "syntax 'C', length '3'"),
           ("balance", "numeric(5,2)", "syntax 'P', length '3'")]
RECORDS = [bytes.fromhex(each) for each in ["0001 C19595 12345C", "0002 404040 99999B",
                                            "0003 C29640 00050D"]]
DATA = b"".join(RECORDS)
ROWS = [(1, "Ann", Decimal("123.45")), (2, None, None), (3, "Bo", Decimal("-0.50"))]
OBS = "(FORMAT obs, LAYOUT 'ft')"


@pytest.fixture
def path(db):
    made = db.table("ft", COLUMNS, DATA)
    db.execute("CREATE TABLE t (LIKE ft)")
    return made


def test_foreign_table_in_cores_formats(db, path):
    assert copy_out(db, "COPY ft TO STDOUT") == b"1\tAnn\t123.45\n2\t\\N\t\\N\n3\tBo\t-0.50\n"
    assert copy_out(db, "COPY ft (name, id) TO STDOUT (FORMAT csv, HEADER, FORCE_QUOTE (name))") \
        == b'name,id\n"Ann",1\n,2\n"Bo",3\n'
    assert db.execute(f"COPY ft TO '{path}.bin' (FORMAT binary)").rowcount == 3
    db.execute(f"COPY t FROM '{path}.bin' (FORMAT binary)")
    assert db.rows("TABLE t") == ROWS
    assert db.error("COPY ft (nothing) TO STDOUT").sqlstate == "42703"


def test_library_must_be_loaded(db, path):
    load = f"COPY t FROM '{path}' {OBS}"
    assert db.connect().error(load).sqlstate == "22023"
    db.connect().execute(f"SELECT obs_version(); {load}")
    db.connect(options="-c session_preload_libraries=obs_fdw").execute(load)
    assert db.rows("TABLE t") == ROWS * 2


def test_files_programs_and_the_client(db, path):
    db.write("in.gz", gzip.compress(DATA))
    for source in [f"'{path}'", f"'{db.folder}/in.gz'", f"PROGRAM 'cat {path}'"]:
        assert db.execute(f"TRUNCATE t; COPY t FROM {source} {OBS}").rowcount == 3
        assert db.rows("TABLE t") == ROWS

    for name, target in [("a", "'{}'"), ("b.gz", "'{}'"), ("c.zst", "'{}'"),
                         ("d", "PROGRAM 'cat >{}'")]:
        assert db.execute(f"COPY t TO {target.format(db.folder / name)} {OBS}").rowcount == 3
        assert contents(db.folder / name) == DATA
    assert copy_out(db, f"COPY t TO STDOUT {OBS}") == DATA
    assert copy_out(db, f"COPY ft TO STDOUT {OBS}") == DATA


def test_failing_programs_and_clients(db, path):
    assert db.error(f"COPY t FROM PROGRAM 'cat {path}; exit 3' {OBS}").sqlstate == "38000"
    assert db.error(f"COPY ft TO PROGRAM 'cat >/dev/null; exit 3' {OBS}").sqlstate == "38000"
    many = "(SELECT ft.* FROM ft, generate_series(1, 100000))"
    assert db.error(f"COPY {many} TO PROGRAM 'exit 3' {OBS}").sqlstate == "38000"
    assert "Broken pipe" in db.error(f"COPY {many} TO PROGRAM 'true' {OBS}").message_primary

    class Failing:
        parts = [DATA]

        def read(self, size):
            return self.parts.pop()

    with pytest.raises(psycopg2.errors.QueryCanceled, match="client gave up"):
        db.connection.cursor().copy_expert(f"COPY t FROM STDIN {OBS}", Failing())
    with pytest.raises(psycopg2.DataError):
        copy_in(db, f"COPY t FROM STDIN {OBS}", DATA + b"\0")
    assert db.rows("TABLE t") == []


def test_table_options_override_the_layout(db, path):
    options = "(FORMAT 'OSB', LAYOUT ft, record_format rdw, rdw_includes_self off, " \
              "compression gzip, strict_decimals)"
    framed = frame(RECORDS, "rdw", includes_self=False)
    copy_in(db, f"COPY t FROM STDIN {options}", gzip.compress(framed), size=1)
    assert db.rows("TABLE t") == ROWS
    assert gzip.decompress(copy_out(db, f"COPY t TO STDOUT {options}")) == framed

    bad = DATA.replace(b"\x5c", b"\x55")
    assert copy_in(db, "COPY t FROM STDIN (FORMAT obs, LAYOUT 'ft', on_error 'ignore')", bad) == 2
    with pytest.raises(psycopg2.DataError) as caught:
        copy_in(db, f"COPY t FROM STDIN {OBS}", DATA + bad)
    assert "record 4" in caught.value.diag.context and "line" not in caught.value.diag.context


def test_bad_statements(db, path):
    for statement, sqlstate in [
            ("COPY t FROM STDIN (FORMAT obs)", "42601"),
            ("COPY t FROM STDIN (FORMAT obs, LAYOUT 'ft', filename '/a')", "42601"),
            ("COPY t TO STDOUT (FORMAT obs, LAYOUT 'ft', writable 'true')", "42601"),
            ("COPY t TO STDOUT (FORMAT obs, LAYOUT 'ft', HEADER)", "42601"),
            ("COPY t TO STDOUT (FORMAT obs, LAYOUT 'ft', FREEZE)", "42601"),
            ("COPY t TO STDOUT (FORMAT csv, FORMAT obs, LAYOUT 'ft')", "42601"),
            ("COPY t TO STDOUT (FORMAT obs, LAYOUT 'absent')", "42P01"),
            ("COPY t TO STDOUT (FORMAT obs, LAYOUT 't')", "42809"),
            (f"COPY t TO 'relative' {OBS}", "42602"),
            (f"COPY t FROM '{db.folder}/*.dat' {OBS}", "58P01"),
            (f"COPY t FROM '{db.folder}' {OBS}", "42809"),
            (f"COPY (DELETE FROM t) TO STDOUT {OBS}", "0A000"),
            (f"COPY (SELECT * INTO u FROM t) TO STDOUT {OBS}", "0A000"),
            (f"COPY (SELECT *, 1 AS id FROM t) TO STDOUT {OBS}", "42702"),
            (f"COPY t (id, name) TO STDOUT {OBS}", "42703"),
            (f"COPY t FROM '{path}' {OBS} WHERE ctid IS NULL", "42P10"),
            (f"SET TRANSACTION READ ONLY; COPY t FROM '{path}' {OBS}", "25006")]:
        assert db.error(statement).sqlstate == sqlstate, statement


def test_columns_are_matched_by_name(db, path):
    db.execute("CREATE TABLE u (gone date, serial serial, balance float8, id text, "
               "twice float8 GENERATED ALWAYS AS (2 * balance) STORED); ALTER TABLE u DROP gone")
    db.execute(f"COPY u FROM '{path}' {OBS}")
    assert db.rows("TABLE u") == [(1, 123.45, "1", 246.9), (2, None, "2", None), (3, -.5, "3", -1)]
    assert 'field "name" is not loaded' in db.notices.pop()

    db.execute("ALTER TABLE t ALTER name SET DEFAULT 'new'")
    db.execute(f"COPY t (balance, id) FROM '{path}' {OBS}")
    assert db.rows("TABLE t") == [(id, "new", balance) for id, _, balance in ROWS]
    assert db.notices == []
    assert "no column" in db.error(f"COPY u (serial) FROM '{path}' {OBS}").message_primary
    assert "no column" in db.error(
        f"CREATE TABLE v (x date); COPY v FROM '{path}' {OBS}").message_primary

    query = "SELECT 0 AS more, balance, name, id FROM ft"
    assert copy_out(db, f"COPY ({query}) TO STDOUT {OBS}") == DATA
    assert 'column "more" is not written' in db.notices.pop()


def test_target_types_hold(db, path):
    db.execute("CREATE DOMAIN positive AS numeric CHECK (VALUE > 0)")
    for column in ["name varchar(2)", "balance numeric(4,2)", "balance positive", "name uuid"]:
        error = db.error(f"CREATE TABLE u ({column}); COPY u FROM '{path}' {OBS}")
        assert error.sqlstate[:2] in ("22", "23") and "record " in error.context
    error = db.error(f"CREATE TABLE u (balance integer); COPY u FROM '{path}' {OBS}")
    assert error.message_detail == "The field has 2 decimal places, but type integer keeps 0."
    db.execute(f"CREATE TABLE u (id date); COPY u FROM '{path}' {OBS}")
    assert db.column("TABLE u") == [date(1980, 1, day) for day in (2, 3, 4)]


def test_a_date_is_never_loaded_by_other_rules_than_its_layouts(db):
    for options, data, column in (
            ({"syntax": "C", "datetime_format": "*EUR"}, "03.12.2020".encode("cp037"),
             "timestamptz"),
            ({"syntax": "B"}, bytes.fromhex("00003A63"), "text")):
        path = db.table("ft", [("d", "date", {**options, "length": len(data)})], data)
        assert db.value("TABLE ft") == date(2020, 12, 3)
        error = db.error(f"CREATE TABLE u (d {column}); COPY u FROM '{path}' {OBS}")
        assert error.sqlstate == "42804"


def test_source_types_are_converted_exactly(db):
    db.execute("CREATE DOMAIN positive AS integer CHECK (VALUE > 0)")

    def copy(type_name, options, value):
        db.table("ft", [("c", type_name, options)], filename=None)
        try:
            return copy_out(db, f"COPY (SELECT {value} AS c) TO STDOUT {OBS}").hex().upper()
        except psycopg2.Error as error:
            return error.diag.message_primary

    packed, text = "syntax 'P', length '4'", "syntax 'C', length '10'"
    for type_name, options, value, expected in [
            ("numeric(5,2)", packed, "5", "0000500C"),
            ("numeric(5,2)", packed, "0.1::real", "0000010C"),
            ("numeric(5,2)", packed, "'1.50'::text", "0000150C"),
            ("numeric(5,2)", packed, "1.005", "would be rounded"),
            ("numeric(5,2)", packed, "1000", "does not suit the type"),
            ("numeric(5,2)", packed, "'1000.00'::text", "does not suit the type"),
            ("numeric(5,2)", packed, "true", "cannot fill"),
            ("integer", packed, "7.0", "0000007C"),
            ("real", packed, "1234567", "1234567C"),
            ("real", "syntax 'P', length '5'", "16777217", "would be rounded"),
            ("float8", "syntax 'F', length '8'", "0.1", "401999999999999A"),
            ("positive", packed, "-1", "does not suit the type"),
            ("text", text, "42", "F4F2" + "40" * 8),
            ("date", "syntax 'B', length '4'", "240201", "a count of days cannot fill"),
            ("varchar(2)", text, "'abc'", "does not suit the type"),
            ("text", text, "'a'::char(20)", "81" + "40" * 9),
            ("date", text, "timestamp '2001-02-03'", "2001-02-03".encode("cp037").hex().upper()),
            ("date", text, "timestamp '2001-02-03 04:00'", "would be rounded"),
            ("date", text, "'2001-02-30'", "does not suit the type")]:
        assert expected in copy(type_name, options, value), (type_name, value)


def test_cores_machinery_runs(db, path):
    db.execute(f"""
        CREATE TABLE parent (balance numeric, name text NOT NULL, id integer PRIMARY KEY)
            PARTITION BY LIST (id);
        CREATE TABLE one (id integer NOT NULL, name text NOT NULL, balance numeric);
        ALTER TABLE parent ATTACH PARTITION one FOR VALUES IN (1);
        CREATE TABLE rest PARTITION OF parent DEFAULT;
        CREATE FUNCTION fill() RETURNS trigger LANGUAGE plpgsql AS $$
        BEGIN
            COPY t FROM '{path}' {OBS} WHERE id = 1;
            NEW.name := coalesce(NEW.name, '?');
            RETURN NEW;
        END $$""")
    error = db.error(f"COPY parent FROM '{path}' {OBS}")
    assert error.sqlstate == "23502" and error.context == "COPY parent, line 2"

    db.execute("CREATE TRIGGER fill BEFORE INSERT ON rest FOR EACH ROW EXECUTE FUNCTION fill()")
    assert db.execute(f"COPY parent FROM '{path}' {OBS} WHERE id < 9 AND name IS DISTINCT FROM 'x'"
                      ).rowcount == 3
    assert db.rows("SELECT id, name, balance FROM parent ORDER BY id") == [
        ROWS[0], (2, "?", None), ROWS[2]]
    assert db.rows("TABLE t") == [ROWS[0]] * 2
    assert db.error(f"COPY parent FROM '{path}' {OBS}").sqlstate == "23505"
    assert len(copy_out(db, f"COPY parent TO STDOUT {OBS}")) == len(DATA)

    freeze = f"COPY t FROM '{path}' (FORMAT obs, LAYOUT 'ft', FREEZE)"
    assert db.error(freeze).sqlstate == "55000"
    db.execute(f"TRUNCATE t; {freeze}")
    db.execute("CREATE TABLE child () INHERITS (t); INSERT INTO child TABLE ft")
    assert copy_out(db, f"COPY t TO STDOUT {OBS}") == DATA
    assert copy_out(db, f"COPY (DELETE FROM child RETURNING *) TO STDOUT {OBS}") == DATA
    assert db.rows("TABLE child") == []


def test_many_rows_with_a_filter(db):
    db.table("ft", NUMBER + [("record_number", "bigint"), ("site", "text", {"constant": "7"})],
             filename=None)
    db.execute("CREATE TABLE t (n bigint UNIQUE, record_number integer, site integer)")
    data = numbers(*range(100000))
    assert copy_in(db, f"COPY t FROM STDIN {OBS} WHERE n % 3 = 0", data) == 33334
    assert db.rows("TABLE t ORDER BY n") == [(n, n + 1, 7) for n in range(0, 100000, 3)]
    with pytest.raises(psycopg2.IntegrityError) as caught:
        copy_in(db, f"COPY t FROM STDIN {OBS} WHERE n > 70000", data)
    assert caught.value.diag.context == "COPY t, line 70003"


def test_journal_and_match_from_the_client(db):
    outfile = Outfile(5, entdtalen="*CALC")
    data = outfile.build([Entry("R PT", numbers(n), joobj=name)
                          for n, name in enumerate(["MINE", "OTHER", "MINE"])])
    db.table("ft", [("joentt", "text")] + NUMBER, filename=None, object="MINE", **outfile.options)
    db.execute("CREATE TABLE t (LIKE ft)")
    copy_in(db, f"COPY t FROM STDIN {OBS}", data)
    assert db.rows("TABLE t") == [("PT", 0), ("PT", 2)]

    db.table("ft", [("n", "integer", "syntax 'B', length '4', match_not '1'")], filename=None,
             record_length=4)
    assert copy_in(db, f"COPY t FROM STDIN {OBS}", numbers(0, 1, 2)) == 2
