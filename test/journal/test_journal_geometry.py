"""Outfiles of every TYPE and length: the options, *CALC, and files that the options do not fit."""

import gzip
import re
import struct

import pytest

from support.outfile import Entry, Outfile, every_form

HEADER = [("joseqn", "bigint"), ("jocode", "text"), ("joentt", "text"), ("joesd", "bytea")]
IMAGE = [("id", "integer", {"syntax": "B", "length": 4}),
         ("name", "text", {"syntax": "C", "length": 6}),
         ("amount", "numeric(5,2)", {"syntax": "P", "length": 3})]
NUMBERS = [("joseqn", "integer")]


def row(number, name="ANNA"):
    return struct.pack(">i", number) + name.ljust(6).encode("cp037") + b"\x12\x34\x5d"


def rows(count, length=13):
    return [Entry("R PT", row(n).ljust(length, b"\xe7"), nvi="000") for n in range(count)]


def failure(db, data, **options):
    db.table("j", NUMBERS, data, **options)
    error = db.error("SELECT * FROM j")
    assert error.sqlstate.startswith("22"), error.message_primary
    return error


def refusal(db, **options):
    """The words with which the options are refused, when they are declared or first used."""
    with pytest.raises(Exception) as caught:
        db.table("j", NUMBERS, b"", **{"format": "journal", **options})
        db.rows("SELECT * FROM j")
    return caught.value.pgerror


@pytest.mark.parametrize("pad", [b"\x40", b"\0"])
def test_every_form_reads_back(db, pad):
    entries = [Entry("J PR", b"\xd9\xc3\xe5"), Entry("R PT", row(1), nvi="000"),
               Entry("R UB", row(1), nvi="000"), Entry("R UP", row(-2, "BO"), nvi="001"),
               Entry("C CM"), Entry("R DL", row(-2, "BO"), nvi="010")]
    for form in every_form():
        form.pad = pad
        db.table("j", HEADER + IMAGE, form.build(entries), **form.options, object="ACCOUNTS")
        room = 0 if form.type <= 2 or form.data_varying else form.data_room(entries)
        assert db.rows("SELECT joseqn, jocode || ' ' || joentt, joesd FROM j") == [
            (n, each.kind, each.data.ljust(room, pad)) for n, each in enumerate(entries, 1)], form

        shows_nulls = form.type >= 3
        assert db.rows("SELECT id, name, amount::text FROM j") == [
            (None, None, None), (1, "ANNA", "-123.45"), (1, "ANNA", "-123.45"),
            (-2, "BO", None if shows_nulls else "-123.45"), (None, None, None),
            (-2, None if shows_nulls else "BO", "-123.45")], form


@pytest.mark.parametrize("number, data, nulls, longest", [
    (1, "{}", None, 32641), (2, "{}", None, 32611),
    *[(number, data, nulls, longest - shorter) for number, shorter in [(3, 0), (4, 0), (5, 386)]
      for data, nulls, longest in [("{}", "1", 32596), ("{}", "*VARLEN 1", 32570),
                                   ("*VARLEN {}", "1", 32570),
                                   ("*VARLEN {}", "*VARLEN 1", 32568)]]])
def test_ends_of_each_range(db, number, data, nulls, longest):
    for length in (1, longest):
        form = Outfile(number, data.format(length), nulls)
        content = b"\xc1" * length
        db.table("j", HEADER, form.build([Entry("U XX", content)] * 2), **form.options)
        assert db.column("SELECT joesd FROM j") == [content] * 2
    for length, words in [(0, "at least 1"), (longest + 1, str(longest))]:
        assert words in refusal(db, outfilfmt=f"*TYPE{number}", entdtalen=data.format(length),
                                nullindlen=nulls)


def test_spellings(db):
    data = Outfile(3, "*VARLEN 130", "*VARLEN 50").build(rows(3))
    for outfilfmt, entdtalen, nullindlen in [
            ("type3", " varlen  130 ", "outfilfmt"), ("*Type3", "(*VARLEN 130 *FLDLEN)", None),
            ("*TYPE3", "*VARLEN(0130 130)", "(*varlen 50 0)"), ("*TYPE3", "*VARLEN", "*OUTFILFMT"),
            ("*TYPE3", "*VARLEN *CALC 500", "*VARLEN 50 *FLDLEN")]:
        db.table("j", HEADER, data, format="journal", outfilfmt=outfilfmt, entdtalen=entdtalen,
                 nullindlen=nullindlen)
        assert db.column("SELECT joesd FROM j") == [row(0), row(1), row(2)]


