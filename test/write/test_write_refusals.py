"""What cannot be written exactly is an error, after which the file is byte for byte what it was."""

import os

import pytest

from support.writing import NUMBER, drafts, numbers

PLAIN = {"format": "plain"}
LINES = {"record_format": "lines"}

# type, column options, a value that is written, one that is refused, the message, table options
VALUES = [
    ("smallint", "syntax 'B', length '2'", 1, -32768, "read back as NULL", {}),
    ("date", "syntax 'B', length '2'", "1890-04-15", "1890-04-14", "read back as NULL", {}),
    ("real", "syntax 'F', length '4'", 1, 0, "read back as NULL", {}),
    ("integer", "syntax 'P', length '2', null_equivalent '0'", 1, 0, "read back as NULL", {}),
    ("integer", "syntax 'P', length '2', null_equivalent 'lowest, 7'", 1, 7, "back as NULL", {}),
    ("numeric(3,1)", "syntax 'zoned', length '3', null_equivalent '-1'", 1, -1, "as NULL", {}),
    ("integer", "syntax 'B', length '2', null_equivalent 'blanks'", 1, 16448, "as NULL", {}),
    ("text", "syntax 'C', length '2', null_equivalent '0xC1'", "A", "AA", "as NULL", {}),
    ("text", "syntax 'C', length '2', null_equivalent '0'", "A", "00", "as NULL", {}),
    ("text", "syntax 'C', length '2', null_equivalent 'blanks'", "A", "", "as NULL", {}),
    ("bytea", "syntax 'varbytes', length '4'", b"a", b"", "read back as NULL", {}),
    ("integer", "syntax 'B', length '4', null_equivalent 'novalue'", 1, None, "no null-eq", {}),
    ("integer", "syntax 'B', length '4', sign 'unsigned'", 1, None, "no null-equivalent", {}),
    ("integer", "syntax 'zoned', length '4'", 1, None, "no null-equivalent", {}),
    ("text", "syntax 'C', length '4'", "", None, "no null-equivalent", PLAIN),
    ("integer", "syntax 'B', length '2'", 32767, 32768, "does not fit", {}),
    ("integer", "syntax 'B', length '1'", -128, -129, "does not fit", PLAIN),
    ("integer", "syntax 'B', length '1', sign 'unsigned'", 255, 256, "does not fit", {}),
    ("numeric", "syntax 'B', length '16'", 2 ** 127 - 1, 2 ** 127, "does not fit", {}),
    ("integer", "syntax 'P', length '2'", 999, 1000, "does not fit", {}),
    ("numeric", "syntax 'P', length '2', decimals '2'", "9.99", "10", "does not fit", {}),
    ("numeric", "syntax 'P', length '32'", 1, "1e1000", "does not fit", {}),
    ("integer", "syntax 'zoned', length '2', sign 'leading_separate'", 9, 10, "does not fit", {}),
    ("integer", "syntax 'C', length '2'", -9, -10, "does not fit", {}),
    ("float8", "syntax 'F', length '8'", 7e75, 8e75, "does not fit", {}),
    ("date", "syntax 'B', length '2'", "2069-09-17", "2069-09-18", "does not fit", {}),
    ("integer", "syntax 'P', length '2', sign 'unsigned'", 0, -1, "negative value", {}),
    ("bigint", "syntax 'B', length '8', sign 'unsigned'", 0, -1, "negative value", {}),
    ("integer", "syntax 'bcd', length '2'", 0, -1, "negative value", {}),
    ("numeric", "syntax 'P', length '2'", 1, "NaN", "infinity or NaN", {}),
    ("float8", "syntax 'F', length '8'", 1, "Infinity", "infinity or NaN", {}),
    ("date", "syntax 'B', length '4'", "2000-01-01", "infinity", "infinity or NaN", {}),
    ("numeric", "syntax 'P', length '4', decimals '2'", "1.230", "1.235", "rounded", {}),
    ("integer", "syntax 'P', length '4', decimals '-2'", 1200, 1250, "rounded", {}),
    ("numeric", "syntax 'F', length '16'", "0.125", "0.1", "rounded", {}),
    ("float8", "syntax 'F', length '4', float_format 'ieee'", 0.5, 0.1, "rounded", {}),
    ("real", "syntax 'F', length '4'", 1.5, 1.0000001, "rounded", {}),
    ("numeric", "syntax 'decfloat', length '8'", 10 ** 20, 10 ** 16 + 1, "rounded", {}),
    ("time", "syntax 'C', length '8'", "10:00:01", "10:00:01.5", "rounded", {}),
    ("timestamp", "syntax 'C', length '10'", "2000-01-01", "2000-01-01 00:01", "rounded", {}),
    ("date", "syntax 'C', length '8', datetime_format '*MDY'", "2039-12-31", "2040-01-01",
     "year is out of range", {}),
    ("date", "syntax 'P', length '4', datetime_format 'YYMMDD'", "1940-01-01", "1939-12-31",
     "year is out of range", {}),
    ("date", "syntax 'P', length '4', datetime_format 'CYYMMDD'", "1900-01-01", "1899-12-31",
     "year is out of range", {}),
    ("date", "syntax 'B', length '4'", "9999-12-31", "10000-01-01", "year is out of range", {}),
    ("timestamp", "syntax 'P', length '11', datetime_format 'YYYYMMDDHHMISSFF'", "1000-01-01",
     "0101-01-01 01:01:01", "not be read back the same", {}),
    ("text", "syntax 'P', length '2'", "5", "five", "not a number", {}),
    ("text", "syntax 'P', length '2'", "5", "005", "not be read back the same", {}),
    ("text", "syntax 'C', length '9'", "a" * 9, "a" * 10, "too long", {}),
    ("text", "syntax 'C', length '3', ccsid '1208'", "éa", "éé", "too long", {}),
    ("text", "syntax 'W', length '5', ccsid '930'", "日A", "日本", "too long", {}),
    ("text", "syntax 'UN', length '2'", "日", "😀", "too long", {}),
    ("bytea", "syntax 'RD', length '6'", b"ab", b"abc", "too long", {}),
    ("bytea", "syntax 'bytes', length '2'", b"ab", b"a", "too short", {}),
    ("text", "syntax 'C', length '9'", "é", "eight by€", "CCSID lacks", {}),
    ("text", "syntax 'C', length '4'", "A", "\uff21", "CCSID lacks", {}),  # a fallback gives A
    ("text", "syntax 'C', length '4'", "A", "A\u200bB", "CCSID lacks", {}),  # ICU drops it
    ("text", "syntax 'C', length '4', invalid_text 'replace'", "A", "\ufffd", "CCSID lacks", {}),
    ("text", "syntax 'graphic', length '8', ccsid '930'", "日", "日A本", "CCSID lacks", {}),
    ("text", "syntax 'C', length '4'", " a", "a ", "trailing blanks", {}),
    ("text", "syntax 'C', length '4'", "", " ", "trailing blanks", {}),
    ("text", "syntax 'graphic', length '4', ccsid '930'", "日", "日\u3000", "trailing blanks", {}),
    ("text", "syntax 'C', length '4'", "a", "a\nb", "line end", {**LINES, "ccsid": 819}),
    ("text", "syntax 'C', length '2'", "a", "a\r", "line end", {**LINES, "ccsid": 819}),
    ("text", "syntax 'C', length '4'", "a", "\ufeffa", "byte order", {**LINES, "ccsid": 1208}),
    ("text", "syntax 'C', length '4'", "a", "a\nb", "line end", LINES),
    ("text", "syntax 'C', length '4'", "a", "a\x85b", "line end", LINES),
    ("text", "syntax 'C', length '1', match 'A,B'", "B", "C", "fails match", {"record_length": 1}),
    ("text", "syntax 'C', length '1', match 'A'", "A", None, "fails match", {"record_length": 1}),
    ("integer", "syntax 'P', length '1', match_not '9'", 8, 9, "fails match", {"record_length": 1}),
]


