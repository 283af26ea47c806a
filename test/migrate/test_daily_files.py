"""Later calls: new, purged, changed and reloaded files."""

import gzip
import os
import time

import pytest

from support.migrating import ACCOUNT, accounts, failures, ledger, migrate, rejects, statuses


def day(db, number, **options):
    return db.write(f"day{number}.dat",
                    accounts(range(100 * number, 100 * number + 100), **options))


def counts(db):
    return dict(db.rows("SELECT regexp_replace(file_name, '.*/', ''), count(*) FROM new.a "
                        "GROUP BY 1"))


@pytest.fixture
def first(db):
    """The first two days are verified. Returns the file of the first."""
    db.table("a", ACCOUNT, filename="day*", key="id")
    path = day(db, 1, bad={150})
    day(db, 2)
    migrate(db, reject_limit=1, workers=1)
    return path


def test_new_files_are_loaded_and_purged_ones_are_no_failure(db, first):
    first.unlink()
    day(db, 3)
    migrate(db)
    assert counts(db) == {"day1.dat": 99, "day2.dat": 100, "day3.dat": 100}
    for number in (2, 3):
        (db.folder / f"day{number}.dat").unlink()
    migrate(db)
    assert list(statuses(db).values()) == ["verified"] * 3
    assert "it is gone" in db.error("CALL obs_migrate('public', 'new', reload => %s)",
                                    [str(first)]).message_primary


def test_a_changed_file_fails_until_it_is_put_back_or_reloaded(db, first):
    original = first.read_bytes()
    day(db, 1)
    day(db, 3)
    assert "has changed since it was loaded" in failures(db)
    assert statuses(db) == {("a", "day1.dat"): "failed", ("a", "day2.dat"): "verified",
                            ("a", "day3.dat"): "verified"}
    first.write_bytes(original)
    migrate(db)
    assert ledger(db)["a", "day1.dat"] == ("verified", 100, 99, 1, 0, 0)
    day(db, 1)
    migrate(db, reload=[first])
    assert counts(db) == {"day1.dat": 100, "day2.dat": 100, "day3.dat": 100} and rejects(db) == []


def test_a_change_that_keeps_the_size_and_the_time(db, first):
    time.sleep(3.1)
    migrate(db)
    assert db.value("SELECT count(file_stamp) FROM new.obs_loads") == 2
    before = first.stat()
    with open(first, "r+b") as file:
        file.write(b"\x01")
    os.utime(first, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "has changed" in failures(db)


def test_a_changed_definition(db, first):
    db.execute("ALTER FOREIGN TABLE a OPTIONS (ADD on_error 'ignore', SET key 'name')")
    migrate(db)
    for change, undo in [("SERVER legacy OPTIONS (ADD ccsid '273')",
                          "SERVER legacy OPTIONS (DROP ccsid)"),
                         ("FOREIGN TABLE a ALTER balance TYPE numeric(9,3)",
                          "FOREIGN TABLE a ALTER balance TYPE numeric(9,2)")]:
        db.execute(f"ALTER {change}")
        assert failures(db).count("definition has changed") == 2
        db.execute(f"ALTER {undo}")
        migrate(db)
    assert list(statuses(db).values()) == ["verified"] * 2


@pytest.mark.parametrize("loss, word", [("DROP TABLE new.a", "gone"), ("TRUNCATE new.a", "empty")])
def test_a_target_that_has_lost_its_rows(db, first, loss, word):
    db.execute(loss)
    day(db, 3)
    assert f"is now {word}" in failures(db)
    assert set(statuses(db).values()) == {"failed"}
    migrate(db, reload=[first, db.folder / "day2.dat"], reject_limit=1)
    assert counts(db) == {"day1.dat": 99, "day2.dat": 100, "day3.dat": 100}


def test_the_same_content_under_a_new_name(db, first):
    twin = db.write("day1.dat.gz", gzip.compress(first.read_bytes()))
    first.unlink()
    for name in ("day8.dat", "day9.dat"):
        db.write(name, b"")
    assert "same content" in failures(db, reject_limit=1)
    assert counts(db) == {"day1.dat": 99, "day2.dat": 100}
    assert list(statuses(db).values()).count("failed") == 1
    twin.unlink()
    migrate(db)
    assert "was never loaded" in "".join(db.notices)
    migrate(db, reload=[twin])
    assert set(statuses(db).values()) == {"verified"}


def test_two_new_files_with_one_content(db):
    db.table("a", ACCOUNT, filename="day*")
    db.write("day2.dat", day(db, 1).read_bytes())
    for _ in range(2):
        assert failures(db).count("same content") == 1
    assert counts(db) == {"day1.dat": 100}


def test_a_file_that_stopped_halfway_and_is_gone(db, first):
    path = db.write("day3.dat", accounts([*range(300, 400), 200]))
    assert "duplicate key" in failures(db)
    assert 0 < counts(db)["day3.dat"] == ledger(db)["a", "day3.dat"][2] < 101
    path.unlink()
    assert "have not been verified" in failures(db)
    migrate(db, reload=[path])
    assert counts(db) == {"day1.dat": 99, "day2.dat": 100}


def test_rows_that_the_ledger_does_not_know(db, first):
    path = day(db, 3)
    db.execute("INSERT INTO new.a VALUES (1, 'stray', 0, %s)", str(path))
    assert "ledger does not know" in failures(db)
    migrate(db, reload=[path])
    assert counts(db)["day3.dat"] == 100


def test_a_target_without_file_name_takes_one_file(db):
    db.table("a", ACCOUNT, filename="day*")
    db.execute("CREATE TABLE new.a (LIKE a)")
    day(db, 1)
    migrate(db)
    second = day(db, 2)
    assert "takes only one file" in failures(db, reload=[second])
    assert db.value("SELECT count(*) FROM new.a") == 100


def test_reload_names_no_file(db, first):
    error = db.error("CALL obs_migrate('public', 'new', reload => %s)", [str(first), "day2.dat"])
    assert '"day2.dat" in reload is no file' in error.message_primary
    assert counts(db) == {"day1.dat": 99, "day2.dat": 100}
