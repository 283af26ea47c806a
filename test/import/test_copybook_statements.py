"""What a copybook can hold besides plain entries: statements, SPECIAL-NAMES and rarer clauses."""

from decimal import Decimal

import pytest

from support.layouts import cobol, columns, load, places, records, refusal, told
from support.legacy_bytes import text


def test_byte_length(db):
    load(db, "copybook", cobol("05 A PIC U BYTE-LENGTH 4.", "05 B PIC U BYTE-LENGTH IS 2 UTF-8.",
                               "05 C PIC U."), "日 é😀".encode())
    assert records(db) == [{"a": "日", "b": "é", "c": "😀"}]


def test_date_format(db):
    load(db, "copybook", cobol(
        "05 A PIC 9(6) DATE FORMAT YYXXXX.", "05 B DATE FORMAT IS YYYY PIC X(4).",
        "05 DATE PIC 99 DATE FORMAT YY COMP-3.", "05 DATE FORMAT YY PIC XX.", "05 FORMAT PIC X."),
        text("9912312024", 10) + b"\x02\x4f" + text("..z", 3))
    assert records(db) == [{"a": 991231, "b": "2024", "date": 24, "format": "z"}]


def test_title(db):
    load(db, "copybook", cobol("TITLE 'It''s 05 X PIC X.'", "01 R.", 'TITLE "Next page".', "05",
                               "TITLE PIC X(2)", "TITLE 'Inside an entry'.", "OCCURS 2."))
    assert places(db) == [("title", 0, 2)] and columns(db)["title"]["occurs"] == "2"


@pytest.mark.parametrize("entries, expected", [
    (["REPLACE ==:P:== BY ==IN== ==:N:== BY ==3==.", "05 :P:-A PIC X(:N:)."], {"in_a": 3}),
    (["REPLACE ==A== BY ==B== ==B== BY ==C==.", "05 A PIC X.", "05 B PIC X.", "05 AB PIC X."],
     {"b": 1, "c": 1, "ab": 1}),
    (["REPLACE ==A== BY ==B==.", "05 A PIC X.", "REPLACE OFF.", "05 A PIC X."], {"b": 1, "a": 1}),
    (["REPLACE ==A== BY ==B==.", "REPLACE ==C== BY ==D==.", "05 A PIC X. 05 C PIC X."],
     {"a": 1, "d": 1}),
    (["REPLACE ==A== BY ==B== ==N== BY ==2==.", "REPLACE ALSO ==A== BY ==C==.", "05 A PIC X(N).",
      "REPLACE LAST OFF.", "05 A PIC X."], {"c": 2, "b": 1}),
    (["REPLACE LEADING ==OLD== BY ==NEW== TRAILING ==-X== BY ====.", "05 OLD-A PIC X.",
      "05 B-X PIC X.", "05 C-OLD PIC X."], {"new_a": 1, "b": 1, "c_old": 1}),
    (["REPLACE ==MONEY== BY ==PIC S9(7)V99", "   COMP-3==.", "05 A MONEY."], {"a": 5}),
    (["REPLACE ==pic x (2)== BY ==PIC X(9)==.", "05 A PIC", "   X(2).", "05 B PIC X(20)."],
     {"a": 9, "b": 20}),
    (["REPLACE ==PIC 9== BY ==COMP-3 PIC 9==.", "05 A PIC 9(5).", "05 B PIC 99."],
     {"a": 3, "b": 2}),
    (["REPLACE ==05 OLD PIC X.== BY ====.", "05 OLD PIC X.", "05 A PIC X."], {"a": 1}),
    (["05 REPLACE PIC X."], {"replace": 1}),
    (["REPLACE ==WORK-CITY== BY ==TOWN==.", "COPY ADDR REPLACING ==:P:== BY ==WORK==."],
     {"town": 3}),
    (["COPY ADDR REPLACING ==:P:-CITY PIC X(3)== BY ==A PIC X(8)==."], {"a": 8}),
    (["COPY TAGS.", "COPY ADDR.", "05 :P:-Z PIC X."], {"home_city": 3, "home_z": 1}),
    (["COPY QUOTED REPLACING 'P' BY WS."], {"ws_a": 1}),
])
def test_replace(db, entries, expected):
    db.write("ADDR.cpy", cobol("05 :P:-CITY PIC X(3)."))
    db.write("TAGS.cpy", cobol("REPLACE ==:P:== BY ==HOME==."))
    db.write("QUOTED.cpy", cobol("05 'P'-A PIC X VALUE 'Q'."))
    load(db, "copybook", cobol("01 R.", *entries))
    assert [(name, length) for name, _, length in places(db)] == list(expected.items())


