"""Scans as the planner and the executor see them: estimates, workers, rescans, progress, cancel."""

import gzip
import os

import pytest

from support.legacy_bytes import binary, packed, segments, text
from support.plans import PARALLEL, SERIAL, foreign_scan, plan_nodes

COLUMNS = [("id", "int", "syntax 'B', length '4'"), ("amount", "int", "syntax 'P', length '4'"),
           ("name", "text", "syntax 'C', length '92'")]
COUNT = 60_000


def record(number):
    return binary(number, 4) + packed(number % 10, 4) + text("NAME", 92)


RECORDS = [record(number) for number in range(COUNT)]
FIXED = b"".join(RECORDS)
RDW = b"".join(segments(each, 999)[0] for each in RECORDS)


def estimate(db, query="SELECT * FROM t"):
    return plan_nodes(db, query, analyze=False)[0]["Plan Rows"]


@pytest.mark.parametrize("data, options", [(FIXED, {}), (RDW, {"record_format": "rdw"})],
                         ids=["fixed", "rdw"])
def test_rows_are_estimated_from_the_size(db, data, options):
    db.table("t", [*COLUMNS, ("record_number", "bigint")], data, **options)
    assert estimate(db) == COUNT
    assert estimate(db, "SELECT * FROM t WHERE record_number BETWEEN 11 AND 20") == 10
    db.execute("ANALYZE t")
    db.write("t.dat", data * 2)
    assert estimate(db) == pytest.approx(2 * COUNT, rel=0.01)


def test_explain_needs_no_file(db):
    db.table("t", COLUMNS)
    assert estimate(db) > 0
    assert db.error("SELECT * FROM t").sqlstate == "58P01"


def test_the_extract_probes_a_hash_of_the_small_table(db):
    db.table("t", COLUMNS, FIXED)
    db.execute("CREATE TABLE small AS SELECT generate_series(1, 1000) AS id; ANALYZE small")
    for query in ("t JOIN small USING (id)", "small JOIN t USING (id)"):
        nodes = plan_nodes(db, f"SELECT * FROM {query}")
        (hashed,) = [node["Plans"][0] for node in nodes if node["Node Type"] == "Hash"]
        assert hashed["Relation Name"] == "small"


def bytes_read(db):
    with open(f"/proc/{db.pid}/io") as counters:
        return int(counters.readline().split()[1])


@pytest.mark.parametrize("name, data, options", [
    ("t.dat", FIXED, {}), ("t.dat", RDW, {"record_format": "rdw"}),
    ("t.gz", gzip.compress(FIXED, 1), {})], ids=["fixed", "rdw", "gzip"])
def test_analyze_samples_the_whole_table_evenly(db, name, data, options):
    db.write(f"1{name}", data)
    db.write(f"2{name}", data)
    db.table("t", COLUMNS, filename=f"?{name}", **options)
    db.execute("SET default_statistics_target = 10; ANALYZE t")
    assert estimate(db) == 2 * COUNT
    assert estimate(db, "SELECT * FROM t WHERE id < 30000") == pytest.approx(COUNT, rel=0.2)
    assert db.value("SELECT n_distinct FROM pg_stats WHERE attname = 'amount'") == 10


def test_analyze_reads_a_fixed_file_by_position(db):
    path = db.table("t", COLUMNS[:1], b"", record_length=1000)
    os.truncate(path, 10 ** 9)
    db.execute("SET default_statistics_target = 10")
    before = bytes_read(db)
    db.execute("ANALYZE t")
    assert bytes_read(db) - before < 10 ** 7
    assert estimate(db) == 10 ** 6


def test_analyze_follows_match_and_on_error(db):
    data = b"".join(binary(i % 2, 4) + (packed(1, 4) if i % 4 else b"\x40" * 4) for i in range(400))
    columns = [("id", "int", "syntax 'B', length '4', match '0'"), COLUMNS[1]]
    for on_error, rows in [("ignore", 100), ("set_null", 200)]:
        db.table("t", columns, data, record_length=8, on_error=on_error)
        db.execute("ANALYZE t")
        assert estimate(db) == rows
    db.table("t", columns, data, record_length=8)
    assert "packed" in db.error("ANALYZE t").message_primary


@pytest.mark.parametrize("leader", ["on", "off"])
@pytest.mark.parametrize("files, options", [
    ({"a": FIXED}, {}), ({"a": RDW}, {"record_format": "rdw"}),
    ({f"a{i}" + ".gz" * (i % 2): (gzip.compress if i % 2 else bytes)(FIXED[i * 10 ** 6:][:10 ** 6])
      for i in range(6)}, {})], ids=["fixed", "rdw", "many"])
