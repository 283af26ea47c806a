"""A file is wholly old or wholly new, whatever happens and whoever else is at work on it."""

import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from random import Random

import psycopg2
import pytest

from support.writing import NUMBER, connect_loaded, contents, drafts, numbers, wait_until_blocked

OLD = numbers(-1, -2)
ROWS = 200000

# Each writes the rows of a query to the file of "ft", and says what it leaves of the old ones.
WRITERS = [("INSERT INTO ft {query}", OLD), ("TRUNCATE ft; INSERT INTO ft {query}", b""),
           ("COPY ({query}) TO '{path}' (FORMAT obs, LAYOUT 'ft')", b"")]


def series(last=ROWS, condition="true"):
    return f"SELECT n FROM generate_series(1, {last}) AS n WHERE {condition}"


def stopping_at(row):
    """Waits at this row for whoever holds advisory lock 1."""
    return series(condition=f"n <> {row} OR pg_advisory_xact_lock(1) IS NOT NULL")


@pytest.fixture
def path(db):
    return db.table("ft", NUMBER, OLD, writable=True)


@pytest.fixture
def pool():
    with ThreadPoolExecutor(4) as made:
        yield made


@pytest.mark.parametrize("writer", [each for each, _ in WRITERS])
def test_error_on_the_last_row(db, path, writer):
    query = series(condition=f"1 / ({ROWS} - n) >= 0")
    assert db.error(writer.format(query=query, path=path)).sqlstate == "22012"
    assert path.read_bytes() == OLD and drafts(db) == []


@pytest.mark.parametrize("writer", [each for each, _ in WRITERS])
@pytest.mark.parametrize("function", ["pg_cancel_backend", "pg_terminate_backend"])
def test_cancel(db, path, pool, writer, function):
    other = connect_loaded(db)
    db.execute("SELECT pg_advisory_lock(1)")
    running = pool.submit(other.execute, writer.format(query=stopping_at(ROWS), path=path))
    wait_until_blocked(db, other)
    assert len(drafts(db)) == 1 and path.read_bytes() == OLD
    db.execute(f"SELECT {function}({other.pid})")
    assert isinstance(running.exception(), psycopg2.OperationalError)

    # A backend that is terminated tells its client first, and lets go of its lock last.
    db.execute("BEGIN; INSERT INTO ft VALUES (0); ROLLBACK")
    assert path.read_bytes() == OLD and drafts(db) == []


def test_rollback_and_own_writes(db, path):
    other = db.connect()
    db.table("everything", NUMBER, filename="*")
    db.table("hidden", NUMBER, filename=".obs*")
    db.execute("BEGIN; INSERT INTO ft VALUES (3)")
    assert db.column("SELECT n FROM ft") == db.column("SELECT n FROM everything") == [-1, -2, 3]
    assert other.column("SELECT n FROM ft") == other.column("SELECT n FROM everything") == [-1, -2]
    assert "no file matches" in other.error("SELECT n FROM hidden").message_primary
    db.execute("ROLLBACK")
    assert path.read_bytes() == OLD and drafts(db) == []

    new = db.table("new", NUMBER, writable=True)
    db.execute("BEGIN; INSERT INTO new VALUES (1)")
    assert db.column("SELECT n FROM new") == [1]
    db.execute("ROLLBACK")
    assert not new.exists()


def test_parallel_query_reads_own_writes(db, path):
    db.execute("SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0;"
               "SET min_parallel_table_scan_size = 0; SELECT set_config(name, 'on', false) "
               "FROM pg_settings WHERE name IN ('force_parallel_mode', 'debug_parallel_query')")
    db.execute(f"BEGIN; INSERT INTO ft {series()}")
    assert db.value("SELECT sum(n) FROM ft") == ROWS * (ROWS + 1) // 2 - 3


