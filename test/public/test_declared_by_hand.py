"""Files that others have published, declared by hand, give their publishers' values.

The files are not part of the project. Each folder's NOTES.md gives its origin.
"""

from datetime import date
from decimal import Decimal

import pytest

from support.published import aws_rows, carddemo_rows, cobrix_places, cobrix_rows, float_bits


def text(name, length, type_name="text", **options):
    return name, type_name, {"syntax": "C", "length": length, **options}


def number(name, syntax, length, decimals=0, **options):
    return name, "numeric", {"syntax": syntax, "length": length, "decimals": decimals, **options}


@pytest.fixture
def read(db, public_data):
    """Declares a table on a published file, and returns its rows as dicts."""
    def rows(name, columns, **options):
        db.table("t", columns, (public_data / name).read_bytes(), format="plain", **options)
        names = [column[0] for column in columns]
        return [dict(zip(names, row)) for row in db.rows("SELECT * FROM t")]
    return rows


def test_aws_clients_of_three_record_types(read, public_data):
    layouts = {
        0: [number("count", "B", 4)],
        1: [text("name", 30), text("born", 10, "date"), text("education", 10),
            number("income", "P", 5, 2, sign="unsigned")],
        2: [number("house", "B", 4), text("street", 40)],
    }
    lines = aws_rows(public_data / "aws-client-multilayout")
    assert len(lines) == 221
    for kind, columns in layouts.items():
        columns = [number("id", "B", 4), number("kind", "B", 2, match=kind), *columns]
        parsers = [{"text": str, "date": date.fromisoformat, "numeric": Decimal}[column[1]]
                   for column in columns]
        published = [[parse(word) for parse, word in zip(parsers, words, strict=True)]
                     for words in lines if words[1] == str(kind)]
        rows = read("aws-client-multilayout/data.bin", columns, record_length=500)
        assert [list(row.values()) for row in rows] == published != []


ACCOUNT = [
    number("id", "zoned", 11), text("active", 1), number("balance", "zoned", 12, 2),
    number("credit_limit", "zoned", 12, 2), number("cash_limit", "zoned", 12, 2),
    text("opened", 10, "date"), text("expires", 10, "date"), text("reissued", 10, "date"),
    number("cycle_credit", "zoned", 12, 2), number("cycle_debit", "zoned", 12, 2),
    text("zip", 10), text("group_id", 10)]
TRANSACTION = [
    text("id", 16), text("type", 2), number("category", "zoned", 4), text("source", 10),
    text("description", 100), number("amount", "zoned", 11, 2), number("merchant", "zoned", 9),
    text("merchant_name", 50), text("city", 50), text("zip", 10), text("card", 16),
    text("made", 26, "timestamp"), text("processed", 26, "timestamp")]


@pytest.mark.parametrize("folder, columns, length, count", [
    ("carddemo-acctdata", ACCOUNT, 300, 50), ("carddemo-dalytran", TRANSACTION, 350, 300)])
def test_carddemo_and_its_ascii_twin(read, public_data, folder, columns, length, count):
    twin = f"{folder}/expected-ascii-twin.txt"
    fields = [(type_name, options["length"], options.get("decimals", 0))
              for _, type_name, options in columns]
    published = [{column[0]: value for column, value in zip(columns, row)}
                 for row in carddemo_rows(public_data / folder, fields)]
    assert len(published) == count
    assert read(twin, columns, record_format="lines", ccsid=819, record_length=length) == published
    if columns is ACCOUNT:
        published[48]["zip"] = "ZEROAPR"  # the publisher's two files differ here
    assert read(f"{folder}/data.bin", columns, record_length=length) == published


def test_cobrix_header_and_trailer(read, public_data):
    rows = read("cobrix-test13a-header-trailer/data.bin",
                [text("CURRENCY", 3), text("SIGNATURE", 8), text("COMPANY_NAME", 15),
                 text("COMPANY_ID", 10), number("WEALTH_QFY", "zoned", 1),
                 number("AMOUNT", "B", 8, 2)], header_bytes=10, trailer_bytes=12)
    assert sorted(rows, key=lambda row: (row["COMPANY_ID"], row["AMOUNT"])) == cobrix_rows(
        public_data / "cobrix-test13a-header-trailer")


def test_cobrix_little_endian_prefixes_and_segments(read, public_data):
    company, contact = {"only_if": "SEGMENT_ID=C"}, {"only_if": "SEGMENT_ID=P"}
    columns = [
        text("SEGMENT_ID", 5), text("COMPANY_ID", 10), text("COMPANY_NAME", 15, **company),
        text("ADDRESS", 25, **company), text("TAXPAYER_TYPE", 1, **company),
        text("TAXPAYER_STR", 8, only_if="TAXPAYER_TYPE=A"),
        number("TAXPAYER_NUM", "B", 4, offset=56, only_if="TAXPAYER_TYPE=N"),
        text("PHONE_NUMBER", 17, offset=15, **contact), text("CONTACT_PERSON", 28, **contact)]
    rows = read("cobrix-test5-rdw-le/data.bin", columns, record_format="rdw", record_length=64,
                rdw_byte_order="little", rdw_includes_self=False, short_records="null")
    published = cobrix_rows(public_data / "cobrix-test5-rdw-le")
    assert (len(rows), len(published)) == (1000, 60)
    for row, theirs in zip(rows, published):
        # Cobrix prints every branch of a REDEFINES, and we only the one that applies.
        names = ["PHONE_NUMBER", "CONTACT_PERSON"] if theirs["SEGMENT_ID"] == "P" else [
            "COMPANY_NAME", "ADDRESS", "TAXPAYER_TYPE",
            "TAXPAYER_STR" if theirs["TAXPAYER_TYPE"] == "A" else "TAXPAYER_NUM"]
        assert {name: value for name, value in row.items() if value is not None} == {
            name: theirs[name] for name in ["SEGMENT_ID", "COMPANY_ID", *names]}


