"""The factors of a square matrix, sparse or dense."""

import abc
import importlib
import math
import re
from collections.abc import Callable
from typing import Any, Literal, NamedTuple, NoReturn, TypeAlias

import numpy as np

from yoke import _native
from yoke._arrays import (
    Array,
    CuPy,
    DType,
    Library,
    Shape,
    as_complex,
    conjugate_in_place,
    dense,
    floating,
)
from yoke._context import note_use
from yoke._errors import InputError, SingularMatrixError, choice
from yoke._sparse import Compressed, Matrix, assembled, compressed, require_entries

Trans: TypeAlias = Literal["N", "T", "H"]
SparseOptions: TypeAlias = tuple[
    _native.Method, _native.Storage, _native.Ordering, int, bool, _native.Precision
]

_N, _T, _H = _native.Operator.N, _native.Operator.T, _native.Operator.H
_OPERATORS = {"N": _N, "T": _T, "H": _H}
_TRANSPOSED_WORDS = {"row": "column", "column": "row", "lower": "upper", "upper": "lower"}


class Inertia(NamedTuple):
    """How many eigenvalues have each sign."""

    positive: int
    negative: int
    zero: int


def right_hand_side(b: Array, shape: Shape) -> tuple[Library, Array]:
    """For a matrix of this shape."""
    library, b = dense(b, "the right-hand side")
    if not 1 <= b.ndim <= 2 or not shape or b.shape[0] != shape[0]:
        raise InputError(
            f"the right-hand side has the shape {tuple(b.shape)}, for a matrix of {tuple(shape)}"
        )
    return library, b


def transposed_words(message: str) -> str:
    """A message about a matrix, for its transpose."""
    words = r"\b(row|column|lower|upper)(?=s?\b)"
    return re.sub(words, lambda word: _TRANSPOSED_WORDS[word[0]], message)


def sparse_work_type(dtype: DType) -> DType:
    """The sparse solvers have no complex64."""
    return np.dtype(np.complex128) if dtype.char == "F" else dtype


def require_field(given: DType, dtype: DType, name: str) -> None:
    """For an argument of a matrix with this `dtype`."""
    if floating(given).kind == "c" and dtype.kind != "c":
        raise InputError(f"{name} is complex, but the matrix is real; make that complex too")


def sparse_arguments(a: Compressed, dtype: DType) -> tuple[int, Any, Any, Any]:
    """The stream and the arrays, as the native module takes them."""
    library = a.library
    values = library.packed(a.values, dtype)
    export = library.export
    return library.stream(), export(a.starts), export(a.indices), export(values)


