#!/usr/bin/env python3
"""Time yoke's transposition beside GraphBLAS, Eigen and SciPy, and print a Markdown table.

Each timing has a process of its own, on the cores that this one may use. Every library allocates
its result. The exit status is 1 if any result differs from yoke's.
"""

import argparse
import math
import os
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import scipy
from numpy.typing import NDArray

SERIAL_PEERS = ["Eigen", "SciPy"]


@dataclass
class Timing:
    seconds: float
    checksums: list[int]


def checksum(items: NDArray[Any]) -> int:
    """Return the sum of (k + 1) x item k, modulo 2^64, as the programs do."""
    total, step = 0, 1 << 16
    for first in range(0, len(items), step):
        part = items[first : first + step].astype(np.uint64)
        weights = np.arange(first + 1, first + 1 + len(part), dtype=np.uint64)
        total += int(weights @ part)
    return total % 2**64


@dataclass
class Timer:
    programs: Path
    patience: float

    def output(self, matrix: str, what: str) -> bytes:
        arguments = [matrix, str(self.patience)]
        if what == "GraphBLAS":
            program = "time-transpose-graphblas"
        else:
            program = "time-transpose"
            arguments.append(what)
        return subprocess.check_output([str(self.programs / program), *arguments])

    def has_graphblas(self) -> bool:
        try:
            self.output("stencil,grid=2", "GraphBLAS")
        except (OSError, subprocess.CalledProcessError):
            print("GraphBLAS is left out: it is not installed", file=sys.stderr)
            return False
        return True

    def time(self, matrix: str, library: str) -> Timing:
        if library == "SciPy":
            return self.time_scipy(matrix)
        seconds, *checksums = self.output(matrix, library).split()
        return Timing(float(seconds), [int(word) for word in checksums])

    def time_scipy(self, matrix: str) -> Timing:
        words = np.frombuffer(self.output(matrix, "input"), dtype=np.int32)
        n = int(words[0])
        starts, indices = words[1 : n + 2], words[n + 2 :]
        values = np.arange(1.0, len(indices) + 1)
        by_rows = scipy.sparse.csr_matrix((values, indices, starts), (n, n))
        best, deadline = math.inf, time.perf_counter() + self.patience
        for _ in range(5):
            start = time.perf_counter()
            result = by_rows.tocsc()
            best = min(best, time.perf_counter() - start)
            arrays = [result.indptr, result.indices, result.data]
            if time.perf_counter() > deadline:
                break
        return Timing(best, [checksum(array) for array in arrays])


def print_row(matrix: str, peers: list[str], timings: dict[str, Timing]) -> bool:
    """Return whether all the results agree."""
    ours = timings["yoke"]
    agree = all(timing.checksums == ours.checksums for timing in timings.values())
    speed_up = min(timings[peer].seconds for peer in peers) / ours.seconds
    cells = [f"{timings[name].seconds * 1e3:.0f}" for name in [*peers, "yoke"]]
    cells += [f"{speed_up:.2f}", f"{timings['reused'].seconds * 1e3:.0f}"]
    print(f"| {matrix} | {' | '.join(cells)} | {'yes' if agree else 'NO'} |")
    return agree


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "matrices",
        nargs="*",
        default=["stencil", "uniform", "skewed"],
        help="of the gallery, such as skewed,n=500000",
    )
    parser.add_argument("--bin", type=Path, default=Path("build/bin"), help="the built programs")
    parser.add_argument(
        "--patience",
        type=float,
        default=10,  # a virtual machine may take seconds to provide a first run's pages
        help="the best of five runs counts, but none starts after this many seconds",
    )
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    timer = Timer(arguments.bin.resolve(), arguments.patience)
    cores = len(os.sched_getaffinity(0))
    threaded_peers = ["GraphBLAS"] if timer.has_graphblas() else []
    timings = {
        matrix: {name: timer.time(matrix, name) for name in ["yoke", "reused", *threaded_peers]}
        for matrix in arguments.matrices
    }
    # These take far longer and use one core each, so a large machine runs several at once.
    with ProcessPoolExecutor(max(cores // 2, 1)) as pool:
        futures = {
            (matrix, peer): pool.submit(timer.time, matrix, peer)
            for matrix in timings
            for peer in SERIAL_PEERS
        }
        for (matrix, peer), future in futures.items():
            timings[matrix][peer] = future.result()

    peers = threaded_peers + SERIAL_PEERS
    print(f"SciPy {scipy.__version__}, {cores} cores, times in ms\n")
    print(f"| pattern | {' | '.join(peers)} | yoke | speed-up | output reused | agree |")
    print(f"|---|{'--:|' * (len(peers) + 3)}---|")
    agreements = [print_row(matrix, peers, timings[matrix]) for matrix in timings]
    sys.exit(0 if all(agreements) else 1)


if __name__ == "__main__":
    main()
