"""ipopt_test.py PARDISO [IPOPT]: solves each program with MUMPS, and then with yoke.

PARDISO is the value of the option pardisolib, or - to leave it to the loader. IPOPT is an Ipopt
library; without it, the programs go through CasADi to the one in its wheel.
"""

import ctypes
import math
import sys
from functools import partial

import casadi as ca
import ipopt_library
import nlp_set
import numpy as np
from ipopt_library import Options, Problem, Result, Vector
from nlp_set import Program


def solve_with_casadi(program: Program, options: Options) -> Result:
    settings = {
        "ipopt": dict(options),
        "print_time": False,
        "show_eval_warnings": False,
    }
    solver = ca.nlpsol("solver", "ipopt", program.symbols(), settings)
    objective = float(solver(**program.arrays)["f"])
    record = solver.stats()
    status = 0 if record["return_status"] == "Solve_Succeeded" else 1
    return Result(status, objective, record["iter_count"])


def solve_with_library(ipopt: ctypes.CDLL, program: Program, options: Options) -> Result:
    x, f, g = program.symbols().values()
    weight, y = ca.SX.sym("weight"), ca.SX.sym("y", g.numel())
    jacobian = ca.jacobian(g, x)
    hessian = ca.tril(ca.hessian(weight * f + ca.dot(y, g), x)[0])

    def compiled(value: object, *more: object) -> partial[Vector]:
        function = ca.Function("function", [x, *more], [value])
        return partial(lambda *arguments: np.array(function(*arguments).nonzeros()))

    def pattern(matrix: ca.SX) -> ipopt_library.Pattern:
        rows, cols = matrix.sparsity().get_triplet()
        return np.array(rows, dtype=np.int64), np.array(cols, dtype=np.int64)

    start, *bounds = (np.array(values) for values in program.arrays.values())
    objective = compiled(f)
    problem = Problem(
        start,
        (bounds[0], bounds[1]),
        (bounds[2], bounds[3]),
        lambda point: float(objective(point)[0]),
        compiled(ca.densify(ca.gradient(f, x))),
        compiled(ca.densify(g)),
        pattern(jacobian),
        compiled(jacobian),
        pattern(hessian),
        compiled(hessian, weight, y),
    )
    return ipopt_library.solve(ipopt, problem, options)


def find_fault(program: Program, mumps: Result, yoke: Result) -> str:
    agree = partial(math.isclose, rel_tol=1e-6, abs_tol=1e-6)
    if (mumps.status, yoke.status) != (0, 0):
        return f"statuses {mumps.status} and {yoke.status}"
    if not agree(yoke.objective, mumps.objective):
        return f"MUMPS reaches {mumps.objective}"
    if program.optimum is not None and not agree(yoke.objective, program.optimum):
        return f"the optimum is {program.optimum}"
    if yoke.iterations > 1.2 * mumps.iterations + 2:
        return "too many iterations"
    return ""


def main(pardiso: str, ipopt: str = "") -> int:
    solve = partial(solve_with_library, ctypes.CDLL(ipopt)) if ipopt else solve_with_casadi
    choice = {} if pardiso == "-" else {"pardisolib": pardiso}
    print(f"{'':34}{'objective':>16}  iterations: MUMPS, yoke")
    faults = 0
    for define in nlp_set.DEFINITIONS:
        program = nlp_set.build(define)
        common: Options = {"sb": "yes", "print_level": 0, **program.options}
        mumps = solve(program, {**common, "linear_solver": "mumps"})
        yoke = solve(program, {**common, "linear_solver": "pardiso", **choice})
        fault = find_fault(program, mumps, yoke)
        faults += bool(fault)
        print(
            f"{define.__name__:34}{yoke.objective:16.9g}{mumps.iterations:6}{yoke.iterations:6}",
            fault and f" FAILED: {fault}",
        )
    return int(faults > 0)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
