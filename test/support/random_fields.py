"""Random fields with values, and each value's canonical bytes by the rules of the formats.

A maker takes a random.Random and returns (type, options, draw). draw() returns (text, bytes): a
value as PostgreSQL prints it, and the field that holds it. No value is a default null-equivalent.
"""

import datetime
import struct
from decimal import Decimal

PAGES = {37: "cp037", 500: "cp500", 1140: "cp1140", 819: "latin-1", 1208: "utf-8"}


def _whole(random, low, high):
    """Favours the ends of the range, and has every count of digits."""
    bound = 10 ** random.randint(1, len(str(high)))
    return random.choice([low, high, 0] + [random.randint(max(low, -bound), min(high, bound))] * 9)


def _number(random, options, low, high, store):
    decimals = random.choice([0, 0, 2, random.randint(-3, 12)])
    digits = len(str(high))
    types = ["numeric"]
    if decimals >= 0:
        types += [f"numeric({max(digits, decimals)},{decimals})"] * 2
    if decimals == 0:
        types += [name for name, bits in [("smallint", 15), ("integer", 31), ("bigint", 63)]
                  if high < 2 ** bits] * 2

    def draw():
        whole = _whole(random, low, high)
        return f"{Decimal(f'{whole}E{-decimals}'):f}", store(whole)

    return random.choice(types), {**options, "decimals": decimals}, draw


def binary(random):
    length = random.choice([2, 4, 8, random.randint(1, 16)])
    order = random.choice(["big", "little"])
    signed = random.random() < 0.7
    high = 2 ** (8 * length - signed) - 1
    options = {"syntax": "B", "length": length, "byte_order": order,
               "sign": None if signed else "unsigned"}
    return _number(random, options, -high * signed, high,
                   lambda whole: whole.to_bytes(length, order, signed=signed))


def packed(random):
    length = random.choice([random.randint(1, 11), random.randint(1, 32)])
    signed = random.random() < 0.7
    high = 10 ** (2 * length - 1) - 1
    options = {"syntax": "P", "length": length, "sign": None if signed else "unsigned"}
    return _number(random, options, -high * signed, high, lambda whole: bytes.fromhex(
        f"{abs(whole):0{2 * length - 1}}" + ("CD"[whole < 0] if signed else "F")))


def bcd(random):
    length = random.randint(1, 32)
    return _number(random, {"syntax": "bcd", "length": length}, 0, 100 ** length - 1,
                   lambda whole: bytes.fromhex(f"{whole:0{2 * length}}"))


def zoned(random):
    count = random.randint(1, 63)
    ccsid = random.choice([37, 819])
    sign = random.choice(["trailing", "leading", "trailing_separate", "leading_separate",
                          "unsigned"])
    overpunch = {37: ["{ABCDEFGHI", "}JKLMNOPQR"], 819: ["0123456789", "pqrstuvwxy"]}[ccsid]

    def store(whole):
        digits = list(f"{abs(whole):0{count}}")
        if sign.endswith("separate"):
            digits.insert(0 if sign.startswith("leading") else count, "+-"[whole < 0])
        elif sign != "unsigned":
            place = 0 if sign == "leading" else -1
            digits[place] = overpunch[whole < 0][int(digits[place])]
        return "".join(digits).encode(PAGES[ccsid])

    high = 10 ** count - 1
    options = {"syntax": "zoned", "length": count + sign.endswith("separate"), "sign": sign,
               "ccsid": ccsid}
    return _number(random, options, 0 if sign == "unsigned" else -high, high, store)


def _exact(numerator, halvings):
    text = f"{Decimal(f'{numerator * 5 ** halvings}E-{halvings}'):f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


