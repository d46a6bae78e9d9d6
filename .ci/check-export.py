#!/usr/bin/env python3
"""check-export.py WEFT: reads exported tables with DuckDB, and gets Weft's own profile, counts and waits back."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import duckdb

ROOT = Path(__file__).resolve().parents[1]
SMALL = ROOT / "trace-core/tests/files/run.prv"
SHARED = ROOT.parent / "shared/traces"
ARCHIVES = ["recorded/waits_eztrace", "public/otf2/sst-mpi-calls", "public/otf2/stencil4d"]

PROFILE = """
    SELECT function, function_name, count(*) FILTER (NOT is_resumed),
           coalesce(sum(duration_ns) FILTER (NOT is_recursive), 0), sum(exclusive_ns), max(duration_ns)
    FROM calls GROUP BY ALL ORDER BY ALL
"""
WAITS = """
    SELECT pattern, count(*), sum(duration_ns) FROM waits GROUP BY ALL
    UNION ALL SELECT 'late_sender_wrong_order', count(*), sum(duration_ns) FROM waits WHERE is_wrong_order GROUP BY ALL
    HAVING count(*) > 0 ORDER BY ALL
"""

# From run.prv, by reading it.
SMALL_ANSWERS: dict[str, list[tuple[Any, ...]]] = {
    "FROM messages": [(0, 0, 1, 2, 400, 450, 100, 500, 64, 7)],
    "FROM states WHERE thread = 1": [
        (0, 1, "helper", 60, 350, 290, 1, "Calculant", 1),
        (0, 1, "helper", 350, 380, 30, 5, "Synchronization", 1),
    ],
    "FROM events WHERE type = 9": [
        (0, 0, "master", 50, 9, "Ratio", 250, None, 2, 0),
        (1, 2, "worker", 500, 9, "Ratio", -2, None, 2, 2),
    ],
    "SELECT * EXCLUDE (function) FROM calls WHERE start_ns = 50": [
        (0, 0, "master", 50, 300, 250, 250, "solve", "Application", 1, True, False)
    ],
    "FROM waits WHERE rank = 1": [(1, 2, "worker", 100, 400, 300, "late_sender", False, "MPI_Recv", 0, 0, 0, 0, False)],
}


def weft(*arguments: str | Path) -> Any:
    run = subprocess.run([sys.argv[1], *arguments, "--json"], capture_output=True, text=True, check=False)
    assert run.returncode == 0, run.stderr
    return json.loads(run.stdout)


def export(trace: Path, span: list[str], folder: str) -> duckdb.DuckDBPyConnection:
    database = duckdb.connect()
    for written in weft("export", trace, *span, "-o", folder)["tables"]:
        database.read_parquet(written["path"]).create_view(written["table"])
        expect(database, f"SELECT count(*) FROM {written['table']}", [(written["rows"],)])
    return database


def expect(database: duckdb.DuckDBPyConnection, query: str, wanted: list[tuple[Any, ...]]) -> None:
    found = database.sql(query).fetchall()
    assert found == wanted, f"{query}\nDuckDB: {found}\nWeft:   {wanted}"


def check(trace: Path, span: list[str], folder: str) -> None:
    database = export(trace, span, folder)
    keys = ["value", "name", "calls", "inclusive_ns", "exclusive_ns", "longest_ns"]
    functions = weft("profile", trace, *span)["functions"]
    expect(database, PROFILE, sorted(tuple(function[key] for key in keys) for function in functions))

    patterns = weft("waits", trace, *span)["patterns"]
    totals = [(name, total["count"], total["total_ns"]) for name, total in patterns.items() if total["count"]]
    expect(database, WAITS, sorted(total for total in totals if not total[0].endswith("_completion")))

    info = weft("info", trace, *span)
    expect(database, "SELECT count(*) FROM events", [(info["events"],)])
    if not span:
        expect(database, "SELECT count(*) FROM states", [(info["states"],)])
    # The count of a whole archive includes the sends that have no receive.
    if span or info["format"] == "paraver":
        messages = (info["messages"], info["message_bytes"])
        expect(database, "SELECT count(*), coalesce(sum(bytes), 0) FROM messages", [messages])


def main() -> None:
    traces = [SMALL, *sorted((ROOT / "assets/samples").glob("*.prv.gz"))]
    if SHARED.is_dir():
        traces += [SHARED / archive for archive in ARCHIVES]
    with tempfile.TemporaryDirectory() as folder:
        database = export(SMALL, [], folder)
        for query, wanted in SMALL_ANSWERS.items():
            expect(database, query, wanted)
        for trace in traces:
            third = weft("info", trace)["duration_ns"] // 3
            for span in [[], ["--from", f"{third}ns", "--to", f"{2 * third}ns"]]:
                check(trace, span, folder)
    print(f"DuckDB gets the profile, the counts and the waits of {len(traces)} traces back, whole and in part")


if __name__ == "__main__":
    main()
