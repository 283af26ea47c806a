"""DDS and DSPFFD as they come off an IBM i: national names, whole libraries and source members."""

from decimal import Decimal

import pytest

from support.layouts import (cobol, columns, dds, h_card, load, places, records, refusal,
                             source_member, statement, table_options, told)
from support.legacy_bytes import text
from support.outfile import Entry, Outfile

RECORD = dds("REC", kind="R")
HEADINGS = "WHFILE,WHFTYP,WHNAME,WHFLDE,WHFOBO,WHFLDB,WHFLDT,WHFLDP,WHCSID,WHVARL,WHALIS,WHALI2\n"


def row(file="T", field="A", position=1, length=1, letter="A", ccsid=37, file_type="P",
        record="REC", name=""):
    return (f"{file},{file_type},{record},{field},{position},{length},{letter},0,{ccsid},N,"
            f"{name[:30]},{name}\n")


def load_journal(db, layout, joobj, kind="dspffd", **options):
    """The names of the entries are in CCSID 37, where $, # and @ are X'5B', X'7B' and X'7C'."""
    form = Outfile(3)
    load(db, kind, layout, form.build([Entry("R PT", b"\xc1", joobj=joobj, jolib="LIB$"),
                                       Entry("R PT", b"\xc2", joobj="OTHER")]),
         **form.options, **options)


@pytest.mark.parametrize("name, tag, options, joobj, shown", [
    ("PAY£1", 285, {}, "PAY$1", "PAY£1"),
    ("PAY£1", 297, {}, "PAY#1", "PAY£1"),
    ("LØNÆÅ", 277, {}, "L@N#$", "LØNÆÅ"),
    ("PAY$1", 285, {}, "PAY$1", "PAY$1"),
    ("PAY£1", 285, {"ccsid": 37}, "PAY$1", "PAY$1"),
    ("PAY§1", 273, {"ccsid": 1208}, "PAY@1", "PAY@1"),
    ("PAY$1", 37, {"ccsid": 285}, "PAY$1", "PAY£1"),
    ("PAY#1", 285, {"library": "LIB£"}, "PAY#1", "PAY#1"),
    ("OLD", 285, {"object": "pay£1"}, "PAY$1", "PAY£1"),
    ('"""pay£"""', 285, {}, '"pay$"', '"pay£"'),
])
def test_a_journal_finds_a_name_with_national_characters(db, name, tag, options, joobj, shown):
    load_journal(db, HEADINGS + row(name, ccsid=tag), joobj, **options)
    assert "WARNING" not in told(db)
    assert db.rows("SELECT joobj, a FROM t") == [(shown, "A")]


def test_a_journal_finds_a_dds_file_with_national_characters(db):
    form = Outfile(3)
    layout = db.write("PAY£1.PF", dds(keywords="CCSID(285)") + RECORD + dds("A", 1))
    data = db.write("j", form.build([Entry("R PT", b"\xc1", joobj="PAY$1")]))
    db.execute(statement("dds", layout, filename=data, **form.options))
    assert db.column("SELECT a FROM pay£1") == ["A"]
    db.execute("CREATE TABLE target (a text PRIMARY KEY)")
    db.execute("SELECT obs_journal_apply('pay£1', 'target')")
    assert db.column("TABLE target") == ["A"]


def test_a_name_that_no_entry_can_have(db):
    load_journal(db, HEADINGS + row("PAY£1", letter="S", ccsid=65535), "PAY$1")
    assert "PAY£1 is no system name in CCSID 37, so no entry will have it" in told(db)
    for name in ("日本", "A/B", "*ALL"):
        assert "Set the option object" in refusal(db, "dspffd", HEADINGS + row(name),
                                                  **Outfile(3).options)