def test_copy_to_a_file_is_done_when_it_ends(db, path):
    copy = f"COPY (SELECT -n AS n FROM ft) TO '{path}' (FORMAT obs, LAYOUT 'ft')"
    db.execute(f"BEGIN; {copy}")
    db.connect().execute("SET lock_timeout = '30s'; INSERT INTO ft VALUES (3)")
    db.execute("ROLLBACK")
    assert path.read_bytes() == numbers(1, 2, 3)

    # The commit would undo the COPY.
    assert db.error(f"INSERT INTO ft VALUES (4); {copy}").sqlstate == "55006"
    assert path.read_bytes() == numbers(1, 2, 3) and drafts(db) == []


@pytest.mark.parametrize("options", [{}, {"record_format": "bdw"}, {"filename": "ft.gz"},
                                     {"record_format": "rdw", "filename": "ft.zst"}])
def test_savepoints_against_a_model(db, options):
    random = Random(4)
    db.table("ft", NUMBER, writable=True, **options)
    db.execute("TRUNCATE ft")
    other, committed = db.connect(), []
    for _ in range(15):
        rows, saved = list(committed), []
        db.execute("BEGIN")
        for step in range(30):
            action = random.choice(["insert"] * 4 + ["save"] * 3 + ["undo", "release"] * 2 +
                                   ["truncate", "read", "fail"])
            if action == "insert":
                count = random.choice([0, 1, 5])
                db.execute(f"INSERT INTO ft SELECT {step} FROM generate_series(1, {count})")
                rows += [step] * count
            elif action == "truncate":
                db.execute("TRUNCATE ft")
                rows = []
            elif action == "read":
                assert db.column("SELECT n FROM ft") == rows
            elif action == "save":
                db.execute("SAVEPOINT s")
                saved.append(list(rows))
            elif action == "release" and saved:
                db.execute("RELEASE s")
                saved.pop()
            elif saved:
                if action == "fail":
                    db.error("INSERT INTO ft " + series(40000, "1 / (40000 - n) >= 0"))
                db.execute("ROLLBACK TO s")
                rows = list(saved[-1])
        if random.random() < 0.7:
            db.execute("COMMIT")
            committed = rows
        else:
            db.execute("ROLLBACK")
        assert other.column("SELECT n FROM ft") == committed and drafts(db) == []


@pytest.mark.parametrize("name", ["ft", "ft.gz"])
def test_writes_within_a_write(db, name):
    path = db.table("ft", NUMBER, filename=name, writable=True)
    db.execute("""
        CREATE FUNCTION noted(n integer) RETURNS integer LANGUAGE plpgsql AS $$
        BEGIN
            INSERT INTO ft VALUES (-n);
            RETURN n + 0 / (n % 2);
        EXCEPTION WHEN division_by_zero THEN
            RETURN n;
        END $$;
        CREATE FUNCTION say_count() RETURNS trigger LANGUAGE plpgsql AS $$
        BEGIN
            RAISE NOTICE 'rows: %', (SELECT count(*) FROM ft);
            RETURN NULL;
        END $$;
        CREATE TRIGGER counted AFTER INSERT ON ft EXECUTE FUNCTION say_count();
        INSERT INTO ft SELECT noted(n) FROM generate_series(1, 4) AS n""")
    assert contents(path) == numbers(-1, 1, 2, -3, 3, 4)
    assert "rows: 6" in db.notices[-1]


def test_insert_from_itself_ends(db, path):
    db.execute(f"TRUNCATE ft; INSERT INTO ft {series()}")
    db.execute("INSERT INTO ft SELECT * FROM ft")
    db.execute("BEGIN; INSERT INTO ft SELECT * FROM ft; INSERT INTO ft SELECT * FROM ft; COMMIT")
    assert path.read_bytes() == numbers(*range(1, ROWS + 1)) * 8


