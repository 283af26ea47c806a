"""DDS and DSPFFD, for a physical file's extract and for its journal."""

import struct
from datetime import date, datetime, time
from decimal import Decimal

import pytest

from support.layouts import (columns, dds, load, places, records, refusal, statement, table_options,
                             told)
from support.legacy_bytes import binary, packed, text, zoned
from support.outfile import Entry, Outfile

RECORD = dds("REC", kind="R")

# name, DDS from column 30, DSPFFD's WHFLDT to WHVARL, bytes, value
FIELDS = [
    ("CHARS", (3, "", ""), "A,0,0,37,,N", text("ab", 3), "ab"),
    ("GERMAN", (1, "A", "", "CCSID(273)"), "A,0,0,273,,N", b"\x4a", "Ä"),
    ("VARYING", (4, "A", "", "VARLEN(2)"), "A,0,0,37,,Y", b"\0\2" + text("a junk", 6)[:4], "a "),
    ("WIDE", (2, "G", "", "CCSID(13488)"), "G,0,0,13488,,N", "日 ".encode("utf-16-be"), "日"),
    ("VARWIDE", (2, "G", "", "CCSID(1200) VARLEN"), "G,0,0,1200,,Y", b"\0\1\0A\xff\xff", "A"),
    ("PACKED", (6, "", 2), "P,6,2,65535,,N", packed(-123456, 4), Decimal("-1234.56")),
    ("ZONED", (3, "S", 0), "S,3,0,65535,,N", zoned(-12, 3), -12),
    ("SMALL", (4, "B", 0), "B,4,0,65535,,N", binary(32767, 2), 32767),
    ("BIG", (10, "B", 2), "B,10,2,65535,,N", binary(5, 8), Decimal("0.05")),
    ("SINGLE", (9, "F", 2), "F,9,2,65535,,N", struct.pack(">f", 1.5), 1.5),
    ("DOUBLE", (17, "F", 2, "FLTPCN(*DOUBLE)"), "F,17,2,65535,,N", struct.pack(">d", 0.1), 0.1),
    ("ISO", ("", "L", ""), "L,0,0,37,*ISO,N", text("2024-02-29", 10), date(2024, 2, 29)),
    ("DMY", ("", "L", "", "DATFMT(*DMY) DATSEP('.')"), "L,0,0,37,*DMY,N", text("03.12.39", 8),
     date(2039, 12, 3)),
    ("JULIAN", ("", "L", "", "DATFMT(*JUL)"), "L,0,0,37,*JUL,N", text("40/060", 6),
     date(1940, 2, 29)),
    ("NOON", ("", "T", "", "TIMFMT(*USA)"), "T,0,0,37,*USA,N", text("12:30 PM", 8), time(12, 30)),
    ("STAMP", ("", "Z", ""), "Z,0,0,37,,N", text("2024-02-29-23.59.59.123456", 26),
     datetime(2024, 2, 29, 23, 59, 59, 123456)),
    ("HEX", (2, "H", ""), "H,0,0,65535,,N", b"\0\xff", b"\0\xff"),
    ("VARBIN", (2, "5", "", "VARLEN"), "5,0,0,65535,,Y", b"\0\1\7\7", b"\7"),
]
IMAGE = b"".join(field[3] for field in FIELDS)
VALUES = {field[0].lower(): field[4] for field in FIELDS}
HEADINGS = "WHFILE,WHRLEN,WHFLDE,WHFOBO,WHFLDB,WHFLDT,WHFLDD,WHFLDP,WHCSID,WHFMT,WHVARL\n"


def as_dspffd():
    rows, position = [], 1
    for name, _, cells, stored, _ in FIELDS:
        rows.append(f'"ACCOUNTS  ",{len(IMAGE)}  ,"{name:10}",{position},{len(stored)}.0,{cells}\n')
        position += len(stored)
    return HEADINGS + "".join(reversed(rows))


LAYOUTS = {"dds": RECORD + "".join(dds(field[0], *field[1]) for field in FIELDS)
           + dds("CHARS", kind="K", keywords="DESCEND"),
           "dspffd": as_dspffd()}


@pytest.mark.parametrize("kind", LAYOUTS)
def test_every_type_in_an_extract(db, kind):
    load(db, kind, LAYOUTS[kind], IMAGE)
    assert records(db) == [VALUES]
    assert table_options(db).items() >= {"format": "plain", "float_format": "ieee",
                                         "record_length": str(len(IMAGE))}.items()


@pytest.mark.parametrize("number", [1, 2, 3, 4, 5])
@pytest.mark.parametrize("kind", LAYOUTS)
def test_every_type_in_a_journal(db, kind, number):
    form = Outfile(number, entdtalen="*CALC")
    db.write("ACCOUNTS.JRN", form.build([Entry("R PT", IMAGE, "000001" + "0" * 12), Entry("C CM"),
                                         Entry("R PT", b"other", joobj="OTHER")]))
    db.execute(statement(kind, db.write("ACCOUNTS.PF", LAYOUTS[kind]),
                         filename=db.folder / "{table}.JRN", **form.options))
    added, committed = records(db, "accounts")
    assert added.items() >= {**VALUES, "packed": VALUES["packed"] if number < 3 else None,
                             "joseqn": 1, "joentt": "PT"}.items()
    assert committed.items() >= {**dict.fromkeys(VALUES), "joentt": "CM"}.items()


