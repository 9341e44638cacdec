"""Backward stochastic differential equations."""

import dataclasses
import json
import operator
from collections.abc import Mapping
from typing import Any

import numpy as np

from yoke import _native
from yoke._arrays import Array
from yoke._context import context_for
from yoke._errors import InputError


@dataclasses.dataclass(frozen=True, eq=False)
class BsdeSolution:
    """Y and Z at time 0."""

    y0: float
    error: float
    """The true value lies within this of `y0`; for a lower bound, it is above `y0 - error`."""
    z0: Array
    z0_error: Array
    tolerance: float
    """The target, which `error` exceeds if none was given and the limit of work was reached."""
    method: str
    """One of "theta", "implicit", "regression" and "picard"."""
    lower_bound: bool
    """Whether there were too many exercise dates for an upper bound."""
    confirmed: bool
    """Whether an independent method gave the same `y0`, or a primal and a dual bound enclose it."""
    profile: Array = dataclasses.field(repr=False)
    """In one dimension, today's solution around x0: a row of x, y and z for each point."""


def solve_bsde(
    problem: Mapping[str, Any],
    *,
    tolerance: float | None = None,
    seed: int = 1,
    steps: int | None = None,
    device: str | None = None,
) -> BsdeSolution:
    """Solves -dY = f(t, X, Y, Z) dt - Z dW, with Y = g(X) at the horizon.

    `problem` has the members of a problem file of `yoke bsde`, with NumPy arrays or lists. The
    forward drift and volatility may be formulas. The options are those of that command.

    Raises `ValueError` for an equation that is not valid. Raises `NumericalError` if the solution
    diverges, if its error cannot be bounded, or if it misses a tolerance that was given.

    >>> call = {"horizon": 1, "terminal": "max(x - 100, 0)", "driver": "-0.05*y",
    ...         "forward": {"model": "gbm", "x0": 100, "drift": 0.05, "volatility": 0.2}}
    >>> round(yoke.solve_bsde(call).y0, 2)
    10.45
    """
    if tolerance is not None and not tolerance > 0:
        raise InputError(f"the tolerance is {tolerance}; it must be positive")
    if not 0 <= operator.index(seed) < 2**64 or not 0 <= operator.index(steps or 0) < 2**31:
        raise InputError("seed or steps is negative, or too large")
    try:
        text = json.dumps(problem, default=_plain, allow_nan=False, ensure_ascii=False)
    except (TypeError, ValueError) as error:
        raise InputError(f"the problem is not valid: {error}") from None
    found = _native.solve_bsde(context_for(device), text, tolerance or 0.0, seed, steps or 0)
    for name in ("z0", "z0_error", "profile"):
        found[name] = np.array(found[name])
    found["profile"] = found["profile"].reshape(-1, 3)
    return BsdeSolution(**found)


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return dict(value)
    if hasattr(value, "__array__"):
        return np.asarray(value).tolist()
    raise TypeError(f"it holds a {type(value).__name__}; a formula must be a string")