def test_options_that_dspjrn_would_refuse(db):
    for options, words in [
            ({"outfilfmt": None}, "outfilfmt"), ({"outfilfmt": "*TYPE6"}, "outfilfmt"),
            *[({"entdtalen": text}, "Valid values") for text in (
                "", "-5", "12x", "*CALC 5", "(100", "100)(", "*VARLEN 9 8 7", "*VARLEN 9 *CALC",
                "*")],
            ({"entdtalen": "9" * 30}, "32641"), ({"entdtalen": "*VARLEN 9 10"}, "allocated"),
            *[({"nullindlen": text}, "Valid values") for text in ("*CALC", "*VARLEN")],
            ({"nullindlen": "8001"}, "8000"), ({"nullindlen": "0"}, "at least 1"),
            ({"nullindlen": "8000", "entdtalen": "24598"}, "at most 24597"),
            ({"outfilfmt": "*TYPE2", "nullindlen": "5"}, "no null indicators"),
            ({"outfilfmt": "*TYPE1", "entdtalen": "*VARLEN 5"}, "no varying data"),
            ({"record_length": "324"}, "323 bytes"),
            ({"entdtalen": "*CALC", "record_length": "350"}, "351 to 32742 bytes")]:
        assert words in refusal(db, **{"outfilfmt": "*TYPE3", **options}), options


CALCULATED = [Outfile(1, "*CALC"), Outfile(2, "*CALC"), Outfile(3, "*CALC", 3),
              Outfile(4, "*CALC"), Outfile(5, "*VARLEN *CALC")]


@pytest.mark.parametrize("form", CALCULATED, ids=repr)
def test_calc_finds_each_files_length(db, form):
    exports = {"a.jrn": rows(3), "b.jrn.gz": rows(500, 131), "c.jrn": rows(1, 777), "d.jrn": [],
               "e.jrn": rows(2) + rows(1, 40000) + rows(3), "f.jrn": rows(1),
               "g.jrn": rows(1, 40000)}
    for name, entries in exports.items():
        data = form.build(entries)
        db.write(name, gzip.compress(data) if name.endswith(".gz") else data)
    db.table("j", [("file_name", "text"), ("record_number", "bigint"), *HEADER], **form.options,
             filename="*.jrn*")
    assert db.rows("SELECT regexp_replace(file_name, '.*/', ''), record_number, joseqn,"
                   " substr(joesd, 1, 13) FROM j") == [
        (name, n, n, entry.data[:13]) for name, entries in exports.items()
        for n, entry in enumerate(entries, 1)]


@pytest.mark.parametrize("form", CALCULATED, ids=repr)
@pytest.mark.parametrize("count", [1, 2, 6])
def test_calc_ignores_a_header_inside_the_data(db, form, count):
    """Each entry holds a valid record, just where halving the record length would look for it."""
    inner = form.build([Entry("U XX", b"\xc1" * 200, joseqn=999)])
    data = b"\xc1" * 200 + inner
    db.table("j", NUMBERS, form.build([Entry("U XX", data)] * count), **form.options)
    assert db.column("SELECT * FROM j") == list(range(1, count + 1))


@pytest.mark.parametrize("form", CALCULATED, ids=repr)
def test_calc_never_skips_a_damaged_record(db, form):
    """Twice the record length would pass over the damage, and over half of the entries."""
    for count, damaged in [(2, 1), (4, 1), (8, 5), (1000, 999)]:
        records = list(form.records(rows(count)))
        records[damaged] = b"\x40" + records[damaged][1:]
        failure(db, b"".join(records), **form.options)
    failure(db, form.build(rows(1, 500))[:-100], **form.options)
    failure(db, form.build(rows(1)) + bytes(300), **form.options)
    failure(db, form.build(rows(4))[:-1], **form.options)


def test_calc_takes_record_length(db):
    data = Outfile(2, 200).build(rows(1))
    options = Outfile(2, "*CALC").options
    assert "entdtalen '200'" in failure(db, data, **options).message_hint
    db.table("j", NUMBERS, data, **options, record_length=355)
    assert db.column("SELECT * FROM j") == [1]


