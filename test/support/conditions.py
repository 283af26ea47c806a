"""A random table whose values often collide, and random conditions on it."""

import datetime
import struct
from decimal import Decimal

from support.database import literal
from support.legacy_bytes import binary, osb_date, packed, segments, text, zoned

WORDS = ["", " ", "A", "a", "A ", "AB", "ab", "ABC", "AB C", "Ä", "ÄB", "AÄ", "A%", "ABCDEFGHI",
         "ABCDEFGHJ"]
TEXT_CONSTANTS = [*WORDS, "AB  ", "日", "A日", "€", "x" * 30]
OPERATORS = ["=", "<>", "<", "<=", ">", ">="]


def number_column(chance):
    syntax, length = chance.choice([("B", 2), ("B", 8), ("B", 12), ("P", 2), ("P", 8), ("P", 14),
                                    ("zoned", 3), ("zoned", 20), ("C", 12), ("F", 8)])
    type_name, decimals = chance.choice([("numeric", 0), ("numeric", 2), ("numeric", -1),
                                         ("numeric(40,3)", 1), ("bigint", 0), ("float8", 1)])
    huge = [10 ** 19, -10 ** 19] if length >= 12 and syntax != "C" and type_name != "bigint" else []
    numbers = [0, 0, 1, -1, 5, 10, -10, 15, 100, 999, -999, *huge]
    options = {"syntax": syntax, "length": length, "decimals": decimals,
               "null_equivalent": chance.choice([None, "0", "0xFF"])}
    if syntax == "F":
        type_name = chance.choice(["float8", "real"])
        options.update(decimals=None, float_format="ieee")

    def field():
        number = chance.choice(numbers)
        sign = chance.choice("BD" if number < 0 else "ACEF" if number else "ABCDEF")
        if options["null_equivalent"] == "0xFF" and chance.random() < 0.1:
            return b"\xff" * length
        if syntax == "F":
            return struct.pack(">d", chance.choice([number / 10, -0.0, float("nan"), float("inf")]))
        return {"B": lambda: binary(number, length), "P": lambda: packed(number, length, sign),
                "zoned": lambda: zoned(number, length, sign),
                "C": lambda: text(chance.choice([str(number), ""]), length)}[syntax]()

    def constant():
        value = Decimal(chance.choice(numbers)).scaleb(-decimals)
        return chance.choice([
            f"({value:f})", f"({value:f})", f"({value + Decimal('0.0001'):f})", f"({int(value)})",
            f"({value - Decimal('0.5'):f})", "1e30", "(-1e30)", "'NaN'::numeric", "2::smallint",
            "'-Infinity'::numeric", "9223372036854775807", "0.1::real", "NULL::int"])

    return type_name, options, field, constant


def datetime_column(chance):
    days = [datetime.date(2000, 1, 1) + datetime.timedelta(n) for n in (-400, -1, 0, 1, 2, 9000)]
    type_name, options, encode = chance.choice([
        ("date", {"syntax": "B", "length": 4}, osb_date),
        ("date", {"syntax": "C", "length": 10}, lambda day: text(str(day), 10)),
        ("date", {"syntax": "P", "length": 5, "datetime_format": "YYYYMMDD"},
         lambda day: packed(int(f"{day:%Y%m%d}"), 5)),
        ("timestamp", {"syntax": "C", "length": 19},
         lambda day: text(f"{day}-{chance.choice(['00', '12', '24'])}.00.00", 19))])

    def field():
        return b"\xff" * options["length"] if chance.random() < 0.1 else encode(chance.choice(days))

    def constant():
        day = chance.choice(days)
        return chance.choice([f"date '{day}'", f"timestamp '{day}'", f"timestamp '{day} 12:00'",
                              "date 'infinity'", "timestamp '-infinity'", "current_date"])

    return type_name, {**options, "null_equivalent": "0xFF"}, field, constant


def text_column(chance):
    syntax = chance.choice(["C", "C", "V", "varchar", "UN"])
    ccsid, codec = (1200, "utf-16-be") if syntax == "UN" else chance.choice(
        [(37, "cp037"), (273, "cp273"), (819, "latin-1"), (1208, "utf-8"), (939, "cp037")])
    room = chance.choice([2, 20] if syntax == "UN" else [1, 2, 4, 20])
    words = [w for w in WORDS if len(w.encode(codec)) <= room and (ccsid != 939 or w.isascii())]
    fields = [word.encode(codec) for word in words]
    if ccsid == 939 and room == 20:
        fields += [b"\x0e\x45\x62\x0f", b"\xc1\x0e\x45\x62\x0f", b"\x0e\x0f\xc1"]

    def field():
        content = chance.choice(fields)
        if syntax == "varchar":
            return binary(len(content), 2) + content.ljust(room, "B".encode(codec))
        return content.ljust(room, chance.choice([b"\0", " ".encode(codec)]) if syntax == "C"
                             else b"\0")

    type_name = chance.choice(["text", "varchar(20)", "char(20)", "loose_text"])
    options = {"syntax": syntax, "length": room + 2 * (syntax == "varchar"), "ccsid": ccsid,
               "null_equivalent": chance.choice([None, "novalue"])}
    return type_name, options, field, lambda: literal(chance.choice(TEXT_CONSTANTS))


def boolean_column(chance):
    return ("boolean", {"syntax": "C", "length": 1}, lambda: text(chance.choice("YN10 "), 1),
            lambda: chance.choice(["true", "false"]))


