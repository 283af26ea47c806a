"""The server writes seeded values in fields of every width; a COBOL program must print them."""

import sys
from decimal import Decimal
from random import Random

import pytest

from support.oracles import run_cobol

pytestmark = pytest.mark.oracle

PROGRAM = """
IDENTIFICATION DIVISION.
PROGRAM-ID. show.
ENVIRONMENT DIVISION.
INPUT-OUTPUT SECTION.
FILE-CONTROL.
    SELECT ours ASSIGN "ours" ORGANIZATION SEQUENTIAL.
DATA DIVISION.
FILE SECTION.
FD ours {mode}.
01 stored.
{fields}
WORKING-STORAGE SECTION.
{edited}
PROCEDURE DIVISION.
    OPEN INPUT ours
    PERFORM FOREVER
        READ ours AT END EXIT PERFORM END-READ
{statements}
    END-PERFORM
    CLOSE ours
    STOP RUN.
"""


def binary_length(digits):
    return 2 if digits <= 4 else 4 if digits <= 9 else 8


# clause, whether it is signed, most digits, options, length for so many digits
USAGES = [
    ("COMP-3", True, 38, {"syntax": "P"}, lambda digits: digits // 2 + 1),
    ("COMP-3", False, 38, {"syntax": "P"}, lambda digits: digits // 2 + 1),
    ("COMP-6", False, 38, {"syntax": "bcd"}, lambda digits: (digits + 1) // 2),
    ("", True, 38, {"syntax": "zoned"}, int),
    ("", False, 38, {"syntax": "zoned"}, int),
    ("SIGN LEADING", True, 38, {"syntax": "zoned", "sign": "leading"}, int),
    ("SIGN LEADING SEPARATE", True, 38, {"syntax": "zoned", "sign": "leading_separate"},
     lambda digits: digits + 1),
    ("SIGN TRAILING SEPARATE", True, 38, {"syntax": "zoned", "sign": "trailing_separate"},
     lambda digits: digits + 1),
    ("COMP", True, 18, {"syntax": "B"}, binary_length),
    ("COMP", False, 18, {"syntax": "B"}, binary_length),
    ("COMP-5", True, 18, {"syntax": "B", "byte_order": sys.byteorder},
     lambda digits: 1 if digits <= 2 else binary_length(digits)),
]


def printed(db, folder, columns, rows, fields, edited, statements, mode="", **options):
    path = db.table("ft", columns, format="plain", ccsid=819, writable=True, **options)
    db.execute("INSERT INTO ft VALUES " + ", ".join(["%s"] * len(rows)), *rows)
    (folder / "ours").write_bytes(path.read_bytes())
    source = PROGRAM.format(mode=mode, fields="\n".join(fields), edited="\n".join(edited),
                            statements="\n".join(statements))
    return run_cobol(source, folder, "-fbinary-size=2-4-8").decode("latin-1").splitlines()


@pytest.mark.parametrize("clause, signed, most, options, length", USAGES)
def test_numbers(db, tmp_path, clause, signed, most, options, length):
    random = Random(most)
    columns, values, fields, edited, statements = [], [], [], [], []
    for digits in range(1, most + 1):
        for decimals in {0, random.randrange(digits)}:
            name, high = f"f{len(columns)}", 10 ** digits - 1
            whole = [-high * signed, high, 0] + [
                random.randint(-high * signed, high) // 10 ** random.randrange(digits)
                for _ in range(20)]
            values.append([Decimal(f"{each}E-{decimals}") for each in whole])
            columns.append((name, "bigint" if digits <= 18 and not decimals else "numeric",
                            {"length": length(digits), "decimals": decimals,
                             "sign": None if signed else "unsigned", **options}))
            before, after = f"9({digits - decimals})", f"9({decimals})"
            fields.append(f"05 {name} PIC {'S' * signed}{before}{('V' + after) * bool(decimals)} "
                          f"{clause}.")
            edited.append(f"01 e{name} PIC +{before}{('.' + after) * bool(decimals)}.")
            statements.append(f"IF {name} IS NOT NUMERIC DISPLAY 'invalid' END-IF "
                              f"MOVE {name} TO e{name} DISPLAY e{name}")

    rows = list(zip(*values))
    lines = printed(db, tmp_path, columns, rows, fields, edited, statements)
    assert [Decimal(line) for line in lines] == [value for row in rows for value in row]


def test_text_and_floats_in_variable_records(db, tmp_path):
    ieee = {"syntax": "F", "float_format": "ieee", "byte_order": sys.byteorder}
    columns = [("t", "text", {"syntax": "C", "length": 6}), ("s", "real", {**ieee, "length": 4}),
               ("d", "numeric", {**ieee, "length": 8})]
    lines = printed(
        db, tmp_path, columns, [("Mühle", -118.625, 4096.5), ("", 0, -0.125)],
        ["05 t PIC X(6).", "05 s COMP-1.", "05 d COMP-2."], ["01 e PIC +9(4).9(3)."],
        ["DISPLAY '[' t ']' MOVE s TO e DISPLAY e MOVE d TO e DISPLAY e"],
        mode="RECORD VARYING FROM 1 TO 18", record_format="rdw", rdw_includes_self=False)
    assert lines == ["[Mühle ]", "-0118.625", "+4096.500", "[      ]", "+0000.000", "-0000.125"]
