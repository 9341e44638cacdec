"""The modes of a square membrane that are nearest to a given frequency."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.linalg import eigsh

import yoke


def main(side: int = 100, shift: float = 1000) -> tuple[NDArray[np.float64], int]:
    line = sparse.diags_array([-1.0, 2.0, -1.0], offsets=[-1, 0, 1], shape=(side, side))
    a = sparse.kronsum(line, line) * (side + 1) ** 2

    factor = yoke.factorize(a - shift * sparse.eye_array(side**2))
    values, _ = eigsh(a, k=6, sigma=shift, OPinv=factor.as_operator())

    # By Sylvester's law, the inertia counts the eigenvalues below the shift.
    assert factor.inertia is not None
    print(f"{factor.inertia.negative} eigenvalues are below {shift}; the nearest are {values}")
    return np.sort(values), factor.inertia.negative


if __name__ == "__main__":
    main()
