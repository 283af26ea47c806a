"""A database that uses every option and function of release 1.0."""

from __future__ import annotations

import gzip

from support import ROOT
from support.database import Database
from support.legacy_bytes import binary, descriptor, packed, text, zoned
from support.outfile import Entry, Outfile

EVERY_SYNTAX = [
    ("b", "integer", {"syntax": "B", "length": 4, "null_equivalent": "highest, -1"}),
    ("p", "numeric(7,2)", {"syntax": "P", "length": 4}),
    ("z", "numeric", {"syntax": "zoned", "length": 5, "decimals": 1, "sign": "leading_separate"}),
    ("u", "integer", {"syntax": "bcd", "length": 2}),
    ("f", "double precision", {"syntax": "F", "length": 8}),
    ("e", "numeric", {"syntax": "decfloat", "length": 8}),
    ("c", "text", {"syntax": "C", "length": 5, "ccsid": 273}),
    *((f"t{n}", "text", {"syntax": syntax, "length": 8})
      for n, syntax in enumerate(["V", "W", "UN", "varchar", "graphic", "vargraphic"])),
    *((f"y{n}", "bytea", {"syntax": syntax, "length": length})
      for n, (syntax, length) in enumerate([("RD", 6), ("bytes", 2), ("varbytes", 5)])),
    ("d", "date", {"syntax": "B", "length": 4}),
    ("s", "timestamp", {"syntax": "C", "length": 26}),
    ("j", "date", {"syntax": "P", "length": 4, "datetime_format": "CYYDDD"}),
]
VALUES = r"""(NULL, -1.5, 2.5, 12, 0.5, 1.10, 'Äb', 'v ', 'w', '日本', 'vc', '語', 'g', '\x01',
              '\x0102', '\x03', '1979-12-31', '2024-02-29 10:00:00.5', '2000-12-31')"""


def _written_tables(db: Database) -> None:
    db.table("written_fixed", EVERY_SYNTAX, writable=True)
    db.table("written_rdw", EVERY_SYNTAX, writable=True, record_format="rdw", compression="zstd",
             rdw_byte_order="little", rdw_includes_self=False, byte_order="little",
             float_format="ieee")
    db.table("written_bdw", EVERY_SYNTAX, filename="blocks.gz", writable=True, record_format="bdw")
    for name in ("fixed", "rdw", "bdw"):
        db.execute(f"INSERT INTO written_{name} VALUES {VALUES}")
    db.table("written_lines", [EVERY_SYNTAX[2], EVERY_SYNTAX[6]], writable=True, format="plain",
             record_format="lines")
    db.execute("INSERT INTO written_lines VALUES (-0.5, 'AB')")


def _read_tables(db: Database) -> None:
    records = [text("A", 1) + zoned(1, 1) + packed(5, 2) + b"\x40" * 4 + b"\xc1\0\xc2",
               text("B", 1) + zoned(2, 1) + b"\x40" * 3 + packed(7, 2) + b"\x40",
               text("A", 1) + b"\xff" * 10, text("T", 1)]
    columns = [
        ("kind", "text", {"syntax": "C", "length": 1, "match": "A,B,T", "match_not": "T"}),
        ("n", "integer", {"syntax": "zoned", "length": 1}),
        ("a", "integer[]", {"syntax": "P", "length": 2, "occurs": 2, "stride": 3,
                            "depending_on": "n"}),
        ("note", "text", {"syntax": "C", "length": 3, "offset": 8, "only_if": "kind=A"}),
        ("origin", "date", {"constant": "2020-02-01"}),
        ("place", "bigint", {"source": "record_offset"}), ("file_name", "text")]
    db.write("typed.1.gz", gzip.compress(
        b"HEAD" + b"".join(descriptor(len(each)) + each for each in records) + b"\x1a"))
    db.table("typed", columns, filename="typed.*", format="plain", record_format="rdw",
             record_length=11, header_bytes=4, trailer_bytes=1, short_records="null", odo="fixed",
             on_error="set_null", reject_limit=5, log_verbosity="silent", blank_decimal="zero",
             strict_decimals=True, invalid_text="replace")
    db.table("only_layout", EVERY_SYNTAX[:2], filename=None)


def _journals(db: Database, data: bytes) -> None:
    image = [("id", "integer", {"syntax": "B", "length": 4}),
             ("name", "text", {"syntax": "C", "length": 6, "field_number": 2})]
    db.table("journal", [("joseqn", "numeric"), *image], data, format="journal",
             outfilfmt="*TYPE5", entdtalen="*VARLEN 40", nullindlen=8, object="ACCOUNTS",
             library="BANK", member="ACCOUNTS", image_length=10)
    old = Outfile(1)
    db.table("journal_type1", [("jotstp", "timestamp"), *image],
             old.build([Entry("R PT", binary(1, 4) + text("ANN", 6))]), **old.options,
             object="ACCOUNTS")
    db.execute("""CREATE TABLE accounts (id integer PRIMARY KEY, name text);
                  CREATE TABLE replay_state AS SELECT * FROM
                    obs_journal_apply('journal', 'accounts', until => '2024-03-01 09:00:05')""")


def make_database(db: Database, journal: bytes) -> None:
    _written_tables(db)
    _read_tables(db)
    _journals(db, journal)
    examples = db.copy(ROOT / "examples")
    db.execute(rf"""
        IMPORT FOREIGN SCHEMA cards FROM SERVER legacy INTO public OPTIONS (table 'imported',
          layout '{examples}/ACCOUNTS.CARDS', filename '{examples}/ACCOUNTS.UNLOAD');
        CREATE VIEW v_version AS SELECT obs_version() LIKE '1.%';
        CREATE VIEW v_layout AS SELECT * FROM obs_layout('written_fixed');
        CREATE VIEW v_check AS SELECT file_name, record_number, record_offset, column_name, bytes,
          split_part(problem, '.', 1) FROM obs_check('typed');
        CREATE VIEW v_inspect AS SELECT * FROM obs_inspect('written_rdw', 1) UNION ALL
          SELECT * FROM obs_inspect('typed', 1, '{db.folder}/typed.1.gz');
        CREATE VIEW v_decode AS SELECT obs_decode(NULL::only_layout, '\x000000010012345d')::text;
        CREATE VIEW v_probe AS SELECT * FROM obs_probe('{db.folder}/journal.dat');
        CREATE VIEW v_changes AS SELECT c::text FROM obs_journal_changes(NULL::journal) c;
        CREATE VIEW v_ddl AS SELECT obs_ddl('copybook', '       01 R. 05 A PIC S9(5)V99 COMP-3.',
                                            'legacy');
        CREATE TABLE scratch (LIKE accounts INCLUDING ALL);
        INSERT INTO scratch VALUES (9, 'KEPT');
        CREATE VIEW v_replay AS SELECT * FROM obs_journal_apply('journal', 'scratch');
        CREATE VIEW v_undo AS SELECT * FROM obs_journal_remove('journal', 'scratch', '2000-01-01')
        """)


def option_names(db: Database) -> set[str]:
    return set(db.column("""SELECT split_part(unnest(options), '=', 1) FROM
        (SELECT ftoptions FROM pg_foreign_table UNION ALL SELECT attfdwoptions FROM pg_attribute)
        AS given(options)"""))
