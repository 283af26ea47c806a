"""Seeded tables that are sound, and seeded ways to spoil their options and their files."""

from __future__ import annotations

import dataclasses
import os
from pathlib import Path
from random import Random
from typing import Any

from support.database import Database, literal
from support.legacy_bytes import binary, blocks, segments, text
from support.outfile import Entry, every_form
from support.random_fields import MAKERS, osb_date
from support.writing import compress

TYPES_SQL = """CREATE DOMAIN positive AS numeric NOT NULL CHECK (VALUE > 0);
               CREATE DOMAIN short AS varchar(3); CREATE DOMAIN counts AS int[];
               CREATE TYPE mood AS ENUM ('x', 'a'); CREATE TYPE pair AS (a int, b text);
               CREATE FUNCTION is_digit(int) RETURNS boolean LANGUAGE plpgsql PARALLEL SAFE AS
                 'BEGIN IF $1 > 9 THEN RAISE ''too large''; END IF; RETURN true; END';
               CREATE DOMAIN digit AS int CHECK (is_digit(VALUE))"""
# Types that are filled through their input functions, each with a good text and a bad one.
WRITTEN = {"tsvector": ("a b", "'a"), "digit[]": ("{1,2}", "{10}"), "pair": ("(1,x)", "(1"),
           "timestamptz": ("2024-02-29 10:00+01", "2023-02-29"), "int4range": ("[1,5)", "[5,1)"),
           "interval day": ("30", "1.5"), "jsonb": ('{"a": 1}', "{"), "money": ("1.50", "1.005"),
           "mood": ("a", "b"), "inet": ("10.0.0.1", "10.0.0.256"), "digit": ("7", "10")}
TYPES = """smallint integer bigint numeric numeric(5,2) numeric(1000,500) numeric(1,0) real float8
    text varchar(1) char(7) char(100000) name "char" bytea boolean date time time(0) timestamp
    timestamp(2) timestamptz interval money uuid jsonb point bit(3) oid positive short counts mood
    pair int[] text[] numeric(9,2)[] bytea[] date[] short[] boolean[]""".split() + [*WRITTEN]

SIZES = [*range(18), 31, 32, 33, 63, 64, 65, 255, 256, 32760, 32767, 65535, 65536, 2**20 - 1, 2**20,
         2**31 - 1, 2**31, -1]
BOOLEANS = ["true", "false"]
VALUES = ["0", "1", "1,2,3", "-1", "999.99", "1e400", "9" * 70, "NaN", "blanks", "0x00", "0xFF",
          "0x4040", "a", '"a,b",""', "é日", "2024-02-29", "true", "{1,2}"]
JOURNAL_LENGTHS = ["*OUTFILFMT", "*CALC", "*VARLEN", "*VARLEN 1", "*VARLEN 32000 *FLDLEN",
                   "*VARLEN *CALC 5", "1", "50", "130", "8000", "32641"]
COUNTS = ["1", "2", "3", "2,2", "2,1,2,1,2,1", "1000", "1048576", "1024,1024", "65536,65536", "0"]

