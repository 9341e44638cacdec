"""Slow flow through a channel, by Taylor-Hood elements: a symmetric indefinite system."""

import numpy as np
import skfem
from scipy import sparse
from skfem.models.general import divergence
from skfem.models.poisson import vector_laplace

import yoke


def main() -> float:
    mesh = skfem.MeshTri().refined(5)
    velocity = skfem.Basis(mesh, skfem.ElementVector(skfem.ElementTriP2()))
    pressure = velocity.with_element(skfem.ElementTriP1())
    viscous = vector_laplace.assemble(velocity)
    constraint = -divergence.assemble(velocity, pressure)
    stokes = sparse.block_array([[viscous, constraint.T], [constraint, None]], format="csr")

    # Poiseuille's flow is given at the inlet and on the walls. The outlet, at x = 1, is free.
    exact = velocity.project(lambda x: np.stack([4 * x[1] * (1 - x[1]), 0 * x[1]]))
    fixed = velocity.get_dofs(lambda x: (x[0] == 0) | (x[1] == 0) | (x[1] == 1))
    x = np.concatenate([exact, pressure.zeros()])
    a, b, _, free = skfem.condense(stokes, np.zeros_like(x), x=x, D=fixed)

    factor = yoke.factorize(a)
    x[free] = factor.solve(b)

    error = float(abs(x[: velocity.N] - exact).max())
    print(f"{len(b)} unknowns by {factor.method} on {factor.device}: {factor.inertia}")
    print(f"the velocity is right to {error:.0e}")
    return error


if __name__ == "__main__":
    main()
