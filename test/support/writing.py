"""What the tests of writing share: framing by the format's rules, and waiting on a backend."""

import gzip
import io
import subprocess
import time

NUMBER = [("n", "integer", {"syntax": "B", "length": 4})]


def numbers(*values):
    """The records of a table whose columns are NUMBER."""
    return b"".join(value.to_bytes(4, "big", signed=True) for value in values)


def drafts(db):
    return sorted(path.name for path in db.folder.rglob(".obs_fdw-*"))


def connect_loaded(db, user="postgres"):
    """Another session, in which FORMAT obs works."""
    session = db.connect(user)
    session.execute("SELECT obs_version()")
    return session


def copy_out(session, statement):
    data = io.BytesIO()
    session.connection.cursor().copy_expert(statement, data)
    return data.getvalue()


def copy_in(session, statement, data, size=8192):
    """Sends the data in messages of this size, and returns the count of rows."""
    cursor = session.connection.cursor()
    cursor.copy_expert(statement, io.BytesIO(data), size)
    return cursor.rowcount


def wait_until_blocked(db, session):
    deadline = time.monotonic() + 60
    while not db.value("SELECT cardinality(pg_blocking_pids(%s)) > 0", session.pid):
        assert time.monotonic() < deadline, "the session never came to wait for a lock"
        time.sleep(0.01)


def descriptor(length, order="big", includes_self=True):
    count = (length + 4 * includes_self).to_bytes(2, order)
    return count + b"\0\0" if order == "big" else b"\0\0" + count


def frame(records, record_format, order="big", includes_self=True):
    """Records that need no spanning, in blocks that are as full as 32,760 bytes allow."""
    if record_format == "fixed":
        return b"".join(records)
    described = [descriptor(len(each), order, includes_self) + each for each in records]
    if record_format == "rdw":
        return b"".join(described)
    blocks = []
    for each in described:
        if not blocks or 4 + len(blocks[-1]) + len(each) > 32760:
            blocks.append(bytearray())
        blocks[-1] += each
    return b"".join(descriptor(len(each), order, includes_self) + each for each in blocks)


def _zstd(data, *flags):
    return subprocess.run(["zstd", "-q", *flags], input=data, capture_output=True,
                          check=True).stdout


def compress(data, ending):
    return {"": bytes, ".gz": gzip.compress, ".zst": _zstd}[ending](data)


def contents(path):
    """A file's bytes, decompressed by another program if its name calls for that."""
    data = path.read_bytes()
    if path.suffix == ".gz":
        return gzip.decompress(data)
    return _zstd(data, "-d") if path.suffix == ".zst" else data
