"""Fourier, sine and cosine transforms with the signatures of `scipy.fft`, and a backend for it.

Arrays of CuPy and PyTorch stay on their device. For others a `yoke.Context` chooses it, and
`workers` replaces its number of threads. With `overwrite_x`, a complex transform may be in place.

>>> yoke.fft.rfft([1.0, 0.0, -1.0, 0.0]).real
array([0., 2., 0.])

With this module as its backend, SciPy uses yoke, and so does `scipy.signal`:

>>> with scipy.fft.set_backend(yoke.fft):
...     scipy.signal.fftconvolve([1.0, 2.0], [1.0, 3.0]).round(12)
array([1., 5., 6.])

SciPy itself then computes what yoke lacks: Hankel transforms, and long double, which called here
raises `NotImplementedError`.
"""

import math
import operator
from collections.abc import Callable
from typing import Any, Literal, TypeAlias

from yoke._arrays import Array, Shape, as_complex, conjugate_in_place, dense, floating
from yoke._errors import InputError
from yoke._transform import Integers, Kind, integers, transform

__all__ = [
    "dct",
    "dctn",
    "dst",
    "dstn",
    "fft",
    "fft2",
    "fftn",
    "hfft",
    "hfft2",
    "hfftn",
    "idct",
    "idctn",
    "idst",
    "idstn",
    "ifft",
    "ifft2",
    "ifftn",
    "ihfft",
    "ihfft2",
    "ihfftn",
    "irfft",
    "irfft2",
    "irfftn",
    "rfft",
    "rfft2",
    "rfftn",
]

Norm: TypeAlias = Literal["backward", "ortho", "forward"] | None

_OPPOSITE: dict[Norm, Norm] = {None: "forward", "backward": "forward", "forward": "backward"}
_POWER_OF_PERIOD: dict[Norm, float] = {None: 0, "backward": 0, "ortho": -0.5, "forward": -1}


def _one(n: int | None, axis: int, plan: object = None) -> tuple[Shape | None, Shape]:
    if plan is not None:
        raise NotImplementedError("yoke takes no plan: it keeps its own")
    if n is not None and operator.index(n) < 1:
        raise InputError(f"invalid number of data points ({n}) specified")
    return None if n is None else (operator.index(n),), (operator.index(axis),)


def _several(s: Integers, axes: Integers, plan: object = None) -> tuple[Shape | None, Shape | None]:
    if plan is not None:
        raise NotImplementedError("yoke takes no plan: it keeps its own")
    return integers(s, "shape"), integers(axes, "axes")


def _hermitian_forward(
    x: Array, s: Shape | None, axes: Shape | None, norm: Norm, workers: int | None
) -> Array:
    """The real inverse of conj(x), scaled as a forward transform."""
    library, x = dense(x, "x")
    conjugated = x.conj() if library.dtype(x).kind == "c" else x
    return transform(Kind.real_inverse, conjugated, s, axes, _OPPOSITE.get(norm, norm), workers)


def _hermitian_inverse(
    x: Array, s: Shape | None, axes: Shape | None, norm: Norm, workers: int | None
) -> Array:
    y = transform(Kind.real_forward, x, s, axes, _OPPOSITE.get(norm, norm), workers)
    conjugate_in_place(y)
    return y


