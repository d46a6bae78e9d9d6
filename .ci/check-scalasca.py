#!/usr/bin/env python3
"""Checks Weft against Scalasca's own reports in the shared folder: the totals agree, and each instance lands on its wait.

Usage: check-scalasca.py WEFT
"""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

EXPERIMENTS = Path(__file__).resolve().parents[2] / "shared/traces/recorded/scorep"

# This program has a late receiver in MPI_Sendrecv, where Scalasca counts none.
OTHER_TOTALS = {("p2p", "late_receiver")}
RELATIVE_SLACK, ABSOLUTE_SLACK_NS = 0.02, 300_000


def weft(*arguments: str | Path) -> Any:
    return json.loads(subprocess.check_output([sys.argv[1], *arguments, "--json"], stderr=subprocess.DEVNULL))


def misplaced(instance: dict[str, Any], threads_of_rank: int) -> str | None:
    """Why an instance is not on its wait, if it is not."""
    if instance["found"] is None:
        return "is not found"
    thread, found = instance["found"]
    if thread // threads_of_rank != instance["rank"]:
        return f"is on thread {thread}"
    # The times of a wrong order are those of the message that was overtaken, and not of the wait.
    start, end = sorted([instance["enter_ns"], instance["exit_ns"]])
    is_apart = max(start - found["end"], found["start"] - end) > ABSOLUTE_SLACK_NS
    return f"is at {found}" if is_apart and instance["pattern"] != "late_sender_wrong_order" else None


def main() -> None:
    faults: list[str] = []
    instances = totals = 0
    for folder in sorted(path.parent for path in EXPERIMENTS.glob("*/trace.stat")):
        info, waits = weft("info", folder), weft("waits", folder)
        for instance in waits["scalasca"]["instances"]:
            instances += 1
            if fault := misplaced(instance, info["threads"] // info["processes"]):
                faults.append(f"{folder.name}: {instance['metric']} of rank {instance['rank']} at {instance['enter_ns']} {fault}")
        for pattern, theirs in waits["scalasca"]["patterns"].items():
            ours = waits["patterns"][pattern]["total_ns"]
            is_compared = (folder.name, pattern) not in OTHER_TOTALS
            totals += is_compared
            if is_compared and abs(ours - theirs) > max(RELATIVE_SLACK * theirs, ABSOLUTE_SLACK_NS):
                faults.append(f"{folder.name}: {pattern} is {ours} ns, and Scalasca's is {theirs}")
    print(*faults, f"{instances} instances and {totals} totals were compared with Scalasca's, and {len(faults)} differ", sep="\n")
    sys.exit(1 if faults or not instances else 0)


if __name__ == "__main__":
    main()
