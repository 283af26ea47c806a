"""Aggregates in the scan give what core gives over a heap copy, to the last digit of the scale."""

import random

import pytest

from support.conditions import comparable, compound_condition, declare_random_table
from support.legacy_bytes import binary, packed, text, zoned
from support.outfile import Entry, Outfile
from support.plans import PARALLEL, SERIAL, plan_nodes

TOTALS = "count(*), count(n), sum(n), avg(n), min(n), max(n)"


def aggregates_in_scan(db, query):
    scans = [node for node in plan_nodes(db, query, analyze=False)
             if node["Node Type"] == "Foreign Scan"]
    return bool(scans) and all("Aggregates in Scan" in s or "Grouped in Scan" in s for s in scans)


def answer(db, query, table):
    """As text, which shows a number's scale."""
    return sorted(db.column(f"SELECT q::text FROM ({query.format(table)}) AS q"))


def assert_same(db, query):
    assert aggregates_in_scan(db, query.format("t")), query
    assert answer(db, query, "t") == answer(db, query, "heap"), query


def random_query(chance, columns):
    """Of equal values that print differently, either may stand for a group or be its least."""
    def shown(expression, type_name):
        return (f"length(({expression} = 'a')::text)" if type_name == "loose_text" else
                f"{expression} + 0" if type_name in ("float8", "real") else expression)

    def aggregate():
        name, type_name, _ = chance.choice(columns)
        exact = comparable(type_name) == "number" and type_name not in ("float8", "real")
        function = chance.choice(["count"] + ["min", "max"] * (type_name != "boolean")
                                 + ["sum", "avg"] * 2 * exact)
        call = chance.choice([f"{function}({name})"] * 6 + ["count(*)"])
        if chance.random() < 0.25:
            call += f" FILTER (WHERE {compound_condition(chance, columns, 1)})"
        return call if call.startswith("count") else shown(call, type_name)

    keys = chance.sample(columns, chance.choice([0, 0, 1, 1, 1, 2, 3]))
    outputs = [shown(name, type_name) for name, type_name, _ in keys]
    outputs += [aggregate() for _ in range(chance.randint(1, 4))]
    query = f"SELECT {', '.join(outputs)} FROM {{}}"
    if chance.random() < 0.4:
        query += f" WHERE {compound_condition(chance, columns, 1)}"
    if keys:
        query += " GROUP BY " + ", ".join(key[0] for key in keys)
    return query.replace("'{}'", "'{{}}'") + chance.choice(["", "", " HAVING count(*) > 9"])


@pytest.mark.parametrize("seed", range(12))
def test_random_queries(db, seed):
    chance = random.Random(seed)
    on_error = ["stop", "stop", "ignore", "set_null"][seed % 4]
    columns = declare_random_table(db, chance, 0.01 * (on_error != "stop"), on_error=on_error)[:-1]
    db.execute("CREATE TABLE heap AS SELECT * FROM t")
    parallel, portable = db.connect(), db.connect()
    parallel.execute(PARALLEL)
    portable.execute("SET obs_fdw.enable_simd = off; SET obs_fdw.enable_batch_decoders = "
                     + chance.choice(["on", "off"]))
    in_scan = 0
    for i in range(200):
        query = random_query(chance, columns)
        expected = answer(db, query, "heap")
        in_scan += aggregates_in_scan(db, query.format("t"))
        for session in [db, portable] + [parallel] * (i % 10 == 0):
            assert answer(session, query, "t") == expected, query
    assert in_scan > 100