def test_replace_keeps_line_numbers_and_leaves_literals_alone(db):
    assert refusal(db, "copybook", cobol(
        "REPLACE ==PIC X== BY ==PIC", "XX== ==B== BY ==' '==.", "05 A PIC", "X VALUE 'A B'.",
        "05 C PIC Q.")).startswith("line 5: C cannot have the picture")


def test_replacing_that_multiplies_is_refused(db):
    assert "larger than 16 MiB" in refusal(
        db, "copybook", f"01 R.\nREPLACE ==A== BY =={'B ' * 10000}==.\n" + "A\n" * 1000)


@pytest.mark.parametrize("lines", [
    ["EXEC SQL INCLUDE ADDR END-EXEC."], ["EXEC SQL", "   INCLUDE 'addr.cpy'", "END-EXEC"],
    ["EXEC SQL INCLUDE SQLCA END-EXEC.", "EXEC SQL BEGIN DECLARE SECTION END-EXEC.", "COPY ADDR.",
     "EXEC SQL END DECLARE SECTION END-EXEC."], ["++INCLUDE ADDR"]])
def test_include(db, lines):
    db.write("ADDR.cpy", cobol("05 CITY PIC X(3)."))
    load(db, "copybook", cobol("01 R.", "05 A PIC X.", *lines, "05 Z PIC X."))
    assert places(db) == [("a", 0, 1), ("city", 1, 3), ("z", 4, 1)]


@pytest.mark.parametrize("clause, picture, shown, ccsid, value", [
    ("", "££,££9.99", "£1,234.50", 37, "1234.50"),
    ("", "¥¥¥9-", " ¥12-", 37, "-12"),
    ("", "ZZ9.99€", " 12.50€", 1140, "12.50"),
    ("DECIMAL-POINT IS COMMA", "-Z.ZZ9,99B€", "-1.234,50 €", 1140, "-1234.50"),
    ("CURRENCY SIGN IS '£'", "£ZZ9", "£ 12", 37, "12"),
    ("CURRENCY '€' WITH PICTURE SYMBOL 'U'", "UUU9.9", " €12.5", 1140, "12.5"),
    ("CURRENCY SIGN X'9F'", "€€9", " €1", 1140, "1"),
    ("", "LLL9.99", " L12.50", 37, None),
    ("", "\\\\\\,\\\\9", " \\1,234", 37, None),
    ("CURRENCY SIGN IS 'F'", "F999", "F012", 37, None),
    ("CURRENCY SIGN IS 'EUR ' PICTURE SYMBOL '$'", "$$$9.99", " EUR 12.50", 37, None),
    ("CURRENCY X'C3C8C6' PICTURE SYMBOL 'F' CURRENCY '£'", "F99", "CHF12", 37, None),
])
def test_currency_signs(db, clause, picture, shown, ccsid, value):
    load(db, "copybook", cobol("SPECIAL-NAMES.", f"{clause}.", f"05 A PIC {picture}.", "05 PIC X."),
         (shown + "z").encode(f"cp{ccsid:03}"), ccsid=ccsid)
    assert records(db) == [{"a": shown if value is None else Decimal(value)}]
    assert ("A is text: the currency sign" in told(db)) == (value is None)