def random_condition(chance, name, type_name, constant):
    forms = [lambda: f"{name} {chance.choice(OPERATORS)} {constant()}",
             lambda: f"{constant()} {chance.choice(OPERATORS)} {name}",
             lambda: f"{name} = {constant()}",
             lambda: f"{name} {chance.choice(OPERATORS)} (SELECT {constant()})",
             lambda: f"{name} BETWEEN {constant()} AND {constant()}",
             lambda: f"{name} {chance.choice(['', 'NOT'])} IN ({constant()}, {constant()}, "
                     f"{chance.choice([constant(), 'NULL'])})",
             lambda: f"{name} {chance.choice(['= ANY', '<> ALL'])} ('{{}}')",
             lambda: f"{name} IS {chance.choice(['', 'NOT'])} NULL"]
    if type_name == "boolean":
        forms += [lambda: chance.choice([name, f"NOT {name}"]),
                  lambda: f"{name} IS {chance.choice(['', 'NOT'])} "
                          f"{chance.choice(['TRUE', 'FALSE', 'UNKNOWN'])}"] * 3
    if type_name in ("text", "varchar(20)", "char(20)"):
        forms += [lambda: f"{name} LIKE {constant()} || {literal(chance.choice(['%', '', '_C']))}",
                  lambda: f"starts_with({name}, {constant()})", lambda: f"{name} ^@ {constant()}",
                  lambda: f"{name} = {constant()}::text",
                  lambda: f"{name} = {constant()} COLLATE loose"]
    return chance.choice(forms)()


def comparable(type_name):
    """A name that the types which can be compared with this one share."""
    return ("text" if "char" in type_name or "text" in type_name else
            "moment" if type_name in ("date", "timestamp") else
            "boolean" if type_name == "boolean" else "number")


def compound_condition(chance, columns, depth=2):
    """Conditions under AND, OR and NOT, with comparisons of two columns and any LIKE pattern."""
    name, type_name, constant = chance.choice(columns)
    kind = comparable(type_name)
    other = chance.choice([column[0] for column in columns if comparable(column[1]) == kind])
    pattern = literal("".join(chance.choices(["%", "%", "_", "A", "B", "C", "Ä", " ", "\\%", "日"],
                                             k=chance.randint(0, 4))))

    def part():
        return compound_condition(chance, columns, depth - 1)

    forms = [lambda: random_condition(chance, name, type_name, constant)] * 2
    forms += [lambda: f"{name} {chance.choice([*OPERATORS, 'IS DISTINCT FROM'])} {other}"]
    if kind == "text" and type_name != "loose_text":
        forms += [lambda: f"{name} {chance.choice(['', 'NOT'])} LIKE {pattern}"] * 3
    if depth > 0:
        forms += [lambda: f"({part()} OR {part()})", lambda: f"({part()} OR {part()})",
                  lambda: f"({part()} AND {part()})", lambda: f"NOT ({part()})",
                  lambda: f"({part()}) IS {chance.choice(['NOT TRUE', 'NOT FALSE', 'UNKNOWN'])}"]
    return chance.choice(forms)()


def declare_random_table(db, chance, damage=0, **table_options):
    """Declares t over two files, in which a share of the fields has random bytes.

    Returns (name, type, constant) for each column to test.
    """
    # A server that was built without ICU can have no nondeterministic collation.
    has_icu = db.value("SELECT count(*) FROM pg_collation WHERE collname = 'und-x-icu'")
    collation = ("(provider = icu, locale = 'und-u-ks-level1', deterministic = false)" if has_icu
                 else 'FROM "C"')
    db.execute(f"CREATE COLLATION loose {collation}")
    db.execute("CREATE DOMAIN loose_text AS text COLLATE loose")
    makers = [number_column] * 5 + [text_column] * 4 + [datetime_column] * 2 + [boolean_column]
    chance.shuffle(makers)
    made = [maker(chance) for maker in makers]
    columns = [(f"c{i}", type_name, options) for i, (type_name, options, _, _) in enumerate(made)]
    variable = chance.random() < 0.5

    # In variable records, the last three fields are moved by an array.
    if variable:
        columns[-3:-3] = [("n", "int", "syntax 'B', length '1'"),
                          ("a", "int[]", "syntax 'B', length '2', occurs '3', depending_on 'n'")]

    def record():
        fields = [field() for _, _, field, _ in made]
        if damage:
            fields = [chance.randbytes(len(f)) if chance.random() < damage else f for f in fields]
        if not variable:
            return b"".join(fields)
        count = chance.randint(0, 3)
        fields.insert(-3, bytes([count]) + b"\0\7" * count)
        return b"".join(segments(b"".join(fields[:chance.choice([2, 13, 13, 13, 13])]), 999))

    for part in ("1", "2"):
        db.write(f"t.{part}", b"".join(record() for _ in range(300)))
    db.table("t", [*columns, ("record_number", "int"), ("file_name", "text")], filename="t.?",
             record_format="rdw" if variable else "fixed", short_records="null", **table_options)
    return [(f"c{i}", column[0], column[3]) for i, column in enumerate(made)] + [
        ("record_number", "int", lambda: chance.choice(["0", "1", "256", "257", "300", "7.5"])),
        ("right(file_name, 1)", "text", lambda: literal(chance.choice("123")))]
