"""Every null-equivalent reads as NULL at every length, and its neighbours read as values."""

import pytest

from support.legacy_bytes import binary, packed, text


def read(db, type_name, options, fields, **table):
    """Each field's value as text, which the scan and obs_decode must agree on."""
    db.table("t", [("v", type_name, {**options, "length": len(fields[0])})], b"".join(fields),
             record_format="fixed", **table)
    scanned = db.column("SELECT v::text FROM t")
    assert scanned == db.column(
        "SELECT (obs_decode(NULL::t, field)).v::text FROM unnest(%s) AS field", fields)
    return scanned


def test_binary(db):
    for length in range(1, 17):
        low, high = -2 ** (8 * length - 1), 2 ** (8 * length - 1) - 1
        numbers = [low, low + 1, -1, 0, high - 1, high]
        fields = [binary(n, length) for n in numbers]
        for item, nulls in [(None, [low]), ("lowest", [low]), ("HIGHVALUE", [high]),
                            ("highest, lowest", [low, high]), ("novalue", []), ("-1", [-1]),
                            ("0", [0]), ("0xFF", [-1]), ("0x" + fields[1].hex(), [low + 1])]:
            expected = [None if n in nulls else str(n) for n in numbers]
            options = {"syntax": "B", "null_equivalent": item}
            assert read(db, "numeric", options, fields) == expected
            if item in (None, "highest, lowest"):
                assert read(db, "numeric", options, [f[::-1] for f in fields],
                            byte_order="little") == expected


def test_packed(db):
    for length in range(1, 33):
        nines = 10 ** (2 * length - 1) - 1
        cases = [(-nines, "B"), (-nines, "D"), (-nines + 1, "B"), (nines, "A"), (nines, "C"),
                 (nines, "F"), (nines - 1, "A"), (0, "C"), (0, "D"), (0, "F")]
        fields = [packed(n, length, sign) for n, sign in cases]
        for item, nulls in [(None, [0]), ("highvalue", [3]), ("novalue", []), ("0", [7, 8, 9]),
                            (str(nines), [3, 4, 5]), ("lowest, highest", [0, 3])]:
            assert read(db, "numeric", {"syntax": "P", "null_equivalent": item}, fields) == [
                None if i in nulls else str(n) for i, (n, _) in enumerate(cases)]


@pytest.mark.parametrize("length", [*range(1, 70), 255, 256, 4096, 4097])
def test_text(db, length):
    blanks, zeros, letter = b"\x40" * length, bytes(length), text("A", length, b"\0")
    fields = [blanks, zeros, letter]
    assert read(db, "text", {"syntax": "C"}, fields) == [None, "", "A"]
    for syntax in "VW":
        assert read(db, "text", {"syntax": syntax}, fields) == [" " * length, None, "A"]
    assert read(db, "text", {"syntax": "C"}, fields, format="plain") == ["", "", "A"]
    assert read(db, "text", {"syntax": "C", "null_equivalent": "0x00"}, fields) == ["", None, "A"]


def test_unicode_and_raw_data(db):
    for units in range(1, 20):
        fields = [bytes(2 * units), b"\0 " * units, b"\0A".ljust(2 * units, b"\0")]
        assert read(db, "text", {"syntax": "UN"}, fields) == [None, " " * units, "A"]
        assert read(db, "text", {"syntax": "graphic"}, fields) == ["", None, "A"]
    for length in range(5, 40):
        fields = [start.ljust(length, b"\0") for start in (b"", b"\0\0\0\4", b"\0\0\0\5")]
        assert read(db, "bytea", {"syntax": "RD"}, fields) == [None, "\\x", "\\x00"]


@pytest.mark.parametrize("length", [4, 8, 16])
def test_floats(db, length):
    fields = [bytes.fromhex(start).ljust(length, b"\0") for start in ("00", "40", "4110")]
    assert read(db, "float8", {"syntax": "F"}, fields) == [None, "0", "1"]
    assert read(db, "float8", {"syntax": "F", "null_equivalent": "novalue"}, fields) == list("001")
    assert read(db, "float8", {"syntax": "F", "null_equivalent": "1"}, fields) == ["0", "0", None]


@pytest.mark.parametrize("type_name, syntax, one, value", [
    ("text", "varchar", "0001 40FF", " "), ("text", "vargraphic", "0001 0020", " "),
    ("bytea", "varbytes", "0001 00FF", "\\x00")])
def test_count_of_zero(db, type_name, syntax, one, value):
    fields = [bytes.fromhex("0000 FFFF"), bytes.fromhex(one)]
    assert read(db, type_name, {"syntax": syntax}, fields) == [None, value]
    assert read(db, type_name, {"syntax": syntax}, fields, format="plain")[0] in ("", "\\x")


def test_dates(db):
    short = [bytes.fromhex(field) for field in ("8000", "8001", "FFFF", "1C89")]
    later = ["1890-04-15", "1979-12-31", "2000-01-01"]
    assert read(db, "date", {"syntax": "B"}, short) == [None, *later]
    assert read(db, "date", {"syntax": "B", "null_equivalent": "novalue"}, short) == [
        "1890-04-14", *later]
    assert read(db, "date", {"syntax": "B", "null_equivalent": "-1"}, short)[2] is None
    long = [bytes.fromhex(field) for field in ("80000000", "FFFF8000", "002CB25C")]
    assert read(db, "date", {"syntax": "B"}, long) == [None, "1890-04-14", "9999-12-31"]


def test_a_number_is_compared_with_decimals_and_before_it_is_a_date(db):
    assert read(db, "numeric(5,2)", {"syntax": "P", "null_equivalent": "999.99, -1"},
                [packed(n, 3) for n in (99999, -100, -1)]) == [None, None, "-0.01"]
    for syntax in ("zoned", "C"):
        options = {"syntax": syntax, "datetime_format": "YYYYMMDD", "null_equivalent": "0,99999999"}
        fields = [text(digits, 8) for digits in ("00000000", "99999999", "20240229")]
        assert read(db, "date", options, fields) == [None, None, "2024-02-29"]


def test_unsigned_and_plain_fields_have_none(db):
    assert read(db, "int", {"syntax": "B", "sign": "unsigned"}, [b"\x80\0"]) == ["32768"]
    assert read(db, "int", {"syntax": "B"}, [b"\x80\0"], format="plain") == ["-32768"]
    assert read(db, "int", {"syntax": "P"}, [b"\x99\x9b"], format="plain") == ["-999"]


def test_strict_decimals_spares_null_equivalents(db):
    assert read(db, "int", {"syntax": "P", "null_equivalent": "lowest, highest"},
                [b"\x9b", b"\x9a", b"\x9d"], strict_decimals=True) == [None, None, "-9"]
