"""What copybooks mean beyond their clauses, and what an import must not leave unsaid."""

from decimal import Decimal

import pytest

from support.layouts import (cobol, columns, h_card, load, records, refusal, table_options, told)
from support.legacy_bytes import binary, segments, text
from support.outfile import Entry, Outfile

VARCHAR = ["49 NM-LEN PIC S9(4) COMP.", "49 NM-TEXT PIC X(6)."]
ALFRED = text("ALFRED", 6)


@pytest.mark.parametrize("entries, stored, value", [
    (VARCHAR, binary(2, 2) + ALFRED, "AL"),
    (["01 R.", "10 NM.", *VARCHAR], binary(0, 2) + ALFRED, ""),
    (["10 NM.", "49 N PIC S9(9) COMP-5.", "49 NM-TEXT PIC X(6)."], binary(3, 4) + ALFRED, "ALF"),
    (["49 ID PIC X.", *VARCHAR, "49 Z PIC X."], b"\xc1" + binary(2, 2) + ALFRED + b"\xc1", "AL"),
    ([VARCHAR[0], "49 RAW REDEFINES NM-LEN PIC XX.", VARCHAR[1]], binary(2, 2) + ALFRED, "AL"),
    ([VARCHAR[0], "49 NM-TEXT PIC N(2) NATIONAL."], bytes.fromhex("0001 65E5 672C"), "日"),
    ([VARCHAR[0], "49 NM-TEXT PIC G(2) DISPLAY-1."], bytes.fromhex("0001 4562 4566"), "日"),
    (["10 NM OCCURS 2.", *VARCHAR], binary(2, 2) + ALFRED + binary(4, 2) + ALFRED, ["AL", "ALFR"]),
])
def test_a_level_49_pair_is_text_of_its_length(db, entries, stored, value):
    load(db, "copybook", cobol(*entries), stored, ccsid=930 if "G(" in entries[-1] else None)
    assert db.value("SELECT nm_text FROM t") == value


def test_level_49_pairs_find_their_own_counts(db):
    pair = ["49 LEN PIC S9(4) COMP.", "49 TXT PIC X(6)."]
    record = b"\xf1" + binary(1, 2) + ALFRED + binary(3, 2) + ALFRED
    load(db, "copybook", cobol("05 N PIC 9.", "05 A OCCURS 0 TO 3 DEPENDING N.", *pair, "05 B.",
                               *pair), segments(record, 99)[0], record_format="rdw")
    assert records(db) == [{"n": 1, "a_len": [1], "a_txt": ["A"], "b_len": 3, "b_txt": "ALF"}]


def test_a_level_49_pair_is_written_with_its_count(db):
    load(db, "copybook", cobol(*VARCHAR), b"", writable=True)
    db.execute("INSERT INTO t (nm_text) VALUES ('AL')")
    assert (db.folder / "t.dat").read_bytes() == binary(2, 2) + text("AL", 6)


def test_a_level_49_pair_has_one_null_indicator_in_a_journal(db):
    form, image = Outfile(3), binary(2, 2) + ALFRED + b"\xc1"
    load(db, "copybook", cobol("05 NM.", *VARCHAR, "05 Z PIC X."),
         form.build([Entry("R PT", image, "01"), Entry("R PT", image, "10")]), object="ACCOUNTS",
         **form.options)
    assert db.rows("SELECT nm_len, nm_text, z FROM t") == [(2, "AL", None), (None, None, "A")]


@pytest.mark.parametrize("entries, doubted", [
    (["10 NM-LEN PIC S9(4) COMP.", "10 NM-TEXT PIC X(6)."], True),
    (["49 NM-LEN PIC S9(3) COMP-3.", VARCHAR[1]], True),
    (["49 FILLER PIC S9(4) COMP.", VARCHAR[1]], True),
    (["10 ID PIC S9(4) COMP.", "10 NM-TEXT PIC X(6)."], False),
    (["49 ID PIC S9(4) COMP.", "49 NM-TEXT PIC X(5).", "49 Z PIC X."], False),
])
def test_what_only_resembles_a_level_49_pair_keeps_its_width(db, entries, doubted):
    load(db, "copybook", cobol(*entries), b"\x00\x2c" + ALFRED)
    assert db.value("SELECT nm_text FROM t").startswith("ALFRE")
    assert ("NM-TEXT is read at its full width" in told(db)) == doubted


