"""Record images as columns: null indicators, and images that are cut, minimized or changed."""

import struct

import pytest

from support.outfile import Entry, Outfile, every_form

ID = ("id", "integer", {"syntax": "B", "length": 4})
NAME = ("name", "text", {"syntax": "C", "length": 6})
AMOUNT = ("amount", "integer", {"syntax": "P", "length": 3})
COLUMNS = [ID, NAME, AMOUNT]
IMAGE = bytes.fromhex("00000007 C1D5D5C14040 00125C")
ROW = (7, "ANNA", 125)
NO_ROW = (None, None, None)


def declare(db, form, entries, columns=COLUMNS, **options):
    db.table("j", columns, form.build(entries), **{**form.options, "object": "ACCOUNTS", **options})


def read(db, form, entries, columns=COLUMNS, **options):
    declare(db, form, entries, columns, **options)
    return db.rows("SELECT * FROM j")


def fault(db, query="SELECT * FROM j"):
    """All the words of an error about bad data."""
    error = db.error(query)
    assert error.sqlstate.startswith("22"), error.message_primary
    return f"{error.message_primary} {error.message_detail} {error.message_hint} {error.context}"


def placed(column, **options):
    return (*column[:2], {**column[2], **options})


def test_which_entries_have_an_image(db):
    with_image = [Entry(f"R {kind}", IMAGE) for kind in "PT PX UB UP BR UR DL DR".split()]
    without = [Entry("U PT", IMAGE, joobj="ACCOUNTS"), Entry("R IL", IMAGE), Entry("F CR", IMAGE),
               Entry("C CM", IMAGE), Entry("R DL"), Entry("R DL", IMAGE, joflag="0")]
    for form in every_form():
        assert read(db, form, with_image + without) == [ROW] * 8 + [NO_ROW] * 6, form
    for form in (Outfile(1), Outfile(5)):
        assert read(db, form, [Entry("R DL", joflag="1"), Entry("R DR")]) == [NO_ROW] * 2


def test_image_columns_need_object(db):
    declare(db, Outfile(3), [], object=None)
    error = db.error("SELECT * FROM j")
    assert "object" in f"{error.message_primary} {error.message_detail}"


def test_other_objects_are_not_judged(db):
    entries = [Entry("R PT", b"\xff" * 20, joobj="OTHER", jominesd="1"), Entry("R PT", IMAGE)]
    assert read(db, Outfile(4), entries) == [ROW]


def test_osb_null_equivalents_do_not_apply_and_floats_are_ieee(db):
    image = bytes.fromhex("80000000 404040404040 99999B") + struct.pack(">d", -1.5)
    columns = [*COLUMNS, ("f", "float8", {"syntax": "F", "length": 8})]
    assert read(db, Outfile(3), [Entry("R PT", image)], columns) == [(-2 ** 31, "", -99999, -1.5)]


@pytest.mark.parametrize("nullindlen", [None, 3, 8000, "*VARLEN 3"])
def test_indicators(db, nullindlen):
    junk = IMAGE[:10] + b"\x40\x40\x40"
    entries = [Entry("R PT", IMAGE, nvi=nvi) for nvi in ("000", "100", "010", "111", "", "   ")]
    assert read(db, Outfile(3, None, nullindlen), [*entries, Entry("R PT", junk, nvi="001")]) == [
        ROW, (None, "ANNA", 125), (7, None, 125), NO_ROW, ROW, ROW, (7, "ANNA", None)]


def test_jonvi(db):
    for form in (Outfile(3), Outfile(5, 20, 9)):
        entries = [Entry("R PT", IMAGE, nvi="019"), Entry("C CM")]
        assert read(db, form, entries, [("jonvi", "text")]) == [("019",), ("",)]


def test_an_indicator_that_is_none(db):
    for nvi in ("0X0", "0 0", "020"):
        declare(db, Outfile(3), [Entry("R PT", IMAGE, nvi=nvi)])
        assert "indicator" in fault(db)


@pytest.mark.parametrize("nullindlen", [2, "*VARLEN 2"])
def test_a_field_past_the_indicators_kept(db, nullindlen):
    declare(db, Outfile(4, None, nullindlen), [Entry("R PT", IMAGE, nvi="011")])
    assert db.rows("SELECT id, name FROM j") == [(7, None)]
    assert "NULLINDLEN(3)" in fault(db, "SELECT amount FROM j")


