#!/usr/bin/env python3
"""Prints the tables of docs/performance.md that are about several processes. WEFT must be built with the feature `mpi`."""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from benchmark import OTF2, REPEATS, grown, print_header, print_row, recorded_archive, warm

# Shared memory and loopback only. Naming the messaging layer spares 0.2 s in which Open MPI looks for network cards.
MPIRUN = "mpirun --allow-run-as-root --oversubscribe --mca pml ob1 --mca btl self,vader --mca oob_tcp_if_include lo".split()

# The processes count what they send by the source file that sends it. The first part of a path that fits names the step.
STEPS = {
    "format/": "Import",
    "store/": "Import",
    "graph/sweep": "Replays and clocks",
    "graph/messages": "Matching messages",
    "graph/border": "Matching messages",
    "graph/": "Matching collectives",
    "waits/": "Causes, costs and the critical path",
    "clocks": "Replays and clocks",
    "": "Findings and the rest",
}

# Starts a process, and then prints its peak resident size in KiB.
WEIGH = """import os, subprocess, sys
status, usage = os.wait4(subprocess.Popen(sys.argv[1:]).pid, 0)[1:]
os.write(2, b'{"kibibytes": %d}\\n' % usage.ru_maxrss)
sys.exit(status != 0)"""


@dataclass
class Run:
    seconds: float
    most_megabytes: float
    messages: Counter[str]
    bytes: Counter[str]


def run(weft: Path, trace: Path, processes: int, *options: str) -> Run:
    """Imports the trace into an empty cache and diagnoses it, with one thread in each process."""
    warm(list(trace.with_suffix("").iterdir()) if trace.suffix == ".otf2" else [trace])
    with tempfile.TemporaryDirectory() as cache:
        environment = os.environ | {"WEFT_CACHE_DIR": cache, "RAYON_NUM_THREADS": "1", "WEFT_COUNT_TRAFFIC": "1"}
        command = [*MPIRUN, *options, "-n", str(processes), sys.executable, "-S", "-c", WEIGH, weft, "findings", trace]
        started = time.perf_counter()
        said = subprocess.run(command, env=environment, check=True, capture_output=True, text=True).stderr
        seconds = time.perf_counter() - started
    notes = [json.loads(line) for line in said.splitlines() if line.startswith("{")]
    result = Run(seconds, max(note.get("kibibytes", 0) for note in notes) * 1024 / 1e6, Counter(), Counter())
    for file, sent in (item for note in notes for item in note.get("traffic", {}).items()):
        step = next(name for part, name in STEPS.items() if part in file)
        result.messages[step] += sent["messages"]
        result.bytes[step] += sent["bytes"]
    return result


def side_by_side(weft: Path, trace: Path) -> Run:
    """The slower of two single processes that each do all the work at once. That shows what two cores can give."""
    with ThreadPoolExecutor() as pool:
        runs = [pool.submit(run, weft, trace, 1, "--bind-to", "none") for _ in range(2)]
        return max((it.result() for it in runs), key=lambda it: it.seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("weft", type=Path)
    weft = parser.parse_args().weft
    if not shutil.which(MPIRUN[0]):
        raise SystemExit("this needs Open MPI")
    traces = {"long": grown("long"), OTF2: recorded_archive(), "wide": grown("wide")}
    counted: dict[str, Run] = {}
    print_header(["Trace", "One process", "Two", "As fast", "Two separate runs at once"])
    for name in ["long", OTF2]:
        # In turn, since the machine's speed drifts.
        trace = traces[name]
        rounds = [(run(weft, trace, 1), run(weft, trace, 2), side_by_side(weft, trace)) for _ in range(REPEATS)]
        one, two, apart = (statistics.median(it.seconds for it in runs) for runs in zip(*rounds))
        print_row([f"`{name}`", f"{one:.1f} s", f"{two:.1f} s", f"{one / two:.2f}×", f"{2 * one / apart:.2f}×"])
        counted[f"`{name}` on 2"] = rounds[0][1]
    alone, shared = (run(weft, traces["wide"], processes) for processes in (1, 16))
    print()
    print_header(["Trace", "One process", "The largest of 16", "Share"])
    share = f"1/{alone.most_megabytes / shared.most_megabytes:.1f}"
    print_row(["`wide`", f"{alone.most_megabytes:.0f} MB", f"{shared.most_megabytes:.0f} MB", share])
    counted |= {"`long` on 16": run(weft, traces["long"], 16), "`wide` on 16": shared}
    print()
    print_header(["Step", *counted])
    for step in dict.fromkeys(STEPS.values()):
        print_row([step, *(f"{it.bytes[step] / 1e6:.1f} MB in {it.messages[step]:,}" for it in counted.values())])


if __name__ == "__main__":
    main()
