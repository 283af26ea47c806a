"""The throw-away cluster keeps its promises."""

import os
import signal
import subprocess
from pathlib import Path

from support import ROOT


def test_the_server_loads_the_staged_library(db):
    db.execute("SELECT obs_version()")
    maps = db.value("SELECT pg_read_file('/proc/self/maps')").splitlines()
    (library,) = {line.split()[-1] for line in maps if line.endswith("obs_fdw.so")}
    assert Path(library).is_relative_to(db.cluster.stage.folder.resolve())
    assert db.value("SHOW listen_addresses") == ""


def test_a_role_has_only_what_it_is_given(db):
    path = db.write("sub/a.dat", b"\0\xff")
    copy = f"CREATE TEMP TABLE t (a int); COPY t TO '{path}.out'"
    assert db.value("SELECT pg_read_binary_file(%s)", str(path)) == b"\0\xff"
    assert db.connect(db.role()).error(copy).sqlstate == "42501"
    db.psql(copy, user=db.role("pg_write_server_files"))
    assert Path(f"{path}.out").exists()


def test_a_private_cluster_restarts_with_its_data(new_cluster, new_db):
    db = new_db(new_cluster({"work_mem": "77kB"}), encoding="LATIN1")
    db.execute("CREATE TABLE t AS SELECT 'é' AS a")
    db.cluster.stop("immediate")
    db.cluster.start()
    db.reconnect()
    assert db.rows("SELECT octet_length(a), current_setting('work_mem') FROM t") == [(1, "77kB")]


def test_nothing_is_left_after_kill_9():
    script = 'echo "at $PGHOST"; read -r _'
    with subprocess.Popen([ROOT / "test/with-cluster", "sh", "-c", script], text=True,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as runner:
        folder = Path(next(line for line in runner.stdout if line.startswith("at "))[3:-1])
        postmaster = int((folder / "data/postmaster.pid").read_text().split()[0])
        os.kill(runner.pid, signal.SIGKILL)
        runner.communicate()  # the janitor holds the pipe until it is done
    assert not folder.parent.exists()
    assert not Path(f"/proc/{postmaster}/cwd").exists()
