"""A migration that is killed at any point goes on from there."""

import gzip
import os
import random
import signal
import threading
import time

import psycopg2
import pytest

from support.migrating import ACCOUNT, accounts, add_trigger, call, import_family, ledger, migrate

WORKERS = ("SELECT pid FROM pg_stat_activity WHERE backend_type = 'obs_migrate worker' "
           "AND datname = current_database()")


def in_background(session, statement):
    """Returns the thread, and a list that gets the statement's error if it has one."""
    errors = []

    def work():
        try:
            session.execute(statement)
        except psycopg2.Error as error:
            errors.append(error)
    thread = threading.Thread(target=work)
    thread.start()
    return thread, errors


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.002)


def family(rng, count):
    """Records, and the numbers of those that cannot be loaded."""
    records, lost, sound = [], set(), {}
    while len(records) < count:
        for kind in "I" + "".join("L" + "N" * rng.randrange(3) for _ in range(rng.randrange(4))):
            bad = rng.random() < 0.01
            records.append(kind + ("0000?" if bad else f"{len(records) + 1:05}"))
            sound[kind] = not bad and sound.get({"L": "I", "N": "L"}.get(kind), True)
            lost |= set() if sound[kind] else {len(records)}
        if rng.random() < 0.02:
            records.append("X00000")
            lost.add(len(records))
    return records, lost


def stretches_done(db):
    return db.value("SELECT to_regclass('new.obs_stretches')") and db.value(
        "SELECT count(*) FROM new.obs_stretches") or 0


def strike(db, session, blow):
    if blow == "server":
        db.cluster.stop("immediate")
        db.cluster.start()
    elif blow == "crash":
        os.kill(session.pid, signal.SIGKILL)
    elif blow == "worker":
        db.execute(f"SELECT pg_terminate_backend(pid) FROM ({WORKERS}) AS workers")
        db.execute("SELECT pg_cancel_backend(%s) FROM pg_sleep(0.03)", session.pid)
    else:
        db.execute(f"SELECT pg_{blow}_backend(%s)", session.pid)


@pytest.mark.parametrize("seed", range(3))
def test_every_record_arrives_once(new_cluster, new_db, seed):
    rng = random.Random(seed)
    db = new_db(new_cluster({"obs_fdw.stretch_size": "1kB"}))
    files = {"day1.dat": family(rng, 6000), "day2.dat.gz": family(rng, 5000)}
    for name, (records, _) in files.items():
        data = "".join(records).encode("cp037")
        db.write(name, gzip.compress(data) if name.endswith(".gz") else data)
    import_family(db, None, filename="day*")
    db.execute("CREATE SCHEMA new")
    statement = call(workers=2, reject_limit=2000)

    # The first blow falls during the check, and the last ones during the keys and the proof.
    blows = ["server", "crash", "worker", "terminate", "cancel"] * 2
    rng.shuffle(blows)
    interrupted = 0
    for blow, goal in zip(blows, [0, *sorted(rng.sample(range(1, 190), 7)), 195, 195]):
        session = db.connect()
        thread, errors = in_background(session, statement)
        wait_until(lambda: stretches_done(db) >= goal or not thread.is_alive())
        time.sleep(rng.random() * 0.03)
        strike(db, session, blow)
        thread.join()
        assert not any("migration has" in str(error) for error in errors), errors
        interrupted += bool(errors)
        session.close()
        wait_until(lambda: is_quiet(db))
    assert interrupted >= 2
    db.execute(statement)

    for name, (records, lost) in files.items():
        def numbers(table):
            return db.column(f"SELECT record_number FROM new.{table} WHERE file_name LIKE %s "
                             "ORDER BY 1", f"%/{name}")
        assert numbers("obs_rejects") == sorted(lost)
        for table, kind in (("f_invoice", "I"), ("f_item", "L"), ("f_note", "N")):
            own = [n for n, record in enumerate(records, 1) if record[0] == kind]
            unclaimed = records.count("X00000")
            assert numbers(table) == [n for n in own if n not in lost]
            assert ledger(db)[table, name] == (
                "verified", len(records), len(set(own) - lost), len(set(own) & lost),
                len(records) - len(own) - unclaimed, unclaimed)
    assert db.value("SELECT count(*) FROM pg_constraint WHERE contype = 'f'") == 2


def is_quiet(db):
    """True once the server is up again, with no session but this one."""
    try:
        db.reconnect()
        return db.value("SELECT count(*) FROM pg_stat_activity "
                        "WHERE datname = current_database()") == 1
    except psycopg2.Error:
        return False


@pytest.fixture
def held(db):
    """A call whose processes all wait in a trigger, until db releases its advisory lock."""
    db.table("a", ACCOUNT, accounts(range(1, 701)))
    db.execute("CREATE TABLE new.a (LIKE a); SELECT pg_advisory_lock(1)")
    add_trigger(db, "new.a", "PERFORM pg_advisory_xact_lock_shared(1)")
    session = db.connect()
    thread, errors = in_background(session, call(workers=2))
    wait_until(lambda: db.value("SELECT count(*) FROM pg_locks WHERE NOT granted AND database = "
                                "(SELECT oid FROM pg_database WHERE datname = current_database())")
               == 3)
    yield session, thread, errors
    db.execute("SELECT pg_advisory_unlock_all()")
    thread.join()


def test_a_second_call_is_refused_and_progress_shows(db, held):
    assert db.error(call()).sqlstate == "55006"
    assert db.rows("SELECT relid::regclass::text, bytes_total FROM pg_stat_progress_copy "
                   "WHERE datname = current_database()") == [("new.a", 700 * 17)] * 3
    assert list(ledger(db).values()) == [("loading", 700, 0, 0, 0, 0)]


def test_the_caller_does_what_killed_workers_leave(db, held):
    _, thread, errors = held
    db.execute(f"SELECT pg_terminate_backend(pid, 60000) FROM ({WORKERS}) AS workers")
    db.execute("SELECT pg_advisory_unlock(1)")
    thread.join()
    assert not errors and list(ledger(db).values()) == [("verified", 700, 700, 0, 0, 0)]


def test_workers_end_before_a_cancelled_call_does(db, held):
    session, thread, errors = held
    db.execute("SELECT pg_cancel_backend(%s)", session.pid)
    thread.join()
    assert errors[0].pgcode == "57014" and db.rows(WORKERS) == []
    db.execute("SELECT pg_advisory_unlock(1); SET obs_fdw.stretch_size = '3kB'")
    migrate(db)
    assert db.value("SELECT count(*) FROM new.a") == 700


def test_a_load_goes_on_with_the_stretches_that_it_began_with(db):
    db.table("a", ACCOUNT, accounts(range(1, 701)))
    db.execute("CREATE TABLE new.a (LIKE a, CONSTRAINT low CHECK (id < 400))")
    db.error(call())
    first = db.rows("SELECT ctid, id FROM new.a")
    db.execute("ALTER TABLE new.a DROP CONSTRAINT low; SET obs_fdw.stretch_size = '3kB'")
    migrate(db)
    assert 300 < len(first) < 400 and set(first) < set(db.rows("SELECT ctid, id FROM new.a"))


def test_no_worker_can_be_had(new_cluster, new_db):
    db = new_db(new_cluster({"max_worker_processes": 0, "obs_fdw.stretch_size": "1kB"}))
    db.table("a", ACCOUNT, accounts(range(1, 701)))
    db.execute("CREATE SCHEMA new")
    migrate(db, workers=4)
    assert list(ledger(db).values()) == [("verified", 700, 700, 0, 0, 0)]
