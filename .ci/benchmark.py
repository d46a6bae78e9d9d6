#!/usr/bin/env python3
"""Prints the tables of docs/performance.md. If PARAMEDIR names Paraver's batch tool, it is timed in the same run."""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

SHARED = Path(__file__).resolve().parents[2] / "shared"
PROFILE_CFG = SHARED / "paraver/cfgs/bsc/mpi/analysis/mpi_stats.cfg"
REPEATS = 3
PARAVER_CANNOT_LOAD = {"wide", "long10"}


@dataclass
class Cost:
    seconds: float
    megabytes: float


def measure(command: list[str | Path], environment: dict[str, str]) -> Cost:
    started = time.perf_counter()
    process = subprocess.Popen(command, env=os.environ | environment, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{command} failed")
    return Cost(time.perf_counter() - started, usage.ru_maxrss * 1024 / 1e6)


def median(costs: list[Cost]) -> Cost:
    return Cost(statistics.median(cost.seconds for cost in costs), statistics.median(cost.megabytes for cost in costs))


def paraver_cost(trace: Path, scratch: Path) -> Cost | None:
    paramedir = os.environ.get("PARAMEDIR")
    if not paramedir or trace.stem in PARAVER_CANNOT_LOAD:
        return None
    return median([measure([paramedir, trace, PROFILE_CFG, scratch / "profile.csv"], {}) for _ in range(REPEATS)])


def zoom_cells(weft: Path, trace: Path, view: str, environment: dict[str, str]) -> list[str]:
    bench = [weft, "bench", trace, "--view", view, "--json"]
    runs = [json.loads(subprocess.check_output(bench, env=os.environ | environment)) for _ in range(REPEATS)]
    keys = ["first_picture_ms", "zoom_p50_ms", "zoom_p95_ms"]
    return [f"{statistics.median(run[key] for run in runs):.1f} ms" for key in keys]


def weft_row(weft: Path, trace: Path, threads: int, cache: Path, paraver: Cost | None) -> list[str]:
    environment = {"WEFT_CACHE_DIR": str(cache), "RAYON_NUM_THREADS": str(threads)}
    costs = []
    for _ in range(REPEATS):
        shutil.rmtree(cache, ignore_errors=True)
        costs.append(measure([weft, "profile", trace], environment))
    cost = median(costs)
    store_share = sum(file.stat().st_size for file in cache.iterdir()) / trace.stat().st_size
    against = "not run"
    if paraver:
        against = f"{paraver.seconds / cost.seconds:.1f}× faster in {cost.megabytes / paraver.megabytes:.0%} of the memory"
    return [
        f"`{trace.stem}`",
        str(threads),
        f"{cost.seconds:.2f} s, {cost.megabytes:.0f} MB",
        against,
        f"{store_share:.1%}",
        *zoom_cells(weft, trace, "mpi-calls", environment),
    ]


def print_row(cells: list[str]) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("weft", type=Path)
    parser.add_argument("traces", nargs="*", default=["long", "dense", "wide"])
    arguments = parser.parse_args()
    header = ["Trace", "Threads", "Profile, no cache", "Against Paraver", "Store", "First picture", "Zoom p50", "Zoom p95"]
    print_row(header)
    print_row(["---"] * len(header))
    for name in arguments.traces:
        trace = Path(subprocess.check_output(["bash", SHARED / "tools/big-trace", name], text=True).strip())
        with tempfile.TemporaryDirectory() as scratch:
            paraver = paraver_cost(trace, Path(scratch))
            for threads in sorted({1, len(os.sched_getaffinity(0))}):
                print_row(weft_row(arguments.weft, trace, threads, Path(scratch, "cache"), paraver))
            if name == "long":
                cells = zoom_cells(arguments.weft, trace, "ipc", {"WEFT_CACHE_DIR": str(Path(scratch, "cache"))})
                print_row(["`long`, IPC view", str(threads), *[""] * 3, *cells])
            if paraver:
                print_row([f"`{name}`", "Paraver", f"{paraver.seconds:.1f} s, {paraver.megabytes:.0f} MB", *[""] * 5])


if __name__ == "__main__":
    main()
