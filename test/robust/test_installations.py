"""Many files, many partitions, a large file, other encodings, and a dump."""

import pytest

from entry_points import Watch
from support import ROOT
from support.layouts import columns, dds, load, statement
from support.legacy_bytes import binary, segments, text
from support.plans import PARALLEL, SERIAL, foreign_scan
from support.writing import NUMBER, compress, numbers


@pytest.fixture
def cramped(new_cluster, new_db):
    """A database whose server may open far fewer files than these tests use."""
    return new_db(new_cluster(prefix=["prlimit", "--nofile=128"]))


def test_1000_files_in_one_pattern(cramped):
    db, watch = cramped, Watch(cramped)
    for n in range(1000):
        ending = ["", ".gz"][n % 2]
        db.write(f"part{n:04}{ending}", compress(numbers(n, n), ending))
    db.table("t", NUMBER, filename="part*")
    assert db.column("SELECT n FROM t") == [n for n in range(1000) for _ in (1, 2)]
    for settings in (SERIAL, PARALLEL):
        assert watch.run("scan", f"{settings}; ANALYZE t; SELECT count(*), sum(n) FROM t") == [
            (2000, 999_000)]
    assert watch.run("obs_check", "SELECT * FROM obs_check('t')") == []


def test_500_partitions(cramped):
    db, watch = cramped, Watch(cramped)
    db.execute("CREATE TABLE t (n integer) PARTITION BY LIST (n)")
    for n in range(500):
        db.table(f"p{n}", NUMBER, numbers(n, n))
        db.execute(f"ALTER TABLE t ATTACH PARTITION p{n} FOR VALUES IN ({n})")
    db.execute("SET jit = off")
    for settings in (SERIAL, PARALLEL):
        assert watch.run("scan", f"{settings}; ANALYZE t; SELECT count(*), sum(n) FROM t") == [
            (1000, 249_500)]

    # Each look-up leaves its partition's scan unfinished.
    assert watch.run("look-ups", "SELECT sum((SELECT n FROM t WHERE n = key % 500 LIMIT 1)) "
                                 "FROM generate_series(0, 999) AS key") == [(249_500,)]


def test_more_cursors_than_descriptors(cramped):
    db = cramped
    for name in ("kept", "replaced"):
        db.table(name, NUMBER, numbers(*range(300_000)))
    db.execute("BEGIN")
    for n in range(100):
        db.execute(f"DECLARE c{n} CURSOR FOR TABLE {'kept' if n else 'replaced'}; MOVE c{n}")
    db.write("new", numbers(*[0] * 300_000)).rename(db.folder / "replaced.dat")
    assert db.column("FETCH ALL c1") == list(range(1, 300_000))
    assert "changed while it was being read" in db.error("FETCH ALL c0").message_primary


@pytest.mark.parametrize("framing", ["fixed", "rdw"])
def test_a_file_above_4_gb(db, framing):
    stride, count = 32_000, 135_000
    length = stride - 4 * (framing == "rdw")
    path = db.table("t", [*NUMBER, ("record_number", "bigint"), ("record_offset", "bigint")], b"",
                    record_length=length, record_format=framing)
    with open(path, "r+b") as file:
        for number in range(count if framing == "rdw" else 0):
            file.seek(number * stride)
            file.write(segments(bytes(length), length)[0][:4])
        file.seek(count * stride - length)
        file.write(binary(7, 4).ljust(length))
    last = [(7, count, (count - 1) * stride)]
    assert last[0][2] > 2 ** 32
    for settings in (PARALLEL, SERIAL):
        assert db.rows(f"{settings}; SELECT * FROM t WHERE n <> 0") == last
    if framing == "fixed":
        assert db.rows(f"SELECT * FROM t WHERE record_number = {count}") == last
        assert db.value("SELECT value FROM obs_inspect('t', %s) WHERE column_name = 'n'",
                        count) == "7"
        assert foreign_scan(db, "SELECT * FROM t", analyze=False)["Plan Rows"] == count


@pytest.mark.parametrize("encoding, ccsid, codec, word, lacked", [
    ("LATIN1", 1140, "cp1140", "Mühle", "€"), ("WIN1251", 1208, "utf-8", "Дом", "ü"),
    ("EUC_JP", 1208, "utf-8", "日本", "한")])
def test_a_database_that_is_not_utf8(new_db, encoding, ccsid, codec, word, lacked):
    db = new_db(encoding=encoding)
    blank = " ".encode(codec)
    load(db, "dds", dds("R", kind="R") + dds("A", 8, keywords=f"ALIAS({word})"),
         text(word, 8, blank, codec) + text(lacked, 8, blank, codec), ccsid=ccsid)
    (name,) = columns(db)
    assert name.lower() == word.lower()
    assert db.rows(f'SELECT * FROM t WHERE "{name}" = %s LIMIT 1', word) == [(word,)]
    assert db.error("SELECT * FROM t").sqlstate == "22P05"
    db.execute("ALTER FOREIGN TABLE t OPTIONS (invalid_text 'replace')")
    assert db.rows("SELECT * FROM t") == [(word,), ("?",)]


def definitions(db):
    """Each column, with its own, its table's and its server's options, which pg_dump sorts."""
    return [[sorted(item) if isinstance(item, list) else item for item in row] for row in db.rows(
        """SELECT relname, ftoptions, srvoptions, attname, attfdwoptions,
                  format_type(atttypid, atttypmod)
           FROM pg_foreign_table JOIN pg_class c ON c.oid = ftrelid
                JOIN pg_foreign_server s ON s.oid = ftserver
                JOIN pg_attribute ON attrelid = ftrelid AND attnum > 0
           ORDER BY 1, attnum""")]


def test_a_dump_restores_without_the_files(db, new_cluster, new_db):
    folder = db.copy(ROOT / "examples")
    db.execute("ALTER SERVER legacy OPTIONS (ccsid '273', on_error 'ignore', reject_limit '5')")
    db.execute(statement("cards", folder / "ACCOUNTS.CARDS", filename=folder / "ACCOUNTS.UNLOAD",
                         writable=True))
    db.execute(statement("dds", folder / "ORDERS.DDS", filename=folder / "*.JRN", format="journal",
                         outfilfmt="*TYPE5", entdtalen="*VARLEN *CALC", nullindlen=9))
    # The first two name columns that come later, and so have no options yet as they are restored.
    db.table("odd", [
        ("some", "int[]", "syntax 'P', length '2', occurs '3', depending_on 'n', \"offset\" '5'"),
        ("maybe", "date", "syntax 'C', length '8', only_if 'n=1,2', datetime_format 'YYYYMMDD'"),
        ("n", "int", "syntax 'B', length '4', \"offset\" '0', match '1,\"2\"', sign 'unsigned'"),
        ("fixed", "text", {"constant": "it's \\ \"é\"\n"}),
        ("at", "bigint", "source 'record_offset'")],
        filename="it's gone", record_format="bdw", record_length=40, odo="fixed")
    db.execute("CREATE VIEW audit AS SELECT * FROM obs_journal_changes(NULL::orders)")
    dump = db.client("pg_dump").stdout
    folder.rename(db.folder / "elsewhere")

    restored = new_db(new_cluster())
    restored.execute("DROP EXTENSION obs_fdw CASCADE")
    restored.client("psql", "-Xq", "-v", "ON_ERROR_STOP=1", stdin=dump)
    assert definitions(restored) == definitions(db) != []
    (db.folder / "elsewhere").rename(folder)
    assert restored.value("SELECT count(*) FROM accounts") == 5
