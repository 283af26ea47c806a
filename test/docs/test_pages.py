"""Every SQL example in README.md and docs/ runs, and prints what its page shows."""

import runpy

import pytest

from support import ROOT
from support.pages import add_sample_files, complaints, examples

PAGES = [page for page in [*ROOT.glob("README.md"), *sorted(ROOT.glob("docs/**/*.md"))]
         if examples(page.read_text())]


@pytest.mark.parametrize("page", PAGES, ids=[page.stem for page in PAGES])
def test_page(new_cluster, new_db, page):
    db = new_db(new_cluster())  # its own, since a page may create roles or change settings
    add_sample_files(db)
    fixture = ROOT / f"test/docs/{page.stem}.py"
    if fixture.exists():
        runpy.run_path(str(fixture))["prepare"](db)
    problems = complaints(db, examples(page.read_text()))
    if problems:
        pytest.fail(f"{page.name}, " + "\n".join(problems), pytrace=False)


RAISE = "DO $$ BEGIN RAISE 'no /data/x'; END $$;"


@pytest.mark.parametrize("sql, shown, accepted", [
    ("SELECT 1 AS n;", " n\n---\n 1\n(1 row)", True),
    ("SELECT 2 AS n;", " n\n---\n 1\n(1 row)", False),
    ("SELECT 1 AS n;", "...\n 1\n...", True),
    ("SELECT 11 AS n;", "...\n 1\n...", False),
    (RAISE, None, False),
    (RAISE, "...", False),
    (RAISE, "ERROR:  no /data/x\n...", True),
    ("SELECT 1;", "ERROR:  no /data/x\n...", False),
    ("SELECT 'unfinished;", None, False),
    ("\\copy pg_am FROM 'missing'", None, False),
])
def test_the_checker(db, sql, shown, accepted):
    markdown = f"```sql\n{sql}\n```\n" + (f"\n```text\n{shown}\n```\n" if shown else "")
    assert (not complaints(db, examples(markdown))) == accepted
