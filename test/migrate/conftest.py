import pytest


@pytest.fixture
def db(db):
    """Has the target schema, and cuts even small files into many stretches."""
    db.execute(f"CREATE SCHEMA new; ALTER DATABASE {db.name} SET obs_fdw.stretch_size = '1kB';"
               "SET obs_fdw.stretch_size = '1kB'")
    return db
