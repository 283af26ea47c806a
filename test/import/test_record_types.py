"""One import for a file with several types of record, with parents, or with tables as rows."""

import pytest

from support.columns import ebcdic
from support.layouts import cobol, columns, records, statement, table_options, told

BILL = cobol(
    "01 BILL.", "05 REC-TYPE PIC X.", "88 IS-ITEM VALUE 'L' THRU 'M'.", "88 IS-NOTE VALUE 'N'.",
    "05 INVOICE.", "10 INVOICE-NO PIC 9(3).", "10 WORDS PIC X(3).",
    "05 ITEM REDEFINES INVOICE.", "10 QTY PIC 99.", "10 FILLER PIC X.",
    "05 NOTE REDEFINES INVOICE.", "10 WORDS PIC X(4).",
    "05 TRAILER REDEFINES INVOICE.", "10 TOTAL PIC 9(5).")
BILL_RECORDS = ["I001one", "L10 ", "Nnote", "M20 ", "I002two", "L30 ", "T00060"]
TYPES = {"table": "bill", "type_field": "REC-TYPE",
         "record_types": "INVOICE=I; ITEM=L,M; NOTE=N; TRAILER=T",
         "parents": "ITEM=INVOICE(INVOICE-NO); NOTE=ITEM(QTY, INVOICE-NO)"}

FRAMINGS = {
    "fixed": lambda record: ebcdic(record.ljust(7)),
    "rdw": lambda record: bytes([0, len(record) + 4, 0, 0]) + ebcdic(record),
    "computed": ebcdic}


def command(db, layout, data=b"", only="", **options):
    return statement("copybook", db.write("T.cpy", layout), only,
                     **{"filename": db.write("t.dat", data), **options})


def tables(db):
    return db.column("SELECT ftrelid::regclass::text FROM pg_foreign_table ORDER BY ftrelid")


@pytest.mark.parametrize("framing", FRAMINGS)
@pytest.mark.parametrize("types", [TYPES["record_types"],
                                   "INVOICE=I; ITEM=IS-ITEM; NOTE=is_note; TRAILER=other",
                                   "INVOICE=other; ITEM=L,M; NOTE=N; TRAILER=T",
                                   "INVOICE=I; ITEM=L,M; NOTE=other; TRAILER=T"])
def test_each_type_has_a_table_and_each_child_its_parent(db, framing, types):
    db.execute(command(db, BILL, b"".join(map(FRAMINGS[framing], BILL_RECORDS)),
                       **{**TYPES, "record_types": types}, record_format=framing))
    assert told(db) == ""
    assert tables(db) == ["bill_invoice", "bill_item", "bill_note", "bill_trailer"]
    assert db.rows("TABLE bill_invoice") == [("I", 1, "one", 1), ("I", 2, "two", 5)]
    assert db.rows("TABLE bill_item") == [
        ("L", 10, 2, 1, 1), ("M", 20, 4, 1, 1), ("L", 30, 6, 5, 2)]
    assert records(db, "bill_note") == [{"rec_type": "N", "words": "note", "record_number": 3,
                                         "parent_record": 2, "qty": 10, "invoice_no": 1}]
    assert db.rows("TABLE bill_trailer") == [("T", 60, 7)]
    assert [(options["key"], options.get("parent")) for options in (
        table_options(db, table) for table in tables(db))] == [
        ("record_number", parent) for parent in (None, "bill_invoice", "bill_item", None)]


def test_a_child_never_gets_another_familys_parent(db):
    data = ["I001one", "L10", "?002two", "L30", "Nnote", "I003", "Nlost", "T00000", "L40"]
    db.execute(command(db, BILL, b"".join(map(FRAMINGS["fixed"], data)), **TYPES,
                       on_error="ignore"))
    assert db.column("SELECT record_number FROM bill_item") == [2]
    assert db.rows("SELECT * FROM bill_note") == []
    assert db.column("SELECT DISTINCT record_number FROM obs_check('bill_item') ORDER BY 1") == [4,
                                                                                                 9]


