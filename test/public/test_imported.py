"""Published layouts, imported unedited, give their publishers' values and offsets."""

from decimal import Decimal

import pytest

from support.layouts import columns, load, places, records, statement, table_options, told
from support.published import aws_rows, carddemo_rows, cobrix_places, cobrix_rows, float_bits


@pytest.fixture
def read(db, public_data):
    """Imports a folder's copybook as t, on its data. Returns the folder."""
    def folder(name, **options):
        path = public_data / name
        load(db, "copybook", (path / "layout.cpy").read_bytes(), (path / "data.bin").read_bytes(),
             **options)
        return path
    return folder


def as_cobrix_prints(row):
    """It trims text, and prints nothing or a blank for a field that holds none."""
    def shown(value):
        return (value.strip() if isinstance(value, str) else
                [shown(each) for each in value] if isinstance(value, list) else value)
    return {name.upper(): shown(value) for name, value in row.items()}


def check_cobrix(rows, published):
    for row, theirs in zip(map(as_cobrix_prints, rows), published, strict=True):
        assert row == {name: theirs.get(name, "") for name in row}


def check_aws(rows, lines):
    assert lines
    for row, words in zip(rows, lines, strict=True):
        assert row == [word if isinstance(ours, str) else Decimal(word)
                       for ours, word in zip(row, words, strict=True)]


@pytest.mark.parametrize("kind, branch", enumerate(["CLIENT-HEADER", None, "CLIENT-ADDRESS"]))
def test_aws_clients(db, read, kind, branch):
    folder = read("aws-client-multilayout", redefines=branch, match=f"CLIENT-TYPE={kind}")
    check_aws([list(row) for row in db.rows("SELECT * FROM t")],
              [words for words in aws_rows(folder) if words[1] == str(kind)])


def test_aws_varying_records(db, read):
    folder = read("aws-cobvbfm2-odo-rdw", record_format="rdw")
    check_aws([[*row[:3], *(value for pair in zip(*row[3:], strict=True) for value in pair)]
               for row in db.rows("SELECT * FROM t")], aws_rows(folder))


@pytest.mark.parametrize("name, count", [("carddemo-acctdata", 50), ("carddemo-dalytran", 300)])
def test_carddemo(db, read, name, count):
    published = carddemo_rows(read(name), [
        (column["type"], int(column["length"]), int(column.get("decimals", 0)))
        for column in columns(db).values()])
    if count == 50:
        published[48][10] = "ZEROAPR"  # the publisher's two files differ here
    assert len(published) == count
    assert [list(row) for row in db.rows("SELECT * FROM t")] == published


def test_cobrix_tables_at_full_size(db, read):
    folder = read("cobrix-test1-odo-fixed", odo="fixed")
    check_cobrix(records(db), cobrix_rows(folder))


def test_cobrix_header_and_trailer(db, read):
    folder = read("cobrix-test13a-header-trailer", header_bytes=10, trailer_bytes=12)
    check_cobrix(sorted(records(db), key=lambda row: (row["company_id"], row["amount"])),
                 cobrix_rows(folder))


@pytest.mark.parametrize("wanted, branch", [
    ({"SEGMENT_ID": "P"}, "CONTACTS"), ({"SEGMENT_ID": "C", "TAXPAYER_TYPE": "A"}, None),
    ({"SEGMENT_ID": "C", "TAXPAYER_TYPE": "N"}, "TAXPAYER-NUM")])
def test_cobrix_segments(db, read, wanted, branch):
    folder = read("cobrix-test5-rdw-le", record_format="rdw", rdw_byte_order="little",
                  rdw_includes_self=False, redefines=branch,
                  match=";".join(map("=".join, wanted.items())))
    published = [row for row in cobrix_rows(folder) if row.items() >= wanted.items()]
    assert len(published) >= 5
    check_cobrix(records(db)[:len(published)], published)


