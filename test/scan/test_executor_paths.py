"""The less usual ways in which the executor runs a scan."""

from concurrent.futures import ThreadPoolExecutor

from support.writing import NUMBER, numbers, wait_until_blocked


def test_cursors_that_scroll_or_are_held(db):
    db.table("t", NUMBER, numbers(*range(1000)))
    db.execute("BEGIN; DECLARE c SCROLL CURSOR WITH HOLD FOR SELECT * FROM t; MOVE 500 FROM c")
    assert db.column("FETCH BACKWARD 2 FROM c") == [498, 497]
    db.execute("COMMIT")
    assert db.column("FETCH ALL FROM c") == list(range(498, 1000))


def test_system_columns_and_row_locks(db):
    db.table("t", NUMBER, numbers(1, 2))
    assert db.rows("SELECT tableoid::regclass::text, t::text FROM t FOR UPDATE") == [
        ("t", "(1)"), ("t", "(2)")]


def test_an_update_rechecks_its_join_after_a_concurrent_one(db):
    db.table("t", NUMBER, numbers(1, 2, 3))
    db.execute("CREATE TABLE heap AS SELECT n, 0 AS total FROM t")
    other = db.connect()
    db.execute("BEGIN; UPDATE heap SET total = 10, n = CASE n WHEN 3 THEN 4 ELSE n END")
    with ThreadPoolExecutor() as pool:
        update = pool.submit(other.execute,
                             "UPDATE heap SET total = total + t.n FROM t WHERE t.n = heap.n")
        wait_until_blocked(db, other)
        db.execute("COMMIT")
        update.result()
    assert db.rows("SELECT * FROM heap ORDER BY n") == [(1, 11), (2, 12), (4, 10)]
