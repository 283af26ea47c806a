"""Workers that share a file of variable records meet each record once, wherever a stretch ends."""

import random

import pytest

from support.legacy_bytes import blocks, segments
from support.plans import PARALLEL, SERIAL, foreign_scan, plan_nodes

HEAD, TAIL = b"H" * 77, b"T" * 3000
FRAMERS = {
    "rdw": lambda records: b"".join(piece for each in records for piece in segments(each, 30000)),
    "bdw": lambda records: blocks([piece for each in records for piece in segments(each, 900)],
                                  4000),
    "lines": lambda records: b"".join(each + b"\r\n" for each in records),
}


def make_records(seed, longest, size=3_000_000):
    chance = random.Random(seed)
    records = []
    while size > 0:
        length = chance.randint(8, longest if chance.random() < 0.1 else 60)
        records.append(f"{len(records) + 1:08}".ljust(length, "x").encode())
        size -= length
    return records


def declare(db, framing, longest):
    db.table("t", [("n", "int", {"syntax": "zoned", "length": 8}), ("record_number", "bigint"),
                   ("file_name", "text")],
             filename="part*", format="plain", ccsid=819, record_format=framing,
             record_length=longest, header_bytes=len(HEAD), trailer_bytes=len(TAIL))


def write(db, name, data):
    db.write(name, HEAD + data + TAIL)


@pytest.mark.parametrize("longest", [60, 20_000, 1_000_000])
@pytest.mark.parametrize("framing", FRAMERS)
def test_each_record_comes_once_with_its_number(db, framing, longest):
    files = [make_records(1, longest), [], make_records(2, longest), make_records(3, 60, 500)]
    for i, records in enumerate(files):
        write(db, f"part{i}", FRAMERS[framing](records))
    declare(db, framing, longest)
    db.execute(PARALLEL)
    assert foreign_scan(db, "SELECT n FROM t", analyze=False)["Parallel Aware"]
    for last in (10 ** 9, len(files[0]) // 2, 3):
        found = db.rows("SELECT right(file_name, 1)::int, n, record_number FROM t "
                        "WHERE record_number <= %s", last)
        assert sorted(found) == [(i, n, n) for i, records in enumerate(files)
                                 for n in range(1, min(len(records), last) + 1)]


@pytest.mark.parametrize("settings", [SERIAL, PARALLEL])
@pytest.mark.parametrize("good", [20000, 20001, 20300, 60000])
def test_no_plan_frames_what_follows_the_last_record_that_is_asked_for(db, settings, good):
    write(db, "part0", FRAMERS["rdw"](make_records(1, 60)[:good]) + b"\xff" * 3_000_000)
    declare(db, "rdw", 60)
    db.execute(settings)
    query = "SELECT count(*) FROM t WHERE record_number <= {}"
    kinds = [node["Node Type"] for node in plan_nodes(db, query.format(20000))]
    assert ("Gather" in kinds) == (settings == PARALLEL)
    assert db.value(query.format(20000)) == 20000
    assert "RDW" in db.error(query.format(good + 1)).message_primary


@pytest.mark.parametrize("framing", ["rdw", "bdw"])
@pytest.mark.parametrize("damage", ["cut in a record", "cut after a record", "overwritten"])
def test_a_framing_fault_is_reported_as_by_one_process(db, framing, damage):
    records = make_records(4, 60)
    data = FRAMERS[framing](records)
    write(db, "part0", {"cut in a record": data[:-3],
                        "cut after a record": data[:-len(records[-1]) - (framing == "bdw") * 4],
                        "overwritten": data[:2_000_000] + b"\xff" * 999 + data[2_000_999:]}[damage])
    declare(db, framing, 60)
    reports = []
    for settings in (SERIAL, PARALLEL):
        db.execute(settings)
        error = db.error("SELECT count(*) FROM t")
        reports.append((error.sqlstate, error.message_primary, error.context.split("\n")[0]))
    assert reports[0] == reports[1] and reports[0][0] == "22P04"
