"""DEPENDING ON within OCCURS, read as arrays and as rows, and written."""

import random

import pytest

from support.columns import char, digits, ebcdic, hidden, source
from support.plans import PARALLEL, foreign_scan
from support.writing import compress, contents, copy_out, frame

# An order has up to 3 lines. A line has a code, up to 2 amounts with their count, and a flag.
LINES = digits("lines", 1, 2)
CODE = char("code", 2, 3, occurs=3, stride=10, depending_on="lines")
PARTS = digits("parts", 1, 5, occurs=3, stride=10, depending_on="lines")
AMOUNT = digits("amount", 3, 6, occurs="3,2", stride="10,3", depending_on="lines,parts")
FLAG = char("flag", 1, 12, occurs=3, stride=10, depending_on="lines")
ORDER = [digits("id", 2, 0), LINES, CODE, PARTS, AMOUNT, FLAG, char("tail", 2, 33)]
FRAMINGS = {"rdw": {}, "computed": {}, "fixed": {"record_length": 35}}


def orders(count, seed=1):
    rng = random.Random(seed)
    return [(n % 100, [(rng.choice(["AB", "CD"]), rng.sample(range(1000), rng.randrange(3)),
                        rng.choice("YN")) for _ in range(rng.randrange(4))], f"Z{n % 10}")
            for n in range(count)]


def record(order):
    number, lines, tail = order
    return ebcdic(f"{number:02}{len(lines)}",
                  *(f"{code}{len(amounts)}{''.join(f'{a:03}' for a in amounts)}{flag}"
                    for code, amounts, flag in lines), tail)


def file_of(records, framing):
    return frame([each.ljust(35, b"\x40") if framing == "fixed" else each for each in records],
                 "rdw" if framing == "rdw" else "fixed")


def as_arrays(order):
    number, lines, tail = order
    longest = max((len(amounts) for _, amounts, _ in lines), default=0)
    return (number, len(lines), [line[0] for line in lines], [len(line[1]) for line in lines],
            [(amounts + [None] * 2)[:longest] for _, amounts, _ in lines if longest],
            [line[2] for line in lines], tail)


def declare(db, name, columns, data=None, framing="rdw", **options):
    options.setdefault("filename", "orders.dat")
    return db.table(name, columns, data, format="plain", record_format=framing,
                    **{**FRAMINGS[framing], **options})


def declare_amounts(db, **options):
    declare(db, "amounts",
            [source("r", "record_number"), source("line_n", "element_1"),
             source("part_n", "element_2"), digits("id", 2, 0), char("code", 2, 3),
             digits("value", 3, 6), char("flag", 1, 12), char("tail", 2, 33)],
            hidden_columns=hidden(LINES, ("codes", *CODE[1:]), PARTS, AMOUNT), rows_of="amount",
            **options)


def amount_rows(model):
    return [(r, i, j, number, code, amount, flag, tail)
            for r, (number, lines, tail) in enumerate(model, 1)
            for i, (code, amounts, flag) in enumerate(lines, 1)
            for j, amount in enumerate(amounts, 1)]


@pytest.mark.parametrize("framing", FRAMINGS)
def test_as_arrays_and_as_rows(db, framing):
    model = orders(700)
    declare(db, "t", ORDER, file_of(map(record, model), framing), framing)
    declare_amounts(db, framing=framing)
    for batches in ("on", "off"):
        db.execute(f"SET obs_fdw.enable_batch_decoders = {batches}")
        assert db.rows("SELECT * FROM t") == [as_arrays(order) for order in model]
        assert db.rows("SELECT * FROM amounts") == amount_rows(model)
    assert db.rows("SELECT * FROM obs_check('t') UNION ALL SELECT * "
                   "FROM obs_check('amounts')") == []


def test_a_count_outside_both_tables_and_a_fixed_outer_table(db):
    declare(db, "t", [digits("n", 1), char("a", 1, 1, occurs="2,3", depending_on='"",n'),
                      char("z", 1, 7)], ebcdic("2abcdZ", "0Y", "3abcdefX"), "computed")
    assert db.rows("SELECT a, z FROM t") == [
        ([["a", "b"], ["c", "d"]], "Z"), ([], "Y"), ([["a", "b", "c"], ["d", "e", "f"]], "X")]


@pytest.mark.parametrize("framing, ending", [("rdw", ""), ("computed", ""), ("computed", ".gz")])
def test_rows_under_filters_patterns_and_workers(db, framing, ending):
    model = orders(30000)
    for name in "ab":
        db.write(f"o_{name}{ending}", compress(file_of(map(record, model), framing), ending))
    declare_amounts(db, framing=framing, filename="o_*")
    rows = amount_rows(model)
    db.execute(PARALLEL)
    assert foreign_scan(db, "SELECT * FROM amounts", analyze=False)["Parallel Aware"]
    for condition, passes in [("true", lambda row: True),
                              ("value < 50 AND code = 'AB'", lambda r: r[5] < 50 and r[4] == "AB"),
                              ("part_n = 2 AND tail = 'Z3'", lambda r: r[2] == 2 and r[7] == "Z3"),
                              ("r BETWEEN 20000 AND 20009", lambda r: 20000 <= r[0] <= 20009)]:
        assert sorted(db.rows(f"SELECT * FROM amounts WHERE {condition}")) == sorted(
            2 * [row for row in rows if passes(row)])


