import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from problems import PUT
from scipy.stats import norm

import yoke

EXAMPLES = Path(__file__).parents[3] / "examples" / "bsde"


def black_scholes_call(spot, strike, maturity, volatility, rate):
    spread = volatility * np.sqrt(maturity)
    d1 = (np.log(spot / strike) + rate * maturity) / spread + spread / 2
    price = spot * norm.cdf(d1) - strike * np.exp(-rate * maturity) * norm.cdf(d1 - spread)
    return price, norm.cdf(d1), spot * norm.pdf(d1) * np.sqrt(maturity)


def test_columns_and_shared_values_agree_with_black_and_scholes(rng):
    terms = dict(spot=100, strike=rng.uniform(80, 120, 50), maturity=rng.uniform(0.1, 2, 50))
    terms |= dict(volatility=rng.uniform(0.1, 0.5, 50), rate=0.03)
    quotes = yoke.price({"Payoff": "C", "exercise": "European"} | terms, greeks=True)
    found = quotes["price"], quotes["delta"], quotes["vega"]
    np.testing.assert_allclose(found, black_scholes_call(**terms), rtol=1e-9)
    assert set(quotes["method"]) == {"closed_form"}


@pytest.mark.parametrize("read", [{}, {"dtype": str}, {"dtype_backend": "numpy_nullable"}])
def test_the_example_book_as_pandas_reads_it(read):
    book = pd.read_csv(EXAMPLES / "book.csv", **read).set_index("id")
    before = book.copy()
    prices = yoke.price(book)["price"]
    pd.testing.assert_frame_equal(book, before)
    published = {"American put": 4.486674, "Bermudan put": 4.4778, "two-rate spread": 2.958453}
    np.testing.assert_allclose(prices[list(published)], list(published.values()), atol=2e-4)
    borrowing = black_scholes_call(100, 100, 0.5, 0.2, 0.06)[0]
    assert prices["two-rate call"] == pytest.approx(borrowing)
    assert prices["short straddle"] < prices["long straddle"] - 0.1


@pytest.mark.parametrize(
    "change, message",
    [
        ({"volatility": [0.2, 20]}, "contract 1 .*volatility '20' is ambiguous"),
        ({"rate": "6"}, "ambiguous"),
        ({"spot": [36, np.nan]}, "contract 1 .*spot is missing"),
        ({"spot": np.ma.array([36, 37], mask=[0, 1])}, "spot is missing"),
        ({"spot": "5%"}, "percentage"),
        ({"spot": True}, "must hold numbers"),
        ({"strike": -1}, "strike is -1"),
        ({"payoff": ["put", "collar"]}, "contract 1 .*'collar'"),
        ({"exercise": "bermudan"}, "dates_per_year"),
        ({"maturity": np.array([30], "timedelta64[D]")}, "numbers"),
        ({"spot": [1, 2], "strike": [1, 2, 3]}, "one length"),
        ({"Rate": 0.01}, "two columns"),
        ({"DivYld": 0.02, "ticker": "ABC"}, r"ignore=\['DivYld'\]"),
    ],
)
def test_a_bad_book_is_named(change, message):
    with pytest.raises(yoke.InputError, match=message):
        yoke.price(PUT | change)


def test_ignored_and_missing_columns_and_no_rows():
    assert yoke.price(PUT | {"barrier": 30}, ignore=["barrier"])["price"] == pytest.approx(
        4.4867, abs=2e-4
    )
    with pytest.raises(ValueError, match="no column gives the rate"):
        yoke.price(PUT, ignore=["rate"])
    assert yoke.price(PUT | {"spot": []})["price"].shape == (0,)


def test_a_missed_tolerance_keeps_the_other_prices():
    with pytest.raises(yoke.PricingError, match="contract 1") as caught:
        yoke.price(PUT | {"exercise": ["european", "american"]}, tolerance=1e-11)
    assert np.isnan(caught.value.quotes["price"]).tolist() == [False, True]


def test_a_problem_file_gives_its_published_value():
    solution = yoke.solve_bsde(json.loads((EXAMPLES / "american_put.json").read_text()))
    assert abs(solution.y0 - 4.486674) <= solution.error < 1e-4
    assert solution.confirmed and solution.profile.shape[1] == 3


def test_forward_formulas_and_exercise_in_two_dimensions():
    heston = yoke.solve_bsde(json.loads((EXAMPLES / "heston.json").read_text()), tolerance=0.1)
    assert abs(heston.y0 - 5.785155) <= heston.error <= 0.1
    call = yoke.solve_bsde(json.loads((EXAMPLES / "max_call_2.json").read_text()), tolerance=0.1)
    assert abs(call.y0 - 13.902) <= call.error <= 0.1
    assert call.confirmed and not call.lower_bound


def test_a_problem_may_hold_arrays():
    x0, correlation = np.array([1.0, 2.0]), np.array([[1, 0.5], [0.5, 1]])
    forward = {"model": "brownian", "x0": x0, "correlation": correlation}
    problem = {"dimension": np.int64(2), "horizon": 1, "forward": forward, "terminal": "prod(x)"}
    solution = yoke.solve_bsde(problem, tolerance=0.02)
    assert abs(solution.y0 - 2.5) <= solution.error <= 0.02
    assert solution.z0.shape == (2,)
    for change, message in [
        ({"drivr": "y"}, "drivr"),
        ({"driver": "y +"}, "driver"),
        ({"driver": abs}, "string"),
        ({"horizon": np.nan}, "not valid"),
    ]:
        with pytest.raises(yoke.InputError, match=message):
            yoke.solve_bsde(problem | change)