@pytest.mark.parametrize("type_name, options, fields", [
    ("bigint", "syntax 'B', length '8'", [binary(2 ** 63 - 1, 8)] * 700 + [binary(-5, 8)]),
    ("bigint", "syntax 'B', length '8'", [binary(1 - 2 ** 63, 8)] * 700),
    ("smallint", "syntax 'B', length '2'", [binary(32767, 2)] * 700),
    ("numeric(18,4)", "syntax 'P', length '10'", [packed(10 ** 18 - 1, 10)] * 700),
    ("numeric", "syntax 'P', length '32', decimals '9'",
     [packed(n, 32) for n in (10 ** 63 - 1, 7, -10 ** 40, 10 ** 63 - 1)] * 200),
    ("numeric(5,2)", "syntax 'P', length '3'", [packed(0, 3, sign) for sign in "DBCAEF"]),
    ("numeric(5,2)", "syntax 'zoned', length '3'", [zoned(12, 3, sign) for sign in "ABCDEF"]),
    ("numeric", "syntax 'F', length '4'", [bytes.fromhex(h) for h in ("41100000", "40800000")]),
    ("numeric(5,2)", "syntax 'P', length '3'", [b"\x99\x99\x9b"] * 700)])
def test_the_edges_of_numbers(db, type_name, options, fields):
    db.table("t", [("n", type_name, options)], b"".join(fields * 50))
    db.execute("CREATE TABLE heap AS SELECT * FROM t; ANALYZE t")
    assert_same(db, f"SELECT {TOTALS} FROM {{}}")
    assert_same(db, f"SELECT n, {TOTALS} FROM {{}} GROUP BY n")


COLUMNS = [("k", "int", "syntax 'B', length '4'"), ("s", "char(24)", "syntax 'C', length '24'"),
           ("n", "numeric(9,2)", "syntax 'P', length '5'")]


def records(numbers):
    return b"".join(binary(i % 20000, 4) + text(f"A LONG COMMON HEAD {i % 15000}", 24)
                    + packed(i * 7 - 999, 5) for i in numbers)


@pytest.fixture
def many(db):
    db.table("t", COLUMNS, records(range(60000)))
    db.execute("CREATE TABLE heap AS SELECT * FROM t")
    db.execute(SERIAL)


def test_no_rows_at_all(db, many):
    assert_same(db, f"SELECT {TOTALS} FROM {{}} WHERE k < 0")
    assert_same(db, f"SELECT s, {TOTALS} FROM {{}} WHERE k < 0 GROUP BY s")
    db.table("empty", COLUMNS, b"")
    assert db.rows(f"SELECT {TOTALS} FROM empty") == [(0, 0, None, None, None, None)]


@pytest.mark.parametrize("keys", ["k", "s"])
def test_more_groups_than_work_mem_holds(db, many, keys):
    # Without statistics the planner expects few groups.
    db.execute("SET work_mem = '64kB'")
    query = f"SELECT {keys}, {TOTALS}, max(s) FROM {{}} GROUP BY {keys}"
    assert_same(db, query)
    scan = plan_nodes(db, query.format("t"))[-1]
    assert scan["Actual Rows"] > 20000


@pytest.mark.parametrize("different", [40, 9000])
@pytest.mark.parametrize("length", [1, 3, 16, 17, 32, 33])
def test_text_keys_that_differ_in_one_place(db, length, different):
    """Some are spelt in two ways or need the complete rules, and new ones come to the very end."""
    chance = random.Random(length)

    def key():
        field = bytearray(text("Kö"[chance.random() < 0.1] * length, length))
        for _ in range(3 if different > 1000 else 1):
            field[chance.choice([0, -1, chance.randrange(length)])] = chance.randrange(0x41, 0xFF)
        return bytes(field)

    keys = [key() for _ in range(different)]
    keys += [text("A", length), text("A", length, b"\0"), text("", length), b"\0" * length,
             b"\xff" * length, b"\xc1".rjust(length, b"\0"), b"\xc2".rjust(length, b"\0")]
    field = {"syntax": "C", "length": length, "invalid_text": "replace"}
    db.table("t", [("a", "text", field), ("b", "text", {**field, "null_equivalent": "0xFF"}),
                   COLUMNS[2]],
             b"".join(chance.choice(keys[-7 - i:]) + chance.choice(keys[-9:]) + packed(i, 5)
                      for i in range(20000)))
    db.execute(f"CREATE TABLE heap AS TABLE t; {SERIAL}")
    for keys, condition in [("a", "true"), ("b", "true"), ("a, b", "true"),
                            ("a", "a LIKE '%KKK%' OR n < 30")]:
        assert_same(db, f"SELECT {keys}, count(*), sum(n), max(a) FROM {{}} WHERE {condition} "
                        f"GROUP BY {keys}")


