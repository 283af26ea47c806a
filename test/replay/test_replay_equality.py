"""Values that compare as equal, or decode alike, and yet are not the same."""

import pytest

from support.legacy_bytes import binary, packed, text
from support.outfile import Entry, Outfile
from support.replaying import (COLUMNS, apply, contents, entry, journal, refusal, remove, target,
                               update, warnings)

LOWER, UPPER = (1, "smith", 10), (1, "SMITH", 10)
WIDE = Outfile(5)


@pytest.fixture(params=["citext", "collation"])
def caseless(request, db):
    """A type in which 'smith' equals 'SMITH'."""
    if request.param == "citext":
        db.execute("CREATE EXTENSION citext")
        return "citext"
    if not db.value("SELECT count(*) FROM pg_collation WHERE collname = 'und-x-icu'"):
        pytest.skip("a nondeterministic collation needs a server that was built with ICU")
    db.execute("CREATE COLLATION caseless (provider = icu, locale = 'und-u-ks-level2', "
               "deterministic = false)")
    return "text COLLATE caseless"


def images(old, new, old_nvi="", new_nvi="", **fields):
    return [Entry("R UB", old, old_nvi, joctrr=1, **fields),
            Entry("R UP", new, new_nvi, joctrr=1, **fields)]


def test_a_key_changes_to_an_equal_one(db, caseless):
    journal(db, update(1, LOWER, UPPER))
    target(db, [LOWER], f"id integer, name {caseless} PRIMARY KEY, amount integer")
    assert (apply(db)[:3], contents(db)) == ((0, 1, 0), [UPPER])
    assert (remove(db), contents(db)) == ((0, 1, 0), [LOWER])

    journal(db, [entry("UR", 1, UPPER)])
    assert (apply(db)[:3], contents(db), warnings(db)) == ((0, 1, 0), [UPPER], [])


def test_it_does_so_in_a_joined_history(db, caseless):
    busy = [each for n in range(150) for each in update(1, (1, "smith", n), (1, "smith", n + 1))]
    journal(db, [*busy, *update(1, (1, "smith", 150), (1, "SMITH", 150))])
    target(db, [(1, "smith", 0)], f"id integer, name {caseless} PRIMARY KEY, amount integer")
    apply(db)
    assert contents(db) == [(1, "SMITH", 150)]


def test_a_joined_history_takes_no_unique_spelling_early(db, caseless):
    busy = [each for n in range(150) for each in update(1, (1, "smith", n), (1, "smith", n + 1))]
    journal(db, [*busy, entry("DL", 2, (2, "SMITH", 0)),
                 *update(1, (1, "smith", 150), (1, "SMITH", 150))])
    target(db, [(1, "smith", 0), (2, "SMITH", 0)],
           f"id integer PRIMARY KEY, name {caseless}, amount integer")
    db.execute('CREATE UNIQUE INDEX ON t ((name::text COLLATE "C"))')
    apply(db)
    assert contents(db) == [(1, "SMITH", 150)]


@pytest.mark.parametrize("key", ["id", "name"])
def test_a_before_image_that_is_only_equal_is_pointed_out(db, caseless, key):
    journal(db, update(1, UPPER, (1, "SMITH", 11)))
    target(db, [LOWER], f"id integer, name {caseless}, amount integer, PRIMARY KEY ({key})")
    apply(db)
    (warning,) = warnings(db)
    assert 'column "name" of target "t" is spelled differently' in warning
    assert contents(db) == [(1, "SMITH", 11)]


@pytest.mark.parametrize("type_name, options, old, new, shown", [
    ("numeric", {"syntax": "C", "length": 4}, text("1.0", 4), text("1.00", 4), ["1.0", "1.00"]),
    ("float8", {"syntax": "F", "length": 8}, bytes(8), b"\x80" + bytes(7), ["0", "-0"]),
    ("bpchar", {"syntax": "varchar", "length": 4}, b"\0\1\xc1\0", b"\0\2\xc1\x40", ["A", "A "]),
    ("interval", {"syntax": "C", "length": 8}, text("1 day", 8), text("24:00:00", 8),
     ["1 day", "24:00:00"])], ids=["scale", "zero", "padding", "interval"])
def test_other_keys_that_are_equal_but_not_the_same(db, type_name, options, old, new, shown):
    journal(db, images(old, new), WIDE, [("k", type_name, options)])
    target(db, [(shown[0],)], f"k {type_name} PRIMARY KEY")
    apply(db)
    assert db.column("SELECT format('%s', k) FROM t") == shown[1:]
    remove(db)
    assert (db.column("SELECT format('%s', k) FROM t"), warnings(db)) == (shown[:1], [])


