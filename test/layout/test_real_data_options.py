"""The options for data as it really is, read and written."""

import datetime
from decimal import Decimal

import pytest

from support.legacy_bytes import binary, descriptor, packed, text, zoned
from support.outfile import Entry, Outfile
from support.plans import PARALLEL, SERIAL


def warnings(db):
    found = [notice for notice in db.notices if notice.startswith("WARNING")]
    db.notices.clear()
    return found


def plain(db, columns, data=None, **options):
    return db.table("t", columns, data, **{"format": "plain", **options})


PAIR = [("n", "smallint", {"syntax": "B", "length": 2}),
        ("s", "text", {"syntax": "C", "length": 6, "length_from": "n"})]


def test_length_from_gives_only_what_the_count_says(db):
    plain(db, PAIR, b"".join(binary(n, 2) + text(s, 6) for n, s in
                             [(2, "ALFRED"), (0, "OLD"), (4, "AB"), (6, "ALFRED")]))
    assert db.column("SELECT s FROM t") == ["AL", "", "AB  ", "ALFRED"]
    assert db.column("SELECT n FROM t WHERE s = 'AL'") == [2]
    assert db.column("SELECT n FROM t WHERE s LIKE 'ALF%%'") == [6]
    db.execute("ALTER FOREIGN TABLE t OPTIONS (record_length '8'), ALTER s OPTIONS (match 'AL')")
    assert db.column("SELECT n FROM t") == [2]


@pytest.mark.parametrize("count", [-1, 7, 0x4040])
def test_a_length_that_does_not_fit_is_a_bad_field(db, count):
    plain(db, PAIR, binary(count, 2) + text("ALFRED", 6))
    assert "no valid length" in db.error("SELECT s FROM t").message_primary
    assert db.column("SELECT column_name FROM obs_check('t')") == ["s"]


@pytest.mark.parametrize("type_name, options, data, value", [
    ("bytea", {"syntax": "bytes"}, b"\1\0\3\4", b"\1\0"),
    ("text", {"syntax": "graphic"}, "日本語 ".encode("utf-16-be"), "日本"),
    ("integer", {"syntax": "C"}, text("12345", 5), 12),
])
def test_length_from_in_other_syntaxes(db, type_name, options, data, value):
    plain(db, [PAIR[0], ("s", type_name, {**options, "length": len(data), "length_from": "n"})],
          binary(2, 2) + data)
    assert db.value("SELECT s FROM t") == value


def test_length_from_goes_element_by_element(db):
    each = {"occurs": 2, "stride": 5}
    plain(db, [("n", "int[]", {"syntax": "B", "length": 2, **each}),
               ("s", "text[]", {"syntax": "C", "length": 3, "offset": 2, "length_from": "n",
                                **each})],
          binary(1, 2) + text("ABC", 3) + binary(3, 2) + text("DEF", 3))
    assert db.value("SELECT s FROM t") == ["A", "DEF"]


def test_a_null_length_in_a_journal_gives_null(db):
    form = Outfile(3)
    image = binary(2, 2) + text("ALFRED", 6)
    db.table("t", PAIR, form.build([Entry("R PT", image, "00"), Entry("R PT", image, "10")]),
             **form.options, object="ACCOUNTS")
    assert db.column("SELECT s FROM t") == ["AL", None]


def test_a_write_sets_or_checks_the_length(db):
    path = plain(db, PAIR, writable=True)
    assert db.rows("INSERT INTO t VALUES (NULL, 'AL '), (0, '') RETURNING *") == [
        (3, "AL "), (0, "")]
    assert path.read_bytes() == binary(3, 2) + text("AL", 6) + binary(0, 2) + text("", 6)
    assert 'column "n"' in db.error("INSERT INTO t VALUES (1, 'AL')").message_primary
    db.execute(f"COPY (SELECT 'XYZ' AS s) TO '{path}' (FORMAT obs, LAYOUT 't')")
    assert path.read_bytes() == binary(3, 2) + text("XYZ", 6)


