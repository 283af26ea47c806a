"""Records come out whole and in order, however they are framed, compressed or shared out."""

import gzip
import random
import subprocess

import pytest

from support.legacy_bytes import blocks, descriptor, segments
from support.writing import compress
from support.plans import PARALLEL

COLUMNS = [("record_number", "bigint"), ("record_offset", "bigint"), ("record_bytes", "bytea")]


def zstd(data):
    return subprocess.run(["zstd", "-c"], input=data, capture_output=True, check=True).stdout


def random_file(chance, record_format):
    """Records, their file, and its options. It is large enough to need several reads."""
    longest = chance.choice([40, 700, 30000])
    options = {"record_format": record_format}
    if record_format == "fixed":
        records = [chance.randbytes(longest) for _ in range(2_500_000 // longest)]
        return records, b"".join(records), {**options, "record_length": longest}

    records = [chance.randbytes(chance.randint(0, longest)) for _ in range(1_500_000 // longest)]
    if record_format == "lines":
        ccsid, ends = chance.choice([(819, [b"\n", b"\r\n"]), (37, [b"\x15", b"\x25", b"\r\x25"])])
        records = [record.translate(None, b"".join(ends)) for record in records] + [b"last"]
        data = b"".join(record + chance.choice(ends) for record in records[:-1]) + b"last"
        return records, data + chance.choice([b"", *ends]), {**options, "ccsid": ccsid}

    style = {"little": chance.random() < 0.3, "includes_self": chance.random() < 0.7}
    piece = 30000 if style["little"] else chance.choice([30000, longest // 2])
    pieces = [each for record in records for each in segments(record, piece, **style)]
    data = b"".join(pieces) if record_format == "rdw" else blocks(pieces, 32000, **style)
    return records, data, {**options, "rdw_includes_self": style["includes_self"],
                           "rdw_byte_order": "little" if style["little"] else "big"}


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("record_format", ["fixed", "rdw", "bdw", "lines"])
def test_random_files(db, record_format, seed):
    chance = random.Random(f"{record_format} {seed}")
    records, data, options = random_file(chance, record_format)
    header, trailer = (chance.choice([0, 0, 7, 600_000]) for _ in range(2))
    data = chance.randbytes(header) + data + chance.randbytes(trailer)
    name = ["t.dat", "t.dat", "t.dat", "t.dat", "t.gz", "t.zst"][seed]
    if name != "t.dat":
        # As two members or frames, which is what appending makes.
        compress = zstd if name == "t.zst" else lambda part: gzip.compress(part, 1)
        data = compress(data[:1000]) + compress(data[1000:])
    db.table("t", COLUMNS, data, filename=name, header_bytes=header, trailer_bytes=trailer,
             **options)

    rows = db.rows("SELECT * FROM t")
    assert [(number, found) for number, _, found in rows] == list(enumerate(records, 1))
    for first in (1, len(records) // 2, len(records)):
        assert db.rows("SELECT * FROM t WHERE record_number BETWEEN %s AND %s", first,
                       first + 300) == rows[first - 1:first + 300]
    db.execute(PARALLEL)
    assert sorted(db.rows("SELECT * FROM t")) == rows


def test_offsets_point_at_the_descriptor(db):
    data = b"HH" + blocks(segments(b"abc", 2) + segments(b"d", 2), 8)
    db.table("t", COLUMNS, data, record_format="bdw", header_bytes=2)
    assert db.rows("SELECT * FROM t") == [(1, 6, b"abc"), (2, 25, b"d")]


def test_large_blocks_have_an_extended_bdw(db):
    block = (descriptor(20000) + b"x" * 20000) * 3
    db.table("t", COLUMNS, (0x80000004 + len(block)).to_bytes(4, "big") + block,
             record_format="bdw")
    assert db.column("SELECT length(record_bytes) FROM t") == [20000] * 3


@pytest.mark.parametrize("data", [
    b"ab 1\ncd 2\n", b"ab 1\r\ncd 2\r\n", b"ab 1\ncd 2", b"\xef\xbb\xbfab 1\r\ncd 2\r\n\x1a",
    b"ab 1\r\ncd 2\x1a", b"ab 1  \ncd 2 \n"])
def test_lines_as_people_save_them(db, data):
    db.table("t", [("a", "text", "syntax 'C', length '3'"), ("n", "int", "syntax 'C', length '3'")],
             data, record_format="lines", ccsid=1208)
    assert db.rows("SELECT * FROM t") == [("ab", 1), ("cd", 2)]


@pytest.mark.parametrize("record_format", ["fixed", "rdw", "bdw", "lines"])
@pytest.mark.parametrize("name", ["t.dat", "t.gz", "t.zst"])
def test_an_empty_file_has_no_rows(db, record_format, name):
    db.table("t", COLUMNS, compress(b"", name[1:].replace(".dat", "")), filename=name,
             record_format=record_format, record_length=9)
    assert db.rows("SELECT * FROM t") == []


@pytest.mark.parametrize("record_format, end", [("lines", b"\x15"), ("rdw", b"")])
def test_the_longest_record_is_1_mib(db, record_format, end):
    for length, fits in [(2 ** 20, True), (2 ** 20 + 1, False)]:
        record = b"x" * length
        data = record + end if end else b"".join(segments(record, 30000))
        db.table("t", COLUMNS, data, record_format=record_format, on_error="ignore")
        if fits:
            assert db.value("SELECT record_bytes FROM t") == record
        else:
            assert "limit of 1 MiB" in db.error("SELECT * FROM t").message_primary


@pytest.mark.parametrize("name, compress", [("t.gz", gzip.compress), ("t.zst", zstd)])
def test_compressed_files_that_are_damaged(db, name, compress):
    data = random.Random(0).randbytes(400_000)
    whole = compress(data)
    for damaged, words in [(whole[:-3], "cut short"), (whole + b"junk" * 5, "decompress"),
                           (whole[:-1] + bytes([whole[-1] ^ 1]), "decompress"),
                           (data, "decompress"), (compress(data + b"\x1a"), "not a multiple")]:
        db.table("t", COLUMNS, damaged, filename=name, record_length=100, on_error="ignore")
        assert words in db.error("SELECT count(*) FROM t").message_primary
    db.table("t", COLUMNS, data, filename=name, record_length=100, compression="none")
    assert db.value("SELECT count(*) FROM t") == 4000
    db.table("t", COLUMNS, whole, record_length=100, compression={"t.gz": "gzip"}.get(name, "zstd"))
    assert db.value("SELECT count(*) FROM t") == 4000


def test_patterns(db):
    for name in ("b.part", "B.part", "a.part", "a[1].x", "a1.x", ".obs_fdw-1.part"):
        db.write(name, name.encode()[:2])
    db.write("c.part.gz", gzip.compress(b"cz"))
    columns = [("v", "text", "syntax 'C', length '2'"), ("record_number", "int")]
    db.table("t", columns, filename="*.part*", ccsid=819)
    assert db.rows("SELECT * FROM t") == [("B.", 1), ("a.", 1), ("b.", 1), ("cz", 1)]
    db.table("t", columns, filename="a[1].x", ccsid=819)
    assert db.column("SELECT v FROM t") == ["a["]
    db.table("t", columns, filename=".obs*")
    assert "no file matches" in db.error("SELECT * FROM t").message_primary
