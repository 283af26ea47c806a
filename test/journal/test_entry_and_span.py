"""The options entry, valid_after and valid_through, in scans and imports."""

import pytest

from support.columns import char, ebcdic
from support.layouts import load, places, refusal
from support.outfile import Entry, Outfile, every_form
from support.replaying import COLUMNS, entry, journal
from support.syncing import at

AUDIT = [Entry("T AF", ebcdic("A", "PAYROLL   ", "HR        ", "later fields")), Entry("C CM"),
         Entry("T PW", ebcdic("P", "QSECOFR   ")), Entry("U AF", b"?"),
         Entry("E EA", ebcdic("1", "NEXT      "), joobj="COUNTER")]
FIELDS = [char("subtype", 1), char("name", 10)]


@pytest.mark.parametrize("batches", ["on", "off"])
@pytest.mark.parametrize("form", every_form(), ids=repr)
def test_only_those_entries_are_rows(db, form, batches):
    db.execute(f"SET obs_fdw.enable_batch_decoders = {batches}")
    db.table("j", [("entry_description", "text"), *FIELDS], form.build(AUDIT), **form.options,
             entry="t af")
    assert db.rows("TABLE j") == [("audit: authority failure", "A", "PAYROLL")]
    assert db.rows("SELECT * FROM obs_check('j')") == [] and not db.notices


def test_data_that_is_too_short_is_bad(db):
    journal(db, AUDIT, Outfile(5), [*FIELDS, char("library", 10)], object=None, entry="T PW")
    assert db.column("SELECT column_name FROM obs_check('j')") == ["library"]
    assert "option entry" in db.error("SELECT obs_journal_changes(NULL::j)").message_primary


def test_image_columns_that_can_have_no_value(db):
    journal(db, AUDIT, columns=FIELDS, object="COUNTER")
    assert set(db.rows("TABLE j")) == {(None, None)} and "option entry" in db.notices.pop()
    db.execute("ALTER FOREIGN TABLE j OPTIONS (ADD entry 'E EA')")
    assert db.rows("TABLE j") == [("1", "NEXT")] and not db.notices


@pytest.mark.parametrize("option, value", [("entry", "T"), ("entry", "T AFX"), ("entry", "1 AF"),
                                           ("valid_after", "now"), ("valid_after", "01/02/2024"),
                                           ("valid_through", "2024-03-01 09:00:00+02")])
def test_bad_values(db, option, value):
    assert db.error(f"CREATE FOREIGN TABLE j () SERVER legacy OPTIONS ({option} '{value}')"
                    ).sqlstate == "22023"


@pytest.mark.parametrize("form", [Outfile(1, 20), Outfile(3), Outfile(5)], ids=repr)
def test_entries_outside_the_span_are_not_judged(db, form):
    bad = Entry("R PT", b"\xff" * 3)
    journal(db, [bad, Entry("C CM"), entry("PT", 1, (1, "A", 1)), entry("PT", 2, (2, "B", 2)), bad],
            form,
            [("joseqn", "bigint"), *COLUMNS], valid_after=at(2), valid_through=at(4))
    assert db.rows("SELECT joseqn, id FROM j") == [(2, None), (3, 1), (4, 2)]
    assert db.column("SELECT sequence FROM obs_journal_changes(NULL::j)") == [3, 4]


def model(name):
    fields = [("AFENTL", 1, 5, "S", 5), ("AFREST", 6, 604, "A", 0), ("AFETYP", 610, 1, "A", 0),
              ("AFONAM", 611, 10, "A", 0)]
    heading = "WHFILE,WHRLEN,WHFLDE,WHFOBO,WHFLDB,WHFLDT,WHFLDD,WHFLDP,WHCSID,WHFMT,WHVARL\n"
    return heading + "".join(
        f"{name},620,{field},{position},{size},{letter},{digits},0,37,,N\n"
        for field, position, size, letter, digits in fields)


@pytest.mark.parametrize("name", ["QASYAFJ5", "MYCOPY"])
def test_a_model_file_loses_its_header(db, name):
    form = Outfile(5, "*CALC", 3)
    load(db, "dspffd", model(name), form.build(AUDIT), **form.options, entry="T AF")
    assert places(db) == [("afetyp", 0, 1), ("afonam", 1, 10)]
    assert db.rows("SELECT joseqn, afonam FROM t") == [(1, "PAYROLL")]
    assert "*TYPE4" in refusal(db, "dspffd", model(name), **Outfile(4).options, entry="T AF")