def test_a_length_from_whose_column_is_gone_warns(db):
    plain(db, PAIR, binary(2, 2) + text("ALFRED", 6))
    db.execute("ALTER FOREIGN TABLE t RENAME n TO other")
    assert db.value("SELECT s FROM t") == "ALFRED"
    (warning,) = warnings(db)
    assert "full width" in warning


@pytest.mark.parametrize("written, value", [
    ("  1,25", "1.25"), ("12.345", "12345"), (" 1,250", "1.250"), ("1.234,5-", "-1234.5"),
    ("£12,50", "12.50"), ("12,50 $", "12.50"), ("1.25", None), ("1,2,3", None)])
def test_decimal_comma(db, written, value):
    plain(db, [("v", "numeric", {"syntax": "C", "length": 8})], text(written, 8),
          decimal_point="comma", on_error="set_null")
    assert db.value("SELECT v::text FROM t") == value


def test_a_decimal_comma_is_written(db):
    path = plain(db, [("v", "numeric", {"syntax": "C", "length": 8, "decimal_point": "comma"})],
                 writable=True)
    db.execute("INSERT INTO t VALUES (-1234.5)")
    assert path.read_bytes() == text(" -1234,5", 8)


COUNTERS = [("a", "integer", {"syntax": "B", "length": 2}),
            ("b", "integer", {"syntax": "B", "length": 4})]


@pytest.mark.parametrize("plan", [SERIAL, PARALLEL])
def test_blank_binaries_warn_once_for_each_column(db, plan):
    plain(db, COUNTERS, (b"\x40" * 6 + binary(1, 2) + binary(2, 4)) * 200_000, blank_binary="warn")
    db.execute(plan)
    assert db.rows("SELECT max(a), max(b) FROM t") == [(16448, 1077952576)]
    assert sorted(warning.split('"')[1] for warning in warnings(db)) == ["a", "b"]


def test_blank_binary_null_and_error(db):
    data = b"\x40" * 6 + binary(64, 2) + binary(0x4040, 4)
    plain(db, COUNTERS, data, blank_binary="null")
    assert db.rows("SELECT * FROM t") == [(None, None), (64, 16448)]
    plain(db, COUNTERS, data, blank_binary="error", writable=True)
    assert "blanks in a binary field" in db.error("SELECT sum(a) FROM t").message_primary
    assert db.error("INSERT INTO t VALUES (16448, 0)").sqlstate == "22000"


@pytest.mark.parametrize("fill, name", [(b"\x40", "blanks"), (b"\0", "0x00"), (b"\xff", "0xFF")])
def test_null_fill_is_for_text_and_decimals(db, fill, name):
    plain(db, [("c", "text", {"syntax": "C", "length": 3}),
               ("v", "text", {"syntax": "varchar", "length": 4}),
               ("p", "int", {"syntax": "P", "length": 2, "null_equivalent": "999"}),
               ("z", "int", {"syntax": "zoned", "length": 2}),
               ("b", "int", {"syntax": "B", "length": 2}),
               ("y", "bytea", {"syntax": "bytes", "length": 1})],
          fill * 14 + text("A", 3) + b"\0\1\xc2\0" + packed(999, 2) + zoned(5, 2) + b"\0\7\1",
          null_fill=name)
    assert db.rows("SELECT * FROM t") == [
        (None, None, None, None, int.from_bytes(fill * 2, "big", signed=True), fill),
        ("A", "B", None, 5, 7, b"\1")]


