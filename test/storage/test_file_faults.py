"""Files that cannot be seen, are empty or padded, or change while they are read."""

import gzip
import os
import struct
import subprocess
import threading
import time
from pathlib import Path

import psycopg2
import pytest

from support.cluster import run
from support.legacy_bytes import descriptor, text
from support.plans import PARALLEL
from support.writing import NUMBER, compress, contents, drafts, numbers


@pytest.mark.parametrize("pattern", ["*/A.DAT", "*/*.DAT", "*/in/A.DAT"])
def test_a_folder_that_cannot_be_read_is_an_error(db, pattern):
    for folder in ("a", "b", "lost+found"):
        db.write(pattern.replace("*", folder), numbers(1))
    db.table("t", NUMBER, filename=pattern)
    (db.folder / "lost+found").chmod(0)
    assert db.value("SELECT count(*) FROM t") == 2
    (db.folder / "b").chmod(0)
    assert db.error("SELECT count(*) FROM t").sqlstate == "42501"
    for folder in ("b", "lost+found"):
        (db.folder / folder).chmod(0o755)


@pytest.mark.parametrize("ending", [".gz", ".zst"])
def test_a_compressed_file_of_no_bytes_is_an_error(db, ending):
    path = db.table("t", NUMBER, b"", filename="t" + ending, writable=True)
    assert "no bytes" in db.error("SELECT * FROM t").message_primary
    db.execute("INSERT INTO t VALUES (1)")
    assert contents(path) == numbers(1)


@pytest.mark.parametrize("ending", [".gz", ".zst"])
def test_zeros_after_a_compressed_file_are_padding(db, ending):
    padded = compress(numbers(1, 2), ending) + bytes(100_000)
    path = db.table("t", NUMBER, padded, filename="t" + ending, writable=True)
    db.execute("INSERT INTO t VALUES (3)")
    assert b"\0" * 100 not in path.read_bytes() and contents(path) == numbers(1, 2, 3)
    db.write(path.name, padded + compress(numbers(3), ending))
    assert "data follows" in db.error("SELECT * FROM t").message_primary


def test_a_compressed_file_is_not_called_uncompressed(db):
    wide = subprocess.run(["zstd", "-q", "--long=28"], input=numbers(1), capture_output=True).stdout
    db.table("t", NUMBER, wide, filename="t.zst")
    assert "--long" in db.error("SELECT * FROM t").message_hint
    db.table("t", NUMBER, gzip.compress(numbers(1))[:-3], filename="t.gz")
    assert "damaged" in db.error("SELECT * FROM t").message_hint


def test_a_name_in_another_encoding_is_shown_as_valid_text(db):
    db.write(os.fsdecode(b"m\xfcller.dat"), b"\xff")
    db.table("t", [("n", "int", {"syntax": "P", "length": 1})], filename="*.dat")
    name = db.value("SELECT file_name FROM obs_check('t')")
    assert name == f"{db.folder}/m\\xFCller.dat"
    assert name in db.error("SELECT * FROM t").context
    assert db.column("SELECT bytes FROM obs_inspect('t', 1, %s)", name) == [b"\xff"]


def test_two_scans_of_one_query_read_one_version(db):
    db.table("t", NUMBER, numbers(1), writable=True)
    db.execute("BEGIN; DECLARE c CURSOR FOR SELECT n FROM t UNION ALL SELECT n FROM t")
    assert db.column("FETCH 1 FROM c") == [1]
    db.connect().execute("INSERT INTO t VALUES (2)")
    assert "replaced between two readings" in db.error("FETCH ALL FROM c").message_primary


def test_a_scan_that_ends_early_notices_a_change_in_place(db):
    path = db.table("t", NUMBER, numbers(1) * 1_000_000, record_format="fixed")
    os.utime(path, (0, 0))
    db.execute("BEGIN; DECLARE c CURSOR FOR SELECT n FROM t LIMIT 500000; FETCH 1 FROM c")
    with open(path, "r+b") as file:
        file.write(numbers(2) * 1_000_000)
    assert "changed while it was being read" in db.error("FETCH ALL FROM c").message_primary


@pytest.mark.parametrize("slow_bytes, expected", [
    (4_000_000, ["IO", "IO", "IO"]), (600_000, ["Extension", "Extension", "IO"])])
