#!/usr/bin/python3
"""Writes the binary files of examples/, there or in the folder that is named. All is made up."""

from __future__ import annotations

import struct
import sys
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1]))

from support import ROOT  # noqa: E402
from support.outfile import Entry, Outfile  # noqa: E402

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


def order(number: int, billed: int, status: str, amount: str,
          shipped: str | None = None) -> tuple[bytes, str]:
    """An image as ORDERS.DDS describes it, and its null indicators."""
    return (text(f"{number:07}", 7) + struct.pack(">i", billed) + text(status, 8)
            + packed(amount, 5) + text(shipped or "0001-01-01", 10)), f"0000{int(not shipped)}"


def line(number: int, place: int, product: str) -> tuple[bytes, str]:
    """An image as LINES.DDS describes it."""
    return text(f"{number:07}{place:03}{product}", 20), ""


def journal(with_lines: bool = False) -> list[Entry]:
    """A day's transactions on SHOP/ORDERS and SHOP/LINES, which were empty before them."""
    entries: list[Entry] = []

    def transaction(time: str, user: str, end: str,
                    *changes: tuple[str, int, tuple[bytes, str]]) -> None:
        shared = {"jotstp": datetime.fromisoformat(f"2024-03-01 {time}"), "jouser": user,
                  "jouspf": user, "jopgm": "ORDENTRY", "joccid": len(entries) + 1}
        entries.append(Entry("C SC", **shared))
        for kind, rrn, row in changes:
            file = "ORDERS" if row[1] else "LINES"
            if with_lines or file == "ORDERS":
                entries.append(Entry(kind, *row, joctrr=rrn, joobj=file, jolib="SHOP", jombr=file,
                                     **shared))
        entries.append(Entry(end, **shared))

    placed, reduced, mistyped = (order(501, 1001, "OPEN", amount)
                                 for amount in ("1200.00", "950.00", "9.50"))
    cancelled = order(502, 1002, "HELD", "75.25")
    transaction("09:15:00", "SALES", "C CM", ("R PT", 1, placed), ("R PT", 2, cancelled),
                ("R PT", 3, order(503, 1003, "OPEN", "18400.00")),
                ("R PT", 1, line(501, 1, "FLOUR")), ("R PT", 2, line(501, 2, "YEAST")),
                ("R PT", 3, line(502, 1, "SACKS")), ("R PT", 4, line(503, 1, "ROPE")))
    transaction("10:40:00", "MANAGER", "C CM", ("R UB", 1, placed), ("R UP", 1, reduced))
    transaction("11:05:00", "SALES", "C RB", ("R UB", 1, reduced), ("R UP", 1, mistyped),
                ("R BR", 1, mistyped), ("R UR", 1, reduced))
    transaction("13:30:00", "SALES", "C CM", ("R DL", 2, cancelled),
                ("R DL", 3, line(502, 1, "SACKS")))
    transaction("16:20:00", "DEPOT", "C CM", ("R UB", 1, reduced),
                ("R UP", 1, order(501, 1001, "SHIPPED", "950.00", "2024-03-01")))
    return entries


def bills() -> bytes:
    """Records as BILL.CPY describes them. An invoice that is not paid has the date 0."""
    records = [text("I00700120240105", 15) + bytes.fromhex("1240131F"),
               text("LFLOUR", 11) + packed("120.00", 5), text("LYEAST", 11) + packed("8.45", 5),
               text("I00700220240229", 15) + bytes.fromhex("0000000F"),
               text("LROPE", 11) + packed("310.00", 5), text("MRETURN", 11) + packed("-25.00", 5),
               text("T", 1) + packed("413.45", 6) + text("202402", 6)]
    return b"".join(record.ljust(19, b"\x40") for record in records)


def main(folder: Path) -> None:
    (folder / "BILL.DAT").write_bytes(bills())
    (folder / "ACCOUNTS.UNLOAD").write_bytes(b"".join(account(*row) for row in ACCOUNTS))
    (folder / "ORDERS.JRN").write_bytes(Outfile(5).build(journal()))
    records = list(Outfile(5).records(journal(with_lines=True)))
    (folder / "SHOP1.JRN").write_bytes(b"".join(records[:11]))
    (folder / "SHOP2.JRN").write_bytes(b"".join(records[9:]))


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else ROOT / "examples")
