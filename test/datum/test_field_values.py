"""One field at a time: its bytes, and the value or the fault that the contract gives them."""

import datetime
import math
import random
import struct
from decimal import Decimal
from fractions import Fraction

import pytest

from support.legacy_bytes import osb_date


class Bad(str):
    """Words that the error must have."""


def e(string):
    return string.encode("cp037").hex()


# For each column type and options: the bytes in hex, and the value as text or a Bad.
CASES = [
    ("smallint", "syntax 'B'", {"00007FFF": "32767", "00008000": Bad("out of range"),
                                "FFFF8000": "-32768", "FFFF7FFF": Bad("out of range")}),
    ("bigint", "syntax 'B', sign 'unsigned'", {"7F" + "FF" * 7: str(2 ** 63 - 1),
                                               "FF" * 8: Bad("out of range")}),
    ("numeric", "syntax 'B', sign 'unsigned'", {"FF" * 16: str(2 ** 128 - 1)}),
    ("int", "syntax 'B', byte_order 'little'", {"FEFFFF": "-2", "010200": "513"}),
    ("numeric(7,2)", "syntax 'B'", {"FFFFFF9C": "-1.00", "00989680": Bad("out of range")}),
    ("int", "syntax 'P', decimals '-2'", {"123D": "-12300"}),
    ("int", "syntax 'P'", {"1A": "1", "1B": "-1", "1C": "1", "1D": "-1", "1E": "1", "1F": "1",
                           "0D": "0", "19": Bad("sign"), "AC": Bad("digit")}),
    ("int", "syntax 'P', sign 'unsigned'", {"1F": "1", "1C": "1", "1D": Bad("minus"),
                                            "0D": Bad("minus")}),
    ("int", "syntax 'P', blank_decimal 'zero'", {"4040": "0", "0000": "0", "4000": Bad("sign")}),
    ("int", "syntax 'zoned', blank_decimal 'null'", {"4040": None, "0000": None,
                                                     "F140": Bad("sign")}),
    ("numeric(5,3)", "syntax 'P', decimals '1'", {"123C": "12.300", "01000C": Bad("range")}),
    ("text", "syntax 'P', decimals '2'", {"005D": "-0.05", "000C": "0.00", "120C": "1.20"}),
    ("text", "syntax 'P', decimals '-2'", {"5D": "-500", "0C": "0"}),
    ("float8", "syntax 'P', decimals '1'", {"001C": "0.1"}),
    ("real", "syntax 'P', decimals '-63'", {"1C": Bad("out of range")}),
    ("int", "syntax 'zoned'", {"F1C2": "12", "F1D2": "-12", "F1B2": "-12", "C1F2": Bad("digit"),
                               "F140F2": Bad("digit"), "F1FA": Bad("digit"), "3132": Bad("ASCII")}),
    ("int", "syntax 'zoned', sign 'leading'", {"D1F2": "-12", "F1D2": Bad("digit")}),
    ("int", "syntax 'zoned', sign 'leading_separate'", {e("-12"): "-12", e("+ 2"): "2",
                                                        e("012"): Bad("sign")}),
    ("int", "syntax 'zoned', sign 'trailing_separate'", {e("12-"): "-12", e("12+"): "12"}),
    ("int", "syntax 'zoned', ccsid '819'", {b"1R".hex(): "-19", b"1y".hex(): "-19",
                                            b"1I".hex(): "19", b"1p".hex(): "-10",
                                            b"1S".hex(): Bad("sign")}),
    ("numeric", "syntax 'zoned', decimals '63'", {"F9" * 63 + "D9": "-9." + "9" * 63}),
    ("interval day", "syntax 'C'", {e("1 day"): "1 day", e("1 day 10:00"): Bad("rounded")}),
    ("timetz(0)", "syntax 'C'", {e("10:00+01"): "10:00:00+01", e("10:00:00.6+01"): Bad("rounded")}),
    ("money", "syntax 'C'", {e("$1,000.2"): "$1,000.20", e("1.239"): Bad("rounded")}),
    ("numeric(5,2)", "syntax 'C'", {e("***.**"): "0.00", e("******"): Bad("invalid number")}),
    ("int", "syntax 'bcd'", {"0099": "99", "009A": Bad("digit")}),
    ("numeric", "syntax 'F'", {"4019999A": "0.10000002384185791015625", "C1100000": "-1"}),
    ("numeric(5,2)", "syntax 'F'", {"40400000": "0.25", "4019999A": Bad("rounded")}),
    ("real", "syntax 'F'", {"7FFFFFFF": Bad("out of range"), "00100000": Bad("out of range")}),
    ("numeric", "syntax 'F', float_format 'ieee'", {"7FC00000": "NaN", "FF800000": "-Infinity"}),
    ("real", "syntax 'F', float_format 'ieee', byte_order 'little'", {"0000C03F": "1.5"}),
    ("numeric", "syntax 'decfloat'", {"A2300000000003D0": "-7.50", "7C00000000000000": "NaN",
                                      "F800000000000000": "-Infinity"}),
    ("numeric(3,1)", "syntax 'decfloat'", {"A2300000000003D0": "-7.5",
                                           "7800000000000000": Bad("out of range")}),
    ("numeric", "syntax 'C'", {e("-1,234.50"): "-1234.50", e(" 12.5- "): "-12.5", e("   "): None,
                               e("12.50CR"): "-12.50", e("$**1,000"): "1000", e("+ .5"): "0.5",
                               e("-0"): "0", e("12,34"): Bad("invalid number"),
                               e("1234,567"): Bad("invalid number"), e("1.234,5"): Bad("number"),
                               e("-1-"): Bad("number"), e("1 2"): Bad("number"),
                               e("-"): Bad("number"), e("1,234,"): Bad("number")}),
    ("numeric(6,2)", "syntax 'C'", {e("125"): "125.00", e("1.250"): "1.25",
                                    e("1.255"): Bad("rounded"), e("10000"): Bad("range")}),
    ("numeric(6,2)", "syntax 'C', decimals '2'", {e("125"): "1.25", e("12.5"): "12.50"}),
    ("int", "syntax 'C'", {e("7.0"): "7", e("7.5"): Bad("rounded")}),
    ("boolean", "syntax 'C'", {e("Y"): "true", e("n"): "false", e("1"): "true", e("F "): "false",
                               "00": None, e("X"): Bad("boolean"), e("NY"): Bad("boolean")}),
    ("text", "syntax 'C'", {e(" a ") + "0040": " a", "C100C2": Bad("X'00'"), "05C1": "\tA"}),
    ("text", "syntax 'V'", {e("a  ") + "00": "a  ", "0002C1C2": Bad("varchar")}),
    ("text", "syntax 'C', invalid_text 'replace'", {"C100C2": "A\ufffdB"}),
    ("text", "syntax 'C', ccsid '1208'", {"E282AC20": "€", "E28220": Bad("CCSID 1208"),
                                          "EDA080": Bad("invalid character")}),
    ("text", "syntax 'C', ccsid '1208', invalid_text 'replace'", {"41FF42": "A\ufffdB"}),
    ("text", "syntax 'C', ccsid '367', invalid_text 'replace'", {"4180": "A\ufffd"}),
    ("text", "syntax 'C', ccsid 'IBM-1140'", {"9F": "€"}),
    ("text", "syntax 'C', ccsid 'cp1200'", {"004120000020": "A\u2000"}),
    ("text", "syntax 'W', ccsid '930'", {"0E45620FC10000": "日A", "0E45": Bad("character")}),
    ("text", "syntax 'UN'", {"D83DDE000000": "😀", "D83D0041": Bad("character"),
                             "41000000": "\u4100"}),
    ("text", "syntax 'UN', byte_order 'little'", {"41000000": "A"}),
    ("text", "syntax 'graphic', ccsid '930'", {"456245664040": "日本", "40404562": "\u3000日"}),
    ("text", "syntax 'graphic', ccsid '300'", {"45624040": "日"}),
    ("text", "syntax 'graphic', ccsid '16684'", {"45624040": "日"}),
    ("text", "syntax 'varchar'", {"0002C140FF": "A ", "0004C1C2C3": Bad("length prefix")}),
    ("text", "syntax 'varchar', byte_order 'little'", {"0100C1FF": "A"}),
    ("varchar(2)", "syntax 'V'", {e("éé") + "00": "éé", e("ab "): Bad("too long")}),
    ("char(2)", "syntax 'V'", {e("ab "): "ab", e("abc"): Bad("too long")}),
    ("name", "syntax 'C'", {e("x" * 63): "x" * 63, e("x" * 64): Bad("too long")}),
    ("inet", "syntax 'C'", {e("192.0.2.1 "): "192.0.2.1/32", e("x"): Bad("invalid input")}),
    ("bytea", "syntax 'RD'", {"00000006ABCDFF": "\\xabcd", "00000003AB": Bad("length prefix"),
                              "00000006AB": Bad("length prefix")}),
    ("bytea", "syntax 'bytes'", {"004000": "\\x004000"}),
    ("date", "syntax 'B'", {"002CB25D": Bad("out of range"), "FFF4F714": "0001-01-01 BC",
                            "FFF4F713": Bad("out of range")}),
    ("date", "syntax 'C'", {e("2024-02-29"): "2024-02-29", e("2024/02/29 "): "2024-02-29",
                            e("20240229"): "2024-02-29", e("2023-02-29"): Bad("out of range"),
                            e("29.02.2024"): Bad("form"), e("2024-02-29-01"): Bad("form"),
                            e("          "): None}),
    ("date", "syntax 'C', datetime_format 'DD.MM.YYYY'", {e("03/12/2020"): Bad("form")}),
    ("date", "syntax 'C', datetime_format '*mdy'", {e("12/31/39"): "2039-12-31",
                                                    e("01-01-40"): "1940-01-01"}),
    ("date", "syntax 'C', datetime_format 'JUL'", {e("24/366"): "2024-12-31",
                                                   e("23/366"): Bad("range"),
                                                   e("23/000"): Bad("range")}),
    ("date", "syntax 'C', datetime_format '*USA'", {e("02/03/2004"): "2004-02-03"}),
    ("date", "syntax 'P', datetime_format 'CYYMMDD'", {
        "0991231C": "1999-12-31", "1240229F": "2024-02-29", "1240229D": Bad("form"),
        "0000000C": Bad("null_equivalent")}),
    ("date", "syntax 'P', datetime_format '*DMY'", {"0010299C": "1999-02-01"}),
    ("date", "syntax 'B', datetime_format 'YYYYDDD'", {f"{2024060:08x}": "2024-02-29"}),
    ("time", "syntax 'C'", {e("24.00.00"): "24:00:00", e("24.00.01"): Bad("range"),
                            e("10:30"): "10:30:00", e("10:60:00"): Bad("range"),
                            e("10:30-05"): Bad("form")}),
    ("time", "syntax 'C', datetime_format '*USA'", {
        e("01:30 PM"): "13:30:00", e("12:00 PM"): "12:00:00", e("12:01 AM"): "00:01:00",
        e("12:00 AM"): "24:00:00", e("00:00 AM"): "00:00:00", e("13:00 PM"): Bad("range")}),
    ("time", "syntax 'zoned', datetime_format 'HHMISSFF'", {e("010203045"): "01:02:03.045"}),
    ("time", "syntax 'P', datetime_format 'HHMISSFF'", {"001020304C": "01:02:03.04",
                                                        "101020304C": Bad("form")}),
    ("timestamp", "syntax 'C'", {
        e("2024-02-29-23.59.59.123456"): "2024-02-29 23:59:59.123456",
        e("2024-02-29T23:59:59.123456789"): "2024-02-29 23:59:59.123456",
        e("2024-02-29-24.00.00"): "2024-03-01 00:00:00", e("2024-02-29"): "2024-02-29 00:00:00",
        e("2024-02-29 23:59:59-0500"): Bad("form"),
        e("2024-02-29 23:59:59+050000"): Bad("form")}),
    ("timestamp(3)", "syntax 'C'", {e("2024-02-29-23.59.59.123000"): "2024-02-29 23:59:59.123",
                                    e("2024-02-29-23.59.59.123400"): Bad("rounded")}),
    ("timestamp", "syntax 'P', datetime_format 'YYYYMMDDHHMISSFF'", {
        "020240229235959123456C": "2024-02-29 23:59:59.123456"}),
]