def test_null_fill_adds_to_the_defaults_and_can_be_overruled(db):
    db.execute("ALTER SERVER legacy OPTIONS (null_fill '0xFF, 0x00')")
    columns = [("c", "text", {"syntax": "C", "length": 2}),
               ("d", "text", {"syntax": "C", "length": 2, "null_fill": "",
                              "null_equivalent": "novalue"}),
               ("n", "int", {"syntax": "bcd", "length": 1})]
    db.table("t", columns, b"\xff\xff\0\0\0" + b"\x40\x40\xc1\x40\xff")
    assert db.rows("SELECT * FROM t") == [(None, "", 0), (None, "A", None)]
    assert "0x00, 0xFF" in db.error("ALTER SERVER legacy OPTIONS (SET "
                                    "null_fill '0')").message_detail


@pytest.mark.parametrize("type_name", ["date", "text"])
def test_text_as_a_null_equivalent(db, type_name):
    column = ("d", type_name, {"syntax": "C", "length": 10,
                               "null_equivalent": '"0000-00-00", "9999-12-31"'})
    path = plain(db, [column], text("0000-00-009999-12-319999.12.31", 30), writable=True)
    assert db.column("SELECT d IS NULL FROM t") == [True, True, False]
    assert db.value("SELECT count(*) FROM t WHERE d = '9999-12-31'") == (type_name == "date")
    assert "read back as NULL" in db.error("INSERT INTO t VALUES ('9999-12-31')").message_primary
    db.execute("TRUNCATE t; INSERT INTO t VALUES (NULL)")
    assert path.read_bytes() == text("0000-00-00", 10)


def test_first_year(db):
    path = plain(db, [("d", "date", {"syntax": "zoned", "length": 6, "datetime_format": "YYMMDD"})],
                 zoned(250101, 6) + zoned(241231, 6), first_year=1925, writable=True)
    assert db.column("SELECT d::text FROM t") == ["1925-01-01", "2024-12-31"]
    assert db.error("INSERT INTO t VALUES ('2025-01-01')").sqlstate == "22008"
    db.execute("TRUNCATE t; INSERT INTO t VALUES ('1930-02-03')")
    assert path.read_bytes() == zoned(300203, 6, "C")


@pytest.mark.parametrize("pattern, number", [("YYYYMM", 202402), ("MMYY", 224), ("CYYMM", 12402)])
def test_a_pattern_with_no_day_gives_the_first(db, pattern, number):
    path = plain(db, [("d", "date", {"syntax": "P", "length": 4, "datetime_format": pattern})],
                 writable=True)
    db.execute("INSERT INTO t VALUES ('2024-02-01')")
    assert path.read_bytes() == packed(number, 4)
    assert db.value("SELECT d FROM t") == datetime.date(2024, 2, 1)
    assert "rounded" in db.error("INSERT INTO t VALUES ('2024-02-02')").message_primary


LINES = [("k", "text", {"syntax": "C", "length": 2}), ("s", "text", {"syntax": "C", "length": 5}),
         ("n", "int", {"syntax": "zoned", "length": 2})]
MIXED = b"01AB\nCD12\r\n02EFGHI34\r\n"


def test_mixed_line_ends_warn(db):
    plain(db, LINES, MIXED, record_format="lines", ccsid=819)
    assert db.value("SELECT count(*) FROM t") == 3
    (warning,) = warnings(db)
    assert "line_end" in warning

    plain(db, LINES, MIXED, record_format="lines", ccsid=819, line_end="crlf")
    assert db.rows("SELECT * FROM t") == [("01", "AB\nCD", 12), ("02", "EFGHI", 34)]
    assert warnings(db) == []


def test_workers_notice_that_a_later_part_ends_differently(db):
    plain(db, LINES, b"01ABCDE12\r\n" * 100_000 + b"01ABCDE12\n" * 100_000, record_format="lines",
          ccsid=819)
    db.execute(PARALLEL)
    assert db.value("SELECT sum(n) FROM t") == 12 * 200_000
    assert len(warnings(db)) == 1


@pytest.mark.parametrize("ccsid, line_end, end, data", [
    (819, "lf", b"\n", "A\rB\r"), (819, "crlf", b"\r\n", "A\nB\r"), (37, "nl", b"\x15", "A\nB\r"),
    (37, "lf", b"\x25", "A\x85B\r"), (37, "crlf", b"\r\x25", "A\n\x85B")])