@pytest.mark.parametrize("bad", ["019AB0YZZ", "011AB3001002003YZZ", "011AB?YZZ"])
def test_a_bad_count_never_shifts_a_read(db, bad):
    good = (7, [("CD", [5], "N")], "OK")
    records = [record(good), ebcdic(bad), record(good)]
    declare(db, "t", ORDER, file_of(records, "rdw"))
    declare_amounts(db)
    for query in ("SELECT tail FROM t", "SELECT count(*) FROM amounts"):
        assert "record 2 " in db.error(query).context
    assert db.column("SELECT DISTINCT record_number FROM obs_check('amounts')") == [2]
    declare_amounts(db, on_error="ignore")
    assert db.column("SELECT r FROM amounts") == [1, 3] and "1 bad record" in db.notices[-1]

    declare(db, "t", ORDER, file_of(records, "computed"), "computed", on_error="ignore")
    error = db.error("SELECT id FROM t")
    assert error.message_primary == "record does not tell a valid length"
    assert "record 2 " in error.context


def test_a_bad_element_is_one_bad_row(db):
    declare(db, "t", ORDER, file_of([ebcdic("012AB2001?02YCD1003NZZ")], "rdw"))
    declare_amounts(db, on_error="set_null")
    assert db.column("SELECT value FROM amounts") == [1, None, 3]
    assert db.rows("SELECT column_name, bytes FROM obs_check('amounts')") == [
        ("value", ebcdic("?02"))]
    assert db.column("SELECT value FROM obs_inspect('t', 1) WHERE column_name = 'tail'") == ["ZZ"]


@pytest.mark.parametrize("framing, ending", [("rdw", ""), ("computed", ".zst"), ("fixed", "")])
def test_writing(db, framing, ending):
    model = orders(300)
    data = file_of(map(record, model), framing)
    unsigned = [(name, kind, {**options, "sign": "unsigned"} if "integer" in kind else options)
                for name, kind, options in ORDER]
    declare(db, "t", unsigned, data, framing)
    path = declare(db, "w", unsigned, None, framing, filename="w.dat" + ending, writable=True)
    db.execute("INSERT INTO w SELECT * FROM t")
    assert contents(path) == data
    assert copy_out(db, "COPY (SELECT * FROM t) TO STDOUT (FORMAT obs, LAYOUT 't')") == data

    # The counts follow from the arrays, but for a line whose amounts are all left out.
    db.execute("TRUNCATE w; INSERT INTO w (id, code, amount, flag, tail) "
               "SELECT id, code, amount, flag, tail FROM t")
    assert contents(path) == data


@pytest.mark.parametrize("values, why", [
    ("2, '{AB}', '{0}', '{}', '{Y}'", "does not agree with the counts"),
    ("NULL, '{AB,CD}', NULL, '{}', '{Y}'", "does not agree with the counts"),
    ("1, '{AB}', '{1}', '{{1,2}}', '{Y}'", "does not agree with the counts"),
    ("NULL, '{A,B,C,D}', NULL, '{}', '{Y,Y,Y,Y}'", "does not have the shape"),
    ("NULL, '[0:0]={AB}', NULL, '{}', '{Y}'", "does not have the shape"),
    ("NULL, '{AB}', NULL, '{1}', '{Y}'", "does not have the shape"),
    ("NULL, '{AB}', NULL, '{{NULL,1}}', '{Y}'", "NULL"),
    ("NULL, '{ABC}', NULL, '{}', '{Y}'", "too long")])
def test_arrays_that_cannot_be_written(db, values, why):
    path = declare(db, "w", ORDER, writable=True)
    assert why in db.error(f"INSERT INTO w VALUES (1, {values}, 'ZZ')").message_primary
    assert not path.exists()


def test_rows_are_read_only_and_survive_a_dump(db, new_db):
    model = orders(20)
    db.write("orders.dat", file_of(map(record, model), "rdw"))
    declare_amounts(db, writable=True)
    assert "one row is not one record" in db.error(
        "INSERT INTO amounts (id) VALUES (1)").message_detail
    other = new_db()
    other.client("psql", "-v", "ON_ERROR_STOP=1",
                 stdin=db.client("pg_dump", "-t", "amounts").stdout)
    assert other.rows("SELECT * FROM amounts") == amount_rows(model)


def test_copy_loads_rows_of_an_array(db):
    model = orders(20)
    path = db.write("orders.dat", file_of(map(record, model), "rdw"))
    declare_amounts(db)
    db.execute("CREATE TABLE loaded (LIKE amounts)")
    db.execute("COPY loaded FROM %s (FORMAT obs, LAYOUT 'amounts')", str(path))
    assert db.rows("SELECT * FROM loaded") == amount_rows(model)


@pytest.mark.parametrize("text", [
    "n int); DROP TABLE victim; --", "n int DEFAULT nextval('s')", "n int CHECK (n > 0)",
    "n int GENERATED ALWAYS AS (1) STORED", "LIKE victim", "n int) SERVER other OPTIONS (a 'b'",
    "n int) INHERITS (victim", "n int, PRIMARY KEY (n)", "n serial", "n numeric(nextval('s'))"])
def test_hidden_columns_are_only_ever_definitions(db, text):
    db.execute("CREATE TABLE victim (); CREATE SEQUENCE s")
    db.error("CREATE FOREIGN TABLE t () SERVER legacy OPTIONS (hidden_columns %s)", text)
    assert db.rows("SELECT is_called, to_regclass('victim')::text FROM s") == [(False, "victim")]