def test_several_keys_need_no_statistics(db):
    with open(db.table("t", COLUMNS, records(range(10))), "ab") as file:
        file.truncate(33 * 10 ** 7)
    assert aggregates_in_scan(db, "SELECT k, s, n, count(*) FROM t GROUP BY k, s, n")


def test_a_rescan_starts_again_with_its_parameter(db, many):
    assert_same(db, "SELECT i, (SELECT sum(n) FILTER (WHERE n > 0) FROM {0} WHERE k < i), "
                    "(SELECT count(*) FROM {0} WHERE k < i GROUP BY k ORDER BY k DESC LIMIT 1) "
                    "FROM unnest(ARRAY[3, 0, NULL, 500, 3]) AS i")


@pytest.mark.parametrize("settings", [SERIAL, PARALLEL])
def test_partitions_with_their_own_layouts(db, settings):
    db.execute("CREATE TABLE t (k int, s char(24), n numeric(9,2)) PARTITION BY RANGE (k)")
    db.table("low", COLUMNS, records(range(9000)))
    db.table("high",
             [("n", "numeric(9,2)", "syntax 'zoned', length '6', decimals '1'"), *COLUMNS[:2]],
             b"".join(zoned(-i, 6) + binary(i, 4) + text(f"A LONG COMMON HEAD {i % 9}", 24)
                      for i in range(9000, 12000)))
    db.execute("ALTER TABLE t ATTACH PARTITION low FOR VALUES FROM (0) TO (9000);"
               "ALTER TABLE t ATTACH PARTITION high DEFAULT; CREATE TABLE heap AS TABLE t")
    db.execute(settings)
    for rest in ("", "WHERE k > 10000", "WHERE n < 5 OR k = 77 GROUP BY s"):
        assert_same(db, f"SELECT {TOTALS} FROM {{}} {rest}")
    kinds = [node["Node Type"] for node in plan_nodes(db, f"SELECT {TOTALS} FROM t")]
    assert ("Gather" in kinds) == (settings == PARALLEL)


def test_a_journal(db):
    form = Outfile(5, entdtalen="*CALC")
    entries = [entry for i in range(400) for entry in (
        Entry(["R PT", "R UP"][i % 2], packed(i, 5), nvi="01"[i % 7 == 0]), Entry("C CM"))]
    db.table("t", [("joentt", "text"), ("n", "numeric(9,2)", "syntax 'P', length '5'")],
             form.build(entries), **form.options, object="ACCOUNTS")
    db.execute("CREATE TABLE heap AS SELECT * FROM t; ANALYZE t")
    assert_same(db, f"SELECT joentt, {TOTALS} FROM {{}} GROUP BY 1")
    assert db.value("SELECT count(n) FROM t") == 400 - 58


@pytest.mark.parametrize("query", [
    "SELECT sum(n::float8) FROM {}", "SELECT count(DISTINCT k) FROM {}",
    "SELECT sum(n * 2) FROM {}",
    "SELECT stddev(n) FROM {}", "SELECT count(*) FROM {} WHERE s ~ '9$'",
    "SELECT count(*) FROM {} GROUP BY k % 3",
    "SELECT count(*) FROM {} WHERE k < 9 GROUP BY ROLLUP (k)"])
def test_all_else_is_left_to_core(db, many, query):
    assert not aggregates_in_scan(db, query.format("t"))
    assert answer(db, query, "t") == answer(db, query, "heap")


def test_explain_shows_it_and_a_setting_turns_it_off(db, many):
    query = "SELECT k, sum(n) FROM t WHERE k < 2 OR k = 7 GROUP BY k"
    scan = plan_nodes(db, query)[-1]
    assert (scan["Aggregates in Scan"], scan["Grouped in Scan"]) == (["sum(n)"], ["k"])
    assert (scan["Actual Rows"], scan["Records Read"], scan["Records Discarded"]) == (3, 60000,
                                                                                      59991)
    db.execute("SET obs_fdw.enable_aggregates = off")
    assert not aggregates_in_scan(db, query)