BLANKS = cobol("05 A PIC S9(4) COMP."), bytes.fromhex("00C8 4040 0002")


def test_a_binary_item_of_blanks(db):
    load(db, "copybook", *BLANKS, blank_decimal="null")
    assert db.column("SELECT a FROM t") == [200, None, 2]
    load(db, "copybook", *BLANKS)
    assert db.column("SELECT a FROM t") == [200, 16448, 2]
    assert "WARNING" in told(db) and "blank" in told(db)


@pytest.mark.parametrize("clauses, ccsid, written", [
    ("9(4) BINARY", 37, "null"), ("S99V99 COMP-4 OCCURS 2", 37, "null"), ("9(9) COMP", 37, "null"),
    ("S9(18) COMP", 37, "null"), ("S9(3) COMP", 819, "null"), ("S9(8) COMP", 819, "null"),
    ("S9(4) COMP", 819, None), ("S9(9) COMP", 819, None),  # 8224 and 538976288 fit
    ("S9(4) COMP-5", 37, None), ("X(2) COMP-X", 37, None)])
def test_blanks_are_null_only_where_the_picture_cannot_hold_them(db, clauses, ccsid, written):
    load(db, "copybook", cobol(f"05 A PIC {clauses}."), blank_decimal="null", ccsid=ccsid)
    assert columns(db)["a"].get("blank_binary") == written


def test_the_users_blank_binary_wins(db):
    load(db, "copybook", *BLANKS, blank_decimal="null", blank_binary="value")
    assert (db.column("SELECT a FROM t"), told(db)) == ([200, 16448, 2], "")
    db.execute("ALTER SERVER legacy OPTIONS (blank_binary 'error')")
    load(db, "copybook", *BLANKS, blank_decimal="null")
    assert db.error("SELECT a FROM t").sqlstate.startswith("22")


COMMAS = ["01 R.", "05 W PIC ZZ9,99.", "05 V PIC Z9,999.", "05 U PIC ZZ.ZZ9.", "05 N PIC Z9."]
IN_COMMAS = text("  1,25" " 1,250" "12.345" " 7", 20)


@pytest.mark.parametrize("before, options, server", [
    ([], {"decimal_point": "comma"}, None),
    ([], {}, "comma"),
    (["DECIMAL-POINT IS COMMA."], {}, "period"),
    (["SPECIAL-NAMES.", "    DECIMAL-POINT COMMA."], {"decimal_point": "comma"}, None)])
def test_the_decimal_comma(db, before, options, server):
    if server:
        db.execute("ALTER SERVER legacy OPTIONS (decimal_point %s)", server)
    load(db, "copybook", cobol(*before, *COMMAS), IN_COMMAS, **options)
    assert db.rows("SELECT w::text, v::text, u, n FROM t") == [("1.25", "1.250", 12345, 7)]
    assert [column["type"] for column in columns(db).values()] == [
        "numeric(5,2)", "numeric(5,3)", "integer", "smallint"]
    assert told(db) == ""


def doubted(db):
    return [notice.split(": ")[2].split(",")[0] for notice in db.notices
            if "import with decimal_point" in notice]


def test_pictures_that_show_a_decimal_comma_are_warned_of(db):
    load(db, "copybook", cobol(*COMMAS), IN_COMMAS)
    assert records(db) == [{"w": "  1,25", "v": 1250, "u": Decimal("12.345"), "n": 7}]
    assert doubted(db) == ["W", "V", "U"]
    load(db, "copybook", cobol(*COMMAS), decimal_point="period")
    assert doubted(db) == []
    load(db, "copybook", cobol("05 W PIC 9,99.", *(f"05 V{n} PIC 9,999." for n in range(30))))
    assert len(doubted(db)) == 31


@pytest.mark.parametrize("witness, shows", [
    ("FILLER PIC Z.ZZ9,99", True), ("FILLER PIC $$.$$9", True), ("FILLER PIC 9V9 VALUE 1,5", True),
    ("FILLER REDEFINES V PIC ZZ9,99", True), ("FILLER PIC Z,ZZ9.99", False),
    ("FILLER PIC 99.99.99", False), ("FILLER PIC ZZ.ZZZ", False), ("FILLER PIC 9,999", False)])