def refused(db, path, statement, *parameters):
    before = path.read_bytes(), path.stat().st_ino
    error = db.error(statement, *parameters)
    assert (path.read_bytes(), path.stat().st_ino) == before
    assert drafts(db) == []
    return error


def test_values(db):
    for type_name, options, good, bad, message, table in VALUES:
        path = db.table("ft", [("c", type_name, options)], b"", writable=True, **table)
        db.execute("INSERT INTO ft VALUES (%s)", good)
        query = f"VALUES (CAST(%s AS {type_name})), (CAST(%s AS {type_name}))"
        for statement in [f"INSERT INTO ft {query}", f"COPY (SELECT column1 AS c FROM ({query}) v) "
                                                     f"TO '{path}' (FORMAT obs, LAYOUT 'ft')"]:
            error = refused(db, path, statement, good, bad)
            assert message in error.message_primary, (options, bad)
            assert error.message_primary.endswith('in column "c"')
            assert error.sqlstate.startswith("22")
            assert 'row 2 written by the layout of "ft"' in error.context


def test_message_shows_the_value_only_to_a_reader(db):
    db.table("ft", [("n", "numeric(9,2)", "syntax 'P', length '2'")], writable=True)
    assert db.error("INSERT INTO ft VALUES (12.5)").message_detail == (
        'The value is "12.50". The column is numeric(9,2), with syntax P, length 2, decimals 2.')
    role = db.role()
    db.execute(f"GRANT INSERT ON ft TO {role}")
    assert "12.5" not in db.connect(role).error("INSERT INTO ft VALUES (12.5)").message_detail


