"""INSERT, COPY FROM and TRUNCATE: framing, appending, partitions, and the file's own properties."""

import os

import pytest

from support.writing import NUMBER, compress, contents, copy_in, drafts, frame, numbers

ENDINGS = ["", ".gz", ".zst"]
WORD = [("word", "text", {"syntax": "C", "length": 2})]


@pytest.mark.parametrize("ending", ENDINGS)
def test_append_and_truncate(db, ending):
    for record_format in ["fixed", "rdw", "bdw"]:
        old = frame([numbers(-1)], record_format)
        new = frame([numbers(n * 7919) for n in range(100000)], record_format)
        path = db.table("ft", NUMBER, compress(old, ending), filename="ft" + ending, writable=True,
                        record_format=record_format)
        db.execute("INSERT INTO ft SELECT n * 7919 FROM generate_series(0, 99999) AS n")
        assert copy_in(db, "COPY ft FROM STDIN", b"5\n") == 1
        assert contents(path) == old + new + frame([numbers(5)], record_format)
        assert db.value("SELECT count(*) FROM ft") == 100002

        db.execute("TRUNCATE ft")
        assert contents(path) == b"" and (path.stat().st_size > 0) == bool(ending)
        assert db.value("SELECT count(*) FROM ft") == 0


@pytest.mark.parametrize("record_format, most", [("rdw", 32756), ("bdw", 32752)])
def test_long_records_are_spanned(db, record_format, most):
    data = bytes(range(256)) * 300
    path = db.table("ft", [("b", "bytea", {"syntax": "bytes", "length": len(data)})],
                    record_format=record_format, writable=True)
    db.execute("INSERT INTO ft VALUES (%s)", data)
    expected = b""
    for start, flag in [(0, 1), (most, 3), (2 * most, 2)]:
        part = data[start:start + most]
        if record_format == "bdw":
            expected += (len(part) + 8).to_bytes(2, "big") + b"\0\0"
        expected += (len(part) + 4).to_bytes(2, "big") + bytes([flag, 0]) + part
    assert path.read_bytes() == expected
    assert db.column("SELECT b FROM ft") == [data]


def test_gaps_are_blanks(db):
    columns = [("n", "integer", {"syntax": "B", "length": 1, "offset": 1})]
    for options, expected in [({}, "40074040"), ({"ccsid": 819}, "20072020"),
                              ({"record_format": "rdw"}, "00060000 4007")]:
        path = db.table("ft", columns, b"", record_length=4, writable=True, **options)
        db.execute("INSERT INTO ft VALUES (7)")
        assert path.read_bytes() == bytes.fromhex(expected)


@pytest.mark.parametrize("ending", ENDINGS)
def test_lines_go_on_as_the_file_began(db, ending):
    for ccsid, before, after in [
            (819, b"", b"Z \n"), (819, b"A\n", b"A\nZ \n"), (819, b"A", b"A\nZ \n"),
            (819, b"A\r\nB\r\n", b"A\r\nB\r\nZ \r\n"), (819, b"A\r\nB", b"A\r\nB\r\nZ \r\n"),
            (819, b"A\r\nB\r", b"A\r\nB\r\nZ \r\n"), (819, b"A\r\n\x1a", b"A\r\nZ \r\n"),
            (819, b"A\x1a", b"A\nZ \n"), (819, b"\x1a", b"Z \n"),
            (1208, b"\xef\xbb\xbf", b"\xef\xbb\xbfZ \n"),
            (37, b"", b"\xe9\x40\x15"), (37, b"\xc1\x25\xc2", b"\xc1\x25\xc2\x25\xe9\x40\x25")]:
        path = db.table("ft", WORD, compress(before, ending), filename="ft" + ending, ccsid=ccsid,
                        record_format="lines", writable=True)
        words = db.column("SELECT word FROM ft")
        db.execute("INSERT INTO ft VALUES ('Z')")
        assert contents(path) == after
        assert db.column("SELECT word FROM ft") == words + ["Z"]


@pytest.mark.parametrize("ending", ENDINGS)
def test_no_append_to_a_badly_framed_file(db, ending):
    for record_format in ["fixed", "rdw", "bdw"]:
        whole = frame([numbers(n) for n in range(100000)], record_format)
        for data in [compress(whole[:-1], ending), compress(whole, ending)[:-1]]:
            path = db.table("ft", NUMBER, data, filename="ft" + ending, writable=True,
                            record_format=record_format)
            error = db.error("INSERT INTO ft VALUES (1)")
            assert error.sqlstate.startswith("22") and "before adding rows" in error.context
            assert path.read_bytes() == data and drafts(db) == []
        db.execute("TRUNCATE ft; INSERT INTO ft VALUES (1)")
        assert db.column("SELECT n FROM ft") == [1]


