"""Values to bytes and back, against bytes that Python builds by the rules of the formats."""

from random import Random

import pytest

from support.random_fields import MAKERS, osb_null
from support.writing import contents, copy_in, copy_out, frame


def random_table(random):
    """Columns, rows of text, and their records. Some fields follow a gap."""
    count = random.choice([1, 40, 300])
    columns, rows, records = [], [[] for _ in range(count)], [b""] * count
    for number in range(random.randint(1, 14)):
        type_name, options, draw = random.choice(MAKERS)(random)
        gap = b"\x40" * random.choice([0, 0, 0, 3])
        columns.append((f"c{number}", type_name, {**options, "offset": len(records[0] + gap)}))
        null = osb_null(options)
        for i in range(count):
            text, data = (None, null) if null and random.random() < 0.1 else draw()
            rows[i].append(text)
            records[i] += gap + data
    return columns, [tuple(row) for row in rows], records


@pytest.mark.parametrize("seed", range(6))
def test_random_layouts(db, seed):
    random = Random(seed)
    for turn in range(20):
        columns, rows, records = random_table(random)
        framing = (random.choice(["fixed", "rdw", "bdw"]), random.choice(["big", "little"]),
                   random.random() < 0.7)
        expected = frame(records, *framing)
        path = db.table("ft", columns, writable=True, record_format=framing[0],
                        rdw_byte_order=framing[1], rdw_includes_self=framing[2],
                        filename=f"{turn}{random.choice(['', '', '.gz', '.zst'])}")
        as_text = ", ".join(f"{name}::text" for name, _, _ in columns)

        db.execute("INSERT INTO ft VALUES " + ", ".join(["%s"] * len(rows)), *rows)
        assert contents(path) == expected, columns
        assert db.rows(f"SELECT {as_text} FROM ft") == rows, columns

        db.execute("DROP TABLE IF EXISTS heap; CREATE TABLE heap (LIKE ft, place serial)")
        assert len(rows) == copy_in(db, "COPY heap FROM STDIN (FORMAT obs, LAYOUT 'ft')", expected,
                                    size=random.choice([7, 8192]))
        assert db.rows(f"SELECT {as_text} FROM heap ORDER BY place") == rows, columns
        assert expected == copy_out(
            db, "COPY (SELECT * FROM heap ORDER BY place) TO STDOUT (FORMAT obs, LAYOUT 'ft')")


def written(db, type_name, options, value, **table):
    path = db.table("ft", [("c", type_name, options)], b"", writable=True, **table)
    db.execute("INSERT INTO ft VALUES (%s)", value)
    return path.read_bytes().hex().upper()


NULLS = [
    ("smallint", "syntax 'B', length '2'", "8000"),
    ("date", "syntax 'B', length '4'", "80000000"),
    ("numeric", "syntax 'B', length '12'", "80" + "00" * 11),
    ("integer", "syntax 'B', length '4', byte_order 'little'", "00000080"),
    ("integer", "syntax 'P', length '1'", "9B"),
    ("bigint", "syntax 'P', length '8'", "999999999999999B"),
    ("real", "syntax 'F', length '4'", "00000000"),
    ("numeric", "syntax 'F', length '16'", "00" * 16),
    ("text", "syntax 'C', length '3'", "404040"),
    ("text", "syntax 'C', length '3', ccsid '819'", "202020"),
    ("text", "syntax 'V', length '3'", "000000"),
    ("text", "syntax 'W', length '4', ccsid '930'", "00000000"),
    ("text", "syntax 'UN', length '4'", "00000000"),
    ("bytea", "syntax 'RD', length '6'", "000000000000"),
    ("text", "syntax 'varchar', length '4'", "00000000"),
    ("text", "syntax 'graphic', length '4'", "00200020"),
    ("text", "syntax 'graphic', length '4', ccsid '930'", "40404040"),
    ("text", "syntax 'vargraphic', length '4'", "00000000"),
    ("bytea", "syntax 'varbytes', length '3'", "000000"),
    ("smallint", "syntax 'B', length '2', null_equivalent 'highvalue'", "7FFF"),
    ("integer", "syntax 'P', length '2', null_equivalent 'highest, lowest'", "999A"),
    ("smallint", "syntax 'B', length '2', null_equivalent '-1'", "FFFF"),
    ("numeric(5,2)", "syntax 'P', length '3', null_equivalent '999.99'", "99999C"),
    ("date", "syntax 'zoned', length '8', sign 'unsigned', datetime_format 'YYYYMMDD', "
             "null_equivalent '0'", "F0" * 8),
    ("integer", "syntax 'C', length '3', null_equivalent '-1'", "4060F1"),
    ("real", "syntax 'F', length '4', null_equivalent '-1'", "C1100000"),
    ("integer", "syntax 'zoned', length '2', null_equivalent 'blanks'", "4040"),
    ("text", "syntax 'C', length '2', null_equivalent '0xFF'", "FFFF"),
    ("integer", "syntax 'P', length '3', null_equivalent '0x00000F'", "00000F"),
]


def test_each_null_equivalent(db):
    for type_name, options, expected in NULLS:
        assert written(db, type_name, options, None) == expected, options
        assert db.column("SELECT c FROM ft") == [None], options


