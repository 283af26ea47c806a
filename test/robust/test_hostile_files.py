"""Files that are no files, that change while they are read, or that unpack without end."""

import gzip
import os
import subprocess
import threading

import pytest

from entry_points import JOURNAL, READING, WRITING, Watch, fill, is_instrumented, status_kb
from support.legacy_bytes import binary
from support.outfile import Entry
from support.replaying import FORM

KEY = {"syntax": "B", "length": 4}
COUNT = 20_000


def declare(db, data, journal=False, type_name="integer", **options):
    if journal:
        options.update(FORM.options, object="ACCOUNTS")
    path = db.table("t", [("c0", type_name, KEY)], data, **options)
    db.execute(f"DROP TABLE IF EXISTS heap; CREATE TABLE heap (c0 {type_name} PRIMARY KEY)")
    return path


@pytest.mark.parametrize("make", [os.mkfifo, os.mkdir, lambda path: path.symlink_to("/dev/zero")],
                         ids=["FIFO", "folder", "device"])
def test_what_is_no_regular_file(db, make):
    watch = Watch(db)
    make(db.folder / "t.dat")
    for journal, statements in ((False, {**READING, **WRITING}), (True, JOURNAL)):
        path = declare(db, None, journal, writable=not journal)
        db.execute("INSERT INTO heap VALUES (1)")
        for name, statement in statements.items():
            assert watch.run(name, fill(statement, path)) is None, name
            assert watch.error.sqlstate == "42809", name
    assert watch.run("import", "IMPORT FOREIGN SCHEMA dds FROM SERVER legacy INTO public "
                               f"OPTIONS (layout '{path}')") is None


@pytest.mark.parametrize("command, harmless", [
    ("truncate -s 1000 {0}", False), ("echo >>{0}", False), ("rm {0}", True),
    ("echo >{0}.new; mv {0}.new {0}", True)], ids=["shrunk", "grown", "deleted", "replaced"])
def test_a_file_that_changes_in_mid_scan(db, command, harmless):
    """A check on the column's type changes the file when the first record is decoded."""
    watch = Watch(db)
    data = b"".join(binary(n, 4).ljust(200) for n in range(COUNT))
    db.execute(f"""CREATE FUNCTION meddle() RETURNS boolean LANGUAGE plpgsql AS $$ BEGIN
                       COPY (SELECT WHERE false) TO PROGRAM '{command.format(db.folder / "t.dat")}';
                       RETURN true; END $$;
                   CREATE DOMAIN meddling AS integer
                       CHECK (CASE WHEN VALUE = 0 AND pg_stat_file('{db.folder}/t.dat', true)::text
                                   LIKE '({len(data)},%' THEN meddle() END)""")
    for name in ("scan", "obs_check", "COPY FROM", "COPY TO"):
        path = declare(db, data, type_name="meddling", record_length=200)
        rows = watch.run(name, fill(READING[name], path))
        assert not path.exists() or path.stat().st_size != len(data)
        assert (rows is not None) == harmless, name
        if not harmless:
            assert "changed" in watch.error.message_primary
        elif name == "scan":
            assert len(rows) == COUNT


@pytest.mark.parametrize("journal", [False, True])
def test_a_file_that_keeps_changing(db, journal):
    watch = Watch(db)
    data = (FORM.build(Entry("R PT", binary(n, 4), "0", joctrr=n + 1) for n in range(5000))
            if journal else b"".join(binary(n, 4).ljust(200) for n in range(5000)))
    path = declare(db, data, journal, record_length=None if journal else 200)
    done = threading.Event()

    def meddle():
        while not done.wait(0.002):
            path.write_bytes(data)
            done.wait(0.002)
            os.truncate(path, len(data) // 2)
            path.unlink()

    thread = threading.Thread(target=meddle)
    thread.start()
    try:
        for name, statement in [*{**READING, **(JOURNAL if journal else {})}.items()] * 20:
            watch.run(name, fill(statement, path))
    finally:
        done.set()
        thread.join()
    assert any(not ended_well for _, ended_well in watch.outcomes)


@pytest.mark.parametrize("ending", [".gz", ".zst"])
def test_a_compression_bomb_takes_no_memory_and_can_be_cancelled(db, ending):
    zeroes = bytes(2 ** 26)
    frame = (gzip.compress(zeroes) if ending == ".gz"
             else subprocess.run(["zstd"], input=zeroes, capture_output=True, check=True).stdout)
    watch = Watch(db)
    db.write(f"t{ending}", frame * 1000)
    before = status_kb(db.pid, "VmHWM")
    for options in ({}, {"record_format": "lines", "syntax": "C"}, {"header_bytes": 2 ** 30}):
        path = db.table("t", [("c0", "text", {**KEY, "syntax": options.pop("syntax", "B")})],
                        filename=f"t{ending}", **options)
        db.execute("CREATE TABLE IF NOT EXISTS heap (c0 text)")
        for name, statement in {"scan": "SELECT count(c0) FROM t", "ANALYZE": "ANALYZE t",
                                "obs_check": "SELECT count(*) FROM obs_check('t')",
                                "COPY FROM": READING["COPY FROM"] + " WHERE c0 = '1'"}.items():
            assert watch.run(name, "SET LOCAL jit = off; SET LOCAL statement_timeout = 100; "
                             + fill(statement, path)) is None
    assert watch.run("obs_probe", fill(READING["obs_probe"], path))
    assert is_instrumented() or status_kb(db.pid, "VmHWM") - before < 32 * 1024
