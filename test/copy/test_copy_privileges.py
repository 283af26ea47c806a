"""Who may use which form of COPY, and that other COPYs are left alone."""

import os

import pytest

from support.writing import NUMBER, connect_loaded, copy_in, copy_out, numbers

OBS = "(FORMAT obs, LAYOUT 'ft')"


def test_server_files_and_programs_need_their_roles(db):
    path = db.table("ft", NUMBER, numbers(1))
    db.execute("CREATE TABLE t (LIKE ft); GRANT SELECT, INSERT ON t, ft TO PUBLIC")
    out = db.folder / "out"
    needs = {
        "pg_read_server_files": [f"COPY t FROM '{path}' {OBS}"],
        "pg_write_server_files": [f"COPY t TO '{out}' {OBS}", f"COPY (TABLE t) TO '{out}' {OBS}",
                                  f"COPY ft TO '{out}' {OBS}", f"COPY ft TO '{out}'"],
        "pg_execute_server_program": [f"COPY t FROM PROGRAM 'cat {path}' {OBS}",
                                      f"COPY t TO PROGRAM 'cat >{out}' {OBS}",
                                      f"COPY ft TO PROGRAM 'cat >{out}'"]}
    for role, statements in needs.items():
        without = connect_loaded(db, db.role(*(set(needs) - {role})))
        for statement in statements:
            assert without.error(statement).sqlstate == "42501", statement
        assert os.listdir(db.folder) == ["ft.dat"]
        with_it = connect_loaded(db, db.role(role))
        for statement in statements:
            with_it.execute(statement)
        out.unlink(missing_ok=True)


def test_tables_give_no_way_round_the_roles(db):
    path = db.write("secret", numbers(1))
    create = "CREATE FOREIGN TABLE ft (n integer OPTIONS (syntax 'B', length '4')) SERVER legacy"
    plain = connect_loaded(db, db.role())
    reader = connect_loaded(db, db.role("pg_read_server_files"))
    assert plain.error(f"{create} OPTIONS (filename '{path}')").sqlstate == "42501"
    assert plain.error(f"{create}; COPY ft TO STDOUT (FORMAT obs, LAYOUT 'ft', filename '{path}')"
                       ).sqlstate == "42601"

    reader.execute(f"{create} OPTIONS (filename '{path}')")
    assert reader.error("ALTER FOREIGN TABLE ft OPTIONS (writable 'true')").sqlstate == "42501"
    assert reader.error(f"COPY ft FROM '{path}' (FORMAT obs, LAYOUT 'ft', writable)"
                        ).sqlstate == "42601"
    for statement in [f"COPY ft FROM '{path}' {OBS}", "INSERT INTO ft VALUES (2)", "TRUNCATE ft"]:
        assert reader.error(statement).sqlstate == "55000"
    assert path.read_bytes() == numbers(1)


def test_privileges_on_the_table_and_the_layout(db):
    path = db.table("ft", NUMBER + [("m", "integer", "syntax 'B', length '4'")], numbers(1, 2),
                    writable=True)
    role = db.role("pg_read_server_files")
    user = connect_loaded(db, role)
    db.execute(f"CREATE TABLE t (LIKE ft); GRANT SELECT (n) ON ft TO {role};"
               f"GRANT SELECT (n), INSERT (n) ON t TO {role}")
    assert copy_out(user, "COPY ft (n) TO STDOUT") == b"1\n"
    for statement in ["COPY ft TO STDOUT", f"COPY t (n) FROM '{path}' {OBS}",
                      f"COPY (SELECT 1 AS n, 2 AS m) TO STDOUT {OBS}"]:
        assert user.error(statement).sqlstate == "42501", statement

    db.execute(f"GRANT SELECT ON ft TO {role}")
    user.execute(f"COPY t (n) FROM '{path}' {OBS}")
    for statement in [f"COPY t FROM '{path}' {OBS}", f"COPY t TO STDOUT {OBS}", "TRUNCATE ft",
                      f"COPY ft FROM '{path}' {OBS}", "INSERT INTO ft VALUES (3, 4)"]:
        assert user.error(statement).sqlstate == "42501", statement
    assert db.rows("TABLE t") == [(1, None)] and path.read_bytes() == numbers(1, 2)


