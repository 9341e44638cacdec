"""Linear systems, least squares, and orderings for them."""

import functools
import operator
from typing import Literal, TypeAlias

from yoke import _native
from yoke._arrays import Array, DType, as_real, dense, floating, is_sparse
from yoke._context import context_for
from yoke._errors import InputError, choice
from yoke._factor import (
    DenseFactor,
    Factor,
    SparseFactor,
    SparseOptions,
    right_hand_side,
    sparse_arguments,
    sparse_work_type,
)
from yoke._sparse import Matrix, compressed, require_entries

Method: TypeAlias = Literal["auto", "cholesky", "ldl", "lu"]
Ordering: TypeAlias = Literal["auto", "nd", "amd", "metis", "natural"]
Precision: TypeAlias = Literal["auto", "full", "mixed"]
Triangle: TypeAlias = Literal["lower", "upper"]


def solve(
    a: Matrix,
    b: Array,
    method: Method = "auto",
    device: str | None = None,
    *,
    singular: bool = False,
    precision: Precision = "auto",
    emulate: bool | int = False,
) -> Array:
    """The x with a @ x = b, for any square matrix, sparse or dense.

    x has the shape and kind of `b`, and is on its device. It is in single precision only if both
    arguments are. `factorize` describes the options.

    Raises `numpy.linalg.LinAlgError` if the system cannot be solved to a small backward error, and
    `ValueError` for bad input.

    >>> yoke.solve(sparse.csr_array([[4.0, 2.0], [2.0, 0.0]]), [8.0, 2.0])
    array([1., 2.])
    """
    if not hasattr(a, "shape"):
        a = dense(a, "the matrix")[1]
    library, b = right_hand_side(b, a.shape)  # before any work is spent
    factor = _factorize(
        a, library.dtype(b), method, device, None, "auto", 1, singular, precision, emulate
    )
    return factor._solve_any(library, b)


def factorize(
    a: Matrix,
    method: Method = "auto",
    device: str | None = None,
    *,
    triangle: Triangle | None = None,
    ordering: Ordering = "auto",
    effort: int = 1,
    singular: bool = False,
    precision: Precision = "auto",
    emulate: bool | int = False,
) -> Factor:
    """Factors a square matrix, for many solves or for other values on its pattern.

    `a` is dense, or in any sparse format of SciPy, CuPy or PyTorch; duplicates are summed. It is
    never changed, and may change afterwards. A dense matrix is factored by LU, and of the options
    after `device` takes only `emulate`.

    method: By default Cholesky, LDL' or LU, whichever suits the values.
    device: "auto", "cpu" or "cuda[:N]". By default that of the current `Context`.
    triangle: This triangle stands for a symmetric or Hermitian matrix, and the other is ignored.
    ordering, effort: As in `yoke.ordering`.
    singular: Accepts a singular matrix. A solve then needs a consistent system, and gives its
        solution of least norm, or any if only the rank test finds the matrix singular.
    precision: "mixed" factors a float64 matrix in float32, and refines each solve to the same
        check. It changes to "full" when that does not suffice, or for the inertia or the
        determinant. By default it is used on a GPU that is weak in FP64.
    emulate: A GPU computes the large products of a dense float64 matrix on its INT8 tensor cores.
        True is as accurate as FP64, and stands for 14 moduli; a number from 10 to 16 gives another.

    >>> f = yoke.factorize(sparse.csc_array([[4.0, 2.0], [2.0, 0.0]]), device="cpu")
    >>> f.method, f.device, f.inertia
    ('ldl', 'cpu', Inertia(positive=1, negative=1, zero=0))
    """
    return _factorize(
        a, None, method, device, triangle, ordering, effort, singular, precision, emulate
    )


