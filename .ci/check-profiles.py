#!/usr/bin/env python3
"""Compares the functions of each shared archive with those of the profile that Score-P wrote in the same run."""

import json
import subprocess
import sys
from pathlib import Path

ARCHIVES = Path(__file__).resolve().parents[2] / "shared/traces/public/otf2"

# The two are timed at the same instants, but the trace's clocks are corrected afterwards.
SHARE = 0.001
NS_PER_CALL = 2_000


def functions(path: Path) -> dict[str, dict[str, int]]:
    report = json.loads(subprocess.check_output([sys.argv[1], "profile", path, "--json"], stderr=subprocess.DEVNULL))
    return {function["name"]: function for function in report["functions"]}


def main() -> None:
    profiles = sorted(ARCHIVES.glob("*/profile.cubex"))
    assert profiles
    for profile in profiles:
        ours, theirs = functions(profile.with_name("traces.otf2")), functions(profile)
        for name, function in ours.items():
            assert function["calls"] == theirs[name]["calls"], (profile, function, theirs[name])
            for key in ("inclusive_ns", "exclusive_ns"):
                slack = SHARE * function[key] + NS_PER_CALL * function["calls"]
                assert abs(function[key] - theirs[name][key]) <= slack, (profile, function, theirs[name])
        print(f"{profile.parent.name}: {len(ours)} functions agree; only in the profile: {sorted(theirs.keys() - ours.keys())}")


if __name__ == "__main__":
    main()