def test_cobrix_fillers(read, public_data):
    columns = [text("COMPANY_PREFIX", 3, offset=1), text("COMPANY_NAME", 9, offset=6),
               text("ADDRESS", 25), text("FIRST_NAME", 6, offset=45),
               number("AMOUNT", "B", 8, 2, offset=52)]
    rows = read("cobrix-test7-fillers/data.bin", columns)
    published = cobrix_rows(public_data / "cobrix-test7-fillers")
    assert (len(rows), len(published)) == (1000, 100)
    for row, theirs in zip(sorted(rows, key=lambda row: row["AMOUNT"]), published):
        # Cobrix trims text at both ends, and leaves out a field of binary zeroes.
        assert {name: value.strip() if isinstance(value, str) else value
                for name, value in row.items()} == {name: theirs.get(name, "") for name in row}


def all_types_columns():
    """The 195 fields of the copybook, in order, without names. Most come in families."""
    whole = [(digits, 0) for digits in (1, 2, 3, 4, 5, 8, 9, 10, 11, 17, 18, 19, 20, 37)]
    fractions = [(3, 1), (4, 2), (5, 2), (8, 4), (9, 4), (10, 5), (17, 2), (18, 2), (19, 2),
                 (28, 10)]
    unsigned = {"sign": "unsigned"}

    def zoned(pictures, **options):
        return [number("", "zoned", digits, scale, **options) for digits, scale in pictures]

    def packed(pictures, **options):
        return [number("", "P", digits // 2 + 1, scale, **options) for digits, scale in pictures]

    def binary(pictures, **options):
        sizes = {4: 2, 9: 4, 18: 8, 20: 9, 28: 12, 37: 16}
        return [number("", "B", sizes[min(most for most in sizes if most >= digits)], scale,
                       **options) for digits, scale in pictures]

    def written(*fields):
        return [number("", "C", length, scale) for length, scale in fields]

    return [
        *binary([(7, 0)]), text("", 10),
        *zoned(whole, **unsigned), *zoned(whole[1:]), *zoned(fractions, **unsigned),
        *zoned(fractions), *[text("", length) for length in (6, 9, 10, 11)],
        *binary(whole, **unsigned), *binary(whole), *binary(fractions, **unsigned),
        *binary(fractions),
        *packed(whole, **unsigned), *packed(whole), *packed(fractions, **unsigned),
        *packed(fractions),
        *zoned([(10, 0), (5, 2)], sign="leading_separate"),
        *zoned([(10, 0), (5, 2)], sign="trailing_separate"),
        *zoned([(7, 7)], sign="leading"), *zoned([(7, 7)]), text("", 7), text("", 7),
        ("", "real", {"syntax": "F", "length": 4}), ("", "float8", {"syntax": "F", "length": 8}),
        *binary([(8, 0), (3, 0), (4, 0), (8, 0), (8, 7)]),
        *packed([(7, 0), (15, 0), (5, 0), (11, 2), (13, 0), (15, 2), (13, 2), (13, 3), (5, 5),
                 (5, 5), (5, 8), (5, 7), (5, -3), (5, -3)]),
        *zoned([(5, 8), (5, -3)]),
        *binary([(1, 4), (1, -3), (3, 6), (3, -3), (5, 8), (5, -3), (10, 13), (10, -3)]),
        *written((9, 0), (9, 0), (9, 0), (9, 0), (9, 2), (9, 2), (10, 0))]


def test_cobrix_all_types(read, public_data):
    folder = public_data / "cobrix-test6-all-types"
    places = cobrix_places(folder)
    columns = [(name, type_name, options) for (name, _, _), (_, type_name, options)
               in zip(places, all_types_columns(), strict=True)]
    assert [options["length"] for _, _, options in columns] == [length for _, _, length in places]
    # S9(3).99, an overpunched sign with a written point, is Cobrix's own: we read it in halves.
    halved = [place for place in places if "EDEC" in place[0]]
    for (name, offset, length), decimals in zip(halved, (2, 4, 4, 5), strict=True):
        whole = length - decimals - 1
        columns += [number(f"{name} whole", "zoned", whole, offset=offset, sign="unsigned"),
                    number(f"{name} part", "zoned", decimals, decimals, offset=offset + whole + 1)]
    rows = read("cobrix-test6-all-types/data.bin", columns, float_format="ieee")
    published = cobrix_rows(folder)
    assert len(published) == 100
    for row, theirs in zip(rows, published, strict=True):
        for name, _, _ in halved:
            part = row.pop(f"{name} part")
            row[name] = (row.pop(f"{name} whole") + abs(part)).copy_sign(part)
        for name, length in (("FLOAT_01", 4), ("DOUBLE_01", 8)):
            assert float_bits(row.pop(name), length) == float_bits(theirs.pop(name), length)
        assert row == theirs