class Factor(abc.ABC):
    """The factors of a square matrix, as `yoke.factorize` returns them.

    Calling one is the same as `solve`. Threads may share it, and then take turns.
    """

    shape: tuple[int, int]
    dtype: DType
    """The precision of the matrix, and so of every solution."""
    backward_error: float | None = None
    """Of the latest solve: the greatest |b - A x| / (|A| |x| + |b|) of a column."""

    _factor: _native.SparseFactor | _native.DenseFactor
    _work_type: DType
    _is_transposed = False
    """The native solver reads columns, so it holds the transpose of a matrix that came by rows."""

    def __init__(
        self, context: _native.Context, library: Library, shape: Shape, dtype: DType
    ) -> None:
        if len(shape) != 2 or shape[0] != shape[1]:
            raise InputError(f"the matrix has the shape {tuple(shape)}; it must be square")
        self.shape = (shape[0], shape[1])
        self.dtype = self._work_type = dtype
        self._context = context
        self._library = library

    def solve(self, b: Array, trans: Trans = "N") -> Array:
        """The x with A x = b, or for "T" and "H" with A's transpose or conjugate transpose.

        `b` is a vector, or has a column for each right-hand side. x has its shape and kind, and is
        on its device. Each column is checked against A, and refined if it needs that.

        >>> f = yoke.factorize(sparse.csr_array([[1.0, 2.0], [0.0, 4.0]]))
        >>> f.solve([5.0, 8.0]), f.solve([1.0, 6.0], trans="T")
        (array([1., 2.]), array([1., 1.]))
        """
        library, b = right_hand_side(b, self.shape)
        note_use(self._context)
        return self._solve_any(
            library, b, _OPERATORS.get(trans) or choice(_native.Operator, trans, "trans")
        )

    __call__ = solve

    @abc.abstractmethod
    def refactorize(self, a: Matrix) -> None:
        """Factors other values on the same pattern, with the analysis that was made.

        A matrix with another pattern raises `ValueError`, and the factor stays. After any other
        failure there is no factor until a later call succeeds.

        >>> f = yoke.factorize(sparse.diags_array([1.0, 2.0]))
        >>> f.refactorize(sparse.diags_array([4.0, -8.0]))
        >>> f.solve([1.0, 1.0]), f.inertia
        (array([ 0.25 , -0.125]), Inertia(positive=1, negative=1, zero=0))
        """

    @property
    def device(self) -> str:
        """Where the matrix was factored: "cpu" or "cuda:N"."""
        return self._factor.device()

    @property
    def method(self) -> str:
        """The one that was used: "cholesky", "ldl" or "lu"."""
        return "lu"

    @property
    def method_reason(self) -> str:
        return "the matrix is dense"

    @property
    def precision(self) -> str:
        """Of the present factor: "full", which is the matrix's own, or "mixed"."""
        return "full"

    @property
    def precision_reason(self) -> str:
        return "the matrix is dense"

    @property
    def nnz(self) -> int:
        """The entries of L, or for LU those of L and U."""
        return self.shape[0] ** 2

    @property
    def inertia(self) -> Inertia | None:
        """None unless the matrix is sparse and Hermitian and the method is not LU."""
        return None

    def slogdet(self) -> tuple[float | complex, float]:
        """The determinant's sign and the logarithm of its magnitude, as `numpy.linalg.slogdet`.

        >>> sign, logarithm = yoke.factorize(sparse.diags_array([2.0, -3.0])).slogdet()
        >>> sign, round(math.exp(logarithm), 12)
        (-1.0, 6.0)
        """
        try:
            sign, logarithm = self._factor.slogdet()
        except SingularMatrixError as error:
            self._raise(error)
        return sign if self.dtype.kind == "c" else sign.real, logarithm

    def condition(self) -> float:
        """An estimate for a sparse matrix: in the 1-norm, or for CSR in the infinity norm."""
        raise NotImplementedError("only a sparse matrix's condition number can be estimated")

    def null_space(self) -> Array:
        """An orthonormal basis of the x with A x = 0, as the columns of a NumPy array.

        >>> a = sparse.csr_array([[1.0, 0.0], [1.0, 0.0]])
        >>> abs(yoke.factorize(a, singular=True).null_space()).round(12)
        array([[0.],
               [1.]])
        """
        return np.empty((self.shape[0], 0), self.dtype)

    def inverse_diagonal(self) -> Array:
        """The diagonal of the inverse, for a sparse symmetric or Hermitian matrix.

        It takes about twice the time of a factorization, and is an array of the matrix's library.

        >>> yoke.factorize(sparse.csr_array([[2.0, 1.0], [1.0, 1.0]])).inverse_diagonal().round(12)
        array([1., 2.])
        """
        raise InputError("the selected inverse needs a sparse matrix")

    def selected_inverse(self) -> Matrix:
        """The inverse's entries on the pattern of such a matrix, or of the triangle that counts.

        It is CSR if the matrix was, and otherwise CSC.

        >>> a = sparse.csr_array([[1.0, 1.0, 0.0], [1.0, 2.0, 1.0], [0.0, 1.0, 2.0]])
        >>> yoke.factorize(a).selected_inverse().toarray().round(12)
        array([[ 3., -2.,  0.],
               [-2.,  2., -1.],
               [ 0., -1.,  1.]])
        """
        raise InputError("the selected inverse needs a sparse matrix")

    def sample(self, z: Array) -> Array:
        """R z, for an R with R R' = inverse(A) and a sparse positive definite A.

        So each column of standard normal deviates becomes a sample of the Gaussian field whose
        precision matrix is A.

        >>> yoke.factorize(sparse.diags_array([4.0, 16.0])).sample([1.0, 1.0])
        array([0.5 , 0.25])
        """
        raise InputError("a sample needs a sparse matrix")

    def as_operator(self) -> Any:
        """The inverse as a `LinearOperator`, for `eigsh(OPinv=)` or as a preconditioner.

        It is CuPy's class for a matrix of CuPy's, and otherwise SciPy's.

        >>> yoke.factorize(sparse.diags_array([2.0, 4.0])).as_operator() @ np.ones(2)
        array([0.5 , 0.25])
        """
        module = ("cupyx." if isinstance(self._library, CuPy) else "") + "scipy.sparse.linalg"

        def adjoint(b: Array) -> Array:
            return self.solve(b, "H")

        return importlib.import_module(module).LinearOperator(
            self.shape, self.solve, adjoint, matmat=self.solve, rmatmat=adjoint, dtype=self.dtype
        )

    def __repr__(self) -> str:
        return f"<yoke.Factor: {self.method} of order {self.shape[0]}, {self.dtype}, {self.device}>"

    def __reduce__(self) -> NoReturn:
        raise TypeError("a factor cannot be pickled or copied; factor the matrix in each process")

    def _solve_any(self, library: Library, b: Array, op: _native.Operator = _N) -> Array:
        if floating(library.dtype(b)).kind == "f" or self.dtype.kind == "c":
            return self._solve(library, b, op)
        x = library.copy(b, as_complex(self.dtype))
        x.real[...] = self._solve(library, b.real, op)
        real_error = self.backward_error
        x.imag[...] = self._solve(library, b.imag, op)
        self.backward_error = max(real_error or 0.0, self.backward_error or 0.0)
        return x

    def _solve(self, library: Library, b: Array, op: _native.Operator) -> Array:
        x = library.copy(b, self._work_type)
        # With M the transpose of A, A' x = b is M conj(x) = conj(b).
        conjugates = self._is_transposed and op is _H and self.dtype.kind == "c"
        if self._is_transposed:
            op = _T if op is _N else _N
        if conjugates:
            conjugate_in_place(x)
        try:
            backward_error = self._factor.solve(library.stream(), library.export(x), op)
        except SingularMatrixError as error:
            self._raise(error)
        if math.isnan(backward_error):
            raise InputError(f"the right-hand side has a value that is not finite in {self.dtype}")
        self.backward_error = backward_error
        if conjugates:
            conjugate_in_place(x)
        return x if self.dtype is self._work_type else library.copy(x, self.dtype)

    def _require_same_kind(self, shape: Shape, dtype: DType) -> None:
        if tuple(shape) != self.shape:
            raise InputError(f"the matrix has the shape {tuple(shape)}, but had {self.shape}")
        if floating(dtype).kind == "c" and self.dtype.kind != "c":
            raise InputError("the matrix is complex, but was real; call factorize")
        note_use(self._context)

    def _raise(self, error: Exception) -> NoReturn:
        """An error about the native solver's matrix, in terms of the caller's."""
        if self._is_transposed:
            error.args = (transposed_words(error.args[0]),)
        raise error


