"""The batch decoders give just what the complete rules give, and numerics are core's own bytes."""

import random
from decimal import Decimal

import pytest

from support.legacy_bytes import binary, packed, text, zoned


def random_number_column(chance):
    syntax, longest = chance.choice([("B", 9), ("P", 17), ("zoned", 25), ("bcd", 9)])
    length = chance.randint(1, longest)
    scale = chance.randint(0, 9)
    type_name, decimals = chance.choice([
        ("smallint", 0), ("int", 0), ("bigint", 0), ("numeric", chance.randint(-63, 63)),
        (f"numeric({scale + chance.randint(1, 18)},{scale})", chance.randint(-2, scale))])
    if syntax == "B" and length in (2, 4) and chance.random() < 0.5:
        type_name, decimals = "date", 0
    options = {"syntax": syntax, "length": length, "decimals": decimals,
               "sign": chance.choice([None, None, "unsigned"]),
               "byte_order": chance.choice(["big", "little"]),
               "strict_decimals": chance.random() < 0.3,
               "blank_decimal": chance.choice(["error", "null", "zero"]),
               "null_equivalent": chance.choice([None, None, "0", "0xFF, blanks", "0, 0x00"])}

    def field():
        digits = {"B": 2 * length, "P": 2 * length - 1, "zoned": length, "bcd": 2 * length}[syntax]
        number = chance.randrange(10 ** chance.randint(0, digits))
        sign = chance.choice("ABCCDDEF")
        return {"B": lambda: binary(number * chance.choice([1, -1]), length),
                "P": lambda: packed(number, length, sign),
                "zoned": lambda: zoned(number, length, sign),
                "bcd": lambda: bytes.fromhex(f"{number:0{digits}d}")}[syntax]()

    return type_name, options, field


def random_text_column(chance):
    ccsid, codec = chance.choice([(37, "cp037"), (273, "cp273"), (819, "latin-1"), (1208, "utf-8"),
                                  (939, "cp037")])
    syntax = chance.choice(["C", "C", "V", "varchar"])
    room = chance.choice([1, 2, 15, 16, 17, 31, 32, 33, 64, 65, 100])
    limit = chance.randint(1, room + 2)
    options = {"syntax": syntax, "length": room + 2 * (syntax == "varchar"), "ccsid": ccsid,
               "invalid_text": chance.choice(["error", "replace"]),
               "null_equivalent": chance.choice([None, None, "novalue", "0xFF, blanks"])}

    def field():
        letters = chance.choice(["abcXYZ019 .,~", "aYN ", "aäß \t"])
        content = "".join(chance.choices(letters, k=chance.randint(0, room))).encode(codec)[:room]
        weights = chance.choice([(1, 0), (0, 1), (1, 1)])
        padding = chance.choices([" ".encode(codec), b"\0"], weights, k=room - len(content))
        return binary(len(content), 2) * (syntax == "varchar") + content + b"".join(padding)

    type_name = chance.choice(["text", "text", f"varchar({limit})", f"char({limit})", "boolean"])
    return type_name, options, field


def random_datetime_column(chance):
    type_name, length = chance.choice([("date", 10), ("timestamp", 19), ("timestamp", 26),
                                       ("timestamp(3)", 26)])

    def field():
        parts = [f"{chance.randint(0, most):0{width}}" for most, width in
                 [(9999, 4), (13, 2), (32, 2), (24, 2), (60, 2), (60, 2), (999999, 6)]]
        return text("".join(part + chance.choice("-.: T+") for part in parts)[:length], length)

    return type_name, {"syntax": "C", "length": length}, field


def damaged(chance, field):
    roll = chance.random()
    if roll < 0.1:
        place = chance.randrange(len(field))
        return field[:place] + chance.randbytes(1) + field[place + 1:]
    if roll < 0.2:
        return chance.choice([b"\0" * len(field), b"\x40" * len(field), b"\xff" * len(field),
                              b"\x80".ljust(len(field), b"\0"), b"\x9b".rjust(len(field), b"\x99")])
    return field