FIELD_OPTIONS: dict[str, Any] = {
    "ccsid": [37, 273, 290, 300, 367, 420, 819, 930, 937, 943, 954, 1200, 1202, 1208, 1232, 1252,
              1388, 1392, 1399, 5054, 13488, 16684, 25546, 65535, 424, 1027, 61952, "windows-932"],
    "decimal_point": ["period", "comma"], "blank_binary": ["value", "warn", "null", "error"],
    "null_fill": ["blanks", "0x00,0xFF"], "first_year": [1000, 1950, 9900],
    "text_order": ["stored", "visual"],
    "byte_order": ["big", "little"], "float_format": ["hex", "ieee"],
    "blank_decimal": ["error", "null", "zero"], "strict_decimals": BOOLEANS,
    "invalid_text": ["error", "replace"],
}
TABLE_OPTIONS: dict[str, Any] = {
    **FIELD_OPTIONS,
    "format": ["osb", "plain", "journal"], "key": ["c0", "c1, none"],
    "record_format": ["fixed", "rdw", "bdw", "lines", "computed", "length_field"],
    "length_column": ["c0", "c1", "h"], "length_adjust": SIZES, "rows_of": ["h", "c1"],
    "hidden_columns": [f"h bytea[] OPTIONS (syntax 'bytes', offset '{offset}', length '1', "
                       f"occurs '{occurs}', depending_on '{count}')" for offset in (0, 2, 5)
                       for occurs in ("3", "2,2") for count in ("c0", '""', "c0,c0")],
    "record_length": SIZES, "rdw_byte_order": ["big", "little"], "rdw_includes_self": BOOLEANS,
    "header_bytes": SIZES, "trailer_bytes": SIZES, "short_records": ["error", "null"],
    "compression": ["none", "gzip", "zstd"], "on_error": ["stop", "ignore", "set_null"],
    "reject_limit": SIZES, "log_verbosity": ["default", "verbose", "silent"], "writable": BOOLEANS,
    "odo": ["shift", "fixed"], "outfilfmt": [f"*TYPE{n}" for n in range(1, 6)],
    "entdtalen": JOURNAL_LENGTHS, "nullindlen": JOURNAL_LENGTHS, "image_length": SIZES,
    "job_date_format": ["*MDY", "*JUL"], "object": ["ACCOUNTS", "OTHER"], "library": ["BANK", "日"],
    "member": ["ACCOUNTS", "MUCH_TOO_LONG_A_NAME"], "line_end": ["any", "lf", "crlf", "nl"],
}
COLUMN_OPTIONS: dict[str, Any] = {
    **FIELD_OPTIONS,
    "syntax": "B P F C V W UN RD zoned bcd varchar graphic vargraphic bytes varbytes "
              "decfloat".split(),
    "length": SIZES, "offset": SIZES, "decimals": [-63, -5, -1, 0, 1, 4, 19, 38, 63, 64],
    "null_equivalent": ["lowest", "highest", "novalue", "lowest,blanks,0", *VALUES],
    "sign": ["trailing", "leading", "trailing_separate", "leading_separate", "unsigned"],
    "datetime_format": ["YYYYMMDD", "CYYDDD", "*USA", "*HMS", "*JUL", "FF", "YYYY", "HHMISSFF",
                        "YYYY-MM-DD" + "." * 60 + "HH"],
    "match": VALUES, "match_not": VALUES, "constant": VALUES,
    "only_if": [f"c{n}={value}" for n in range(3) for value in VALUES],
    "field_number": [1, 2, 12, 13, 51, 8000],
    "source": ["record_number", "record_offset", "file_name", "record_bytes", "joseqn", "jotstp",
               "joesd", "jonvi", "jojid", "entry_description", "omitted_columns"],
    "occurs": COUNTS, "stride": COUNTS, "depending_on": ["c0", "c1", "none", "c0,c1", '"",c0'],
    "from_record": ["c0=0", "c0=1 THRU 3", "c0!=2", "c1=a"], "across": ["c0=1,2", "c0!=0"],
    "length_from": ["c0", "c1", "c2", "none"],
}
NONSENSE = ["", " ", "*", ",", '"', "=", "0x", "-", "%s%n", "'; --", "\\", "\n", "é" * 3000]

SOURCES = [("record_number", "bigint"), ("record_offset", "numeric"), ("file_name", "text"),
           ("record_bytes", "bytea")]
JOURNAL_SOURCES = [("joseqn", "numeric"), ("jotstp", "timestamp"), ("joentt", "text"),
                   ("joesd", "bytea"), ("entry_description", "text"), ("omitted_columns", "text[]")]


@dataclasses.dataclass
class Table:
    columns: list[tuple[str, str, dict[str, Any]]]
    options: dict[str, Any]
    rows: list[list[str]]  # the values of the fields, which are the first columns
    records: list[bytes]
    data: bytes = b""


def _written(random: Random) -> tuple[str, dict[str, Any], Any]:
    """A maker for a type of WRITTEN. Now and then its field holds the bad text."""
    type_name = random.choice(list(WRITTEN))
    good, bad = WRITTEN[type_name]
    return (type_name, {"syntax": "C", "length": 24},
            lambda: (good, text(bad if random.random() < 0.05 else good, 24)))


def _field(random: Random, format_name: str) -> tuple[str, dict[str, Any], Any]:
    """As a maker of random_fields, but now and then an array, whose count may be the key."""
    makers = [maker for maker in MAKERS if maker is not osb_date or format_name == "osb"]
    type_name, options, draw = random.choice([*makers, _written, _written])(random)
    if random.random() < 0.93:
        return type_name, options, draw

    def draw_array() -> tuple[str, bytes]:
        return "{}", b"".join(draw()[1] for _ in range(4))

    return f"{type_name}[]", {**options, "occurs": 4,
                              "depending_on": random.choice([None, "c0"])}, draw_array


def _journal(random: Random, table: Table) -> None:
    size = len(table.records[0])
    form = random.choice(every_form(data=max(size, 140)))
    entries = []
    for number, image in enumerate(table.records, 1):
        cycle = random.choice([0, number])
        kinds = random.choice([["R PT"], ["R PT", "R UB", "R UP"], ["R PX", "R DL"]])
        changes = [Entry(kind, image, nvi="0" * len(table.rows[0]), joctrr=number, joccid=cycle)
                   for kind in kinds]
        entries += ([Entry("C SC", joccid=cycle), *changes, Entry("C CM", joccid=cycle)]
                    if cycle else changes)
    table.records = list(form.records(entries))
    table.data = b"".join(table.records)
    table.options.update(form.options, object="ACCOUNTS", float_format="hex")
    table.columns += [(*source, {}) for source in JOURNAL_SOURCES if random.random() < 0.3]


