"""A COBOL program stores seeded numbers in fields of every width; the server must read them."""

import random
import sys
from collections import namedtuple

import pytest

from samples import check_number_field, scaled, whole_numbers
from support.oracles import run_cobol

pytestmark = pytest.mark.oracle

MOST_DIGITS = 38  # GnuCOBOL's limit
MOST_BINARY_DIGITS = 18

PROGRAM = """
IDENTIFICATION DIVISION.
PROGRAM-ID. store.
ENVIRONMENT DIVISION.
INPUT-OUTPUT SECTION.
FILE-CONTROL.
    SELECT given-file ASSIGN "given" ORGANIZATION SEQUENTIAL.
    SELECT stored-file ASSIGN "stored" ORGANIZATION SEQUENTIAL.
DATA DIVISION.
FILE SECTION.
FD given-file.
01 given.
{given}
FD stored-file.
01 stored.
{stored}
PROCEDURE DIVISION.
{show_lengths}
    OPEN INPUT given-file OUTPUT stored-file
    PERFORM FOREVER
        READ given-file AT END EXIT PERFORM END-READ
        MOVE CORRESPONDING given TO stored
        WRITE stored
    END-PERFORM
    CLOSE given-file stored-file
    STOP RUN.
"""

Field = namedtuple("Field", "digits decimals values")


def picture(field):
    whole = field.digits - field.decimals
    return (f"9({whole})" if whole else "") + (f"V9({field.decimals})" if field.decimals else "")


def make_fields(seed, most_digits, signed):
    """Two fields of each width: a whole number, and one with decimal places."""
    rng = random.Random(seed)
    return [Field(digits, decimals,
                  whole_numbers(rng, 1 - 10**digits if signed else 0, 10**digits - 1))
            for digits in range(1, most_digits + 1) for decimals in (0, rng.randint(1, digits))]


def store(folder, fields, signed, clause, flags):
    """Returns the file that COBOL writes, and the length that it gives each field."""
    (folder / "given").write_text("".join(
        f"{value:+0{field.digits + 1}d}"
        for row in zip(*(field.values for field in fields)) for field, value in zip(fields, row)))
    numbered = list(enumerate(map(picture, fields)))
    source = PROGRAM.format(
        given="\n".join(f"05 f{n} PIC S{pic} SIGN LEADING SEPARATE." for n, pic in numbered),
        stored="\n".join(f"05 f{n} PIC {'S' * signed}{pic} {clause}." for n, pic in numbered),
        show_lengths="\n".join(f"DISPLAY FUNCTION BYTE-LENGTH(f{n} OF stored)"
                               for n, _ in numbered))
    lengths = [int(word) for word in run_cobol(source, folder, *flags).split()]
    return (folder / "stored").read_bytes(), lengths


def check(db, data, lengths, fields, options):
    path = db.write("stored", data)
    for n, (field, length) in enumerate(zip(fields, lengths, strict=True)):
        check_number_field(
            db, path, sum(lengths),
            {**options, "offset": sum(lengths[:n]), "length": length, "decimals": field.decimals},
            field.digits, [scaled(value, field.decimals) for value in field.values])


@pytest.mark.parametrize("clause, most_digits, signed, options", [
    ("COMP-3", MOST_DIGITS, True, {"syntax": "P"}),
    ("COMP-3", MOST_DIGITS, False, {"syntax": "P", "sign": "unsigned"}),
    ("COMP-6", MOST_DIGITS, False, {"syntax": "bcd"}),
    ("BINARY", MOST_BINARY_DIGITS, True, {"syntax": "B"}),
    ("BINARY", MOST_BINARY_DIGITS, False, {"syntax": "B", "sign": "unsigned"}),
    ("COMP-5", MOST_BINARY_DIGITS, True, {"syntax": "B", "byte_order": sys.byteorder}),
], ids=["packed", "unsigned packed", "bcd", "binary", "unsigned binary", "native binary"])
def test_packed_and_binary(db, tmp_path, clause, most_digits, signed, options):
    fields = make_fields(clause, most_digits, signed)
    # Without the flag, binary fields would have only 1, 2, 4 or 8 bytes.
    data, lengths = store(tmp_path, fields, signed, clause, ["-fbinary-size=1--8"])
    assert set(lengths) == set(range(1, max(lengths) + 1))
    check(db, data, lengths, fields, {**options, "strict_decimals": True})


@pytest.mark.parametrize("sign, clause", [
    ("trailing", ""),
    ("leading", "SIGN LEADING"),
    ("trailing_separate", "SIGN TRAILING SEPARATE"),
    ("leading_separate", "SIGN LEADING SEPARATE"),
    ("unsigned", ""),
])
@pytest.mark.parametrize("overpunch, ccsid", [("ASCII", 819), ("EBCDIC", 819), ("EBCDIC", 37)])
def test_zoned(db, tmp_path, sign, clause, overpunch, ccsid):
    signed = sign != "unsigned"
    fields = make_fields(sign + overpunch, MOST_DIGITS, signed)
    data, lengths = store(tmp_path, fields, signed, clause, [f"-fsign={overpunch}"])
    if ccsid == 37:
        # GnuCOBOL writes no EBCDIC, but this overpunch is EBCDIC's, character for character.
        data = data.decode("ascii").encode("cp037")
    check(db, data, lengths, fields, {"syntax": "zoned", "sign": sign, "ccsid": ccsid})