def test_a_snapshot_may_have_another_scale_or_padding(db):
    """Nor is such a key rewritten, which a foreign key with RESTRICT would refuse."""
    journal(db, update(1, (1, "AB", 10), (1, "AB", 11)))
    target(db, [("1.00", "AB  ", "10.0")], "id numeric PRIMARY KEY, name bpchar, amount numeric")
    db.execute("CREATE TABLE child (id numeric REFERENCES t ON UPDATE RESTRICT);"
               "INSERT INTO child VALUES (1)")
    apply(db)
    assert (db.column("SELECT t::text FROM t"), warnings(db)) == (["(1.00,AB,11)"], [])


def changed(db, columns, entries, **options):
    journal(db, entries, WIDE, columns, **options)
    return db.value("SELECT changed_columns FROM obs_journal_changes(NULL::j)")


DAY = ("c", "date", {"syntax": "C", "length": 8, "datetime_format": "YYYYMMDD",
                     "null_equivalent": "0xF0F0F0F0F0F0F0F0, 0xF9F9F9F9F9F9F9F9"})
NUMBER = ("c", "integer", {"syntax": "P", "length": 2, "null_equivalent": "0, 999"})
VARYING = ("c", "text", {"syntax": "varchar", "length": 5})
STAMP = ("c", "timestamp", {"syntax": "C", "length": 29})


@pytest.mark.parametrize("column, entries", [
    (DAY, images(text("0" * 8, 8), text("9" * 8, 8))),
    (NUMBER, images(packed(0, 2), packed(999, 2))),
    (NUMBER, images(packed(0, 2), packed(0, 2), "0", "1")),
    (NUMBER, images(packed(5, 2, "C"), packed(5, 2, "F"))),
    (("c", "integer[]", {**NUMBER[2], "occurs": 2}),
     images(packed(1, 2) + packed(0, 2), packed(1, 2) + packed(999, 2))),
    (VARYING, images(b"\0\1\xc1\x40\x40", b"\0\2\xc1\x40\x40")),
    (STAMP, images(text("2024-03-01-09.00.00.000000001", 29),
                   text("2024-03-01-09.00.00.000000002", 29))),
], ids=["dates", "numbers", "indicator", "sign", "element", "length", "nanoseconds"])
def test_changed_columns_has_every_field_whose_bytes_differ(db, column, entries):
    assert changed(db, [column], entries) == ["c"]


def test_changed_columns_overlooks_bytes_that_mean_nothing(db):
    assert changed(db, [NUMBER], images(b"\1\2", b"\3\4", "1", "1")) == []
    assert changed(db, [VARYING], images(b"\0\1\xc1\xc2\xc3", b"\0\1\xc1\0\0")) == []

    count = ("n", "integer", {"syntax": "B", "length": 2})
    pairs = [(name, "integer[]", {"syntax": "B", "length": 2, "occurs": 2, "stride": 4,
                                  "offset": 2 * place - 2, "field_number": place,
                                  "depending_on": "n"})
             for name, place in (("a", 2), ("b", 3))]
    old, new = (b"".join(binary(n, 2) for n in row) for row in ((1, 5, 6, 7, 8), (1, 5, 0, 0, 0)))
    assert changed(db, [count, *pairs], images(old, new)) == ["b"]

    branch = ("c", "integer", {"syntax": "B", "length": 2, "only_if": "n=1"})
    assert changed(db, [count, branch], images(b"\0\2\0\1", b"\0\2\0\2")) == []


LENGTH = ("n", "integer", {"syntax": "B", "length": 2})
DEPENDENTS = {"length_from": ("c", "text", {"syntax": "C", "length": 2, "length_from": "n"}),
              "depending_on": ("c", "text[]", {"syntax": "C", "length": 1, "occurs": 2,
                                               "depending_on": "n"}),
              "only_if": ("c", "text", {"syntax": "C", "length": 2, "only_if": "n=2"})}


@pytest.mark.parametrize("option", DEPENDENTS)
def test_a_value_changes_with_the_field_that_it_depends_on(db, option):
    columns = [LENGTH, DEPENDENTS[option]]
    short, junk, long = b"\0\1\xc1\xc2", b"\0\1\xc1\xc3", b"\0\2\xc1\xc2"
    assert changed(db, columns, images(short, junk)) == []
    assert changed(db, columns, images(short, long)) == ["n", "c"]

    # A minimized image leaves out bytes that have not changed, and with them the new value.
    target(db, [(1, None, 1)], f"n integer, c {columns[1][1]}, rrn bigint")
    assert changed(db, columns, images(short, short, "09", "09", jominesd="2")) == []
    assert apply(db, rrn_column="rrn")[:3] == (0, 1, 0)
    assert changed(db, columns, images(short, long, "09", "09", jominesd="2")) == ["n", "c"]
    assert "a value is missing from a minimized image" in refusal(db, rrn_column="rrn")


def test_changed_columns_is_null_where_nothing_is_known(db):
    assert changed(db, [("joseqn", "numeric")], update(1, LOWER, UPPER)) is None
    assert changed(db, COLUMNS, [entry("UP", 1, UPPER)]) is None
    assert changed(db, COLUMNS, update(1, UPPER, UPPER)) == []
