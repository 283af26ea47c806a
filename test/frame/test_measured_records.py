"""Records that tell their own length: the framings computed and length_field."""

import random

import pytest

from support.columns import char, digits, ebcdic, hidden, source
from support.legacy_bytes import packed
from support.plans import PARALLEL
from support.writing import compress, copy_in

PREFIXES = {
    "big": ({"syntax": "B", "length": 2}, lambda n: n.to_bytes(2, "big")),
    "little": ({"syntax": "B", "length": 4, "byte_order": "little"},
               lambda n: n.to_bytes(4, "little")),
    "zoned": ({"syntax": "zoned", "length": 3, "sign": "unsigned"}, lambda n: ebcdic(f"{n:03}")),
    "packed": ({"syntax": "P", "length": 2}, lambda n: packed(n, 2)),
}


def words(count):
    rng = random.Random(count)
    return ["".join(rng.choices("ABCDEFG", k=rng.randint(1, 30))) for _ in range(count)]


def prefixed(texts, form, counts_itself):
    options, encode = PREFIXES[form]
    return b"".join(encode(len(each) + options["length"] * counts_itself) + ebcdic(each)
                    for each in texts)


def declare(db, data, form="big", counts_itself=True, **options):
    prefix = PREFIXES[form][0]
    return db.table("t", [("size", "integer", prefix), char("word", 30)], data, format="plain",
                    record_format="length_field", length_column="size", short_records="null",
                    length_adjust=None if counts_itself else prefix["length"], **options)


@pytest.mark.parametrize("form", PREFIXES)
@pytest.mark.parametrize("counts_itself", [True, False])
def test_length_prefixes_are_read_and_guessed(db, form, counts_itself):
    texts = words(300)
    path = declare(db, prefixed(texts, form, counts_itself), form, counts_itself)
    assert db.column("SELECT word FROM t") == texts

    options = db.value("SELECT options FROM obs_probe(%s) WHERE rank = 1", str(path))
    db.execute(f"CREATE FOREIGN TABLE guessed (record_bytes bytea) SERVER legacy "
               f"OPTIONS (filename '{path}', {options})")
    assert db.column("SELECT record_bytes FROM guessed") == [
        prefixed([each], form, counts_itself) for each in texts]

    # Four bytes with the low one first pass for the RDW of a long record.
    db.table("wrong", [char("a", 30)], filename="t.dat", record_format="rdw")
    error = db.error("SELECT * FROM wrong")
    assert form == "little" or "record_format 'length_field'" in error.message_hint


@pytest.mark.parametrize("ending", ["", ".zst"])
def test_many_records_in_parallel_and_through_copy(db, ending):
    texts = words(90000)
    data = prefixed(texts, "big", True)
    declare(db, compress(data, ending), filename="t.dat" + ending)
    db.execute(PARALLEL)
    assert sorted(db.column("SELECT word FROM t")) == sorted(texts)
    db.execute("CREATE TABLE loaded (word text)")
    copy_in(db, "COPY loaded FROM STDIN (FORMAT obs, LAYOUT 't')", data, size=1001)
    assert sorted(db.column("SELECT word FROM loaded")) == sorted(texts)


@pytest.mark.parametrize("second, message", [
    (b"\x00\x00AB", "record does not tell a valid length"),
    (b"\x00\x01AB", "record does not tell a valid length"),
    (b"\xff\xffAB", "record does not tell a valid length"),
    (b"\x00\x09AB", "file ends inside a record"), (b"\x00", "file ends inside a record")])
def test_a_bad_length_is_an_error_under_every_policy(db, second, message):
    declare(db, prefixed(["OK"], "big", True) + second, on_error="ignore")
    error = db.error("SELECT count(*) FROM t")
    assert error.message_primary == message and "record 2 " in error.context


def test_writing_sets_or_checks_the_length(db):
    path = db.table("t", [digits("size", 2, sign="unsigned"), digits("n", 1, sign="unsigned"),
                          char("a", 2, occurs=4, depending_on="n")], format="plain", writable=True,
                    record_format="length_field", length_column="size", length_adjust=2)
    db.execute("INSERT INTO t (a) VALUES ('{AB,CD}'), ('{}'); INSERT INTO t VALUES (3, 1, '{EF}')")
    assert path.read_bytes() == ebcdic("052ABCD", "010", "031EF")
    assert "length" in db.error("INSERT INTO t VALUES (4, 1, '{EF}')").message_primary


def test_text_that_is_as_long_as_its_count(db):
    count = digits("n", 1, sign="unsigned")
    path = db.table("t", [count, char("word", 5, length_from="n"), char("z", 1),
                          source("at", "record_offset")], ebcdic("2ABZ", "0Y", "5A C  X"),
                    format="plain", record_format="computed", writable=True,
                    hidden_columns=hidden(char("letters", 1, 1, occurs=5, depending_on="n")))
    db.execute("INSERT INTO t (word, z) VALUES ('NEW', 'W')")
    assert db.rows("SELECT word, z, at FROM t") == [
        ("AB", "Z", 0), ("", "Y", 4), ("A C  ", "X", 6), ("NEW", "W", 13)]
    assert path.read_bytes().endswith(ebcdic("3NEWW"))


def test_types_of_record_with_lengths_of_their_own(db):
    columns = [char("kind", 1), char("head", 4, 1, only_if="kind=H"),
               digits("amount", 2, 1, only_if="kind=D")]
    db.table("t", columns, ebcdic("HJUNE", "D01", "D02"), record_format="computed")
    assert db.rows("SELECT * FROM t") == [("H", "JUNE", None), ("D", None, 1), ("D", None, 2)]
    db.write("t.dat", ebcdic("D01", "X02", "D03"))
    assert "some only_if must hold" in db.error("SELECT * FROM t").message_hint


def test_a_file_with_no_descriptors_is_pointed_to_computed(db):
    db.table("t", [digits("n", 1), char("a", 2, occurs=4, depending_on="n")], ebcdic("1AB", "0"))
    assert "record_format 'computed'" in db.error("SELECT * FROM t").message_hint