@pytest.mark.parametrize("encoding", ["UTF8", "LATIN1", "SJIS"])
def test_psql_copy_by_a_plain_role(db, encoding):
    records = [bytes([n]) * 4 + b"\x51" for n in range(256)]
    records[1:1] = [b"\n\\.\n\xc1", b"\n\\.\r\x25", b"\r\n\\.\x25"]
    db.write("mine", b"".join(records) * 40)
    role = db.role()
    db.psql("CREATE FOREIGN TABLE ft (b bytea OPTIONS (syntax 'bytes', length '4'), "
            "c text OPTIONS (syntax 'C', length '1')) SERVER legacy", "CREATE TABLE t (LIKE ft)",
            user=role)
    db.psql("SELECT obs_version()", f"\\copy t from 'mine' {OBS}", f"\\copy t to 'back' {OBS}",
            user=role, env={"PGCLIENTENCODING": encoding})
    assert db.rows("TABLE t") == [(each[:4], each[4:].decode("cp037")) for each in records] * 40
    assert (db.folder / "back").read_bytes() == (db.folder / "mine").read_bytes()


def test_row_security(db):
    db.table("ft", NUMBER, filename=None)
    user = connect_loaded(db, db.role())
    db.execute("CREATE TABLE t (LIKE ft); GRANT ALL ON t, ft TO PUBLIC;"
               "ALTER TABLE t ENABLE ROW LEVEL SECURITY; CREATE POLICY p ON t USING (n < 3)")
    assert copy_in(db, f"COPY t FROM STDIN {OBS}", numbers(1, 2, 3)) == 3
    assert copy_out(user, f"COPY t TO STDOUT {OBS}") == numbers(1, 2)
    assert copy_out(user, f"COPY (TABLE t) TO STDOUT {OBS}") == numbers(1, 2)
    for options in ["", OBS]:
        assert user.error(f"COPY t FROM STDIN {options}").sqlstate == "0A000"
        for statement in ["COPY t FROM STDIN", "COPY t TO STDOUT"]:
            assert user.error(f"SET row_security = off; {statement} {options}").sqlstate == "42501"


def test_other_copies_are_left_alone(db):
    db.execute("""
        CREATE TABLE t AS SELECT 1 AS n, 'a,b' AS s; CREATE VIEW v AS TABLE t;
        GRANT ALL ON t TO PUBLIC;
        CREATE TABLE parted (n integer) PARTITION BY LIST (n); CREATE SCHEMA closed;
        CREATE FOREIGN DATA WRAPPER bare; CREATE SERVER bare FOREIGN DATA WRAPPER bare;
        CREATE FOREIGN TABLE alien (n integer) SERVER bare""")
    statements = [
        "COPY t TO STDOUT", "COPY t (s) TO STDOUT (FORMAT csv, HEADER)", "COPY BINARY t TO STDOUT",
        "COPY (TABLE v) TO STDOUT", "COPY v TO STDOUT", "COPY parted TO STDOUT",
        "COPY alien TO STDOUT", "COPY absent TO STDOUT", "COPY closed.t TO STDOUT",
        "COPY closed.t TO 'relative'", "COPY t TO STDOUT (FORMAT obsolete)",
        "COPY t TO STDOUT (FORMAT)", "COPY t TO STDOUT (FORMAT 1)", "COPY t TO STDOUT (LAYOUT 't')",
        "BEGIN", "COPY t FROM STDIN (FORMAT csv)", "TABLE t", "ROLLBACK"]
    for user in ["postgres", db.role()]:
        bare, hooked = (db.psql("\\set ON_ERROR_STOP off", first, *statements, user=user,
                                stdin=b"2,x\n", check=False)
                        for first in ["SELECT true", "SELECT obs_version() <> ''"])
        assert b"2|x" in bare.stdout and bare.stderr.count(b"ERROR") >= 9
        assert (hooked.stdout, hooked.stderr) == (bare.stdout, bare.stderr)
