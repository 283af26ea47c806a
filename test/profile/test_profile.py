"""obs_profile: its figures, and the rules that it writes."""

import random
from datetime import date, datetime, timedelta

import pytest

from support.columns import char, digits, ebcdic
from support.layouts import cobol, load, records
from support.legacy_bytes import binary, packed
from support.migrating import ACCOUNT, account, accounts


def profile(session, table="t"):
    cursor = session.execute("SELECT * FROM obs_profile(%s)", table)
    return [dict(zip((column.name for column in cursor.description), row)) for row in cursor]


@pytest.mark.parametrize("batches", ["on", "off"])
def test_figures_are_those_of_sql(db, batches):
    rng = random.Random(3)
    columns = [*ACCOUNT, ("wide", "numeric", {"syntax": "P", "length": 12, "decimals": 1}),
               ("day", "date", {"syntax": "B", "length": 2})]
    db.table("t", columns, b"".join(
        account(rng.randrange(-999, 999), bad=n % 50 == 0)
        + packed(rng.randrange(10 ** n % 10 ** 23 + 9), 12)
        + binary(rng.choice([-32768, rng.randrange(9999)]), 2) for n in range(1000)),
             on_error="set_null")
    db.execute(f"SET obs_fdw.enable_batch_decoders = {batches}")
    for (name, type_name, _), row, offset in zip(columns, profile(db), [0, 4, 12, 17, 29],
                                                 strict=True):
        total = "NULL" if type_name in ("text", "date") else f"sum({name})"
        filled, least, greatest, total = db.rows(
            f"SELECT count({name}), min({name})::text, max({name})::text, {total} FROM t")[0]
        bad = 20 * (name == "balance")
        assert list(row.values())[:8] == [name, offset, filled, 1000 - filled - bad, bad, least,
                                          greatest, total]
        assert str(row["total"]) == str(total)


DAYS = [date(1961, 3, 14) + timedelta(days=n * 211) for n in range(110)]
FORMATS = {"YYYYMMDD": "%Y%m%d", "MMDDYYYY": "%m%d%Y", "DDMMYYYY": "%d%m%Y", "YYYYDDD": "%Y%j",
           "YYMMDD": "%y%m%d", "MMDDYY": "%m%d%y", "DDMMYY": "%d%m%y", "YYDDD": "%y%j",
           "CYYMMDD": "C%y%m%d", "CYYDDD": "C%y%j", "YYYY-MM-DD": "%Y-%m-%d",
           "DD.MM.YYYY": "%d.%m.%Y", "MM/DD/YY": "%m/%d/%y"}


