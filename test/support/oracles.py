"""Runs programs on GnuCOBOL and on IBM's JTOpen. A test that does so is marked "oracle"."""

from __future__ import annotations

import os
import subprocess
from pathlib import Path
from typing import Any, Sequence

from support.cluster import run

JT400 = os.environ.get("JT400", "/usr/share/java/jt400.jar")


def _output(command: Sequence[Any], folder: Path, stdin: bytes) -> bytes:
    done = subprocess.run(command, cwd=folder, input=stdin, capture_output=True)
    if done.returncode != 0:
        raise RuntimeError(f"{command[0]} failed:\n{done.stderr.decode(errors='replace')}")
    return done.stdout


def run_cobol(source: str, folder: Path, *flags: str, stdin: bytes = b"") -> bytes:
    """Compiles a program, in free form unless a flag says "-fixed", and runs it in the folder."""
    (folder / "oracle.cob").write_text(source)
    run(["cobc", "-x", "-free", *flags, "oracle.cob"], cwd=folder)
    return _output([folder / "oracle"], folder, stdin)


def run_java(source: Path, folder: Path, *arguments: Any, stdin: bytes = b"") -> bytes:
    """Runs a program of one file in the folder, compiling it there the first time."""
    if not (folder / f"{source.stem}.class").exists():
        run(["javac", "-encoding", "UTF-8", "-cp", JT400, "-d", folder, source])
    return _output(["java", "-cp", f"{JT400}{os.pathsep}{folder}", source.stem,
                    *map(str, arguments)], folder, stdin)
