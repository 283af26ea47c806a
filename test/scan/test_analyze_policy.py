"""ANALYZE treats bad records as a scan does, and obs_check can be stopped early."""

from support.legacy_bytes import descriptor, packed

AMOUNT = [("n", "integer", {"syntax": "P", "length": 2})]
DATA = packed(1, 2) + b"\xff\xff" * 3


def test_analyze_samples_no_null_in_a_not_null_column(db):
    db.table("t", AMOUNT, DATA, on_error="set_null")
    db.execute("ANALYZE t")
    assert db.value("SELECT null_frac FROM pg_stats WHERE tablename = 't'") == 0.75
    db.execute("ALTER FOREIGN TABLE t ALTER n SET NOT NULL")
    assert db.error("ANALYZE t").message_primary == db.error("TABLE t").message_primary


def test_analyze_heeds_reject_limit(db):
    db.table("t", AMOUNT, DATA, on_error="ignore", reject_limit=2)
    assert "reject_limit" in db.error("ANALYZE t").message_primary
    db.table("t", AMOUNT, (descriptor(3) + b"abc") * 3, record_format="rdw", on_error="set_null",
             reject_limit=2)
    assert "reject_limit" in db.error("ANALYZE t").message_primary


def test_wide_values_count_but_are_not_kept(db):
    db.table("t", [("s", "text", {"syntax": "C", "length": 30000})], b"\x51" * 30000 * 20)
    db.execute("ANALYZE t")
    ((null_frac, width, common),) = db.rows(
        "SELECT null_frac, avg_width, most_common_vals FROM pg_stats WHERE tablename = 't'")
    assert (null_frac, common) == (0, None) and 1024 < width < 1100


def test_obs_check_stops_at_a_limit(db):
    db.table("t", AMOUNT, (descriptor(2) + b"\xff\xff") * 1000 + b"no descriptor",
             record_format="rdw")
    assert db.column("SELECT (c).record_number FROM (SELECT obs_check('t') AS c LIMIT 2) s") == [1,
                                                                                                 2]
    assert "descriptor" in db.error("SELECT count(*) FROM obs_check('t')").message_primary
