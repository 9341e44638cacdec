"""A book of options, from columns to columns."""

import datetime
import json
import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, TypeAlias

import numpy as np

from yoke import _native
from yoke._context import context_for
from yoke._errors import InputError, PricingError

Table: TypeAlias = Any
"""A data frame, or a mapping from names to arrays or to values that all rows share."""

MarketData: TypeAlias = Mapping[str, Any] | str | os.PathLike[str]
"""The members of a market file, or that file. Reading YAML needs PyYAML."""

Date: TypeAlias = datetime.date | np.datetime64 | str
Method: TypeAlias = Literal["theta", "binomial"]

# The native module's results, in its order.
_RESULTS = ("price", "delta", "gamma", "error", "vega", "theta", "rho")
_IMPLIED, _VOLATILITY_ERROR, _POSITION_VALUE, _METHOD = range(7, 11)
_TOTALS = ("positions", "value", "delta", "gamma", "error", "vega", "theta", "rho")
_LADDER = ("spot_shock", "volatility_shock", "value", "profit", "error")
_METHODS = np.array(
    ["closed_form", "theta", "binomial", "finite_differences", "boundary_iteration"]
)
_READ_AS_IS = frozenset((float, int, str, list, type(None)))


def price(
    table: Table,
    *,
    market: MarketData | None = None,
    valuation_date: Date | None = None,
    tolerance: float | None = None,
    greeks: bool = False,
    method: Method = "theta",
    ignore: Iterable[str] = (),
    device: str | None = None,
) -> Table:
    """Prices a book of options, each to the tolerance.

    The columns are those of `yoke price`: payoff, exercise, spot, strike, maturity or expiry,
    volatility and rate, and optionally borrow_rate, dividend, dates_per_year, exercise_dates,
    strike2, weight2, barrier, barrier_type, rebate, underlying, quantity, multiplier and
    market_price. Another column is left unread, but if its name suggests a term of the contract it
    must be in `ignore`. `market` gives curves, dividends and spots by underlying, and dates count
    from `valuation_date`. `tolerance` is absolute; by default it is the greater of 1e-4 and 1e-6 of
    the price.

    The result has price, delta, gamma, error and method, and with `greeks` vega, theta and rho. A
    market_price adds implied_volatility and volatility_error, and a quantity adds position_value.
    It is a data frame with the same index for one of pandas, and otherwise a dict of NumPy arrays.
    The true price lies within `error`. A Greek that could not be found to 1% is NaN.

    Raises `ValueError` before any work if a row is not valid, and `PricingError` after all of it if
    a price misses the tolerance, or if no volatility gives a market price.

    >>> book = {"payoff": "put", "exercise": ["european", "american"], "spot": 36, "strike": 40,
    ...         "maturity": 1, "volatility": 0.2, "rate": "6%"}
    >>> yoke.price(book)["price"].round(3)
    array([3.844, 4.487])
    """
    book = _book(table, market, valuation_date, tolerance, method, ignore, greeks, False)
    values, has_market_prices, has_positions, failure = book.price(context_for(device))
    result = {name: values[k] for k, name in enumerate(_RESULTS if greeks else _RESULTS[:4])}
    if has_market_prices:
        result["implied_volatility"] = values[_IMPLIED]
        result["volatility_error"] = values[_VOLATILITY_ERROR]
    if has_positions:
        result["position_value"] = values[_POSITION_VALUE]
    result["method"] = _METHODS.take(values[_METHOD].astype(np.intp))
    return _finish(result, table, failure, keeps_index=True)


def totals(
    table: Table,
    *,
    market: MarketData | None = None,
    valuation_date: Date | None = None,
    tolerance: float | None = None,
    greeks: bool = False,
    method: Method = "theta",
    ignore: Iterable[str] = (),
    device: str | None = None,
) -> Table:
    """Prices a book as `price` does, and adds up quantity x multiplier x each figure.

    The result has a row for each underlying: its name, positions, value, delta, gamma and error,
    and with `greeks` vega, theta and rho. A sum is NaN if any of its terms is.

    >>> book = {"underlying": "ABC", "payoff": ["call", "put"], "exercise": "european",
    ...         "strike": 90, "maturity": 1, "quantity": [1, -1], "multiplier": 100}
    >>> market = {"rates": 0, "underlyings": {"ABC": {"spot": 100, "volatility": 0.3}}}
    >>> yoke.totals(book, market=market)["value"].round(3)
    array([1000.])
    """
    book = _book(table, market, valuation_date, tolerance, method, ignore, greeks, True)
    names, values, failure = book.totals(context_for(device))
    result = _by_underlying(names, values, _TOTALS, None if greeks else 5)
    result["positions"] = result["positions"].astype(int)
    return _finish(result, table, failure)


def ladder(
    table: Table,
    *,
    spot_shocks: Sequence[float] | None = None,
    volatility_shocks: Sequence[float] | None = None,
    plot: str | os.PathLike[str] | None = None,
    market: MarketData | None = None,
    valuation_date: Date | None = None,
    tolerance: float | None = None,
    method: Method = "theta",
    ignore: Iterable[str] = (),
    device: str | None = None,
) -> Table:
    """The positions' value in each underlying, under each pair of shocks.

    A spot shock is a share of the spot, by default 0 and 0.05, 0.1 and 0.2 to each side. A
    volatility shock is added, by default -0.05, 0 and 0.05. The result has underlying, spot_shock,
    volatility_shock, value, profit and error. `plot` names an SVG file to draw it in. The other
    arguments are those of `price`.

    >>> book = {"payoff": ["call", "put"], "exercise": "european", "spot": 100, "strike": 90,
    ...         "maturity": 1, "volatility": 0.3, "rate": 0, "quantity": [1, -1]}
    >>> yoke.ladder(book, spot_shocks=[-0.1, 0.1], volatility_shocks=[0])["profit"].round(3)
    array([-10.,  10.])
    """
    book = _book(table, market, valuation_date, tolerance, method, ignore, False, True)
    spot, volatility = (
        None if shocks is None else [float(shock) for shock in shocks]
        for shocks in (spot_shocks, volatility_shocks)
    )
    names, values, failure, picture = book.ladder(context_for(device), spot, volatility)
    if plot is not None:
        Path(plot).write_text(picture, encoding="utf-8")
    return _finish(_by_underlying(names, values, _LADDER, None), table, failure)


