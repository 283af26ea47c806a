"""The recipes of docs/scaling.md, with real shards and concurrent sessions."""

from concurrent.futures import ThreadPoolExecutor

from support import ROOT
from support.legacy_bytes import binary, packed
from support.pages import examples
from support.plans import foreign_scan, plan_nodes
from support.writing import NUMBER, numbers


def test_sessions_load_their_own_ranges(db):
    db.table("t", [*NUMBER, ("record_number", "bigint")], numbers(*range(100_000)))
    db.execute("CREATE TABLE loaded (LIKE t)")

    def load(first):
        return foreign_scan(db.connect(), "INSERT INTO loaded SELECT * FROM t WHERE record_number "
                            f"BETWEEN {first} AND {first + 24_999}")["Records Read"]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(load, range(1, 100_000, 25_000))) == [25_000] * 4
    assert db.column("SELECT n FROM loaded ORDER BY record_number") == list(range(100_000))


def test_two_shards(db, new_cluster, new_db):
    (recipe,) = [example.sql for example in examples((ROOT / "docs/scaling.md").read_text())
                 if "postgres_fdw" in example.sql]
    for region, cents in (("east", 1), ("west", -250)):
        shard = new_db(new_cluster())
        shard.table("accounts", [("region", "text", {"constant": region}), ("id", *NUMBER[0][1:]),
                                 ("balance", "numeric(13,2)", {"syntax": "P", "length": 7})],
                    b"".join(binary(n, 4) + packed(cents, 7) for n in range(1, 3002)))
        recipe = recipe.replace(f"host '{region}.example', dbname 'legacy'",
                                f"host '{shard.cluster.host}', dbname '{shard.name}'")
    assert ".example" not in recipe
    setup, _, query = recipe.partition("EXPLAIN (COSTS off)")
    db.execute(setup)
    assert sorted(db.rows(query)) == [("east", 20), ("west", -5000)]
    assert [(node["Async Capable"], node["Actual Rows"]) for node in plan_nodes(db, query)
            if node["Node Type"] == "Foreign Scan"] == [(True, 1)] * 2