def lstsq(
    a: Matrix, b: Array, device: str | None = None, *, ordering: Ordering = "auto", effort: int = 1
) -> Array:
    """The x that minimizes |b - a @ x| or, if `a` is wide, the shortest with a @ x = b.

    `a` is sparse, and `b` a vector or a matrix. x is of the kind of `b`, and on its device. It is
    refined until its error is near rounding, which takes a condition number below about 1e12.

    Raises `SingularMatrixError`, a `numpy.linalg.LinAlgError`, if `a` lacks full rank.

    >>> yoke.lstsq(sparse.csr_array([[1.0, 0.0], [1.0, 1.0], [1.0, 2.0]]), [0, 2, 1]).round(12)
    array([0.5, 0.5])
    """
    arrays = compressed(a, by_rows=False)
    library, b = right_hand_side(b, arrays.shape)
    require_entries(arrays)
    dtype = floating(arrays.library.dtype(arrays.values), library.dtype(b))
    work_type = sparse_work_type(dtype)
    b = library.packed(b, work_type)
    x = library.empty((arrays.shape[1], *b.shape[1:]), work_type)
    stream, starts, indices, values = sparse_arguments(arrays, work_type)
    _native.least_squares(
        context_for(device),
        stream or library.stream(),
        starts,
        indices,
        values,
        library.export(b),
        library.export(x),
        choice(_native.Ordering, ordering, "ordering"),
        operator.index(effort),
    )
    return library.typed(x, dtype)


def ordering(
    a: Matrix, method: Literal["nd", "amd", "metis", "natural"] = "nd", *, effort: int = 1
) -> Array:
    """A permutation p for which the factor of `a[p][:, p]` stays sparse, as a NumPy array.

    It is for the pattern of a + a.T, and is found on the CPU. With "nd", yoke's nested dissection,
    an `effort` of up to 32 tries that many candidates for each separator.

    >>> arrow = sparse.csr_array([[1, 1, 1, 1], [1, 1, 0, 0], [1, 0, 1, 0], [1, 0, 0, 1]])
    >>> 0 in yoke.ordering(arrow)[2:]
    True
    """
    arrays = compressed(a)
    if arrays.shape[0] != arrays.shape[1]:
        raise InputError(f"the matrix has the shape {arrays.shape}; it must be square")
    require_entries(arrays)
    return _native.order(
        context_for("cpu"),
        arrays.library.to_numpy(arrays.starts),
        arrays.library.to_numpy(arrays.indices),
        choice(_native.Ordering, method, "method"),
        operator.index(effort),
    )


def _factorize(
    a: Matrix,
    b_type: DType | None,
    method: str,
    device: str | None,
    triangle: str | None,
    order: str,
    effort: int,
    singular: bool,
    precision: str,
    emulate: bool | int,
) -> Factor:
    if is_sparse(a):
        if emulate:
            raise InputError("emulate needs a dense matrix")
        # The null space of the transpose would be of no use.
        arrays = compressed(a, by_rows=False if singular else None)
        dtype = _factor_type(arrays.library.dtype(arrays.values), b_type)
        options = sparse_options(
            method, triangle, arrays.by_rows, order, operator.index(effort), singular, precision
        )
        return SparseFactor(context_for(device), arrays, dtype, options)
    has_defaults = (triangle, order, effort, singular) == (None, "auto", 1, False)
    if not has_defaults or method not in ("auto", "lu") or precision not in ("auto", "full"):
        raise InputError("a dense matrix is factored by LU; the other options need a sparse one")
    library, a = dense(a, "the matrix")
    moduli = _native.fp64_grade_moduli if emulate is True else operator.index(emulate)
    dtype = _factor_type(library.dtype(a), b_type)
    return DenseFactor(context_for(device), library, a, dtype, moduli)


@functools.cache
def _factor_type(a_type: DType, b_type: DType | None) -> DType:
    """A right-hand side can raise the precision, but leaves a real matrix real."""
    if b_type is None:
        return floating(a_type)
    both = floating(a_type, b_type)
    return both if a_type.kind == "c" else as_real(both)


@functools.lru_cache(64)
def sparse_options(
    method: str,
    triangle: str | None,
    by_rows: bool,
    order: str,
    effort: int,
    singular: bool,
    precision: str,
) -> SparseOptions:
    storage = _native.Storage.whole
    if triangle is not None:
        if triangle not in ("lower", "upper"):
            raise InputError(f"triangle is {triangle!r}; it must be 'lower', 'upper' or None")
        storage = (
            _native.Storage.lower if (triangle == "lower") != by_rows else _native.Storage.upper
        )
    return (
        choice(_native.Method, method, "method"),
        storage,
        choice(_native.Ordering, order, "ordering"),
        effort,
        bool(singular),
        choice(_native.Precision, precision, "precision"),
    )
