"""obs_diff: which rows differ, and how."""

import random
from collections import Counter

import pytest

from support.migrating import ACCOUNT, accounts


def diff(db, arguments=""):
    return db.rows(f"SELECT * FROM obs_diff('s', 't'{arguments}) ORDER BY key, column_name")


@pytest.fixture
def tables(db):
    db.table("s", [*ACCOUNT, ("record_number", "bigint")], accounts([1, 2, 3, 4, 5, 5]))
    db.execute("""CREATE TABLE t (id bigint, name text, balance numeric);
                  INSERT INTO t VALUES (1, 'N1', 0.250), (2, NULL, 0.51),
                    (4, 'N4', 1), (4, 'N4', 1),
                                       (5, 'N5', 1.25), (6, 'N6', 0)""")


BY_ID = [("changed", {"id": 2}, "balance", "0.50", "0.51"),
         ("changed", {"id": 2}, "name", "N2", None),
         ("only_source", {"id": 3}, None, None, None), ("duplicate", {"id": 4}, None, None, None),
         ("duplicate", {"id": 5}, None, None, None), ("only_target", {"id": 6}, None, None, None)]


def test_where_the_key_comes_from(db, tables):
    assert diff(db, ", '{id}'") == BY_ID
    assert Counter((kind, key["id"]) for kind, key, *_ in diff(db)) == Counter(
        [("only_source", n) for n in (2, 3, 5)] + [("only_target", n) for n in (2, 4, 6)])
    db.execute("DELETE FROM t WHERE id = 4; ALTER TABLE t ADD PRIMARY KEY (id)")
    assert [row[1] for row in diff(db)] == [row[1] for row in BY_ID]
    db.execute("ALTER FOREIGN TABLE s OPTIONS (ADD key 'NAME, id')")
    assert diff(db)[0][1].keys() == {"id", "name"}


def test_columns_that_one_side_lacks(db, tables):
    assert 'no column "nope"' in db.error("SELECT obs_diff('s', 't', '{nope}')").message_primary
    assert "of the key" in db.error("SELECT obs_diff('s', 't', '{record_number}')").message_primary
    db.execute("ALTER TABLE t DROP name, ADD n serial PRIMARY KEY")
    assert len(diff(db)) == 6
    assert "whole rows are compared" in db.notices[-2]
    assert '"name" is not compared' in db.notices[-1]


def test_against_a_full_join_past_work_mem(db):
    rng = random.Random(2)
    db.table("s", ACCOUNT, accounts(n for n in range(20000) if rng.random() < 0.99), key="id")
    db.execute("""SET work_mem = '64kB'; SELECT setseed(0.5);
                  CREATE TABLE t AS SELECT n AS id, 'N' || n AS name,
                      n * 0.25 + (random() < 0.01)::int AS balance
                  FROM generate_series(0, 19999) n WHERE random() < 0.99""")
    expected = db.rows("""SELECT CASE WHEN t.id IS NULL THEN 'only_source' WHEN s.id IS NULL THEN
                              'only_target' ELSE 'changed' END, id FROM s FULL JOIN t USING (id)
                          WHERE s.balance IS DISTINCT FROM t.balance ORDER BY 2""")
    assert len(expected) > 400 and [(kind, key["id"]) for kind, key, *_ in diff(db)] == expected