def test_rescan_does_not_see_its_own_statement(db, path):
    db.execute("BEGIN; INSERT INTO ft VALUES (0);"
               "INSERT INTO ft SELECT (SELECT count(*) FROM ft WHERE n < 100 + i) "
               "FROM generate_series(1, 3) AS i; COMMIT")
    assert path.read_bytes() == OLD + numbers(0, 3, 3, 3)


def test_reader_keeps_its_version(db, path):
    db.table("same", NUMBER, filename="ft.dat", writable=True)
    db.execute(f"TRUNCATE ft; INSERT INTO ft {series()}")
    reader = db.connect()
    reader.execute("BEGIN; DECLARE c CURSOR FOR SELECT n FROM ft; MOVE 10 IN c")
    db.execute("TRUNCATE same; INSERT INTO same VALUES (0)")
    assert reader.column("FETCH ALL FROM c") == list(range(11, ROWS + 1))
    reader.execute("COMMIT")

    db.execute("BEGIN; INSERT INTO ft VALUES (1); DECLARE c CURSOR FOR SELECT n FROM ft;"
               "INSERT INTO ft VALUES (2); TRUNCATE same; INSERT INTO ft VALUES (3)")
    assert db.column("FETCH ALL FROM c") == [0, 1]
    db.execute("COMMIT")
    assert path.read_bytes() == numbers(3) and drafts(db) == []


def test_concurrent_appends_lose_no_row(db, new_db, path, pool):
    elsewhere = new_db()
    elsewhere.table("ft", NUMBER, filename=f"../{db.folder.name}/ft.dat", writable=True)

    def append(session, first):
        for n in range(first, 200, 4):
            session.execute("INSERT INTO ft VALUES (%s)", n)

    list(pool.map(append, [db, db.connect(), elsewhere, elsewhere.connect()], range(4)))
    assert db.column("SELECT n FROM ft ORDER BY n") == list(range(-2, 200))
    assert drafts(db) == []


def test_writers_queue_and_deadlocks_are_found(db, path, pool):
    second = db.table("second", NUMBER, b"", writable=True)
    a, b = db.connect(), db.connect()
    a.execute("SET deadlock_timeout = '1h'; BEGIN; INSERT INTO ft VALUES (1)")
    b.execute("SET deadlock_timeout = '10ms'; BEGIN; INSERT INTO second VALUES (2)")
    waiting = pool.submit(a.execute, "INSERT INTO second VALUES (1); COMMIT")
    wait_until_blocked(db, a)
    assert b.error("INSERT INTO ft VALUES (2)").sqlstate == "40P01"
    waiting.result()
    assert (path.read_bytes(), second.read_bytes()) == (OLD + numbers(1), numbers(1))


def test_change_by_another_program_is_not_overwritten(db, path):
    first = db.table("first", NUMBER, OLD, writable=True)
    last = db.table("last", NUMBER, OLD, writable=True)
    db.execute("BEGIN; TRUNCATE first; INSERT INTO ft VALUES (3); TRUNCATE last")
    db.write("ft.dat", numbers(7))
    assert db.error("COMMIT").sqlstate == "40001"
    assert path.read_bytes() == numbers(7) and drafts(db) == []
    assert first.read_bytes() == last.read_bytes() == OLD


def test_failures_at_commit(db, path):
    db.execute("CREATE TABLE t (n integer UNIQUE DEFERRABLE INITIALLY DEFERRED)")
    db.execute("BEGIN; INSERT INTO ft VALUES (3); INSERT INTO t VALUES (1), (1)")
    assert db.error("COMMIT").sqlstate == "23505"

    db.execute("BEGIN; INSERT INTO ft VALUES (3)")
    assert "cannot PREPARE" in db.error("PREPARE TRANSACTION 'x'").message_primary

    other = db.connect()
    for n, session in enumerate([db, other]):
        session.execute("BEGIN ISOLATION LEVEL SERIALIZABLE; SELECT count(*) FROM t")
        session.execute("INSERT INTO t VALUES (%s)", n)
    db.execute("INSERT INTO ft VALUES (3)")
    other.execute("COMMIT")
    assert db.error("COMMIT").sqlstate == "40001"
    assert path.read_bytes() == OLD and drafts(db) == []

    db.execute("BEGIN ISOLATION LEVEL SERIALIZABLE; INSERT INTO t SELECT 5 + count(*) FROM t;"
               "INSERT INTO ft VALUES (3); COMMIT")
    assert path.read_bytes() == OLD + numbers(3)