def test_a_dollar_sign_after_the_digits_stays_text(db):
    load(db, "copybook", cobol("05 A PIC ZZ9.99$."))
    assert columns(db)["a"]["type"] == "text"


PROGRAM = ["IDENTIFICATION DIVISION.", "PROGRAM-ID. PAY.", "DATE-WRITTEN. 12 MAY 1990.",
           "REMARKS. READS CURRENCY DATA.", "ENVIRONMENT DIVISION.", "CONFIGURATION SECTION.",
           "SPECIAL-NAMES. C01 IS TOP-OF-PAGE", "    DECIMAL-POINT IS COMMA.",
           "INPUT-OUTPUT SECTION.", "FILE-CONTROL. SELECT F ASSIGN TO PAY.", "DATA DIVISION.",
           "FILE SECTION.", "FD F.", "01 R.", "05 A PIC 9,999.", "WORKING-STORAGE SECTION.",
           "01 W PIC X.", "PROCEDURE DIVISION.", "    MOVE 1 TO A."]


@pytest.mark.parametrize("layout", [cobol(*PROGRAM), "\n".join(PROGRAM)], ids=["fixed", "free"])
def test_a_whole_program(db, layout):
    load(db, "copybook", layout, text("1,250", 5))
    assert records(db) == [{"a": Decimal("1.25")}]
    assert "R is imported, and not what shares its bytes: W" in told(db)


@pytest.mark.parametrize("entries, why", [
    (["05 A PIC X BYTE-LENGTH 4."], "line 1: A has BYTE-LENGTH, which needs the picture U"),
    (["05 A PIC U BYTE-LENGTH 0."], 'line 1: "0" stands where a number of bytes'),
    (["05 A PIC U BYTE-LENGTH 9999999999."], "line 1: A ends past 1 MiB"),
    (["05 A PIC 99 DATE FORMAT COMP-3."], 'line 1: "COMP-3" stands where a date pattern'),
    (["REPLACE ==A== BY ==B==", "05 A PIC X."], 'line 2: BY must follow "05"'),
    (["REPLACE ==A== BY."], "line 1: A text to replace, or to put in its place, is missing"),
    (["REPLACE OFF", "05 A PIC X."], "line 2: Write REPLACE OFF"),
    (["REPLACE ALSO ==A== BY ==B==."] * 101, "line 101: There are more than 100 pairs"),
    (["EXEC SQL INCLUDE A B END-EXEC."], "line 1: INCLUDE A must end with END-EXEC"),
    (["EXEC SQL INCLUDE NONE END-EXEC."], 'line 1: Cannot read "NONE"'),
    (["EXEC SQL INCLUDE T END-EXEC."], "line 1 of T: INCLUDE T is circular"),
    (["05 A PIC 9,999.", "DECIMAL-POINT IS COMMA."], "line 2: DECIMAL-POINT must come before"),
    (["DECIMAL-POINT IS COMMA", "05 A PIC X."], 'line 2: "PIC" stands where the period'),
    (["SPECIAL-NAMES. NUMERIC SIGN IS TRAILING SEPARATE."], "line 1: A SIGN clause for the whole"),
    (["CURRENCY SIGN IS 'EUR'."], "line 1: The CURRENCY SIGN clause cannot be honoured"),
    (["CURRENCY SIGN IS 'Z'."], "line 1: The CURRENCY SIGN clause cannot be honoured"),
    (["05 A PIC W9(5)."], 'line 1: A cannot have the picture "W9(5)": it has a character'),
    (["05 A PIC £Z9€."], 'line 1: A cannot have the picture "£Z9€": it has a character'),
], ids=lambda value: value[:40] if isinstance(value, str) else "")
def test_statements_that_cannot_be_honoured(db, entries, why):
    assert refusal(db, "copybook", cobol(*entries)).startswith(why)
