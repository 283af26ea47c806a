"""What "make demo" and "make psql" show, and the sample files that they show it on."""

import re
import subprocess
import sys

from support import ROOT
from support.cluster import run


def demo(*arguments, **options):
    return subprocess.run([ROOT / "test/with-cluster", ROOT / "test/demo", *arguments], check=True,
                          stdout=subprocess.PIPE, encoding="utf-8", **options).stdout


def test_the_demo():
    assert re.sub(r"'/[^']*/", "'/data/", demo()) == "".join(
        (ROOT / "test/docs" / name).read_text() for name in ("demo.out", "journal_demo.out"))


def test_the_prompt_has_the_tables_of_the_demo():
    assert "1264750.65" in demo("--psql", input="SELECT sum(balance) FROM migrated.accounts;")


def test_the_samples_are_what_their_script_writes(tmp_path):
    run([sys.executable, ROOT / "test/docs/make_samples.py", tmp_path])
    made = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
    assert made == {name: (ROOT / "examples" / name).read_bytes()
                    for name in ("ACCOUNTS.UNLOAD", "BILL.DAT", "ORDERS.JRN", "SHOP1.JRN",
                                 "SHOP2.JRN")}
