"""The import option columns, and the other options that shape an import's names and places."""

import json
from datetime import date, datetime
from decimal import Decimal

import pytest

from support.columns import ebcdic
from support.layouts import (cobol, columns, dds, h_card, load, places, records, refusal, statement,
                             table_card, table_options, told)

DATES = cobol("01 R.",
              "05 CU-OPEN-DATE PIC 9(8).", "05 CU-LAST-DATE PIC 9(7) COMP-3.",
              "05 CU-SHORT-DATE PIC 9(6) COMP-3.", "05 CU-RATE-DATE PIC 9(6)V99.",
              "05 CU-MADE-TS PIC X(26).", "05 CU-FLAG-TS PIC X.")
DATES_RECORD = (ebcdic("99999999") + bytes.fromhex("1240229F 0240229F")
                + ebcdic("00000150", "2024-02-29-13.14.15.000001", "Y"))
DATE_RULES = """
    "*_date" date OPTIONS (datetime_format 'YYYYMMDD', null_equivalent '0, 99999999'),
    "*_date" date OPTIONS (datetime_format 'CYYMMDD', null_equivalent '0'),
    "*_t?" timestamp"""


def test_a_column_takes_the_first_pattern_that_fits(db):
    load(db, "copybook", DATES, DATES_RECORD, strip_prefix="CU-", columns=DATE_RULES)
    assert records(db) == [{
        "open_date": None, "last_date": date(2024, 2, 29), "short_date": 240229,
        "rate_date": Decimal("1.50"), "made_ts": datetime(2024, 2, 29, 13, 14, 15, 1),
        "flag_ts": "Y"}]
    assert len(db.notices) == 1
    assert "as the layout has them: t.short_date, t.rate_date, t.flag_ts\n" in told(db)


@pytest.mark.parametrize("name", ["short_date", "cu_short_date", '"CU-SHORT-DATE"'])
def test_a_name_comes_before_any_pattern_and_is_trusted(db, name):
    load(db, "copybook", DATES, DATES_RECORD, strip_prefix="cu",
         columns=f"{DATE_RULES}, {name} date OPTIONS (datetime_format 'YYMMDD') NOT NULL")
    assert db.value("SELECT short_date FROM t") == date(2024, 2, 29)
    assert db.column("SELECT attname FROM pg_attribute WHERE attrelid = 't'::regclass "
                     "AND attnum > 0 AND attnotnull") == ["short_date"]


def test_types_collations_and_options_are_kept(db):
    db.execute('CREATE SCHEMA "o d"; CREATE DOMAIN "o d"."a;b" AS integer CHECK (VALUE > 0)')
    load(db, "copybook", cobol("01 R.", "05 A PIC X(2).", "05 N PIC 99 OCCURS 2.", "05 M PIC 99."),
         b"ab" + ebcdic("010203"),
         columns='''a varchar(2) OPTIONS (ccsid '819') COLLATE "POSIX", n "o d"."a;b",
                    m numeric(4,1) OPTIONS (decimals '1')''')
    assert [column["type"] for column in columns(db).values()] == [
        "character varying(2)", '"o d"."a;b"[]', "numeric(4,1)"]
    assert db.rows("SELECT a, pg_collation_for(a), n::int[], m FROM t") == [
        ("ab", '"POSIX"', [1, 2], Decimal("0.3"))]


def test_other_names_add_columns_that_match_can_use(db):
    load(db, "copybook", cobol("01 R.", "05 A PIC X(2)."), ebcdic("Hab", "Dcd"), record_prefix=1,
         match="kind=D",
         columns="""kind text OPTIONS (syntax 'C', offset '0', length '1'), record_number int,
                    site text OPTIONS (constant 'it''s'),
                    at bigint OPTIONS (source 'record_offset')""")
    assert records(db) == [{"a": "cd", "kind": "D", "record_number": 2, "site": "it's", "at": 3}]
    assert table_options(db)["record_length"] == "3"


GROUPS = cobol("01 R.", "05 BORN.", "10 Y PIC 9(4).", "10 M PIC 99.", "10 D PIC 99.",
               "05 SPARE.", "10 FILLER PIC X.", "10 FILLER PIC X(2).",
               "05 RAW.", "10 P PIC 9 COMP-3.", "10 Q PIC X.",
               "05 N PIC 9.", "05 MEMO.", "10 CH PIC X OCCURS 0 TO 5 DEPENDING ON N.",
               "05 AFTER-IT PIC X.")