def stored(value, storage, width):
    if storage == "X":
        return value.encode("cp037")
    return {"9": lambda: value.encode("cp037"),
            "COMP-3": lambda: packed(int(value), width // 2 + 1),
            "COMP": lambda: binary(int(value), 4)}[storage]()


@pytest.mark.parametrize("pattern, storage", [
    (pattern, storage) for pattern in FORMATS for storage in ("X", "9", "COMP-3", "COMP")
    if storage == "X" or pattern.isalpha() and (storage == "9" or len(pattern) > 6)])
def test_a_rule_gives_the_dates(db, pattern, storage):
    width = len(pattern)
    nones = ["".join(digit if c.isalpha() else c for c in pattern) for digit in "09"]
    values = [day.strftime(FORMATS[pattern]).replace("C", str(day.year // 100 - 19))
              for day in DAYS]
    data = b"".join(stored(value, storage, width) for value in nones + values)
    data += b"\x40" * (len(data) // (len(DAYS) + 2))
    picture = f"X({width})" if storage == "X" else f"9({width}) {storage.strip('9')}"
    layout = cobol("01 R.", f"  05 F1 PIC {picture}.")
    load(db, "copybook", layout, data)
    (row,) = profile(db)
    assert f"dates as {pattern}." in row["advice"]
    load(db, "copybook", layout, data, columns=row["rule"])
    assert db.column("SELECT f1 FROM t") == [None, None, *DAYS, None]


def test_timestamps_and_arrays(db):
    layout = cobol("01 R.", "  05 A PIC X(26).", "  05 B PIC 9(14).", "  05 C PIC 9(8) OCCURS 2.")
    data = ebcdic("2024-02-29-13.45.59.123456", "20240229134559", "19991231", "00000000")
    load(db, "copybook", layout, data)
    load(db, "copybook", layout, data, columns=", ".join(row["rule"] for row in profile(db)))
    assert records(db) == [{"a": datetime(2024, 2, 29, 13, 45, 59, 123456),
                            "b": datetime(2024, 2, 29, 13, 45, 59),
                            "c": [date(1999, 12, 31), None]}]


@pytest.mark.parametrize("values, advice", [
    (["01022024", "12112023"], "MMDDYYYY or DDMMYYYY"),
    (["01/02/24", "12/11/23"], "YY/MM/DD or MM/DD/YY or DD/MM/YY"),
    (["240131", "230228"], "YYMMDD or DDMMYY"),
    ([f"202401{day:02}" for day in range(20, 33)], "but 1 value is not"),
    ([f"{n:08}" for n in range(1, 999)], None),
    ([f"{n:05}" for n in range(1001, 1099)], None),
    ([f"{n:05}" for n in range(10001, 10099)], None),
    (["00000000"], None),
])
def test_no_rule_without_certainty(db, values, advice):
    make = digits if values[0].isdigit() else char
    db.table("t", [make("f", len(values[0]))], ebcdic(*values))
    (row,) = profile(db)
    assert row["rule"] is None
    assert advice in row["advice"] if advice else row["advice"] is None


def test_fillings_and_control_characters(db):
    layout = cobol("01 R.", "  05 P PIC S9(5) COMP-3.", "  05 T PIC X(9).",
                   "  05 B PIC S9(9) COMP.")
    good = packed(5, 3) + ebcdic("some text") + binary(7, 4)
    data = good + b"\x40" * 16 + b"\x00" * 16 + b"\xff" * 16 + good.replace(b"\x40", b"\x05")
    load(db, "copybook", layout, data)
    p, t, b = profile(db)
    assert (p["bad"], t["bad"], b["bad"]) == (3, 0, 0)
    assert all(word in row["advice"] for row in (p, t) for word in ("blanks", "LOW-", "HIGH-"))
    assert "1 value has control characters" in t["advice"] and "blanks" in b["advice"]
    load(db, "copybook", layout, data, columns=", ".join(row["rule"] for row in (p, t, b)))
    assert db.rows("TABLE t")[1:4] == [(None, "", None), (None, None, 0), (None, None, -1)]


def test_a_rule_keeps_the_null_equivalent_of_osb(db):
    db.table("t", [("opened", "integer", {"syntax": "P", "length": 5})],
             packed(20240229, 5) + packed(0, 5) + bytes.fromhex("999999999B"))
    assert profile(db)[0]["rule"] == (
        "opened date OPTIONS (datetime_format 'YYYYMMDD', null_equivalent 'lowest, 0')")


def test_gaps_are_for_the_owner(db):
    db.table("t", [char("a", 1, 2), char("b", 1, 5)], ebcdic("  AxyB ", "  A  B "), record_length=7)
    gap = profile(db)[2:]
    assert [(row["column_name"], row["field_offset"], row["filled"])
            for row in gap] == [(None, 3, 1)]
    role = db.role()
    assert db.connect(role).error("SELECT obs_profile('t')").sqlstate == "42501"
    db.execute(f"GRANT SELECT ON t TO {role}")
    assert len(profile(db.connect(role))) == 2
    db.execute(f"ALTER FOREIGN TABLE t ADD {gap[0]['rule']}")
    assert db.column("SELECT gap_3 FROM t") == [ebcdic("xy"), ebcdic("  ")]


def test_a_short_record_is_bad_in_every_column_and_no_rows_give_no_ends(db):
    db.table("t", ACCOUNT, b"\0\x15\0\0" + account(1) + b"\0\x06\0\0ab", record_format="rdw")
    assert [(row["filled"], row["bad"]) for row in profile(db)] == [(1, 1)] * 3
    db.table("t", ACCOUNT, accounts([]))
    assert {(row["minimum"], row["total"], row["advice"]) for row in profile(db)} == {(None,) * 3}


@pytest.mark.parametrize("places", range(1, 7))
def test_a_rule_reads_a_fraction_of_any_width(db, places):
    values = [f"{day}-10.20.30.{'123456'[:places]}" for day in DAYS]
    db.table("t", [char("at", 20 + places)], ebcdic(*values))
    (rule,) = [value for value in profile(db)[0].values() if "datetime_format '" in str(value)]
    pattern = rule.split("datetime_format '")[1].split("'")[0]
    db.table("t", [("at", "timestamp", {"syntax": "C", "length": 20 + places,
                                        "datetime_format": pattern})], ebcdic(*values))
    assert db.column("SELECT at FROM t") == [
        datetime.strptime(value, "%Y-%m-%d-%H.%M.%S.%f") for value in values]
