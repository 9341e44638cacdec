#!/usr/bin/env python3
"""Time yoke's Matrix Market reader beside scipy.io.mmread, and print a Markdown table."""

import argparse
import math
import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import scipy


def generated_files(programs: Path, folder: Path) -> Iterator[Path]:
    """Yield files of several kinds, each of which is deleted before the next is made."""
    for name, model in [
        ("path.mtx", "plane,grid=10000000x1"),
        ("ball26.mtx", "ball26"),
        ("solid.mtx", "solid"),
        ("cube.mtx.gz", "cube"),
    ]:
        file = folder / name
        command = [str(programs / "yoke"), "gallery", model, "-q", "-o", str(file)]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        yield file
        file.unlink()

    # Values of 17 digits, in the three orders in which files list their entries.
    n, entries = 500_000, 5_000_000
    random = np.random.default_rng(1)
    positions = random.integers(n, size=(2, entries))
    matrix = scipy.sparse.coo_matrix((random.normal(size=entries), positions), (n, n))
    for order, layout in [
        ("by-columns", "csc"),
        ("by-rows", "csr"),
        ("shuffled", "coo"),
    ]:
        file = folder / f"random-{order}.mtx"
        scipy.io.mmwrite(file, matrix.asformat(layout))
        yield file
        file.unlink()


def compare(programs: Path, file: Path, runs: int) -> str:
    """Return the table's row for one file, after checking that both read the same matrix."""
    threads = len(os.sched_getaffinity(0))
    command = [str(programs / "time-read"), str(file), str(threads), str(runs)]
    ours, entries, magnitude = map(float, subprocess.check_output(command).split())

    read = compressed = math.inf
    for _ in range(runs):
        start = time.perf_counter()
        matrix = scipy.io.mmread(file)
        read = min(read, time.perf_counter() - start)
        matrix = matrix.tocsc()
        compressed = min(compressed, time.perf_counter() - start)
    if matrix.nnz != entries or not math.isclose(abs(matrix).sum(), magnitude, rel_tol=1e-7):
        raise SystemExit(f"{file}: yoke and SciPy read different matrices")

    return (
        f"| {file.name} | {file.stat().st_size / 1e6:.1f} | {ours * 1e3:.1f} | {read * 1e3:.1f} "
        f"| {read / ours:.2f} | {compressed * 1e3:.1f} | {compressed / ours:.2f} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="default: a generated set")
    parser.add_argument("--bin", type=Path, default=Path("build/bin"), help="the built programs")
    parser.add_argument("--runs", type=int, default=3, help="the best of these counts")
    arguments = parser.parse_args()
    if np.lib.NumpyVersion(scipy.__version__) < "1.12.0":
        raise SystemExit("SciPy 1.12 or later is needed: older ones have a much slower reader")

    print(f"SciPy {scipy.__version__}, {len(os.sched_getaffinity(0))} cores, times in ms\n")
    print("| file | MB | yoke | mmread | ratio | mmread + tocsc | ratio |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    programs = arguments.bin.resolve()
    with tempfile.TemporaryDirectory() as folder:
        for file in arguments.files or generated_files(programs, Path(folder)):
            print(compare(programs, file, arguments.runs), flush=True)


if __name__ == "__main__":
    main()
