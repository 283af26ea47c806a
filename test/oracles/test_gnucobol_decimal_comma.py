"""Edited pictures under DECIMAL-POINT IS COMMA: we read what GnuCOBOL writes, and it reads ours."""

from decimal import Decimal
from random import Random

import pytest

from support.layouts import columns, load
from support.oracles import run_cobol

pytestmark = pytest.mark.oracle

# picture, digits before the point, digits after it, whether it shows a sign
PICTURES = [
    ("ZZ9,99", 3, 2, False), ("Z9,999", 2, 3, False), ("ZZ.ZZ9", 5, 0, False),
    ("9.999", 4, 0, False), ("999,9", 3, 1, False), ("ZZZ,ZZ", 3, 2, False),
    ("Z.ZZZ.ZZ9,99-", 7, 2, True), ("-ZZZ.ZZ9,999", 6, 3, True), ("+9.999,99", 4, 2, True),
    ("--.---.--9,99", 7, 2, True), ("+++.++9", 5, 0, True), ("**.**9,99", 5, 2, False),
    ("***,**", 3, 2, False), ("$$$.$$9,99CR", 5, 2, True), ("$Z.ZZ9,99BDB", 4, 2, True),
    ("Z(3).Z(3).Z(3).Z(3).ZZ9,9(6)-", 15, 6, True), ("-9,9(9)", 1, 9, True),
]
NAMES = [f"f{n}" for n in range(len(PICTURES))]

PROGRAM = """
IDENTIFICATION DIVISION.
PROGRAM-ID. commas.
ENVIRONMENT DIVISION.
CONFIGURATION SECTION.
SPECIAL-NAMES. DECIMAL-POINT IS COMMA.
INPUT-OUTPUT SECTION.
FILE-CONTROL.
    SELECT amounts ASSIGN "amounts" ORGANIZATION SEQUENTIAL.
DATA DIVISION.
FILE SECTION.
FD amounts.
{record}
WORKING-STORAGE SECTION.
01 shown PIC +9(15),9(9).
PROCEDURE DIVISION.
{statements}
    CLOSE amounts
    STOP RUN.
"""
RECORD = "01 stored.\n" + "".join(f"05 {name} PIC {picture}.\n"
                                  for name, (picture, *_) in zip(NAMES, PICTURES))


def seeded_rows():
    random = Random(19)

    def values(before, after, signed):
        high = 10 ** (before + after) - 1
        drawn = [random.randint(-high * signed, high) // 10 ** random.randrange(before + after) or 1
                 for _ in range(25)]
        return [Decimal(f"{each}E-{after}") for each in [high, -high if signed else 1, 1, *drawn]]

    return list(zip(*(values(*shape) for _, *shape in PICTURES)))


@pytest.mark.parametrize("from_program", [True, False], ids=["clause", "option"])
def test_we_read_what_gnucobol_writes(db, tmp_path, from_program):
    rows = seeded_rows()
    source = PROGRAM.format(record=RECORD, statements="OPEN OUTPUT amounts\n" + "".join(
        "".join(f"MOVE {format(value, 'f').replace('.', ',')} TO {name}\n"
                for name, value in zip(NAMES, row)) + "WRITE stored\n" for row in rows))
    run_cobol(source, tmp_path)
    load(db, "copybook", source if from_program else RECORD, (tmp_path / "amounts").read_bytes(),
         ccsid=819, decimal_point=None if from_program else "comma")
    assert db.rows("SELECT * FROM t") == rows
    assert [column["type"] for column in columns(db).values() if "numeric" in column["type"]] == [
        f"numeric({before + after},{after})" for _, before, after, _ in PICTURES if after]


def test_gnucobol_reads_what_we_write(db, tmp_path):
    """We write plain digits, not the picture's editing, so the program reads them with NUMVAL."""
    rows = seeded_rows()
    load(db, "copybook", RECORD, b"", ccsid=819, decimal_point="comma", writable=True)
    db.execute("INSERT INTO t VALUES " + ", ".join(["%s"] * len(rows)), *rows)
    (tmp_path / "amounts").write_bytes((db.folder / "t.dat").read_bytes())
    lines = run_cobol(PROGRAM.format(record=RECORD, statements=(
        "OPEN INPUT amounts PERFORM FOREVER READ amounts AT END EXIT PERFORM END-READ\n"
        + "".join(f"IF FUNCTION TEST-NUMVAL({name}) NOT = 0 DISPLAY 'invalid' END-IF\n"
                  f"MOVE FUNCTION NUMVAL({name}) TO shown DISPLAY shown\n" for name in NAMES)
        + "END-PERFORM")), tmp_path).decode().splitlines()
    assert [Decimal(line.replace(",", ".")) for line in lines] == [
        value for row in rows for value in row]
