"""A book of options, from columns to columns."""

import math
import sys
from collections.abc import Iterable, Mapping
from typing import Any, Literal, NoReturn, TypeAlias

import numpy as np

from yoke import _native
from yoke._arrays import Array
from yoke._context import context_for
from yoke._errors import InputError, PricingError

Table: TypeAlias = Any
"""A data frame, or a mapping from names to arrays or to values that all rows share."""

_NEEDED = None
_TERMS = {  # each with its default, in the order of the native module
    "payoff": _NEEDED,
    "exercise": _NEEDED,
    "spot": _NEEDED,
    "strike": _NEEDED,
    "maturity": _NEEDED,
    "volatility": _NEEDED,
    "rate": _NEEDED,
    "borrow_rate": math.nan,
    "dividend": 0.0,
    "dates_per_year": math.nan,
    "strike2": math.nan,
    "weight2": 1.0,
    "quantity": 1.0,
}
_PAYOFFS = ("call", "put", "straddle", "call_spread", "digital_call", "digital_put")
_EXERCISES = ("european", "american", "bermudan")
_CHOICES = {
    "payoff": {"c": 0, "p": 1} | {name: code for code, name in enumerate(_PAYOFFS)},
    "exercise": {key: code for code, name in enumerate(_EXERCISES) for key in (name, name[0])},
}
# A greater number without a % is more likely a percentage than a fraction.
_GREATEST_FRACTIONS = {"volatility": 5.0, "rate": 0.99, "borrow_rate": 0.99, "dividend": 0.99}
_RESULTS = ("price", "delta", "gamma", "error", "vega", "theta", "rho")
_METHODS = np.array(["closed_form", "theta", "binomial", "finite_differences"])


def price(
    table: Table,
    *,
    tolerance: float | None = None,
    greeks: bool = False,
    method: Literal["theta", "binomial"] = "theta",
    ignore: Iterable[str] = (),
    device: str | None = None,
) -> Table:
    """Prices a book of options, each to the tolerance.

    The columns are those of `yoke price`: payoff, exercise, spot, strike, maturity, volatility and
    rate, and optionally borrow_rate, dividend, dates_per_year, strike2, weight2 and quantity.
    Another column is left unread, but if its name suggests a term of the contract it must be in
    `ignore`. `tolerance` is absolute; by default it is the greater of 1e-4 and 1e-6 of the price.

    The result has price, delta, gamma, error and method, and with `greeks` vega, theta and rho. It
    is a data frame with the same index for one of pandas, and otherwise a dict of NumPy arrays.
    The true price lies within `error`. A Greek that could not be found to 1% is NaN.

    Raises `ValueError` before any work if a row is not valid, and `PricingError` after all of it if
    a price misses the tolerance.

    >>> book = {"payoff": "put", "exercise": ["european", "american"], "spot": 36, "strike": 40,
    ...         "maturity": 1, "volatility": 0.2, "rate": "6%"}
    >>> yoke.price(book)["price"].round(3)
    array([3.844, 4.487])
    """
    if method not in ("theta", "binomial"):
        raise InputError(f"method is {method!r}; it must be 'theta' or 'binomial'")
    columns = _term_columns(table, [ignore] if isinstance(ignore, str) else ignore)
    terms = _terms(columns)
    quotes = np.empty((len(terms), len(_RESULTS) + 1), order="F")
    failure = _native.price(
        context_for(device), terms, quotes, tolerance, method == "binomial", bool(greeks)
    )
    result: Table = dict(zip(_RESULTS[: 7 if greeks else 4], quotes.T, strict=False))
    result["method"] = _METHODS[quotes[:, -1].astype(int)]
    if "pandas" in sys.modules and isinstance(table, sys.modules["pandas"].DataFrame):
        result = sys.modules["pandas"].DataFrame(result, index=table.index)
    if failure is not None:
        raise PricingError(failure, result)
    return result


def _canonical(name: object) -> str:
    return str(name).strip().lower().replace(" ", "_").replace("-", "_")


