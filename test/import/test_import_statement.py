"""What all kinds of layout share: files as people save them, names, patterns and limits."""

import json

import pytest

from support import ROOT
from support.layouts import (cobol, columns, dds, h_card, load, places, refusal, statement,
                             table_card, table_options, told)

CSV = [["WHFILE", "WHFLDE", "WHFLDT", "WHFOBO", "WHFLDB", "WHFLDD", "WHFLDP", "WHVARL", "WHCSID",
        "WHFTXT"],
       ["T", "NAME", "A", "1", "5", "0", "0", "N", "37", '"Name; or, ""alias"""'],
       ["T", "TOTAL", "P", "6", "4", "7", "2", "N", "65535", ""]]


def csv(rows, separator=","):
    return "".join(separator.join(row) + "\n" for row in rows)


CLEAN = {
    "cards": (ROOT / "examples/ACCOUNTS.CARDS").read_text(),
    "dds": (ROOT / "examples/ORDERS.DDS").read_text(),
    "dspffd": csv(CSV),
    "copybook": cobol("01 REC.", "  05 NAME PIC X(5).", "  05 TOTAL PIC S9(5)V99", "     COMP-3."),
}
SAVED = {
    "CRLF": lambda layout: layout.replace("\n", "\r\n"),
    "CR": lambda layout: layout.replace("\n", "\r"),
    "byte order mark": lambda layout: "\ufeff" + layout,
    "padded": lambda layout: "".join(line.ljust(80) + "\n" for line in layout.splitlines()),
    "blank lines": lambda layout: "\n" + layout.replace("\n", "\n   \n\n"),
    "lower case": str.lower,
    "X'1A'": lambda layout: layout + "\x1a",
    "no last line end": str.rstrip,
    "no-break spaces": lambda layout: layout.replace(" ", "\xa0"),
    "all of them": lambda layout: "\ufeff" + layout.lower().replace("\n", "  \r\n\r\n") + "\x1a",
}


def definition(db, kind, layout, **options):
    load(db, kind, layout, **options)
    return list(columns(db).items()), table_options(db)


@pytest.mark.parametrize("kind", CLEAN)
def test_a_layout_as_people_save_it(db, kind):
    layout = CLEAN[kind]
    clean = definition(db, kind, layout)
    assert len(clean[0]) >= 2
    for name, save in SAVED.items():
        assert definition(db, kind, save(layout)) == clean, name
    deck = "".join(line.ljust(80) for line in layout.splitlines())
    for ccsid, stored in ((37, deck.encode("cp037")), (37, layout.encode("cp037")),
                          (1202, ("\ufeff" + layout).encode("utf-16-le"))):
        assert definition(db, kind, stored, layout_ccsid=ccsid) == clean
        assert "layout_ccsid" in refusal(db, kind, stored)
    assert "80-byte cards" in refusal(db, kind, deck.encode("cp037")[:-1], layout_ccsid=37)


def test_a_csv_as_people_save_it(db):
    clean = definition(db, "dspffd", csv(CSV))
    for layout in (csv(CSV, ";"), csv(CSV, "\t"), csv(CSV, "|"), csv(CSV, ", "),
                   csv([row[::-1] for row in CSV]),
                   csv([[cell.title() for cell in r] for r in CSV]),
                   csv([["Fields of T, as of today"], [""] * 10, *CSV, [""] * 10]),
                   "sep=;\n" + csv(CSV, ";"), csv([[*row, "", ""] for row in CSV]),
                   csv([[f'"{cell}"' if '"' not in cell else cell for cell in r] for r in CSV])):
        assert definition(db, "dspffd", layout) == clean, layout


HOSTILE = ["a\"); DROP SERVER legacy; --", "x'y\\", "select", "ctid", "n" * 70 + "1",
           "n" * 70 + "2", "é" * 40, "twice", "TWICE"]


