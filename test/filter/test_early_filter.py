"""The early filter never changes an answer, and does discard what it says it does."""

import datetime
import random
import struct
from decimal import Decimal

import pytest

from support.database import literal
from support.legacy_bytes import binary, osb_date, packed, segments, text, zoned
from support.plans import PARALLEL, SERIAL, foreign_scan

WORDS = ["", " ", "A", "a", "A ", "AB", "ab", "ABC", "AB C", "Ä", "ÄB", "AÄ", "A%", "ABCDEFGHI",
         "ABCDEFGHJ"]
TEXT_CONSTANTS = [*WORDS, "AB  ", "日", "A日", "€", "x" * 30]
OPERATORS = ["=", "<>", "<", "<=", ">", ">="]


def number_column(chance):
    syntax, length = chance.choice([("B", 2), ("B", 8), ("B", 12), ("P", 2), ("P", 8), ("P", 14),
                                    ("zoned", 3), ("zoned", 20), ("C", 12), ("F", 8)])
    type_name, decimals = chance.choice([("numeric", 0), ("numeric", 2), ("numeric", -1),
                                         ("numeric(40,3)", 1), ("bigint", 0), ("float8", 1)])
    huge = [10 ** 19, -10 ** 19] if length >= 12 and syntax != "C" and type_name != "bigint" else []
    numbers = [0, 0, 1, -1, 5, 10, -10, 15, 100, 999, -999, *huge]
    options = {"syntax": syntax, "length": length, "decimals": decimals,
               "null_equivalent": chance.choice([None, "0", "0xFF"])}
    if syntax == "F":
        type_name = chance.choice(["float8", "real"])
        options.update(decimals=None, float_format="ieee")

    def field():
        number = chance.choice(numbers)
        sign = chance.choice("BD" if number < 0 else "ACEF" if number else "ABCDEF")
        if options["null_equivalent"] == "0xFF" and chance.random() < 0.1:
            return b"\xff" * length
        if syntax == "F":
            return struct.pack(">d", chance.choice([number / 10, -0.0, float("nan"), float("inf")]))
        return {"B": lambda: binary(number, length), "P": lambda: packed(number, length, sign),
                "zoned": lambda: zoned(number, length, sign),
                "C": lambda: text(chance.choice([str(number), ""]), length)}[syntax]()

    def constant():
        value = Decimal(chance.choice(numbers)).scaleb(-decimals)
        return chance.choice([
            f"({value:f})", f"({value:f})", f"({value + Decimal('0.0001'):f})", f"({int(value)})",
            f"({value - Decimal('0.5'):f})", "1e30", "(-1e30)", "'NaN'::numeric", "2::smallint",
            "'-Infinity'::numeric", "9223372036854775807", "0.1::real", "NULL::int"])

    return type_name, options, field, constant


def datetime_column(chance):
    days = [datetime.date(2000, 1, 1) + datetime.timedelta(n) for n in (-400, -1, 0, 1, 2, 9000)]
    type_name, options, encode = chance.choice([
        ("date", {"syntax": "B", "length": 4}, osb_date),
        ("date", {"syntax": "C", "length": 10}, lambda day: text(str(day), 10)),
        ("date", {"syntax": "P", "length": 5, "datetime_format": "YYYYMMDD"},
         lambda day: packed(int(f"{day:%Y%m%d}"), 5)),
        ("timestamp", {"syntax": "C", "length": 19},
         lambda day: text(f"{day}-{chance.choice(['00', '12', '24'])}.00.00", 19))])

    def field():
        return b"\xff" * options["length"] if chance.random() < 0.1 else encode(chance.choice(days))

    def constant():
        day = chance.choice(days)
        return chance.choice([f"date '{day}'", f"timestamp '{day}'", f"timestamp '{day} 12:00'",
                              "date 'infinity'", "timestamp '-infinity'", "current_date"])

    return type_name, {**options, "null_equivalent": "0xFF"}, field, constant


