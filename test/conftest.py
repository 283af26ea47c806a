"""The fixtures that docs/development.md describes."""

import os
import re

import pytest

from support import ROOT
from support.cluster import Cluster, Stage
from support.database import Database

# A test can pass though a backend has crashed or leaked; only the server's log shows it.
TROUBLE = re.compile(r"\) was terminated by signal|PANIC:|TRAP:|WARNING: .*(leak|was not closed)"
                     r"|runtime error:|AddressSanitizer|VALGRIND-ERROR")


@pytest.fixture(scope="session")
def stage():
    with Stage() as made:
        yield made


@pytest.fixture(scope="session")
def shared_cluster(stage):
    made = Cluster(stage)
    yield made
    made.stop()


@pytest.fixture
def cluster(shared_cluster):
    """The cluster that tests share. Trouble in its log fails the test."""
    with open(shared_cluster.log, errors="replace") as log:
        log.seek(0, os.SEEK_END)
        yield shared_cluster
        written = log.read()
    trouble = TROUBLE.search(written)
    assert not trouble, written[max(trouble.start() - 3000, 0):trouble.end() + 5000]


@pytest.fixture
def new_cluster(stage):
    """Makes clusters that are the test's own, to crash or configure; see Cluster."""
    made = []

    def create(settings=None, **options):
        made.append(Cluster(stage, settings, **options))
        return made[-1]

    yield create
    for each in made:
        each.close()


@pytest.fixture
def new_db(cluster):
    """Makes more databases: in another encoding, or in a cluster from new_cluster."""
    made = []

    def create(home=cluster, encoding="UTF8"):
        made.append(Database(home, encoding))
        return made[-1]

    yield create
    for each in made:
        if each.cluster is cluster:
            each.drop()
        else:
            each.disconnect()


@pytest.fixture
def db(new_db):
    return new_db()


@pytest.fixture(scope="session")
def public_data():
    """The folder of files that others have published. The test is skipped without it."""
    folder = ROOT.parent / "shared/data"
    if not folder.is_dir():
        pytest.skip("there is no ../shared/data beside the checkout")
    return folder
