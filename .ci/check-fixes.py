#!/usr/bin/env python3
"""Records each program of tests/programs with its problem and with its fix, and compares the first finding with what the fix won.

Usage: check-fixes.py WEFT [NAME...]. It needs Debian's openmpi-bin, libopenmpi-dev, eztrace, libomp5 and lammps, and a quiet machine.
It prints the table of docs/findings.md, and fails if a first finding names another problem. Times are printed, not judged.
"""

import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

PROGRAMS = Path(__file__).resolve().parents[1] / "tests/programs"
REPEATS = 3
MPIRUN = ["mpirun", "--oversubscribe", "--mca", "btl", "self,vader", "--mca", "oob_tcp_if_include", "lo"]
MPIRUN += ["--allow-run-as-root"] if os.geteuid() == 0 else []


@dataclass
class Case:
    name: str
    problem: str
    ranks: int = 4
    modules: str = "openmpi"


CASES = [
    Case("triangle", "imbalance"),
    Case("hot_spot", "imbalance"),
    Case("serial_input", "serial_phase"),
    Case("dispatcher", "master"),
    Case("wavefront", "late_partner"),
    Case("blocking_send", "late_partner"),
    Case("by_element", "tiny_messages", ranks=2),
    Case("checkpoint", "io", ranks=2, modules="openmpi posixio"),
    Case("coarse_lock", "lock", ranks=0, modules="pthread"),
    Case("static_loop", "loop_imbalance", ranks=0, modules="ompt"),
    Case("lammps", "imbalance", ranks=2),
]


@dataclass
class Verdict:
    length_ms: float
    problem: str
    gain_ms: float


def record(case: Case, is_fixed: bool, folder: Path) -> Path:
    """Returns the archive."""
    if case.name == "lammps":
        program = ["lmp", "-in", str(PROGRAMS / "lammps.in"), "-var", "fixed", str(int(is_fixed)), "-log", "none"]
    else:
        compiler = ["mpicc"] if case.ranks else ["cc", "-fopenmp", "-pthread"]
        libraries = ["-l:libomp.so.5"] if case.modules == "ompt" else []
        subprocess.run([*compiler, "-O1", "-o", folder / "program", PROGRAMS / f"{case.name}.c", *libraries], check=True)
        program = ["./program", "fixed" if is_fixed else "as-it-is"]
    launcher = [*MPIRUN, "-np", str(case.ranks)] if case.ranks else []
    subprocess.run([*launcher, "eztrace", "-t", case.modules, *program], cwd=folder, check=True, capture_output=True)
    return next(folder.glob("*_trace"))


def judge(weft: str, case: Case, is_fixed: bool) -> Verdict:
    with tempfile.TemporaryDirectory() as folder:
        command = [weft, "findings", str(record(case, is_fixed, Path(folder))), "--json"]
        report = json.loads(subprocess.run(command, env=os.environ | {"WEFT_CACHE_DIR": folder}, check=True, capture_output=True).stdout)
    first = next(iter(report["findings"]), {"problem": "none", "gain_ns": 0})
    return Verdict((report["to_ns"] - report["from_ns"]) / 1e6, first["problem"], first["gain_ns"] / 1e6)


def median_run(weft: str, case: Case, is_fixed: bool) -> Verdict:
    return sorted((judge(weft, case, is_fixed) for _ in range(REPEATS)), key=lambda it: it.length_ms)[REPEATS // 2]


def main() -> None:
    weft, names, wrong = str(Path(sys.argv[1]).resolve()), sys.argv[2:], []
    print("| Program | First finding | Run | Predicted gain | The fix won | Error |\n|---|---|---|---|---|---|")
    for case in (case for case in CASES if case.name in names or not names):
        before, after = (median_run(weft, case, is_fixed) for is_fixed in (False, True))
        won = before.length_ms - after.length_ms
        times = " | ".join(f"{time:,.0f} ms" for time in (before.length_ms, before.gain_ms, won))
        print(f"| `{case.name}` | `{before.problem}` | {times} | {before.gain_ms / won - 1:+.0%} |", flush=True)
        wrong += [case.name] if before.problem != case.problem else []
    sys.exit(f"the first finding is wrong for {', '.join(wrong)}" if wrong else 0)


if __name__ == "__main__":
    main()
