"""The proof fails whenever the target is not what the file holds."""

import pytest

from support.migrating import ACCOUNT, accounts, add_trigger, failures, migrate, statuses

MEDDLING = {
    "one value": ("IF NEW.id = 400 THEN NEW.balance = NEW.balance + 0.01; END IF", "in balance"),
    "a sign": ("IF NEW.id = 400 THEN NEW.balance = -NEW.balance; END IF", "in balance"),
    "a null": ("IF NEW.id = 400 THEN NEW.name = NULL; END IF", "in name"),
    "a lost row": ("IF NEW.id = 400 THEN RETURN NULL; END IF", "the target has 699"),
    "a doubled row": ("IF NEW.id = 400 AND pg_trigger_depth() = 1 THEN "
                      "INSERT INTO new.a SELECT NEW.*; END IF", "the target has 701"),
    "one lost and one doubled": ("IF NEW.id = 400 THEN NEW.id = 401; NEW.name = 'N401'; "
                                 "NEW.balance = 100.25; END IF",
                                 "in id, name, balance"),
    "errors that cancel": ("NEW.balance = NEW.balance + (NEW.id = 1)::int - (NEW.id = 700)::int",
                           "in balance"),
    "swapped values": ("NEW.name = CASE NEW.id WHEN 1 THEN 'N700' WHEN 700 THEN 'N1' "
                       "ELSE NEW.name END", "changed places"),
}


@pytest.mark.parametrize("workers", [0, 2])
@pytest.mark.parametrize("fault", MEDDLING)
def test_a_trigger_that_meddles(db, fault, workers):
    body, why = MEDDLING[fault]
    path = db.table("a", ACCOUNT, accounts(range(1, 701)))
    db.execute("CREATE TABLE new.a (LIKE a)")
    add_trigger(db, "new.a", body)
    for _ in range(2):
        assert why in failures(db, workers=workers)
        assert list(statuses(db).values()) == ["failed"]
    assert db.value("SELECT agrees FROM obs_reconcile('a', 'new.a') "
                    "WHERE column_name IS NULL") is False
    db.execute("DROP TRIGGER meddle ON new.a")
    migrate(db, reload=[path], workers=workers)
    assert db.value("SELECT bool_and(agrees) FROM obs_reconcile('a', 'new.a')")


@pytest.mark.parametrize("type_name", ["numeric(9,1)", "integer"])
def test_a_target_that_rounds(db, type_name):
    db.table("a", ACCOUNT, accounts(range(1, 9)))
    db.execute(f"CREATE TABLE new.a (id int, name text, balance {type_name})")
    assert "differ from the file's in balance" in failures(db)


def test_only_the_file_whose_rows_differ_fails(db):
    db.table("a", ACCOUNT, filename="*.dat")
    for number in range(5):
        db.write(f"{number}.dat", accounts(range(number * 100, number * 100 + 100)))
    db.execute("CREATE TABLE new.a (LIKE a, file_name varchar(300))")
    add_trigger(db, "new.a", "IF NEW.id = 333 THEN NEW.name = 'x'; END IF")
    assert len(failures(db, workers=2).splitlines()) == 1
    assert [name for (_, name), status in statuses(db).items() if status == "failed"] == ["3.dat"]


def test_a_note_of_a_stretch_that_was_never_loaded(db):
    db.table("a", ACCOUNT, accounts(range(1, 701)))
    db.execute("CREATE TABLE new.a (LIKE a, CONSTRAINT low CHECK (id < 400))")
    failures(db)
    db.execute("ALTER TABLE new.a DROP CONSTRAINT low; INSERT INTO new.obs_stretches "
               "SELECT table_name, file_name, 10, 60, 60 FROM new.obs_loads")
    assert "the target has 640" in failures(db)
