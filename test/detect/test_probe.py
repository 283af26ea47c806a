"""obs_probe, and the hints of framing errors, which come from the same detectors."""

import gzip
import itertools
import random
import re
import struct
import subprocess

import pytest

from support.outfile import Entry, Outfile, every_form

NAMES = ["BAKERY", "NORTH FERRY LINES", "MILL", "OLD TOWN PRINTERS", "DOCKS", "RIVER TRADING CO"]
WHOLE = [("record_bytes", "bytea")]


def accounts(count, codec="cp037", filler=0):
    """Records of 42 bytes and the filler: an integer, a name, a date and a packed amount."""
    rng = random.Random(count)
    return [struct.pack(">i", 70000 + n) + rng.choice(NAMES).ljust(24).encode(codec)
            + f"{rng.randint(1950, 2024)}0{rng.randint(1, 9)}15".encode(codec)
            + bytes.fromhex(f"{rng.randrange(10 ** 7):011}C") + " ".encode(codec) * filler
            for n in range(count)]


def varying(count):
    return [record[:10 + n * 7 % 33] for n, record in enumerate(accounts(count))]


def described(data, order="big", itself=True, segment=0):
    length = len(data) + 4 * itself
    word = struct.pack(">HBB", length, segment, 0)
    return (word if order == "big" else word[::-1]) + data


def framed(records, kind, order="big", itself=True):
    parts = [described(record, order, itself) for record in records]
    if kind == "bdw":
        parts = [described(b"".join(parts[n:n + 7]), order, itself)
                 for n in range(0, len(parts), 7)]
    return b"".join(parts)


def probe(db, data, name="unknown.dat"):
    """The guesses as (options, confidence, evidence), with the options as a dict."""
    rows = db.rows("SELECT * FROM obs_probe(%s)", str(db.write(name, data)))
    assert [rank for rank, *_ in rows] == list(range(1, len(rows) + 1))
    return [(options and dict(re.findall(r"(\w+) '([^']*)'", options)), confidence, evidence)
            for _, options, confidence, evidence in rows]


def read_as_probed(db, columns, name="unknown.dat"):
    """Pastes the best options into a table, and reads its first column."""
    path = str(db.folder / name)
    options = db.value("SELECT options FROM obs_probe(%s) WHERE rank = 1", path)
    db.execute("DROP FOREIGN TABLE IF EXISTS pasted;"
               f"CREATE FOREIGN TABLE pasted ({columns}) SERVER legacy "
               f"OPTIONS (filename %s, {options})", path)
    return db.column("SELECT * FROM pasted")


@pytest.mark.parametrize("codec, ccsid", [("cp037", "37"), ("latin1", "819")])
def test_fixed_length_is_found(db, codec, ccsid):
    for count, filler in [(6, 0), (50, 1), (64, 86), (5000, 0), (97, 958), (12, 20000)]:
        records = accounts(count, codec, filler)
        options, confidence, evidence = probe(db, b"".join(records))[0]
        assert options == {"record_format": "fixed", "record_length": str(42 + filler),
                           "ccsid": ccsid}
        assert confidence == "likely" and f"into {count} records" in evidence
        assert read_as_probed(db, "record_bytes bytea") == records


def test_fixed_with_bytes_over(db):
    records = accounts(60)
    options, confidence, _ = probe(db, b"".join(records) + b"\x1a")[0]
    assert (options["trailer_bytes"], confidence) == ("1", "likely")
    assert read_as_probed(db, "record_bytes bytea") == records

    options, confidence, evidence = probe(db, b"HEADER 0001" + b"".join(records))[0]
    assert (options["record_length"], confidence) == ("42", "possible")
    assert "leaves 11 bytes over" in evidence


@pytest.mark.parametrize("kind", ["rdw", "bdw"])
def test_every_descriptor(db, kind):
    records = varying(40)
    for order, itself in [("big", True), ("big", False), ("little", True), ("little", False)]:
        (options, confidence, evidence), = probe(db, framed(records, kind, order, itself))
        assert (options["record_format"], confidence) == (kind, "likely")
        assert options.get("rdw_byte_order", "big") == order
        assert options.get("rdw_includes_self", "true") == str(itself).lower()
        assert "40 records" in evidence and "10 to 42 bytes" in evidence
        assert read_as_probed(db, "record_bytes bytea") == records


def test_spanned_records_and_extended_blocks(db):
    records = accounts(9)
    segments = b"".join(described(r[:9], segment=1) + described(r[9:30], segment=3)
                        + described(r[30:], segment=2) for r in records)
    extended = struct.pack(">I", 0x80000004 + len(segments)) + segments
    for kind, data in [("rdw", segments), ("bdw", extended * 2)]:
        (options, _, evidence), = probe(db, data)
        assert (options["record_format"], options["record_length"]) == (kind, "42")
        assert "spanned" in evidence