@pytest.mark.parametrize("type_name, options, fields", CASES,
                         ids=[f"{case[0]} {case[1]}" for case in CASES])
def test_value_or_fault(db, type_name, options, fields):
    for field, expected in fields.items():
        data = bytes.fromhex(field)
        db.table("t", [("v", type_name, f"{options}, length '{len(data)}'")], data,
                 record_format="fixed")
        if isinstance(expected, Bad):
            error = db.error("SELECT v FROM t")
            assert expected in f"{error.message_primary} {error.message_hint}", field
            assert error.sqlstate.startswith("22")
            assert field.upper() in error.message_detail
        else:
            assert db.value("SELECT v::text FROM t") == expected, field


def test_osb_dates_agree_with_the_calendar(db):
    days = [datetime.date.fromordinal(n) for n in range(1, datetime.date.max.toordinal(), 367)]
    db.table("t", [("days", "date", "syntax 'B', length '4'"),
                   ("iso", "date", "syntax 'C', length '10'"),
                   ("julian", "date", "syntax 'zoned', length '7', datetime_format 'YYYYDDD'")],
             b"".join(osb_date(d) + f"{d}{d.year:04}{d:%j}".encode("cp037") for d in days))
    assert db.rows("SELECT * FROM t") == [(day,) * 3 for day in days]


