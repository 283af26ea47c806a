"""IBM's JTOpen stores seeded numbers and text; the server must read them."""

import random
import struct
from base64 import b64decode, b64encode
from pathlib import Path

import pytest

from samples import ROWS, check_number_field, scaled, whole_numbers
from support.oracles import run_java

pytestmark = pytest.mark.oracle

SINGLE_BYTE = [37, 273, 277, 278, 280, 284, 285, 297, 500, 870, 871, 875, 1025, 1026, 1112, 1122,
               *range(1140, 1150), 819, 850, 1252, 1027, 833, 836, 28709, 13121, 13124, 62211]
# At X'9A' ICU's own table has the Turkish lira sign instead ("uconv -f ibm-1026" shows it).
JTOPEN_ONLY = {1026: "ª"}
KANJI = "日本語東京大阪銀行口座残高株式会社あいうえおカキクケコ"
HANZI = "中文北京上海口座金行公司"
HANGUL = "한국어서울은행계좌잔액"


@pytest.fixture(scope="module")
def convert(tmp_path_factory):
    """Takes (kind, size, parameter, value) requests to Convert.java, and returns its answers."""
    folder = tmp_path_factory.mktemp("jtopen")

    def ask(requests):
        lines = b"".join(
            f"{kind} {size} {parameter} ".encode()
            + b64encode(value if isinstance(value, bytes) else str(value).encode()) + b"\n"
            for kind, size, parameter, value in requests)
        answers = run_java(Path(__file__).with_name("Convert.java"), folder, stdin=lines)
        return [b64decode(line) for line in answers.splitlines()]

    return ask


def read_back(db, records, type_name, options, expression="v"):
    db.table("t", [("v", type_name, {**options, "length": len(records[0])})], b"".join(records),
             format="plain", record_format="fixed")
    return db.column(f"SELECT {expression} FROM t")


@pytest.mark.parametrize("syntax", ["packed", "zoned"])
def test_decimals(db, convert, syntax):
    rng = random.Random(syntax)
    fields = [(digits, decimals,
               [scaled(n, decimals) for n in whole_numbers(rng, 1 - 10**digits, 10**digits - 1)])
              for digits in range(1, 64) for decimals in (0, rng.randint(1, digits))]
    stored = convert((syntax, digits, decimals, format(value, "f"))
                     for digits, decimals, values in fields for value in values)
    for n, (digits, decimals, values) in enumerate(fields):
        records = stored[n * ROWS:(n + 1) * ROWS]
        options = {"syntax": syntax, "length": len(records[0]), "decimals": decimals,
                   "strict_decimals": True}
        check_number_field(db, db.write("stored", b"".join(records)), len(records[0]), options,
                           digits, values)


@pytest.mark.parametrize("size, type_name", [(2, "smallint"), (4, "integer"), (8, "bigint")])
def test_integers(db, convert, size, type_name):
    limit = 2**(8 * size - 1)
    values = whole_numbers(random.Random(size), -limit, limit - 1)
    records = convert(("binary", size, 0, value) for value in values)
    for each in (type_name, "numeric"):
        assert read_back(db, records, each, {"syntax": "B"}) == values


@pytest.mark.parametrize("size, code, type_name", [(4, "f", "real"), (8, "d", "double precision")])
def test_floats(db, convert, size, code, type_name):
    rng = random.Random(size)
    patterns = struct.unpack(f">{ROWS}{code}", rng.randbytes(ROWS * size))
    values = [value for value in patterns if value - value == 0]
    records = convert(("float", size, 0, repr(value)) for value in values)
    options = {"syntax": "F", "float_format": "ieee"}
    assert read_back(db, records, type_name, options, "v::float8") == values