def text_column(chance):
    syntax = chance.choice(["C", "C", "V", "varchar", "UN"])
    ccsid, codec = (1200, "utf-16-be") if syntax == "UN" else chance.choice(
        [(37, "cp037"), (273, "cp273"), (819, "latin-1"), (1208, "utf-8"), (939, "cp037")])
    room = chance.choice([2, 20] if syntax == "UN" else [1, 2, 4, 20])
    words = [w for w in WORDS if len(w.encode(codec)) <= room and (ccsid != 939 or w.isascii())]
    fields = [word.encode(codec) for word in words]
    if ccsid == 939 and room == 20:
        fields += [b"\x0e\x45\x62\x0f", b"\xc1\x0e\x45\x62\x0f", b"\x0e\x0f\xc1"]

    def field():
        content = chance.choice(fields)
        if syntax == "varchar":
            return binary(len(content), 2) + content.ljust(room, "B".encode(codec))
        return content.ljust(room, chance.choice([b"\0", " ".encode(codec)]) if syntax == "C"
                             else b"\0")

    type_name = chance.choice(["text", "varchar(20)", "char(20)", "loose_text"])
    options = {"syntax": syntax, "length": room + 2 * (syntax == "varchar"), "ccsid": ccsid,
               "null_equivalent": chance.choice([None, "novalue"])}
    return type_name, options, field, lambda: literal(chance.choice(TEXT_CONSTANTS))


def boolean_column(chance):
    return ("boolean", {"syntax": "C", "length": 1}, lambda: text(chance.choice("YN10 "), 1),
            lambda: chance.choice(["true", "false"]))


def random_condition(chance, name, type_name, constant):
    forms = [lambda: f"{name} {chance.choice(OPERATORS)} {constant()}",
             lambda: f"{constant()} {chance.choice(OPERATORS)} {name}",
             lambda: f"{name} = {constant()}",
             lambda: f"{name} {chance.choice(OPERATORS)} (SELECT {constant()})",
             lambda: f"{name} BETWEEN {constant()} AND {constant()}",
             lambda: f"{name} {chance.choice(['', 'NOT'])} IN ({constant()}, {constant()}, "
                     f"{chance.choice([constant(), 'NULL'])})",
             lambda: f"{name} {chance.choice(['= ANY', '<> ALL'])} ('{{}}')",
             lambda: f"{name} IS {chance.choice(['', 'NOT'])} NULL"]
    if type_name == "boolean":
        forms += [lambda: chance.choice([name, f"NOT {name}"]),
                  lambda: f"{name} IS {chance.choice(['', 'NOT'])} "
                          f"{chance.choice(['TRUE', 'FALSE', 'UNKNOWN'])}"] * 3
    if type_name in ("text", "varchar(20)", "char(20)"):
        forms += [lambda: f"{name} LIKE {constant()} || {literal(chance.choice(['%', '', '_C']))}",
                  lambda: f"starts_with({name}, {constant()})", lambda: f"{name} ^@ {constant()}",
                  lambda: f"{name} = {constant()}::text",
                  lambda: f"{name} = {constant()} COLLATE loose"]
    return chance.choice(forms)()


def declare_random_table(db, chance):
    """Declares t over two files. Returns (name, type, constant) for each column to test."""
    makers = [number_column] * 5 + [text_column] * 4 + [datetime_column] * 2 + [boolean_column]
    chance.shuffle(makers)
    made = [maker(chance) for maker in makers]
    columns = [(f"c{i}", type_name, options) for i, (type_name, options, _, _) in enumerate(made)]
    variable = chance.random() < 0.5

    # In variable records, the last three fields are moved by an array.
    if variable:
        columns[-3:-3] = [("n", "int", "syntax 'B', length '1'"),
                          ("a", "int[]", "syntax 'B', length '2', occurs '3', depending_on 'n'")]

    def record():
        fields = [field() for _, _, field, _ in made]
        if not variable:
            return b"".join(fields)
        count = chance.randint(0, 3)
        fields.insert(-3, bytes([count]) + b"\0\7" * count)
        return b"".join(segments(b"".join(fields[:chance.choice([2, 13, 13, 13, 13])]), 999))

    for part in ("1", "2"):
        db.write(f"t.{part}", b"".join(record() for _ in range(300)))
    db.table("t", [*columns, ("record_number", "int"), ("file_name", "text")], filename="t.?",
             record_format="rdw" if variable else "fixed", short_records="null")
    return [(f"c{i}", column[0], column[3]) for i, column in enumerate(made)] + [
        ("record_number", "int", lambda: chance.choice(["0", "1", "256", "257", "300", "7.5"])),
        ("right(file_name, 1)", "text", lambda: literal(chance.choice("123")))]


