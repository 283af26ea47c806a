"""Throw-away PostgreSQL clusters that run the uninstalled extension.

PostgreSQL finds its libraries and extensions relative to its own executable. A Stage is a copy of
that executable in a scratch folder, with the extension installed beside it and links to the rest,
so every version works alike and the real installation is only read.

Only the standard library is used here, because the demo needs no more.
"""

from __future__ import annotations

import fcntl
import os
import pwd
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, Callable, Mapping, Sequence

from support import ROOT

PG_CONFIG = os.environ.get("PG_CONFIG", "pg_config")

# initdb and the server refuse to run as root.
SERVER_USER = pwd.getpwnam("nobody") if os.geteuid() == 0 else None

SETTINGS = {
    "listen_addresses": "",
    "fsync": "off",
    "jit": "off",
    "autovacuum": "off",
    "timezone": "UTC",
    "max_prepared_transactions": "2",
}

# Waits for the end of its input, which comes however its parent dies, and then cleans up.
JANITOR = """
read -r _
for file in "$1"/*/data/postmaster.pid; do
    [ -f "$file" ] && read -r pid <"$file" && kill -QUIT "$pid" || continue
    for _ in $(seq 200); do [ -f "$file" ] && sleep 0.05 || break; done
    [ -f "$file" ] && kill -KILL "$pid"
done
chmod -R u+rwX "$1"
rm -rf "$1"
"""


def pg_config(item: str) -> str:
    return subprocess.check_output([PG_CONFIG, f"--{item}"], text=True).strip()


def run(command: Sequence[Any], **options: Any) -> str:
    """Returns the command's output, or raises an error that holds it."""
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                          encoding="utf-8", errors="replace", **options)
    if done.returncode != 0:
        raise RuntimeError(f"{' '.join(map(str, command))} failed:\n{done.stdout}")
    return done.stdout


def give_to_server(path: Path) -> Path:
    """Makes the server's user the owner of a file, or of a folder and all in it."""
    if SERVER_USER:
        for each in [path, *path.rglob("*")]:
            os.chown(each, SERVER_USER.pw_uid, SERVER_USER.pw_gid, follow_symlinks=False)
    return path


def clean_environment() -> dict[str, str]:
    """The environment without whatever could lead a client to somebody's real server."""
    return {name: value for name, value in os.environ.items()
            if name == "PG_CONFIG" or not name.startswith("PG")}


def as_server() -> dict[str, Any]:
    """Options for subprocess. The server's user may be unable to enter the checkout."""
    options: dict[str, Any] = {"cwd": "/", "env": clean_environment()}
    if SERVER_USER:
        options.update(user=SERVER_USER.pw_uid, group=SERVER_USER.pw_gid, extra_groups=[])
    return options


def make(*arguments: str, folder: Path = ROOT) -> str:
    """Runs make apart from any make that started us, whose job server we do not inherit."""
    environment = {name: value for name, value in os.environ.items()
                   if name not in ("MAKEFLAGS", "MFLAGS", "MAKELEVEL")}
    # PGXS takes a compiler only from the command line.
    compiler = [f"CC={os.environ['CC']}"] if "CC" in os.environ else []
    return run(["make", "-s", f"-j{os.cpu_count()}", *compiler, *arguments],
               cwd=folder, env=environment)