def test_slow_storage_shows_as_io_and_holds_no_lwlock(stage, new_cluster, new_db, slow_bytes,
                                                      expected):
    """Processes read side by side, and wait only for one that has an earlier stretch."""
    library = stage.new_folder() / "slow_reads.so"
    run(["gcc", "-shared", "-fPIC", "-o", library, Path(__file__).with_name("slow_reads.c")])
    if "OBS_SERVER_PREFIX" in os.environ:
        pytest.skip("the server runs with a preloaded library of its own")
    db = new_db(new_cluster(prefix=["env", f"LD_PRELOAD={library}"]))
    db.table("t", NUMBER, (descriptor(4) + numbers(1)) * 500_000, record_format="rdw")
    hold = db.write("t.dat.hold", bytes(slow_bytes))
    session = db.connect()
    session.execute(PARALLEL)
    totals = []
    scan = threading.Thread(target=lambda: totals.append(session.value("SELECT sum(n) FROM t")))
    scan.start()
    try:
        deadline = time.monotonic() + 20
        while time.monotonic() < deadline:
            waits = sorted(db.column("SELECT wait_event_type FROM pg_stat_activity WHERE %s IN "
                                     "(pid, leader_pid) AND wait_event_type IS NOT NULL",
                                     session.pid))
            if waits == expected:
                break
    finally:
        hold.unlink()
        scan.join()
    assert (waits, totals) == (expected, [500_000])


def acl(*entries):
    """A POSIX ACL as Linux stores it, from (tag, permissions, id)."""
    return struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)


READER = acl((1, 6, -1), (2, 4, 12345), (4, 0, -1), (16, 4, -1), (32, 0, -1))


def set_acl(path, kind):
    try:
        os.setxattr(path, f"system.posix_acl_{kind}", READER)
    except OSError as error:
        pytest.skip(f"the file system has no ACLs: {error}")


def test_a_write_keeps_the_acl(db):
    path = db.table("t", NUMBER, numbers(1), writable=True)
    set_acl(path, "access")
    db.execute("INSERT INTO t VALUES (2)")
    assert os.getxattr(path, "system.posix_acl_access") == READER


def test_a_write_does_not_add_the_folders_acl(db):
    path = db.table("t", NUMBER, numbers(1), writable=True)
    set_acl(db.folder, "default")
    db.execute("INSERT INTO t VALUES (2)")
    assert "system.posix_acl_access" not in os.listxattr(path)


def test_only_the_owner_sees_bytes_that_no_column_declares(db):
    db.table("t", [("a", "text[]", {"syntax": "C", "length": 1, "occurs": 2, "stride": 3})],
             descriptor(4) + text("AxxB", 4) + descriptor(10) + text("AxxBSECRET", 10),
             record_format="rdw")
    reader = db.role()
    db.execute(f"GRANT SELECT ON t TO {reader}")
    for session, sees in ((db, True), (db.connect(reader), False)):
        assert (session.value("SELECT bytes FROM obs_check('t')") is not None) == sees
        assert (session.value("SELECT bytes FROM obs_inspect('t', 1)") is not None) == sees
        assert (session.error("SELECT * FROM t").message_detail is not None) == sees


def test_only_drafts_that_can_still_be_needed_are_kept(db):
    db.table("t", NUMBER, writable=True)
    db.execute("BEGIN; INSERT INTO t VALUES (-1); SAVEPOINT s; TRUNCATE t; INSERT INTO t "
               "VALUES (0)")
    db.table("same", NUMBER, filename="t.dat")
    db.execute("DECLARE c CURSOR FOR SELECT n FROM same")
    db.execute("""DO $$ BEGIN FOR i IN 1..50 LOOP
                    TRUNCATE t; INSERT INTO t VALUES (i); PERFORM count(*) FROM t;
                    BEGIN TRUNCATE t; INSERT INTO t VALUES (i); EXCEPTION WHEN others THEN END;
                  END LOOP; END $$""")
    assert len(drafts(db)) == 3
    assert (db.column("FETCH ALL FROM c"), db.column("SELECT n FROM t")) == ([0], [50])
    db.execute("ROLLBACK TO s; COMMIT")
    assert (db.column("SELECT n FROM t"), drafts(db)) == ([-1], [])


def test_a_failing_on_commit_action_leaves_the_file(db):
    path = db.table("t", NUMBER, numbers(1), writable=True)
    db.execute("""BEGIN; INSERT INTO t VALUES (2);
                  CREATE TEMP TABLE a (k int PRIMARY KEY) ON COMMIT DELETE ROWS;
                  CREATE TEMP TABLE b (k int REFERENCES a)""")
    with pytest.raises(psycopg2.errors.FeatureNotSupported):
        db.execute("COMMIT")
    assert path.read_bytes() == numbers(1)
