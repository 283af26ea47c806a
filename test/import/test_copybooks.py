"""COBOL copybooks, clause by clause. test/oracles compares offsets with a compiler's."""

from decimal import Decimal

import pytest

from support.layouts import cobol, columns, load, places, records, refusal, table_options, told
from support.legacy_bytes import segments, text


@pytest.mark.parametrize("clauses, stored, type_name, value", [
    ("PIC XX JUST RIGHT VALUE 'A. B'", "40C1", "text", " A"),
    ("PICTURE IS A(2)", "C140", "text", "A"),
    ("PIC 9(4)", "F1F2F3F4", "smallint", 1234),
    ("PIC S9V9 VALUE -1.5", "F1D2", "numeric(2,1)", "-1.2"),
    ("PIC S99 SIGN LEADING", "D1F2", "smallint", -12),
    ("PIC S99 LEADING SEPARATE", "60F1F2", "smallint", -12),
    ("PIC S99 SIGN IS TRAILING SEPARATE CHARACTER", "F1F24E", "smallint", 12),
    ("PIC 99 BLANK WHEN ZERO", "4040", "smallint", 0),
    ("PIC S9(4) COMP", "8000", "smallint", -32768),
    ("PIC 9(4) COMP-5", "FFFF", "integer", 65535),
    ("PIC S9(5) BINARY", "FFFFFFFE", "integer", -2),
    ("PIC 9(10) USAGE IS COMPUTATIONAL-4", "FF" * 8, "numeric(20,0)", 2 ** 64 - 1),
    ("PIC S99V99 COMP", "7FFF", "numeric(5,2)", "327.67"),
    ("PIC 9(5) COMP-X", "010000", "integer", 65536),
    ("PIC X COMP-X", "FF", "smallint", 255),
    ("PIC S9(4) COMP-3", "01234D", "smallint", -1234),
    ("PIC 9(3) PACKED-DECIMAL", "123F", "smallint", 123),
    ("PIC 9(4) COMP-6", "1234", "smallint", 1234),
    ("PIC SVPP9(3) COMP-3", "123D", "numeric(5,5)", "-0.00123"),
    ("PIC S9(3)PPP COMP-3", "123C", "integer", 123000),
    ("COMP-1", "42640000", "double precision", 100),
    ("COMP-2", "C276A00000000000", "double precision", "-118.625"),
    ("USAGE INDEX", "00000007", "integer", 7),
    ("PIC Z,ZZ9.99-", text("1,234.50-", 9).hex(), "numeric(6,2)", "-1234.50"),
    ("PIC $$$9.99CR", text(" $12.50CR", 9).hex(), "numeric(5,2)", "-12.50"),
    ("PIC **9.9", text("**1.5", 5).hex(), "numeric(4,1)", "1.5"),
    ("PIC +ZZ9", text("-  5", 4).hex(), "smallint", -5),
    ("PIC ZZ9V99", text("  150", 5).hex(), "numeric(5,2)", "1.50"),
    ("PIC 99/99", text("12/31", 5).hex(), "text", "12/31"),
    ("PIC N(2)", "65E50020", "text", "日"),
    ("PIC 9V9 NATIONAL", "00310032", "numeric(2,1)", "1.2"),
    ("PIC G(2) DISPLAY-1", "45624040", "text", "日"),
])
def test_an_item(db, clauses, stored, type_name, value):
    load(db, "copybook", cobol("01 R.", f"05 A {clauses}."), bytes.fromhex(stored),
         ccsid=930 if "G(" in clauses else None)
    assert columns(db)["a"]["type"] == type_name
    assert db.column("SELECT a FROM t") == [value if type_name == "text" else Decimal(value)]


def test_groups_hand_down_their_clauses(db):
    load(db, "copybook", cobol(
        "05 AMOUNTS COMP-3.", "  10 A PIC S9(3).", "  10 INNER.", "    15 B PIC S9.",
        "05 SIGNS SIGN LEADING SEPARATE.", "  10 C PIC S9.", "  10 D PIC 9.",
        "     88 IS-ODD VALUES 1, 3 5 THRU 9.", "05 FILLER PIC X.", "05 PIC X.",
        "05 E PIC S9(5) COMP SYNC.", "05 FILLER PIC X(3).", "66 BOTH RENAMES C THRU D."))
    assert places(db) == [("a", 0, 2), ("b", 2, 1), ("c", 3, 2), ("d", 5, 1), ("e", 8, 4)]
    assert table_options(db) == {"format": "plain", "record_length": "15"}
    assert "line 13: BOTH only renames other items" in told(db)


