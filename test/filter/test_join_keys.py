"""A hash join's keys discard records in the scan, and never change an answer."""

import random

import pytest

from support.conditions import comparable, compound_condition, declare_random_table
from support.legacy_bytes import binary, packed
from support.plans import PARALLEL, SERIAL, foreign_scan, plan_nodes

HASH_JOINS = "SET enable_mergejoin = off; SET enable_nestloop = off; SET jit = off"
FORMS = ["FROM TABLE a JOIN few b ON {}", "FROM TABLE a LEFT JOIN few b ON {}",
         "FROM TABLE a RIGHT JOIN few b ON {}", "FROM TABLE a FULL JOIN few b ON {}",
         "FROM TABLE a WHERE EXISTS (SELECT FROM few b WHERE {})",
         "FROM TABLE a WHERE NOT EXISTS (SELECT FROM few b WHERE {})"]


@pytest.mark.parametrize("seed", range(8))
def test_same_rows_as_from_a_heap(db, seed):
    chance = random.Random(seed)
    on_error = ["stop", "stop", "ignore", "set_null"][seed % 4]
    columns = declare_random_table(db, chance, 0.01 * (on_error != "stop"), on_error=on_error)[:-1]
    db.execute("CREATE TABLE heap AS TABLE t; CREATE TABLE few AS TABLE t LIMIT 4; ANALYZE few, t")
    parallel = db.connect()
    db.execute(HASH_JOINS)
    parallel.execute(f"{HASH_JOINS}; {PARALLEL}")

    def equality():
        name, type_name, _ = chance.choice(columns)
        others = [column[0] for column in columns if comparable(column[1]) == comparable(type_name)]
        return f"a.{name} = b.{chance.choice([name, chance.choice(others)])}"

    filtered = 0
    for i in range(120):
        form = chance.choice(FORMS)
        on = " AND ".join(equality() for _ in range(chance.choice([1, 1, 2])))
        if "FULL" in form:
            on = "a.{0} = b.{0}".format(chance.choice(columns)[0])
        query = "SELECT count(*), sum(a.record_number) " + form.format(on)
        if chance.random() < 0.3:
            query = query.replace("TABLE", "(SELECT * FROM TABLE "
                                  f"WHERE {compound_condition(chance, columns, 1)})")
        expected = db.rows(query.replace("TABLE", "heap"))
        query = query.replace("TABLE", "t")
        filtered += any("Join Keys in Scan" in node for node in plan_nodes(db, query))
        for session in [db] + [parallel] * (i % 10 == 0):
            assert session.rows(query) == expected, query
    assert filtered > 15


COLUMNS = [("id", "int", "syntax 'B', length '4'"), ("amount", "numeric", "syntax 'P', length '3'")]
JOIN = "SELECT sum(amount) FROM t JOIN few USING (id)"


def declare(db, last=b""):
    db.table("t", COLUMNS, b"".join(binary(i, 4) + packed(i, 3) for i in range(20000)) + last)
    db.execute(f"CREATE TABLE few AS SELECT unnest(ARRAY[5, 9000, 19999]) AS id; ANALYZE few;"
               f"{HASH_JOINS}; {SERIAL}")


def test_explain_shows_it_and_a_setting_turns_it_off(db):
    declare(db)
    scan = foreign_scan(db, JOIN)
    assert scan["Join Keys in Scan"] == ["id"] and scan["Records Discarded"] > 19000
    assert db.value(JOIN) == 29004
    db.execute("SET obs_fdw.enable_join_filter = off")
    scan = foreign_scan(db, JOIN)
    assert "Join Keys in Scan" not in scan and scan["Records Discarded"] == 0


def test_a_bad_field_is_reported_though_its_key_has_no_match(db):
    declare(db, binary(77, 4) + b"\x40" * 3)
    assert "packed" in db.error(JOIN).message_primary


def test_each_rescan_has_its_own_keys(db):
    declare(db)
    assert db.column(f"SELECT ({JOIN} WHERE few.id + 0 > n) "
                     "FROM unnest(ARRAY[9000, 0, 99999, 5]) AS n") == [
        19999, 29004, None, 28999]


def test_a_hash_table_that_spills_loses_no_row(db):
    declare(db)
    db.execute("INSERT INTO few SELECT generate_series(10000, 18999); SET work_mem = '64kB'")
    assert any(node.get("Hash Batches", 1) > 1 for node in plan_nodes(db, JOIN))
    assert db.value(JOIN) == 29004 + sum(range(10000, 19000))


def test_partitions_are_filtered_too(db):
    declare(db)
    db.table("high", COLUMNS[::-1],
             b"".join(packed(1, 3) + binary(i, 4) for i in range(20000, 30000)))
    db.execute("CREATE TABLE parent (id int, amount numeric) PARTITION BY RANGE (id);"
               "ALTER TABLE parent ATTACH PARTITION t FOR VALUES FROM (0) TO (20000);"
               "ALTER TABLE parent ATTACH PARTITION high DEFAULT; INSERT INTO few VALUES (25000)")
    query = JOIN.replace(" t ", " parent ")
    assert db.value(query) == 29005
    assert [node["Records Discarded"] > 9000 for node in plan_nodes(db, query)
            if node["Node Type"] == "Foreign Scan"] == [True, True]


@pytest.mark.parametrize("table", ["parent", "own"])
def test_keys_discard_nothing_where_rows_are_hidden(db, table):
    """The count of discarded records could tell whether a hidden row has a key."""
    declare(db)
    role = db.role()
    db.execute(f"""CREATE TABLE parent (id int, amount numeric) PARTITION BY RANGE (id);
                   ALTER TABLE parent ATTACH PARTITION t DEFAULT;
                   ALTER TABLE parent ENABLE ROW LEVEL SECURITY;
                   CREATE POLICY own ON parent USING (id % 2 = 1);
                   CREATE VIEW own WITH (security_barrier) AS SELECT * FROM t WHERE id % 2 = 1;
                   GRANT SELECT ON parent, own, few TO {role}; ANALYZE t""")
    user = db.connect(role)
    user.execute(HASH_JOINS)
    query = JOIN.replace(" t ", f" {table} ")
    assert user.value(query) == 20004
    assert "Hash Join" in [node["Node Type"] for node in plan_nodes(user, query)]
    scan = foreign_scan(user, query)
    assert "Join Keys in Scan" not in scan and scan["Records Discarded"] == 0
