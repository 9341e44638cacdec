"""CVXOPT's own tests hardly reach its cholmod module. These compare it with its dense solvers."""

import random
from typing import Any
from unittest import TestCase

import cvxopt as cx
from cvxopt import cholmod, lapack, solvers

N = 60


def random_sparse(rows: int, unit: complex = 1) -> Any:
    draw = random.Random(rows)
    places = [(i, j) for i in range(rows) for j in draw.sample(range(N), 3)]
    values = [draw.gauss(0, 1) + unit * draw.gauss(0, 1) for _ in places]
    return cx.spmatrix(values, *zip(*places, strict=True), (rows, N))


def distance(a: Any, b: Any) -> float:
    return float(max(abs(cx.matrix(a - b))))


class Cholmod(TestCase):
    def tearDown(self) -> None:
        cholmod.options.clear()

    def test_each_way_to_solve_agrees_with_lapack(self) -> None:
        for unit, supernodal in [(1, 0), (1, 2), (1j, 0), (1j, 2)]:
            cholmod.options["supernodal"] = supernodal
            root = random_sparse(N, unit)
            a = root.H * root + cx.spdiag([1.0] * N)
            b = cx.matrix(root[:, :2])
            expected, x, y = +b, +b, +b
            lapack.posv(cx.matrix(a), expected)

            cholmod.linsolve(a, x, p=cx.matrix(range(N - 1, -1, -1)))
            factor = cholmod.symbolic(a, uplo="U")
            cholmod.numeric(a, factor)
            cholmod.solve(factor, y)
            for found in [x, y, cholmod.spsolve(factor, cx.sparse(b))]:
                self.assertLess(distance(found, expected), 1e-12)

    def test_failures_raise_its_own_errors(self) -> None:
        a = cx.spdiag([1.0, -1.0, 1.0])
        with self.assertRaisesRegex(ValueError, "permutation"):
            cholmod.symbolic(a, p=cx.matrix([0, 1, 1]))
        with self.assertRaises(ArithmeticError):
            cholmod.linsolve(a, cx.matrix(1.0, (3, 1)))

    def test_sparse_programs_reach_the_optima_of_their_dense_forms(self) -> None:
        solvers.options["show_progress"] = False
        box = cx.spdiag([1.0] * N)
        g, a = cx.sparse([random_sparse(90), box, -box]), random_sparse(20)
        h, b, c = (
            cx.matrix(1.0, (g.size[0], 1)),
            cx.matrix(0.0, (20, 1)),
            g[:N, :].T * cx.matrix(1.0, (N, 1)),
        )
        for solve, arguments in [
            (solvers.lp, [c, g, h, a, b]),
            (solvers.qp, [a.T * a + box, c, g, h, a, b]),
        ]:
            sparse, dense = solve(*arguments), solve(*map(cx.matrix, arguments))
            self.assertEqual(sparse["status"], "optimal")
            self.assertLess(distance(sparse["x"], dense["x"]), 1e-6)