FOUR = {"syntax": "B", "length": 4}


@pytest.mark.parametrize("columns, options, why", [
    ([("joseqn", "bigint")], {"format": "journal", "outfilfmt": "*TYPE5"}, "Journals"),
    (NUMBER + [("m", "integer", {**FOUR, "offset": 3})], {}, '"n" and "m" overlap'),
    (NUMBER, {"header_bytes": 4}, "header_bytes"),
    (NUMBER, {"trailer_bytes": 4}, "trailer_bytes"),
    ([("record_bytes", "bytea")], {"record_length": 4}, "no column with a syntax"),
    ([("n", "bytea", {"syntax": "bytes", "length": 32753})],
     {"record_format": "bdw", "rdw_byte_order": "little"}, "at most 32752 bytes"),
])
def test_read_only_layouts(db, columns, options, why):
    path = db.table("ft", columns, numbers(1, 2), writable=True, **options)
    for statement in ["INSERT INTO ft DEFAULT VALUES", "TRUNCATE ft", "COPY ft FROM '/dev/null'",
                      f"COPY (SELECT * FROM ft LIMIT 0) TO '{path}' (FORMAT obs, LAYOUT 'ft')"]:
        error = refused(db, path, statement)
        assert error.sqlstate == "0A000" and why in error.message_detail


def test_read_only_tables(db):
    path = db.table("ft", NUMBER, numbers(1))
    db.table("pattern", NUMBER, filename="*.dat", writable=True)
    db.table("nameless", NUMBER, filename=None, writable=True)
    for statement in ["INSERT INTO {} VALUES (2)", "TRUNCATE {}"]:
        assert "writable 'true'" in refused(db, path, statement.format("ft")).message_hint
        assert "pattern" in refused(db, path, statement.format("pattern")).message_detail
        assert "no filename" in refused(db, path, statement.format("nameless")).message_detail
    assert refused(db, path, "COPY ft FROM '/dev/null'").sqlstate == "55000"
    assert os.listdir(db.folder) == ["ft.dat"]