def _trigonometric(
    name: str,
    x: Array,
    type: int,
    s: Shape | None,
    axes: Shape | None,
    norm: Norm,
    workers: int | None,
    orthogonalize: bool | None,
) -> Array:
    """`name` is "dct", "dst", "idct" or "idst"."""
    family = name.removeprefix("i")
    if type not in (1, 2, 3, 4):
        raise InputError(f"invalid {family.upper()} type")
    if name != family:
        type, norm = {2: 3, 3: 2}.get(type, type), _OPPOSITE.get(norm, norm)
    if norm not in _POWER_OF_PERIOD:
        raise InputError(f'invalid norm value {norm!r}; use "backward", "ortho" or "forward"')
    kind = Kind.__members__[f"{family}{int(type)}"]
    own_norm = norm
    if orthogonalize not in (None, norm == "ortho"):
        own_norm = "ortho" if orthogonalize else "backward"

    library, x = dense(x, "x")
    y = transform(kind, x.real, s, axes, own_norm, workers)
    if library.dtype(x).kind == "c":
        y = library.copy(y, as_complex(floating(library.dtype(y))))
        y.imag[...] = transform(kind, x.imag, s, axes, own_norm, workers)
    if own_norm != norm:
        extension = {Kind.dct1: -1, Kind.dst1: 1}.get(kind, 0)
        along = range(-len(s or y.shape), 0) if axes is None else axes
        period = math.prod(2 * (y.shape[axis] + extension) for axis in along)
        y *= period ** (_POWER_OF_PERIOD[norm] - _POWER_OF_PERIOD[own_norm])
    return y


def fft(
    x: Array,
    n: int | None = None,
    axis: int = -1,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
) -> Array:
    """The discrete Fourier transform, along one axis."""
    return transform(Kind.forward, x, *_one(n, axis, plan), norm, workers, overwrite_x)


def fft2(
    x: Array,
    s: Integers = None,
    axes: Integers = (-2, -1),
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
) -> Array:
    """The discrete Fourier transform, along two axes."""
    return transform(Kind.forward, x, *_several(s, axes, plan), norm, workers, overwrite_x)


def fftn(
    x: Array,
    s: Integers = None,
    axes: Integers = None,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
) -> Array:
    """The discrete Fourier transform, along any axes."""
    return transform(Kind.forward, x, *_several(s, axes, plan), norm, workers, overwrite_x)


def ifft(
    x: Array,
    n: int | None = None,
    axis: int = -1,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
) -> Array:
    """The inverse of `fft`."""
    return transform(Kind.inverse, x, *_one(n, axis, plan), norm, workers, overwrite_x)


def ifft2(
    x: Array,
    s: Integers = None,
    axes: Integers = (-2, -1),
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
) -> Array:
    """The inverse of `fft2`."""
    return transform(Kind.inverse, x, *_several(s, axes, plan), norm, workers, overwrite_x)


def ifftn(
    x: Array,
    s: Integers = None,
    axes: Integers = None,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
) -> Array:
    """The inverse of `fftn`."""
    return transform(Kind.inverse, x, *_several(s, axes, plan), norm, workers, overwrite_x)


def rfft(
    x: Array,
    n: int | None = None,
    axis: int = -1,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
) -> Array:
    """The non-negative frequencies of a real signal, along one axis."""
    return transform(Kind.real_forward, x, *_one(n, axis, plan), norm, workers)


def rfft2(
    x: Array,
    s: Integers = None,
    axes: Integers = (-2, -1),
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
) -> Array:
    """The non-negative frequencies of a real signal, along two axes."""
    return transform(Kind.real_forward, x, *_several(s, axes, plan), norm, workers)


def rfftn(
    x: Array,
    s: Integers = None,
    axes: Integers = None,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
) -> Array:
    """The non-negative frequencies of a real signal, along any axes."""
    return transform(Kind.real_forward, x, *_several(s, axes, plan), norm, workers)


def irfft(
    x: Array,
    n: int | None = None,
    axis: int = -1,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
) -> Array:
    """The inverse of `rfft`."""
    return transform(Kind.real_inverse, x, *_one(n, axis, plan), norm, workers)


def irfft2(
    x: Array,
    s: Integers = None,
    axes: Integers = (-2, -1),
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
) -> Array:
    """The inverse of `rfft2`."""
    return transform(Kind.real_inverse, x, *_several(s, axes, plan), norm, workers)


def irfftn(
    x: Array,
    s: Integers = None,
    axes: Integers = None,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
) -> Array:
    """The inverse of `rfftn`."""
    return transform(Kind.real_inverse, x, *_several(s, axes, plan), norm, workers)