def test_a_journal_of_type_1_can_be_read_without_its_date_format(db):
    load(db, "dds", RECORD + dds("JOSEQN", 1), Outfile(1).build([Entry("R PT", b"\xc1")]),
         format="journal", outfilfmt="*TYPE1", object="ACCOUNTS")
    assert db.rows("SELECT joseqn, joseqn_2, jodate FROM t") == [("A", 1, "240301")]
    assert len(records(db)) == 1


def test_an_extract_cannot_show_its_nulls(db):
    layout = RECORD + dds("A", 1) + dds("B", 1, keywords="ALWNULL")
    load(db, "dds", layout)
    assert "An extract cannot show its nulls: a null in b" in told(db)
    load(db, "dds", layout, format="journal", outfilfmt="*TYPE2")
    assert "A *TYPE1 or *TYPE2 journal cannot show its nulls" in told(db)
    load(db, "dds", layout, format="journal", outfilfmt="*TYPE3")
    assert told(db) == ""


def test_references(db):
    db.write("FLDREF.PF", RECORD + dds("MONEY", 7, "P", 2) + dds("NAME", 5, keywords="CCSID(273)")
             + dds("TOTAL", "+2", ref=True, keywords="REFFLD(MONEY)"))
    db.write("fldref.dat", "its data, which is no source")
    db.write("OTHER-Dates.pf", RECORD + dds("DAY", "", "L", keywords="DATFMT(*YMD)"))
    load(db, "dds", dds(keywords="REF(*LIBL/FLDREF)") + RECORD + dds("NAME", "-1", ref=True)
         + dds("TOTAL", ref=True) + dds("SHOWN", "", "S", ref=True, keywords="REFFLD(TOTAL *SRC)")
         + dds("DUE", ref=True, keywords="ALIAS(DUE_DATE) REFFLD(+")
         + dds(keywords="    REC/DAY LIB/OTHER)"))
    assert places(db) == [("name", 0, 4), ("total", 4, 5), ("shown", 9, 9), ("due_date", 18, 8)]
    made = columns(db)
    assert (made["name"]["ccsid"], made["shown"]["type"], made["shown"]["syntax"],
            made["due_date"]["datetime_format"]) == ("273", "numeric(9,2)", "zoned", "*YMD")
    load(db, "dds", dds("COPY", kind="R", keywords="FORMAT(FLDREF)"))
    assert places(db) == [("money", 0, 4), ("name", 4, 5), ("total", 9, 5)]


def test_unconverted_text_is_bytes(db):
    load(db, "dds", dds(keywords="CCSID(65535)") + RECORD + dds("A", 2), b"\xc1\x40")
    assert db.value("SELECT a FROM t") == b"\xc1\x40" and "so it is bytea" in told(db)


@pytest.mark.parametrize("lines, why", [
    (dds("A", 1, keywords="VARLENN"), 'line 2: "VARLENN" is no keyword'),
    (dds("A", 1, keywords="TEXT('open"), "line 2: The keywords do not end"),
    (dds("A", 1, keywords="CCSID(37"), "line 2: CCSID has no closing parenthesis"),
    (dds("A", 1, keywords=" " * 36 + "VARLEN"), "line 2: A keyword stands past column 80"),
    (dds("A", 1, keywords="CCSID(7)"), "line 2: A has CCSID 7, which is not supported"),
    (dds("A", 1, "G"), "line 2: A is double-byte text, and CCSID 37 has none"),
    (dds("A", 1, "P", 0, "VARLEN"), "line 2: A has type P, which cannot be varying"),
    (dds("A", 1, keywords="DATFMT(*ISO)"), "line 2: A has a keyword that is not for type A"),
    (dds("A", "", "L", keywords="DATFMT(*HMS)"), "line 2: DATFMT(*HMS) is not valid"),
    (dds("A", 8, "L"), "line 2: A takes 10 bytes, not 8"),
    (dds("A", 10, "F", 0), "line 2: A has more digits than a single-precision field"),
    (dds("A", 64, "P", 0), "line 2: A cannot have type P with 33 bytes"),
    (dds("A", 1, "A", 0), "line 2: A has decimals"),
    (dds("A", 1, "Y"), 'line 2: "Y" in column 35'),
    (dds("A"), "line 2: A needs a length"),
    (dds("A", 32767), "line 2: A ends past byte 32766"),
    (dds("A", ref=True), "line 2: A is not defined earlier"),
    (dds("A", ref=True, keywords="REFFLD(A NONE)"), 'line 2: Cannot read "NONE": no file beside'),
    (dds("A", "1X"), "line 2: Columns 30-34 should hold a length"),
    (dds("A", 1, "P", "X"), "line 2: Columns 36-37"),
    (dds("ELEVENCHARS", 1), "line 2: Column 29 should be R or blank"),
    (dds("A", kind="K") + dds("B", 1), "line 3: A field follows the keys"),
    (dds("A", kind="S"), "line 2: Column 17 should be R, K or blank"),
    (dds("", 5), "line 2: An entry needs a name"),
    (dds(keywords="FORMAT(X)") + dds("A", 1), "line 1: A record with FORMAT can have no fields"),
    (dds(keywords="PFILE(BASE)"), "line 2: PFILE makes this a logical file"),
    (dds(keywords="VARLEN"), "line 2: VARLEN does not belong here"),
    (RECORD, "line 2: This is a second record format"),
    (dds("A", 1)[1:], "line 2: The line is not in DDS's columns"),
    ("\tA\t\tNAME\t5\n", "line 2: A tab"),
    ("", "line 1: The record format has no fields"),
], ids=lambda value: value.strip()[:40])
def test_dds_that_cannot_be_honoured(db, lines, why):
    assert refusal(db, "dds", RECORD + lines).startswith(why)