def test_no_length_is_promised_for_what_was_not_seen(db):
    (options, _, evidence), = probe(db, framed(varying(6000) + [b"\xc1" * 900], "rdw"))
    assert "record_length" not in options and "in the first 128 kB have 10 to 42" in evidence


def test_damaged_descriptors_are_named(db):
    data = framed(accounts(30), "rdw")
    assert "cut short" in probe(db, data[:-5])[0][2]
    assert "byte 920 is not valid" in probe(db, data[:923] + b"\xff" + data[924:])[0][2]
    assert probe(db, data + b"\x1a")[0][0]["trailer_bytes"] == "1"


@pytest.mark.parametrize("codec, end, ccsid", [
    ("latin1", "\n", "819"), ("latin1", "\r\n", "819"), ("utf8", "\n", "1208"),
    ("cp037", "\x85", "37"), ("cp037", "\n", "37")])
def test_lines(db, codec, end, ccsid):
    lines = [*NAMES, "MÜHLE", "THE LAST AND LONGEST HAS NO END"]
    (options, confidence, _), = probe(db, end.join(lines).encode(codec))
    assert options == {"record_format": "lines", "record_length": "31", "ccsid": ccsid}
    assert confidence == "likely"
    assert read_as_probed(db, "line text OPTIONS (syntax 'C', length '31')") == lines


def test_says_so_when_nothing_fits(db):
    for data, words in [(b"", "no data"), (random.Random(1).randbytes(50000), "no descriptors"),
                        (bytes(4096), "no descriptors"), (accounts(1)[0], "too few"),
                        (b"PK\3\4" + bytes(99), "zip")]:
        (options, confidence, evidence), = probe(db, data)
        assert (options, confidence) == (None, None) and words in evidence


def test_compression_goes_by_content(db):
    records = accounts(4000)
    data = b"".join(records)
    zstd = subprocess.run(["zstd", "-c"], input=data, capture_output=True, check=True).stdout
    for name, content, option in [("a.gz", gzip.compress(data), None), ("a.zst", zstd, None),
                                  ("b.dat", gzip.compress(data), "gzip"), ("b.gz", zstd, "zstd"),
                                  ("c.gz", data, "none")]:
        options, _, evidence = probe(db, content, name)[0]
        assert options.get("compression") == option and "into 4000 records" in evidence
        assert read_as_probed(db, "record_bytes bytea", name) == records
    cut = db.write("cut.gz", gzip.compress(data)[:-20])
    assert "gzip" in db.error("SELECT obs_probe(%s)", str(cut)).message_primary


def test_needs_the_role_and_one_regular_file(db):
    path = str(db.write("a.dat", b"".join(accounts(9))))
    db.write("b.dat", b"")
    stranger = db.connect(db.role())
    for name in (path, "/no/such/file"):
        assert stranger.error("SELECT obs_probe(%s)", name).sqlstate == "42501"
    assert db.connect(db.role("pg_read_server_files")).rows("SELECT obs_probe(%s)", path)
    assert "matches 2 files" in db.error("SELECT obs_probe(%s)",
                                         f"{db.folder}/*.dat").message_primary
    assert "absolute" in db.error("SELECT obs_probe('PG_VERSION')").message_primary
    assert "directory" in db.error("SELECT obs_probe(%s)", str(db.folder)).message_primary
    assert db.error("SELECT obs_probe(%s)", path + "x").sqlstate == "58P01"


def entries(nvi):
    rows = [Entry("R PT", image, nvi=nvi) for image in accounts(5)]
    return [Entry("J PR", b"\xd9\xc3\xe5"), *rows, Entry("C CM")]


@pytest.mark.parametrize("nvi", ["0010", ""])
@pytest.mark.parametrize("pad", [b"\x40", b"\0"])
def test_every_outfile_geometry(db, nvi, pad):
    for form in every_form():
        form.pad = pad
        options, confidence, _ = probe(db, form.build(entries(nvi)))[0]
        assert options["outfilfmt"] == f"*TYPE{form.type}", form

        # Nothing marks the start of fixed data in TYPE3 to 5.
        assert (confidence == "likely") == (form.type <= 2 or form.data_varying), form
        found = Outfile(form.type, options.get("entdtalen"), options.get("nullindlen"), pad=pad)
        assert found.build(entries(nvi)) == form.build(entries(nvi)), (form, options)
        assert [data[:42] for data in read_as_probed(db, "joesd bytea")[1:6]] == accounts(5)


