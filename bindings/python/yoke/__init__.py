"""Heavy numerical work on a GPU or on CPU cores, with every answer checked.

>>> a = sparse.csr_array([[4.0, 1.0], [1.0, 3.0]])
>>> yoke.solve(a, [6.0, 7.0]).round(12)
array([1., 2.])

`solve` and `factorize` take sparse and dense systems, and `factorize_batch`, `schur` and `lstsq`
sparse ones. `transpose`, `ordering`, `fft`, `convolve`, `price` and `solve_bsde` are the other
capabilities, and `yoke.torch` has gradients. `Context` chooses where work runs, and `last_device`
says where it ran.
"""

import importlib
from types import ModuleType

from yoke import _native, fft
from yoke._batch import Batch, factorize_batch
from yoke._bsde import BsdeSolution, solve_bsde
from yoke._context import Context, Device, DeviceChoice, Step, devices, last_device, release_memory
from yoke._convolve import convolve
from yoke._errors import (
    BatchError,
    DeviceError,
    InputError,
    NumericalError,
    PricingError,
    SingularMatrixError,
)
from yoke._factor import Factor, Inertia
from yoke._pricing import ladder, price, totals
from yoke._schur import Schur, schur
from yoke._solve import factorize, lstsq, ordering, solve
from yoke._transpose import transpose

__version__: str = _native.version

__all__ = [
    "Batch",
    "BatchError",
    "BsdeSolution",
    "Context",
    "Device",
    "DeviceChoice",
    "DeviceError",
    "Factor",
    "Inertia",
    "InputError",
    "NumericalError",
    "PricingError",
    "Schur",
    "SingularMatrixError",
    "Step",
    "convolve",
    "devices",
    "factorize",
    "factorize_batch",
    "fft",
    "ladder",
    "last_device",
    "lstsq",
    "ordering",
    "price",
    "release_memory",
    "schur",
    "solve",
    "solve_bsde",
    "totals",
    "transpose",
]


def __getattr__(name: str) -> ModuleType:
    """`yoke.torch` imports PyTorch, and so is imported only when it is used."""
    if name == "torch":
        return importlib.import_module("yoke.torch")
    raise AttributeError(f"module 'yoke' has no attribute {name!r}")