def test_a_clash_takes_the_names_of_groups(db):
    load(db, "copybook", cobol(
        "01 R.", "05 BILL-TO.", "10 ADDR.", "15 CITY PIC X.", "05 SHIP-TO.", "10 ADDR.",
        "15 CITY PIC X.", "10 XMIN PIC X.", "10 TWICE PIC X.", "10 TWICE PIC X."))
    assert list(columns(db)) == ["bill_to_addr_city", "ship_to_addr_city", "ship_to_xmin", "twice",
                                 "twice_2"]


BRANCHES = cobol("01 R.", "05 KIND PIC X.", "05 NAME PIC XX.", "05 NUMBERS REDEFINES NAME.",
                 "10 N PIC 999.", "05 FILLER REDEFINES NAME.", "10 INITIAL PIC X.", "05 Z PIC X.")


def test_redefines(db):
    data = text("TAB z" "N123y", 10)
    load(db, "copybook", BRANCHES, data, match="kind=T")
    assert records(db) == [{"kind": "T", "name": "AB", "z": "z"}]
    assert "NAME is imported, and not what shares its bytes: NUMBERS, INITIAL" in told(db)
    load(db, "copybook", BRANCHES, data, redefines="numbers", match="KIND=N,M;Z=y")
    assert (records(db), told(db)) == ([{"kind": "N", "n": 123, "z": "y"}], "")
    load(db, "copybook", BRANCHES, redefines="NAME, initial")
    assert list(columns(db)) == ["kind", "name", "initial", "z"]
    load(db, "copybook", BRANCHES, redefines="all")
    assert places(db) == [("kind", 0, 1), ("name", 1, 2), ("n", 1, 3), ("initial", 1, 1),
                          ("z", 4, 1)]


def test_the_options_must_name_what_is_there(db):
    assert "in no branch" in refusal(db, "copybook", BRANCHES, redefines="KIND")
    assert "is not among the fields" in refusal(db, "copybook", BRANCHES, match="N=1")
    assert "has named before" in refusal(db, "copybook", BRANCHES, match="KIND=A;KIND=B")


def test_several_records_share_their_bytes(db):
    layout = cobol("01 HEAD.", "05 H PIC X.", "01 DETAIL.", "05 D PIC X(3).")
    load(db, "copybook", layout)
    assert (places(db), table_options(db)["record_length"]) == ([("h", 0, 1)], "3")
    assert "shares its bytes: DETAIL" in told(db) and "HEAD has 1 bytes" in told(db)
    load(db, "copybook", layout, redefines="DETAIL")
    assert places(db) == [("d", 0, 3)]


def test_nested_tables(db):
    load(db, "copybook", cobol("01 R.", "05 ROW OCCURS 2 TIMES ASCENDING KEY IS K INDEXED BY I J.",
                               "10 K PIC X.", "10 CELL PIC 9 OCCURS 3.", "05 Z PIC X."),
         text("a123b456z", 9))
    assert records(db) == [{"k": ["a", "b"], "cell": [[1, 2, 3], [4, 5, 6]], "z": "z"}]


def test_depending_on(db):
    layout = cobol("01 R.", "05 N PIC 9.", "05 PAIR OCCURS 0 TO 3 DEPENDING ON N OF R.",
                   "10 A PIC X.", "10 B PIC 9.", "05 M PIC 9.",
                   "05 FILLER PIC X OCCURS 0 TO 2 DEPENDING M.", "05 Z PIC X.")
    expected = [(["a", "b"], [1, 2], "y"), ([], [], "z")]
    load(db, "copybook", layout, b"".join(
        segments(record.encode("cp037"), 99)[0] for record in ("2a1b21.y", "00z")),
        record_format="rdw")
    assert db.rows("SELECT a, b, z FROM t") == expected
    load(db, "copybook", layout, text("2a1b2..1..y" "0......0..z", 22), odo="fixed")
    assert db.rows("SELECT a, b, z FROM t") == expected


