"""Workers have their caller's role and settings, and no more."""

import pytest

from support.migrating import ACCOUNT, account, accounts, add_trigger, failures, migrate, statuses

# The caller waits here, so that the workers get tasks however slowly they start.
RECORD_WHO = """NEW.who = concat_ws(' ', current_user, session_user, current_setting('app.tenant'),
                                    current_setting('TimeZone'));
                NEW.pid = pg_backend_pid(); PERFORM pg_sleep(0.001)"""


@pytest.fixture
def clerk(db):
    role = db.role()
    db.table("a", ACCOUNT, accounts(range(1, 701), bad={5}))
    db.execute(f"GRANT SELECT ON a TO {role}; GRANT ALL ON SCHEMA new TO {role}")
    return role


def target(db, role, rights="SELECT, INSERT"):
    db.execute(f"CREATE TABLE new.a (LIKE a, who text, pid int); GRANT {rights} ON new.a TO {role}")


@pytest.mark.parametrize("way", ["login", "ROLE", "SESSION AUTHORIZATION"])
def test_workers_are_the_caller(db, clerk, way):
    target(db, clerk)
    add_trigger(db, "new.a", RECORD_WHO)
    session = db.connect(clerk if way == "login" else "postgres")
    if way != "login":
        session.execute(f"SET {way} {clerk}")
    session.execute("SET app.tenant = 'north'; SET timezone = 'Asia/Tokyo'")
    migrate(session, workers=2, reject_limit=1)
    assert db.rows("SELECT who, count(DISTINCT pid) > 1 FROM new.a GROUP BY 1") == [
        (f"{clerk} {'postgres' if way == 'ROLE' else clerk} north Asia/Tokyo", True)]
    assert db.column("SELECT record_bytes FROM new.obs_rejects") == [None]
    assert db.value("SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() "
                    "AND backend_type = 'obs_migrate worker'") == 0


def test_the_owner_sees_the_rejected_bytes(db, clerk):
    db.execute(f"ALTER FOREIGN TABLE a OWNER TO {clerk}")
    migrate(db.connect(clerk), reject_limit=1)
    assert db.column("SELECT record_bytes FROM new.obs_rejects") == [account(5, bad=True)]
    assert db.value("SELECT tableowner FROM pg_tables WHERE schemaname = 'new' AND tablename = 'a'"
                    ) == clerk


@pytest.mark.parametrize("rights, revoked", [("SELECT", ""), ("INSERT", ""),
                                             ("SELECT, INSERT (id, name)", ""),
                                             ("SELECT, INSERT", "SELECT ON a")])
def test_a_right_that_the_caller_lacks(db, clerk, rights, revoked):
    target(db, clerk, rights)
    if revoked:
        db.execute(f"REVOKE {revoked} FROM {clerk}")
    db.execute(f"SET ROLE {clerk}")
    assert "permission denied" in failures(db, workers=2, reject_limit=1)
    db.execute("RESET ROLE")
    assert db.value("SELECT count(*) FROM new.a") == 0


def test_a_schema_that_the_caller_may_not_use(db, clerk):
    db.execute(f"REVOKE ALL ON SCHEMA new FROM {clerk}")
    assert db.connect(clerk).error("CALL obs_migrate('public', 'new')").sqlstate == "42501"


@pytest.mark.parametrize("using, check, why", [
    ("true", "id <= current_setting('app.most')::int", None),
    ("true", "id <> 400", "row-level security"),
    ("id <> 400", "true", "the target has 698"),
])
def test_row_security_holds(db, clerk, using, check, why):
    target(db, clerk)
    db.execute("ALTER TABLE new.a ENABLE ROW LEVEL SECURITY;"
               f"CREATE POLICY p ON new.a USING ({using}) WITH CHECK ({check})")
    session = db.connect(clerk)
    session.execute("SET app.most = 700")
    if why is None:
        migrate(session, workers=2, reject_limit=1)
    else:
        assert why in failures(session, workers=2, reject_limit=1)
    assert list(statuses(db).values()) == ["failed" if why else "verified"]
    assert db.value("SELECT count(*) FROM new.a WHERE id = 400") == (check != "id <> 400")