def test_field_number(db):
    entries = [Entry("R PT", IMAGE, nvi="010"), Entry("R PT", IMAGE, nvi="001")]
    overlap = ("initial", "text", {"syntax": "C", "length": 1, "offset": 4})
    for columns in ([ID, placed(AMOUNT, offset=10)], [placed(NAME, offset=4), AMOUNT],
                    [*COLUMNS, overlap]):
        declare(db, Outfile(3), entries, columns)
        error = db.error("SELECT * FROM j")
        assert "field_number" in f"{error.message_primary} {error.message_hint}"

    assert read(db, Outfile(3), entries, [ID, placed(AMOUNT, offset=10, field_number=3)]) == [
        (7, 125), (7, None)]
    assert read(db, Outfile(3), entries, [placed(NAME, offset=4, field_number=2), AMOUNT]) == [
        (None, 125), ("ANNA", None)]
    assert read(db, Outfile(3), entries, [*COLUMNS, placed(overlap, field_number=2)]) == [
        (7, None, 125, None), (7, "ANNA", None, "A")]
    assert read(db, Outfile(2), entries, [ID, placed(AMOUNT, offset=10)]) == [(7, 125)] * 2


def test_header_columns_between_image_columns(db):
    columns = [ID, ("jocode", "text"), NAME, ("joseqn", "integer"), AMOUNT]
    assert read(db, Outfile(5), [Entry("R PT", IMAGE, nvi="010")], columns) == [
        (7, "R", None, 1, 125)]


def test_a_dropped_column_never_shifts_the_indicators(db):
    columns = [placed(ID, offset=0), placed(NAME, offset=4), placed(AMOUNT, offset=10)]
    declare(db, Outfile(3), [Entry("R PT", IMAGE, nvi="010")], columns, image_length=13)
    db.execute("ALTER FOREIGN TABLE j DROP name")
    error = db.error("SELECT * FROM j")
    assert "field_number" in f"{error.message_primary} {error.message_hint}"


@pytest.mark.parametrize("form", [Outfile(1, 11), Outfile(3, 11), Outfile(5, "*VARLEN 11")],
                         ids=repr)
def test_a_cut_image(db, form):
    declare(db, form, [Entry("C SC"), Entry("R PT", IMAGE, nvi="000")],
            [*COLUMNS, ("joesd", "bytea")])
    assert db.rows("SELECT id, name, joesd FROM j")[1] == (7, "ANNA", IMAGE[:11])
    words = fault(db, "SELECT amount FROM j")
    assert "ENTDTALEN" in words and "13" in words and "record 2" in words


def test_a_null_past_the_cut_is_known(db):
    assert read(db, Outfile(3, 11), [Entry("R PT", IMAGE, nvi="001")]) == [(7, "ANNA", None)]


def test_the_default_entdtalen_cuts_at_100(db):
    columns = [("head", "text", {"syntax": "C", "length": 100}),
               ("tail", "text", {"syntax": "C", "length": 1})]
    for number in range(1, 6):
        declare(db, Outfile(number), [Entry("R PT", b"\xc1" * 101)], columns)
        assert db.value("SELECT head FROM j") == "A" * 100
        assert "101" in fault(db)


@pytest.mark.parametrize("form", [Outfile(1), Outfile(2, "*CALC"), Outfile(3),
                                  Outfile(5, "*VARLEN *CALC")], ids=repr)
def test_a_changed_layout(db, form):
    for image in (IMAGE + b"\x40", IMAGE[:-1], b""):
        declare(db, form, [Entry("R PT", IMAGE), Entry("R UP", image)],
                [*COLUMNS, ("joseqn", "int")])
        assert "record 2" in fault(db, "SELECT id FROM j")
        assert db.column("SELECT joseqn FROM j") == [1, 2]
    assert read(db, form, [Entry("R PT", IMAGE + b"\x40")], image_length=14) == [ROW]


def test_a_changed_layout_in_a_full_buffer(db):
    declare(db, Outfile(3, "*VARLEN 14"), [Entry("R PT", IMAGE + bytes(9))])
    assert "image_length" in fault(db)
    declare(db, Outfile(1, 11), [Entry("R PT", IMAGE + bytes(9))])
    assert "image_length" in fault(db, "SELECT id FROM j")

    # *CALC cuts nothing, so the longest image is known to be short.
    declare(db, Outfile(3, "*VARLEN *CALC"), [Entry("R PT", IMAGE + bytes(127))], image_length=150)
    assert "image_length" in fault(db)


def test_image_length_must_hold_the_fields(db):
    declare(db, Outfile(3), [], image_length=12)
    error = db.error("SELECT * FROM j")
    assert "image_length" in f"{error.message_primary} {error.message_detail}"


