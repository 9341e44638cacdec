"""Convolution by Fourier transforms."""

import functools
from typing import Literal, TypeAlias

from yoke import _native
from yoke._arrays import Array, Shape, dense, floating
from yoke._context import context_for
from yoke._errors import InputError, choice
from yoke._transform import Integers, integers, normalized_axes

Mode: TypeAlias = Literal["full", "same", "valid", "circular"]


def convolve(
    x: Array,
    filter: Array,
    mode: Mode = "full",
    axes: Integers = None,
    *,
    device: str | None = None,
) -> Array:
    """Convolves each signal of `x` with one filter: y[k] is the sum of filter[j] x[k - j].

    The filter has a dimension for each of `axes`, which are by default the last ones. The other
    dimensions of `x` form a batch. For n samples and m taps, the mode "full" gives all n + m - 1
    sums, "same" the middle n, "valid" the n - m + 1 that need no padding, and "circular" n with
    k - j taken modulo n. The result has the kind of `x`, and is on its device.

    >>> yoke.convolve([[1, 2, 3], [4, 6, 9]], [1, -1], "valid").round(12)
    array([[1., 1.],
           [2., 3.]])
    """
    library, x = dense(x, "x")
    filters_library, filter = dense(filter, "the filter")
    if filters_library is not library:
        filter = library.from_numpy(filters_library.to_numpy(filter))
    dtype = floating(library.dtype(x), library.dtype(filter))
    x, strides = library.strided(x, dtype)
    filter = library.packed(filter, dtype)
    plan, shape = _plan(mode, x.shape, integers(axes, "axes"), strides, filter.shape)
    y = library.empty(shape, dtype)
    export = library.export
    plan.execute(context_for(device), library.stream(), export(x), export(filter), export(y))
    return y


@functools.lru_cache(32)
def _plan(
    mode: str, shape: Shape, axes: Shape | None, strides: Shape, filter_shape: Shape
) -> tuple[_native.ConvolutionPlan, Shape]:
    if not 1 <= len(filter_shape) <= len(shape):
        raise InputError(f"the filter has {len(filter_shape)} dimensions, and x has {len(shape)}")
    axes = normalized_axes(
        tuple(range(-len(filter_shape), 0)) if axes is None else axes, len(shape)
    )
    if len(axes) != len(filter_shape):
        raise InputError(f"the filter has {len(filter_shape)} dimensions, for {len(axes)} axes")
    plan = _native.ConvolutionPlan(
        choice(_native.ConvolutionMode, mode, "mode"), shape, axes, strides, filter_shape
    )
    return plan, tuple(plan.output_shape())
