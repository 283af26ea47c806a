"""The two routes of docs/migration.md to a cluster that has no obs_fdw."""

import time

import pytest

from support.database import Session
from support.migrating import import_family, migrate

TABLES = ["f_invoice", "f_item", "f_note"]
LEDGER = ["obs_loads", "obs_rejects"]


@pytest.fixture
def staging(new_cluster, new_db):
    db = new_db(new_cluster({"wal_level": "logical"}))
    db.write("day1.dat", "I00001L00010N00001X00000".encode("cp037"))
    import_family(db, None, filename="day*")
    db.execute("CREATE SCHEMA new")
    migrate(db, reject_limit=1)
    return db


@pytest.fixture
def managed(new_cluster):
    session = Session(cluster := new_cluster(), "postgres")
    session.cluster = cluster
    yield session
    session.close()


def contents(session, tables):
    return [session.column(f"SELECT t::text FROM new.{table} t ORDER BY 1") for table in tables]


def restore(staging, managed, dump, *options):
    return staging.client("pg_restore", "--single-transaction", "--no-owner", "--dbname=postgres",
                          *options, stdin=dump, env={"PGHOST": managed.cluster.host}, check=False)


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_a_dump_arrives_whole_or_not_at_all(staging, managed):
    dump = staging.client("pg_dump", "--format=custom", "--schema=new").stdout
    assert restore(staging, managed, dump[:-40]).returncode != 0
    assert managed.value("SELECT to_regnamespace('new')") is None
    assert restore(staging, managed, dump).returncode == 0
    assert contents(managed, TABLES + LEDGER) == contents(staging, TABLES + LEDGER)
    assert managed.column("SELECT extname FROM pg_extension") == ["plpgsql"]


def test_replication_brings_the_ledger_last(staging, managed):
    dump = staging.client("pg_dump", "--format=custom", "--schema=new").stdout
    assert restore(staging, managed, dump, "--schema-only").returncode == 0
    staging.execute("CREATE PUBLICATION moved FOR TABLE new.f_invoice, new.f_item, new.f_note")
    managed.execute("CREATE SUBSCRIPTION moved CONNECTION %s PUBLICATION moved",
                    f"host={staging.cluster.host} dbname={staging.name} user=postgres")

    def is_ready():
        return managed.value("SELECT bool_and(srsubstate = 'r') FROM pg_subscription_rel")
    wait_until(is_ready)
    staging.execute("ALTER PUBLICATION moved ADD TABLE new.obs_loads, new.obs_rejects")
    managed.execute("ALTER SUBSCRIPTION moved REFRESH PUBLICATION")
    wait_until(is_ready)

    # A row that the managed side refuses holds back everything after it, "verified" included.
    managed.execute("ALTER TABLE new.f_item ADD CONSTRAINT low CHECK (amount < 99)")
    staging.write("day2.dat", "I00002L00099".encode("cp037"))
    migrate(staging, workers=1)
    wait_until(lambda: managed.value("SELECT count(*) FROM new.f_invoice") == 2)
    assert managed.column("SELECT DISTINCT status FROM new.obs_loads WHERE file_name ~ 'day2'"
                          ) == ["loading"]
    managed.execute("ALTER TABLE new.f_item DROP CONSTRAINT low")
    migrate(staging, reload=[staging.folder / "day1.dat"], reject_limit=1)
    wait_until(lambda: contents(managed, TABLES + LEDGER) == contents(staging, TABLES + LEDGER))
