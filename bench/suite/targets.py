#!/usr/bin/env python3
"""Run `yoke bench`, and print Markdown tables of how it stands against what should bound it.

own     the share of copy bandwidth, MaxFlops against the clock, and the time of the whole suite
shoc    -s 4 against the figures that SHOC 1.1.5 gave on an H100 SXM
opencl  the shared kernels at -s 4, through OpenCL against CUDA
cpu     the share of copy bandwidth on the CPU, and the time of the whole suite at -s 1
"""

import argparse
import json
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

SHOC_ON_H100 = {
    "MaxFlops-SP": 63547,
    "MaxFlops-DP": 32716,
    "readGlobalMemoryCoalesced": 2622,
    "writeGlobalMemoryCoalesced": 3106,
    "readLocalMemory": 25453,
    "writeLocalMemory": 27329,
    "BFS": 18.6,
    "SP-FFT": 8075,
    "DP-FFT": 4059,
    "SGEMM-N": 51766,
    "DGEMM-N": 57909,
    "MD-LJ": 2175,
    "MD-LJ-DP": 1922,
    "MD5Hash": 78.8,
    "Reduction": 326,
    "Reduction-DP": 607,
    "Scan": 252,
    "Scan-DP": 317,
    "Sort-Rate": 58.4,
    "CSR-Vector-SP": 477,
    "CSR-Vector-DP": 356,
    "SP_Sten2D_PCIe": 2916,
    "DP_Sten2D_PCIe": 1606,
    "QTC+PCI_Trans.": 11.1,
}

STREAMING = ["STREAM", "Reduction", "Scan", "Stencil2D"]

# The lanes of a multiprocessor in single and double precision, by compute capability.
LANES = {"7.0": (64, 32), "8.0": (64, 32), "9.0": (128, 64), "10.0": (128, 64)}

Result = dict[str, Any]


@dataclass
class Run:
    results: list[Result]
    seconds: float
    megahertz: float  # the highest clock of the GPU that was seen during the run

    def best(self, metric: str) -> Result:
        """Return the best of a metric's sizes, or of MaxFlops's variants."""
        name, _, precision = metric.partition("-")
        rows = [
            row
            for row in self.results
            if row["metric"] == metric
            or (row["name"] == name == "MaxFlops" and row["metric"].endswith(precision))
        ]
        return max(rows, key=lambda row: speed(row, row["value"]))


def speed(row: Result, value: float) -> float:
    return 1 / value if row["unit"] in ("s", "sec", "ms", "ns") else value


def ask_gpu(field: str) -> list[str]:
    return [
        "nvidia-smi",
        "--id=0",
        f"--query-gpu={field}",
        "--format=csv,noheader,nounits",
    ]


@dataclass
class Runner:
    yoke: Path
    folder: Path

    def run(self, device: str, *arguments: str) -> Run:
        """Run the suite, unless the folder holds that run already."""
        file = self.folder / ("-".join([device, *arguments]) + ".json")
        if not file.exists():
            file.write_text(json.dumps(self.measure(device, arguments)))
        run = Run(**json.loads(file.read_text()))
        if wrong := [row["metric"] for row in run.results if not row["verified"]]:
            raise SystemExit(f"wrong answers on {device}: {', '.join(wrong)}")
        return run

    def measure(self, device: str, arguments: tuple[str, ...]) -> dict[str, Any]:
        command = [str(self.yoke), "bench", "--json", "--device", device, *arguments]
        sample = [*ask_gpu("clocks.sm"), "--loop-ms=250"] if device == "cuda" else ["true"]
        with subprocess.Popen(sample, stdout=subprocess.PIPE, text=True) as sampler:
            start = time.monotonic()
            output = subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout
            seconds = time.monotonic() - start
            sampler.terminate()
            clocks = [float(word) for word in sampler.communicate()[0].split()]
        report = json.loads(output)
        if report["status"] == "error":
            raise SystemExit(report["error"]["message"])
        results = report["result"]["benchmarks"]
        return {
            "results": results,
            "seconds": seconds,
            "megahertz": max(clocks, default=0),
        }

    def multiprocessors(self) -> int:
        output = subprocess.check_output([self.yoke, "devices", "--json"])
        devices = json.loads(output)["result"]["devices"]
        return next(int(gpu["multiprocessors"]) for gpu in devices if gpu["id"] == "cuda:0")


