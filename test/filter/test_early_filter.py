"""The early filter never changes an answer, and does discard what it says it does."""

import datetime
import random

import pytest

from support.conditions import OPERATORS, compound_condition, declare_random_table, random_condition
from support.legacy_bytes import binary, osb_date, packed, segments, text
from support.plans import PARALLEL, SERIAL, foreign_scan


@pytest.mark.parametrize("seed", range(12))
def test_same_rows_every_way(db, seed):
    chance = random.Random(seed)
    on_error = ["stop", "stop", "ignore", "set_null"][seed % 4]
    columns = declare_random_table(db, chance, 0.01 * (on_error != "stop"), on_error=on_error)
    db.execute("CREATE TABLE heap AS SELECT * FROM t")
    without, parallel = db.connect(), db.connect()
    without.execute("SET obs_fdw.enable_early_filter = off")
    parallel.execute(PARALLEL)
    rows = ("SELECT array_agg(right(file_name, 1) || record_number "
            "ORDER BY file_name, record_number)")

    queries = [f"{rows} FROM TABLE WHERE " + " AND ".join(
        random_condition(chance, *chance.choice(columns)) for _ in range(chance.choice([1, 1, 2])))
        for _ in range(200)]
    queries += [f"{rows} FROM TABLE WHERE {compound_condition(chance, columns)}"
                for _ in range(200)]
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
    ("starts_with(name, 'CUSTOMER1')", 1), ("id > 5 AND id < 9 AND odd", 1),
    ("id = 2 OR odd", 501), ("NOT (id > 3 AND amount < 9)", 104), ("id < amount", 0),
    ("name > 'CUSTOMER0990'", 10), ("name LIKE '%99_'", 10), ("name NOT LIKE '%1%'", 728)])
def test_discards_before_a_row_is_built(db, accounts, condition, kept):
    scan = foreign_scan(db, f"SELECT * FROM t WHERE {condition}")
    assert scan["Early Filter"]
    assert (scan["Records Read"], scan["Records Discarded"], scan["Actual Rows"],
            scan["Rows Removed by Filter"]) == (1000, 1000 - kept, kept, 0)


@pytest.mark.parametrize("condition", ["name ~ 'C'", "id < random() * 9", "id + 1 = 2 OR odd"])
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


@pytest.mark.parametrize("on_error, rows", [("ignore", []), ("set_null", [(None, "A")])])
def test_discards_under_every_policy_and_still_counts_what_is_bad(db, on_error, rows):
    db.table("t", [("n", "int", "syntax 'P', length '1'"), ("s", "text", "syntax 'C', length '1'")],
             b"\x1c\xc2" * 50 + b"\x40\xc1\x40\xc2", on_error=on_error)
    without = db.connect()
    without.execute("SET obs_fdw.enable_early_filter = off")
    query = "SELECT * FROM t WHERE s = 'A'"
    assert db.rows(query) == without.rows(query) == rows
    assert db.notices == without.notices != []
    assert foreign_scan(db, query)["Records Discarded"] == 50


@pytest.mark.parametrize("condition", ["s = 'X' OR s = 'Y'", "s LIKE '%X%'", "s > s"])
def test_a_wider_condition_hides_no_bad_field(db, condition):
    db.table("t", [("n", "int", "syntax 'P', length '1'"), ("s", "text", "syntax 'C', length '1'")],
             b"\x1c\xc2" * 50 + b"\x40\xc1")
    assert "packed" in db.error(f"SELECT * FROM t WHERE {condition}").message_primary


@pytest.mark.parametrize("sought", ["A", "AB", "ABCDE", "A" + "B" * 40 + "C"])
def test_a_pattern_is_found_at_every_place_and_never_across_two_values(db, sought):
    near = sought[:1] + "?" + sought[2:] if len(sought) > 3 else sought[:-1]
    values = [value for place in range(70) for value in (
        "x" * place + sought, "x" * place + near + "y", "x" * place + sought[:-1], sought[-1:])]
    db.table("t", [("s", "text", "syntax 'C', length '120'")],
             b"".join(text(value, 120) for value in values))
    for word, expected in [("", True), ("NOT", False)]:
        assert db.value(f"SELECT count(*) FROM t WHERE s {word} LIKE '%{sought}%'") == sum(
            (sought in value) == expected for value in values if value)
