"""OSB control cards."""

import gzip
from datetime import date
from decimal import Decimal

import pytest

from support.layouts import (columns, h_card, i_card, input_card, load, places, refusal, statement,
                             table_card, table_options, told, v_card)
from support.legacy_bytes import binary, blocks, osb_date, packed, segments, text


def test_an_unload_deck_with_every_syntax(db):
    deck = (table_card("STOCK") + h_card("QTY", "B", 2, semantic="C")
            + h_card("PRICE", "P", 4, 2, "Q") + h_card("SOLD", "B", 4, semantic="D")
            + h_card("LIVE", "C", 1, semantic="L") + h_card("NOTE", "V", 4, semantic="S")
            + h_card("RATIO", "F", 4) + h_card("LABEL", "UN", 4) + h_card("RAW", "RD", 6)
            + h_card("KANJI", "W", 4) + "S 001 anything that tunes the load\n"
            + h_card("REGION", "C", 2, kind="P"))
    values = (text("NW", 2) + binary(-7, 2) + packed(12345, 4) + osb_date(date(2000, 1, 1))
              + text("Y", 1) + text("a ", 4, b"\0")
              + bytes.fromhex("C276A000 00E40000 00000006ABCD") + text("w", 4, b"\0"))
    nulls = bytes.fromhex("4040 8000 9999999B 80000000 40") + bytes(22)
    db.execute(statement("cards", db.write("any.name", deck),
                         filename=db.write("STOCK.dat", values + nulls).parent / "{table}.dat"))
    assert [(name, column["type"]) for name, column in columns(db, "stock").items()] == [
        ("region", "text"), ("qty", "smallint"), ("price", "numeric(7,2)"), ("sold", "date"),
        ("live", "boolean"), ("note", "text"), ("ratio", "double precision"), ("label", "text"),
        ("raw", "bytea"), ("kanji", "text")]
    assert db.rows("SELECT * FROM stock") == [
        ("NW", -7, Decimal("123.45"), date(2000, 1, 1), True, "a ", -118.625, "ä", b"\xab\xcd",
         "w"),
        (None,) * 10]


def test_a_load_deck_takes_the_bytes_from_i_cards_and_the_meaning_from_h_cards(db):
    deck = (input_card("F") + i_card("DUE", "B", 2) + i_card("", "C", 3) + i_card("SUM", "P", 2, 1)
            + table_card("BILLS") + h_card("SUM", "P", 8, 2) + h_card("DUE", "B", 4, semantic="D")
            + h_card("UNFED", "C", 1) + h_card("RATE", "P", 3, 2) + h_card("WHY", "V", 99)
            + h_card("SINCE", "B", 4, semantic="D") + v_card("RATE", "-1.5")
            + v_card("WHY", "it's") + v_card("WHY", "long", 1) + v_card("SINCE", "2001-02-03"))
    load(db, "cards", deck, osb_date(date(1999, 5, 6), 2) + b"\xff" * 3 + packed(-123, 2))
    assert places(db) == [("due", 0, 2), ("sum", 5, 2)]
    assert db.rows("SELECT * FROM t") == [
        (date(1999, 5, 6), Decimal("-12.3"), Decimal("-1.50"), "it's".ljust(50) + "long",
         date(2001, 2, 3))]
    assert "line 8: UNFED is left out" in told(db)


def test_null_equivalents(db):
    deck = (h_card("A", "B", 2, null="HIGHVALUE") + h_card("B", "P", 2, null="NOVALUE")
            + h_card("C", "P", 2, null="-1") + h_card("D", "P", 2, 1, null="9.9"))
    load(db, "cards", deck, bytes.fromhex("7FFF 999B 001D 099C  8000 001C 999B 009C"))
    assert db.rows("SELECT * FROM t") == [(None, -999, None, None),
                                          (-32768, 1, -999, Decimal("0.9"))]
    assert "line 4: The null-equivalent of D is taken as the value 9.9" in told(db)


@pytest.mark.parametrize("syntax, length, type_name", [
    ("B", 2, "smallint"), ("B", 3, "integer"), ("B", 5, "bigint"), ("B", 8, "bigint"),
    ("B", 9, "numeric(22,0)"), ("P", 2, "smallint"), ("P", 3, "integer"), ("P", 5, "integer"),
    ("P", 6, "bigint"), ("P", 9, "bigint"), ("P", 10, "numeric(19,0)")])
