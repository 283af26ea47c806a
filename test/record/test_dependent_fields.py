"""Where a field's place or presence hangs on another that cannot be read, the user is told."""

import pytest

from support.layouts import cobol, load
from support.legacy_bytes import text
from support.outfile import Entry, Outfile
from support.replaying import COLUMNS, OMITTED, entry, journal, refusal, target


def char(name, length, **options):
    type_name = "text[]" if "occurs" in options else "text"
    return name, type_name, {"syntax": "C", "length": length, **options}


COUNT = ("n", "integer", {"syntax": "zoned", "length": 1})
ARRAY = char("a", 1, occurs=3, depending_on="n")


def problems(db, table):
    return db.rows("SELECT record_number, column_name, split_part(problem, '. ', 1) "
                   "FROM obs_check(%s)", table)


def test_a_dropped_array_never_shifts_a_read(db):
    load(db, "copybook", cobol("05 N PIC 9.", "05 A PIC X OCCURS 0 TO 3 DEPENDING ON N.",
                               "05 Z PIC XX."), text("1aZZ..", 6))
    assert db.value("SELECT z FROM t") == "ZZ"
    db.execute("ALTER FOREIGN TABLE t DROP a")
    assert "An array before it has been dropped" in db.error("SELECT z FROM t").message_detail
    db.execute("ALTER FOREIGN TABLE t OPTIONS (odo 'fixed')")
    assert db.value("SELECT z FROM t") == ".."


def test_an_array_that_shares_its_bytes_with_another_branch(db):
    def declare(**options):
        db.table("t", [char("k", 1), (*COUNT[:2], {**COUNT[2], **options}),
                       char("a", 1, occurs=2, depending_on="n", only_if="k=A"),
                       char("b", 2, offset=2, only_if="k=B"), char("z", 1)], text("B0xyzA1az.", 10))

    declare()
    assert "Another branch shares its bytes" in db.error("SELECT * FROM t").message_detail
    declare(only_if="k=A")
    assert db.rows("SELECT a, b, z FROM t") == [(None, "xy", "z"), (["a"], None, "z")]


@pytest.mark.parametrize("indicators, bad", [("100", ["z"]), ("900", ["a", "z"]), ("990", ["z"])])
def test_a_count_that_is_null_or_left_out(db, indicators, bad):
    journal(db, [Entry("R UP", text("2abZZ", 6), indicators, jominesd="2")],
            columns=[COUNT, ARRAY, char("z", 2)])
    assert [column for _, column, _ in problems(db, "j")] == bad


def test_a_selector_that_is_left_out(db):
    columns = [*COLUMNS[:2], (*COLUMNS[2][:2], {**COLUMNS[2][2], "only_if": "name=A"})]
    journal(db, [entry("PT", 1, (1, "A", 5)), entry("UP", 1, (2, OMITTED, OMITTED)),
                 entry("UP", 1, (OMITTED, OMITTED, 7))], columns=columns)
    assert problems(db, "j") == [
        (3, "amount", "only_if looks at a field that the image leaves out")]
    target(db, columns="LIKE j, rrn integer")
    assert "only_if looks at" in refusal(db, rrn_column="rrn")


@pytest.mark.parametrize("option", ["match", "match_not"])
def test_a_match_that_an_image_cannot_answer(db, option):
    image = text("X", 110, b"\xe7")
    for form, fields, why in [
            (Outfile(5), {}, "field past the end of a cut image"),
            (Outfile(5, 110), {"jominesd": "1"}, "row image is minimized and cannot be read"),
            (Outfile(5, 110), {"jominesd": "2", "nvi": "09"},
             "match looks at a field that the image leaves out")]:
        journal(db, [Entry("R PT", image, **fields)], form,
                [char("a", 109), char("k", 1, **{option: "X"})])
        assert problems(db, "j") == [(1, "k", why)]
        assert why in db.error("SELECT count(*) FROM j").message_primary


def test_a_match_after_a_bad_count(db):
    db.table("t", [char("kind", 1, match="D"), COUNT, ARRAY, char("k", 1, match="X")],
             text("D1aX.." "H7...." "D7abcX", 18), record_length=6, on_error="ignore")
    assert [row[:2] for row in problems(db, "t")] == [(3, "k")]
    assert db.value("SELECT count(*) FROM t") == 1 and "1 bad record" in db.notices[-1]


@pytest.mark.parametrize("options", [{"only_if": "k='A'"}, {"only_if": "k=A;j=B"}, {"match": "AB"}])
def test_text_that_the_field_cannot_hold(db, options):
    db.table("t", [char("k", 1), char("v", 1, **options)], b"", record_length=2)
    assert "The field cannot hold" in db.error("SELECT * FROM t").message_detail