def hfft(
    x: Array,
    n: int | None = None,
    axis: int = -1,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
) -> Array:
    """The real spectrum of a Hermitian signal, along one axis."""
    return _hermitian_forward(x, *_one(n, axis, plan), norm, workers)


def hfft2(
    x: Array,
    s: Integers = None,
    axes: Integers = (-2, -1),
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
) -> Array:
    """The real spectrum of a Hermitian signal, along two axes."""
    return _hermitian_forward(x, *_several(s, axes, plan), norm, workers)


def hfftn(
    x: Array,
    s: Integers = None,
    axes: Integers = None,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
) -> Array:
    """The real spectrum of a Hermitian signal, along any axes."""
    return _hermitian_forward(x, *_several(s, axes, plan), norm, workers)


def ihfft(
    x: Array,
    n: int | None = None,
    axis: int = -1,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
) -> Array:
    """The inverse of `hfft`."""
    return _hermitian_inverse(x, *_one(n, axis, plan), norm, workers)


def ihfft2(
    x: Array,
    s: Integers = None,
    axes: Integers = (-2, -1),
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
) -> Array:
    """The inverse of `hfft2`."""
    return _hermitian_inverse(x, *_several(s, axes, plan), norm, workers)


def ihfftn(
    x: Array,
    s: Integers = None,
    axes: Integers = None,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
) -> Array:
    """The inverse of `hfftn`."""
    return _hermitian_inverse(x, *_several(s, axes, plan), norm, workers)


def dct(
    x: Array,
    type: int = 2,
    n: int | None = None,
    axis: int = -1,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
) -> Array:
    """The discrete cosine transform, along one axis."""
    return _trigonometric("dct", x, type, *_one(n, axis), norm, workers, orthogonalize)


def dctn(
    x: Array,
    type: int = 2,
    s: Integers = None,
    axes: Integers = None,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
) -> Array:
    """The discrete cosine transform, along any axes."""
    return _trigonometric("dct", x, type, *_several(s, axes), norm, workers, orthogonalize)


def idct(
    x: Array,
    type: int = 2,
    n: int | None = None,
    axis: int = -1,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
) -> Array:
    """The inverse of `dct`."""
    return _trigonometric("idct", x, type, *_one(n, axis), norm, workers, orthogonalize)


def idctn(
    x: Array,
    type: int = 2,
    s: Integers = None,
    axes: Integers = None,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
) -> Array:
    """The inverse of `dctn`."""
    return _trigonometric("idct", x, type, *_several(s, axes), norm, workers, orthogonalize)


def dst(
    x: Array,
    type: int = 2,
    n: int | None = None,
    axis: int = -1,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
) -> Array:
    """The discrete sine transform, along one axis."""
    return _trigonometric("dst", x, type, *_one(n, axis), norm, workers, orthogonalize)


def dstn(
    x: Array,
    type: int = 2,
    s: Integers = None,
    axes: Integers = None,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
) -> Array:
    """The discrete sine transform, along any axes."""
    return _trigonometric("dst", x, type, *_several(s, axes), norm, workers, orthogonalize)


def idst(
    x: Array,
    type: int = 2,
    n: int | None = None,
    axis: int = -1,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
) -> Array:
    """The inverse of `dst`."""
    return _trigonometric("idst", x, type, *_one(n, axis), norm, workers, orthogonalize)


def idstn(
    x: Array,
    type: int = 2,
    s: Integers = None,
    axes: Integers = None,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
) -> Array:
    """The inverse of `dstn`."""
    return _trigonometric("idst", x, type, *_several(s, axes), norm, workers, orthogonalize)


__ua_domain__ = "numpy.scipy.fft"


def __ua_function__(
    method: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]
) -> Any:
    if method.__name__ not in __all__:
        return NotImplemented
    try:
        return globals()[method.__name__](*args, **kwargs)
    except NotImplementedError:
        return NotImplemented