def test_fields_that_keep_their_own_ccsid_are_named(db):
    layout = (RECORD + dds("PLAIN", 1) + dds("OWN", 1, keywords="CCSID(273)")
              + dds("SAME", 1, keywords="CCSID(500)") + dds("RAW", 1, keywords="CCSID(65535)"))
    load(db, "dds", layout, b"\x4a" * 4, ccsid=500)
    assert records(db) == [{"plain": "[", "own": "Ä", "same": "[", "raw": b"\x4a"}]
    assert "keep their own CCSID from the layout: own, raw." in db.notices[-1]
    assert db.notices[-1].startswith("NOTICE")
    load(db, "dds", layout)
    assert "keep their own" not in told(db)
    load(db, "dspffd", HEADINGS + row(), ccsid=273)
    assert "from the layout: a." in told(db)


LONG = "CUSTOMER_DELIVERY_ADDRESS_LINE_"


def test_long_names(db):
    layout = HEADINGS + "".join(row(field=f"F{n}", position=n, name=name) for n, name in enumerate(
        [LONG + "ONE", LONG + "TWO", "SHORT", ""], 1))
    load(db, "dspffd", layout)
    assert list(columns(db)) == [LONG[:30].lower(), LONG[:30].lower() + "_2", "short", "f4"]
    assert db.notices[-1].startswith("NOTICE") and "set the option long_names" in db.notices[-1]
    load(db, "dspffd", layout, text("ABCD", 4), long_names=True, match=f"{LONG}TWO=B")
    assert records(db) == [{LONG.lower() + "one": "A", LONG.lower() + "two": "B", "short": "C",
                            "f4": "D"}]
    assert told(db) == ""
    assert f"{LONG.lower()}two text" in db.value(
        """SELECT obs_ddl('dspffd', %s, 'legacy', '{"long_names": true}')""", layout)
    load(db, "dspffd", layout.replace("WHALI2", "OTHER"), long_names=True)
    assert "there is no WHALI2 for long_names to take" in told(db)
    for kind, value in (("dspffd", "perhaps"), ("dds", "true")):
        assert 'invalid value for option "long_names"' in db.error(
            statement(kind, "/a", long_names=value)).message_primary


def tables(db):
    return db.column("SELECT ftrelid::regclass::text FROM pg_foreign_table ORDER BY 1")


LIBRARY = HEADINGS + "".join([
    row("BYKEY", file_type="L"),
    row("BOTH", file_type="L", record="ONE"), row("BOTH", file_type="L", record="TWO"),
    row("PART", file_type="L", length=4), row("PART", "B", 2, file_type="L"),
    row("SCREEN", file_type="D", position=0), row("REPORT", file_type="D", letter=" "),
    row("ODD", file_type="L", ccsid=7), row("PAY")])


def test_logical_and_device_files_fail_nothing(db):
    db.execute(statement("dspffd", db.write("ffd.csv", LIBRARY)))
    assert tables(db) == ["bykey", "pay"]
    assert [(notice[:6], notice.split("(table ")[1].split(")")[0], notice.split()[-5])
            for notice in db.notices] == [
        ("NOTICE", "both", "logical"), ("NOTICE", "part", "logical"),
        ("NOTICE", "screen", "device"), ("NOTICE", "report", "device"),
        ("NOTICE", "odd", "logical")]
    assert db.value("SELECT obs_ddl('dspffd', %s, 'legacy')", LIBRARY).count("CREATE") == 2
    assert "(table bad)" in db.error(statement(
        "dspffd", db.write("ffd.csv", LIBRARY + row("BAD", position=0)))).message_detail


def test_a_logical_file_does_not_take_a_physical_files_name(db):
    load(db, "dspffd", "WHLIB," + HEADINGS + "A," + row(file_type="L") + "B," + row(field="P"))
    assert list(columns(db)) == ["p"]


def test_a_file_that_will_have_no_rows_is_told(db):
    load_journal(db, HEADINGS + row(file_type="L"), "T")
    assert "a journal has changes only under the name of the physical file" in told(db)
    load(db, "dspffd", HEADINGS + row(file_type="D"))
    assert "device file, which stores no records" in told(db)


