"""Builds DSPJRN outfiles from IBM's description of them. It shares nothing with src/.

    form = Outfile(5, entdtalen="*CALC")
    data = form.build([Entry("R PT", b"\\0\\0\\0\\1", nvi="0", joctrr=1), Entry("C CM", joccid=7)])
    db.table("j", columns, data, **form.options, object="ACCOUNTS")
"""

from __future__ import annotations

from datetime import datetime, timedelta
from typing import Any, Iterable, Iterator

# A header is its fields one after another: zoned (Z), characters (C), raw (X), or a timestamp (T).
_JOB = "jojob C10, jouser C10, jonbr Z6, jopgm C10"
_OBJECT = "joobj C10, jolib C10, jombr C10"
_START = "joentl Z5, joseqn Z10, jocode C1, joentt C2"
_MIDDLE = f"{_JOB}, {_OBJECT}, joctrr Z10, joflag C1, joccid Z10"
_WHO = "jouspf C10, josynm C8"
_FLAGS = "jojid X10, jorcst C1, jotgr C1, joincdat C1, joignapy C1, jominesd C1"
_HEADERS = {
    1: f"{_START}, jodate C6, jotime Z6, {_MIDDLE}, joincdat C1, jominesd C1, reserved X6",
    2: f"{_START}, jodate C6, jotime Z6, {_MIDDLE}, {_WHO}, joincdat C1, jominesd C1, reserved X18",
    3: f"{_START}, jotstp T26, {_MIDDLE}, {_WHO}, joincdat C1, jominesd C1, reserved X18",
    4: f"{_START}, jotstp T26, {_MIDDLE}, {_WHO}, {_FLAGS}, reserved X5",
    5: f"joentl Z5, joseqn Z20, jocode C1, joentt C2, jotstp T26, {_JOB}, jopgmlib C10,"
       f"jopgmdev C10, jopgmasp Z5, {_OBJECT}, joctrr Z20, joflag C1, joccid Z20, {_WHO}, {_FLAGS},"
       "joobjind C1, josysseq Z20, jorcv C10, jorcvlib C10, jorcvdev C10, jorcvasp Z5, joarm Z5,"
       "jothd X8, jothdx C16, joadf C1, jorport Z5, joradr C46, joluw C39, joxid X140,"
       "joobjtyp C7, jofiltyp C1, jocmtlvl Z7, reserved X5",
}

# For each TYPE, its fields as (name, kind, length).
FIELDS = {number: [(name, form[0], int(form[1:]))
                   for name, form in (field.split() for field in text.split(","))]
          for number, text in _HEADERS.items()}

START = datetime(2024, 3, 1, 9, 0, 0)

_DEFAULTS = {
    "jojob": "QPADEV0001", "jouser": "CLERK", "jonbr": 123456, "jopgm": "POSTING", "joctrr": 0,
    "joflag": "0", "joccid": 0, "jouspf": "TELLER", "josynm": "PROD", "jorcst": "0", "jotgr": "0",
    "joincdat": "0", "joignapy": "0", "jominesd": "0",
}
_OBJECT_DEFAULTS = {"joobj": "ACCOUNTS", "jolib": "BANK", "jombr": "ACCOUNTS",
                    "jojid": bytes.fromhex("10005a3c0000000a0017")}
_DATES = {"*MDY": "%m%d%y", "*DMY": "%d%m%y", "*YMD": "%y%m%d", "*JUL": "%y%j"}


class Entry:
    """One entry: its code and type ("R PT"), its data, its null indicators ("010"), and any header
    fields by IBM's names.

    A field takes a number, text, bytes to be written as they are, or None for "not collected";
    jotstp takes a datetime, and also gives JODATE and JOTIME. Fields that a TYPE lacks are left
    out. By default the nth entry has the sequence number n and the time START + n seconds, codes
    R, F and D name BANK/ACCOUNTS, R and F name the member ACCOUNTS, and JOFLAG is 1 on an R UB, DL,
    BR or DR that has data.
    """

    def __init__(self, kind: str, data: bytes = b"", nvi: str = "", **fields: Any) -> None:
        unknown = set(fields) - {name for header in FIELDS.values() for name, _, _ in header}
        assert not unknown, f"no TYPE has {unknown}"
        self.kind, self.data, self.nvi, self.fields = kind, data, nvi, fields

    def values(self, number: int) -> dict[str, Any]:
        """The header fields that it has as the number'th entry of a file."""
        before = self.data and self.kind in ("R UB", "R DL", "R BR", "R DR")
        return {**_DEFAULTS, **(_OBJECT_DEFAULTS if self.kind[0] in "RFD" else {}),
                **({"jombr": None} if self.kind[0] == "D" else {}),
                "joseqn": number, "jocode": self.kind[0], "joentt": self.kind[2:],
                "jotstp": START + timedelta(seconds=number), "joflag": "1" if before else "0",
                **self.fields}