def test_any_item_can_show_the_decimal_comma(db, witness, shows):
    load(db, "copybook", cobol("05 V PIC Z9,999.", f"05 {witness}."))
    assert doubted(db) == ["V"] * shows


def test_a_decimal_comma_that_the_copybook_contradicts(db):
    assert "but the option decimal_point is 'period'" in refusal(
        db, "copybook", cobol("DECIMAL-POINT IS COMMA.", *COMMAS), decimal_point="period")
    db.execute("ALTER SERVER legacy OPTIONS (decimal_point 'comma')")
    load(db, "copybook", cobol("05 V PIC Z9,999.", "05 P PIC Z,ZZ9.99."))
    assert doubted(db) == ["V", "P"] and "import with decimal_point 'period'" in told(db)


def test_pic_n_under_a_double_byte_ccsid(db):
    data = bytes.fromhex("45624566")
    load(db, "copybook", cobol("05 A PIC N(2)."), data, ccsid=930)
    assert db.value("SELECT a FROM t") == data.decode("utf-16-be")
    assert "WARNING" in told(db) and "NSYMBOL(DBCS)" in told(db) and "DISPLAY-1" in told(db)
    db.execute("ALTER FOREIGN TABLE t ALTER a OPTIONS (ccsid '930')")
    assert db.value("SELECT a FROM t") == "日本"
    load(db, "copybook", cobol("05 A PIC N(2) DISPLAY-1."), data, ccsid=930)
    assert (db.value("SELECT a FROM t"), told(db)) == ("日本", "")
    load(db, "copybook", cobol("05 A PIC N(2)."), ccsid=943)
    assert "PIC X, of twice the length" in told(db)
    for entry, ccsid in (("05 A PIC N NATIONAL.", 930), ("05 A PIC N.", 37), ("05 A PIC N.", 1208)):
        load(db, "copybook", cobol(entry), ccsid=ccsid)
        assert told(db) == ""


@pytest.mark.parametrize("kind, layout", [("copybook", cobol("05 A COMP-2.")),
                                          ("cards", h_card("A", "F", 8))], ids=["cobol", "cards"])
def test_a_long_hex_float_can_lose_bits(db, kind, layout):
    data = bytes.fromhex("3F28F5C28F5C28F5")
    load(db, kind, layout, data, writable=True, record_format="fixed")
    assert "WARNING" in told(db) and "3 bits can be lost in a" in told(db) and "numeric" in told(db)
    db.execute("ALTER FOREIGN TABLE t ALTER a TYPE numeric; INSERT INTO t TABLE t")
    assert (db.folder / "t.dat").read_bytes() == data * 2
    load(db, kind, layout, float_format="ieee")
    assert told(db) == ""


def test_names_that_stand_only_for_filler(db):
    load(db, "copybook", cobol(
        "01 R.", "05 A PIC X.", "05 SPARE.", "10 FILLER PIC X.", "10 INNER OCCURS 2.", "15 PIC X.",
        "05 FILLER PIC X.", "88 IS-OPEN VALUE 'Y'.", "05 MIXED.", "10 FILLER PIC X.", "10 B PIC X.",
        "05 FILLER PIC X.", "77 LOOSE PIC X.", "88 IS-LOOSE VALUE 'Y'."))
    assert list(columns(db)) == ["a", "b"]
    assert [notice.split("(table t), ")[1][:24] for notice in db.notices[1:]] == [
        "line 5: INNER has no col", "line 3: SPARE has no col", "line 7: FILLER has level"]


def test_many_warnings_of_one_kind_do_not_hide_another(db):
    load(db, "copybook", cobol(*(f"05 A{n} PIC ZZ." for n in range(25)), "05 G.", "10 PIC X."))
    assert "G has no column" in told(db) and "Warnings not shown: 5." in told(db)


def test_a_name_that_is_cut_is_told(db):
    load(db, "copybook", f"05 {'N' * 64} PIC X.\n")
    assert f"is longer than 63 bytes, so its column is {'n' * 63}." in told(db)
    assert table_options(db)["record_length"] == "1"
