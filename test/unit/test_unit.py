"""Builds each program of test/unit/ with ASan and UBSan, and runs it."""

import pytest

from support import ROOT
from support.cluster import make_checkout, run


@pytest.mark.parametrize("name", sorted(path.stem for path in ROOT.glob("test/unit/*.c")))
def test_unit(name):
    program = f"build/unit/{name}.test"
    make_checkout(program)
    run([ROOT / program], cwd=ROOT)
