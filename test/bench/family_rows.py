"""The benchmark's rows for child rows and parents' fields, which are compared for each value.

The accounts are read under other layouts: as records of ten accounts each, and with every account
of status X as the parent of those after it.
"""

from __future__ import annotations

from datasets import ACCOUNT, Column
from measure import Bench, Work, agree, report_ratio
from rows import DECODE, row
from support.columns import hidden

ACCOUNT_BYTES = 104
PARENT_FIELDS = ("id", "name", "opened", "balance")


def placed() -> list[Column]:
    offsets = [sum(options["length"] for _, _, options in ACCOUNT[:n]) for n in range(len(ACCOUNT))]
    return [(name, type_name, {**options, "offset": offset})
            for (name, type_name, options), offset in zip(ACCOUNT, offsets)]


@row("children", "accounts")
def children(bench: Bench) -> None:
    marker = ("marker", "bytea[]", {"syntax": "bytes", "offset": 0, "length": 1, "occurs": 10,
                                    "stride": ACCOUNT_BYTES})
    bench.db.table("elements", placed(), filename=bench.data.path("accounts"), rows_of="marker",
                   hidden_columns=hidden(marker), record_length=10 * ACCOUNT_BYTES)
    bench.check_rows("elements", "accounts_csv")
    bench.compare("Child rows, decode all", "a flat table", Work(DECODE.format("elements")),
                  Work(DECODE.format("accounts")), 0.5)


@row("parents", "accounts")
def parents(bench: Bench) -> None:
    borrowed = [(f"parent_{name}", type_name, {**options, "from_record": "status=X"})
                for name, type_name, options in placed() if name in PARENT_FIELDS]
    bench.db.table("families", placed() + borrowed, filename=bench.data.path("accounts"),
                   record_length=ACCOUNT_BYTES, on_error="ignore", log_verbosity="silent")
    agree("the parents' ids", bench.db.value("SELECT sum(parent_id) FROM families"), bench.db.value(
        "SELECT sum(parent) FROM (SELECT max(id) FILTER (WHERE status = 'X') OVER "
        "(ORDER BY id ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS parent "
        "FROM accounts) a"))
    ours, flat = bench.medians(Work(DECODE.format("families")), Work(DECODE.format("accounts")))
    report_ratio("Parents' fields, for each value", "a flat table", ours,
                 flat * (len(ACCOUNT) + len(borrowed)) / len(ACCOUNT), 0.5)