def test_copy(db):
    db.write("ADDR.cpy", cobol("10 :P:-CITY PIC X(3).", "COPY zip."))
    db.write("ZIP", cobol("10 :P:-ZIP PIC 99."))
    load(db, "copybook", cobol("01 R.", "05 A. COPY ADDR REPLACING ==:P:== BY ==HOME==.",
                               "05 B. COPY 'ADDR.cpy' IN LIB REPLACING ==:P:== BY ==WORK==."))
    assert places(db) == [("home_city", 0, 3), ("home_zip", 3, 2), ("work_city", 5, 3),
                          ("work_zip", 8, 2)]
    db.write("ZIP", cobol("", "10 ZIP PIC Q."))
    assert refusal(db, "copybook", cobol("COPY ADDR."), table="t").startswith("line 2 of zip: ZIP")


@pytest.mark.parametrize("layout", [
    "01 R.\n05 LONG-NAME PIC X(10). *> a remark\n* a comment\n05 B\n   PIC 9(3).\n",
    "       >>SOURCE FORMAT FREE\n" + " " * 70 + "01 R. 05 LONG-NAME PIC X(10). 05 B PIC 9(3).\n",
    "".join(f"{number:06}{line:66}IDENT{number:03}\n" for number, line in enumerate(
        [" 01 R.", "* 05 GONE PIC X.", "/", " 05 LONG-NAME PIC X(10).", " 05 B PIC 9(3)."])),
    "\t01 R.\n\t\t05\tLONG-NAME\tPIC X(10).\n\t\t05 B" + "\t" * 7 + "PIC 9(3).\n",
    cobol("01 R.", "05 LONG-") + "      -    NAME PIC X(10) VALUE 'A. 05 C\n      -    'PIC X.'.\n"
    + cobol("EJECT", "05 B PIC 9(3)."),
    cobol("EXEC SQL DECLARE T TABLE (A CHAR(10)) END-EXEC.", "01 R.", "05 LONG-NAME, PIC X(10).",
          "05 B; PIC 9(3)."),
    cobol("FD INFILE RECORDING MODE F.", "01 R.", "05 LONG-NAME PIC X(10).", "05 B PIC 9(3)."),
], ids=["free", "directive", "numbered", "tabs", "continued", "dclgen", "fd"])
def test_forms_of_source(db, layout):
    load(db, "copybook", layout)
    assert places(db) == [("long_name", 0, 10), ("b", 10, 3)]