def test_minimized_images(db):
    for number, minimized in [(1, "1"), (1, "2"), (2, "2"), (3, "1"), (4, "1"), (5, "1")]:
        declare(db, Outfile(number), [Entry("R UP", IMAGE, jominesd=minimized)])
        assert "minimized" in fault(db)

    entries = [Entry("R UP", IMAGE, nvi="099", jominesd="2"), Entry("R UP", IMAGE, nvi="010"),
               Entry("R UP", bytes(4) + IMAGE[4:], nvi="910", jominesd="2")]
    for number in (3, 4, 5):
        assert read(db, Outfile(number), entries, [*COLUMNS, ("omitted_columns", "text[]")]) == [
            (7, None, None, ["name", "amount"]), (7, None, 125, []), (None, None, 125, ["id"])]


def test_a_minimized_image_without_indicators_is_not_taken_at_its_word(db):
    """Its defaults would pass for values."""
    declare(db, Outfile(3), [Entry("R UP", IMAGE, jominesd="2")])
    fault(db)


def test_not_null_holds_for_images(db):
    declare(db, Outfile(3), [Entry("R PT", IMAGE), Entry("C CM")])
    db.execute("ALTER FOREIGN TABLE j ALTER id SET NOT NULL")
    assert "record 2" in db.error("SELECT id FROM j").context


TROUBLED = [Entry("R PT", IMAGE), Entry("R PT", IMAGE[:12] + b"\x55"), Entry("C CM"),
            Entry("R UP", IMAGE + b"\0"), Entry("R UP", IMAGE, jominesd="1"),
            Entry("R PT", b"\xff", joobj="OTHER"), Entry("R DL", IMAGE, nvi="010")]
NUMBERED = [("joseqn", "integer"), *COLUMNS]


def test_on_error(db):
    good = [(1, *ROW), (3, *NO_ROW), (7, 7, None, 125)]
    assert read(db, Outfile(5), TROUBLED, NUMBERED, on_error="ignore") == good
    assert "3" in db.notices[-1]
    assert db.value("SELECT count(*) FROM j") == 3
    assert read(db, Outfile(5), TROUBLED, NUMBERED, on_error="set_null") == [
        good[0], (2, 7, "ANNA", None), *good[1:]]
    declare(db, Outfile(5), TROUBLED, NUMBERED, on_error="ignore", reject_limit=2)
    assert "reject_limit" in fault(db, "SELECT joseqn FROM j")


def test_check(db):
    declare(db, Outfile(5), TROUBLED, NUMBERED, on_error="ignore")
    found = db.rows("SELECT record_number, record_offset, column_name, problem FROM obs_check('j')")
    assert [each[:3] for each in found] == [(2, 709, "amount"), (4, 2127, None), (5, 2836, None)]
    assert "sign" in found[0][3] and "minimized" in found[2][3]


def test_inspect(db):
    declare(db, Outfile(5), TROUBLED, NUMBERED)
    query = "SELECT column_name, bytes, value, problem IS NOT NULL FROM obs_inspect('j', %s)"
    assert db.rows(query, 2) == [
        ("joseqn", b"\xf0" * 19 + b"\xf2", "2", False), ("id", IMAGE[:4], "7", False),
        ("name", IMAGE[4:10], "ANNA", False), ("amount", b"\x00\x12\x55", None, True)]
    assert [value for _, _, value, _ in db.rows(query, 3)] == ["3", None, None, None]
    for number in (4, 5):
        assert [name for name, *_, bad in db.rows(query, number) if bad] == [None]


def test_layout(db):
    declare(db, Outfile(5), [], NUMBERED)
    assert db.rows("SELECT column_name, field_offset, field_length FROM obs_layout('j')") == [
        ("joseqn", 5, 20), ("id", 0, 4), ("name", 4, 6), ("amount", 10, 3)]


@pytest.mark.parametrize("form", [Outfile(2), Outfile(4, "*CALC"), Outfile(5)], ids=repr)
def test_decode(db, form):
    declare(db, form, [], NUMBERED)
    record = form.build([Entry("R PT", IMAGE)])
    query = "SELECT * FROM obs_decode(NULL::j, %s)"
    assert db.rows(query, record) == [(1, *ROW)]
    for bad in (b"", record[:100], record[:form.header_length + 1], b"\x40" + record[1:],
                form.build([Entry("R PT", IMAGE, jominesd="1")])):
        assert db.error(query, bad).sqlstate.startswith("22")
