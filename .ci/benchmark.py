#!/usr/bin/env python3
"""Prints the tables of docs/performance.md.

Peers are timed in the same run: Paraver if PARAMEDIR names its batch tool, and Perfetto if PERFETTO names the folder of its web build.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import IO

SHARED = Path(__file__).resolve().parents[2] / "shared"
PROFILE_CFG = SHARED / "paraver/cfgs/bsc/mpi/analysis/mpi_stats.cfg"
REPEATS = 3
PARAVER_CANNOT_LOAD = {"wide", "long10", "wide10"}
RUN_ONCE = {"long10", "wide10"}
OTF2 = "otf2"


@dataclass
class Cost:
    seconds: float
    megabytes: float
    heap_megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


def heap_bytes(pid: int) -> int:
    """The process's anonymous memory, which the system cannot take back. Linux keeps no peak of it."""
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return sum(int(line.split()[1]) * 1024 for line in lines if line.startswith("RssAnon:"))


def measure(command: list[str | Path], environment: dict[str, str], output: IO[bytes] | int = subprocess.DEVNULL) -> Cost:
    started, heap = time.perf_counter(), 0
    process = subprocess.Popen(command, env=os.environ | environment, stdout=output, stderr=subprocess.DEVNULL)
    while (ended := os.wait4(process.pid, os.WNOHANG))[0] == 0:
        heap = max(heap, heap_bytes(process.pid))
        time.sleep(0.01)
    if ended[1]:
        raise SystemExit(f"{command} failed")
    return Cost(time.perf_counter() - started, ended[2].ru_maxrss * 1024 / 1e6, heap / 1e6)


def median(costs: list[Cost]) -> Cost:
    return Cost(*(statistics.median(values) for values in zip(*map(astuple, costs))))


def repeated(command: list[str | Path], environment: dict[str, str]) -> Cost:
    return median([measure(command, environment) for _ in range(REPEATS)])


def grown(name: str) -> Path:
    return Path(subprocess.check_output(["bash", SHARED / "tools/big-trace", name], text=True).strip())


def recorded_archive() -> Path:
    """21 million events of the halo exchange, recorded once beside the other traces. It needs Open MPI and EZTrace."""
    folder = grown("small").parent / OTF2
    anchor = folder / "halo_trace/eztrace_log.otf2"
    if not anchor.exists():
        folder.mkdir(exist_ok=True)
        subprocess.check_call(["mpicc", "-O2", "-o", "halo", SHARED / "traces/recorded/programs/halo.c", "-lm"], cwd=folder)
        flags = "--allow-run-as-root --oversubscribe --mca btl self,vader --mca mpi_yield_when_idle 1 -np 8".split()
        subprocess.check_call(["mpirun", *flags, "eztrace", "-t", "openmpi", "./halo", "100000", "0"], cwd=folder)
    return anchor


def warm(files: list[Path]) -> None:
    """Brings files into the page cache, which may have dropped them since the last run."""
    subprocess.check_call(["cat", *files], stdout=subprocess.DEVNULL)


def peer_cost(trace: Path, scratch: Path) -> Cost | None:
    if trace.suffix == ".otf2":
        return repeated(["otf2-print", "--silent", trace], {})
    if trace.suffix == ".json":
        perfetto = os.environ.get("PERFETTO")
        return measure(["node", SHARED / "tools/perfetto-load.js", perfetto, trace], {}) if perfetto else None
    paramedir = os.environ.get("PARAMEDIR")
    if not paramedir or trace.stem in PARAVER_CANNOT_LOAD:
        return None
    return repeated([paramedir, trace, PROFILE_CFG, scratch / "profile.csv"], {})


def zoom_cells(weft: Path, trace: Path, view: str, environment: dict[str, str]) -> list[str]:
    bench = [weft, "bench", trace, "--view", view, "--json"]
    runs = [json.loads(subprocess.check_output(bench, env=os.environ | environment, stderr=subprocess.DEVNULL)) for _ in range(REPEATS)]
    keys = ["first_picture_ms", "zoom_p50_ms", "zoom_p95_ms"]
    return [f"{statistics.median(run[key] for run in runs):.1f} ms" for key in keys]