def test_other_line_ends_are_data(db, ccsid, line_end, end, data):
    codec = "cp037" if ccsid == 37 else "latin1"
    path = plain(db, [("s", "text", {"syntax": "C", "length": 4})], "LAST".encode(codec),
                 record_format="lines", ccsid=ccsid, line_end=line_end, writable=True)
    db.execute("INSERT INTO t VALUES (%s)", data)
    assert path.read_bytes() == "LAST".encode(codec) + end + data.encode(codec) + end
    assert db.column("SELECT s FROM t") == ["LAST", data]
    assert "line end" in db.error("INSERT INTO t VALUES (%s)", end.decode(codec)).message_primary


@pytest.mark.parametrize("type_name, options", [
    ("date", {"syntax": "C"}), ("timestamp", {"syntax": "C"}), ("numeric", {"syntax": "C"}),
    ("boolean", {"syntax": "C"}), ("integer", {"syntax": "zoned", "blank_decimal": "null"})])
def test_null_is_written_as_blanks_where_blanks_read_as_null(db, type_name, options):
    path = plain(db, [("v", type_name, {**options, "length": 19})], writable=True)
    db.execute("INSERT INTO t VALUES (NULL)")
    assert path.read_bytes() == b"\x40" * 19
    assert db.value("SELECT v FROM t") is None


ODO = [("n", "int", {"syntax": "zoned", "length": 1}),
       ("a", "int[]", {"syntax": "zoned", "length": 2, "occurs": 3, "depending_on": "n"}),
       ("z", "int", {"syntax": "zoned", "length": 2, "offset": 7})]


def test_a_record_that_is_longer_than_its_count_warns(db):
    full = descriptor(9) + text("111223399", 9)
    plain(db, ODO, full * 2, record_format="rdw")
    assert db.column("SELECT z FROM t") == [22, 22]
    (warning,) = warnings(db)
    assert "odo 'fixed'" in warning

    plain(db, ODO, full, record_format="rdw", odo="fixed")
    assert db.value("SELECT z FROM t") == 99
    plain(db, ODO, descriptor(7) + text("11199", 7), record_format="rdw", record_length=11)
    assert db.value("SELECT z FROM t") == 99
    assert warnings(db) == []


@pytest.mark.parametrize("parent, child", [
    ("CREATE TABLE p (n int, a int[], z int)", "() INHERITS (p)"),
    ("CREATE TABLE p (n int, a int[], z int) PARTITION BY LIST (n)", "PARTITION OF p DEFAULT"),
    ("CREATE DOMAIN list AS int[]; CREATE TABLE p (n int, a list, z int)", "() INHERITS (p)"),
    ("CREATE DOMAIN list AS int[]", "(n int, a list, z int)")])
def test_a_dropped_array_is_known_however_it_was_declared(db, parent, child):
    path = db.write("t.dat", text("11199", 9))
    db.execute(f"{parent}; CREATE FOREIGN TABLE t {child} SERVER legacy "
               f"OPTIONS (filename '{path}', format 'plain', record_length '9')")
    for name, _, options in ODO:
        given = ", ".join(f"\"{option}\" '{value}'" for option, value in options.items())
        db.execute(f"ALTER FOREIGN TABLE t ALTER {name} OPTIONS ({given})")
    assert db.value("SELECT z FROM t") == 99
    db.execute(f"ALTER TABLE {'p' if 'TABLE p' in parent else 't'} DROP a")
    assert "array before it has been dropped" in db.error("SELECT z FROM t").message_detail