def _term_columns(table: Table, ignore: Iterable[str]) -> dict[str, Array]:
    names = table if isinstance(table, Mapping) else getattr(table, "column_names", None)
    names = getattr(table, "columns", None) if names is None else names
    if names is None:
        raise InputError(f"the book is a {type(table).__name__}; it must be a dict or a data frame")
    ignored = set(map(_canonical, ignore))
    columns: dict[str, Array] = {}
    unread = []
    for name in names:
        term = _canonical(name)
        if term in columns:
            raise InputError(f"two columns give the {term}")
        if term not in ignored and term in _TERMS:
            columns[term] = _column(table[name])
        elif term not in ignored:
            unread.append(name)
    if missing := [
        term for term, default in _TERMS.items() if default is _NEEDED and term not in columns
    ]:
        raise InputError(f"no column gives the {', '.join(missing)}")
    if suspect := [name for name in unread if _native.suggests_a_term(str(name), list(columns))]:
        raise InputError(
            f"columns that look like terms of the contract would not be used: {suspect}; "
            f"rename them, or price without them by ignore={suspect}"
        )
    return columns


def _column(values: Any) -> Array:
    """With NaN or None for each value that is missing."""
    if np.ma.is_masked(values):
        return np.where(values.mask, np.array(None), values.data)
    if getattr(values, "hasnans", False) and values.dtype != float:  # of pandas
        return values.astype(object).to_numpy(na_value=None)
    return np.asarray(values)


def _terms(columns: dict[str, Array]) -> Array:
    shapes = {values.shape for values in columns.values()} - {()}
    if len(shapes) > 1 or any(len(shape) > 1 for shape in shapes):
        raise InputError(f"the columns have the shapes {sorted(shapes)}; they need one length")
    terms = np.empty((shapes.pop()[0] if shapes else 1, len(_TERMS)), order="F")
    for column, (term, default) in zip(terms.T, _TERMS.items(), strict=True):
        if term not in columns:
            column[:] = default
            continue
        values = np.atleast_1d(columns[term])
        column[:] = _codes(term, values) if term in _CHOICES else _numbers(term, values)
        is_missing = np.isnan(column)
        if default is not _NEEDED:
            column[is_missing] = default
        elif is_missing.any():
            _refuse(int(is_missing.argmax()), f"{term} is missing")
    return terms


def _codes(term: str, values: Array) -> Array:
    """A column has few spellings, so each is looked for in all the rows at once."""
    codes = np.full(len(values), -1.0)
    while len(codes) and codes[row := int(codes.argmin())] < 0:
        cell = values[row]
        code = _CHOICES[term].get(_canonical(cell))
        if code is None:
            known = ", ".join(_PAYOFFS if term == "payoff" else _EXERCISES)
            _refuse(row, f"{term} '{cell}' is not one of {known}")
        codes[values == cell] = code
    return codes


def _numbers(term: str, values: Array) -> Array:
    if values.dtype.kind in "OU":
        return [_number(term, row, cell) for row, cell in enumerate(values.tolist())]
    if values.dtype.kind not in "iuf":
        raise InputError(f"the column {term} holds {values.dtype}; it must hold numbers")
    if term in _GREATEST_FRACTIONS:
        is_ambiguous = abs(values) > _GREATEST_FRACTIONS[term]
        if is_ambiguous.any():
            row = int(is_ambiguous.argmax())
            _number(term, row, values[row].item())
    return values


def _number(term: str, row: int, cell: Any) -> float:
    if cell is None or (isinstance(cell, str) and not cell.strip()):
        return math.nan
    is_percent = term in _GREATEST_FRACTIONS and isinstance(cell, str) and cell.rstrip()[-1] == "%"
    try:
        value = float(cell.rstrip()[:-1]) / 100 if is_percent else float(cell)
    except (TypeError, ValueError):
        _refuse(row, f"{term} {cell!r} is not a number")
    if not is_percent and abs(value) > _GREATEST_FRACTIONS.get(term, math.inf):
        _refuse(row, f"{term} {value:g} is ambiguous; give {value / 100:g}, or '{100 * value:g}%'")
    return value


def _refuse(row: int, cause: str) -> NoReturn:
    raise InputError(f"contract {row} (counted from 0): {cause}") from None