def test_file_size_limit(new_cluster, new_db):
    limit = 20 * 2 ** 20  # above the size of a WAL segment
    db = new_db(new_cluster(prefix=["prlimit", f"--fsize={limit}"]))
    old = bytes(range(256)) * 4
    path = db.table("ft", NUMBER, old, record_length=1024, writable=True)
    for writer, _ in WRITERS:
        for rows in [limit // 1024 + 1, limit // 512]:  # in the last write, and well before it
            error = db.error(writer.format(query=series(rows), path=path))
            assert "File too large" in error.message_primary
            assert path.read_bytes() == old and drafts(db) == []

    # The rows that fail to be written here are those of the statement around the handler.
    db.execute("""CREATE FUNCTION peek() RETURNS boolean LANGUAGE plpgsql AS $$
                  BEGIN PERFORM FROM ft; RETURN false; EXCEPTION WHEN OTHERS THEN RETURN false; END
                  $$""")
    rows = limit // 1024 + 1
    error = db.error("INSERT INTO ft " + series(rows, f"n < {rows} OR peek()"))
    assert "an earlier write" in error.message_primary
    assert path.read_bytes() == old and drafts(db) == []

    db.execute("BEGIN; INSERT INTO ft VALUES (1); SAVEPOINT s")
    db.error("INSERT INTO ft " + series(rows))
    db.execute("ROLLBACK TO s; INSERT INTO ft VALUES (2); COMMIT")
    assert db.column("SELECT n FROM ft") == [0x010203, 1, 2]


def crash(db, session):
    """Kills the session's backend, and waits for the server to start anew."""
    os.kill(session.pid, signal.SIGKILL)
    with pytest.raises(psycopg2.Error):
        db.execute("SELECT pg_sleep(60)")
    while True:
        try:
            return db.reconnect()
        except psycopg2.OperationalError:
            time.sleep(0.05)


@pytest.mark.parametrize("writer, kept", WRITERS)
def test_kill(new_cluster, new_db, pool, writer, kept):
    db = new_db(new_cluster({"restart_after_crash": "on"}))
    path = db.table("ft", NUMBER, OLD, writable=True)
    new = kept + numbers(*range(1, ROWS + 1))

    def recover():
        before = path.read_bytes()
        db.execute("INSERT INTO ft VALUES (0)")
        assert path.read_bytes() == before + numbers(0) and drafts(db) == []
        db.write("ft.dat", OLD)

    for row in [2, ROWS // 2, ROWS]:
        victim = connect_loaded(db)
        db.execute("SELECT pg_advisory_lock(1)")
        pool.submit(victim.execute, writer.format(query=stopping_at(row), path=path))
        wait_until_blocked(db, victim)
        crash(db, victim)
        assert path.read_bytes() == OLD and len(drafts(db)) == 1
        recover()

    # These kills race with the writing and, once the draft is whole, with the commit.
    for size in [0, len(new) // 3, len(new), len(new), len(new), None]:
        victim = connect_loaded(db)
        running = pool.submit(victim.execute, writer.format(query=series(), path=path))
        while not running.done() and (size is None or draft_size(db) < size):
            pass
        crash(db, victim)
        assert path.read_bytes() in ([OLD, new] if running.exception() else [new])
        recover()


def draft_size(db):
    try:
        return max((each.stat().st_size for each in db.folder.glob(".obs_fdw-*")), default=-1)
    except FileNotFoundError:
        return -1
