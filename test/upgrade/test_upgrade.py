"""A database that release 1.0 made gives the same answers with today's library.

The release is built from its commit, and makes the database. Its answers are the expected ones.
"""

import shutil
import subprocess

import pytest

from support import ROOT
from support.cluster import Cluster, Stage, make
from support.database import Database
from support.outfile import Entry, Outfile
from support.legacy_bytes import binary, text
from tables_of_1_0 import make_database, option_names

RELEASE_1_0 = "6b77ea5"

MEMBERS = """
    SELECT pg_describe_object(classid, objid, 0),
           CASE classid WHEN 'pg_proc'::regclass THEN pg_get_functiondef(objid) END,
           (SELECT proacl FROM pg_proc WHERE classid = 'pg_proc'::regclass AND oid = objid)::text
    FROM pg_depend WHERE deptype = 'e'
      AND refobjid = (SELECT oid FROM pg_extension WHERE extname = 'obs_fdw') ORDER BY 1"""


@pytest.fixture(scope="module")
def old_source(tmp_path_factory):
    archive = subprocess.run(["git", "archive", RELEASE_1_0], cwd=ROOT, capture_output=True)
    if archive.returncode != 0:
        pytest.skip("this copy of the source does not have the history of release 1.0")
    folder = tmp_path_factory.mktemp("release")
    subprocess.run(["tar", "-xf", "-"], cwd=folder, input=archive.stdout, check=True)
    return folder


def answers(db):
    """What each table and view gives, and what a write and the next night's replay do."""
    names = db.column("SELECT relname FROM pg_class WHERE relnamespace = 'public'::regnamespace "
                      "AND relkind IN ('f', 'v', 'r') AND relname <> 'only_layout' ORDER BY 1")
    db.execute("BEGIN")
    found = {name: db.column(f"SELECT x::text FROM {name} x") for name in names}
    for name in names:
        if name.startswith("written"):
            db.execute(f"INSERT INTO {name} SELECT * FROM {name}")
            found[name, "appended"] = db.column(f"SELECT x::text FROM {name} x")
    found["next night"] = db.rows("SELECT a.* FROM replay_state, obs_journal_apply('journal', "
                                  "'accounts', after_position => replay_state.last_position) a")
    found["replayed"] = db.rows("SELECT * FROM accounts ORDER BY 1")
    db.execute("ROLLBACK")
    return found


def journal_data():
    def row(key, name):
        return binary(key, 4) + text(name, 6)

    return Outfile(5, "*VARLEN 40", 8).build([
        Entry("R PT", row(1, "ANN"), "00", joctrr=1), Entry("C SC", joccid=2),
        Entry("R PT", row(2, "BOB"), "01", joctrr=2, joccid=2), Entry("R PT", row(3, "CY"), "00"),
        Entry("C CM", joccid=2), Entry("R UB", row(1, "ANN"), "00", joctrr=1),
        Entry("R UP", row(1, "ANNE"), "00", joctrr=1)])


def test_a_database_of_1_0_gives_the_same_answers(old_source, stage, new_db):
    def install(tree):
        make("install", "COPT=-O0", f"DESTDIR={tree}", folder=old_source)

    with Stage(install) as old_stage:
        cluster = Cluster(old_stage)
        db = Database(cluster)
        assert db.value("SELECT obs_version()") == "1.0.0"
        make_database(db, journal_data())
        assert option_names(db) == options_of(old_source)
        expected = answers(db)
        assert all(expected.values())
        old_dump = db.client("pg_dump").stdout

        cluster.stop()
        for new in (stage.folder / "tree").rglob("obs_fdw*"):
            if new.is_file():
                shutil.copy(new, old_stage.folder / new.relative_to(stage.folder))
        cluster.start()
        db.reconnect()
        assert db.value("SELECT obs_version()") != "1.0.0"
        assert db.value("SELECT extversion FROM pg_extension WHERE extname = 'obs_fdw'") == "1.0"
        assert answers(db) == expected

        db.execute("ALTER EXTENSION obs_fdw UPDATE")
        assert answers(db) == expected
        fresh = new_db()
        assert db.rows(MEMBERS) == fresh.rows(MEMBERS)
        assert db.value("SELECT extversion FROM pg_extension WHERE extname = 'obs_fdw'") != "1.0"

        for dump in (old_dump, db.client("pg_dump").stdout):
            restored = new_db()
            restored.execute("DROP EXTENSION obs_fdw CASCADE")
            restored.psql(stdin=dump)
            assert answers(restored) == expected
        db.disconnect()


def options_of(source):
    """The names in the release's own table of options."""
    lines = (source / "src/layout/options.c").read_text().splitlines()
    return {line.split('"')[1] for line in lines if line.startswith('\t{"') and "AT(" in line}


def test_the_script_of_1_0_is_unchanged(old_source):
    name = "obs_fdw--1.0.sql"
    assert (ROOT / name).read_bytes() == (old_source / name).read_bytes()
