"""Aggregates in the scan report what the plain scan reports, and show what it shows."""

import random

import psycopg2
import pytest

from support.conditions import compound_condition, declare_random_table
from support.legacy_bytes import binary, packed, text
from support.plans import SERIAL, plan_nodes


def outcome(session, query):
    session.notices.clear()
    try:
        return sorted(session.rows(query)), list(session.notices)
    except psycopg2.Error as error:
        return error.diag.message_primary, error.diag.context


@pytest.mark.parametrize("on_error", ["stop", "ignore", "set_null"])
@pytest.mark.parametrize("seed", range(3))
def test_the_same_errors_and_notices(db, seed, on_error):
    chance = random.Random(seed)
    columns = declare_random_table(db, chance, 0.002, on_error=on_error)[:-1]
    plain = db.connect()
    db.execute(SERIAL)
    plain.execute(f"{SERIAL}; SET obs_fdw.enable_aggregates = off")
    outcomes = []
    for _ in range(80):
        query = (f"SELECT count(*), count({chance.choice(columns)[0]}) FROM t "
                 + chance.choice(["", f"WHERE {compound_condition(chance, columns, 1)} "])
                 + chance.choice(["", f"GROUP BY {chance.choice(columns)[0]}"]))
        outcomes.append(outcome(plain, query))
        assert outcome(db, query) == outcomes[-1], query
    assert any(told for _, told in outcomes)


@pytest.fixture
def user(db):
    db.table("t", [("tenant", "int", "syntax 'B', length '2'"),
                   ("amount", "numeric", "syntax 'P', length '2'")],
             b"".join(binary(i % 2, 2) + packed(i, 2) for i in range(10)))
    role = db.role()
    db.execute(f"""
        CREATE TABLE parent (tenant int, amount numeric) PARTITION BY RANGE (tenant);
        ALTER TABLE parent ATTACH PARTITION t DEFAULT;
        ALTER TABLE parent ENABLE ROW LEVEL SECURITY;
        CREATE POLICY own ON parent USING (tenant = 1);
        CREATE VIEW own WITH (security_barrier) AS SELECT * FROM t WHERE tenant = 1;
        GRANT SELECT ON parent, own TO {role}; GRANT SELECT (tenant) ON t TO {role}""")
    return db.connect(role)


@pytest.mark.parametrize("table", ["parent", "own"])
def test_hidden_rows_stay_hidden(user, table):
    assert user.rows(f"SELECT count(*), sum(amount), min(amount) FROM {table}") == [(5, 25, 1)]
    assert user.value(f"SELECT count(*) FROM {table} WHERE amount = 4 OR amount = 5") == 1

    # The counts must not tell whether a hidden row has the amount that is asked for.
    scans = [plan_nodes(user, f"SELECT count(*) FROM {table} WHERE amount = {n}")[-1]
             for n in (4, 44)]
    assert scans[0]["Records Discarded"] == scans[1]["Records Discarded"]


def test_column_privileges_hold(user):
    assert user.value("SELECT sum(tenant) FROM t") == 5
    assert "permission denied" in user.error("SELECT sum(amount) FROM t").message_primary


@pytest.fixture
def secrets(db):
    db.table("t", [("k", "int", "syntax 'B', length '2'"), ("s", "text", "syntax 'C', length '6'")],
             (binary(1, 2) + text("OPEN", 6) + binary(2, 2) + text("SECRET", 6)) * 500)


@pytest.mark.parametrize("query", ["count(*) FROM parent WHERE s LIKE 'SEC\\'",
                                   "count(*) FILTER (WHERE s LIKE 'SEC\\') FROM parent"])
def test_an_error_does_not_tell_of_a_hidden_row(db, secrets, query):
    role = db.role()
    db.execute(f"""CREATE TABLE parent (k int, s text) PARTITION BY RANGE (k);
                   ALTER TABLE parent ATTACH PARTITION t DEFAULT; GRANT SELECT ON parent TO {role};
                   ALTER TABLE parent ENABLE ROW LEVEL SECURITY;
                   CREATE POLICY own ON parent USING (k = 1 OR k = 3)""")
    assert db.connect(role).value(f"SELECT {query}") == 0
    assert "escape" in db.error(f"SELECT {query}").message_primary


@pytest.mark.parametrize("aggregates", ["on", "off"])
@pytest.mark.parametrize("query, answers", [
    ("SELECT (SELECT count(*) FROM t WHERE i = 0 OR k > 2 / i) FROM generate_series(0, 2) i",
     [1000, 0, 500]),
    ("SELECT count(*) FROM t WHERE k > 0 OR k = (SELECT generate_series(1, 2))", [1000]),
    ("SELECT count(*) FROM t WHERE k > 0 OR s LIKE 'SEC\\'", [1000]),
    ("SELECT count(*) FILTER (WHERE k = (SELECT generate_series(1, 2))) FROM t WHERE k < 0", [0])])
def test_a_guarded_part_raises_no_error(db, secrets, aggregates, query, answers):
    db.execute(f"SET obs_fdw.enable_aggregates = {aggregates}")
    assert db.column(query) == answers


def test_the_right_to_run_an_operator_is_checked(db, secrets):
    role = db.role()
    db.execute(f"REVOKE EXECUTE ON FUNCTION texticlike FROM PUBLIC; GRANT SELECT ON t TO {role}")
    for query in ("count(*) FROM t WHERE s ILIKE 'o%'",
                  "count(*) FILTER (WHERE s ILIKE 'o%') FROM t"):
        assert "permission denied" in db.connect(role).error(f"SELECT {query}").message_primary
