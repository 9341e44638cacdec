"""A primal-dual interior-point method for: minimize c'x where A x = b and x >= 0.

Each step solves a KKT system with the same pattern, so the analysis is made once.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

import yoke

Vector = NDArray[np.float64]


def transport_problem(towns: int = 40) -> tuple[sparse.csr_array, Vector, Vector]:
    """Goods go from each town to each other. One balance follows from the rest, and is left out."""
    rng = np.random.default_rng(1)
    one, eye = np.ones((1, towns)), sparse.eye_array(towns)
    a = sparse.csr_array(sparse.vstack([sparse.kron(eye, one), sparse.kron(one, eye)]))[:-1]
    return a, a @ rng.random(towns**2), rng.random(towns**2)


def longest_step(x: Vector, dx: Vector) -> float:
    """Up to 1, and so that x stays positive."""
    return 0.99 / max(0.99, float(np.max(-dx / x)))


def main() -> float:
    a, b, c = transport_problem()
    n = len(c)
    x, z, y = np.ones(n), np.ones(n), np.zeros(len(b))

    def kkt() -> sparse.coo_array:
        return sparse.block_array([[sparse.diags_array(-z / x), a.T], [a, None]], format="coo")

    factor = yoke.factorize(kkt())
    while (gap := x @ z) > 1e-8 * abs(c @ x):
        barrier = 0.2 * gap / n
        step = factor.solve(np.concatenate([c - a.T @ y - barrier / x, b - a @ x]))
        dx, dy = step[:n], step[n:]
        dz = (barrier - z * (x + dx)) / x
        length = min(longest_step(x, dx), longest_step(z, dz))
        x, y, z = x + length * dx, y + length * dy, z + length * dz
        factor.refactorize(kkt())

    print(f"the least cost is {c @ x:.6f}, by {factor.method} on {factor.device}")
    return float(c @ x)


if __name__ == "__main__":
    main()