def make_checkout(*arguments: str) -> None:
    """Builds in the checkout, one run at a time, and shows any warnings."""
    (ROOT / "build").mkdir(exist_ok=True)
    with open(ROOT / "build/lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        print(make(*arguments), end="", file=sys.stderr, flush=True)


def install_checkout(destination: Path) -> None:
    make_checkout("install", f"DESTDIR={destination}")


def link_missing(source: Path, target: Path) -> None:
    """Fills target with links to what source has, but for an installed copy of the extension."""
    target.mkdir(parents=True, exist_ok=True)
    for entry in source.iterdir():
        mine = target / entry.name
        if mine.is_dir() and not mine.is_symlink():
            link_missing(entry, mine)
        elif not os.path.lexists(mine) and not entry.name.startswith("obs_fdw"):
            mine.symlink_to(entry)


def relocate(program: Path, old: Path, new: Path) -> None:
    """Moves a path inside a conda program as conda does, which leaves room after each.

    Such a server ignores where its executable is: the compiler fixed the length of the path that
    it was built with.
    """
    room = len(bytes(new)) + 1
    program.write_bytes(program.read_bytes().replace(b"\0" + bytes(old).ljust(room, b"\0"),
                                                     b"\0" + bytes(new) + b"\0"))


class Stage:
    """A scratch folder with a server that has the extension. Its clusters end with it.

    install puts the extension under the folder that it is given, as under a DESTDIR.
    """

    def __init__(self, install: Callable[[Path], Any] = install_checkout) -> None:
        os.umask(0o022)
        self.bindir = Path(pg_config("bindir"))
        # Not TMPDIR: that may be closed to the server's user, or too long for a socket's name.
        self.folder = Path(tempfile.mkdtemp(prefix="obs_fdw.",
                                            dir=os.environ.get("OBS_TMPDIR", "/tmp")))
        tree = self.folder / "tree"
        self.postgres = tree / self.bindir.relative_to("/") / "postgres"
        self._janitor = subprocess.Popen(["sh", "-c", JANITOR, "janitor", self.folder],
                                         stdin=subprocess.PIPE, start_new_session=True)
        if SERVER_USER:
            self.folder.chmod(0o755)
        try:
            install(tree)
            self.postgres.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(self.bindir / "postgres", self.postgres)
            for item in ("sharedir", "pkglibdir"):
                real = Path(pg_config(item))
                staged = tree / real.relative_to("/")
                link_missing(real, staged)
                if (self.bindir.parent / "conda-meta").is_dir():
                    relocate(self.postgres, real, staged)
        except BaseException:
            self.close()
            raise

    def new_folder(self, prefix: str = "files") -> Path:
        """An empty folder that the server can read and write."""
        return give_to_server(Path(tempfile.mkdtemp(prefix=prefix + ".", dir=self.folder)))

    def close(self) -> None:
        self._janitor.communicate()

    def __enter__(self) -> Stage:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class Cluster:
    """A running server on a private socket, whose superuser is "postgres".

    prefix is a command to start the server under, such as ["prlimit", "--fsize=1000000"].
    """

    port = 5432  # only a part of the socket's name

    def __init__(self, stage: Stage, settings: Mapping[str, Any] | None = None,
                 encoding: str = "UTF8", prefix: Sequence[str] = ()) -> None:
        self.stage = stage
        self.prefix = [*prefix, *shlex.split(os.environ.get("OBS_SERVER_PREFIX", ""))]
        self.folder = stage.new_folder("cluster")
        self.host = str(self.folder)
        self.data = self.folder / "data"
        self.log = self.folder / "log"
        run([stage.bindir / "initdb", "-D", self.data, "--username=postgres", "--auth=trust",
             "--no-sync", "--no-locale", f"--encoding={encoding}"], **as_server())
        chosen = {**SETTINGS, "unix_socket_directories": self.host, "port": self.port,
                  **(settings or {})}
        with open(self.data / "postgresql.conf", "a") as conf:
            for name, value in chosen.items():
                quoted = str(value).replace("\\", "\\\\").replace("'", "''")
                conf.write(f"{name} = '{quoted}'\n")
        self.start()

    def start(self) -> None:
        try:
            self._pg_ctl("start", "-l", self.log, "-p", self.stage.postgres, prefix=self.prefix)
        except RuntimeError as error:
            log = self.log.read_text(errors="replace") if self.log.exists() else ""
            raise RuntimeError(f"{error}{log}") from None

    def stop(self, mode: str = "fast") -> None:
        self._pg_ctl("stop", f"--mode={mode}")

    def close(self) -> None:
        if (self.data / "postmaster.pid").exists():
            self.stop("immediate")
        shutil.rmtree(self.folder)

    def _pg_ctl(self, *arguments: Any, prefix: Sequence[str] = ()) -> None:
        run([*prefix, self.stage.bindir / "pg_ctl", "--silent", "-D", self.data, *arguments],
            stdin=subprocess.DEVNULL, **as_server())

    def environment(self, database: str = "postgres", user: str = "postgres") -> dict[str, str]:
        """An environment in which psql, pg_dump and the like are this server's and reach it."""
        return {**clean_environment(), "PGHOST": self.host, "PGPORT": str(self.port),
                "PGUSER": user, "PGDATABASE": database,
                "PATH": f"{self.stage.bindir}{os.pathsep}{os.environ['PATH']}"}

    def sql(self, script: str, database: str = "postgres") -> str:
        """Runs statements through psql, and returns their rows as bare text."""
        return run(["psql", "-XqAt", "-v", "ON_ERROR_STOP=1"], input=script,
                   env=self.environment(database)).rstrip("\n")

    def add_extension(self, database: str = "postgres") -> None:
        self.sql("""CREATE EXTENSION obs_fdw;
                    SELECT 'CREATE SERVER legacy FOREIGN DATA WRAPPER obs_fdw'
                    FROM pg_foreign_data_wrapper \\gexec""", database)
