"""Runs each file of sql/ through pg_regress, as "make installcheck" does."""

import shutil
import subprocess
from pathlib import Path

import pytest

from support import ROOT
from support.cluster import pg_config


@pytest.mark.parametrize("name", sorted(path.stem for path in ROOT.glob("sql/*.sql")))
def test_regress(cluster, tmp_path, name):
    program = Path(pg_config("pgxs")).parents[1] / "test/regress/pg_regress"
    done = subprocess.run(
        [program, f"--bindir={cluster.stage.bindir}", f"--outputdir={tmp_path}",
         "--encoding=UTF8", "--no-locale", "--dbname=contrib_regression", name],
        cwd=ROOT, env=cluster.environment(), capture_output=True, text=True)
    shutil.copytree(tmp_path / "results", ROOT / "results", dirs_exist_ok=True)
    if done.returncode != 0:
        diffs = "".join(path.read_text(errors="replace") for path in tmp_path.glob("*.diffs"))
        pytest.fail(f"see results/{name}.out\n{diffs or done.stdout + done.stderr}", pytrace=False)
