"""Header columns, and the choice of entries by object, library and member."""

from datetime import date, datetime, time

import pytest

from support.outfile import FIELDS, Entry, Outfile
from support.replaying import HARMLESS

WHEN = datetime(2024, 2, 29, 23, 58, 57, 123456)
FLAGS = {"jocode": "R", "joentt": "UP", "joincdat": "1", "jominesd": "0"}
TYPES = {"Z": "numeric", "C": "text", "X": "bytea", "T": "timestamp"}


def distinct_value(place, kind, length):
    """Fills the field, and differs from its neighbours in every byte."""
    if kind == "Z":
        return int("".join(str(1 + (place + n) % 9) for n in range(length)))
    if kind == "X":
        return bytes((place * 7 + n) % 256 for n in range(length))
    return "".join(chr(ord("A") + (place + n) % 26) for n in range(length))


def declare(db, form, entries, columns, **options):
    db.table("j", columns, form.build(entries), **{**form.options, **options})


@pytest.mark.parametrize("number", FIELDS)
def test_every_header_column(db, number):
    fields = [field for field in FIELDS[number] if field[0] not in ("reserved", "jodate", "jotime")]
    values = {name: WHEN if kind == "T" else FLAGS.get(name, distinct_value(place, kind, length))
              for place, (name, kind, length) in enumerate(fields)}
    declare(db, Outfile(number), [Entry("R UP", b"\1", **values)],
            [(name, TYPES[kind]) for name, kind, _ in fields])
    assert dict(zip(values, db.rows("SELECT * FROM j")[0])) == values


def test_a_field_that_the_type_lacks(db):
    for number, name in [(1, "jouspf"), (2, "jonvi"), (3, "jojid"), (3, "jodate"), (4, "jorcv")]:
        declare(db, Outfile(number), [], [(name, "text")])
        assert name in db.error("SELECT * FROM j").message_primary


def test_source_names_a_field(db):
    declare(db, Outfile(4), [Entry("R PT", b"\1", nvi="01", jonbr=42)],
            [("who", "varchar(10)", {"source": "JOUSER"}), ("job", "text", {"source": "jonbr"}),
             ("nulls", "text", {"source": "jonvi"}), ("data", "bytea", {"source": "joesd"})])
    assert db.rows("SELECT * FROM j") == [("CLERK", "42", "01", b"\1")]


@pytest.mark.parametrize("number", [1, 2])
@pytest.mark.parametrize("date_format", ["*MDY", "*DMY", "*YMD", "*JUL"])
def test_date_and_time_of_type1_and_2(db, number, date_format):
    moments = [WHEN.replace(microsecond=0), datetime(1999, 12, 31), datetime(2003, 2, 1, 0, 0, 1)]
    declare(db, Outfile(number, job_date_format=date_format),
            [Entry("C BC", jotstp=moment) for moment in moments],
            [("jotstp", "timestamp"), ("jodate", "date"), ("jotime", "time")])
    assert db.rows("SELECT * FROM j") == [(m, m.date(), m.time()) for m in moments]


def test_job_date_format_is_needed_only_for_the_date(db):
    columns = [("jotime", "time"), ("jodate", "date"), ("jotstp", "timestamp")]
    declare(db, Outfile(1), [Entry("C BC", jotstp=WHEN)], columns, job_date_format=None)
    assert db.value("SELECT jotime FROM j") == time(23, 58, 57)
    for name in ("jodate", "jotstp"):
        error = db.error(f"SELECT {name} FROM j")
        assert "job_date_format" in f"{error.message_primary} {error.message_hint}"

    declare(db, Outfile(1), [Entry("C BC", jotstp=WHEN)], columns, job_date_format="*MDY")
    assert db.error("SELECT jodate FROM j").sqlstate.startswith("22")
    declare(db, Outfile(1), [Entry("C BC", jotstp=WHEN)], columns, job_date_format=" ymd ")
    assert db.value("SELECT jodate FROM j") == date(2024, 2, 29)


def test_numbers_at_their_limits(db):
    columns = [(name, "numeric") for name in ("joseqn", "joctrr", "joccid")]
    huge = [Entry("C CM", **{name: 2 ** 64 - 1 for name, _ in columns})]
    declare(db, Outfile(5), huge, columns)
    assert db.rows("SELECT * FROM j") == [(2 ** 64 - 1,) * 3]
    declare(db, Outfile(3), huge, columns)
    assert db.rows("SELECT * FROM j") == [(-1, -1, -1)]
    declare(db, Outfile(5), huge, [("joseqn", "bigint")])
    assert db.error("SELECT * FROM j").sqlstate == "22003"


def test_joentl_is_not_judged_in_type3_to_5(db):
    for form in (Outfile(3), Outfile(4, 3, 1), Outfile(5, "*VARLEN *CALC")):
        declare(db, form, [Entry("R PT", b"\1\2\3", joentl=n) for n in (0, 99999, 7)],
                [("x", "bytea", {"syntax": "bytes", "length": 3})], object="ACCOUNTS")
        assert db.column("SELECT * FROM j") == [b"\1\2\3"] * 3


