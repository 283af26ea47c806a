"""Runs the SQL examples of a Markdown page, by the conventions of docs/development.md."""

import re
import shutil
import subprocess
from collections import namedtuple

from support import ROOT
from support.cluster import give_to_server

# output is None where the page shows none.
Example = namedtuple("Example", "line sql output")

FENCE = re.compile(r"^(?P<indent> *)```(?P<language>\w*)[^\n]*\n(?P<body>.*?)^ *``` *$",
                   re.MULTILINE | re.DOTALL)
SEPARATOR = "-- end of an example --"


def examples(markdown):
    def body(block):
        return re.sub(f"(?m)^{block['indent']}", "", block["body"])

    blocks = list(FENCE.finditer(markdown))
    found = []
    for block, following in zip(blocks, [*blocks[1:], None]):
        if block["language"] == "sql":
            shown = (following and following["language"] == "text"
                     and not markdown[block.end():following.start()].strip())
            found.append(Example(markdown.count("\n", 0, block.start()) + 1, body(block),
                                 body(following) if shown else None))
    return found


def trimmed(output):
    """Without trailing blanks, and blank lines at either end, which editors do not keep."""
    return "".join(line.rstrip() + "\n" for line in output.strip("\n").rstrip().splitlines())


def matches(shown, printed):
    pattern = "".join("(?:.*\n)*" if line.strip() == "..." else re.escape(line)
                      for line in trimmed(shown).splitlines(keepends=True))
    return re.fullmatch(pattern, trimmed(printed)) is not None


def add_sample_files(db):
    shutil.copytree(ROOT / "examples", db.folder, dirs_exist_ok=True)
    give_to_server(db.folder)


def run_script(db, script):
    """What psql prints, errors and notices in their places, with /data/ for the folder."""
    script = re.sub(r"(?<![\w.])/data/", f"{db.folder}/", script)
    done = subprocess.run(["psql", "-Xq"], input=script,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT, cwd=db.folder,
                          env={**db.cluster.environment(db.name), "PGCLIENTENCODING": "UTF8"},
                          encoding="utf-8", errors="replace")
    return done.stdout.replace(f"{db.folder}/", "/data/")


def complaints(db, found):
    """Runs the examples in one session, and describes each that does not do as the page says."""
    script = "".join(f"{example.sql};\n\\echo '{SEPARATOR}'\n" for example in found)
    if re.search(r"CREATE EXTENSION (IF NOT EXISTS )?obs_fdw", script):
        db.execute("DROP EXTENSION obs_fdw CASCADE")
    elif "CREATE SERVER legacy" in script:
        db.execute("DROP SERVER legacy CASCADE")
    *outputs, rest = run_script(db, script).split(SEPARATOR + "\n")
    problems = []
    for example, printed in zip(found, outputs):
        failures = re.findall(r"(?m)^(?:ERROR:|FATAL:|invalid command|\\\w+: |.*: No such file).*",
                              printed)
        shown = example.output
        if (any(line.rstrip() not in (shown or "") for line in failures)
                or shown is not None and not matches(shown, printed)):
            problems.append(f"line {example.line}:\n{example.sql}printed:\n{printed}")
    if len(outputs) < len(found):
        problems.append(f"line {found[len(outputs)].line} did not end:\n{rest}")
    return problems
