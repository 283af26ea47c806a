"""A database as a test sees it: statements, files, foreign tables, roles and psql."""

import itertools
import os
import shutil
import subprocess
import time

import psycopg2
import pytest

from support.cluster import clean_environment, give_to_server

# libpq reads PGSERVICE, PGHOSTADDR and the like even when it is given a socket.
for _name in set(os.environ) - set(clean_environment()):
    del os.environ[_name]

_serial = itertools.count(1)


def identifier(name):
    return '"' + name.replace('"', '""') + '"'


def literal(value):
    return "'" + str(value).replace("'", "''") + "'"


def options_clause(options):
    """OPTIONS (...) from a dict, without the items that are None; or from text, as it is."""
    if not isinstance(options, str):
        options = ", ".join(
            f"{identifier(name)} {literal(str(v).lower() if isinstance(v, bool) else v)}"
            for name, v in options.items() if v is not None)
    return f"OPTIONS ({options})" if options else ""


def _column(name, type_name, options=""):
    return f"{identifier(name)} {type_name} {options_clause(options)}"


def _read_bytea(text, cursor):
    return None if text is None else bytes(psycopg2.BINARY(text, cursor))


_BYTEA = psycopg2.extensions.new_type(psycopg2.BINARY.values, "BYTEA", _read_bytea)
psycopg2.extensions.register_type(_BYTEA)
psycopg2.extensions.register_type(psycopg2.extensions.new_array_type((1001,), "BYTEA[]", _BYTEA))


class Session:
    """One connection, in autocommit: send BEGIN for a transaction. bytea comes back as bytes."""

    def __init__(self, cluster, database, user="postgres", **parameters):
        self._parameters = {"host": cluster.host, "port": cluster.port, "dbname": database,
                            "user": user, "client_encoding": "UTF8", **parameters}
        self.connection = None
        self.reconnect()

    def reconnect(self, patience=60):
        """Starts a new backend, waiting for a server that is recovering from a crash."""
        self.close()
        deadline = time.monotonic() + patience
        while True:
            try:
                self.connection = psycopg2.connect(**self._parameters)
                break
            except psycopg2.OperationalError as error:
                if "the database system is" not in str(error) or time.monotonic() > deadline:
                    raise
                time.sleep(0.05)
        self.connection.autocommit = True
        self.connection.notices = self.notices = _Notices()
        self.pid = self.connection.get_backend_pid()

    def close(self):
        if self.connection:
            self.connection.close()

    def execute(self, statement, *parameters):
        """Runs statements, with a parameter for each %s, and returns the cursor."""
        cursor = self.connection.cursor()
        cursor.execute(statement, parameters or None)
        return cursor

    def rows(self, query, *parameters):
        return self.execute(query, *parameters).fetchall()

    def column(self, query, *parameters):
        """The values of a query that has one column."""
        return [value for (value,) in self.rows(query, *parameters)]

    def value(self, query, *parameters):
        """The value of a query that has one column and one row."""
        (value,) = self.column(query, *parameters)
        return value

    def error(self, statement, *parameters):
        """The diagnostics of a statement that must fail: sqlstate, message_primary, and so on."""
        with pytest.raises(psycopg2.Error) as caught:
            self.execute(statement, *parameters)
        assert caught.value.pgcode, f"the server gave no answer: {caught.value}"
        return caught.value.diag


class _Notices(list):
    """psycopg2 trims a plain list of notices to the last fifty, and leaves other types alone."""


class Database(Session):
    """A new database with the extension and the server "legacy", as its superuser."""

    def __init__(self, cluster, encoding="UTF8"):
        self.cluster = cluster
        self.name = f"test_{next(_serial)}"
        self.folder = cluster.stage.new_folder()
        self._sessions = []
        self._administer(f"CREATE DATABASE {self.name} TEMPLATE template0 "
                         f"ENCODING {literal(encoding)}")
        super().__init__(cluster, self.name)
        self.execute("CREATE EXTENSION obs_fdw; GRANT ALL ON SCHEMA public TO PUBLIC")
        if self.value("SELECT count(*) FROM pg_foreign_data_wrapper"):
            self.execute("CREATE SERVER legacy FOREIGN DATA WRAPPER obs_fdw;"
                         "GRANT USAGE ON FOREIGN SERVER legacy TO PUBLIC")

    def _administer(self, statement):
        session = Session(self.cluster, "postgres")
        session.execute(statement)
        session.close()

    def disconnect(self):
        for session in [self, *self._sessions]:
            session.close()

    def drop(self):
        self.disconnect()
        self._administer(f"DROP DATABASE {self.name} WITH (FORCE)")
        shutil.rmtree(self.folder)

    def connect(self, user="postgres", **parameters):
        """Another session, closed when the test ends."""
        self._sessions.append(Session(self.cluster, self.name, user, **parameters))
        return self._sessions[-1]

    def role(self, *member_of):
        """The name of a new role, which may log in, create tables and use the server."""
        name = f"role_{next(_serial)}"
        self.execute(f"CREATE ROLE {name} LOGIN")
        for group in member_of:
            self.execute(f"GRANT {group} TO {name}")
        return name

    def write(self, name, data):
        """Writes bytes, or text as UTF-8, to a file that the server owns. Returns its path."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data.encode() if isinstance(data, str) else data)
        for made in [path, *(p for p in path.parents if self.folder in p.parents)]:
            give_to_server(made)
        return path

    def copy(self, source):
        """Copies a file or a folder to where the server can read it. Returns the copy's path."""
        target = self.folder / source.name
        (shutil.copytree if source.is_dir() else shutil.copyfile)(source, target)
        for each in [target, *target.rglob("*")]:
            each.chmod(0o755 if each.is_dir() else 0o644)
        return give_to_server(target)

    def table(self, name, columns, data=None, **options):
        """Declares a foreign table of (name, type, options) columns. Returns its file's path.

        The file is <name>.dat unless filename says otherwise (None for no file), and is written
        if there is data. A table of the same name is replaced.
        """
        filename = options.setdefault("filename", f"{name}.dat")
        if filename is not None:
            options["filename"] = self.folder / filename
        if data is not None:
            self.write(filename, data)
        if self.value("SELECT to_regclass(%s)", identifier(name)):
            self.execute(f"DROP FOREIGN TABLE {identifier(name)}")
        self.execute(f"CREATE FOREIGN TABLE {identifier(name)} "
                     f"({', '.join(_column(*column) for column in columns)}) "
                     f"SERVER legacy {options_clause(options)}")
        return options["filename"]

    def client(self, *command, user="postgres", stdin=None, env=None, check=True):
        """Runs psql, pg_dump or the like in the folder. stdin, stdout and stderr are bytes."""
        done = subprocess.run(command, input=stdin or b"", capture_output=True, cwd=self.folder,
                              env={**self.cluster.environment(self.name, user),
                                   "PGCLIENTENCODING": "UTF8", **(env or {})})
        assert not check or done.returncode == 0, done.stderr.decode(errors="replace")
        return done

    def psql(self, *commands, **options):
        """Runs each command as by "psql -c", until one fails. Rows come out bare."""
        arguments = [part for command in commands for part in ("-c", command)]
        return self.client("psql", "-XqAt", "-v", "ON_ERROR_STOP=1", *arguments, **options)
