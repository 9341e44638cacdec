"""Any build of Ipopt from 3.11 on, through its C interface."""

import ctypes
from collections.abc import Callable, Mapping
from ctypes import POINTER, c_char_p, c_double, c_int, c_void_p
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float64]
Pattern = tuple[NDArray[np.int64], NDArray[np.int64]]
Options = Mapping[str, str | int | float]

DOUBLES, INTS = POINTER(c_double), POINTER(c_int)


@dataclass
class Problem:
    """Minimize objective(x), with x and constraints(x) each between two bounds."""

    start: Vector
    bounds: tuple[Vector, Vector]
    constraint_bounds: tuple[Vector, Vector]
    objective: Callable[[Vector], float]
    gradient: Callable[[Vector], Vector]
    constraints: Callable[[Vector], Vector]
    jacobian_pattern: Pattern
    jacobian: Callable[[Vector], Vector]
    hessian_pattern: Pattern
    # A triangle of the Lagrangian's, from x, the objective's weight and the multipliers.
    hessian: Callable[[Vector, float, Vector], Vector]


@dataclass
class Result:
    status: int  # 0 is an optimum
    objective: float
    iterations: int


def view(pointer: Any, count: int) -> Any:
    return np.ctypeslib.as_array(pointer, (count,)) if count else np.empty(0)


def callback(*types: Any) -> Callable[[Callable[..., None]], Any]:
    """Make a C function that takes `types`, ignores later arguments and returns true."""

    def convert(function: Callable[..., None]) -> Any:
        def call(*arguments: Any) -> int:
            function(*arguments)
            return 1

        return ctypes.CFUNCTYPE(c_int, *types)(call)

    return convert


def evaluators(problem: Problem) -> list[Any]:
    """Return the five callbacks, in the order of CreateIpoptProblem."""
    point = (c_int, DOUBLES, c_int)
    triplets = (c_int, INTS, INTS, DOUBLES)

    def fill(entries: Any, pattern: Pattern, compute: Callable[[], Vector]) -> None:
        count, rows, cols, values = entries
        if values:
            view(values, count)[:] = compute()
        else:
            view(rows, count)[:], view(cols, count)[:] = pattern

    @callback(*point, DOUBLES)
    def objective(n: int, x: Any, _: int, value: Any) -> None:
        value[0] = problem.objective(view(x, n))

    @callback(*point, c_int, DOUBLES)
    def constraints(n: int, x: Any, _: int, m: int, values: Any) -> None:
        view(values, m)[:] = problem.constraints(view(x, n))

    @callback(*point, DOUBLES)
    def gradient(n: int, x: Any, _: int, values: Any) -> None:
        view(values, n)[:] = problem.gradient(view(x, n))

    @callback(*point, c_int, *triplets)
    def jacobian(n: int, x: Any, _: int, m: int, *entries: Any) -> None:
        fill(entries, problem.jacobian_pattern, lambda: problem.jacobian(view(x, n)))

    @callback(*point, c_double, c_int, DOUBLES, c_int, *triplets)
    def hessian(
        n: int, x: Any, _: int, weight: float, m: int, y: Any, __: int, *entries: Any
    ) -> None:
        fill(
            entries,
            problem.hessian_pattern,
            lambda: problem.hessian(view(x, n), weight, view(y, m)),
        )

    return [objective, constraints, gradient, jacobian, hessian]


def set_options(ipopt: ctypes.CDLL, handle: c_void_p, options: Options) -> None:
    for name, value in options.items():
        argument: object
        if isinstance(value, str):
            add, argument = ipopt.AddIpoptStrOption, c_char_p(value.encode())
        elif isinstance(value, int):
            add, argument = ipopt.AddIpoptIntOption, c_int(value)
        else:
            add, argument = ipopt.AddIpoptNumOption, c_double(value)
        add.restype = ctypes.c_bool
        if not add(handle, name.encode(), argument):
            raise ValueError(f"this Ipopt rejects {name} = {value}")


def solve(ipopt: ctypes.CDLL, problem: Problem, options: Options) -> Result:
    x = problem.start.copy()
    functions = evaluators(problem)
    iterations = [0]

    @callback(c_int, c_int)
    def note_iteration(_: int, iteration: int) -> None:
        iterations.append(iteration)

    ipopt.CreateIpoptProblem.restype = c_void_p
    handle = c_void_p(
        ipopt.CreateIpoptProblem(
            x.size,
            *(bound.ctypes for bound in problem.bounds),
            problem.constraint_bounds[0].size,
            *(bound.ctypes for bound in problem.constraint_bounds),
            problem.jacobian_pattern[0].size,
            problem.hessian_pattern[0].size,
            0,  # indices count from 0
            *functions,
        )
    )
    if not handle:
        raise ValueError("Ipopt rejects the problem's sizes")
    try:
        set_options(ipopt, handle, options)
        ipopt.SetIntermediateCallback(handle, note_iteration)
        objective = c_double()
        status = ipopt.IpoptSolve(
            handle, x.ctypes, None, ctypes.byref(objective), None, None, None, None
        )
    finally:
        ipopt.FreeIpoptProblem(handle)
    return Result(status, objective.value, iterations[-1])
