"""A damaged layout gives a clean error or tables that can be used, from IMPORT and obs_ddl alike.

The sound layouts are the fuzzer's seeds. OBS_CHAOS_SEEDS=100-300 runs those seeds instead of the
usual few.
"""

import json
import os
import re
from random import Random

import pytest

from entry_points import Watch
from mischief import NONSENSE, SIZES, damaged
from support import ROOT
from support.database import literal
from support.layouts import source_member, statement
from support.outfile import Entry, Outfile

FIRST, LAST = map(int, os.environ.get("OBS_CHAOS_SEEDS", "1-3").split("-"))
ENCODINGS = ["SQL_ASCII", "UTF8", "LATIN1", "EUC_JP"]
JOURNAL = Outfile(3)

OPTIONS = {"ccsid": [37, 285, 819, 930, 943, 1208], "blank_decimal": ["null", "zero"],
           "float_format": ["hex", "ieee"], "decimal_point": ["period", "comma"],
           "byte_order": ["little"], "on_error": ["ignore", "set_null"]}
KINDS = {"cards": {}, "dds": {}, "dspffd": {"long_names": ["true"]},
         "copybook": {"redefines": ["all"], "odo": ["fixed"]}}
WORDS = re.compile(r"\d+|[A-Za-z][\w-]*|\S")


class Notices:
    """Takes a statement's messages. A few imports say which options their table still needs."""

    ask_for_options = False

    def append(self, notice):
        self.ask_for_options |= "The table cannot be read yet" in notice


def sound_sources(kind):
    """For each seed, its layout and then the sources that it draws in: see test/fuzz/layout.h."""
    texts = [path.read_text() for path in sorted((ROOT / "test/fuzz/seeds" / kind).iterdir())]
    return [(text.partition("\n")[2] if kind == "copybook" else text).split("\1") for text in texts]


def edited(random, text):
    """A slip that leaves it text: a word changed, in its columns or not, or a line moved."""
    lines = text.splitlines(True) or [""]
    at = random.randrange(len(lines))
    words = list(WORDS.finditer(lines[at]))
    if random.random() < 0.3 or not words:
        lines[at] = random.choice(["", lines[at] * 2, " " + lines[at], random.choice(lines)])
        return "".join(lines)
    word = random.choice(words)
    alike = [other for other in WORDS.findall(text) if other.isdigit() == word[0].isdigit()]
    new = str(random.choice(random.choice(
        [alike, alike, SIZES if word[0].isdigit() else [*NONSENSE, "£", "日", "\x1a"]])))
    new = new.rjust(len(word[0])) if random.random() < 0.7 else new
    lines[at] = lines[at][:word.start()] + new + lines[at][word.end():]
    return "".join(lines)


def stored(random, text, ccsid):
    """The text as UTF-8, or in EBCDIC as lines or a source member; now and then with bad bytes."""
    data = text.encode() if ccsid == 1208 else text.encode("cp037", "replace")
    if ccsid != 1208 and random.random() < 0.5:
        data = source_member(data.decode("cp037"))
    return damaged(random, data) if random.random() < 0.15 else data


def new_case(db, random, kind, name):
    """Writes the layout and its sources. Returns the IMPORT, and the call of obs_ddl."""
    texts = list(random.choice(sound_sources(kind)))
    for _ in range(random.choice([0, 1, 1, 1, 2, 5])):
        at = random.choice([0, random.randrange(len(texts))])
        texts[at] = edited(random, texts[at])
    ccsid = random.choice([1208, 1208, 1208, 37])
    layout = db.write(f"{name}/ACCOUNTS", stored(random, texts[0], ccsid))
    for member in set(re.findall(r"\b[A-Z]+[1-3]\b", "".join(texts))):
        if int(member[-1]) < len(texts):
            db.write(f"{name}/{member}", stored(random, texts[int(member[-1])], ccsid))

    options = {option: random.choice(values)
               for option, values in {**OPTIONS, **KINDS[kind]}.items() if random.random() < 0.2}
    options.update(JOURNAL.options if random.random() < 0.2 else {},
                   filename=str(db.write(f"{name}/data", b"")))
    ddl_options = json.dumps({**options, "table": "accounts"} if kind != "dspffd" else options)
    return (statement(kind, layout, layout_ccsid=ccsid, **options).replace("INTO public",
                                                                           f"INTO {name}"),
            f"SELECT obs_ddl('{kind}', {literal(texts[0])}, 'legacy', {literal(ddl_options)})")


def use_tables(watch, random, name):
    """Each must have a sound definition, and read any bytes as rows or as bad data."""
    for table, options in watch.db.rows(
            "SELECT ftrelid::regclass::text, ftoptions FROM pg_foreign_table "
            "JOIN pg_class ON oid = ftrelid WHERE relnamespace = %s::regnamespace", name):
        options = dict(option.split("=", 1) for option in options)
        length = int(options.get("record_length") or options["image_length"])
        images = [bytes([byte]) * length for byte in b"\x00\x40\xf1"] + [random.randbytes(length)]
        watch.db.write(f"{name}/data", b"".join(images) if "record_length" in options else
                       JOURNAL.build([Entry("R PT", image[:100]) for image in images]))
        for entry, query in (("obs_layout", f"SELECT * FROM obs_layout({literal(table)})"),
                             ("scan", f"SELECT t::text FROM {table} AS t")):
            watch.db.execute("SAVEPOINT use")
            if watch.run(entry, query) is None:
                assert entry == "scan" and watch.error.sqlstate.startswith("22"), (
                    watch.error.message_primary, watch.error.message_detail)
            watch.db.execute("ROLLBACK TO use")
    watch.db.write(f"{name}/data", b"")


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("seed", range(FIRST, LAST + 1))
def test_layouts(new_db, seed, kind):
    db = new_db(encoding=ENCODINGS[seed % len(ENCODINGS)])
    watch = Watch(db)
    for number in range(80):
        name, random = f"case{number}", Random(f"{seed}/{kind}/{number}")
        print(name)
        for entry, sql in zip(["IMPORT", "obs_ddl"], new_case(db, random, kind, name)):
            db.execute(f"BEGIN; CREATE SCHEMA {name}; SET LOCAL search_path = {name}, public")
            notices = db.connection.notices = Notices()
            result = watch.run(entry, sql)
            if result and result[0][0]:
                db.execute(result[0][0])
            if result is not None and not notices.ask_for_options:
                use_tables(watch, random, name)
            db.execute("ROLLBACK")
    # Damage that is always refused, or never, would test little.
    assert {(entry, ended) for entry in ["IMPORT", "obs_ddl"]
            for ended in (True, False)} | {("obs_layout", True)} <= set(watch.outcomes)