def _encode(value: Any, kind: str, length: int) -> bytes:
    if isinstance(value, bytes):
        encoded = value.ljust(length, b"\0")
    elif value is None:
        encoded = (b"\x40" if kind == "C" else b"\0") * length
    elif kind == "Z" and (value == -1 or value >= 10 ** length):
        encoded = b"\xf0" * (length - 1) + b"\xd1"
    elif kind == "Z":
        encoded = str(value).zfill(length).encode("cp037")
    elif isinstance(value, datetime):
        encoded = f"{value.year:04}{value:-%m-%d-%H.%M.%S.%f}".encode("cp037")
    else:
        encoded = str(value).ljust(length).encode("cp037")
    assert len(encoded) == length, f"{value!r} does not fit {length} bytes"
    return encoded


def _form(parameter: Any, default: tuple[bool, int]) -> tuple[bool, int | None]:
    """Whether an ENTDTALEN or NULLINDLEN is varying, and its length; None for *CALC."""
    words = str(parameter or "*OUTFILFMT").split()
    if words == ["*OUTFILFMT"]:
        return default
    varying = words[0] == "*VARLEN"
    length = (words[varying:] or ["*CALC"])[0]
    return varying, None if length == "*CALC" else int(length)


class Outfile:
    """The parameters of a DSPJRN command. "pad" fills the unused part of JONVI and JOESD."""

    def __init__(self, outfilfmt: int, entdtalen: Any = None, nullindlen: Any = None,
                 job_date_format: str = "*YMD", pad: bytes = b"\x40") -> None:
        self.type, self.job_date_format, self.pad = outfilfmt, job_date_format, pad
        self.options = {"format": "journal", "outfilfmt": f"*TYPE{outfilfmt}",
                        "entdtalen": entdtalen, "nullindlen": nullindlen,
                        "job_date_format": job_date_format if outfilfmt <= 2 else None}
        self.header_length = sum(length for _, _, length in FIELDS[outfilfmt])
        self.data_varying, self._data_room = _form(entdtalen, (outfilfmt >= 3, 100))
        self.nvi_varying, nvi_room = _form(nullindlen, (True, 50) if outfilfmt >= 3 else (False, 0))
        self.nvi_room = nvi_room or 0

    def __repr__(self) -> str:
        return "-".join(str(self.options[name]).replace(" ", "_").replace("*", "")
                        for name in ("outfilfmt", "entdtalen", "nullindlen") if self.options[name])

    def data_room(self, entries: Iterable[Entry] = ()) -> int:
        """The length of JOESD, without its prefix, in an outfile of these entries."""
        if self._data_room:
            return self._data_room
        limit = (32766, 32740, 32738)[self.data_varying + self.nvi_varying]
        return min(max([130, *(len(entry.data) for entry in entries)]),
                   limit - self.header_length - self.nvi_room)

    def _part(self, content: bytes, room: int, varying: bool) -> bytes:
        kept = content[:room]
        return (len(kept).to_bytes(2, "big") if varying else b"") + kept.ljust(room, self.pad)

    def record(self, entry: Entry, number: int, data_room: int) -> bytes:
        values = entry.values(number)
        values.setdefault("joentl", self.header_length + 52 * (self.type >= 3) + len(entry.data))
        if self.type <= 2:
            values.setdefault("jodate", values["jotstp"].strftime(_DATES[self.job_date_format]))
            values.setdefault("jotime", int(values["jotstp"].strftime("%H%M%S")))
        nvi = entry.nvi if self.nvi_varying else entry.nvi.ljust(self.nvi_room)
        return (b"".join(_encode(values.get(name), *form) for name, *form in FIELDS[self.type])
                + self._part(nvi.encode("cp037"), self.nvi_room, self.nvi_varying)
                + self._part(entry.data, data_room, self.data_varying))

    def records(self, entries: Iterable[Entry]) -> Iterator[bytes]:
        """The records one by one. Only *CALC needs all the entries in memory."""
        entries = entries if self._data_room else list(entries)
        room = self.data_room(entries)
        return (self.record(entry, number, room) for number, entry in enumerate(entries, 1))

    def build(self, entries: Iterable[Entry]) -> bytes:
        return b"".join(self.records(entries))


def every_form(data: int = 140, indicators: int = 12) -> list[Outfile]:
    """Each TYPE with each form of ENTDTALEN and NULLINDLEN that it allows."""
    fixed = [None, data, "*CALC"]
    return ([Outfile(number, entdtalen) for number in (1, 2) for entdtalen in fixed]
            + [Outfile(number, entdtalen, nullindlen) for number in (3, 4, 5)
               for entdtalen in [*fixed, f"*VARLEN {data} 20", "*VARLEN *CALC *FLDLEN"]
               for nullindlen in (None, indicators, f"*VARLEN {indicators} 1")])