def hex_float(random):
    length = random.choice([4, 8, 16])
    places = {4: 6, 8: 14, 16: 28}[length]

    def draw():
        minus, exponent = random.getrandbits(1), random.randint(0, 127)
        fraction = random.randrange(16 ** (places - 1), 16 ** places)
        digits = fraction.to_bytes(places // 2, "big")
        data = bytes([minus << 7 | exponent]) + digits[:7]
        if length == 16:
            data += bytes([minus << 7 | (exponent - 14) % 128]) + digits[7:]
        shift = 4 * (exponent - 64 - places)
        return _exact((-1) ** minus * fraction << max(shift, 0), max(-shift, 0)), data

    return "numeric", {"syntax": "F", "length": length}, draw


def ieee_float(random):
    code, order = random.choice("fd"), random.choice(["big", "little"])
    form = {"big": ">", "little": "<"}[order] + code

    def draw():
        value = random.choice([-1, 1]) * random.randint(1, 9999) / 8
        return repr(value).removesuffix(".0"), struct.pack(form, value)

    return (random.choice(["real", "double precision", "numeric"]),
            {"syntax": "F", "length": struct.calcsize(form), "float_format": "ieee",
             "byte_order": order}, draw)


def _words(random, alphabet, codec, room):
    """Text that is not empty, fits, and does not end in a blank."""
    text = "".join(random.choices(random.choice([alphabet, "abcXYZ 019"]), k=room))
    text = text[:random.choice([room, random.randint(1, room)])]
    while len(text.encode(codec)) > room:
        text = text[:-1]
    return text.rstrip(" ") or "x"


def _counted(data, prefix, order, unit=1):
    return (len(data) // unit).to_bytes(prefix, order) + data if prefix else data


def narrow_text(random):
    syntax = random.choice(["C", "C", "V", "W", "varchar"])
    ccsid, room = random.choice(list(PAGES)), random.randint(4, 40)
    order, prefix = random.choice(["big", "little"]), 2 * (syntax == "varchar")
    codec = PAGES[ccsid]
    alphabet = "aZ9 .,'\"\\\t[]|éÿÄ¦" + {1140: "€", 1208: "€日😀"}.get(ccsid, "")

    def draw():
        text = _words(random, alphabet, codec, room)
        if syntax != "C" and len(text.encode(codec)) < room and random.random() < 0.3:
            text += " "
        fill = " ".encode(codec) if syntax == "C" else b"\0"
        return text, _counted(text.encode(codec), prefix, order).ljust(room + prefix, fill)

    return (random.choice(["text", f"varchar({room})"]),
            {"syntax": syntax, "length": room + prefix, "ccsid": ccsid, "byte_order": order}, draw)


def wide_text(random):
    syntax = random.choice(["UN", "graphic", "vargraphic"])
    order, room = random.choice(["big", "little"]), 2 * random.randint(1, 12)
    codec, prefix = f"utf-16-{order[0]}e", 2 * (syntax == "vargraphic")

    def draw():
        text = _words(random, "a é日😀Ā", codec, room)
        data = text.encode(codec)
        fill = (" " if syntax == "graphic" else "\0").encode(codec)
        return text, _counted(data, prefix, order, 2) + fill * ((room - len(data)) // 2)

    return "text", {"syntax": syntax, "length": room + prefix, "byte_order": order}, draw


def raw(random):
    syntax, room = random.choice(["bytes", "varbytes", "RD"]), random.randint(1, 20)
    prefix = {"bytes": 0, "varbytes": 2, "RD": 4}[syntax]

    def draw():
        data = random.randbytes(random.randint(1, room) if prefix else room)
        count = (len(data) + 4 * (syntax == "RD")).to_bytes(4, "big")[4 - prefix:]
        return "\\x" + data.hex(), (count + data).ljust(room + prefix, b"\0")

    return "bytea", {"syntax": syntax, "length": room + prefix}, draw


def boolean(random):
    return "boolean", {"syntax": "C", "length": 2}, lambda: random.choice(
        [("true", b"\xe8\x40"), ("false", b"\xd5\x40")])


MOMENTS = [  # type, datetime_format, the same for strftime, first year, last year
    ("date", None, "%Y-%m-%d", 1000, 9999), ("date", None, "%Y%m%d", 1000, 9999),
    ("date", "*EUR", "%d.%m.%Y", 1000, 9999), ("date", "*USA", "%m/%d/%Y", 1000, 9999),
    ("date", "*MDY", "%m/%d/%y", 1940, 2039), ("date", "*DMY", "%d%m%y", 1940, 2039),
    ("date", "*JUL", "%y/%j", 1940, 2039), ("date", "YYYYDDD", "%Y%j", 1000, 9999),
    ("date", "CYYMMDD", "1%y%m%d", 2000, 2099), ("date", "CYYMMDD", "0%y%m%d", 1900, 1999),
    ("time", None, "%H.%M.%S", 2000, 2000), ("time", "*HMS", "%H%M%S", 2000, 2000),
    ("time", "*JIS", "%H:%M:%S", 2000, 2000), ("time", "HHMISSFFFFFF", "%H%M%S%f", 2000, 2000),
    ("timestamp", None, "%Y-%m-%d-%H.%M.%S.%f", 1000, 9999),
    ("timestamp", None, "%Y-%m-%d-%H.%M.%S.%f000000", 1000, 9999),
    ("timestamp", None, "%Y-%m-%d-%H.%M.%S", 1000, 9999),
    ("timestamp", "YYYYMMDDHHMISSFF", "%Y%m%d%H%M%S%f", 1000, 9999),
]


def moment(random):
    type_name, pattern, form, first, last = random.choice(MOMENTS)
    sample = datetime.datetime(first, 1, 1).strftime(form)
    syntax = random.choice(["C", "zoned", "P"]) if pattern and sample.isdigit() else "C"
    length = len(sample) // 2 + 1 if syntax == "P" else len(sample)

    def draw():
        start, end = datetime.datetime(first, 1, 1), datetime.datetime(last, 12, 31, 23, 59, 59)
        value = random.choice([start, end] + [start + (end - start) * random.random()] * 9)
        value = value.replace(microsecond=random.randrange(1, 10 ** 6, 2) * ("%f" in form))
        shown = {"date": value.date(), "time": value.time(), "timestamp": value}[type_name]
        text = value.strftime(form)
        return str(shown), (bytes.fromhex(text.zfill(2 * length - 1) + "F") if syntax == "P"
                            else text.encode("cp037"))

    return type_name, {"syntax": syntax, "length": length, "datetime_format": pattern,
                       "sign": None if syntax == "C" else "unsigned"}, draw


def osb_date(random):
    length = random.choice([2, 4])

    def draw():
        days = _whole(random, *((-32767, 32767) if length == 2 else (-722814, 2929244)))
        return (str(datetime.date(1980, 1, 1) + datetime.timedelta(days)),
                days.to_bytes(length, "big", signed=True))

    return "date", {"syntax": "B", "length": length}, draw


MAKERS = [binary, binary, packed, packed, bcd, zoned, hex_float, ieee_float, narrow_text,
          narrow_text, wide_text, raw, boolean, moment, moment, osb_date]


def osb_null(options):
    """The bytes of NULL in format osb, or None for a field that has no default."""
    syntax, length = options["syntax"], options["length"]
    little = options.get("byte_order") == "little"
    if options.get("sign") or syntax in ("zoned", "bcd", "bytes"):
        return None
    if syntax == "B":
        return (b"\x80" + bytes(length - 1))[::-1 if little else 1]
    if syntax == "P":
        return b"\x99" * (length - 1) + b"\x9b"
    if syntax == "C":
        return " ".encode(PAGES[options.get("ccsid", 37)]) * length
    if syntax == "graphic":
        return (b" \0" if little else b"\0 ") * (length // 2)
    return bytes(length)