def test_cobrix_all_types(db, read):
    folder = read("cobrix-test6-all-types", float_format="ieee")
    assert [(name.upper(), *place) for name, *place in places(db)] == cobrix_places(folder)
    assert told(db).count("is text: the editing of") == 4
    for row, theirs in zip(map(as_cobrix_prints, records(db)), cobrix_rows(folder), strict=True):
        for name, length in (("FLOAT_01", 4), ("DOUBLE_01", 8)):
            assert float_bits(row.pop(name), length) == float_bits(theirs.pop(name), length)
        for number in (3, 4, 5, 6):  # S9(3).99 is Cobrix's own, and stays text
            del row[f"NUM_STR_EDEC0{number}"], theirs[f"NUM_STR_EDEC0{number}"]
        assert row == theirs


def test_cobrix_fillers(db, read):
    folder = read("cobrix-test7-fillers", redefines="all")
    published = {name: place for name, *place in cobrix_places(folder)}
    published["ADDRESS"][1] = 25  # Cobrix gives it the length of its longer redefinition
    assert len(places(db)) == 8 and table_options(db)["record_length"] == "60"
    assert all(published[name.upper()] == place for name, *place in places(db))
    read(folder.name, redefines="CONTACT_PERSON")  # Cobrix prints no branch called FILLER
    check_cobrix(sorted(records(db), key=lambda row: row["amount"])[:100], cobrix_rows(folder))


def test_ibm_dds(db, public_data):
    folder = db.copy(public_data / "ibmi-dds")
    db.execute(statement("dds", folder / "*.[Pp][Ff]"))
    assert db.value("SELECT count(*) FROM pg_foreign_table") == 11
    # Worked out from ARTICLE and the SAMREF fields that it names.
    assert [(column["type"], int(column["length"]))
            for column in columns(db, "article").values()] == [
        ("text", 6), ("text", 50), *[("numeric(7,2)", 4)] * 2, ("text", 3), *[("integer", 3)] * 4,
        ("text", 1), ("date", 10), ("timestamp without time zone", 26), ("text", 11), ("text", 1)]


def test_aws_clients_in_one_statement(db, read):
    folder = read("aws-client-multilayout", type_field="CLIENT-TYPE", strip_prefix="CLIENT-",
                  record_types="CLIENT-HEADER=0; CLIENT-MAIN=1; CLIENT-ADDRESS=2",
                  parents="CLIENT-ADDRESS=CLIENT-MAIN(CLIENT-NAME)")
    for kind, (table, added) in enumerate([("t_header", 1), ("t_main", 1), ("t_address", 3)]):
        check_aws([list(row[:-added]) for row in db.rows(f"TABLE {table}")],
                  [words for words in aws_rows(folder) if words[1] == str(kind)])
    assert db.rows("SELECT id, name, parent_record FROM t_address") == db.rows(
        "SELECT id, name, record_number FROM t_main")


def test_cobrix_segments_in_one_statement(db, read):
    folder = read("cobrix-test5-rdw-le", record_format="rdw", rdw_byte_order="little",
                  rdw_includes_self=False, type_field="SEGMENT-ID",
                  parents="CONTACTS=STATIC-DETAILS",
                  record_types="STATIC-DETAILS=C; CONTACTS=P", redefines="all",
                  columns="""taxpayer_str text OPTIONS (only_if 'taxpayer_type=A'),
                             taxpayer_num bigint OPTIONS (only_if 'taxpayer_type=N')""")
    for table, kind in (("t_static_details", "C"), ("t_contacts", "P")):
        published = [row for row in cobrix_rows(folder) if row["SEGMENT_ID"] == kind]
        ours = [{name: value for name, value in row.items()
                 if value is not None and not name.endswith(("record_number", "parent_record"))}
                for row in records(db, table)]
        assert len(published) >= 10
        check_cobrix(ours[:len(published)], published)
    assert db.value("SELECT bool_and(c.company_id = p.company_id) FROM t_contacts c "
                    "LEFT JOIN t_static_details p ON p.record_number = c.parent_record")


@pytest.mark.parametrize("name", ["carddemo-acctdata", "carddemo-dalytran"])
def test_carddemo_writes_back_byte_for_byte(db, read, name):
    folder = read(name, fillers="keep", writable=True, null_fill="blanks",
                  columns='''"*_date" date''')
    db.execute("CREATE TABLE kept AS TABLE t; TRUNCATE t; INSERT INTO t TABLE kept")
    assert (db.folder / "t.dat").read_bytes() == (folder / "data.bin").read_bytes()