GROUP_RULES = "born date OPTIONS (datetime_format 'YYYYMMDD'), spare text, raw bytea, memo text"


def test_a_group_becomes_one_column_and_writes_back(db):
    data = b"".join(ebcdic("19991231abc") + b"\x1f" + ebcdic("q", memo, "Z")
                    for memo in ("3hi ", "0", "5hello"))
    load(db, "copybook", GROUPS, data, record_format="computed", columns=GROUP_RULES)
    assert db.rows("SELECT * FROM t") == [
        (date(1999, 12, 31), "abc", b"\x1f\x98", len(memo), memo, "Z")
        for memo in ("hi ", "", "hello")]
    db.execute("CREATE TABLE kept AS TABLE t")
    load(db, "copybook", GROUPS, b"", record_format="computed", columns=GROUP_RULES, writable=True)
    db.execute("INSERT INTO t TABLE kept")
    assert (db.folder / "t.dat").read_bytes() == data


def test_a_group_that_holds_its_own_count(db):
    load(db, "copybook",
         cobol("01 R.", "05 E OCCURS 2.", "10 NAME.", "15 L PIC 9.",
               "15 C PIC X OCCURS 0 TO 3 DEPENDING ON L.", "05 Z PIC X."),
         ebcdic("1a3bcdZ", "02efY"), record_format="computed", columns="name text")
    assert records(db) == [{"name": ["a", "bcd"], "z": "Z"}, {"name": ["", "ef"], "z": "Y"}]


@pytest.mark.parametrize("rules", [
    "a text); DROP TABLE bait; CREATE FOREIGN TABLE u (a text",
    "a text) SERVER legacy; DROP TABLE bait; --",
    "a text) INHERITS (bait",
    "a text DEFAULT bite()", "a text CHECK (bite() = '')",
    "a text GENERATED ALWAYS AS (bite()) STORED", "a varchar(bite())", "LIKE bait",
    "a text, CHECK (bite() = '')", "a text REFERENCES bait", "a text /*", "a serial", ""])
def test_the_text_is_only_ever_columns(db, rules):
    db.execute("CREATE TABLE bait (a text); CREATE SEQUENCE bites;"
               "CREATE FUNCTION bite() RETURNS text RETURN nextval('bites')::text")
    layout = cobol("01 R.", "05 A PIC X.")
    db.error(statement("copybook", db.write("T.cpy", layout), columns=rules))
    db.error("SELECT obs_ddl('copybook', %s, 'legacy', %s)", layout, json.dumps({"columns": rules}))
    assert db.rows("SELECT is_called, to_regclass('bait')::text FROM bites") == [(False, "bait")]


def test_names_and_values_stay_text_in_obs_ddl(db):
    name, value = 'x"); DROP TABLE bait; --', "'); DROP TABLE bait; --\\"
    quoted = name.replace('"', '""'), value.replace("'", "''")
    db.execute("CREATE TABLE bait ()")
    db.execute(db.connect(db.role()).value(
        "SELECT obs_ddl('copybook', %s, 'legacy', %s)", cobol("01 T.", "05 A PIC X."), json.dumps({
            "filename": str(db.write("t.dat", ebcdic("a"))),
            "columns": '"{}" text OPTIONS (constant \'{}\')'.format(*quoted)})))
    assert records(db) == [{"a": "a", name: value}] and db.rows("TABLE bait") == []


@pytest.mark.parametrize("rules, words", [
    ("nosuch date", 'names "nosuch", which no imported table has'),
    ("nosuch text OPTIONS (syntax 'C', length '1')", "which no imported table has"),
    ("cu_flag_ts text, \"CU-FLAG-TS\" text", "more than once"),
    ("\"*\" date OPTIONS (datetime_fromat 'YYMMDD')", 'invalid option "datetime_fromat"'),
    ("cu_flag_ts nosuchtype", 'type "nosuchtype" does not exist')])
def test_bad_definitions(db, rules, words):
    error = db.error(statement("copybook", db.write("T.cpy", DATES), columns=rules))
    assert words in error.message_primary


def test_a_definition_that_no_scan_could_use_fails_the_import(db):
    assert "no datetime_format cannot fill column" in refusal(
        db, "copybook", DATES, columns="cu_open_date date")