def test_whole_numbers_get_the_smallest_type_that_holds_them(db, syntax, length, type_name):
    most = 2 ** (8 * length - 1) - 1 if syntax == "B" else 10 ** (2 * length - 1) - 1
    load(db, "cards", h_card("N", syntax, length),
         (binary if syntax == "B" else packed)(most, length))
    assert (columns(db)["n"]["type"], db.value("SELECT n FROM t")) == (type_name, most)


def test_the_character_set_suggests_a_ccsid(db):
    field, data = h_card("NAME", "C", 1), "Ä".encode("cp273")
    load(db, "cards", table_card("T", "DEUT") + field, data)
    assert db.value("SELECT name FROM t") == "Ä"
    assert "DEUT is taken as CCSID 273" in told(db)
    load(db, "cards", table_card("T", "DEUT") + field, data, ccsid=37)
    assert (db.value("SELECT name FROM t"), told(db)) == ("¢", "")
    load(db, "cards", table_card("T", "MARS") + field, data)
    assert "WARNING" in told(db) and "MARS is not known" in told(db)


FRAMINGS = {
    "fixed": (b"".join, {"record_format": "fixed"}),
    "rdw": (lambda rows: b"".join(segments(row, 99)[0] for row in rows), {"record_format": "rdw"}),
    "bdw": (lambda rows: blocks([segments(row, 99)[0] for row in rows], 40),
            {"record_format": "bdw"}),
    "little": (lambda rows: b"".join(segments(row, 99, little=True, includes_self=False)[0]
                                     for row in rows),
               {"record_format": "rdw", "rdw_byte_order": "little", "rdw_includes_self": "false"}),
    "lines": (lambda rows: b"".join(row + b"\x15" for row in rows), {"record_format": "lines"}),
}


@pytest.mark.parametrize("count", [1, 12])
@pytest.mark.parametrize("framing", FRAMINGS)
def test_the_data_shows_the_framing(db, framing, count):
    frame, options = FRAMINGS[framing]
    names = [f"ROW {n}" for n in range(count)]
    data = frame([text(name, 8) for name in names])
    for deck in (h_card("NAME", "C", 8), input_card("V") + i_card("NAME", "C", 8)):
        for file, content in (("t.dat", data), ("t.gz", gzip.compress(data))):
            path = db.write(file, content)
            load(db, "cards", deck, filename=path)
            assert table_options(db) == {"filename": str(path), "record_length": "8", **options}
            assert (db.column("SELECT name FROM t"), told(db)) == (names, "")


def test_a_framing_that_cannot_be_found_is_left_open_with_a_warning(db):
    deck = h_card("NAME", "C", 8)
    load(db, "cards", deck, text("NINE", 9))
    assert "Records of 8 bytes do not fit" in told(db) and "record_format" not in table_options(db)
    load(db, "cards", deck, filename=db.folder / "later.dat")
    assert "is missing, unreadable or empty" in told(db)
    load(db, "cards", deck, text("NINE", 9), record_format="rdw")
    assert (told(db), table_options(db)["record_format"]) == ("", "rdw")


def test_files_of_one_pattern_must_be_framed_alike(db):
    for framing in ("fixed", "rdw"):
        db.write(f"{framing}.dat", FRAMINGS[framing][0]([text("A", 8)]))
    assert "are framed differently" in refusal(db, "cards", h_card("NAME", "C", 8),
                                               filename=db.folder / "*.dat")


