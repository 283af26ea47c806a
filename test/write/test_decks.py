"""obs_cards and obs_sort_key: a file for OSB's loader, with its deck and in its order."""

import random

import pytest

from support.layouts import columns, h_card, load, table_options


def field(name, type_name, syntax, length, **options):
    return name, type_name, {"syntax": syntax, "length": length, **options}


KEY = field("id", "integer", "B", 4)
EVERY_KIND = [
    field("name", "text", "C", 10, offset=2), field("region", "text", "C", 2), KEY,
    field("opened", "date", "B", 4), field("short_day", "date", "B", 2, null_equivalent="highest"),
    field("balance", "numeric(13,2)", "P", 7, null_equivalent="novalue"),
    field("qty", "numeric(3,0)", "P", 2, null_equivalent="-1", offset=40),
    field("active", "boolean", "C", 1), field("note", "text", "V", 20),
    field("uni", "text", "UN", 8),
    field("raw", "bytea", "RD", 9), field("rate", "double precision", "F", 8),
    ("origin", "text", {"constant": "from the new system, " * 3 + "it's said"}),
    ("since", "date", {"constant": "2020-02-29"}), ("factor", "numeric(3,1)", {"constant": "-1.5"}),
]


@pytest.mark.parametrize("framing", ["fixed", "rdw"])
def test_a_deck_imports_to_the_same_layout_and_key(db, framing):
    path = db.table("out", [*EVERY_KIND, ("record_number", "bigint")], key="region, id, name",
                    parameters=1, ccsid=273, record_length=99, record_format=framing, writable=True)
    db.execute("INSERT INTO out (name, region, id, opened, balance, active, note, uni, raw, rate) "
               "VALUES ('MÜHLE', 'N', 7, '1999-12-31', -1.25, true, 'x ', 'é', '\\x01', 0.5)")
    deck = db.value("SELECT obs_cards('out')")
    assert {len(card) for card in deck.splitlines()} == {80}
    assert "".join(dict.fromkeys(card[0] for card in deck.splitlines())) == "SIHV"
    load(db, "cards", deck, path.read_bytes())
    for query in ("SELECT * FROM obs_layout('{}') WHERE column_name <> 'record_number'",
                  f"SELECT {', '.join(name for name, _, _ in EVERY_KIND)} FROM {{}}"):
        assert sorted(db.rows(query.format("t"))) == sorted(db.rows(query.format("out")))
    assert (table_options(db)["key"], table_options(db)["parameters"]) == ("region, id, name", "1")
    assert columns(db)["opened"]["type"] == "date"


def test_the_columns_of_the_cards(db):
    db.table("out", [KEY, field("pay", "numeric(5,2)", "P", 3, null_equivalent="highest")],
             key="id")
    size, _, _, _, table, key, pay = db.value("SELECT obs_cards('out')").splitlines()
    assert (size[14:29], size[30:33]) == ("100000".rjust(15), " 50")
    assert (table[:12], table[63:66], key[56]) == ("H 001 R ENGL", "OUT", "P")
    assert pay[6:].rstrip() == h_card("PAY", "P", 3, 2, null="HIGHVALUE")[6:].rstrip()


@pytest.mark.parametrize("column", [
    field("c", "integer", "zoned", 4), field("c", "integer", "B", 1),
    field("c", "numeric", "P", 17),
    field("c", "numeric(4,2)", "B", 2), field("c", "integer", "P", 2, sign="unsigned"),
    field("c", "integer", "B", 2, byte_order="little"), field("c", "text", "C", 2, ccsid=819),
    field("c", "real", "F", 4, float_format="ieee"),
    field("c", "real", "F", 4, null_equivalent="novalue"),
    field("c", "date", "P", 5, datetime_format="YYYYMMDD"), field("c", "timestamp", "C", 26),
    field("c", "integer[]", "B", 4, occurs=2), field("c", "text", "C", 2, null_equivalent="0xFF"),
    field("c", "integer", "P", 2, null_equivalent="blanks"), field("c", "text", "C", 4000),
    field("c", "text", "C", 2, only_if="id=1"), field("c", "text", "C", 2, offset=3),
    field("c-1", "text", "C", 2), field("c" * 17, "text", "C", 2), field("ID", "text", "C", 2),
    ("c", "text", {"constant": "two\nlines"}),
])
def test_what_osb_cannot_describe_names_the_column(db, column):
    db.table("out", [KEY, column], key="id")
    error = db.error("SELECT obs_cards('out')")
    assert error.sqlstate == "0A000"
    assert f'"{column[0]}"' in error.message_primary + error.message_detail


@pytest.mark.parametrize("options, why", [
    ({}, "needs a primary key"), ({"key": "id", "parameters": 1}, "needs a primary key"),
    ({"key": "long"}, "127 bytes"), ({"key": "rate"}, "syntax F"),
    ({"key": "record_number"}, "does not hold it"), ({"key": "gone"}, "no column"),
])
def test_keys_that_osb_cannot_have(db, options, why):
    db.table("out", [KEY, field("long", "text", "C", 128), field("rate", "real", "F", 4),
                     ("record_number", "bigint")], **options)
    assert why in db.error("SELECT obs_cards('out')").message_detail


def test_sort_keys_give_ebcdic_and_numeric_order(db):
    rng = random.Random(4)
    db.table("out", [field("n", "numeric(21,2)", "P", 11), field("code", "text", "C", 3), KEY,
                     field("day", "date", "B", 4)], key="code, n, id, day")
    rows = {("".join(rng.choices("aZ0-", k=rng.randrange(1, 3))),
             rng.randrange(-10 ** (size := rng.choice([1, 2, 18])), 10 ** size),
             rng.randrange(-300, 300, 299), rng.randrange(-9999, 9999)) for _ in range(2000)}
    db.execute("CREATE TABLE r (code text, n numeric, id int, day int); INSERT INTO r VALUES "
               + ", ".join(map(str, rows)))
    assert db.rows("SELECT * FROM r "
                   "ORDER BY obs_sort_key((n, code, id, date '1980-01-01' + day)::public.out)"
                   ) == sorted(rows, key=lambda row: (row[0].ljust(3).encode("cp037"), *row[1:]))


def test_sort_keys_that_cannot_be_made(db):
    db.table("out", [KEY, field("code", "text", "C", 1)], b"\0\0\0\1\xc1")
    assert "has no key" in db.error("SELECT obs_sort_key(o) FROM out o").message_primary
    assert "not the row type" in db.error("SELECT obs_sort_key(1)").message_primary
    db.execute("ALTER FOREIGN TABLE out OPTIONS (ADD key 'code')")
    assert db.value("SELECT obs_sort_key(o) FROM out o") == b"\xc1"
    assert db.error("SELECT obs_sort_key((1, 'too long')::public.out)").sqlstate == "22001"
    assert db.connect(db.role()).error("SELECT obs_cards('out')").sqlstate == "42501"
