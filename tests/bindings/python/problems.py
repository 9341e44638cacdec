"""Inputs that several test files use."""

import numpy as np
from scipy import sparse

PUT = dict(
    payoff="put", exercise="american", spot=36, strike=40, maturity=1, volatility=0.2, rate=0.06
)


def random_values(rng, shape, dtype):
    values = rng.standard_normal(shape)
    if np.dtype(dtype).kind == "c":
        values = values + 1j * rng.standard_normal(shape)
    return values.astype(dtype)


def general_matrix(rng, n, dtype=np.float64):
    """Well conditioned, but with its large entries off the diagonal."""
    values = random_values(rng, (n, n), dtype) * (rng.random((n, n)) < 4 / n)
    return sparse.csr_array((values + 8 * np.eye(n)[rng.permutation(n)]).astype(dtype))


def laplacian(side, dimensions):
    line = sparse.diags_array([-1.0, 2.0, -1.0], offsets=[-1, 0, 1], shape=(side, side))
    a = line
    for _ in range(dimensions - 1):
        a = sparse.kronsum(a, line)
    return a.tocsr()


def assert_close(found, expected, dtype=np.float64):
    """To a few hundred roundings of the largest value."""
    assert found.shape == np.shape(expected)
    scale = np.abs(expected).max(initial=0)
    np.testing.assert_allclose(found, expected, rtol=0, atol=300 * np.finfo(dtype).eps * scale)
