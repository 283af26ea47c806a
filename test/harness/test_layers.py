"""The check of the layers finds each kind of fault."""

import subprocess

import pytest

from support import ROOT


@pytest.mark.parametrize("files, fault", [
    ({"core/codec/a.c": '"postgres.h"'}, "must need no server"),
    ({"core/codec/a.h": "<utils/elog.h>"}, "must need no server"),
    ({"core/codec/a.c": '"pg/value/b.h"', "pg/value/b.h": "<math.h>"}, "later layer"),
    ({"pg/layout/a.c": '"pg/scan/b.h"', "pg/scan/b.h": '"fmgr.h"'}, "later layer"),
    ({"pg/scan/a.c": '"pg/scan/b.h"', "pg/scan/b.c": '"pg/scan/a.h"', "pg/scan/a.h": "<math.h>",
      "pg/scan/b.h": "<math.h>"}, "circle"),
    ({"pg/new/a.c": "<math.h>"}, "in no layer"),
    ({"pg/scan/a.c": '"core/codec/b.h"', "core/codec/b.h": "<stdint.h>"}, None)])
def test_layers(tmp_path, files, fault):
    for name, header in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"#include {header}\n")
    done = subprocess.run([ROOT / ".ci/layers", tmp_path], capture_output=True, text=True)
    assert done.returncode == bool(fault) and (fault or "") in done.stderr
