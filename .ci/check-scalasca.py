#!/usr/bin/env python3
"""Writes a trace.stat for a real archive, from what otf2-print shows, and checks that each entry lands on its wait."""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

ARCHIVE = Path(__file__).resolve().parents[2] / "shared/traces/public/otf2/4_mpi_ls_barr"
PATTERNS = {"MPI_Recv": "mpi_latesender", "MPI_Barrier": "mpi_barrier_wait"}


@dataclass
class Call:
    name: str
    rank: int
    enter: int
    leave: int


def printed(*flags: str) -> str:
    return subprocess.check_output(["otf2-print", *flags, ARCHIVE / "traces.otf2"], text=True)


def waiting_calls(ticks_per_second: int) -> list[Call]:
    """The receives and barriers that last over a second, which in this program they spend waiting."""
    entered: dict[int, int] = {}
    calls = []
    for kind, rank, ticks, name in re.findall(r'^(ENTER|LEAVE) +(\d+) +(\d+) +Region: "(\w+)"', printed(), re.M):
        if kind == "ENTER":
            entered[int(rank)] = int(ticks)
        elif name in PATTERNS and int(ticks) - entered[int(rank)] > ticks_per_second:
            calls.append(Call(name, int(rank), entered[int(rank)], int(ticks)))
    return calls


def statistics(calls: list[Call], origin: int, ticks_per_second: int) -> str:
    lines = ["PatternName Count Mean Median Minimum Maximum Sum"]
    for call in calls:
        enter, leave = ((ticks - origin) / ticks_per_second for ticks in (call.enter, call.leave))
        lines += [PATTERNS[call.name], f"- cnode 1 enter: {enter} exit: {leave} duration: {leave - enter} rank: {call.rank}"]
    # Rank 0 receives nothing.
    return "\n".join([*lines, "mpi_latesender", "- cnode 1 enter: 1.0 exit: 2.0 duration: 1.0 rank: 0", ""])


def main() -> None:
    clock = re.search(r"Ticks per Seconds: (\d+), Global Offset: (\d+)", printed("-G"))
    assert clock
    ticks_per_second, offset = map(int, clock.groups())
    calls = waiting_calls(ticks_per_second)
    assert len(calls) >= 5, calls
    for origin in (offset, 0):
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(shutil.copytree(ARCHIVE, Path(scratch, "experiment")))
            folder.chmod(0o755)
            (folder / "trace.stat").write_text(statistics(calls, origin, ticks_per_second))
            report = json.loads(subprocess.check_output([sys.argv[1], "waits", folder, "--json"]))
            *real, invented = report["scalasca"]["instances"]
            for call, instance in zip(calls, real, strict=True):
                thread, found = instance["found"]
                start = (call.enter - offset) * 1e9 / ticks_per_second
                assert thread == call.rank and abs(found["start"] - start) < 1e3, (call, instance)
            assert invented["found"] is None, invented
            assert "has no wait of that pattern" in subprocess.check_output([sys.argv[1], "waits", folder], text=True)
    print(f"{len(calls)} instances land on their waits under both origins")


if __name__ == "__main__":
    main()
