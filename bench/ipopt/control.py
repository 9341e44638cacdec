#!/usr/bin/env python3
"""Time Ipopt's linear algebra on a 3-D control problem, with yoke and with MUMPS."""

import argparse
import ctypes
import math
import multiprocessing
import os
import re
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from ipopt_library import Options, Problem, Result, Vector, solve

MUMPS_ORDERINGS = {"amd": 0, "scotch": 3, "pord": 4, "metis": 5, "auto": 7}


def control_problem(grid: int) -> Problem:
    """Minimize |y - target|^2 / 2 + alpha |u|^2 / 2 on the unit cube.

    The state y solves -laplace(y) + y^3 = u, and is zero on the boundary. Both it and the
    control u have bounds that are active. The KKT matrix has 3 grid^3 rows.
    """
    n, h2, alpha = grid**3, 1 / (grid + 1) ** 2, 1e-4
    nodes = np.arange(n)
    cube = nodes.reshape(grid, grid, grid)
    before = np.concatenate([np.delete(cube, -1, axis).ravel() for axis in range(3)])
    after = np.concatenate([np.delete(cube, 0, axis).ravel() for axis in range(3)])
    rows, cols = np.r_[before, after], np.r_[after, before]
    x1, x2, x3 = (np.indices(cube.shape).reshape(3, n) + 1) * np.pi / (grid + 1)
    target = np.sin(2 * x1) * np.sin(x2) * np.sin(x3) * np.exp(x2 / np.pi)
    wanted = np.r_[target, np.zeros(n)]
    weights = np.repeat([1, alpha], n)

    def residual(x: Vector) -> Vector:
        y, u = x[:n], x[n:]
        return np.asarray(6 * y - np.bincount(rows, y[cols], n) + h2 * (y**3 - u))

    return Problem(
        start=np.zeros(2 * n),
        bounds=(np.repeat([-np.inf, -50], n), np.repeat([0.6, 50], n)),
        constraint_bounds=(np.zeros(n), np.zeros(n)),
        objective=lambda x: float(np.sum(weights * (x - wanted) ** 2)) / 2,
        gradient=lambda x: weights * (x - wanted),
        constraints=residual,
        jacobian_pattern=(np.r_[nodes, nodes, rows], np.r_[nodes, n + nodes, cols]),
        jacobian=lambda x: np.r_[6 + 3 * h2 * x[:n] ** 2, np.full(n, -h2), np.full(rows.size, -1)],
        hessian_pattern=(np.arange(2 * n), np.arange(2 * n)),
        hessian=lambda x, weight, multipliers: (
            weight * weights + np.r_[6 * h2 * x[:n] * multipliers, np.zeros(n)]
        ),
    )


def select(solver: str) -> Options:
    """Return Ipopt's options for yoke:DEVICE or mumps:ORDERING[,OPTION=INTEGER...]."""
    name, _, detail = solver.partition(":")
    if name == "yoke":
        os.environ["YOKE_DEVICE"] = detail
        return {"linear_solver": "pardiso"}
    ordering, *others = detail.split(",")
    if name != "mumps" or ordering not in MUMPS_ORDERINGS:
        sys.exit(f"there is no solver {solver}: see --help")
    pairs = (other.split("=") for other in others)
    return {
        "linear_solver": "mumps",
        "mumps_pivot_order": MUMPS_ORDERINGS[ordering],
        **{f"mumps_{option}": int(value) for option, value in pairs},
    }


@dataclass
class Run:
    """The times are from Ipopt's own wall clock."""

    result: Result
    solves: float
    linear_algebra: float  # analysis, factors and solves, and the copies around them
    overall: float


def run(solver: str, arguments: argparse.Namespace) -> Run:
    with tempfile.NamedTemporaryFile() as log:
        options: Options = {
            "sb": "yes",
            "print_level": 5 if arguments.verbose else 0,
            "pardiso_msglvl": int(arguments.verbose),
            "output_file": log.name,
            "file_print_level": 3,
            "print_timing_statistics": "yes",
            **select(solver),
        }
        ipopt = ctypes.CDLL(arguments.ipopt)
        result = solve(ipopt, control_problem(arguments.grid), options)
        text = Path(log.name).read_text()
    walls = dict(re.findall(r"(\w+)\.*:.*wall: *([\d.]+)", text))
    timers = [
        "LinearSystemBackSolve",
        "StdAugSystemSolverMultiSolve",
        "OverallAlgorithm",
    ]
    return Run(result, *(float(walls[timer]) for timer in timers))


def run_in_new_process(solver: str, arguments: argparse.Namespace) -> Run:
    """Each solver pays for its own start, the GPU's included, and may have its own BLAS."""
    preloaded = os.environ.get("LD_PRELOAD", "")
    if solver.startswith("mumps"):
        os.environ["LD_PRELOAD"] = f"{arguments.mumps_blas} {preloaded}"
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as child:
        found = child.submit(run, solver, arguments).result()
    os.environ["LD_PRELOAD"] = preloaded
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "solvers",
        nargs="*",
        default=["mumps:metis", "yoke:cpu"],
        help=f"yoke:DEVICE, or mumps:{'|'.join(MUMPS_ORDERINGS)} with any of Ipopt's "
        "integer options for it, as in mumps:metis,scaling=0. Speeds are relative to the first.",
    )
    parser.add_argument("--grid", type=int, default=47, help="points along an edge")
    parser.add_argument("--ipopt", default="libipopt.so", help="Ipopt's library")
    parser.add_argument("--mumps-blas", default="", help="a BLAS library, such as MKL's")
    parser.add_argument("--verbose", action="store_true", help="show both solvers' logs")
    arguments = parser.parse_args()

    print(f"KKT matrix of {3 * arguments.grid**3} rows; times in seconds\n")
    print(
        "| solver | iterations | objective | linear algebra | speed | its solves "
        "| all of Ipopt |\n|---|--:|--:|--:|--:|--:|--:|"
    )
    first = None
    for solver in arguments.solvers:
        this = run_in_new_process(solver, arguments)
        first = first or this
        result = this.result
        if result.status != 0:
            sys.exit(f"{solver}: Ipopt ends with status {result.status}")
        if not math.isclose(result.objective, first.result.objective, rel_tol=1e-7):
            sys.exit(f"{solver}: another optimum, {result.objective}")
        print(
            f"| {solver} | {result.iterations} | {result.objective:.9g} "
            f"| {this.linear_algebra:.2f} | {first.linear_algebra / this.linear_algebra:.1f} x "
            f"| {this.solves:.2f} | {this.overall:.2f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