def test_patterns_rules_a_dump_and_a_dropped_type_column(db, new_db):
    for name, part in (("a.bin", BILL_RECORDS[:4]), ("b.bin", BILL_RECORDS[4:])):
        db.write(name, b"".join(map(FRAMINGS["fixed"], part)))
    db.execute(command(
        db, BILL, only="EXCEPT (bill_trailer)", filename=db.folder / "*.bin", key="INVOICE-NO, QTY",
        **{**TYPES, "parents": "ITEM=INVOICE(INVOICE-NO, WORDS); NOTE=ITEM(WORDS)"},
        columns="invoice_no text, parent_record int, at int OPTIONS (source 'record_offset')"))
    assert "the parent's field is column item_words" in told(db)
    assert list(columns(db, "bill_item")) == ["rec_type", "qty", "record_number", "file_name",
                                              "parent_record", "invoice_no", "words", "at"]
    assert [table_options(db, table)["key"] for table in tables(db)] == [
        "file_name, record_number", "invoice_no, qty", "file_name, record_number"]
    db.execute("ALTER FOREIGN TABLE bill_item DROP COLUMN rec_type")

    other = new_db()
    other.client("psql", "-Xq", stdin=db.client("pg_dump", "-t", "bill_*").stdout)
    for each in (db, other):
        assert each.rows("SELECT qty, parent_record, invoice_no, at FROM bill_item") == [
            (10, 1, "1", 7), (20, 1, "1", 21), (30, 1, "2", 7)]
        assert each.rows("SELECT words, item_words FROM bill_note") == [("note", "one")]


LEVELS = cobol(
    "01 ANY-REC.", "05 REC-LEN PIC 99.", "05 KIND PIC 9.",
    "01 HEAD.", "05 FILLER PIC X(3).", "05 N PIC 9.",
    "05 TAG OCCURS 0 TO 3 DEPENDING ON N.", "10 FILLER PIC X.", "10 TAG-NAME PIC X.",
    "05 BATCH PIC X(2).",
    "01 LINE-REC.", "05 FILLER PIC X(3).", "05 AMOUNT PIC 9 OCCURS 2.", "05 FILLER PIC X.")
LEVEL_RECORDS = ebcdic("1012-a-bB1", "06212.", "0610B2", "06234.")


@pytest.mark.parametrize("framing", [{"record_format": "computed"},
                                     {"record_format": "length_field", "length_column": "REC-LEN"}])
@pytest.mark.parametrize("occurs_as", ["arrays", "rows"])
def test_01_levels_of_their_own_lengths(db, framing, occurs_as):
    added = "rec_len int OPTIONS (syntax 'zoned', offset '0', length '2')"
    db.execute(command(db, LEVELS, LEVEL_RECORDS, type_field="KIND", occurs_as=occurs_as,
                       record_types="HEAD=1; LINE-REC=2", parents="LINE-REC=HEAD(BATCH, TAG-NAME)",
                       columns=added, **framing))
    assert db.rows("SELECT n, batch FROM t_head") == [(2, "B1"), (0, "B2")]
    assert db.rows("SELECT parent_record, batch, tag_name FROM t_line_rec") == [
        (1, "B1", ["a", "b"]), (3, "B2", [])]
    if occurs_as == "rows":
        assert db.rows("TABLE t_head_tag") == [(1, 1, "a"), (1, 2, "b")]
        assert db.rows("TABLE t_line_rec_amount") == [(2, 1, 1), (2, 2, 2), (4, 1, 3), (4, 2, 4)]
    else:
        assert db.column("SELECT amount FROM t_line_rec") == [[1, 2], [3, 4]]


def test_types_whose_tables_share_bytes(db):
    layout = cobol("01 A.", "05 K PIC X.", "05 N PIC 9.", "05 X PIC X OCCURS 0 TO 9 DEPENDING N.",
                   "05 A-END PIC X.", "01 B.", "05 K PIC X.", "05 M PIC 9.", "05 FILLER PIC X.",
                   "05 Y PIC X OCCURS 0 TO 2 DEPENDING M.", "05 B-END PIC X.")
    db.execute(command(db, layout, ebcdic("A3abc!", "B1.z?", "A0;", "B0.,"), type_field="K",
                       record_types="A=A; B=B", record_format="computed"))
    assert db.rows("SELECT x, a_end FROM t_a") == [(["a", "b", "c"], "!"), ([], ";")]
    assert db.rows("SELECT y, b_end FROM t_b") == [(["z"], "?"), ([], ",")]

    # A record that is of both types has no certain length.
    db.execute("DROP FOREIGN TABLE t_a, t_b")
    db.execute(command(db, layout, ebcdic("A1a!......."), type_field="K", record_types="A=A; B=A,B",
                       record_format="computed"))
    assert db.error("TABLE t_a").sqlstate == "22P04"