@pytest.mark.parametrize("byte", [b"\x40", b"\0"])
def test_fields_that_were_not_collected(db, byte):
    fields = [field for field in FIELDS[5] if field[0] in (
        "jojob", "jouser", "jonbr", "jopgm", "jopgmasp", "jouspf", "josysseq", "jorport", "joradr",
        "jocmtlvl", "joincdat", "jominesd")]
    declare(db, Outfile(5), [Entry("C BC", **{name: byte * size for name, _, size in fields})],
            [(name, TYPES[kind]) for name, kind, _ in fields])
    assert not any(db.rows("SELECT * FROM j")[0])
    assert db.value("SELECT num_nulls(jonbr, jopgmasp, josysseq, jorport) FROM j") == 4


def test_file_order_holds_across_a_sequence_reset(db):
    numbers = [9999999998, 9999999999, 1, 2, 7]
    declare(db, Outfile(2), [Entry("J PR", joseqn=n) for n in numbers], [("joseqn", "bigint")])
    assert db.column("SELECT * FROM j") == numbers


def test_entry_description(db):
    kinds = {"R PT": "row added", "R UB": "row before an update", "C RB": "transaction rolled back",
             "F CR": "member cleared", "D CG": "file changed", "U PT": "user entry",
             "D DW": "save-while-active of the file started", "F FD": "member forced to disk",
             "U é ": "user entry", "T AF": "audit: authority failure", "T QQ": "audit entry",
             "R ZZ": "record entry",
             "Z ZZ": "entry with an unknown code"}
    declare(db, Outfile(3), map(Entry, kinds), [("entry_description", "text"), ("joentt", "text")])
    assert db.rows("SELECT * FROM j") == [(text, kind[2:].strip()) for kind, text in kinds.items()]


def test_every_harmless_type_has_words_of_its_own(db):
    declare(db, Outfile(3), map(Entry, [*HARMLESS, "R ZZ", "F ZZ", "D ZZ"]),
            [("entry_description", "text")])
    assert db.value("SELECT count(DISTINCT entry_description) FROM j") == len(HARMLESS) + 3


@pytest.mark.parametrize("number", FIELDS)
def test_a_file_id_in_code_b_does_not_stop_the_scan(db, number):
    entries = [Entry("B WA", b"\1", joobj=bytes.fromhex("00000000000000019e3f"),
                     jolib=bytes.fromhex("000a0000ff21") + b"\x40" * 4), Entry("R PT", b"\1")]
    columns = [("jocode", "text"), ("joobj", "text"), ("jolib", "text")]
    declare(db, Outfile(number), entries, columns)
    assert db.rows("SELECT * FROM j") == [("B", None, None), ("R", "ACCOUNTS", "BANK")]
    declare(db, Outfile(number), entries, columns, object="ACCOUNTS")
    assert db.column("SELECT jocode FROM j") == ["R"]


@pytest.mark.parametrize("number", FIELDS)
def test_object_library_and_member(db, number):
    entries = [Entry("R PT", b"\1"), Entry("R PT", b"\1", joobj="ACCOUNTS2"),
               Entry("R PT", b"\1", jolib="TEST"), Entry("R PT", b"\1", jombr="OLD$"),
               Entry("C CM"), Entry("D CG", jombr=None),
               Entry("J PR", joobj=b"\0", jolib=b"\0", jombr=b"\0")]
    for options, wanted in [({}, [1, 2, 3, 4, 5, 6, 7]),
                            ({"object": "ACCOUNTS"}, [1, 3, 4, 5, 6, 7]),
                            ({"library": "TEST"}, [3, 5, 7]), ({"member": "OLD$"}, [4, 5, 6, 7]),
                            ({"object": "ACCOUNT"}, [5, 7]),
                            ({"object": "ACCOUNTS", "library": "BANK", "member": "ACCOUNTS"},
                             [1, 5, 6, 7])]:
        declare(db, Outfile(number), entries, [("joseqn", "integer"), ("record_number", "integer")],
                **options)
        assert db.rows("SELECT * FROM j") == [(n, n) for n in wanted], options


def test_names_are_in_the_tables_ccsid(db):
    """The characters $, # and @ move between EBCDIC code pages."""
    entries = [Entry("R PT", b"\1", joobj=name.ljust(10).encode("cp273")) for name in ("A@", "A§")]
    declare(db, Outfile(3), entries, [("joobj", "text")], ccsid=273, object="A§")
    assert db.column("SELECT * FROM j") == ["A§"]


def test_match_on_a_header_column(db):
    declare(db, Outfile(5), [Entry("C SC"), Entry("R PT", b"\1"), Entry("F CR"), Entry("U PT")],
            [("jocode", "text", {"match": "R,F"})])
    assert db.column("SELECT * FROM j") == ["R", "F"]


@pytest.mark.parametrize("options", [{"member": "*FIRST"}, {"library": "*LIBL"}, {"object": "A/B"}])
def test_names_that_no_entry_can_have(db, options):
    db.table("j", [("joseqn", "numeric", "source '*JOSEQN'")], b"", **Outfile(5).options, **options)
    assert "not a name that an entry can have" in db.error("SELECT * FROM j").message_detail
    db.execute(f"ALTER FOREIGN TABLE j OPTIONS (DROP {next(iter(options))})")
    assert db.rows("SELECT * FROM j") == []