@pytest.mark.parametrize("cards, why", [
    (" " + h_card("A", "C", 1), "line 2: This is no control card"),
    (h_card("A", "C", 1).replace(" C", "C "), "line 2: Column 47 should be blank"),
    (h_card("A", "C", 1).replace("    ", "\t"), "line 2: A tab"),
    (h_card("A", "X", 1), "line 2: The syntax should be"),
    (h_card("A", "F", 12), "line 2: Syntax F cannot have length 12"),
    (h_card("A", "B", 2, 1), "line 2: Only syntax P has decimals"),
    (h_card("A", "P", 2, 4), "line 2: A packed field of 2 bytes cannot have 4 decimals"),
    (h_card("A", "P", 2, semantic="Z"), "line 2: The semantic type"),
    (h_card("A", "P", 2, null="LOW"), 'line 2: The null-equivalent "LOW"'),
    (h_card("A", "C", 2, null="0"), "line 2: The null-equivalent 0 needs syntax B or P"),
    (h_card("A", "C", 1, kind="X"), "line 2: Column 7 of an H card"),
    (h_card("", "C", 1), "line 2: Columns 9-24"),
    ("H 002" + h_card("A", "C", 1)[5:] + "H 001" + h_card("B", "C", 1)[5:],
     "line 3: Sequence number 1 follows 2"),
    (table_card("OTHER"), "line 2: This is a second table"),
    (input_card("U"), "line 2: The record format"),
    (i_card("B", "C", 1) + h_card("A", "C", 1), "line 2: No H card describes B"),
    (i_card("", "C", 1), "line 2: No I card names a table field"),
    (i_card("A", "P", 3) + h_card("A", "P", 3, 2), "line 2: The table gives A 2 decimals"),
    (i_card("A", "C", 1) + v_card("A", "x"), "line 2: A is fed both"),
    (h_card("A", "P", 3, 1) + v_card("A", "1.25"), "line 3: The value of A should be a number"),
    (v_card("A", "x") + v_card("A", "y", 2), "line 3: The value of A should go on with"),
    (h_card("A", "C", 9999) * 105, "line 106: The record is longer than 1 MiB"),
    (h_card("A", "C", 1).replace("   1", "   X"), "line 2: Columns 49-52"),
    (h_card("A", "P", 1, "X"), "line 2: Columns 54-55"),
    (h_card("A", "C", 1).rstrip().ljust(80) + "X", "line 2: The card is longer than 80 columns"),
    (input_card() * 2, "line 3: This is a second input record"),
    (v_card("", "x"), "line 2: Columns 3-18"),
    (v_card("A", "x", 6), "line 2: The continuation number"),
    (h_card("A", "C", 1) + v_card("B", "x"), "line 3: No H card describes B"),
    (h_card("A", "C", 1, semantic="L") + v_card("A", "T"), "line 3: The value of A should be Y or"),
    (h_card("A", "B", 4, semantic="D") + v_card("A", "01/02/2003"),
     "line 3: The value of A should be a date"),
    ("", "No card describes a field"),
], ids=lambda value: value[:40].strip())
def test_what_cannot_be_honoured_is_refused_with_its_line(db, cards, why):
    assert refusal(db, "cards", table_card("T") + cards).startswith(why)


def test_cards_that_say_fixed_overrule_the_servers_default(db):
    db.execute("ALTER SERVER legacy OPTIONS (record_format 'rdw', format 'plain')")
    load(db, "cards", input_card("F") + i_card("A", "C", 1), b"\xc1\x40")
    assert db.column("SELECT a FROM t") == ["A", None]


def test_what_is_left_as_it_is_stored_or_left_out_is_told(db):
    load(db, "cards", h_card("A", "P", 4, semantic="D") + h_card("B", "C", 1) + v_card("B", ""))
    assert list(columns(db)) == ["a"]
    assert "line 1: A is a date, but" in told(db) and "line 3: B is left out" in told(db)


@pytest.mark.parametrize("field, most, beyond", [
    (("B", 2), "-32768", "-32769"), (("P", 5), "2147483647", "2147483648"),
    (("B", 8), str(2 ** 63 - 1), str(2 ** 63)), (("P", 2, 1), "99.9", "100"),
    (("P", 10), "9" * 19, "1" + "0" * 19), (("F", 4), "3" + "0" * 38, "4" + "0" * 38),
    (("B", 4, "", "D"), "2024-02-29", "2023-02-29"),
    (("B", 4, "", "D"), "0001-01-01", "0000-01-01")])
def test_a_constant_must_be_in_its_types_range(db, field, most, beyond):
    deck = h_card("A", "C", 1) + h_card("K", *field)
    load(db, "cards", deck + v_card("K", most), text("A", 1), float_format="ieee")
    assert db.value("SELECT k = %s FROM t", most)
    assert refusal(db, "cards", deck + v_card("K", beyond), float_format="ieee").startswith(
        f"line 3: The value {beyond} is out of range")


@pytest.mark.parametrize("field, stored, held, not_held", [
    (("P", 2, 1), packed(999, 2), "99.9", "999"), (("P", 2, 1), packed(5, 2), "0.50", "0.55"),
    (("B", 1), binary(-128, 1), "-128", "128")])
def test_a_null_equivalent_that_the_field_cannot_hold(db, field, stored, held, not_held):
    load(db, "cards", h_card("A", *field, null=held), stored)
    assert db.value("SELECT a FROM t") is None
    load(db, "cards", h_card("A", *field, null=not_held), stored)
    assert "A cannot hold its null-equivalent" in told(db)
    assert db.value("SELECT a = %s FROM t", held)