def weft_row(weft: Path, trace: Path, environment: dict[str, str], peer: Cost | None) -> list[str]:
    """An archive is only imported, since that is all that its peer does."""
    is_archive, cache = trace.suffix == ".otf2", Path(environment["WEFT_CACHE_DIR"])
    costs, source = [], list(trace.with_suffix("").iterdir()) if is_archive else [trace]
    for _ in range(REPEATS):
        shutil.rmtree(cache, ignore_errors=True)
        warm(source)
        costs.append(measure([weft, "import" if is_archive else "profile", trace], environment))
    cost = median(costs)
    store_share = sum(file.stat().st_size for file in cache.glob("*.weft")) / sum(file.stat().st_size for file in source)
    against = f"{peer.seconds / cost.seconds:.1f}× as fast, {cost.megabytes / peer.megabytes:.0%} of the memory" if peer else ""
    return [str(cost), against, f"{store_share:.1%}", *zoom_cells(weft, trace, "stacks" if trace.suffix == ".json" else "mpi-calls", environment)]


def analysis_cells(weft: Path, trace: Path, environment: dict[str, str]) -> list[str]:
    """Answers are kept beside the store, so those are removed before each first time."""

    def first_time(command: str) -> Cost:
        for kept in Path(environment["WEFT_CACHE_DIR"]).glob("*.kept"):
            shutil.rmtree(kept) if kept.is_dir() else kept.unlink()
        return measure([weft, command, trace], environment)

    repeats = range(1 if trace.stem in RUN_ONCE else REPEATS)
    clusters = f"{median([first_time('clusters') for _ in repeats]).seconds:.2f} s" if trace.stem in {"long", "dense"} else ""
    findings = median([first_time("findings") for _ in repeats])
    again = repeated([weft, "findings", trace], environment)
    return [f"{findings}, {findings.heap_megabytes:.0f} MB", f"{again.seconds:.2f} s", clusters]


def print_real_window(weft: Path) -> None:
    print_header(["Trace", "Wheel to first change", "To the finished picture"])
    for trace in (SHARED / "traces/recorded/matmul.prv", grown("dense")):
        times = json.loads(subprocess.check_output([SHARED / "tools/time-window", weft, trace], stderr=subprocess.DEVNULL))
        print_row([f"`{trace.stem}`", f"{times['first_change_ms']} ms", f"{times['settled_ms']} ms"])


def window_cells(weft: Path, trace: Path, environment: dict[str, str]) -> list[str]:
    shutil.rmtree(environment["WEFT_CACHE_DIR"])
    with tempfile.TemporaryFile() as output:
        cost = measure([weft, "bench", trace, "--window", "--json"], environment, output)
        output.seek(0)
        run = json.load(output)
    views = f"{run['all_views_ms'] / 1e3:.1f} s, {cost.heap_megabytes:.0f} MB"
    return [f"{run['first_sketch_ms']:.0f} ms" if run["first_sketch_ms"] else "", views, f"{run['frame_p50_ms']:.1f} ms", f"{run['frame_p95_ms']:.1f} ms"]


def print_row(cells: list[str]) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def print_header(cells: list[str]) -> None:
    print_row(cells)
    print_row(["---"] * len(cells))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("weft", type=Path)
    parser.add_argument("traces", nargs="*", default=["long", "dense", "wide", "long10", "torch", OTF2])
    arguments = parser.parse_args()
    weft, analyses = arguments.weft, []
    print_header(["Trace", "Threads", "No cache", "Against its peer", "Store", "First picture", "Zoom p50", "Zoom p95"])
    for name in arguments.traces:
        trace = recorded_archive() if name == OTF2 else grown(name)
        with tempfile.TemporaryDirectory() as scratch:
            peer, environment = peer_cost(trace, Path(scratch)), {"WEFT_CACHE_DIR": str(Path(scratch, "cache"))}
            cores = len(os.sched_getaffinity(0))
            for threads in [cores] if name in RUN_ONCE else sorted({1, cores}):
                print_row([f"`{name}`", str(threads), *weft_row(weft, trace, environment | {"RAYON_NUM_THREADS": str(threads)}, peer)])
            if name == "long":
                print_row(["`long`, IPC view", str(threads), *[""] * 3, *zoom_cells(weft, trace, "ipc", environment)])
            if peer:
                print_row([f"`{name}`", "its peer", str(peer), *[""] * 5])
            analyses.append([f"`{name}`", *analysis_cells(weft, trace, environment), *window_cells(weft, trace, environment)])
    print()
    print_header(["Trace", "Findings, resident, heap", "Again", "Clusters", "First sketch", "Six views", "Frame p50", "Frame p95"])
    for row in analyses:
        print_row(row)
    print()
    print_real_window(weft)


if __name__ == "__main__":
    main()