@pytest.mark.parametrize("length", [4, 8, 16])
def test_hex_floats_are_exact_or_nearest(db, length):
    chance = random.Random(length)
    fields = [chance.randbytes(length) for _ in range(500)]
    db.table("t", [(name, name, f"syntax 'F', length '{length}', offset '0'")
                   for name in ("numeric", "float8")], b"".join(fields), record_format="fixed")
    for field, (exact, nearest) in zip(fields, db.rows("SELECT * FROM t"), strict=True):
        digits = field[1:8] + field[9:]
        value = (Fraction(int.from_bytes(digits, "big"), 256 ** len(digits))
                 * Fraction(16) ** (field[0] % 128 - 64) * (-1 if field[0] > 127 else 1))
        assert (Fraction(exact), nearest) == (value, float(value))


@pytest.mark.parametrize("code, type_name", [(">f", "real"), (">d", "float8")])
def test_ieee_floats_are_exact(db, code, type_name):
    chance = random.Random(1)
    length = struct.calcsize(code)
    fields = [chance.randbytes(length) for _ in range(500)] + [b"\1".rjust(length, b"\0")]
    fields = [field for field in fields if math.isfinite(*struct.unpack(code, field))]
    options = f"syntax 'F', length '{length}', offset '0'"
    db.table("t", [("n", "numeric", options), ("f", type_name, options)], b"".join(fields),
             float_format="ieee", record_format="fixed")
    assert db.rows("SELECT n, f::float8 FROM t") == [
        (Decimal(value), value) for field in fields for value in struct.unpack(code, field)]


@pytest.mark.parametrize("ccsid", range(1250, 1259))
def test_windows_pages_have_the_euro_sign(db, ccsid):
    characters = bytes(range(0x80, 0x100)).decode(f"cp{ccsid}", "ignore")
    data = characters.encode(f"cp{ccsid}")
    db.table("t", [("v", "text", {"syntax": "C", "length": len(data), "ccsid": ccsid})], data)
    assert "€" in characters and db.value("SELECT v FROM t") == characters


@pytest.mark.parametrize("column", [
    ("timestamptz(0)", {"constant": "2024-01-02 23:59:59.6"}), ("name", {"constant": "n" * 64}),
    ("int2vector", {"syntax": "B", "length": 1, "occurs": 1})])
def test_columns_that_would_not_hold_their_value(db, column):
    db.table("t", [("c", *column)], b"\1", record_length=1)
    assert db.error("SELECT * FROM t").sqlstate in ("42P16", "42804")