def test_no_hint_leads_to_shifted_text(db):
    record = binary(2, 2) + text("ALLONDON0042", 12)
    plain(db, [("a", "text", {"syntax": "varchar", "length": 8}),
               ("b", "text", {"syntax": "C", "length": 6}),
               ("c", "text", {"syntax": "C", "length": 4})],
          descriptor(len(record)) + record, record_format="rdw")
    hint = db.error("SELECT * FROM t").message_hint
    assert "short_records" not in hint and "padded" in hint

    plain(db, ODO, descriptor(5) + text("11199", 5), record_format="rdw", odo="fixed")
    hint = db.error("SELECT * FROM t").message_hint
    assert "short_records" not in hint and "odo 'shift'" in hint


@pytest.mark.parametrize("type_name, option, value, cause", [
    ("date", "match", "01/02/2020", "DateStyle"), ("date", "constant", "01/02/2020", "DateStyle"),
    ("timestamp", "constant", "now", "clock"), ("date[]", "constant", "{1/2/20}", "DateStyle"),
    ("timestamptz", "constant", "2020-02-01 10:00", "TimeZone"),
    ("date", "match", "2020-02-01", None), ("date", "constant", "1 Feb 2020", None),
    ("timestamptz", "constant", "2020-02-01 10:00+01", None),
    ("timestamp", "constant", "infinity", None)])
def test_a_value_that_depends_on_the_session_warns(db, type_name, option, value, cause):
    stored = {"syntax": "C", "length": 10} if option == "match" else {}
    plain(db, [("d", type_name, {**stored, option: value})], text("2020-02-01", 10),
          record_length=10)
    db.rows("SELECT d::text FROM t")
    assert [cause in each and "ISO" in each for each in warnings(db)] == [True] * bool(cause)


def test_a_match_that_leaves_out_everything_is_mentioned(db):
    plain(db, [("k", "text", {"syntax": "C", "length": 1, "match": "A"})], b"AAB", record_length=1)
    assert db.rows("SELECT * FROM t") == []
    assert "leaves out every record" in db.notices.pop()

    db.execute("ALTER FOREIGN TABLE t OPTIONS (ccsid '819')")
    assert db.rows("SELECT * FROM t WHERE k = 'Z'") == []
    assert db.notices == []


def test_an_object_that_no_entry_names_is_mentioned(db):
    form = Outfile(3)
    db.table("t", [("joentt", "text")], form.build([Entry("R PT", b"1"), Entry("C CM")]),
             **form.options, object="OTHER")
    assert db.column("SELECT joentt FROM t") == ["CM"]
    assert "no entry names the object" in db.notices.pop()


@pytest.mark.parametrize("column_type, operand_type",
                         [("timestamp", "date"), ("date", "timestamp")])
@pytest.mark.parametrize("value", ["infinity", "-infinity"])
def test_the_early_filter_knows_infinity(db, column_type, operand_type, value):
    plain(db, [("n", "int", {"syntax": "B", "length": 1}), ("c", column_type, {"constant": value})],
          b"\1")
    operands = [f"'{each}'::{operand_type}" for each in ("infinity", "-infinity", "2020-01-01")]
    for operand in [*operands, "'5000000-01-01'::date"]:
        for test in ("=", "<", "<=", ">", ">=", "<>"):
            expected = db.value(f"SELECT ('{value}'::{column_type} {test} {operand})::int")
            assert db.value(f"SELECT count(*) FROM t WHERE c {test} {operand}") == expected


def test_obs_decode_forgets_a_layout_that_was_rolled_back(db):
    plain(db, [("n", "numeric", {"syntax": "P", "length": 2})], filename=None)
    db.execute(r"""CREATE FUNCTION f() RETURNS numeric LANGUAGE plpgsql
                   AS $$ BEGIN RETURN (obs_decode(NULL::t, '\x123c')).n; END $$""")
    db.execute("BEGIN; SAVEPOINT s; ALTER FOREIGN TABLE t ALTER n OPTIONS (decimals '2')")
    assert db.value("SELECT f()") == Decimal("1.23")
    db.execute("ROLLBACK TO s")
    assert db.value("SELECT f()") == 123