def test_an_unknown_type_has_no_computed_length(db):
    db.execute(command(db, BILL, ebcdic("I001one", "?10 ", "L10 "), **TYPES,
                       record_format="computed", on_error="ignore"))
    assert "record 2" in str((lambda e: (e.message_primary,
                                         e.context))(db.error("TABLE bill_item")))


def test_an_added_column_can_be_the_type_field(db):
    db.execute(command(db, cobol("01 ROOT.", "05 A PIC X.", "01 LEAF.", "05 B PIC 99."),
                       ebcdic("ROa ", "LE12"), record_prefix=2, type_field="segment",
                       record_types="ROOT=RO; LEAF=LE", parents="LEAF=ROOT(A)",
                       columns="segment text OPTIONS (syntax 'C', offset '0', length '2')"))
    assert records(db, "t_leaf") == [
        {"b": 12, "record_number": 2, "parent_record": 1, "a": "a", "segment": "LE"}]


ORDERS = cobol("01 R.", "05 KIND PIC X.", "05 N PIC 9.",
               "05 LINE-X OCCURS 0 TO 2 DEPENDING ON N.", "10 FILLER PIC X.", "10 M PIC 9.",
               "10 PART PIC X OCCURS 0 TO 3 DEPENDING ON M.", "10 PRICE PIC 9.",
               "05 FILLER PIC X OCCURS 2.", "05 LAST-ONE PIC X.")
ORDER_RECORDS = ebcdic("A2-2ab7-08..x", "B1-1z1..y", "A0..z")


def test_tables_as_rows(db):
    db.execute(command(db, ORDERS, ORDER_RECORDS, occurs_as="rows", record_format="computed",
                       match="KIND=A", key="LAST-ONE", columns="price numeric, part_n smallint"))
    assert records(db) == [{"kind": "A", "n": 2, "last_one": "x", "record_number": 1},
                           {"kind": "A", "n": 0, "last_one": "z", "record_number": 3}]
    assert records(db, "t_line_x") == [{"record_number": 1, "line_x_n": 1, "m": 2, "price": 7},
                                       {"record_number": 1, "line_x_n": 2, "m": 0, "price": 8}]
    assert db.rows("SELECT record_number, line_x_n, part_n, part FROM t_part") == [
        (1, 1, 1, "a"), (1, 1, 2, "b")]
    assert {table: (table_options(db, table)["key"], table_options(db, table).get("parent"))
            for table in tables(db)} == {
        "t": ("last_one", None), "t_line_x": ("record_number, line_x_n", "t"),
        "t_part": ("record_number, line_x_n, part_n", "t_line_x")}


@pytest.mark.parametrize("change, words", [
    ({"type_field": None}, 'needs the option "type_field"'),
    ({"type_field": "NOSUCH"}, "type_field names NOSUCH"),
    ({"record_types": "INVOICE=I; NOSUCH=X", "parents": None}, "is no record and in no branch"),
    ({"record_types": "INVOICE=I; ITEM=IS-ITEN", "parents": None}, 'cannot hold "IS-ITEN"'),
    ({"record_types": "INVOICE=I; invoice=J"}, "twice"),
    ({"record_types": "INVOICE=other; ITEM=other"}, "Only one type"),
    ({"parents": "ITEM=NOTE; NOTE=ITEM"}, "its own ancestor"),
    ({"parents": "ITEM=INVOICE; ITEM=TRAILER"}, "only one parent"),
    ({"parents": "ITEM=ORDER"}, "not among the record_types"),
    ({"parents": "ITEM=INVOICE(TOTAL)"}, "no column of bill_invoice"),
    ({"parents": "ITEM=INVOICE(WORDS"}, "The form is"),
    ({"format": "journal", "outfilfmt": "*TYPE1"}, "have no parents")])
def test_mistakes_fail_the_import(db, change, words):
    error = db.error(command(db, BILL, **{**TYPES, **change}))
    assert words in f"{error.message_primary} {error.message_detail}"