def _framed(random: Random, table: Table) -> None:
    framing = random.choice(["fixed", "fixed", "rdw", "bdw"])
    pieces = [piece for record in table.records
              for piece in segments(record, random.choice([7, 9999, 9999]))]
    table.data = (blocks(pieces, 2000) if framing == "bdw"
                  else b"".join(pieces if framing == "rdw" else table.records))
    table.options.update(record_format=framing, writable=True)


def sound_table(random: Random) -> Table:
    """Its column c0 is a key, from 0."""
    format_name = random.choice(["osb", "plain", "journal"])
    fields = [_field(random, format_name) for _ in range(random.randint(1, 6))]
    drawn = [[(str(key), binary(key, 2)), *(draw() for _, _, draw in fields)]
             for key in range(random.choice([1, 2, 5, 5, 5, 70, 300]))]
    table = Table(
        [("c0", "integer", {"syntax": "B", "length": 2}),
         *((f"c{n}", type_name, options) for n, (type_name, options, _) in enumerate(fields, 1))],
        {"format": format_name, "on_error": random.choice([None, None, "ignore", "set_null"])},
        [[value for value, _ in row] for row in drawn],
        [b"".join(data for _, data in row) for row in drawn])
    (_journal if format_name == "journal" else _framed)(random, table)
    if random.random() < 0.03:  # more than one buffer, and work for each worker
        table.data *= 1_500_000 // len(table.data) + 1
    table.columns += [(*source, {}) for source in SOURCES if random.random() < 0.1]
    return table


def _option_change(random: Random, choices: dict[str, Any], given: dict[str, Any]) -> str:
    present = [name for name in choices if given.get(name) is not None]
    name = random.choice(present if present and random.random() < 0.3 else list(choices))
    if name in present and random.random() < 0.2:
        del given[name]
        return f'OPTIONS (DROP "{name}")'
    given[name] = random.choice(NONSENSE if random.random() < 0.08 else choices[name])
    return f'OPTIONS ({"SET" if name in present else "ADD"} "{name}" {literal(given[name])})'


def alteration(random: Random, table: Table) -> str:
    """A statement that changes an option, a type or a column of "t", or a type of "heap"."""
    name, _, options = random.choice(table.columns)
    type_name = random.choice(TYPES)
    kind = random.random()
    if kind < 0.35:
        return f"ALTER FOREIGN TABLE t {_option_change(random, TABLE_OPTIONS, table.options)}"
    if kind < 0.8:
        change = _option_change(random, COLUMN_OPTIONS, options)
        return f"ALTER FOREIGN TABLE t ALTER {name} {change}"
    return random.choice([
        *[f"ALTER FOREIGN TABLE t ALTER {name} TYPE {type_name}"] * 4,
        f"ALTER FOREIGN TABLE t ALTER {name} SET NOT NULL",
        f"ALTER FOREIGN TABLE t DROP {name}",
        f"ALTER TABLE heap ALTER {name} TYPE {type_name} USING NULL",
        f"ALTER TABLE heap ALTER {name} TYPE {type_name} USING {name}::text::{type_name}"])


def damaged(random: Random, data: bytes) -> bytes:
    spoilt = bytearray(data)
    start = random.randrange(len(data) + 1)
    end = start + random.choice([1, 2, 4, 30, 1000])
    kind = random.choice(["cut", "flip", "flip", "fill", "drop", "repeat", "noise"])
    if kind == "cut":
        del spoilt[random.choice([0, start, start, -1]):]
    elif kind == "flip":
        for _ in range(random.choice([1, 3, 50]) if data else 0):
            spoilt[random.randrange(len(data))] ^= 1 << random.randrange(8)
    elif kind == "fill":
        spoilt[start:end] = bytes([random.choice(b"\0\xff\x40\x0e\x0f\x99\n")]) * len(
            data[start:end])
    elif kind == "noise":
        spoilt[start:end] = random.randbytes(len(data[start:end]))
    else:
        spoilt[start:end] = data[start:end] * 2 if kind == "repeat" else b""
    return bytes(spoilt)


def put_file(random: Random, db: Database, stem: str, data: bytes) -> tuple[Path, bytes]:
    """Stores the data, or something worse. Returns the path, and the bytes before compression."""
    ending = random.choice(["", "", "", "", ".gz", ".zst"])
    for _ in range(random.choice([0, 0, 1, 1, 3])):
        data = damaged(random, data)
    stored = compress(data, ending)
    path = db.write(stem + ending, damaged(random, stored) if random.random() < 0.1 else stored)
    if random.random() < 0.05:
        path.unlink()
        make = random.choice([os.mkfifo, os.mkdir, lambda at: at.symlink_to("none"), Path.exists])
        make(path)
    return path, data