def test_outfiles_of_few_entries(db):
    row = Entry("R PT", accounts(1)[0])
    assert probe(db, Outfile(5).build([row]))[0][:2] == (
        {"format": "journal", "outfilfmt": "*TYPE5"}, "likely")
    assert probe(db, Outfile(3).build([Entry("C BC"), Entry("C EC")]))[0][:2] == (
        {"format": "journal", "outfilfmt": "*TYPE3"}, "possible")
    longest = Outfile(1, 32641).build([row] * 5)
    assert probe(db, longest)[0][0]["entdtalen"] == "32641"


def test_damaged_outfiles(db):
    data = Outfile(5).build(entries("0"))
    assert "cut short, at 700 bytes" in probe(db, data[:-9])[0][2]
    assert probe(db, data + b"\x1a")[0][0]["trailer_bytes"] == "1"
    (options, _, evidence), = probe(db, data + Outfile(5, 300).build(entries("0")))
    assert options is None and "none at byte 5672" in evidence


PUBLISHED = {
    "aws-client-multilayout": 500, "carddemo-acctdata": 300, "carddemo-dalytran": 350,
    "cobrix-test1-odo-fixed": 2202, "cobrix-test13a-header-trailer": 45,
    "cobrix-test6-all-types": 1493, "cobrix-test7-fillers": 60,
    "aws-cobvbfm2-odo-rdw": {"record_format": "rdw", "record_length": "306"},
    "cobrix-test5-rdw-le": {"record_format": "rdw", "rdw_byte_order": "little",
                            "rdw_includes_self": "false", "record_length": "64"},
}


def test_published_files(db, public_data):
    for name, wanted in PUBLISHED.items():
        if isinstance(wanted, int):
            wanted = {"record_format": "fixed", "record_length": str(wanted)}
        options, _, _ = probe(db, (public_data / name / "data.bin").read_bytes())[0]
        assert options == {**wanted, "ccsid": "37"}, name
    twin = (public_data / "carddemo-dalytran/expected-ascii-twin.txt").read_bytes()
    assert probe(db, twin)[0][0] == {"record_format": "lines", "record_length": "350",
                                     "ccsid": "819"}


FIXED = b"".join(accounts(31))


@pytest.mark.parametrize("data, options, advice", [
    (FIXED, {"record_length": 40}, "record_length '42'"),
    (FIXED + b"\x1a", {}, "trailer_bytes '1'"),
    (FIXED[:-3], {}, "cut short"),
    (FIXED, {"record_format": "bdw"}, "record_format 'fixed'"),
    (framed(accounts(31), "rdw"), {}, "record_format 'rdw'"),
    (framed(accounts(21), "rdw"), {}, "record_format 'rdw'"),  # a multiple of 42 bytes
    (framed(accounts(21), "rdw"), {}, "only look so, set record_format 'fixed'"),
    (framed(accounts(31), "bdw"), {}, "record_format 'bdw'"),
    (framed(accounts(31), "rdw"), {"record_format": "bdw"}, "record_format 'rdw'"),
    (framed(accounts(31), "rdw", "little", False), {"record_format": "rdw"},
     "rdw_byte_order 'little', rdw_includes_self 'false'"),
    (framed(accounts(31), "rdw"), {"record_format": "rdw", "rdw_byte_order": "little"},
     "rdw_byte_order 'big'"),
    (framed(accounts(31), "rdw") + b"\x1a", {"record_format": "rdw"}, "trailer_bytes '1'"),
    (b"".join(record + b"\r\n" for record in accounts(31)), {}, "record_length '44'"),
    ("\n".join(NAMES).encode(), {}, "record_format 'lines'"),
    (gzip.compress(FIXED)[:85], {}, "compression 'gzip'"),
    (bytes(88), {}, "22 or 44"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_framing_errors_say_what_would_fit(db, data, options, advice):
    db.table("t", WHOLE, data, **{"record_length": 42, **options})
    assert advice in db.error("SELECT * FROM t").message_hint


def test_small_integers_are_not_taken_for_descriptors(db):
    """A fixed file that passed for a variable one would be refused."""
    rng = random.Random(7)
    makers = [lambda n: 0, lambda n: 1, lambda n: n + 1, lambda n: rng.randrange(4),
              lambda n: rng.randrange(256), lambda n: rng.randrange(65536), lambda n: 8 << 16]
    for length, order, make in itertools.product((4, 16, 20, 32, 64), ("big", "little"), makers):
        for count in (64, 1024, 150000 // length):
            fill = rng.choice([b"\0", b"\x40"]) if order == "big" else b"\x20"
            data = b"".join(make(n).to_bytes(4, order).ljust(length, fill) for n in range(count))
            db.table("t", WHOLE, data, record_length=length)
            assert db.value("SELECT count(*) FROM t") == count, (length, data[:8])