@pytest.mark.parametrize("seed", range(12))
def test_same_rows_every_way(db, seed):
    chance = random.Random(seed)
    # A server that was built without ICU can have no nondeterministic collation.
    has_icu = db.value("SELECT count(*) FROM pg_collation WHERE collname = 'und-x-icu'")
    collation = ("(provider = icu, locale = 'und-u-ks-level1', deterministic = false)" if has_icu
                 else 'FROM "C"')
    db.execute(f"CREATE COLLATION loose {collation}")
    db.execute("CREATE DOMAIN loose_text AS text COLLATE loose")
    columns = declare_random_table(db, chance)
    db.execute("CREATE TABLE heap AS SELECT * FROM t")
    without, parallel = db.connect(), db.connect()
    without.execute("SET obs_fdw.enable_early_filter = off")
    parallel.execute(PARALLEL)
    rows = ("SELECT array_agg(right(file_name, 1) || record_number "
            "ORDER BY file_name, record_number)")

    queries = [f"{rows} FROM TABLE WHERE " + " AND ".join(
        random_condition(chance, *chance.choice(columns)) for _ in range(chance.choice([1, 1, 2])))
        for _ in range(250)]
    queries += [f"SELECT array_agg(({rows} FROM TABLE WHERE {name} {chance.choice(OPERATORS)} "
                f"outer_row.{name})::text ORDER BY file_name, record_number) "
                "FROM heap AS outer_row WHERE record_number < 6"
                for name, _, _ in columns[:-1]]
    partial = 0
    for i, query in enumerate(queries):
        expected = db.value(query.replace("TABLE", "heap"))
        partial += expected is not None and len(expected) < 600
        for session in [db, without] + [parallel] * (i % 10 == 0):
            assert session.value(query.replace("TABLE", "t")) == expected, query
    assert partial > 80


@pytest.fixture
def accounts(db):
    day = datetime.date(2020, 1, 1)
    db.table("t", [("id", "int", "syntax 'B', length '4'"),
                   ("amount", "numeric(7,2)", "syntax 'P', length '4'"),
                   ("opened", "date", "syntax 'B', length '4'"),
                   ("name", "varchar(12)", "syntax 'C', length '12'"),
                   ("odd", "boolean", "syntax 'C', length '1'"), ("record_number", "bigint")],
             b"".join(binary(i, 4) + (packed(i, 4) if i > 10 else b"\x99\x99\x99\x9b")
                      + osb_date(day + datetime.timedelta(i)) + text(f"CUSTOMER{i:04}", 12)
                      + text("NY"[i % 2], 1) for i in range(1, 1001)))
    db.execute(SERIAL)


@pytest.mark.parametrize("condition, kept", [
    ("id = 7", 1), ("id <> 7", 999), ("990.5 < id", 10), ("amount BETWEEN 1 AND 1.995", 100),
    ("amount IN (0.5, 0.505, 9)", 2), ("id NOT IN (1, 2)", 998), ("amount IS NULL", 10),
    ("amount IS NOT NULL", 990), ("opened < '2020-01-05'", 3), ("opened > current_date", 0),
    ("opened <= timestamp '2020-01-03 12:00'", 2), ("id < (SELECT 4)", 3), ("odd", 500),
    ("odd IS NOT TRUE", 500), ("name = 'CUSTOMER0042'", 1), ("name = '日'", 0),
    ("name IN ('CUSTOMER0001', 'CUSTOMER0002', 'X')", 2), ("name LIKE 'CUSTOMER00%'", 99),
    ("starts_with(name, 'CUSTOMER1')", 1), ("id > 5 AND id < 9 AND odd", 1)])