def test_calc_on_an_outfile_that_already_existed(db):
    """Its entries are cut, and a multiple of the record length would hold them."""
    db.table("j", NUMBERS, Outfile(1, 200).build(rows(6, 300)), **Outfile(1, "*CALC").options)
    assert db.column("SELECT * FROM j") == [1, 2, 3, 4, 5, 6]


def test_calc_on_varying_data(db):
    """Read as fixed, every field would be shifted."""
    for nullindlen in (None, "*VARLEN 500", "*VARLEN 3"):
        data = Outfile(5, "*VARLEN *CALC", nullindlen).build([*rows(1, 200), Entry("C CM")])
        assert "'*VARLEN 200'" in failure(db, data, **Outfile(5, "*CALC").options).message_hint

    # A field that happens to hold the image's length is no prefix.
    form = Outfile(5, "*CALC")
    db.table("j", IMAGE, form.build([Entry("R PT", row(13))]), **form.options, object="ACCOUNTS")
    assert db.column("SELECT id FROM j") == [13]


def test_a_multiple_of_the_record_length_is_refused(db):
    """Every record would have a valid header, and hide an entry."""
    for made, declared in [(Outfile(5), Outfile(5, "*VARLEN 809")), (Outfile(1), Outfile(1, 325)),
                           (Outfile(3, 20, 3), Outfile(3, 404, 3))]:
        hint = failure(db, made.build(rows(6)), **declared.options).message_hint
        assert f"every {len(made.build(rows(1)))} bytes" in hint

    form = Outfile(1, 325)
    inner = b"\xc1" * 100 + Outfile(1).build(rows(1))
    db.table("j", NUMBERS, form.build([Entry("U XX", inner)] * 2), **form.options)
    assert db.column("SELECT * FROM j") == [1, 2]


def test_wrong_options_are_refused_with_the_right_ones(db):
    forms = [Outfile(1, 130), Outfile(2), Outfile(3), Outfile(4), Outfile(5),
             Outfile(4, "*VARLEN 100", 8), Outfile(1)]
    for made in forms:
        for declared in (form for form in forms if form is not made):
            hint = failure(db, made.build(rows(4)), **declared.options).message_hint
            options = dict(re.findall(r"(\w+) '([^']*)'", hint))
            assert options["outfilfmt"] == f"*TYPE{made.type}", (made, declared)
            db.table("j", HEADER, **options)
            assert db.column("SELECT joesd FROM j") == [row(n) for n in range(4)]


def test_type2_without_its_profile_is_not_type1(db):
    data = Outfile(2).build([Entry("R PT", row(1), jouspf=None)] * 2)
    assert "*TYPE2" in failure(db, data, **Outfile(1, 130).options).message_hint


def test_files_that_are_no_outfile(db):
    data = Outfile(5).build(rows(2))
    for content, words in [(data.decode("cp037").encode("latin1"), "in binary"),
                           (bytes(709), "any TYPE"), (gzip.compress(data), "compression 'gzip'"),
                           (data + b"\x1a", "trailer_bytes '1'")]:
        assert words in failure(db, content, **Outfile(5).options).message_hint


@pytest.mark.parametrize("on_error", ["stop", "ignore", "set_null"])
def test_a_bad_header_always_stops_the_scan(db, on_error):
    for number, fields in [
            (1, {"joentl": 124}), (1, {"jotime": b"\x40" * 6}), (2, {"jocode": "1"}),
            (3, {"joseqn": None}), (3, {"joentl": b"\xf0\xf0\xfa\xf0\xf0"}), (4, {"joentt": "P "}),
            (4, {"jominesd": "3"}), (5, {"joincdat": "X"}), (5, {"joseqn": b"\xf0" * 19 + b"\x40"}),
            (5, {"jotstp": "2024-03-01-09.00.00.00000 "}),
            (3, {"jotstp": "2024-03-01 09.00.00.000000"})]:
        form = Outfile(number)
        error = failure(db, form.build([*rows(2), Entry("R PT", row(1), **fields)]), **form.options,
                        on_error=on_error)
        assert "record 3" in f"{error.message_primary} {error.context}", fields

    for offset, prefix in [(169, 51), (221, 101)]:
        data = bytearray(Outfile(3).build(rows(2)))
        data[323 + offset:323 + offset + 2] = struct.pack(">H", prefix)
        failure(db, bytes(data), **Outfile(3).options, on_error=on_error)