VALUES = [
    # Next to a null-equivalent
    ("integer", "syntax 'P', length '2'", "-999", "999D"),
    ("smallint", "syntax 'B', length '2'", "-32767", "8001"),
    ("date", "syntax 'B', length '2', null_equivalent 'novalue'", "1890-04-14", "8000"),
    ("bigint", "syntax 'B', length '8', null_equivalent 'novalue'", str(-2 ** 63), "80" + "00" * 7),
    ("bigint", "syntax 'P', length '10'", str(-2 ** 63), f"{2 ** 63}D"),
    ("text", "syntax 'V', length '2'", " ", "4000"),
    ("bytea", "syntax 'RD', length '5'", "\\x", "0000000400"),
    ("text", "syntax 'C', length '2', null_equivalent '0xFF'", "", "4040"),
    # Floats
    ("real", "syntax 'F', length '4'", "-118.625", "C276A000"),
    ("double precision", "syntax 'F', length '8'", "0.1", "401999999999999A"),
    ("double precision", "syntax 'F', length '8', null_equivalent 'novalue'", "0", "00" * 8),
    ("real", "syntax 'F', length '4', float_format 'ieee'", "1e-45", "00000001"),
    ("real", "syntax 'F', length '4', float_format 'ieee'", "-Infinity", "FF800000"),
    ("double precision", "syntax 'F', length '8', float_format 'ieee'", "NaN", "7FF8" + "00" * 6),
    ("double precision", "syntax 'P', length '3', decimals '2'", "0.1", "00010C"),
    ("numeric", "syntax 'decfloat', length '8'", "-7.50", "A2300000000003D0"),
    ("numeric", "syntax 'decfloat', length '8'", "9999999999999999", "6E38FF3FCFF3FCFF"),
    ("numeric", "syntax 'decfloat', length '16'", "-7.50", "A20780000000000000000000000003D0"),
    ("numeric", "syntax 'decfloat', length '8'", "NaN", "7C" + "00" * 7),
    # Text
    ("text", "syntax 'C', length '2'", "¦|", "6A4F"),
    ("text", "syntax 'C', length '9', ccsid '930'", "A日本1", "C10E456245660FF140"),
    ("text", "syntax 'graphic', length '4', ccsid '930'", "日本", "45624566"),
    ("char(4)", "syntax 'C', length '4'", "A", "C1404040"),
    ("numeric(6,2)", "syntax 'C', length '7', ccsid '819'", "-12.50", b" -12.50".hex()),
    ("numeric(6,2)", "syntax 'C', length '4', ccsid '819'", "1234.00", b"1234".hex()),
    ("numeric(6,2)", "syntax 'C', length '5', decimals '2', ccsid '819'", "12.50", b" 1250".hex()),
    ("text", "syntax 'P', length '2', decimals '1'", "-1.5", "015D"),
    ("inet", "syntax 'V', length '4', ccsid '819'", "::/0", b"::/0".hex()),
    # Dates and times
    ("date", "syntax 'B', length '4'", "9999-12-31", "002CB25C"),
    ("date", "syntax 'C', length '10', ccsid '819'", "0001-02-29 BC", b"0000-02-29".hex()),
    ("date", "syntax 'B', length '4', datetime_format 'YYYYMMDD'", "2024-02-29", f"{20240229:08x}"),
    ("time", "syntax 'C', length '8', ccsid '819'", "24:00:00", b"24.00.00".hex()),
    *(("time", "syntax 'C', length '8', ccsid '819', datetime_format '*USA'", time, text.hex())
      for time, text in [("00:00:00", b"00:00 AM"), ("00:30:00", b"12:30 AM"),
                         ("12:00:00", b"12:00 PM"), ("13:05:00", b"01:05 PM"),
                         ("24:00:00", b"12:00 AM")]),
    ("timestamp", "syntax 'C', length '14', ccsid '819'", "1999-12-31 23:59:58",
     b"19991231235958".hex()),
    ("timestamp", "syntax 'C', length '23', ccsid '819'", "1999-12-31 23:59:58.12",
     b"1999-12-31-23.59.58.120".hex()),
]


def test_known_values(db):
    for type_name, options, value, expected in VALUES:
        assert written(db, type_name, options, value) == expected.upper(), (options, value)
        assert db.value(f"SELECT c::text = %s::{type_name}::text FROM ft", value), (options, value)


def test_empty_string_is_null_under_osb_defaults(db):
    for syntax, expected in [("C", "40404040"), ("V", "00000000"), ("varchar", "00000000")]:
        assert written(db, "text", {"syntax": syntax, "length": 4}, "") == expected
        assert db.column("SELECT c FROM ft") == [None]
        assert written(db, "text", {"syntax": syntax, "length": 4}, "", format="plain") == expected
        assert db.column("SELECT c FROM ft") == [""]


def test_session_styles_do_not_reach_the_file(db):
    db.execute("SET datestyle = 'SQL, DMY'; SET timezone = 'UTC'")
    options = {"syntax": "C", "length": 22, "ccsid": 819}
    data = written(db, "timestamptz", options, "2024-02-01 00:00+00")
    assert bytes.fromhex(data) == b"2024-02-01 00:00:00+00"
    assert db.value("SHOW datestyle") == "SQL, DMY"


def test_database_that_is_not_utf8(new_db):
    db = new_db(encoding="LATIN1")
    # In LATIN1 the second value has the bytes that the first has in UTF-8.
    for value in ["é", "Ã©", "plain ascii"]:
        expected = value.encode("cp037").ljust(12, b"\x40").hex().upper()
        assert written(db, "text", {"syntax": "C", "length": 12}, value) == expected


def test_toasted_values(db):
    path = db.table("ft", [("c", "text", {"syntax": "V", "length": 100000})], writable=True)
    db.execute("CREATE TABLE heap AS SELECT repeat('ab', n) AS c "
               "FROM (VALUES (2000), (50000)) v (n);"
               "INSERT INTO ft SELECT * FROM heap")
    assert path.read_bytes() == (b"\x81\x82" * 2000).ljust(100000, b"\0") + b"\x81\x82" * 50000