@pytest.mark.parametrize("digits, lowest, highest", [(16, -383, 369), (34, -6143, 6111)])
def test_decfloat(db, convert, digits, lowest, highest):
    rng = random.Random(digits)
    coefficients = whole_numbers(rng, 1 - 10**digits, 10**digits - 1)
    coefficients += [int(f"{n:03}" * (digits // 3)) for n in range(1000)]  # every declet
    exponents = [lowest, highest] + [
        rng.choice([rng.randint(-digits, 3), rng.randint(lowest, highest)])
        for _ in coefficients[2:]]
    values = [scaled(n, -exponent) for n, exponent in zip(coefficients, exponents)]
    records = convert(("decfloat", digits, 0, value) for value in values)
    assert read_back(db, records, "numeric", {"syntax": "decfloat"}) == values


def random_texts(rng, alphabet, longest):
    """Every character once, and then mixtures of every length, which end in no blank."""
    mixtures = ("".join(rng.choices(alphabet, k=n % longest + 1)) for n in range(ROWS))
    return [text.rstrip(" ") + "." for text in [*alphabet, *mixtures]]


def test_single_byte_text(db, convert):
    graphic = bytes(range(0x40, 0xFF))
    repertoires = convert(("read-text", len(graphic), ccsid, graphic) for ccsid in SINGLE_BYTE)
    texts = {ccsid: random_texts(random.Random(ccsid),
                                 [c for c in repertoire.decode()
                                  if c.isprintable() and c not in JTOPEN_ONLY.get(ccsid, "")], 70)
             for ccsid, repertoire in zip(SINGLE_BYTE, repertoires, strict=True)}
    stored = iter(convert(("text", 71, ccsid, text) for ccsid in texts for text in texts[ccsid]))
    for ccsid, values in texts.items():
        records = [next(stored) for _ in values]
        assert read_back(db, records, "text", {"syntax": "C", "ccsid": ccsid}) == values, ccsid


@pytest.mark.parametrize("syntax, ccsid, alphabet", [
    ("C", 930, KANJI), ("C", 939, KANJI), ("C", 1399, KANJI), ("C", 5026, KANJI),
    ("C", 5035, KANJI), ("C", 933, HANGUL), ("C", 935, HANZI), ("C", 937, HANZI),
    ("C", 1208, "äßé€😀" + KANJI), ("graphic", 1200, "äßé€😀" + KANJI),
    ("graphic", 13488, "äßé€" + KANJI), ("graphic", 61952, "äßé€" + KANJI),
], ids=lambda value: value if isinstance(value, int) else "")
def test_multibyte_text(db, convert, syntax, ccsid, alphabet):
    values = random_texts(random.Random(ccsid), alphabet + "ABCxyz019 ", 20)
    records = convert(("text", 100, ccsid, text) for text in values)
    assert read_back(db, records, "text", {"syntax": syntax, "ccsid": ccsid}) == values


HEBREW = "".join(map(chr, range(0x5D0, 0x5EB)))
# Without lam, whose ligature with alef JTOpen takes apart only where the field has a spare blank.
ARABIC = ("\u0627\u0628\u062a\u062c\u062d\u062f\u0631\u0639"
          "\u0641\u0642\u0643\u0645\u0646\u0648\u064a")


def sentences(rng, letters):
    def word():
        right_to_left = "".join(rng.choices(letters, k=rng.randint(1, 5)))
        return rng.choice([right_to_left] * 4 + [
            f"({right_to_left})", f"{right_to_left},", f"{right_to_left}-{rng.randrange(99)}",
            "IBM", "x.", str(rng.randrange(9999)), "12.50", "5%", "1/2"])

    return [" ".join(word() for _ in range(rng.randint(1, 5))) for _ in range(5 * ROWS)]


@pytest.mark.parametrize("ccsid, letters", [(424, HEBREW), (420, ARABIC)], ids=["424", "420"])
def test_visual_text(db, convert, ccsid, letters):
    """We read what JTOpen writes as JTOpen does, and JTOpen reads what we write."""
    records = convert(("text", 50, ccsid, text)
                      for text in sentences(random.Random(ccsid), letters))

    def read_by_jtopen(stored):
        return [text.decode().rstrip(" ")
                for text in convert(("read-text", 50, ccsid, record) for record in stored)]

    logical = read_by_jtopen(records)
    options = {"syntax": "C", "ccsid": ccsid, "text_order": "visual"}
    assert read_back(db, records, "text", options) == logical

    path = db.folder / "ours"
    db.execute(f"SELECT obs_version(); COPY t TO '{path}' (FORMAT obs, LAYOUT 't')")
    ours = path.read_bytes()
    assert read_by_jtopen(ours[at:at + 50] for at in range(0, len(ours), 50)) == logical


def test_the_letters_of_62235(db, convert):
    """JTOpen also turns this CCSID's right-to-left paragraphs round, which leaves a word alone."""
    (record,) = convert([("text", len(HEBREW), 62235, HEBREW)])
    assert read_back(db, [record], "text", {"syntax": "C", "ccsid": 62235}) == [HEBREW]