def print_table(header: list[str], rows: list[list[str]]) -> None:
    for cells in [header, ["---"] * len(header), *rows]:
        print("|", " | ".join(cells), "|")
    print()


def print_shares(run: Run) -> None:
    rows = [
        [
            row["metric"],
            f"{row['value']:.4g} {row['unit']}",
            f"{row['share']:.0%}",
            row["route"],
        ]
        for row in run.results
        if row["name"] in STREAMING and not row["metric"].endswith(("_PCIe", "_Parity"))
    ]
    print_table(["result", "rate", "of copy", "route"], rows)


def show_own(runner: Runner) -> None:
    run = runner.run("cuda")
    print_shares(run)
    capability = subprocess.check_output(ask_gpu("compute_cap"), text=True).strip()
    for precision, lanes in zip(("SP", "DP"), LANES.get(capability, ()), strict=False):
        peak = 2 * lanes * runner.multiprocessors() * run.megahertz / 1000
        rate = run.best(f"MaxFlops-{precision}")["value"]
        print(f"MaxFlops-{precision}: {rate:.0f}, {rate / peak:.1%} of {run.megahertz:.0f} MHz")
    print(f"The whole suite: {run.seconds:.0f} s\n")


def show_shoc(runner: Runner) -> None:
    run = runner.run("cuda", "-s", "4")
    rows = []
    for metric, theirs in SHOC_ON_H100.items():
        row = run.best(metric)
        ratio = speed(row, row["value"]) / speed(row, theirs)
        rows.append([metric, row["unit"], f"{row['value']:.5g}", f"{theirs}", f"{ratio:.2f}"])
    print_table(["result", "unit", "yoke", "SHOC", "ratio"], rows)


def shared_speeds(run: Run) -> dict[tuple[str, str, str], float]:
    return {
        (row["name"], row["metric"], row["attribute"]): speed(row, route["value"])
        for row in run.results
        for route in row["routes"]
        if route["route"] == "shared kernel"
        and row["unit"] != "N"
        and not row["metric"].endswith("_PCIe")
    }


def show_opencl(runner: Runner) -> None:
    cuda = shared_speeds(runner.run("cuda", "-s", "4"))
    ratios: dict[str, list[float]] = {}
    for key, opencl in shared_speeds(runner.run("opencl", "-s", "4")).items():
        if key in cuda:
            ratios.setdefault(key[0], []).append(opencl / cuda[key])
    means = {name: statistics.geometric_mean(values) for name, values in ratios.items()}
    means["geometric mean"] = statistics.geometric_mean(means.values())
    print_table(
        ["benchmark", "OpenCL / CUDA"],
        [[name, f"{r:.2f}"] for name, r in means.items()],
    )


def show_cpu(runner: Runner) -> None:
    print_shares(runner.run("cpu", *STREAMING))
    print(f"The whole suite at -s 1: {runner.run('cpu', '-s', '1').seconds:.0f} s\n")


def main() -> None:
    tables = {
        "own": show_own,
        "shoc": show_shoc,
        "opencl": show_opencl,
        "cpu": show_cpu,
    }
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("tables", nargs="+", choices=tables)
    parser.add_argument("--bin", type=Path, default=Path("build/bin"), help="where yoke is")
    parser.add_argument("--keep", type=Path, help="a folder that keeps the runs, for other tables")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        runner = Runner(arguments.bin / "yoke", arguments.keep or Path(scratch))
        runner.folder.mkdir(parents=True, exist_ok=True)
        for name in arguments.tables:
            tables[name](runner)


if __name__ == "__main__":
    main()
