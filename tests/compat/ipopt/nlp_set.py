"""Nonlinear programs for Ipopt, in CasADi's symbols.

They are written from their formulas: Hock and Schittkowski's by number, and others in the manner
of the COPS set. Those with a known optimum give it.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import combinations, pairwise
from typing import Any

import casadi as ca
import numpy as np

INF = math.inf


@dataclass
class Program:
    """It collects variables and constraints; the function that fills it returns the objective."""

    x: list[Any] = field(default_factory=list)
    g: list[Any] = field(default_factory=list)
    arrays: dict[str, list[float]] = field(
        default_factory=lambda: {key: [] for key in ["x0", "lbx", "ubx", "lbg", "ubg"]}
    )
    objective: Any = 0
    optimum: float | None = None
    options: dict[str, str] = field(default_factory=dict)

    def variables(self, start: Any, low: Any = -INF, high: Any = INF) -> Any:
        self.x.append(ca.SX.sym("x", len(start)))
        self.extend(len(start), x0=start, lbx=low, ubx=high)
        return self.x[-1]

    def require(self, values: Any, low: Any = 0, high: Any = 0) -> None:
        """By default the values must be zero."""
        self.g.append(ca.vertcat(*values) if isinstance(values, list) else ca.vec(values))
        self.extend(self.g[-1].numel(), lbg=low, ubg=high)

    def extend(self, count: int, **arrays: Any) -> None:
        for key, values in arrays.items():
            self.arrays[key].extend(np.broadcast_to(values, count).astype(float))

    def symbols(self) -> dict[str, Any]:
        g = ca.vertcat(ca.SX(0, 1), *self.g)
        return {"x": ca.vertcat(*self.x), "f": self.objective, "g": g}


Definition = Callable[[Program], Any]
DEFINITIONS: list[Definition] = []


def problem(define: Definition) -> Definition:
    DEFINITIONS.append(define)
    return define


def build(define: Definition) -> Program:
    program = Program()
    program.objective = define(program)
    return program


def sparse_random(rows: int, cols: int, seed: int) -> Any:
    draw = np.random.default_rng(seed)
    kept = (draw.random((rows, cols)) < 4 / cols) | np.eye(rows, cols, dtype=bool)
    return ca.sparsify(ca.DM(draw.standard_normal((rows, cols)) * kept))


def laplacian(grid: int, dimensions: int) -> Any:
    line = 2 * np.eye(grid) - np.eye(grid, k=1) - np.eye(grid, k=-1)
    total = ca.sparsify(ca.DM(line))
    for _ in range(dimensions - 1):
        total = ca.kron(total, ca.DM.eye(grid)) + ca.kron(
            ca.DM.eye(total.size1()), ca.sparsify(ca.DM(line))
        )
    return total


def trapezoidal_rule(p: Program, step: Any, *states_and_rates: tuple[Any, Any]) -> None:
    for state, rate in states_and_rates:
        p.require(ca.diff(state) - step * (rate[1:] + rate[:-1]) / 2)


# Small and nonconvex


@problem
def hs6(p: Program) -> Any:
    x = p.variables([-1.2, 1])
    p.require(10 * (x[1] - x[0] ** 2))
    p.optimum = 0
    return (1 - x[0]) ** 2


@problem
def hs15(p: Program) -> Any:
    x = p.variables([-2, 1], high=[0.5, INF])
    p.require([x[0] * x[1] - 1, x[0] + x[1] ** 2], high=INF)
    p.optimum = 306.5
    return 100 * (x[1] - x[0] ** 2) ** 2 + (1 - x[0]) ** 2


@problem
def hs27(p: Program) -> Any:
    x = p.variables([2, 2, 2])
    p.require(x[0] + x[2] ** 2 + 1)
    p.optimum = 0.04
    return 0.01 * (x[0] - 1) ** 2 + (x[1] - x[0] ** 2) ** 2


@problem
def hs39(p: Program) -> Any:
    x = p.variables([2, 2, 2, 2])
    p.require([x[1] - x[0] ** 3 - x[2] ** 2, x[0] ** 2 - x[1] - x[3] ** 2])
    p.optimum = -1
    return -x[0]


@problem
def hs71(p: Program) -> Any:
    x = p.variables([1, 5, 5, 1], 1, 5)
    p.require([x[0] * x[1] * x[2] * x[3], ca.sumsqr(x)], [25, 40], [INF, 40])
    p.optimum = 17.0140173
    return x[0] * x[3] * ca.sum1(x[:3]) + x[2]


@problem
def hs106_badly_scaled(p: Program) -> Any:
    x = p.variables(
        [5000, 5000, 5000, 200, 350, 150, 225, 425],
        [100, 1000, 1000] + [10] * 5,
        [10000] * 3 + [1000] * 5,
    )
    p.require([x[3] + x[5], x[4] + x[6] - x[3], x[7] - x[4]], -INF, [400, 400, 100])
    heat_balances = [
        x[0] * x[5] - 833.33252 * x[3] - 100 * x[0] + 83333.333,
        x[1] * x[6] - 1250 * x[4] - x[1] * x[3] + 1250 * x[3],
        x[2] * x[7] - 1250000 - x[2] * x[4] + 2500 * x[4],
    ]
    p.require(heat_balances, high=INF)
    return ca.sum1(x[:3])


# Larger and nonconvex


@problem
def chained_rosenbrock(p: Program) -> Any:
    x = p.variables([-1.2, 1] * 15)
    return 100 * ca.sumsqr(x[1:] - x[:-1] ** 2) + ca.sumsqr(1 - x[:-1])


@problem
def double_wells(p: Program) -> Any:
    x = p.variables(0.05 + 0.1 * np.sin(np.arange(144)))
    return 0.1 * ca.bilin(laplacian(12, 2), x) + ca.sumsqr(x**2 - 1)


@problem
def indefinite_box_qp(p: Program) -> Any:
    x, a = p.variables([0.1] * 200, -1, 1), sparse_random(200, 200, 1)
    return ca.bilin(a + a.T, x) + ca.sum1(x)


@problem
def indefinite_qp_with_equalities(p: Program) -> Any:
    x, a = p.variables([0.5] * 150, 0, 2), sparse_random(150, 150, 2)
    p.require(sparse_random(50, 150, 3) @ (x - 1))
    return ca.bilin(a + a.T, x)


@problem
def least_eigenvalue(p: Program) -> Any:
    x = p.variables(np.linspace(0, 0.3, 100))
    p.require(ca.sumsqr(x) - 1)
    p.optimum = 8 * math.sin(math.pi / 22) ** 2
    return ca.bilin(laplacian(10, 2), x)


@problem
def electrons_on_a_sphere(p: Program) -> Any:
    starts = np.random.default_rng(4).standard_normal((12, 3))
    points = [p.variables(start / np.linalg.norm(start)) for start in starts]
    p.require([ca.sumsqr(point) - 1 for point in points])
    p.optimum = 49.165253058  # the icosahedron
    return sum(1 / ca.norm_2(a - b) for a, b in combinations(points, 2))


@problem
def largest_small_polygon(p: Program) -> Any:
    k = np.arange(1, 8) / 8
    r, angle = p.variables(4 * k * (1 - k), 0, 1), p.variables(np.pi * k, 0, np.pi)
    p.require(ca.diff(angle), high=INF)
    for i, j in combinations(range(7), 2):
        chord = r[i] ** 2 + r[j] ** 2 - 2 * r[i] * r[j] * ca.cos(angle[i] - angle[j])
        p.require(chord, -INF, 1)
    return -ca.dot(r[1:] * r[:-1], ca.sin(ca.diff(angle))) / 2


@problem
def points_apart_in_a_square(p: Program) -> Any:
    points = [p.variables(s, 0, 1) for s in np.random.default_rng(5).random((7, 2))]
    gap = p.variables([0])
    p.require([ca.sumsqr(a - b) - gap for a, b in combinations(points, 2)], high=INF)
    return -gap


@problem
def hanging_chain(p: Program) -> Any:
    t = np.linspace(0, 1, 61)
    joints = [p.variables([s, 4 * s * (s - 1) / 3]) for s in t]
    p.require([joints[0], joints[-1] - [1, 0]])
    p.require([ca.sumsqr(a - b) - (1.5 / 60) ** 2 for a, b in pairwise(joints)])
    return sum(joint[1] for joint in joints)


@problem
def power_flow_on_a_ring(p: Program) -> Any:
    n, draw = 30, np.random.default_rng(6)
    volts, angle = p.variables([1] * n, 0.95, 1.05), p.variables([0] * n)
    active, reactive = p.variables([0] * n, 0, 0.5), p.variables([0] * n, -0.2, 0.2)
    p.require(angle[0])
    for i, load in enumerate(draw.uniform(0.1, 0.5, n)):
        real, imaginary = active[i] - load, reactive[i] - load / 4
        for j in [(i - 1) % n, (i + 1) % n]:
            along = volts[i] ** 2 - volts[i] * volts[j] * ca.cos(angle[i] - angle[j])
            across = volts[i] * volts[j] * ca.sin(angle[i] - angle[j])
            real, imaginary = real - along - 8 * across, imaginary - 8 * along + across
        p.require([real, imaginary])
    return ca.dot(draw.uniform(1, 3, n), active + active**2)


@problem
def exponential_fit(p: Program) -> Any:
    c, t = p.variables([1, -1, 1, -0.1]), np.linspace(0, 4, 50)
    data = 3 * np.exp(-2.5 * t) + 0.5 * np.exp(-0.3 * t) + 0.01 * np.sin(37 * t)
    return ca.sumsqr(c[0] * ca.exp(c[1] * t) + c[2] * ca.exp(c[3] * t) - data)


# Optimal control


@problem
def van_der_pol(p: Program) -> Any:
    x, v, u = (p.variables([0] * 201, low, 1) for low in [-0.25, -INF, -1])
    p.require([x[0], v[0] - 0.99])
    trapezoidal_rule(p, 0.05, (x, (1 - v**2) * x - v + u), (v, x))
    return 0.05 * (ca.sumsqr(x) + ca.sumsqr(v) + ca.sumsqr(u))


@problem
def pendulum_swing_up(p: Program) -> Any:
    angle, speed = p.variables(np.linspace(0, np.pi, 151)), p.variables([0] * 151)
    torque = p.variables([0] * 151, -0.7, 0.7)
    p.require([angle[0], speed[0], angle[-1] - np.pi, speed[-1]])
    trapezoidal_rule(p, 0.08, (angle, speed), (speed, torque - ca.sin(angle)))
    return 0.08 * ca.sumsqr(torque)


@problem
def least_time_to_stop(p: Program) -> Any:
    x, v = p.variables(np.linspace(0, 1, 101)), p.variables([0.5] * 101)
    u, time = p.variables([0] * 100, -1, 1), p.variables([3], 0.1)
    p.require([x[0], v[0], x[-1] - 1, v[-1], ca.diff(v) - time / 100 * u])
    trapezoidal_rule(p, time / 100, (x, v))
    p.optimum = 2
    return time


@problem
def goddard_rocket(p: Program) -> Any:
    t = np.linspace(0, 1, 101)
    height, speed = p.variables([1] * 101, 1), p.variables(t * (1 - t), 0)
    mass, thrust = p.variables(1 - 0.4 * t, 0.6, 1), p.variables([1.75] * 101, 0, 3.5)
    step = p.variables([0.01], 0)
    drag = 310 * speed**2 * ca.exp(-500 * (height - 1))
    p.require([height[0] - 1, speed[0], mass[0] - 1, mass[-1] - 0.6])
    acceleration = (thrust - drag) / mass - 1 / height**2
    trapezoidal_rule(p, step, (height, speed), (speed, acceleration), (mass, -2 * thrust))
    return -height[-1]


@problem
def bratu_control_2d(p: Program) -> Any:
    y, u = p.variables([0] * 400, high=0.8), p.variables([0] * 400, -20, 20)
    p.require(441 * laplacian(20, 2) @ y - ca.exp(y) - u)
    return ca.sumsqr(y - 1) + 1e-3 * ca.sumsqr(u)


@problem
def bilinear_control_3d(p: Program) -> Any:
    y, u = p.variables([0.1] * 343, 0), p.variables([0] * 343, -25, 25)
    p.require(64 * laplacian(7, 3) @ y - u * y - 1)
    return ca.sumsqr(y - 0.1) + 1e-6 * ca.sumsqr(u)


# Convex


@problem
def linear_program(p: Program) -> Any:
    x = p.variables([1] * 300, 0)
    p.require(sparse_random(120, 300, 7) @ (x - 1))
    return ca.dot(np.random.default_rng(8).uniform(0.1, 1, 300), x)


@problem
def obstacle(p: Program) -> Any:
    x = p.variables([1] * 625, np.sin(np.arange(625) / 40) / 4)
    return ca.bilin(laplacian(25, 2), x) / 2 + ca.sum1(x) / 50


@problem
def maximum_entropy(p: Program) -> Any:
    x = p.variables(np.linspace(0.1, 1, 200), 0)
    p.require(ca.sum1(x) - 1)
    p.optimum = -math.log(200)
    return ca.dot(x, ca.log(x))


@problem
def weights_over_sixteen_decades(p: Program) -> Any:
    x = p.variables([0] * 100, -2, 2)
    p.require(sparse_random(40, 100, 9) @ x - 0.1)
    return ca.dot(np.logspace(-8, 8, 100), (x - 1) ** 2) / 1e6


# Singular or nearly singular systems


@problem
def assignment_with_a_redundant_row(p: Program) -> Any:
    x = ca.reshape(p.variables([0.3] * 144, 0), 12, 12)
    p.require([ca.sum2(x) - 1, ca.sum1(x).T - 1])
    p.optimum = sum(k * (11 - k) for k in range(12))  # by the rearrangement inequality
    return ca.dot(ca.DM(np.outer(range(12), range(12))), x)


@problem
def repeated_constraints(p: Program) -> Any:
    x = p.variables(np.linspace(0.5, 1.5, 40))
    circles = x[0:20:2] ** 2 + x[1:20:2] ** 2 - 1
    p.require([circles, 3 * circles])
    p.optimum = -10 * math.sqrt(2)
    return -ca.sum1(x[:20]) + ca.sumsqr(x[20:])


@problem
def jacobian_zero_at_the_start(p: Program) -> Any:
    x = p.variables([0, 0, 0])
    p.require(ca.sumsqr(x) - 1)
    p.optimum = 4
    return ca.sumsqr(x - [1, 2, 2])


@problem
def unused_variable(p: Program) -> Any:
    x = p.variables([3, 1, 1])
    p.require(x[0] - x[1] ** 2)
    p.optimum = 0
    return (x[0] - 4) ** 2


@problem
def complementarity(p: Program) -> Any:
    x, y = p.variables([1] * 20, 0), p.variables([0.5] * 20, 0)
    p.require(x * y, -INF)
    p.optimum = 20
    return ca.sumsqr(x - 2) + ca.sumsqr(y - 1)


# Ipopt's other uses of the solver


@problem
def restoration_phase(p: Program) -> Any:
    p.options["start_with_resto"] = "yes"
    return van_der_pol(p)


@problem
def limited_memory_hessian(p: Program) -> Any:
    p.options["hessian_approximation"] = "limited-memory"
    return hs71(p)


@problem
def adaptive_barrier(p: Program) -> Any:
    p.options["mu_strategy"] = "adaptive"
    return bratu_control_2d(p)
