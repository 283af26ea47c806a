"""Record images written by JTOpen's record classes, with every type of field that they have."""

import random
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from pathlib import Path

import pytest

from support.oracles import run_java
from support.outfile import Entry, Outfile

pytestmark = pytest.mark.oracle

rng = random.Random(400)
LATIN, KANJI = "ABCxyz019äß$¦", "日本東京銀行"


def decimal(digits, scale):
    return lambda: Decimal(
        f"{rng.choice('+-')}{rng.randrange(10 ** rng.randint(1, digits))}e{-scale}")


def text(alphabet, least, most):
    return lambda: "".join(rng.choices(alphabet, k=rng.randint(least, most)))


def integer(low, high):
    return lambda: rng.choice([low, high, rng.randint(low, high)])


def day(first, last):
    return lambda: date.fromordinal(rng.randint(date(first, 1, 1).toordinal(),
                                                date(last, 12, 31).toordinal()))


def clock(seconds):
    # JTOpen writes midnight as 12:00 AM, which for Db2 is the end of the day.
    return lambda: time(rng.randrange(24), rng.randrange(1, 60), rng.randrange(60) * seconds)


def moment():
    return datetime(1600, 1, 1) + timedelta(microseconds=rng.randrange(25 * 10 ** 16))


def field(java, sql_type, syntax, length, make, **options):
    return java, sql_type, {"syntax": syntax, "length": length, **options}, make


FIELDS = [
    *[field(f"signed {n} 0", "bigint", "B", n, integer(-2 ** (8 * n - 1), 2 ** (8 * n - 1) - 1))
      for n in (1, 2, 4, 8)],
    *[field(f"unsigned {n} 0", "numeric", "B", n, integer(0, 256 ** n - 1), sign="unsigned")
      for n in (1, 2, 4, 8)],
    *[field(f"packed {p} {s}", f"numeric({p},{s})", "P", p // 2 + 1, decimal(p, s))
      for p, s in [(1, 0), (8, 2), (31, 9), (63, 63)]],
    *[field(f"zoned {p} {s}", f"numeric({p},{s})", "zoned", p, decimal(p, s))
      for p, s in [(1, 0), (7, 2), (63, 10)]],
    field("decfloat 16 0", "numeric", "decfloat", 8, decimal(16, 4)),
    field("decfloat 34 0", "numeric", "decfloat", 16, decimal(34, 20)),
    field("real 4 0", "float8", "F", 4, lambda: rng.randint(-2 ** 24, 2 ** 24) / 4096),
    field("double 8 0", "float8", "F", 8, lambda: rng.uniform(-1e200, 1e200)),
    field("char 12 37", "text", "C", 12, text(LATIN, 0, 12)),
    field("char 12 273", "text", "C", 12, text(LATIN[:-1], 0, 12), ccsid=273),
    field("char 12 1208", "text", "C", 12, text(LATIN + KANJI, 0, 4), ccsid=1208),
    field("char 12 37 varying", "text", "varchar", 14, text(LATIN + " ", 0, 12)),
    field("open 20 939", "text", "C", 20, text("AB12" + KANJI, 0, 4), ccsid=939),
    field("either 12 939", "text", "C", 12, text(KANJI, 1, 5), ccsid=939),
    field("only 10 930", "text", "C", 10, text(KANJI, 4, 4), ccsid=930),
    field("graphic 12 13488", "text", "graphic", 12, text(LATIN + KANJI, 0, 6)),
    field("graphic 12 300", "text", "graphic", 12, text(KANJI, 0, 6), ccsid=300),
    field("graphic 12 16684", "text", "graphic", 12, text(KANJI, 0, 6), ccsid=16684),
    field("graphic 12 1200 varying", "text", "vargraphic", 14, text(LATIN + KANJI, 0, 6)),
    field("hex 5 0", "bytea", "bytes", 5, lambda: rng.randbytes(5)),
    field("hex 5 0 varying", "bytea", "varbytes", 7, lambda: rng.randbytes(rng.randint(0, 5))),
    *[field(f"date 0 {name[1:]}", "date", "C", 10, day(1600, 9999), datetime_format=name)
      for name in ("*ISO", "*USA", "*EUR", "*JIS")],
    *[field(f"date 0 {name[1:]}", "date", "C", length, day(1940, 2039), datetime_format=name)
      for name, length in [("*MDY", 8), ("*DMY", 8), ("*YMD", 8), ("*JUL", 6)]],
    *[field(f"time 0 {name[1:]}", "time", "C", 8, clock(name != "*USA"), datetime_format=name)
      for name in ("*ISO", "*USA", "*EUR", "*JIS", "*HMS")],
    field("timestamp 0 0", "timestamp", "C", 26, moment),
    field("array 3 0", "smallint[]", "B", 2, lambda: [rng.randint(-99, 99) for _ in range(3)],
          occurs=3, stride=2),
]


def spell(value):
    if isinstance(value, list):
        return ",".join(map(str, value))
    return "NULL" if value is None else value.hex() if isinstance(value, bytes) else str(value)


def test_images_read_back(db, tmp_path):
    rows = [tuple(None if rng.random() < 0.1 else make() for *_, make in FIELDS)
            for _ in range(200)]
    answers = run_java(Path(__file__).with_name("RecordImages.java"), tmp_path,
                       *[java for java, *_ in FIELDS],
                       stdin="".join("\t".join(map(spell, row)) + "\n" for row in rows).encode())
    entries = [Entry("R PT", bytes.fromhex(image), nvi)
               for image, nvi in map(str.split, answers.decode().splitlines())]
    columns = [(java, sql_type, options) for java, sql_type, options, _ in FIELDS]
    names = [name for name, *_ in columns]
    for form in (Outfile(3, "*CALC", 60), Outfile(5, "*VARLEN *CALC")):
        db.table("j", columns, form.build(entries), **form.options, object="ACCOUNTS")
        for got, wanted in zip(db.rows("SELECT * FROM j"), rows, strict=True):
            assert dict(zip(names, got)) == dict(zip(names, wanted))
