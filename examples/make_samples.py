#!/usr/bin/python3
"""Writes the sample files, into the folder that is named or else this one. All data is made up."""

from __future__ import annotations

import struct
import sys
from datetime import date
from decimal import Decimal
from pathlib import Path

HERE = Path(__file__).resolve().parent

# id, name, opened, balance
ACCOUNTS = [
    (1001, "HARBOUR BAKERY", "1984-03-12", "15230.75"),
    (1002, "MÜHLE AM SEE", "1999-12-31", "-480.10"),
    (1003, "NORTH FERRY LINES", None, "1250000.00"),
    (1004, "OLD TOWN PRINTERS", "1976-07-01", None),
    (1005, None, "2021-02-28", "0.00"),
]


def text(value: str, length: int) -> bytes:
    return value.ljust(length).encode("cp037")


def packed(value: str, length: int) -> bytes:
    """With two decimal places."""
    cents = int(Decimal(value) * 100)
    return bytes.fromhex(f"{abs(cents):0{2 * length - 1}}{'D' if cents < 0 else 'C'}")


def account(number: int, name: str | None, opened: str | None, balance: str | None) -> bytes:
    """A record as ACCOUNTS.CARDS describes it, with OSB's default null-equivalents."""
    days = (date.fromisoformat(opened) - date(1980, 1, 1)).days if opened else -2**31
    return struct.pack(">i30si7s", number, text(name or "", 30), days,
                       packed(balance, 7) if balance else bytes.fromhex("9999999999999B"))


def main(folder: Path) -> None:
    (folder / "ACCOUNTS.UNLOAD").write_bytes(b"".join(account(*row) for row in ACCOUNTS))


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else HERE)