LIBRARY = {"A.pf": dds(keywords="UNIQUE") + dds("AR", kind="R") + dds("ID", 3, "S", 0)
           + dds("PAYDAT", 7, "P", 0) + dds("ISODAT", type_letter="L", keywords="DATFMT(*YMD)")
           + dds("ID", kind="K"),
           "B.pf": dds("BR", kind="R") + dds("NO", 3, "S", 0) + dds("DUEDAT", 8, "S", 0)
           + dds("NO", kind="K")}


def test_one_set_of_rules_serves_a_library(db):
    for name, text in LIBRARY.items():
        db.write(name, text)
    rules = """"*dat" date OPTIONS (datetime_format 'YYYYMMDD'),
               "*dat" date OPTIONS (datetime_format 'CYYMMDD'), no bigint"""
    db.execute(statement("dds", db.folder / "*.pf", columns=rules))
    assert [(column["type"], column.get("datetime_format"))
            for table in "ab" for column in columns(db, table).values()] == [
        ("smallint", None), ("date", "CYYMMDD"), ("date", "*YMD"),
        ("bigint", None), ("date", "YYYYMMDD")]
    assert [table_options(db, table).get("key") for table in "ab"] == ["id", None]

    db.execute("DROP FOREIGN TABLE a, b")
    db.execute(statement("dds", db.folder / "*.pf", "LIMIT TO (a)", columns=rules, key="NO"))
    assert 'names "no", which no imported table has' in told(db)
    db.execute(statement("dds", db.folder / "*.pf", "LIMIT TO (b)", key="NO"))
    assert [table_options(db, table)["key"] for table in "ab"] == ["id", "no"]
    db.execute("ALTER FOREIGN TABLE b DROP COLUMN no")
    assert "no imported table has all the columns" in db.error(
        statement("dds", db.folder / "*.pf", key="id, no")).message_primary


def test_rules_reach_a_journal_and_its_header(db):
    load(db, "dds", LIBRARY["B.pf"], format="journal", outfilfmt="*TYPE5",
         columns="""joseqn text, "*" date OPTIONS (datetime_format 'YYYYMMDD')""")
    assert [columns(db)[name]["type"] for name in ("joseqn", "no", "duedat")] == [
        "text", "smallint", "date"]


def test_the_key_of_cards_begins_with_their_parameters(db):
    def keyed(card):
        return card.rstrip("\n").ljust(56) + "P\n"
    load(db, "cards", table_card("T") + h_card("REGION", "C", 2, kind="P") + h_card("NAME", "C", 4)
         + keyed(h_card("ID", "P", 3, 0)), record_format="fixed")
    assert (table_options(db)["key"], table_options(db)["parameters"]) == ("region, id", "1")


def test_replacing_and_layout_path(db):
    db.write("lib/PART.cpy", cobol("05 :P:-B PIC X(2)."))
    db.write("later/PART.cpy", cobol("05 WRONG PIC X."))
    layout = cobol("01 :P:-REC.", "05 :P:-A PIC X.", "COPY PART.")
    load(db, "copybook", layout, replacing=":P:=CUST",
         layout_path=f"{db.folder}, {db.folder}/lib, {db.folder}/later")
    assert places(db) == [("cust_a", 0, 1), ("cust_b", 1, 2)]
    assert "layout_path" in refusal(db, "copybook", layout, replacing=":P:=CUST")
    assert "opens no file" in db.error("SELECT obs_ddl('copybook', %s, 'legacy', %s)", layout,
                                       json.dumps({"layout_path": "/"})).message_hint


def test_depending_on_with_no_framing_names_the_choices(db):
    load(db, "copybook", GROUPS)
    assert all(word in told(db) for word in ("'rdw'", "'computed'", "odo to 'fixed'"))
    for choice in ({"record_format": "fixed"}, {"odo": "shift"}, {"record_length": 20}):
        load(db, "copybook", GROUPS, **choice)
        assert "DEPENDING ON" not in told(db)


def test_an_import_with_a_program_needs_its_role(db):
    command = statement("copybook", db.write("T.cpy", cobol("01 R.", "05 A PIC X.")),
                        program="printf ab", ccsid=819)
    assert "pg_execute_server_program" in str(
        (lambda e: (e.message_primary, e.message_detail, e.message_hint))(
            db.connect(db.role("pg_read_server_files")).error(command)))
    session = db.connect(db.role("pg_read_server_files", "pg_execute_server_program"))
    session.execute(command)
    assert session.column("TABLE t") == ["a", "b"]
