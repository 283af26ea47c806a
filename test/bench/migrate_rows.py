"""The benchmark's rows for checking, profiling, migrating and reconciling."""

from __future__ import annotations

from datasets import ACCOUNT, column_list
from measure import Bench, Work, agree, report_memory, report_ratio, report_times
from rows import DECODE, row
from support.database import literal

NEW_TARGET = "DROP SCHEMA IF EXISTS new CASCADE; CREATE SCHEMA new"


def migration(table: str, workers: int = 0) -> str:
    return f"CALL obs_migrate('public', 'new', '{{{table}}}', {workers})"


def checkpoint_after(bench: Bench, statement: str) -> Work:
    """The preparation for a logged load, which should not pay for the WAL of the one before."""
    def prepare() -> None:
        bench.db.execute(f"DROP TABLE IF EXISTS copied; {NEW_TARGET};"
                         f"CREATE TABLE copied ({column_list(ACCOUNT)})")
        bench.db.execute("CHECKPOINT")
    return Work(statement, prepare)


@row("check", "accounts")
def check(bench: Bench) -> None:
    checking = "SELECT * FROM obs_check('accounts')"
    profiling = "SELECT * FROM obs_profile('accounts')"
    agree("bad fields", bench.db.rows(checking), [])
    agree("the profile",
          bench.db.rows(f"SELECT filled, minimum, maximum, total FROM ({profiling}) p "
                        "WHERE column_name = 'balance'"),
          bench.db.rows("SELECT count(balance), min(balance)::text, max(balance)::text, "
                        "sum(balance) FROM accounts_csv"))
    checked, profiled, decoded = bench.medians(Work(checking), Work(profiling),
                                               Work(DECODE.format("accounts")))
    report_times("obs_check", "decode all", checked, decoded, 1)
    report_times("obs_profile", "decode all", profiled, decoded, 4)


@row("obs_migrate", "accounts")
def obs_migrate(bench: Bench) -> None:
    copying = f"COPY copied FROM {literal(bench.data.path('accounts', 'csv'))} (FORMAT csv)"
    copied, alone, helped = bench.medians(*(checkpoint_after(bench, statement) for statement in (
        copying, migration("accounts"), migration("accounts", 1))))
    bench.check_rows("new.accounts", "accounts_csv")
    report_times("obs_migrate, with its proof", "COPY FROM a CSV", alone, copied, 1)
    report_ratio("obs_migrate, one worker", "itself, alone", helped, alone, 1.5)

    reconciling = "SELECT bool_and(agrees) FROM obs_reconcile('accounts', 'new.accounts')"
    excepting = ("SELECT count(*) = 0 "
                 "FROM ((TABLE accounts EXCEPT ALL TABLE new.accounts) UNION ALL "
                 "(TABLE new.accounts EXCEPT ALL TABLE accounts)) AS either")
    agree("obs_reconcile", bench.db.value(reconciling), True)
    report_ratio("obs_reconcile", "EXCEPT ALL, once", *bench.medians(Work(reconciling)),
                 bench.seconds(excepting), None)
    bench.db.execute(f"{NEW_TARGET}; DROP TABLE copied")


@row("migrate_memory", "accounts", "tenfold")
def migrate_memory(bench: Bench) -> None:
    def migrate(table: str, factor: int) -> tuple[float, float]:
        bench.db.execute(NEW_TARGET)
        taken, megabytes, _ = bench.footprint(migration(table))
        agree("records", bench.db.value("SELECT loaded FROM new.obs_loads"),
              bench.data.count("accounts") * factor)
        bench.db.execute(NEW_TARGET)
        return taken, megabytes
    report_memory("obs_migrate", migrate("accounts", 1), migrate("tenfold", 10))