@pytest.mark.parametrize("strings", ["on", "off"])
def test_names_and_descriptions_stay_text(db, strings):
    def quoted(cell):
        return '"' + cell.replace('"', '""') + '"'

    remark = "\\'; DROP SERVER legacy; /* $$"
    layout = csv([CSV[0], *([quoted(HOSTILE[0]), quoted(name), "A", str(place), "1", "0", "0", "N",
                             "37", quoted(remark)] for place, name in enumerate(HOSTILE, 1))])
    table = 'a"); drop server legacy; __'
    data = db.write("it's \\ here", "ABCDEFGHI".encode("cp037"))
    names = [table, "x'y\\", "select", "ctid_2", "n" * 63, "n" * 61 + "_2", "é" * 31, "twice",
             "twice_2"]
    sql = db.value("SELECT obs_ddl('dspffd', %s, 'legacy', %s)", layout,
                   json.dumps({"filename": str(data)}))
    importing = statement("dspffd", db.write("ffd.csv", layout), filename=db.write("plain", b""))
    db.execute(f"SET standard_conforming_strings = {strings}; BEGIN")
    db.execute(importing)
    assert list(columns(db, table)) == names
    db.execute("ROLLBACK")
    db.execute(f"SET standard_conforming_strings = {strings}")
    db.execute(sql)
    assert list(columns(db, table)) == names
    assert db.rows('SELECT * FROM "a""); drop server legacy; __"') == [tuple("ABCDEFGHI")]
    assert db.column("SELECT description FROM pg_description WHERE objsubid > 0") == [remark] * 9


def test_obs_ddl_needs_no_privilege_and_opens_no_file(db):
    user = db.connect(db.role())
    user.execute(user.value("SELECT obs_ddl('DDS', %s, 'legacy', '{\"table\": \"t\", "
                            "\"ccsid\": 273, \"strict_decimals\": true}')", CLEAN["dds"]))
    assert table_options(db).items() >= {"ccsid": "273", "strict_decimals": "true"}.items()
    assert db.value("SELECT col_description('t'::regclass, 1)") == "Order number"
    for kind, layout in (("copybook", cobol("COPY A.")),
                         ("dds", dds("R", kind="R", keywords="FORMAT(A)"))):
        assert "opens no file" in user.error("SELECT obs_ddl(%s, %s, 'legacy')", kind,
                                             layout).message_detail
    for options in ('{"layout": "/a"}', '{"ccsid": [1]}', "[]"):
        assert user.error("SELECT obs_ddl('dds', '', 'legacy', %s)", options).sqlstate in (
            "HV00D", "22023")


def test_an_import_needs_the_role_that_reads_files(db):
    importing = statement("dds", db.write("T.PF", CLEAN["dds"]))
    assert db.connect(db.role()).error(importing).sqlstate == "42501"
    reader = db.connect(db.role("pg_read_server_files"))
    assert reader.error(statement("dds", db.folder / "T.PF", filename="/a",
                                  writable=True)).sqlstate == "42501"
    reader.execute(importing)
    assert len(places(db)) == 5


def test_a_folder_of_layouts(db):
    for name in ("Good-One.v2.cpy", "BAD1.cpy", "BAD2.cpy"):
        db.write(name, cobol("01 R.", "05 A PIC Q." if "BAD" in name else "05 A PIC X."))
    pattern = db.folder / "*.cpy"
    error = db.error(statement("copybook", pattern))
    assert error.message_primary == "2 layouts cannot be imported"
    assert [line.split(":")[0] for line in error.message_detail.splitlines()] == [
        f"{db.folder}/BAD{n}.cpy (table bad{n}), line 2" for n in (1, 2)]
    assert "BAD2" not in db.error(statement("copybook", pattern, "EXCEPT (bad2)")).message_detail
    db.execute(statement("copybook", pattern, "LIMIT TO (good_one, absent)",
                         filename="/data/{table}/{layout}.bin", on_error="ignore"))
    assert table_options(db, "good_one") == {"filename": "/data/Good-One/Good-One.v2.bin",
                                             "on_error": "ignore", "format": "plain",
                                             "record_length": "1"}
    assert 'no layout describes a table named "absent"' in told(db)
    assert "names one table" in db.error(statement("copybook", pattern, table="t")).message_primary


def test_two_layouts_of_one_table(db):
    for name in ("A", "B"):
        db.write(f"{name}.cards", table_card("SAME") + h_card("A", "C", 1))
    assert "A.cards describes another table of that name" in db.error(
        statement("cards", db.folder / "*.cards")).message_detail


@pytest.mark.parametrize("name", ["../UP", "A/B", "A*", "A?", "[A]"])
def test_a_name_cannot_lead_to_another_file(db, name):
    assert "a pattern character" in db.error(statement(
        "cards", db.write("a.cards", table_card(name) + h_card("A", "C", 1)),
        filename="/data/{table}")).message_detail
    assert "a pattern character" in refusal(db, "copybook", cobol(f"COPY '{name}'."))