@pytest.mark.parametrize("entries, why", [
    (["05 A PIC X", "05 B PIC X."], "line 2: The entry of A has no period"),
    (["05 A PIC X DYNAMIC LENGTH."], 'line 2: "DYNAMIC" in the entry of A is no clause'),
    (["05 A PIC 9 USAGE COMP-9."], 'line 2: "COMP-9" stands where a usage'),
    (["05 A PIC X(0)."], 'line 2: A cannot have the picture "X(0)"'),
    (["05 A PIC 9P9."], 'line 2: A cannot have the picture "9P9"'),
    (["05 A PIC 9(64)."], "line 2: A cannot have the picture"),
    (["05 A PIC X PIC 9."], "line 2: A has a second clause"),
    (["05 A PIC X COMP-3."], 'line 2: A has the picture "X", which does not go with its USAGE'),
    (["05 A PIC X SIGN LEADING."], "line 2: A has a SIGN clause"),
    (["05 A."], "line 2: A has no picture"),
    (["05 A PIC X VALUE 'OPEN."], "line 2: A literal has no closing quote"),
    (["05 A PIC X.", "10 B PIC X."], "line 3: B has a higher level number than A"),
    (["05 G COMP.", "10 B PIC 9 COMP-3."], "line 3: B has another USAGE"),
    (["05 A PIC X.", "05 B PIC X.", "05 C REDEFINES A PIC X."], "line 4: C redefines A, which"),
    (["05 A PIC X OCCURS 1 TO 2."], "line 2: A needs both OCCURS and DEPENDING ON"),
    (["05 A PIC X OCCURS 2 DEPENDING ON N."], "line 2: A depends on N, which is not in"),
    (["05 N PIC X.", "05 A PIC X OCCURS 2 DEPENDING N."], "line 3: A depends on N, which is no wh"),
    (["05 A PIC X OCCURS 2 DEPENDING N.", "05 N PIC 9."], "line 2: A depends on N, which comes"),
    (["05 N PIC 9.", "05 A PIC X OCCURS 3 DEPENDING N.", "05 B PIC 9 COMP SYNC."],
     "line 4: B has SYNC after a table of varying size"),
    ([*(f"{level:02} G OCCURS 2." for level in range(2, 8)), "08 A PIC X OCCURS 2."],
     "line 8: A is under more than 6 OCCURS"),
    (["05 A PIC X(1000) OCCURS 2000."], "line 2: A ends past 1 MiB"),
    (["05 A PIC S9(3)".ljust(65) + " COMP-3", "."], 'line 2: "COMP-3" stands past column 72'),
    ([">>IF DEBUG"], 'line 2: The directive ">>IF DEBUG" cannot be honoured'),
    (["COPY A REPLACING ==== BY ==B==."], "line 2: A text to replace must have from 1"),
    (["COPY."], "line 2: COPY lacks a name"),
    (["COPY A", "05 B PIC X."], "line 2: COPY A must end with a period"),
    (["COPY A REPLACING B C."], 'line 2: BY must follow "B"'),
    (["EXEC SQL SELECT 1 END-EXEC."], 'line 2: "SELECT" stands where an SQL declaration'),
    (["MOVE A TO B."], 'line 2: "MOVE" stands where a level number'),
    (["05 A PIC X OCCURS MANY."], 'line 2: "MANY" stands where the number of occurrences'),
    (["05 A PIC S9 SIGN IS."], 'line 2: "." stands where LEADING or TRAILING'),
    (["05 A PIC X VALUE"], "line 2: The copybook ends where a value"),
    (["05 A PIC 9S."], 'line 2: A cannot have the picture "9S": S can only come first'),
    (["05 A PIC XV9."], 'line 2: A cannot have the picture "XV9": its symbols do not go'),
    (["05 A PIC X(17) COMP-X."], "line 2: A is binary and longer than 16 bytes"),
    (["05 A PIC X(3) COMP-X SYNC."], "line 2: A has SYNC, and compilers align"),
    (["05 X PIC X.", "05 A PIC XX.", "05 B REDEFINES A PIC 9 COMP SYNC."],
     "line 4: B has SYNC, but"),
    (["05 G. 10 N PIC 9. 05 H. 10 N PIC 9.", "05 A PIC X OCCURS 2 DEPENDING N."],
     "line 3: A depends on N, and several items"),
    (["05 N PIC 9 OCCURS 2.", "05 A PIC X OCCURS 2 DEPENDING N."],
     "line 3: A depends on N, which is itself in a table"),
    (["05 M PIC X. 05 N REDEFINES M PIC 9.", "05 A PIC X OCCURS 2 DEPENDING N."],
     "line 3: A depends on N, which is in a branch that is left out"),
    (["05 A PIC X OCCURS 2 DEPENDING N.", "01 S. 05 N PIC 9."],
     "line 2: A depends on N, which is in another record"),
    (["05 N PIC 9.", "05 G. 10 A PIC X OCCURS 2 DEPENDING N.", "05 H REDEFINES G PIC XX.",
      "05 Z PIC X."], "line 3: A has DEPENDING ON in one of several branches"),
    (["05 FILLER PIC X."], "Every item to import is FILLER"),
], ids=lambda value: value[:40] if isinstance(value, str) else "")
def test_what_cannot_be_honoured_is_refused_with_its_line(db, entries, why):
    assert refusal(db, "copybook", cobol("01 R.", *entries)).startswith(why)


def test_a_copybook_for_a_journal(db):
    options = {"format": "journal", "outfilfmt": "*TYPE3"}
    load(db, "copybook", cobol("05 A PIC X.", "05 B PIC X."), **options)
    assert [columns(db)[name]["field_number"] for name in "ab"] == ["1", "2"]
    assert "Each item is taken to be one field" in told(db)
    assert refusal(db, "copybook", cobol("05 FILLER PIC X.", "05 B PIC X."), **options).startswith(
        "line 2: B is an array, or follows a gap")


@pytest.mark.parametrize("entry, warning", [
    ("05 A POINTER.", "A is an address, taken as 4 bytes"),
    ("05 A PIC S9(18) COMP SYNC.", "A is aligned to 4 bytes"),
    ("77 A PIC X.", "A is at level 77"),
    ("05 A PIC ZZZ.", "A is blank when it is zero")])
def test_what_is_assumed_is_told(db, entry, warning):
    load(db, "copybook", cobol("01 R.", "05 FIRST PIC X.", entry))
    assert f"line 3: {warning}" in told(db)
