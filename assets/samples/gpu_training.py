#!/usr/bin/env python3
"""Writes gpu_training.tgz: four ranks that train a model, in the format of PyTorch's profiler. The times are simulated, not recorded."""

import gzip
import io
import json
import random
import tarfile
from pathlib import Path

RANKS, STEPS, LAYERS, SLOW_RANK = 4, 6, 6, 2
COMPUTE, COLLECTIVES = 7, 20
Event = dict[str, object]


class Rank:
    """Times are microseconds."""

    def __init__(self, number: int) -> None:
        self.number, self.now, self.correlation = number, 0.0, 0
        self.events: list[Event] = []
        self.free = {COMPUTE: 0.0, COLLECTIVES: 0.0}

    def add(self, category: str, name: str, start: float, end: float, stream: int | None = None, **arguments: object) -> None:
        pid, tid = (100 + self.number,) * 2 if stream is None else (0, stream)
        times = {"ts": round(start, 3), "dur": round(round(end, 3) - round(start, 3), 3)}
        self.events.append({"ph": "X", "cat": category, "name": name, "pid": pid, "tid": tid, **times, "args": arguments})

    def work(self, length: float) -> None:
        self.now += length * random.uniform(0.95, 1.05)

    def call(self, operator: str, call: str, **arguments: object) -> float:
        """An operator that launches something. Returns when that can start."""
        start, self.correlation = self.now, self.correlation + 1
        self.work(60)
        self.add("cuda_runtime", call, self.now, self.now + 8, correlation=self.correlation)
        launched = self.now + 12
        self.work(25)
        self.add("cpu_op", operator, start, self.now, **arguments)
        self.work(20)
        return launched

    def launch(self, operator: str, kernel: str, length: float) -> None:
        is_copy = kernel.startswith("Memcpy")
        launched = self.call(operator, "cudaMemcpyAsync" if is_copy else "cudaLaunchKernel", **{"Input Dims": [[256, 4096]]})
        start = max(launched, self.free[COMPUTE] + 2)
        self.free[COMPUTE] = start + length * random.uniform(0.98, 1.02)
        self.add("gpu_memcpy" if is_copy else "kernel", kernel, start, self.free[COMPUTE], COMPUTE, correlation=self.correlation)

    def until_all_reduce(self) -> float:
        """Returns when its all-reduce starts."""
        start = self.now
        self.work(9000 if self.number == SLOW_RANK else 2000)
        self.add("user_annotation", "load_batch", start, self.now)
        self.launch("aten::copy_", "Memcpy HtoD (Pinned -> Device)", 600)
        for phase, gemm in (("forward", 700), ("backward", 1400)):
            start = self.now
            for _ in range(LAYERS):
                self.launch("aten::mm", f"gemm_{phase}", gemm)
                self.launch("aten::gelu", f"gelu_{phase}", 150)
            self.add("user_annotation", phase, start, self.now)
        return max(self.call("c10d::allreduce_", "cudaLaunchKernel"), self.free[COMPUTE] + 3)

    def finish_step(self, step: int, started: float, all_reduce: tuple[float, float]) -> None:
        details = {"Collective name": "allreduce", "In msg nelems": 25_000_000, "dtype": "Float", "Process Group Name": "0"}
        self.add("kernel", "ncclDevKernel_AllReduce_Sum_f32_RING_LL", *all_reduce, COLLECTIVES, correlation=self.correlation, **details)
        self.free[COMPUTE] = all_reduce[1]
        self.launch("aten::add_", "sgd_update", 500)
        start, self.now, self.correlation = self.now, self.free[COMPUTE] + 6, self.correlation + 1
        self.add("cuda_runtime", "cudaStreamSynchronize", start + 5, self.now - 2, correlation=self.correlation)
        self.add("cpu_op", "aten::item", start, self.now)
        self.work(30)
        self.add("user_annotation", f"ProfilerStep#{step}", started, self.now)


def main() -> None:
    random.seed(1)
    ranks = [Rank(number) for number in range(RANKS)]
    for step in range(1, STEPS + 1):
        started = [rank.now for rank in ranks]
        arrivals = [rank.until_all_reduce() for rank in ranks]
        for rank, start, arrival in zip(ranks, started, arrivals):
            rank.finish_step(step, start, (arrival, max(arrivals) + 2500))
    with gzip.GzipFile(Path(__file__).with_suffix(".tgz"), "wb", mtime=0) as packed, tarfile.open(fileobj=packed, mode="w") as archive:
        for rank in ranks:
            about = {"rank": rank.number, "world_size": RANKS, "pg_config": [{"ranks": list(range(RANKS))}]}
            text = json.dumps({"distributedInfo": about, "traceEvents": rank.events}).encode()
            member = tarfile.TarInfo(f"rank{rank.number}.json")
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text))


if __name__ == "__main__":
    main()
