#!/usr/bin/env python3
"""Time how long `yoke price` takes to read and write a book, and print a Markdown table."""

import argparse
import json
import random
import resource
import subprocess
import tempfile
import time
from pathlib import Path


def write_book(file: Path, rows: int) -> None:
    """Write European options, which formulas price, with a desk's usual columns."""
    draw = random.Random(1)
    lines = ["id,desk,payoff,exercise,spot,strike,maturity,volatility,rate,dividend,quantity"]
    for row in range(rows):
        payoff = draw.choice(["call", "put"])
        prices = f"{draw.uniform(80, 120):.2f},{draw.uniform(75, 125):.2f}"
        ranges = [(0.1, 0.5), (0, 0.06), (0, 0.04)]
        rates = ",".join(f"{draw.uniform(low, high):.4f}" for low, high in ranges)
        years, lots = draw.uniform(0.1, 2), draw.randint(-500, 500)
        lines.append(f"T{row},equity,{payoff},european,{prices},{years:.6f},{rates},{lots}")
    file.write_text("\n".join(lines) + "\n")


def best_times(command: list[str], runs: int) -> tuple[float, float]:
    """Return the least wall seconds and the least CPU seconds of several runs."""

    def cpu_seconds() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    walls, cpus = [], []
    for _ in range(runs):
        wall, cpu = time.perf_counter(), cpu_seconds()
        subprocess.run(command, check=True, capture_output=True)
        walls.append(time.perf_counter() - wall)
        cpus.append(cpu_seconds() - cpu)
    return min(walls), min(cpus)


def measure(yoke: str, book: Path, runs: int) -> tuple[float, float, float, float]:
    """The seconds to read, those of all but pricing and checking, and the two that it reports."""
    command = [yoke, "price", str(book), "--device", "cpu", "--ignore", "desk"]
    reports = [subprocess.check_output([*command, "--json"]) for _ in range(runs)]
    phases = [json.loads(report)["seconds"] for report in reports]
    read, price, check = (min(p[name] for p in phases) for name in ("read", "price", "check"))
    wall, cpu = best_times([*command, "-o", str(book.with_name("priced.csv"))], runs)
    return read, wall - price - check, wall, cpu


def table_row(yoke: str, book: Path, single: Path, runs: int) -> str:
    """Whatever a book of one row does not take, and is not reading or pricing, is writing."""
    read, rest, wall, cpu = measure(yoke, book, runs)
    both = rest - measure(yoke, single, runs)[1]
    figures = " | ".join(f"{seconds:.3f}" for seconds in (read, both - read, both, wall, cpu))
    return f"| {yoke} | {figures} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("yoke", nargs="+", help="the programs to compare")
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--runs", type=int, default=7)
    options = parser.parse_args()
    print(f"| {options.rows} rows, in seconds | read | write | both | whole run | its CPU time |")
    print("|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        book, single = Path(folder) / "book.csv", Path(folder) / "single.csv"
        write_book(book, options.rows)
        write_book(single, 1)
        for yoke in options.yoke:
            print(table_row(yoke, book, single, options.runs), flush=True)


if __name__ == "__main__":
    main()