@pytest.mark.parametrize("seed", range(8))
def test_batches_agree_with_the_complete_rules(db, seed):
    chance = random.Random(seed)
    makers = [random_number_column] * 24 + [random_text_column] * 16 + [random_datetime_column] * 4
    columns = [maker(chance) for maker in makers]
    data = b"".join(damaged(chance, field()) for _ in range(600) for _, _, field in columns)
    table = {"on_error": "set_null", "record_format": "fixed", "filename": "t.dat"}

    always = ("always", "text", {"syntax": "C", "length": 1, "offset": 0, "ccsid": 819,
                                 "invalid_text": "replace", "null_equivalent": "novalue"})
    every_byte = "always=" + ",".join(f"0x{byte:02x}" for byte in range(256))
    # A column with only_if, even one that always holds, has to be located in each record.
    for name, more in [("placed", {}), ("located", {"only_if": every_byte})]:
        db.table(name, [*[(f"c{i}", type_name, {**options, **more})
                          for i, (type_name, options, _) in enumerate(columns)], always],
                 data, **table)

    def results(name):
        return (db.column(f"SELECT {name}::text FROM {name}"),
                db.rows(f"SELECT record_number, column_name FROM obs_check('{name}')"))

    db.execute("SET obs_fdw.enable_batch_decoders = off")
    expected = results("placed")
    assert sum(db.value(f"SELECT count(c{i}) FROM placed") for i in range(len(columns))) > 10000
    db.execute("RESET obs_fdw.enable_batch_decoders")
    for simd in ("on", "off"):
        db.execute(f"SET obs_fdw.enable_simd = {simd}")
        assert results("placed") == results("located") == expected


@pytest.mark.parametrize("type_name, options, encode, good, bad", [
    ("smallint", "syntax 'B', length '2', sign 'unsigned'", binary, 32767, -32768),
    ("smallint", "syntax 'P', length '3'", packed, -32768, 32768),
    ("numeric(4,2)", "syntax 'P', length '3'", packed, -9999, -10000),
    ("numeric(4,2)", "syntax 'B', length '2'", binary, 9999, 10000),
    ("numeric(8,2)", "syntax 'zoned', length '9'", zoned, 10 ** 8 - 1, 10 ** 8),
    ("int NOT NULL", "syntax 'P', length '3', null_equivalent '0xFF, 7'", packed, 8, 7)])
def test_a_field_that_is_only_judged_is_held_to_its_column(db, type_name, options, encode, good,
                                                           bad):
    length = int(options.split("'")[3])
    path = db.write("t.dat", b"".join(encode(bad if i == 5 else good, length) for i in range(64)))
    base, *constraint = type_name.split(" ", 1)
    db.execute(f"CREATE FOREIGN TABLE t (n {base} OPTIONS ({options}) {''.join(constraint)}) "
               "SERVER legacy OPTIONS (filename %s, on_error 'ignore')", str(path))
    assert db.value("SELECT count(*) FROM t") == db.value("SELECT count(n) FROM t") == 63


@pytest.mark.parametrize("simd", ["on", "off"])
@pytest.mark.parametrize("ccsid, codec", [(37, "cp037"), (500, "cp500"), (1140, "cp1140"),
                                          (819, "latin-1")])
def test_every_byte_at_every_place(db, simd, ccsid, codec):
    db.execute(f"SET obs_fdw.enable_simd = {simd}")
    for length in (32, 70):
        fields = [("x" * (length - 1)).encode(codec)[:place] + bytes([byte])
                  + ("y" * (length - place - 1)).encode(codec)
                  for byte in range(1, 256) for place in range(length)]
        db.table("t", [("v", "text", {"syntax": "V", "length": length})], b"".join(fields),
                 ccsid=ccsid)
        assert db.column("SELECT v FROM t") == [field.decode(codec) for field in fields]


@pytest.mark.parametrize("length", [8, 10, 32])
def test_numerics_are_byte_for_byte_those_of_numeric_in(db, length):
    chance = random.Random(length)
    most = 2 * length - 1
    numbers = [0] + [chance.randrange(10 ** digits) * 10 ** chance.randint(0, most - digits)
                     * chance.choice([1, -1]) for digits in range(1, most + 1) for _ in range(20)]
    scales = [*range(-9, 10), -63, -60, 59, 60, 61, 63]
    db.table("t", [(f"c{i}", "numeric", {"syntax": "P", "length": length, "offset": 0,
                                         "decimals": scale}) for i, scale in enumerate(scales)]
             + [("wide", "numeric(200,100)", {"syntax": "P", "length": length, "offset": 0,
                                              "decimals": 3}), ("record_number", "int")],
             b"".join(packed(number, length) for number in numbers), format="plain",
             record_format="fixed")
    db.execute("CREATE TYPE wrapped AS (n numeric)")
    for name, scale, type_name in [*[(f"c{i}", s, "numeric") for i, s in enumerate(scales)],
                                   ("wide", 3, "numeric(200,100)")]:
        texts = [f"{Decimal(f'{number}e{-scale}'):f}" for number in numbers]
        assert db.value(f"SELECT count(*) FROM t WHERE ROW({name})::wrapped *= "
                        f"ROW((%s::text[])[record_number]::{type_name})::wrapped",
                        texts) == len(numbers)
