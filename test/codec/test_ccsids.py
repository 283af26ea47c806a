"""CCSIDs that are halves of others, that are often misnamed, or that store text backwards."""

import pytest

SHALOM = "\u05e9\u05dc\u05d5\u05dd"


def field(db, data, syntax="C", length=None, **options):
    return db.table("t", [("s", "text", {"syntax": syntax, "length": length or len(data),
                                         **options})], data, format="plain", writable=True)


def test_visual_text_warns_until_its_order_is_given(db):
    data = bytes.fromhex("55465469")
    field(db, data * 3, length=4, ccsid=424)
    assert db.column("SELECT s FROM t") == [SHALOM[::-1]] * 3
    assert ["text_order" in notice for notice in db.notices] == [True]

    db.notices.clear()
    field(db, data, ccsid=424, text_order="stored")
    assert db.value("SELECT s FROM t") == SHALOM[::-1]
    field(db, data, ccsid=424, text_order="visual")
    assert db.column("SELECT s FROM t WHERE s = %s", SHALOM) == [SHALOM]
    assert db.notices == []


@pytest.mark.parametrize("ccsid, logical, visual", [
    (424, "123 " + SHALOM, "F1F2F3 40 55465469"),
    (424, "AB (\u05d5\u05dd) C", "C1C240 4D55465D 40C3"),
    # Initial meem, medial hah, medial meem, dal
    (420, "\u0645\u062d\u0645\u062f", "73 BC 70 BC"),
    # Seen, the ligature of lam and alef, meem
    (420, "\u0633\u0644\u0627\u0645", "BB B9 78")])
def test_visual_text_is_written_and_read(db, ccsid, logical, visual):
    path = field(db, b"", length=10, ccsid=ccsid, text_order="visual")
    db.execute("INSERT INTO t VALUES (%s)", logical)
    assert path.read_bytes() == bytes.fromhex(visual).ljust(10, b"\x40")
    assert db.value("SELECT s FROM t") == logical


def test_text_that_visual_order_cannot_keep_is_refused(db):
    field(db, b"", length=10, ccsid=424, text_order="visual")
    assert "another order" in db.error("INSERT INTO t VALUES (%s)", SHALOM + " 123").message_primary


@pytest.mark.parametrize("page, data, ibm, windows", [(932, b"\x88\xb1", "鰺", "鯵"),
                                                      (949, b"\x8c\x63", None, "똠")])
def test_cp_spellings_warn_and_windows_ones_work(db, page, data, ibm, windows):
    field(db, data, ccsid=f"cp{page}", invalid_text="replace")
    db.notices.clear()
    assert db.value("SELECT s FROM t") != windows
    assert [f"windows-{page}" in notice for notice in db.notices] == [True]
    assert ibm is None or db.value("SELECT s FROM t") == ibm

    db.notices.clear()
    path = field(db, b"", length=2, ccsid=f"windows-{page}")
    db.execute("INSERT INTO t VALUES (%s)", windows)
    assert (path.read_bytes(), db.value("SELECT s FROM t"), db.notices) == (data, windows, [])


@pytest.mark.parametrize("ccsid", [300, 834, 835, 837, 4396, 4930, 4933, 930])
@pytest.mark.parametrize("data", ["4040 0FC1 C2C3", "0E0E 4040 0E0F"])
def test_graphic_text_has_no_shifts(db, ccsid, data):
    field(db, bytes.fromhex(data), "graphic", ccsid=ccsid)
    assert "invalid character" in db.error("SELECT s FROM t").message_primary
    db.execute("ALTER FOREIGN TABLE t OPTIONS (invalid_text 'replace')")
    value = db.value("SELECT s FROM t")
    assert len(value) == 3 and "\ufffd" in value


@pytest.mark.parametrize("ccsid", [1027, 833, 836, 28709, 13121, 13124])
def test_single_byte_halves_have_no_shifts(db, ccsid):
    field(db, bytes.fromhex("C1C2F140"), ccsid=ccsid)
    assert db.value("SELECT s FROM t") == "AB1"
    assert db.error("INSERT INTO t VALUES ('日')").sqlstate == "22P05"
    field(db, bytes.fromhex("0E45620F"), ccsid=ccsid)
    assert "invalid character" in db.error("SELECT s FROM t").message_primary


@pytest.mark.parametrize("ccsid, syntax, data", [
    (61952, "graphic", SHALOM.encode("utf-16-be")), (62211, "C", bytes.fromhex("69544655")),
    (62235, "C", bytes.fromhex("69544655"))])
def test_logical_ccsids(db, ccsid, syntax, data):
    field(db, data, syntax, ccsid=ccsid)
    assert (db.value("SELECT s FROM t"), db.notices) == (SHALOM, [])


@pytest.mark.parametrize("encoding, read", [("EUC_JP", "\uff0d\uff5e"), ("UTF8", "\u2212\u301c")])
def test_both_spellings_of_japanese_characters(new_db, encoding, read):
    db = new_db(encoding=encoding)
    data = bytes.fromhex("0E 4260 43A1 0F")
    path = field(db, data, ccsid=939)
    assert db.value("SELECT s FROM t") == read
    assert db.value("INSERT INTO t VALUES (%s) RETURNING s", "\uff0d\uff5e") == read
    assert path.read_bytes() == data * 2