def test_statements_that_are_refused(db):
    path = db.table("ft", NUMBER, numbers(1), writable=True)
    db.table("some", [("n", "integer", {**FOUR, "match": 1})], filename="ft.dat", writable=True,
             record_length=4)
    assert "match" in refused(db, path, 'TRUNCATE ft, "some"').message_detail
    assert refused(db, path, "UPDATE ft SET n = 2").sqlstate == "0A000"
    assert refused(db, path, "DELETE FROM ft").sqlstate == "0A000"
    error = refused(db, path, f"COPY (SELECT 1 AS m) TO '{path}' (FORMAT obs, LAYOUT 'ft')")
    assert error.message_primary == 'no column supplies field "n" of layout "ft"'

    db.execute(f"CREATE FOREIGN TABLE pg_temp.brief (n integer OPTIONS (syntax 'B', length '4')) "
               f"SERVER legacy OPTIONS (filename '{path}', writable 'true');"
               "SET default_transaction_read_only = on")
    for statement in ["INSERT INTO ft VALUES (2)", "TRUNCATE ft", "INSERT INTO brief VALUES (2)"]:
        assert refused(db, path, statement).sqlstate == "25006"


def test_constraints_hold(db):
    path = db.table("ft", [("c", "text", "syntax 'C', length '1'")], b"\xc1", writable=True)
    db.execute("ALTER TABLE ft ALTER c SET NOT NULL, ADD CHECK (c <> 'X')")
    assert refused(db, path, "INSERT INTO ft VALUES (NULL)").sqlstate == "23502"
    assert "empty string" in refused(db, path, "INSERT INTO ft VALUES ('')").message_hint
    assert refused(db, path, "INSERT INTO ft VALUES ('X')").sqlstate == "23514"


def test_constant_and_source_columns(db):
    path = db.table("ft", NUMBER + [("site", "text", {"constant": "HQ"}),
                                    ("record_number", "bigint")], writable=True)
    db.execute("INSERT INTO ft VALUES (1, 'HQ', 77), (2, NULL, NULL)")
    assert db.rows("SELECT * FROM ft") == [(1, "HQ", 1), (2, "HQ", 2)]
    assert "constant" in refused(db, path, "INSERT INTO ft VALUES (3, 'LA')").message_primary


def test_only_if(db):
    path = db.table("ft", [("n", "integer", "syntax 'zoned', length '1', only_if 'kind=N'"),
                           ("p", "integer", "syntax 'P', length '1', only_if 'n=1'"),
                           ("kind", "text", "syntax 'C', length '1'")], writable=True)
    rows = [(1, 2, "N"), (1, None, "N"), (2, None, "N"), (None, None, "X")]
    db.execute("INSERT INTO ft VALUES %s, %s, %s, %s", *rows)
    assert path.read_bytes() == bytes.fromhex("C12CD5 C19BD5 C240D5 4040E7")
    assert db.rows("SELECT * FROM ft") == rows
    for row, message in [((1, None, "X"), "this row lacks"), ((2, 5, "N"), "this row lacks"),
                         ((None, None, "N"), "no null-equivalent")]:
        assert message in refused(db, path, "INSERT INTO ft VALUES %s", row).message_primary


def test_targets_that_are_no_writable_file(db):
    path = db.table("ft", NUMBER, numbers(1), writable=True)
    path.chmod(0o444)
    assert refused(db, path, "INSERT INTO ft VALUES (2)").sqlstate == "42501"
    assert refused(db, path, "TRUNCATE ft").sqlstate == "42501"

    os.mkfifo(db.folder / "fifo")
    (db.folder / "folder").mkdir()
    (db.folder / "dangling").symlink_to("nowhere")
    for name, sqlstate in [("fifo", "42809"), ("folder", "42809"), ("dangling", "42809"),
                           ("absent/file", "58P01")]:
        db.table("odd", NUMBER, filename=name, writable=True)
        assert db.error("INSERT INTO odd VALUES (1)").sqlstate == sqlstate
    assert sorted(os.listdir(db.folder)) == ["dangling", "fifo", "folder", "ft.dat"]