def test_statement_without_rows(db):
    path = db.table("ft", NUMBER, writable=True)
    db.execute("EXPLAIN INSERT INTO ft VALUES (1)")
    assert not path.exists()
    db.execute("INSERT INTO ft SELECT 1 WHERE false")
    inode = path.stat().st_ino
    assert path.read_bytes() == b"" and path.stat().st_mode & 0o777 == 0o644
    db.execute("INSERT INTO ft SELECT 1 WHERE false")
    assert path.stat().st_ino == inode


def test_mode_and_link_are_kept(db):
    real = db.write("elsewhere/real.dat", numbers(1))
    real.chmod(0o640)
    link = db.table("ft", NUMBER, writable=True)
    link.symlink_to(real)
    db.table("direct", NUMBER, filename="elsewhere/real.dat", writable=True)
    db.execute("INSERT INTO ft VALUES (2); INSERT INTO direct VALUES (3);"
               "INSERT INTO ft VALUES (4)")
    assert link.is_symlink() and real.read_bytes() == numbers(1, 2, 3, 4)
    assert real.stat().st_mode & 0o777 == 0o640


def test_returning_defaults_and_dropped_columns(db):
    path = db.table("ft", [("gone", "integer", {"constant": 1}),
                           ("n", "integer", {"syntax": "B", "length": 4, "offset": 0})],
                    record_length=4, writable=True)
    db.execute("ALTER TABLE ft DROP gone, ALTER n SET DEFAULT 9")
    assert db.column("INSERT INTO ft VALUES (1), (DEFAULT) RETURNING n + 1") == [2, 10]
    assert path.read_bytes() == numbers(1, 9)


def test_record_types_share_a_file(db):
    for name, length in [("a", 1), ("b", 3)]:
        path = db.table(name, [("kind", "text", {"syntax": "C", "length": 1, "match": name}),
                               ("n", "integer", {"syntax": "P", "length": length})],
                        filename="mixed", record_format="rdw", writable=True)
    db.execute("WITH first AS (INSERT INTO a VALUES ('a', 1), ('a', 2) RETURNING n) "
               "INSERT INTO b SELECT 'b', n FROM first")
    assert path.read_bytes() == frame(
        [bytes.fromhex(each) for each in ["811C", "8200001C", "812C", "8200002C"]], "rdw")


def test_partitions(db):
    db.execute("CREATE TABLE parent (n integer) PARTITION BY RANGE (n)")
    low, high = (db.table(name, NUMBER, writable=True) for name in ["low", "high"])
    db.table("closed", NUMBER, b"")
    db.execute("CREATE TABLE heap PARTITION OF parent FOR VALUES FROM (30) TO (40)")
    for i, name in enumerate(["low", "high", "closed"]):
        db.execute(f"ALTER TABLE parent ATTACH PARTITION {name} "
                   f"FOR VALUES FROM ({10 * i}) TO ({10 * i + 10})")

    db.execute("INSERT INTO parent VALUES (1), (11), (2), (33)")
    copy_in(db, "COPY parent FROM STDIN", b"12\n3\n")
    copy_in(db, "COPY parent FROM STDIN (FORMAT obs, LAYOUT 'low')", numbers(4, 13))
    assert db.error("INSERT INTO parent VALUES (5), (21)").sqlstate == "55000"
    assert db.error("INSERT INTO low VALUES (11)").sqlstate == "23514"
    assert (low.read_bytes(), high.read_bytes()) == (numbers(1, 2, 3, 4), numbers(11, 12, 13))

    assert db.error("TRUNCATE parent").sqlstate == "55000"
    assert db.value("SELECT count(*) FROM parent") == 8
    db.execute("DROP FOREIGN TABLE closed; TRUNCATE parent")
    assert (low.read_bytes(), high.read_bytes()) == (b"", b"")


def test_more_partitions_than_descriptors(db):
    db.execute("CREATE TABLE parent (n integer) PARTITION BY LIST (n)")
    db.execute("".join(
        f"CREATE FOREIGN TABLE p{n} (n integer OPTIONS (syntax 'B', length '4')) SERVER legacy "
        f"OPTIONS (filename '{db.folder}/{n}', writable 'true');"
        f"ALTER TABLE parent ATTACH PARTITION p{n} FOR VALUES IN ({n});" for n in range(500)))
    db.execute("INSERT INTO parent SELECT n % 500 FROM generate_series(0, 999) AS n")
    assert len(os.listdir(db.folder)) == 500
    assert all((db.folder / str(n)).read_bytes() == numbers(n, n) for n in range(500))
