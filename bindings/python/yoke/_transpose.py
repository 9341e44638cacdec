"""Transposition of sparse matrices and tensors."""

import operator
from collections.abc import Sequence

from yoke import _native
from yoke._arrays import Array, Library
from yoke._context import context_for
from yoke._errors import InputError
from yoke._sparse import (
    WIDE,
    Compressed,
    Coordinates,
    Matrix,
    compressed,
    coordinates,
    format_of,
    like,
    require_entries,
)


def transpose(
    a: Matrix,
    axes: Sequence[int] | None = None,
    *,
    conjugate: bool = False,
    device: str | None = None,
) -> Matrix:
    """The transpose of a sparse matrix or tensor, in new arrays, with its indices sorted.

    CSR, CSC and COO keep their class and device; any other format gives CSR. Duplicates and stored
    zeros are kept. For a COO tensor, axis k of the result is axis `axes[k]` of `a`, and by default
    the axes are reversed. `yoke.transpose(a).T` turns CSR into CSC, and back.

    >>> t = yoke.transpose(sparse.csr_array([[1, 2], [0, 3]]))
    >>> t.format, t.toarray().tolist()
    ('csr', [[1, 0], [2, 3]])
    >>> yoke.transpose(sparse.coo_array(np.ones((2, 3, 4))), (1, 2, 0)).shape
    (3, 4, 2)
    """
    given = format_of(a)
    order = len(a.shape)
    modes = list(range(order))[::-1]
    if axes is not None:
        modes = [axis + order if axis < 0 else axis for axis in map(operator.index, axes)]
        if sorted(modes) != list(range(order)):
            raise InputError(f"axes is {axes}; it must list each of the {order} axes once")
    context = context_for(device)
    if given == "coo":
        return like(a, _of_coordinates(context, coordinates(a), modes, conjugate))
    if modes != [1, 0]:
        raise InputError(f"a matrix in the format {given} can only have its two axes swapped")
    if given not in ("csr", "csc"):
        a = a.tocsr() if hasattr(a, "tocsr") else a.to_sparse_coo().to_sparse_csr()
    return like(a, _of_compressed(context, compressed(a, summed=False), conjugate))


def _of_compressed(context: _native.Context, a: Compressed, conjugate: bool) -> Compressed:
    library = a.library
    # On a GPU the library checks the count, without a synchronization.
    entries = require_entries(a) if library.gpu is None else len(a.indices)
    index_type = library.dtype(a.starts) if max(a.shape) < 2**31 else WIDE
    values = _packed_values(library, a.values)[:entries]
    result = (
        library.empty((a.shape[a.by_rows] + 1,), index_type),
        library.empty((entries,), index_type),
        library.empty((entries,), library.dtype(values)),
    )
    arrays = map(library.export, (a.starts, a.indices[:entries], values, *result))
    _native.transpose_compressed(context, library.stream(), conjugate, *arrays)
    return Compressed(library, a.shape[::-1], a.by_rows, *result)


def _of_coordinates(
    context: _native.Context, a: Coordinates, modes: list[int], conjugate: bool
) -> Coordinates:
    library = a.library
    values = _packed_values(library, a.values)
    lists = [library.empty((len(values),), library.dtype(a.coordinates[mode])) for mode in modes]
    moved = library.empty((len(values),), library.dtype(values))
    export = library.export
    _native.transpose_coordinates(
        context,
        library.stream(),
        a.shape,
        modes,
        list(map(export, a.coordinates)),
        export(values),
        list(map(export, lists)),
        export(moved),
        conjugate,
    )
    return Coordinates(library, tuple(a.shape[mode] for mode in modes), lists, moved)


def _packed_values(library: Library, values: Array) -> Array:
    dtype = library.dtype(values)
    if dtype.kind not in "biufc" or dtype.char in "gG":
        raise InputError(
            f"the values are {dtype}; they must be numbers of at most double precision"
        )
    return library.packed(values, dtype if dtype.isnative else dtype.newbyteorder())
