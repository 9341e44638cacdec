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
        rates = f"{draw.uniform(0.1, 0.5):.4f},{draw.uniform(0, 0.06):.4f},{draw.uniform(0, 0.04):.4f}"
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


def measure(yoke: str, book: Path, runs: int) -> str:
    """Return a row. Whatever is not starting, reading, pricing or checking counts as writing."""
    command = [yoke, "price", str(book), "--device", "cpu"]
    reports = [
        json.loads(subprocess.run([*command, "--json"], check=True, capture_output=True).stdout)
        for _ in range(runs)
    ]
    read, price, check = (min(r["seconds"][k] for r in reports) for k in ("read", "price", "check"))
    start, _ = best_times([yoke, "--version"], runs)
    wall, cpu = best_times([*command, "-o", str(book.with_name("priced.csv"))], runs)
    both = wall - start - price - check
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
        book = Path(folder) / "book.csv"
        write_book(book, options.rows)
        for yoke in options.yoke:
            print(measure(yoke, book, options.runs), flush=True)


if __name__ == "__main__":
    main()