def test_discards_before_a_row_is_built(db, accounts, condition, kept):
    scan = foreign_scan(db, f"SELECT * FROM t WHERE {condition}")
    assert scan["Early Filter"]
    assert (scan["Records Read"], scan["Records Discarded"], scan["Actual Rows"],
            scan["Rows Removed by Filter"]) == (1000, 1000 - kept, kept, 0)


@pytest.mark.parametrize("condition", ["name > 'C'", "id < random() * 9", "id = 1 OR odd",
                                       "id = record_number"])
def test_leaves_other_conditions_to_the_executor(db, accounts, condition):
    scan = foreign_scan(db, f"SELECT * FROM t WHERE {condition}")
    assert "Early Filter" not in scan and scan["Records Discarded"] == 0


def test_a_prepared_statement_follows_its_parameter_and_the_setting(db, accounts):
    db.execute("SET plan_cache_mode = force_generic_plan;"
               "PREPARE p (int) AS SELECT * FROM t WHERE id <= $1")
    assert [foreign_scan(db, f"EXECUTE p({n})")["Records Discarded"] for n in (1, 9)] == [999, 991]
    db.execute("SET obs_fdw.enable_early_filter = off")
    assert "Early Filter" not in foreign_scan(db, "EXECUTE p(1)")


@pytest.mark.parametrize("condition, read", [
    ("record_number = 500", 1), ("record_number > 990", 10), ("record_number IN (7, 9)", 3),
    ("record_number < 0", 0), ("record_number = 1001", 0), ("record_number = (SELECT 2)", 1)])
def test_record_numbers_seek(db, accounts, condition, read):
    assert foreign_scan(db, f"SELECT * FROM t WHERE {condition}")["Records Read"] == read


def test_file_names_skip_files_without_opening_them(db):
    db.write("2023.part", b"not a multiple")
    db.write("2024.part", binary(5, 4))
    db.table("t", [("id", "int", "syntax 'B', length '4'"), ("file_name", "text")],
             filename="*.part")
    assert db.column("SELECT id FROM t WHERE file_name LIKE '%2024.part'") == [5]
    assert "multiple" in db.error("SELECT id FROM t").message_primary


def test_what_cannot_be_read_is_not_discarded(db):
    columns = [("n", "int", "syntax 'P', length '1'"), ("s", "text", "syntax 'C', length '1'")]
    db.table("t", columns, b"\x1c\xc1\x40\xc1")
    assert "packed" in db.error("SELECT * FROM t WHERE n = 2").message_primary
    db.table("t", columns, segments(b"\x1c\xc1 too long", 99)[0], record_format="rdw")
    for condition in ("n = 2", "s = 'B'"):
        assert "longer" in db.error(f"SELECT * FROM t WHERE {condition}").message_primary


def test_a_row_policy_on_the_parent_is_not_bypassed(db):
    path = db.write("t.dat", b"".join(binary(i % 2, 2) + packed(i, 2) for i in range(10)))
    role = db.role()
    db.execute(f"""
        CREATE TABLE parent (tenant int, amount numeric) PARTITION BY RANGE (tenant);
        CREATE FOREIGN TABLE t (tenant int OPTIONS (syntax 'B', length '2'),
            amount numeric OPTIONS (syntax 'P', length '2'))
            SERVER legacy OPTIONS (filename '{path}');
        ALTER TABLE parent ATTACH PARTITION t DEFAULT;
        ALTER TABLE parent ENABLE ROW LEVEL SECURITY;
        CREATE POLICY own ON parent USING (tenant = 1);
        GRANT SELECT ON parent TO {role}""")
    user = db.connect(role)
    assert user.column("SELECT amount FROM parent WHERE amount < 4") == [1, 3]

    # The counts must not tell whether a hidden row has the amount that is asked for.
    scans = [foreign_scan(user, f"SELECT * FROM parent WHERE amount = {n}") for n in (4, 44)]
    assert [(s["Early Filter"], s["Records Discarded"]) for s in scans] == [("(tenant = 1)", 5)] * 2
