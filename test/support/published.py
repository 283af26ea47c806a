"""Readers of the values that the publishers of ../shared/data give for their own files.

Each takes a data set's folder, whose NOTES.md gives its origin and the known differences.
"""

from __future__ import annotations

import json
import re
import struct
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path
from typing import Any, Sequence

OVERPUNCH = str.maketrans("{ABCDEFGHI}JKLMNOPQR", "0123456789" * 2)


def aws_rows(folder: Path) -> list[list[str]]:
    """Each record's fields as they are printed, without the empty ones that pad an array."""
    return [line.rstrip("|").split("|")
            for line in (folder / "expected.txt").read_text().splitlines()]


def _twin_value(written: str, type_name: str, decimals: int) -> Any:
    if type_name == "text":
        return written.rstrip()
    if type_name in ("date", "timestamp"):
        parse = date.fromisoformat if type_name == "date" else datetime.fromisoformat
        return parse(written) if written.strip() else None
    sign = "-" if written[-1] in "}JKLMNOPQR" else ""
    return Decimal(sign + written.translate(OVERPUNCH)).scaleb(-decimals)


def carddemo_rows(folder: Path, fields: Sequence[tuple[str, int, int]]) -> list[list[Any]]:
    """The records of the ASCII twin, cut into adjacent fields of (type, length, decimals).

    The type is text, date, timestamp or that of a number. The twin differs from data.bin in one
    field: record 49 of carddemo-acctdata has the zip code ZEROAPR there.
    """
    pattern = re.compile("".join(f"(.{{{length}}})" for _, length, _ in fields))
    return [[_twin_value(written, type_name, decimals)
             for (type_name, _, decimals), written in zip(fields, pattern.match(line).groups())]
            for line in (folder / "expected-ascii-twin.txt").read_text().splitlines()]


def _leaves(tree: dict[str, Any]) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, value in tree.items():
        if isinstance(value, dict):
            flat.update(_leaves(value))
        elif isinstance(value, list):
            elements = [_leaves(element) for element in value]
            flat.update({inner: [element.get(inner) for element in elements]
                         for each in elements for inner in each})
        else:
            flat[name] = value
    return flat


def cobrix_rows(folder: Path) -> list[dict[str, Any]]:
    """Each record's elementary fields by name, as COMPANY_ID; a field under OCCURS is a list.

    Cobrix trims text at both ends, leaves NULL fields out, and prints every branch of a REDEFINES.
    """
    text = (folder / "expected.json").read_text()
    if not text.startswith("["):
        text = f"[{','.join(text.splitlines())}]"
    return [_leaves(row) for row in json.loads(text, parse_float=Decimal)]


def cobrix_places(folder: Path) -> list[tuple[str, int, int]]:
    """The (name, offset from 0, length) of every item below level 1, groups and fillers too."""
    items = re.findall(r"^ +\d+ (\w+) .*? (\d+) +\d+ +(\d+)$",
                       (folder / "expected-offsets.txt").read_text(), re.MULTILINE)
    return [(name, int(start) - 1, int(length)) for name, start, length in items]


def float_bits(value: float | Decimal, length: int) -> bytes:
    """For comparing floats, since two printers choose different digits for the same bits."""
    return struct.pack("f" if length == 4 else "d", float(value))
