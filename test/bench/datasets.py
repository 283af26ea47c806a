"""The benchmark's files and tables. Each is made when it is first asked for."""

from __future__ import annotations

import hashlib
import shutil
from functools import cache
from pathlib import Path
from typing import Any

from support.cluster import run
from support.database import Database, literal

HERE = Path(__file__).parent
SOURCES = [HERE / "generate.c", HERE / "emit.c"]

Column = tuple[str, str, dict[str, Any]]


def fields(*described: tuple[str, str, str, int]) -> list[Column]:
    return [(name, type_name, {"syntax": syntax, "length": length})
            for name, type_name, syntax, length in described]


ACCOUNT = fields(
    ("id", "integer", "B", 4), ("acct", "bigint", "P", 8), ("name", "text", "C", 30),
    ("city", "text", "C", 16), ("status", "text", "C", 1), ("region", "smallint", "B", 2),
    ("opened", "date", "B", 4), ("balance", "numeric(13,2)", "P", 7),
    ("lim", "numeric(9,2)", "P", 5), ("rate", "numeric(5,4)", "P", 3), ("qty", "integer", "B", 4),
    ("note", "text", "V", 20))
IMAGE = [*ACCOUNT[:6], *fields(("opened", "date", "C", 10)), *ACCOUNT[7:11],
         *fields(("note", "text", "C", 20))]
HEADER: list[Column] = [(name, type_name, {}) for name, type_name in [
    ("joseqn", "bigint"), ("jocode", "text"), ("joentt", "text"), ("jotstp", "timestamp"),
    ("jojob", "text"), ("jouser", "text"), ("jonbr", "integer"), ("jopgm", "text"),
    ("joobj", "text"), ("jolib", "text"), ("jombr", "text"), ("joctrr", "bigint"),
    ("joccid", "bigint"), ("jouspf", "text")]]
WIDE_KINDS = [("integer", "B", 4), ("numeric(9,2)", "P", 5), ("text", "C", 16)]
WIDE = fields(*((f"f{n}", *WIDE_KINDS[n % 3]) for n in range(200)))
JOURNAL = {"format": "journal", "outfilfmt": "*TYPE5", "entdtalen": 110, "nullindlen": 12,
           "object": "ACCOUNTS"}

# name: the generator's kind, records at scale 1, columns, options
FILES: dict[str, tuple[str, int, list[Column], dict[str, Any]]] = {
    "accounts": ("accounts", 5_000_000, ACCOUNT, {}),
    "rdw": ("rdw", 5_000_000, ACCOUNT, {"record_format": "rdw"}),
    "accented": ("accented", 2_000_000, ACCOUNT, {}),
    "mixed": ("mixed", 2_000_000, ACCOUNT, {"ccsid": 939}),
    "wide": ("wide", 300_000, WIDE, {}),
    "journal": ("journal", 2_000_000, HEADER + IMAGE, JOURNAL),
    "library": ("library", 2_000_000, HEADER + IMAGE, JOURNAL),
    "short_journal": ("journal", 200_000, HEADER + IMAGE, JOURNAL),
}


def column_list(columns: list[Column]) -> str:
    return ", ".join(f"{name} {type_name}" for name, type_name, _ in columns)


class Datasets:
    """Makes files in a folder, unless an earlier run left them there, and tables on them.

    For each name in FILES there is a foreign table, and <name>_csv on file_fdw.
    """

    def __init__(self, db: Database, folder: Path, scale: float) -> None:
        self.db = db
        self.folder = folder
        self.scale = scale
        self.generator = db.folder / "generate"
        self.version = hashlib.sha256(b"".join(map(Path.read_bytes, SOURCES))).hexdigest()[:8]
        run(["gcc", "-O2", "-o", self.generator, *SOURCES])
        db.execute("CREATE EXTENSION file_fdw; CREATE SERVER csv FOREIGN DATA WRAPPER file_fdw")

    def count(self, name: str) -> int:
        return max(round(FILES[name][1] * self.scale / 100), 1) * 100

    def path(self, name: str, ending: str = "dat") -> Path:
        stem = self.folder / f"{name}-{self.count(name)}-{self.version}"
        if not stem.with_suffix(".done").exists():
            run([self.generator, FILES[name][0], str(self.count(name)), stem])
            stem.with_suffix(".done").touch()
        return stem.with_suffix(f".{ending}")

    def _declare_csv(self, name: str, columns: list[Column], path: Path) -> None:
        self.db.execute(f"CREATE FOREIGN TABLE {name} ({column_list(columns)}) SERVER csv "
                        f"OPTIONS (filename {literal(path)}, format 'csv')")

    @cache
    def make(self, name: str) -> None:
        """Makes one of FILES, or what the method of that name makes."""
        if name not in FILES:
            getattr(self, f"_make_{name}")()
            return
        kind, _, columns, options = FILES[name]
        self.db.table(name, columns, filename=self.path(name), **options)
        if kind != "rdw":
            self._declare_csv(f"{name}_csv", columns, self.path(name, "csv"))
        if kind == "journal":
            self._declare_csv(f"{name}_final", IMAGE, self.path(name, "final"))

    def _make_heap(self) -> None:
        self.db.execute(f"CREATE UNLOGGED TABLE heap ({column_list(ACCOUNT)});"
                        f"COPY heap FROM {literal(self.path('accounts', 'csv'))} (FORMAT csv)")
        self.db.execute("VACUUM (FREEZE, ANALYZE) heap")

    def _make_picks(self) -> None:
        self.db.execute("CREATE TABLE picks AS SELECT (1 + n * %s::bigint / 1000)::integer AS id "
                        "FROM generate_series(0, 999) AS n; ANALYZE picks", self.count("accounts"))

    def _make_zoned(self) -> None:
        """The accounts with zoned numbers in place of packed and binary ones."""
        digits = {"id": 9, "acct": 15, "region": 4, "balance": 13, "lim": 9, "rate": 5, "qty": 9}
        self.make("accounts")
        self.db.table("zoned", [
            (name, type_name,
             {"syntax": "zoned", "length": digits[name], "null_equivalent": "blanks"}
             if name in digits else options) for name, type_name, options in ACCOUNT],
                      writable=True)
        self.db.execute("INSERT INTO zoned TABLE accounts")

    def _make_numbered(self) -> None:
        self.db.table("numbered", [*ACCOUNT, ("record_number", "bigint", {})],
                      filename=self.path("accounts"))

    def _make_written(self) -> None:
        self.db.table("written", ACCOUNT, writable=True)

    def _make_tenfold(self) -> None:
        """The accounts ten times over. It is too large, and too quickly made, to keep."""
        with open(self.db.table("tenfold", ACCOUNT), "wb") as tenfold:
            for _ in range(10):
                with open(self.path("accounts"), "rb") as once:
                    shutil.copyfileobj(once, tenfold, 1 << 20)
