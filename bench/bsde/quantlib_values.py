"""Solves the examples that have forward formulas, and compares each with QuantLib.

Usage: quantlib_values.py PATH_TO_YOKE. It needs NumPy and QuantLib's Python package.
The exit status is 1 if a value is further from QuantLib's than the two errors allow.
"""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np
import QuantLib as ql

EXAMPLES = Path(__file__).parents[2] / "examples" / "bsde"
TODAY = ql.Date(1, 1, 2027)
EXPIRY = TODAY + ql.Period(1, ql.Years)
SPOT = ql.QuoteHandle(ql.SimpleQuote(100))
CALL = ql.PlainVanillaPayoff(ql.Option.Call, 100)
PUT = ql.PlainVanillaPayoff(ql.Option.Put, 100)
ACTUAL = ql.Actual365Fixed()


def curve(rate: float, days: Any = ACTUAL) -> Any:
    return ql.YieldTermStructureHandle(ql.FlatForward(TODAY, rate, days))


def surface(volatility: float, days: Any = ACTUAL) -> Any:
    flat = ql.BlackConstantVol(TODAY, ql.NullCalendar(), volatility, days)
    return ql.BlackVolTermStructureHandle(flat)


def value(option: Any, engine: Any) -> float:
    option.setPricingEngine(engine)
    return float(option.NPV())


def local_volatility() -> tuple[float, float]:
    """Aitken's limit of finite differences on three grids, and its error."""
    times, spots = np.linspace(0, 1, 201), 100 * np.exp(np.linspace(-2, 2, 2001))
    table = 0.2 - 0.1 * np.tanh(2 * np.log(spots[:, None] / 100)) / (1 + times)
    local = ql.FixedLocalVolSurface(
        TODAY, list(times), list(spots), ql.Matrix(table.tolist()), ACTUAL
    )
    local.enableExtrapolation()
    process = ql.GeneralizedBlackScholesProcess(
        SPOT, curve(0), curve(0.05), surface(0.3), ql.LocalVolTermStructureHandle(local)
    )
    put = ql.VanillaOption(PUT, ql.AmericanExercise(TODAY, EXPIRY))
    scheme = ql.FdmSchemeDesc.Douglas()
    a, b, c = (
        value(put, ql.FdBlackScholesVanillaEngine(process, 2 * n, n, 2, scheme, True))
        for n in (500, 1000, 2000)
    )
    rest = (c - b) ** 2 / (2 * b - a - c)
    return c + rest, abs(rest) / 4


def heston() -> tuple[float, float]:
    process = ql.HestonProcess(curve(0), curve(0), SPOT, 0.0175, 1.5768, 0.0398, 0.5751, -0.5711)
    call = ql.VanillaOption(CALL, ql.EuropeanExercise(EXPIRY))
    return value(call, ql.AnalyticHestonEngine(ql.HestonModel(process))), 1e-8


def asian() -> tuple[float, float]:
    days = ql.Thirty360(ql.Thirty360.BondBasis)
    process = ql.BlackScholesMertonProcess(
        SPOT, curve(0.02, days), curve(0.05, days), surface(0.25, days)
    )
    fixings = [TODAY + ql.Period(k, ql.Months) for k in range(1, 13)]
    call = ql.DiscreteAveragingAsianOption(
        ql.Average.Arithmetic, 0, 0, fixings, CALL, ql.EuropeanExercise(EXPIRY)
    )
    return value(call, ql.ChoiAsianEngine(process)), 1e-5


def main(program: str) -> int:
    ql.Settings.instance().evaluationDate = TODAY
    print(f"| example | QuantLib {ql.__version__} | yoke | error given |\n|---|---|---|---|")
    all_agree = True
    for example in (local_volatility, heston, asian):
        reference, doubt = example()
        command = [program, "bsde", str(EXAMPLES / f"{example.__name__}.json"), "--json"]
        output = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
        y0, error = (json.loads(output)["result"][name] for name in ("y0", "error"))
        print(f"| {example.__name__} | {reference:.6f} | {y0:.6f} | {error:.2g} |")
        all_agree &= abs(y0 - reference) <= error + doubt
    return 0 if all_agree else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]) if len(sys.argv) == 2 else __doc__)