def test_a_folder_of_dds_with_logical_files(db):
    db.write("PAY.PF", RECORD + dds("A", 1))
    db.write("PAY1.LF", dds("REC", kind="R", keywords="PFILE(PAY)") + dds("A", kind="K"))
    db.execute(statement("dds", db.folder / "*F"))
    assert tables(db) == ["pay"] and "This logical file is left out" in told(db)


def test_alwnull_is_not_inherited(db):
    db.write("BASE", RECORD + dds("A", 1, keywords="ALWNULL"))
    load(db, "dds", RECORD + dds("A", 1, keywords="ALWNULL")
         + dds("B", ref=True, keywords="REFFLD(A)")
         + dds("C", ref=True, keywords="REFFLD(A BASE)")
         + dds("D", ref=True, keywords="REFFLD(A BASE) ALWNULL"))
    assert "a null in a, d reads" in told(db)
    load(db, "dds", dds("REC", kind="R", keywords="FORMAT(BASE)"))
    assert "a null in a reads" in told(db)


@pytest.mark.parametrize("mark", "CX*1§\x1a")
def test_column_6_is_only_documentation(db, mark):
    layout = RECORD + dds("A", 2, keywords="TEXT('x +") + dds(keywords="y')") + dds("B", 1)
    load(db, "dds", "".join(line[:5] + mark + line[6:] for line in layout.splitlines(True)))
    assert places(db) == [("a", 0, 2), ("b", 2, 1)]


@pytest.mark.parametrize("kind, layout, comment", [
    ("dds", "     A*\x17 Blue\n" + RECORD + dds("A", 1, keywords="COLHDG('Gr\x1ae' 'x\x05y')"),
     "Gr\ufffde x y"),
    ("dspffd", HEADINGS.replace("WHALI2", "WHFTXT") + row().rstrip() + "Gr\x1ae\n", "Gr\ufffde"),
    ("copybook", "      * Gr\x1ae\n" + cobol("05 A PIC X VALUE '\x1a'. *> \x07"), None),
    ("cards", "* Gr\x1ae\n" + h_card("A", "C", 1), None)], ids=lambda value: str(value)[:8])
def test_control_characters_in_remarks(db, kind, layout, comment):
    db.execute(db.value("""SELECT obs_ddl(%s, %s, 'legacy', '{"table": "t"}')""", kind, layout))
    assert places(db) == [("a", 0, 1)]
    assert db.value("SELECT col_description('t'::regclass, 1)") == comment


@pytest.mark.parametrize("kind, layout", [
    ("dds", RECORD + dds("A\x1a", 1)), ("dds", RECORD + dds("A", 1, keywords="ALIAS(A\x1aB)")),
    ("dspffd", HEADINGS + row(field="A\x1a")), ("copybook", cobol("01 R.", "05 A\x1a PIC X.")),
    ("cards", "\n" + h_card("A\x1a", "C", 1))], ids=lambda value: value[:8].strip())
def test_control_characters_elsewhere(db, kind, layout):
    assert refusal(db, kind, layout).startswith(
        "line 2: The text holds the control character X'1A'")


# Twenty records of 92 bytes are also a whole number of cards.
SOURCES = {"dds": RECORD + dds("A", 2) + "     A* A remark\n" * 16 + "\n" + dds("B", 1),
           "copybook": "000100 05 A PIC XX.\n" + cobol("05 B PIC X.")}


@pytest.mark.parametrize("kind", SOURCES)
def test_a_source_member_sent_in_binary(db, kind):
    member = source_member(SOURCES[kind])
    lines = [member[at:at + 92].rstrip(b"\x40") for at in range(0, len(member), 92)]
    for stored, ccsid in ((member, 37), (source_member(SOURCES[kind], 112), 37),
                          (member + b"\x25", 37), (member.replace(
                              "A re".encode("cp037"), b"\x25\x26\x3f\x22"), 37),
                          (b"\x15".join(lines), 37), (b"\x25".join(lines).decode("cp037"), 1208)):
        load(db, kind, stored, layout_ccsid=ccsid)
        assert places(db) == [("a", 0, 2), ("b", 2, 1)]
    assert "no whole number of 92-byte records" in refusal(db, kind, member[:-1], layout_ccsid=37)
    assert "layout_ccsid" in refusal(db, kind, member)