def test_workers_share_the_records(db, files, options, leader):
    for name, data in files.items():
        db.write(name, data)
    db.table("t", COLUMNS, filename="a*", **options)
    db.execute(f"{PARALLEL}; SET parallel_leader_participation = {leader}")
    query = "SELECT count(*), sum(id) FROM t WHERE amount > 0"
    gather, scan = [node for node in plan_nodes(db, query) if node["Node Type"] != "Aggregate"]
    assert gather["Workers Launched"] == 2 and scan["Parallel Aware"]
    assert (scan["Records Read"], scan["Records Discarded"]) == (COUNT, COUNT / 10)
    expected = [(COUNT * 0.9, sum(n for n in range(COUNT) if n % 10))]
    assert db.rows(query) == expected
    db.execute("SET max_parallel_workers = 0")
    assert db.rows(query) == expected


def test_workers_share_the_count_of_rejects(db):
    data = b"".join(each if i % 1000 else b"\x40" * 100 for i, each in enumerate(RECORDS))
    db.execute(PARALLEL)
    db.table("t", COLUMNS, data, on_error="ignore", reject_limit=60)
    scan = foreign_scan(db, "SELECT count(*) FROM t")
    assert scan["Parallel Aware"] and scan["Records Rejected"] == 60
    assert db.notices == ['NOTICE:  60 bad records of "t" were skipped\n']
    db.table("t", COLUMNS, data, on_error="ignore", reject_limit=59)
    assert "reject_limit" in db.error("SELECT count(*) FROM t").message_primary


def test_a_parallel_scan_can_be_run_again(db):
    db.table("t", COLUMNS, FIXED + b"\x40" * 100, on_error="ignore", reject_limit=1)
    db.execute(f"{PARALLEL}; SET enable_material = off")
    query = "SELECT n FROM (VALUES (1), (2), (3)) v LEFT JOIN (SELECT count(*) n FROM t) c ON true"
    assert [n["Actual Loops"] for n in plan_nodes(db, query) if n["Node Type"] == "Gather"] == [3]
    assert db.column(query) == [COUNT] * 3


def test_a_reader_keeps_its_version_across_rescans_and_savepoints(db):
    path = db.table("t", [*COLUMNS, ("record_number", "bigint")], FIXED)
    db.execute("""BEGIN; DECLARE c CURSOR FOR SELECT (SELECT id FROM t WHERE record_number = n)
                  FROM generate_series(1, 60000, 20000) AS n; SAVEPOINT s""")
    assert db.column("FETCH 1 FROM c") == [0]
    db.execute("ROLLBACK TO s")
    db.write("new", record(7) * COUNT).rename(path)
    assert db.column("FETCH ALL FROM c") == [20000, 40000]


@pytest.mark.parametrize("length", [100, 2 * len(FIXED)], ids=["shrunk", "grown"])
def test_a_file_that_changes_in_mid_scan_is_refused(db, length):
    path = db.table("t", COLUMNS, FIXED)
    db.execute("BEGIN; DECLARE c CURSOR FOR SELECT * FROM t; FETCH 1 FROM c")
    os.truncate(path, length)
    assert "changed while" in db.error("MOVE ALL FROM c").message_primary


def test_progress(db):
    db.write("a1", FIXED)
    db.write("a2", FIXED)
    db.table("t", COLUMNS, filename="a?")
    watcher = db.connect()
    progress = ("SELECT relid::regclass::text, bytes_processed / %s, bytes_total "
                "FROM pg_stat_progress_copy WHERE pid = %s")
    db.execute("BEGIN; DECLARE c CURSOR FOR SELECT * FROM t")
    for whole_files in (0, 1):
        db.execute(f"MOVE {COUNT * 3 // 4} FROM c")
        assert watcher.rows(progress, len(FIXED), db.pid) == [("t", whole_files, 2 * len(FIXED))]
    db.execute("CLOSE c")
    assert watcher.rows(progress, 1, db.pid) == []


def test_progress_leaves_another_command_alone(db):
    db.table("t", COLUMNS, record(1))
    shown = db.psql("""COPY (SELECT (SELECT command FROM pg_stat_progress_copy
                       WHERE pid = pg_backend_pid() AND id = 1) FROM t) TO STDOUT""")
    assert shown.stdout == b"COPY TO\n"


@pytest.mark.parametrize("settings", [SERIAL, PARALLEL], ids=["serial", "parallel"])
@pytest.mark.parametrize("column, options, condition", [
    ("syntax 'B', length '4'", {}, "id = 1"), ("syntax 'B', length '4', match '1'", {}, "true"),
    ("syntax 'P', length '4'", {"on_error": "ignore"}, "true")])
def test_a_scan_that_discards_everything_can_be_cancelled(db, settings, column, options, condition):
    path = db.table("t", [("id", "int", column)], b"", record_length=4, **options)
    os.truncate(path, 2 ** 40)
    db.execute(f"{settings}; SET jit = off; SET statement_timeout = 100")

    # A terabyte takes hours, so the test ends only if the timeout is heeded.
    assert db.error(f"SELECT * FROM t WHERE {condition}").sqlstate == "57014"
