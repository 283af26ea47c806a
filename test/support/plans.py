"""Making and reading query plans."""

PARALLEL = """SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0;
              SET min_parallel_table_scan_size = 0; SET max_parallel_workers_per_gather = 2"""
SERIAL = "SET max_parallel_workers_per_gather = 0"


def plan_nodes(db, query, *parameters, analyze=True):
    """Every node of the query's plan, the top one first."""
    options = "ANALYZE, FORMAT JSON" if analyze else "FORMAT JSON"
    nodes = [db.value(f"EXPLAIN ({options}) {query}", *parameters)[0]["Plan"]]
    for node in nodes:
        nodes.extend(node.get("Plans", []))
    return nodes


def foreign_scan(db, query, *parameters, analyze=True):
    (scan,) = [node for node in plan_nodes(db, query, *parameters, analyze=analyze)
               if node["Node Type"] == "Foreign Scan"]
    return scan
