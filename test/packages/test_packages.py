"""Each way of getting the extension gives one on which the README's first example runs.

Each is installed under a scratch copy of the server, not into the machine's own.
"""

import json
import shutil
import zipfile

import pytest

from support import ROOT
from support.cluster import Cluster, Stage, give_to_server, make, run
from support.database import Database
from support.pages import complaints, examples

pytestmark = pytest.mark.packaging


def run_first_example(stage, folder):
    """Runs the folder's README, on its sample files, as far as the first output that it shows."""
    db = Database(Cluster(stage))
    shutil.copytree(folder / "examples", db.folder, dirs_exist_ok=True)
    give_to_server(db.folder)
    found = examples((folder / "README.md").read_text())
    shown = [n for n, example in enumerate(found) if example.output]
    assert shown, "the README shows the output of no example"
    assert complaints(db, found[:shown[0] + 1]) == []
    return db


def built_from(folder):
    make(folder=folder)
    return Stage(lambda tree: make("install", f"DESTDIR={tree}", folder=folder))


def test_a_clone(tmp_path):
    run(["git", "clone", "--quiet", ROOT, tmp_path])
    with built_from(tmp_path) as stage:
        db = run_first_example(stage, tmp_path)
        run(["make", "installcheck"], cwd=tmp_path, env=db.cluster.environment())


def test_the_pgxn_archive(tmp_path):
    make("dist", f"PACKAGES={tmp_path}")
    (archive,) = tmp_path.glob("*.zip")
    with zipfile.ZipFile(archive) as opened:
        opened.extractall(tmp_path)
    folder = tmp_path / archive.stem
    meta = json.loads((folder / "META.json").read_text())
    provided = meta["provides"]["obs_fdw"]
    assert archive.stem == f"{meta['name']}-{meta['version']}"
    assert (folder / provided["file"]).is_file() and (folder / provided["docfile"]).is_file()
    with built_from(folder) as stage:
        db = run_first_example(stage, folder)
        assert db.value("SELECT obs_version()") == meta["version"] == provided["version"]


def test_the_debian_package(tmp_path):
    make("deb", f"PACKAGES={tmp_path}")
    (package,) = tmp_path.glob("*.deb")
    depends = run(["dpkg-deb", "--field", package, "Depends"])
    assert "postgresql-1" in depends and "libicu" in depends
    run(["apt-get", "install", "--simulate", package])
    with Stage(lambda tree: run(["dpkg-deb", "--extract", package, tree])) as stage:
        (doc,) = stage.folder.glob("tree/usr/share/doc/*")
        run_first_example(stage, doc)