@pytest.mark.parametrize("kind, options, message", [
    ("pli", {}, '"pli" is not a kind of layout'),
    ("dds", {"layout": None}, 'an import needs the option "layout"'),
    ("dds", {"layout": "relative"}, 'invalid value for option "layout"'),
    ("dds", {"tabel": "t"}, 'invalid option "tabel"'),
    ("dds", {"redefines": "all"}, 'invalid value for option "redefines"'),
    ("dds", {"format": "journal"}, 'a journal needs the option "outfilfmt"'),
    ("dds", {"outfilfmt": "*TYPE3"}, 'the option "outfilfmt" is for journals'),
])
def test_bad_options(db, kind, options, message):
    assert message in db.error(statement(kind, **{"layout": "/a", **options})).message_primary


def test_the_size_limit(db):
    filled = CLEAN["copybook"].ljust(16 * 1024 * 1024, "\n")
    assert "import it in parts" in refusal(db, "copybook", filled + "\n")
    db.write("HALF", "\n" * (9 * 1024 * 1024))
    assert "16 MiB. Import it in parts" in refusal(db, "copybook", cobol("COPY HALF.") * 2)
    load(db, "copybook", filled)
    assert len(places(db)) == 2


def test_the_limit_of_levels(db):
    groups = [f"{level:02} G{level}." for level in range(1, 49)]
    assert "line 50: There is no level 50. Number" in refusal(
        db, "copybook", cobol(*groups, "49 G.", "50 A PIC X."))
    load(db, "copybook", cobol(*groups, "49 A PIC X."))
    assert places(db) == [("a", 0, 1)]


REFERENCES = {
    "copybook": (lambda target: cobol(f"COPY {target}."), cobol("05 A PIC X.")),
    "dds": (lambda target: dds("R", kind="R") + dds("A", ref=True, keywords=f"REFFLD(A {target})"),
            dds("R", kind="R") + dds("A", 1)),
}


@pytest.mark.parametrize("kind", REFERENCES)
def test_the_limit_of_references(db, kind):
    refer, last = REFERENCES[kind]
    for depth in range(17):
        db.write(f"M{depth}", refer(f"M{depth + 1}") if depth < 16 else last)
    assert "nested more than 16 deep. " in refusal(db, kind, refer("M0"))
    load(db, kind, refer("M1"))
    assert places(db) == [("a", 0, 1)]
    db.write("M3", refer("M1"))
    assert "is circular" in refusal(db, kind, refer("M1"))


def test_copies_that_multiply_are_refused(db):
    for depth in range(15):
        db.write(f"M{depth}", cobol(f"COPY M{depth + 1}.") * 10 if depth < 14 else "")
    assert "more than 1000 sources" in refusal(db, "copybook", cobol("COPY M0."))


FIELDS = {
    "cards": ("", lambda n: h_card(f"F{n}", "C", 1)),
    "dds": (dds("R", kind="R"), lambda n: dds(f"F{n}", 1)),
    "dspffd": (csv(CSV[:1]), lambda n: f"T,F{n},A,{n + 1},1,0,0,N,37,\n"),
    "copybook": ("", lambda n: cobol(f"05 F{n} PIC X.")),
}


@pytest.mark.parametrize("kind", FIELDS)
def test_the_limit_of_columns(db, kind):
    start, field = FIELDS[kind]
    layout = start + "".join(map(field, range(1600)))
    assert "Import the record in parts" in refusal(db, kind, layout + field(1600))
    assert "With the journal's header" in refusal(db, kind, layout, format="journal",
                                                  outfilfmt="*TYPE3")
    load(db, kind, layout, b"\xc1" * 1600)
    assert db.rows("SELECT * FROM t") == [("A",) * 1600]


def test_tables_are_created_as_by_any_wrapper(db):
    for name in "AB":
        db.write(f"{name}.cpy", cobol("05 A PIC X."))
    db.execute("""
        CREATE SCHEMA "Other"; CREATE TABLE seen (what text);
        CREATE FUNCTION note() RETURNS event_trigger LANGUAGE plpgsql AS $$ BEGIN
            INSERT INTO seen SELECT tg_tag || ': ' || object_identity
            FROM pg_event_trigger_ddl_commands(); END $$;
        CREATE EVENT TRIGGER note ON ddl_command_end EXECUTE FUNCTION note()""")
    importing = statement("copybook", db.folder / "*.cpy").replace("INTO public", 'INTO "Other"')
    assert db.connect(db.role("pg_read_server_files")).error(importing).sqlstate == "42501"
    db.execute(importing)
    assert db.column("SELECT DISTINCT what FROM seen ORDER BY 1") == [
        f'IMPORT FOREIGN SCHEMA: "Other".{name}' for name in "ab"]
    db.execute('DROP FOREIGN TABLE "Other".a')
    error = db.error(importing)
    assert (error.sqlstate, error.context) == ("42P07", 'importing foreign table "b"')
    assert db.value("""SELECT to_regclass('"Other".a')""") is None