def _by_underlying(
    names: list[str], values: Any, fields: tuple[str, ...], count: int | None
) -> dict[str, Any]:
    columns = values.reshape(-1, len(fields)).T
    return {"underlying": np.array(names, str)} | dict(zip(fields[:count], columns, strict=False))


def _finish(result: Table, table: Table, failure: str | None, keeps_index: bool = False) -> Table:
    pandas = sys.modules.get("pandas")
    if pandas is not None and isinstance(table, pandas.DataFrame):
        result = pandas.DataFrame(result, index=table.index if keeps_index else None)
    if failure is not None:
        raise PricingError(failure, result)
    return result


def _book(
    table: Table,
    market: MarketData | None,
    today: Date | None,
    tolerance: float | None,
    method: Method,
    ignore: Iterable[str],
    greeks: bool,
    needs_positions: bool,
) -> _native.Book:
    if method not in ("theta", "binomial"):
        raise InputError(f"method is {method!r}; it must be 'theta' or 'binomial'")
    ignored = [ignore] if isinstance(ignore, str) else [str(name) for name in ignore]
    return _native.Book(
        _columns(table, ignored),
        ignored,
        None if market is None else _market_json(market),
        None if today is None else str(today),
        tolerance,
        method == "binomial",
        bool(greeks),
        needs_positions,
    )


def _columns(table: Table, ignored: list[str]) -> dict[Any, Any]:
    """Each is a list, an array of doubles, or one value."""
    if type(table) is dict:
        if _READ_AS_IS.issuperset(map(type, table.values())):
            return table
        names = list(table)
    elif isinstance(table, Mapping):
        names = list(table)
    elif hasattr(table, "column_names") or hasattr(table, "columns"):
        names = list(table.column_names if hasattr(table, "column_names") else table.columns)
    else:
        raise InputError(f"the book is a {type(table).__name__}; it must be a dict or a data frame")
    columns = {}
    for name in names:
        is_read = _native.is_term(str(name)) and name not in ignored
        if is_read and names.count(name) > 1:
            raise InputError(f"two columns give the {name}")
        columns[name] = _column(name, table[name]) if is_read else None
    return columns


def _column(name: str, values: Any) -> Any:
    """With NaN or None for each value that is missing."""
    if type(values) in _READ_AS_IS:
        return values
    if isinstance(values, tuple):
        return list(values)
    if type(values) is not np.ndarray:
        if np.ma.is_masked(values):
            return values.tolist()
        if getattr(values, "hasnans", False) and values.dtype != float:  # of pandas
            return values.astype(object).to_numpy(na_value=None).tolist()
        values = np.asarray(values)
    if values.ndim > 1:
        raise InputError(f"the column {name} has the shape {values.shape}; it needs one length")
    if values.dtype.kind in "iuf":
        return values.astype(float, copy=False) if values.ndim else float(values)
    if values.dtype.kind == "M":
        return values.astype("datetime64[D]").tolist()
    if values.dtype.kind not in "OUT":
        raise InputError(f"the column {name} holds {values.dtype}; it must hold numbers")
    return values.tolist()


def _market_json(market: MarketData) -> str:
    try:
        members = market if isinstance(market, Mapping) else _read_market(Path(market))
        return json.dumps(_plain(members))
    except (TypeError, ValueError) as error:
        raise InputError(f"the market is not valid: {error}") from None


def _read_market(file: Path) -> Any:
    if file.suffix.lower() not in (".yaml", ".yml"):
        return json.loads(file.read_bytes(), object_pairs_hook=_members)
    import yaml  # type: ignore[import-untyped,unused-ignore]

    def value_of(node: Any, depth: int = 0) -> Any:
        """Scalars stay text, since YAML would read the ticker ON as true."""
        if isinstance(node, yaml.MappingNode) and depth < 4:
            return _members([(key.value, value_of(item, depth + 1)) for key, item in node.value])
        return node.value if isinstance(node, yaml.ScalarNode) else [None] * len(node.value)

    try:
        root = yaml.compose(file.read_bytes(), yaml.BaseLoader)
    except yaml.YAMLError as error:
        raise ValueError(error) from None
    return None if root is None else value_of(root)


def _members(pairs: list[tuple[Any, Any]]) -> dict[Any, Any]:
    members = {}
    for key, value in pairs:
        if key in members:
            raise ValueError(f"{key!r} is given twice")
        members[key] = value
    return members


def _plain(value: Any) -> Any:
    """As JSON holds it, with text for dates, and null for NaN."""
    if hasattr(value, "items"):  # a mapping, or a series of pandas
        return _members([(str(key), _plain(item)) for key, item in value.items()])
    if isinstance(value, float | np.floating):
        return float(value) if np.isfinite(value) else None if np.isnan(value) else str(value)
    if isinstance(value, np.integer):
        return int(value)
    return value if value is None or isinstance(value, int | list | tuple) else str(value)