class SparseFactor(Factor):
    _factor: _native.SparseFactor

    def __init__(
        self,
        context: _native.Context,
        a: Compressed,
        dtype: DType,
        options: SparseOptions,
    ) -> None:
        super().__init__(context, a.library, a.shape, dtype)
        self._work_type = sparse_work_type(dtype)
        self._kind = a.kind
        self._is_transposed = a.by_rows
        self._entries = require_entries(a)
        try:
            self._factor = _native.SparseFactor(
                context, *(sparse_arguments(a, self._work_type) + options)
            )
        except (InputError, np.linalg.LinAlgError) as error:
            self._raise(error)

    def refactorize(self, a: Matrix) -> None:
        arrays = compressed(a, by_rows=self._is_transposed)
        self._require_same_kind(arrays.shape, arrays.library.dtype(arrays.values))
        if len(arrays.indices) < self._entries:
            raise InputError("the matrix's pattern is not the one that was analyzed")
        if arrays.library.gpu is None:
            require_entries(arrays)
        try:
            self._factor.refactor(*sparse_arguments(arrays, self._work_type))
        except (InputError, np.linalg.LinAlgError) as error:
            self._raise(error)

    @property
    def method(self) -> str:
        return self._factor.plan()[0].name

    @property
    def method_reason(self) -> str:
        return self._factor.plan()[1]

    @property
    def precision(self) -> str:
        return self._factor.precision()[0].name

    @property
    def precision_reason(self) -> str:
        return self._factor.precision()[1]

    @property
    def nnz(self) -> int:
        return self._factor.plan()[2]

    @property
    def inertia(self) -> Inertia | None:
        counts = self._factor.inertia()
        return None if counts is None else Inertia(*counts)

    def condition(self) -> float:
        return self._factor.condition()

    def null_space(self) -> Array:
        basis: Array = self._factor.null_space()
        return (basis if self.dtype.kind == "c" else basis.real).astype(self.dtype)

    def inverse_diagonal(self) -> Array:
        return self._filled(self._factor.inverse_diagonal, self.shape[0])

    def selected_inverse(self) -> Matrix:
        values = self._filled(self._factor.selected_inverse, self._entries)
        starts, indices = map(self._library.from_numpy, self._factor.pattern())
        arrays = self._is_transposed, starts, indices, values
        return assembled(Compressed(self._library, self.shape, *arrays, self._kind))

    def sample(self, z: Array) -> Array:
        library, z = right_hand_side(z, self.shape)
        require_field(library.dtype(z), self.dtype, "z")
        x = library.copy(z, self._work_type)
        op = _T if self._is_transposed else _N
        self._call(self._factor.sample, library.stream(), library.export(x), op)
        return library.typed(x, self.dtype)

    def _filled(self, fill: Callable[[int, Any], None], size: int) -> Array:
        library = self._library
        result = library.empty((size,), self._work_type)
        self._call(fill, library.stream(), library.export(result))
        return library.typed(result, self.dtype)

    def _call(self, method: Callable[..., None], *arguments: Any) -> None:
        note_use(self._context)
        try:
            method(*arguments)
        except SingularMatrixError as error:
            self._raise(error)


class DenseFactor(Factor):
    _factor: _native.DenseFactor

    def __init__(
        self, context: _native.Context, library: Library, a: Array, dtype: DType, moduli: int
    ) -> None:
        super().__init__(context, library, a.shape, dtype)
        self._factor = _native.DenseFactor(context, *self._arguments(library, a), moduli)

    def refactorize(self, a: Matrix) -> None:
        library, a = dense(a, "the matrix")
        self._require_same_kind(a.shape, library.dtype(a))
        self._factor.refactor(*self._arguments(library, a))

    def _arguments(self, library: Library, a: Array) -> tuple[int, Any]:
        a, strides = library.strided(a, self.dtype)
        if strides and not (min(strides) == 1 and max(strides) >= self.shape[0]):
            a = library.copy(a, self.dtype, "C")
        return library.stream(), library.export(a)