def test_one_dspffd_outfile_describes_many_files(db):
    rows = "B,3,Y,2,2,A,0,0,37,,N\nA,1,X,1,1,A,0,0,37,,N\nC,1,X,1,1,1,0,0,37,,N\n"
    layout = db.write("ffd.csv", HEADINGS + rows)
    assert "(table c), line 4: X has type" in db.error(statement("dspffd", layout)).message_detail
    db.execute(statement("dspffd", layout, "EXCEPT (c)"))
    assert (places(db, "a"), places(db, "b")) == ([("x", 0, 1)], [("y", 1, 2)])
    assert "line 2: No row describes the 1 bytes before this field" in told(db)


@pytest.mark.parametrize("row, why", [
    ("T,9,B,2,1.000,A,0,0,37,,N", 'line 3: WHFLDB is "1.000"'),
    ("T,9,B,1,1,A,0,0,37,,N", "line 3: The field overlaps that of line 2"),
    ("T,9,B,0,1,A,0,0,37,,N", "line 3: WHFOBO should be a position"),
    ("T,9,B,2,3,P,5,,37,,N", "line 3: WHFLDP is empty"),
    ("T,9,B,2,3,P,9,0,37,,N", "line 3: B cannot have type P with 3 bytes, 9 digits"),
    ("T,9,B,2,8,L,0,0,37,*WHO,N", 'line 3: WHFMT "*WHO" is no form of a date'),
    ("T,9,B,2,3,A,0,0,37,,TRUE", 'line 3: WHVARL is "TRUE"'),
    ("T,9,B,2,9,A,0,0,37,,N", "line 3: The fields take 10 bytes, but WHRLEN is 9"),
    ("T,8,B,2,1,A,0,0,37,,N", "line 3: WHRLEN is 8, but 9"),
    ("T,9,,2,1,A,0,0,37,,N", "line 3: WHFLDE, the field's name, is empty"),
    ("T,9,B,2,1,CHAR,0,0,37,,N", "line 3: WHFLDT should be one letter"),
    ("T,9,B,2", "line 3: The row has 4 cells under 11 headings"),
    ('T,9,"B,2,1,A,0,0,37,,N', "line 3: A quoted string is not closed"),
])
def test_dspffd_that_cannot_be_honoured(db, row, why):
    assert refusal(db, "dspffd", HEADINGS + "T,9,A,1,1,A,0,0,37,,N\n" + row).startswith(why)


def test_dspffd_needs_its_headings(db):
    row = "T,9,A,1,1,A,0,0,37,,N\n"
    assert "ADDCOLNAM" in refusal(db, "dspffd", row)
    assert "line 1: The heading WHVARL is missing" in refusal(
        db, "dspffd", HEADINGS.replace("WHVARL", "X") + row)
    assert "line 1: The heading WHFLDB comes twice" in refusal(
        db, "dspffd", HEADINGS.replace("WHFMT", "WHFLDB") + row)


@pytest.mark.parametrize("letter", "JOE")
def test_double_byte_text_needs_its_ccsid(db, letter):
    load(db, "dds", RECORD + dds("A", 4, letter))
    assert "A can hold double-byte text, which CCSID 37 would garble" in told(db)
    load(db, "dds", RECORD + dds("A", 4, letter), bytes.fromhex("0E45620F"), ccsid=930)
    assert (db.value("SELECT a FROM t"), told(db)) == ("日", "")


def test_types_that_only_sql_makes(db):
    load(db, "dspffd", HEADINGS + "T,9,D,1,8,6,16,0,0,,N\nT,9,B,9,1,8,0,0,37,,N\n",
         bytes.fromhex("2234000000000015 F1"))
    assert records(db) == [{"d": Decimal("1.5"), "b": True}]


def test_sources_that_could_be_either_of_two_files(db):
    for name in ("REF-One.pf", "REF-Two.pf"):
        db.write(name, RECORD + dds("A", 1))
    assert 'it could be "REF-One.pf" or "REF-Two.pf"' in refusal(
        db, "dds", dds("R", kind="R", keywords="FORMAT(REF)"))
