#!/usr/bin/env python3
"""Prints the browser's figures of docs/performance.md. Usage: benchmark-browser.py SITE WEFT, where WEFT, the desktop program, is the peer."""

import statistics
import sys
import tempfile
import time
from pathlib import Path

from benchmark import grown, measure, warm
from browser import opened

ZOOMS = 30
WATCH_STALLS = """() => {
  let last = performance.now();
  window.longestStall = 0;
  setInterval(() => ((longestStall = Math.max(longestStall, performance.now() - last)), (last = performance.now())), 10);
}"""


def main(site: Path, desktop: Path) -> None:
    print(f"Download: {sum(file.stat().st_size for file in site.iterdir()) / 1e6:.2f} MB")
    trace = grown("small")
    warm([trace])
    with tempfile.TemporaryDirectory() as cache:
        render = [desktop, "render", trace, "--view", "mpi-calls", "-o", Path(cache, "calls.png")]
        peer = measure(render, {"WEFT_CACHE_DIR": cache, "RAYON_NUM_THREADS": "1"}).seconds
    with opened(site) as weft:
        weft.visit()
        weft.page.evaluate(WATCH_STALLS)
        started = time.perf_counter()
        weft.drop(*trace.parent.glob("small.*"))
        # The legend has its shares only once the picture has come.
        while not any("MPI_Sendrecv" in it["text"] for it in weft.page.evaluate("() => describe()")["widgets"]):
            weft.page.wait_for_timeout(20)
        first = time.perf_counter() - started
        weft.settle()
        print(f"From the drop to the first picture: {first:.2f} s, {first / peer:.1f}× the desktop program's time on one thread")
        print(f"To all views and the findings: {time.perf_counter() - started:.2f} s")
        print(f"The page's longest stall: {weft.page.evaluate('longestStall'):.0f} ms")
        # The Diagnosis judges the range in sight once the user pauses, and is no part of a zoom.
        weft.click("Notes")
        weft.page.mouse.move(*weft.point("MPI calls plot", 0.7))
        zooms = []
        for turn in range(ZOOMS):
            weft.page.evaluate("heard = []")
            weft.page.mouse.wheel(0, -240 if turn < ZOOMS / 2 else 240)
            weft.page.wait_for_timeout(250)
            weft.settle()
            zooms += [sum(weft.page.evaluate("heard"))]
        zooms.sort()
        print(f"Computing all views for a zoom: median {statistics.median(zooms):.0f} ms, 95th percentile {zooms[int(0.95 * ZOOMS)]:.0f} ms")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
