"""Who may name a file, use a layout, and see the bytes in an error."""

import pytest

COLUMNS = [("id", "int", "syntax 'B', length '1'"), ("amount", "int", "syntax 'P', length '2'")]
DENIED = "42501"


def test_naming_a_file_needs_the_file_roles(db):
    create = "CREATE FOREIGN TABLE {} () SERVER legacy OPTIONS ({})"
    nobody = db.connect(db.role())
    reader = db.connect(db.role("pg_read_server_files"))
    writer = db.connect(db.role("pg_read_server_files", "pg_write_server_files"))
    path = db.folder / "x"
    nobody.execute(create.format("a", "writable 'false'"))
    assert nobody.error(f"ALTER FOREIGN TABLE a OPTIONS (filename '{path}')").sqlstate == DENIED
    reader.execute(create.format("b", f"filename '{path}'"))
    assert reader.error("ALTER FOREIGN TABLE b OPTIONS (writable 'true')").sqlstate == DENIED
    writer.execute(create.format("c", f"filename '{path}', writable 'true'"))


@pytest.mark.parametrize("call", ["obs_layout('t')", "obs_check('t')", "obs_inspect('t', 1)",
                                  "obs_decode(NULL::t, '\\x01001c')"])
def test_functions_need_select_on_the_whole_table(db, call):
    db.table("t", COLUMNS, b"\1\x40\x40")
    role = db.role()
    db.execute(f"GRANT SELECT (id, amount) ON t TO {role}")
    user = db.connect(role)
    assert user.error(f"SELECT {call}").sqlstate == DENIED
    db.execute(f"GRANT SELECT ON t TO {role}")
    assert user.rows(f"SELECT {call}")


def test_bytes_are_shown_only_to_those_who_may_read_them_all(db):
    db.table("t", COLUMNS, b"\1\x40\x40")
    role = db.role()
    user = db.connect(role)

    def shows_bytes(query):
        error = user.error(query)
        assert error.message_primary == 'invalid packed decimal sign in column "amount"'
        assert (error.message_detail is not None) == ("all blanks" in error.message_hint)
        return error.message_detail == "The field holds X'4040'."

    db.execute(f"GRANT SELECT (amount) ON t TO {role}")
    assert not shows_bytes("SELECT amount FROM t")
    db.execute(f"GRANT SELECT ON t TO {role}")
    assert shows_bytes("SELECT amount FROM t")
    db.execute(f"""CREATE TABLE parent (id int, amount int) PARTITION BY LIST (id);
                   ALTER TABLE parent ATTACH PARTITION t DEFAULT;
                   ALTER TABLE parent ENABLE ROW LEVEL SECURITY;
                   CREATE POLICY own ON parent USING (id < amount);
                   GRANT SELECT ON parent TO {role}""")
    assert not shows_bytes("SELECT amount FROM parent")
