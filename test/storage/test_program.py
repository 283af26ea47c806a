"""A table whose file is the output of a command."""

import pytest

from support.columns import source
from support.plans import PARALLEL, plan_nodes
from support.writing import NUMBER, compress, numbers


def declare(db, command, columns=NUMBER, **options):
    db.table("t", columns, filename=None, program=f"cd {db.folder} && {command}", **options)


def runs(db):
    return len((db.folder / "runs").read_text())


def test_it_runs_once_for_a_scan_and_never_in_a_worker(db):
    db.write("n.dat", numbers(*range(100000)))
    declare(db, "printf x >>runs; cat n.dat", [*NUMBER, source("name", "file_name")])
    db.execute(PARALLEL)
    assert not any(node["Parallel Aware"]
                   for node in plan_nodes(db, "SELECT sum(n) FROM t", analyze=False))
    assert not (db.folder / "runs").exists()
    assert db.rows("SELECT count(*), max(n), count(name) FROM t") == [(100000, 99999, 0)]
    assert runs(db) == 1
    for inner in ("count(*) FROM t WHERE n < g", "n FROM t WHERE n = g LIMIT 1"):
        assert db.column(f"SELECT (SELECT {inner}) FROM unnest('{{5, 90000, 7}}'::int[]) g") == [
            5, 90000, 7]
    assert runs(db) == 3


def test_compression_the_policy_and_the_functions(db):
    db.write("n.gz", compress(bytes.fromhex("1C AA 3C"), ".gz"))
    declare(db, "cat n.gz", [("n", "integer", {"syntax": "P", "length": 1})], compression="gzip",
            on_error="ignore")
    assert db.column("SELECT n FROM t") == [1, 3]
    assert db.rows("SELECT file_name, record_number FROM obs_check('t')") == [(None, 2)]
    assert db.value("SELECT value FROM obs_inspect('t', 3)") == "3"
    db.execute("ANALYZE t")
    assert db.value("SELECT reltuples FROM pg_class WHERE relname = 't'") == 2


@pytest.mark.parametrize("command, detail", [
    ("cat n.dat; exit 3", "exit code 3"), ("head -c 6 n.dat; exit 1", "exit code 1"),
    ("no-such-command", "command not found"), ("cat n.dat; kill -TERM $$", "signal 15")])
def test_a_failure_is_an_error_under_every_policy(db, command, detail):
    db.write("n.dat", numbers(1, 2))
    declare(db, command, on_error="ignore")
    error = db.error("SELECT count(*) FROM t")
    assert "failed" in error.message_primary and detail in error.message_detail


def test_a_limit_or_a_cancel_ends_it(db):
    declare(db, "yes")
    assert len(db.rows("SELECT * FROM t LIMIT 3")) == 3
    declare(db, "sleep 600")
    assert db.error("SET statement_timeout = 200; SELECT * FROM t").sqlstate == "57014"


def test_only_its_role_can_set_it(db):
    reader = db.connect(db.role("pg_read_server_files", "pg_write_server_files"))
    runner = db.connect(db.role("pg_execute_server_program"))
    create = "CREATE FOREIGN TABLE {} (n text OPTIONS (syntax 'C', length '1')) SERVER legacy "
    assert reader.error(create.format("a") + "OPTIONS (program 'true')").sqlstate == "42501"
    reader.execute(create.format("a"))
    assert reader.error("ALTER FOREIGN TABLE a OPTIONS (program 'true')").sqlstate == "42501"
    reader.error("ALTER FOREIGN TABLE a ALTER n OPTIONS (program 'true')")
    db.error("ALTER SERVER legacy OPTIONS (program 'true')")

    runner.execute(create.format("b") + "OPTIONS (program 'printf %f', ccsid '819')")
    runner.execute("ALTER FOREIGN TABLE b OPTIONS (SET program 'echo -n ''%f$n''')")
    assert runner.column("SELECT * FROM b") == list("%f$n")
    for option in ("filename '/x'", "writable 'true'"):
        assert "does not go with" in db.error(
            f"ALTER FOREIGN TABLE b OPTIONS ({option})").message_primary
    db.execute("CREATE TABLE plain (n text)")
    assert "program" in db.error(
        "COPY plain FROM STDIN (FORMAT obs, LAYOUT 'a', program 'true')").message_primary