def test_a_referenced_source_member_of_one_record(db):
    db.write("ONE.MBR", source_member(cobol("05 A PIC X.")))
    load(db, "copybook", source_member(cobol("01 R.", "COPY ONE.")), layout_ccsid=37)
    assert places(db) == [("a", 0, 1)]


def test_decimals_by_reference(db):
    amount = RECORD + dds("AMT", 5, "P", 2)
    load(db, "dds", amount + dds("RATE", "+2", "", "+2", "REFFLD(AMT *SRC)", ref=True)
         + dds("LESS", "", "S", "-1", "REFFLD(RATE *SRC)", ref=True),
         bytes.fromhex("12345C 1234567C") + text("1234567", 7))
    assert records(db) == [{"amt": Decimal("123.45"), "rate": Decimal("123.4567"),
                            "less": Decimal("1234.567")}]
    for line, why in ((dds("B", "", "", "-3", "REFFLD(AMT)", ref=True), "B takes 3 decimals away"),
                      (dds("B", "", "", "+4", "REFFLD(AMT)", ref=True), "B cannot have type P"),
                      (dds("B", "", "A", "+1", "REFFLD(AMT)", ref=True), "B has decimals"),
                      (dds("B", 5, "P", "+1"), "Columns 36-37")):
        assert refusal(db, "dds", amount + line).startswith(f"line 3: {why}")


def test_the_jobs_date_format_points_to_dspffd(db):
    source = RECORD + dds("A", 1) + dds("DAY", "", "L", keywords="DATFMT(*JOB)")
    assert "DSPFFD" in refusal(db, "dds", source)
    db.write("BASE", source)
    load(db, "dds", dds(keywords="REF(BASE)") + RECORD + dds("A", ref=True)
         + dds("DAY", ref=True, keywords="DATFMT(*JUL)"))
    assert table_options(db)["record_length"] == "7"


def test_a_binary_field_of_blanks_in_dds(db):
    load(db, "dds", RECORD + dds("A", 4, "B", 0), b"\x40\x40", blank_decimal="null")
    assert db.value("SELECT a FROM t") == 16448 and "WARNING" in told(db)


def test_digits_past_the_microsecond_are_told(db):
    stamp = "2024-02-29-23.59.59.123456789012"
    load(db, "dspffd", HEADINGS + row(length=32, letter="Z"), text(stamp, 32))
    assert "so the rest are lost in a" in told(db)
    db.execute("ALTER FOREIGN TABLE t ALTER a TYPE text")
    assert db.value("SELECT a FROM t") == stamp


def test_the_ccsids_of_ibm_i_fields(db):
    load(db, "dds", RECORD + dds("A", 1, keywords="CCSID(1027)")
         + dds("B", 1, "G", keywords="CCSID(61952)"), b"\xc1\x65\xe5")
    assert records(db) == [{"a": "A", "b": "日"}]
    assert "odd length" in refusal(db, "dds", RECORD + dds("A", 3, keywords="CCSID(1200)"))


@pytest.mark.parametrize("kind, layout, cure", [
    ("dspffd", HEADINGS + row(position=2), "OPTIONS (field_number '2')"),
    ("cards", h_card("A", "B", 2, semantic="D"), "TYPE integer")], ids=["gap", "day count"])
def test_a_journal_table_that_still_needs_an_option(db, kind, layout, cure):
    load(db, kind, layout, b"", **Outfile(3).options)
    assert "The table cannot be read yet" in told(db) and db.error("TABLE t")
    db.execute(f"ALTER FOREIGN TABLE t ALTER a {cure}")
    assert records(db) == []
